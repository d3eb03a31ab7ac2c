from pathlib import Path

import pytest
from command import refusal

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import FileError, InputError

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1" / "settings.json"
VERSION_3 = VERSION_1.parents[1] / "version-3" / "settings.json"


def test_settings_of_version_1_open_and_set_up_the_game():
    settings = Settings.load(VERSION_1)
    header = settings.header()
    assert (settings.seats, settings.helpers) == ({"Zoë": 170, "נועה": 300, "Cy": 50}, {"Zoë": 200})
    assert (header.game.hand, header.game.edition.red_alert, header.game.cost("Cy", "no-sound")) == (5, True, 2)
    assert (header.windows.call_after, header.language, header.deck) == (3, "de", "our cards")
    settings.save(home.settings_path())
    assert Settings.load(home.settings_path()) == settings


def test_version_3s_absent_children_stay_known_on_their_terms():
    settings = Settings.load(VERSION_3)
    assert [(child.name, child.animal, child.terms) for child in settings.children] == [
        ("Ben", "fox", {}),
        ("נועה", "panda", {"level": "easy", "hand": 5}),
        ("Zoë", "octopus", {"level": "easy", "limit": 9, "said_as": "Zo-ee"}),
        ("Cy", "rabbit", {"level": "learning", "hand": 4}),
    ]
    game = settings.header().game
    assert (settings.edition, game.edition.red_alert, game.hands) == ("gentle", True, {"Ben": 6, "נועה": 5})
    assert (game.cost("Ben", "no-sound"), settings.helpers) == (2, {"Ben": 205})
    settings.save(home.settings_path())
    assert Settings.load(home.settings_path()) == settings
    assert "absent" not in home.settings_path().read_text("utf-8")


def test_a_family_with_the_gentle_edition_pays_what_it_paid():
    header = Settings.load(VERSION_3).header()
    for player, fine in {"Ben": 2, "נועה": 1, "Zoë": 1, "Cy": 0}.items():
        costs = {mistake: header.game.cost(player, mistake) for mistake in Mistake}
        assert costs == dict.fromkeys(Mistake, fine) | {Mistake.NO_MATCH: 0}
    assert (header.game.edition.warnings, header.windows.call_after) == (1, 6)


def test_the_route_gives_and_takes_the_absent(client):
    def change(**keys):
        return client.post("/api/settings", json=keys).json()["settings"]

    change(players=[{"name": "Zoë", "level": "easy", "limit": 9}, {"name": "Ann", "hand": 4}])
    given = change(players=[{"name": "Ann"}])
    assert given["absent"] == [{"name": "Zoë", "level": "easy", "hand": None, "limit": 9, "said_as": ""}]
    assert change(**given) == given
    given["absent"][0]["limit"] = 7
    change(**given)
    assert change(players=[{"name": "zoë"}])["players"][0]["limit"] == 7


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_settings_are_read_as_notepad_saves_them(encoding, tmp_path):
    text = VERSION_1.read_text("utf-8").replace("\n", "\r\n").replace('"announce_turns"', '"Announce Turns"')
    (tmp_path / "s.json").write_bytes(text.replace("easy", "Easy ").replace("red-alert", "Red Alert").encode(encoding))
    assert Settings.load(tmp_path / "s.json") == Settings.load(VERSION_1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"hand": 5,,}', "line 2"),
        ('{"hnad": 5}', "'hnad' is not a setting"),
        ('{"hand": 0}', "'hand'"),
        ("[]", "not settings"),
    ],
)
def test_faulty_settings_are_explained_and_kept(text, cause):
    home.settings_path().write_text(text)
    with pytest.raises(FileError, match=cause):
        Settings.load(home.settings_path())
    assert cause in Host().notice
    assert Host().settings.clips == "off"
    assert [kept.read_text() for kept in home.folder().glob("settings-*")] == [text]


def test_a_deck_that_has_gone_costs_no_other_choice():
    Settings.load(VERSION_1).save(home.settings_path())
    host = Host()
    assert "our cards" in host.notice
    assert (host.settings.deck, host.settings.hand, len(host.settings.players)) == (None, 5, 3)


def test_a_deck_that_has_gone_is_named_in_the_familys_language_without_a_path():
    Settings(deck="Omas Karten", language="de").save(home.settings_path())
    notice = Host().notice
    assert "Schachtel „Omas Karten“" in notice and str(home.folder()) not in notice


def test_newer_settings_are_refused_and_left_alone():
    home.settings_path().write_text('{"format": 5}')
    assert "format version 5" in refusal("--no-browser", "--port", 0)
    assert home.settings_path().read_text() == '{"format": 5}'


@pytest.mark.parametrize(
    "names", [[" "], ["Ann, Ben"], ["#1"], ["x" * 21], ["a\0"], ["Ann", "ANN"], list("abcdefghijk")]
)
def test_names_that_cannot_work_are_refused(names):
    with pytest.raises(InputError):
        Settings().changed({"players": [{"name": name} for name in names]})


def test_flipping_the_picture_takes_seats_and_piles_along():
    flipped = Settings.load(VERSION_1).changed({"mirrored": False})
    assert (flipped.seats, flipped.helpers, flipped.discard) == (
        {"Zoë": 190, "נועה": 60, "Cy": 310},
        {"Zoë": 160},
        (0.6, 0.5),
    )


def test_ten_players_are_dealt_what_the_box_can_spare():
    assert Settings(players=[{"name": name} for name in "abcdefghij"]).header().game.hand == 7


def test_settings_in_a_code_page_are_refused_and_not_garbled():
    home.settings_path().write_bytes('{\n"players": [{"name": "נועה"}]}'.encode("cp1255"))
    with pytest.raises(FileError, match="line 2: this is not UTF-8"):
        Settings.load(home.settings_path())
