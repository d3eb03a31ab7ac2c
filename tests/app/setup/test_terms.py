from unittest.mock import Mock

import pytest

from cocotaki.app.setup.choices import choices
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web import film_routes
from cocotaki.referee.edition import Mistake

FAMILY = [{"name": "Ann", "level": "Learning", "hand": 5, "limit": 8, "seat": 90}, {"name": "Ben"}]
ZOES_TERMS = {"level": "easy", "hand": 4, "limit": 9, "said_as": "Zo-ee"}
WITH_ZOE = Settings(players=[*FAMILY, {"name": "Zoë", "seat": 10, "helper": 30, **ZOES_TERMS}])
WITHOUT_ZOE = WITH_ZOE.changed({"players": FAMILY})


def costs(settings):
    game = settings.header().game
    return [game.cost(player, Mistake.NO_SOUND) for player in game.players]


def test_one_small_child_gets_care_and_the_table_gets_time():
    header = Settings(players=FAMILY).header()
    assert (header.game.hands, header.game.limit_of("Ann")) == ({"Ann": 5, "Ben": 8}, 8)
    assert (header.is_careful("Ann"), header.is_careful("Ben"), header.windows.call_after) == (True, False, 3)


def test_the_old_strictness_is_the_level_of_whoever_has_none():
    assert costs(Settings(players=FAMILY)) == [0, 4]
    assert costs(Settings(players=FAMILY, strictness="easy")) == [0, 2]
    assert costs(Settings(players=FAMILY).changed({"strictness": "easy"})) == [2, 2]


def test_terms_survive_a_flipped_picture_and_fit_the_box():
    flipped = Settings(players=FAMILY).changed({"mirrored": True, "box": 15})
    assert (costs(flipped), flipped.seats["Ann"]) == ([0, 4], 270)
    assert choices(flipped.changed({"players": [{"name": "Ann", "hand": 9}, {"name": "Ben", "hand": 2}]}))["hands"] == {
        "Ann": 5,
        "Ben": 2,
    }


def test_gentle_is_offered_only_to_a_family_that_plays_it():
    gentle = Settings(players=FAMILY, edition="gentle")
    assert ("gentle" in choices(gentle)["editions"], "gentle" in choices(Settings())["editions"]) == (True, False)
    assert costs(gentle) == [0, 2]


@pytest.mark.parametrize("name", ["Zoë", "ZOË", " zoe\u0308"])
def test_a_child_who_comes_back_after_a_restart_has_her_terms_but_not_her_seat(name):
    WITHOUT_ZOE.save(home.settings_path())
    back = Settings.load(home.settings_path()).changed({"players": [*FAMILY, {"name": name}]})
    zoe = back.players[-1]
    assert (zoe.terms, zoe.seat, zoe.helper, len(back.children)) == (ZOES_TERMS, None, None, 3)
    assert costs(back) == [0, 4, 2]


def test_an_absent_child_is_found_by_name_and_said_right_but_is_not_dealt_to():
    assert (WITHOUT_ZOE.child("zoë").terms, WITHOUT_ZOE.child("Dee")) == (ZOES_TERMS, None)
    assert WITHOUT_ZOE.delivery.respelt("Zoë has won.") == "Zo-ee has won."
    header, theirs = WITHOUT_ZOE.header(), Settings(players=FAMILY).header()
    assert (header.game.hands, header.windows, header.careful) == (theirs.game.hands, theirs.windows, theirs.careful)


def test_the_set_up_page_gives_terms_back_and_resets_them(client):
    def zoe_as(**given):
        answer = client.post("/api/settings", json={"players": [*FAMILY, {"name": "Zoë", **given}]})
        return {key: answer.json()["settings"]["players"][-1][key] for key in ZOES_TERMS}

    zoe_as(**ZOES_TERMS)
    client.post("/api/settings", json={"players": FAMILY})
    assert zoe_as(seat=10) == zoe_as(seat=20) == ZOES_TERMS
    assert zoe_as(limit=None, said_as="") == ZOES_TERMS | {"limit": None, "said_as": ""}
    client.post("/api/settings", json={"players": FAMILY})
    assert zoe_as() == ZOES_TERMS | {"limit": None, "said_as": ""}


def test_the_children_in_a_video_have_their_terms():
    host = Mock(settings=WITHOUT_ZOE, do=lambda work: work())
    seats = [{"name": "zoë", "seat": 0}, {"name": "ANN", "seat": 120}, {"name": "Dee", "seat": 240}]
    film_routes.referee(host, film_routes.Answers(players=seats, hand=6))
    (settings,) = host.film.referee.call_args.args
    assert (costs(settings), settings.header().game.hands) == ([2, 0, 4], {"Zoë": 4, "Ann": 5, "Dee": 6})


@pytest.mark.parametrize(("settings", "more"), [(WITHOUT_ZOE, {}), (WITH_ZOE, {"players": FAMILY})])
def test_another_strictness_clears_the_level_of_the_absent_too(settings, more):
    assert settings.changed({"strictness": "learning", **more}).child("Zoë").terms.keys() == {
        "hand",
        "limit",
        "said_as",
    }


def test_a_name_that_was_only_typed_is_forgotten_and_a_child_with_terms_is_not():
    settings, guests = Settings(), [f"Guest {number}" for number in range(35)]
    for guest in guests:
        settings = settings.changed({"players": [{"name": guest, "level": "easy"}, {"name": f"{guest}'s dad"}]})
    emptied = settings.changed({"players": []})
    assert [child.name for child in emptied.children] == guests
    assert len({child.animal for child in emptied.children}) == len({child.id for child in emptied.children}) == 35


@pytest.mark.parametrize(
    ("level", "hand", "limit"), [("learning", 5, 7), ("easy", 8, 12), ("easy", 4, 8), ("full", 8, None)]
)
def test_a_limit_that_goes_by_the_level_follows_the_deal(level, hand, limit):
    settings = Settings(players=[{"name": "Ann", "level": level, "limit": "Level"}, {"name": "Ben"}], hand=hand)
    assert settings.header().game.limit_of("Ann") == limit
