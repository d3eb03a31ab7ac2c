"""What an earlier release stored opens whole, and what a later one stores is refused clearly."""

import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from command import run
from pages import client_of
from waiting import until

from cocotaki.app.cli import record_commands, teaching
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.audio.voices import read_takes
from cocotaki.referee.edition import Mistake
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Drew, Opened
from cocotaki.referee.records import Clock
from cocotaki.referee.session import Session
from cocotaki.referee.typed import judge

FIXTURES = Path(__file__).parents[2] / "fixtures"
PHOTO, SOUND = FIXTURES / "version-1" / "blue-cow.jpg", FIXTURES / "version-1" / "dog.ogg"
WON = {1: "evening", 2: "2026-12-31-115752"}
UNFINISHED = {1: "2026-12-25-134832", 2: "2026-12-31-115800"}
ENDED = "2026-12-31-115756"
# Each with the file that holds what its release printed for `log --json`.
GAMES = [
    (1, WON[1], "evening.json"),
    (1, UNFINISHED[1], "unfinished.json"),
    (2, WON[2], "won.json"),
    (2, ENDED, "ended.json"),
    (2, UNFINISHED[2], "unfinished.json"),
]
KINDS = [(home.deck_path, home.load_deck, "format"), (home.voices_path, home.load_voices, "version")]
both_versions = pytest.mark.parametrize("version", [1, 2])


@pytest.fixture
def version():
    return 2


@pytest.fixture(autouse=True)
def old_home(own_home, version):
    """The files are copied without their times, as if they had just been written."""
    shutil.copytree(FIXTURES / f"version-{version}", own_home, dirs_exist_ok=True, copy_function=shutil.copy)
    return own_home


def printed(capsys):
    return json.loads(capsys.readouterr().out)


def with_fields_of(old, new):
    """`new` without the fields that were added since."""
    if isinstance(old, list) and len(old) == len(new):
        return [{key: each[key] for key in fields} for fields, each in zip(old, new, strict=True)]
    return new


@both_versions
def test_the_deck_reads_its_card(capsys):
    teaching.see([str(PHOTO)], deck="ours", as_json=True)
    assert [card["card"] for card in printed(capsys)["cards"]] == ["blue cow"]


@pytest.mark.parametrize(("version", "calls"), [(1, {"cow", "dog"}), (2, {"cow", "dog", "last card"})])
def test_the_voices_name_their_call(capsys, calls):
    teaching.hear([str(SOUND)], voices="ours", as_json=True)
    assert printed(capsys)["call"] == "dog"
    assert home.load_voices("ours").calls == calls


def test_what_was_taught_is_found_by_its_label():
    assert len(home.load_deck("the blue box").faces) == 6
    takes = read_takes(home.voices_path("Zoë and Ben"))
    assert [take[:2] for take in takes] == [("cow", "zoë"), ("dog", "ben"), ("last card", "ben")]


def test_a_labelled_box_brings_back_how_it_was_played(client):
    client.post("/api/settings", json={"deck": None, "edition": "rulebook"})
    chosen = client.post("/api/settings", json={"deck": "The blue box"}).json()["settings"]
    assert [chosen[key] for key in ("edition", "animals", "hand", "box")] == ["grandpa", ["cow", "dog"], 4, 60]


@both_versions
def test_every_setting_is_kept():
    stored = json.loads(home.settings_path().read_bytes())
    Settings.load(home.settings_path()).save(home.settings_path())
    saved = json.loads(home.settings_path().read_bytes())
    saved["players"] = with_fields_of(stored["players"], saved["players"])
    assert saved.items() >= (stored | {"format": 4}).items()


def test_each_childs_terms_set_up_the_game():
    host = Host()
    game = host.settings.header().game
    assert (host.notice, game.hands, game.limit_of("Zoë")) == (None, {"Zoë": 2, "נועה": 4, "Dee": 4}, 6)
    assert [game.cost(player, Mistake.NO_SOUND) for player in game.players] == [2, 0, 3]
    assert host.settings.delivery.respelt("Zoë, נועה") == "Zo-ee, Noa"


