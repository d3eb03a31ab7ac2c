from cocotaki.app.setup.choices import choices
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.edition import Mistake

FAMILY = [{"name": "Ann", "level": "Learning", "hand": 5, "limit": 8, "seat": 90}, {"name": "Ben"}]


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