@pytest.mark.parametrize(("version", "game", "result"), GAMES)
def test_a_game_is_told_as_it_was_ruled(capsys, old_home, game, result):
    record_commands.log(game, as_json=True)
    told, ruled = printed(capsys), json.loads((old_home / result).read_bytes())
    assert {key: with_fields_of(ruled[key], told[key]) for key in ruled} == ruled
    assert {fine["by"] for fine in told["fines"]} <= {"referee", "table"}


@pytest.mark.parametrize(("version", "winner"), [(1, "Cy"), (2, "Zoë")])
def test_the_winner_is_told_in_words(capsys, version, winner):
    record_commands.log(WON[version])
    assert f"{winner} wins" in capsys.readouterr().out


@pytest.mark.parametrize(("version", "game", "result"), GAMES)
def test_a_game_is_reviewed_and_exported(client, old_home, game, result):
    ruled = json.loads((old_home / result).read_bytes())
    client.post("/api/settings", json={"language": "en"})
    page = client.get(f"/api/games/{game}").text
    assert [play["card"] for play in ruled["plays"] if play["card"] not in page] == []
    typed = judge(client.get(f"/api/games/{game}/export/txt").text).as_json()
    assert [typed[key] for key in ("hands", "top", "winner")] == [ruled[key] for key in ("hands", "top", "winner")]


@pytest.mark.parametrize(("version", "game"), WON.items())
def test_an_overruled_fine_is_exported_as_that_and_not_as_a_draw(client, game):
    def exported():
        return client.get(f"/api/games/{game}/export/txt").text

    before, fine = exported(), Session.read(home.session_path(game)).outcome.as_json()["fines"][0]
    assert client.post(f"/api/games/{game}/overrule", json={"at": fine["at"]}).status_code == 200
    assert f"# {fine['player']}'s fine for {fine['mistake']} was overruled" in exported()
    assert exported().count("draws") == before.count("draws")
    typed, then = judge(exported()).as_json(), judge(before).as_json()
    assert (typed["hands"], len(typed["fines"])) == (then["hands"], len(then["fines"]) - 1)


@pytest.mark.parametrize(("version", "game", "clip"), [(1, UNFINISHED[1], "6720.mp4"), (2, WON[2], "23100.mp4")])
def test_the_review_shows_its_clips(client, old_home, game, clip):
    page, kept = client.get(f"/api/games/{game}").text, list((old_home / "clips" / game).iterdir())
    assert (len(kept), [file.name for file in kept if file.name not in page]) == (3, [])
    assert client.get(f"/api/games/{game}/clips/{clip}").content == (old_home / "clips" / game / clip).read_bytes()


@pytest.mark.parametrize("indexed", [True, False])
def test_the_list_of_games_tells_how_each_ended(client, indexed):
    for game in json.loads((home.sessions_folder() / ".index.json").read_bytes())["games"] if indexed else ():
        os.utime(home.session_path(game["name"]), ns=(game["changed_ns"],) * 2)  # so that the index is believed
    rows = client.get("/api/games").json()
    assert [[row[key] for key in ("name", "winner", "ended", "resumable", "plays", "fines")] for row in rows] == [
        [UNFINISHED[2], None, False, True, 4, 2],
        [ENDED, None, True, False, 2, 0],
        [WON[2], "Zoë", False, False, 4, 1],
    ]


@both_versions
def test_the_unfinished_game_is_offered_and_goes_on_from_where_it_stood(client, old_home, version):
    ruled = json.loads((old_home / "unfinished.json").read_bytes())
    assert client.get("/api/games/latest/unfinished").json()["name"] == UNFINISHED[version]
    recovered = recover(home.session_path(UNFINISHED[version]))
    referee, due, at = recovered.referee, ruled["next"], recovered.resumes_at
    assert (referee.standing.hands, referee.standing.top, referee.standing.next) == (ruled["hands"], ruled["top"], due)
    for item in (*recovered.gap, Opened(at, {ruled["top"]: 1}), Drew(at + 3, {due: 1}), Clock(at + 9, at + 9, at + 9)):
        referee.take(item)
    assert referee.standing.hands == ruled["hands"] | {due: ruled["hands"][due] + 1}


@pytest.mark.parametrize(("hours", "score"), [(1, {"Zoë": 1, "Ben": 0, "נועה": 0, "Dee": 0}), (3, {})])
def test_the_evening_keeps_its_score_unless_the_break_was_long(hours, score):
    os.utime(home.sessions_folder() / ".evening.json", (time.time() - hours * 3600,) * 2)
    assert dict(Host().view["score"]) == score


def test_the_score_that_all_copies_shared_goes_to_the_first_that_starts():
    assert [dict(Host(copy).view["score"]).get("Zoë") for copy in ("port 9000", "", "port 9000")] == [1, None, 1]


@pytest.mark.parametrize("shown", ["score", "podium"])
def test_names_that_another_copy_has_erased_leave_the_pages(shown):
    with Host() as first, Host("port 9000") as second:
        if shown == "podium":
            first.do(first.end_evening)
        assert "Zoë" in str(first.view[shown])
        assert client_of(second).post("/api/data/everything/erase").status_code == 200
        until(lambda: "Zoë" not in str(first.view))


def test_the_report_is_replayed(old_home):
    done = run("replay", old_home / "report.zip", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["still_wrong"], result["card"]) == (1, True, "red dog")
    assert [(fine["player"], fine["mistake"]) for fine in result["reported"]] == [("Player 2", "sound-on-silent")]
    assert result["note"] == "Player 2 says that it was Player 1 who barked."
    assert result["hands"] == result["then"]["hands"] == {"Player 1": 0, "Player 2": 6, "Player 3": 3}


@pytest.mark.parametrize("version", [1])
def test_grandmas_house_rules_read_the_same_from_the_file_and_from_the_log():
    edition = load_edition("grandma", home.editions_folder())
    assert (edition.cost(Mistake.NO_MATCH), edition.cost(Mistake.FALSE_ACCUSATION)) == (3, 0)
    assert (edition.calls["green cow"], edition.windows.last_card_after) == ("yodel", 5)
    assert edition.with_options(frozenset({"roosters-turn"})).reverses == "rooster"
    assert Session.read(home.session_path(UNFINISHED[1])).header.game.edition == edition


def test_grandpas_house_rules_read_the_same_from_the_file_and_from_the_log():
    edition = Settings.load(home.settings_path()).header().game.edition
    assert (edition.cost(Mistake.NO_MATCH), edition.cost(Mistake.FALSE_ACCUSATION)) == (3, 1)
    assert (edition.calls["red rooster"], edition.parade_lasts, edition.cards_a_turn) == ("cocotaki", "one round", 1)
    assert Session.read(home.session_path(UNFINISHED[2])).header.game.edition == edition


@pytest.mark.parametrize(("path_of", "load", "key"), KINDS)
def test_a_newer_format_is_refused(path_of, load, key):
    np.savez(path_of("ours"), **{key: 99})
    with pytest.raises(NewerFormatError, match=r"ours\.npz: .*version 99.*update"):
        load("ours")


@pytest.mark.parametrize(("path_of", "load", "key"), KINDS)
def test_damage_is_harmless_or_refused_by_name(path_of, load, key):
    data, refused = path_of("ours").read_bytes(), 0
    # Most of what can confuse a reader is at the two ends of the archive.
    for place in (*range(0, 240, 16), *range(len(data) - 300, len(data), 9), len(data) // 2):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 0x41]) + data[place + 1 :]):
            path_of("ours").write_bytes(damaged)
            try:
                assert load("ours").takes
            except FileError as error:
                assert "ours.npz: " in str(error)
                refused += 1
    assert refused > 50
