"""What the games add up to: figures, trends, badges and the suggestion of a higher level."""

import pytest
from weeks import badges, figures, played, seat

from cocotaki.app.children import tallies
from cocotaki.app.children.progress import progress_of_all
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.session import SessionWriter

CLEAN = "." * 10


def ann(level="full"):
    return progress_of_all(Settings(players=[{"name": "Ann", "level": level}]))[0].view()


def games(*rows, **more):
    for cards in rows:
        played({"Ann": cards, "Ben": "."}, "Ben", **more)


def test_only_real_games_and_standing_fines_count():
    played({"Ann": "..s..o?..m", "Ben": "s"}, "Ann")
    played({"Ann": "..", "Ben": "."})
    played({"Ann": "ssss" + CLEAN, "Ben": "."}, "Ann", simulated=True)
    played({"Ann": "", "Ben": "."})
    her = ann()
    assert [her[key] for key in ("games", "wins", "cards", "run")] == [2, 1, 12, 5]
    assert {each["mistake"]: each["count"] for each in her["mistakes"]} == {"wrong-sound": 1, "no-match": 1}


def test_a_video_that_was_refereed_twice_counts_once():
    games("...", "...", "....", source="party.mp4")
    assert (ann()["games"], ann()["cards"]) == (2, 7)


@pytest.mark.parametrize(
    ("rows", "fading"),
    [
        (["ss........"] * 3 + [CLEAN] * 3, True),
        (["s........."] * 3 + [CLEAN] * 3, False),  # that may well be luck
        (["ss........"] * 6, False),
        (["ssssss...."] * 2 + [CLEAN] * 3, None),  # too few games
        (["sss"] * 3 + ["..."] * 3, None),  # too few cards
        (["ss........"] * 3 + ["-" * 10] * 3, None),  # the microphone has gone, and not the mistake
    ],
)
def test_a_mistake_fades_only_when_the_games_bear_it_out(rows, fading):
    games(*rows)
    trend = ann()["mistakes"][0]["trend"]
    assert (trend and trend["fading"]) is fading


def test_no_mistake_fades_because_the_level_was_lowered():
    games(*["ss........"] * 3)
    games(*[CLEAN] * 3, level="easy")
    assert ann("easy")["mistakes"][0]["trend"] is None


@pytest.mark.parametrize(
    ("level", "rows", "suggested"),
    [
        ("learning", [CLEAN] * 5, "easy"),
        ("easy", ["ssss"] * 3 + [CLEAN] * 4 + ["s.o......."], "full"),
        ("easy", ["...."] * 10, "full"),
        ("full", [CLEAN] * 5, None),
        ("easy", [CLEAN * 2] * 4, None),
        ("easy", ["...."] * 9, None),
        ("easy", ["s........."] * 5, None),
        ("easy", ["?........."] * 5, None),
        ("easy", ["-----....."] * 5, None),
    ],
)
def test_a_higher_level_is_suggested_after_enough_good_games(level, rows, suggested):
    games(*rows, level=level)
    assert ann(level)["ready_for"] == suggested


@pytest.mark.parametrize(
    ("route", "body", "terms"), [("", {"level": "easy"}, ("easy", 12)), ("/not-yet", {}, ("learning", None))]
)
def test_a_suggestion_changes_nothing_until_it_is_answered_and_then_goes(client, host, route, body, terms):
    seat(client, "Ann", "Ben", level="learning")
    games(*[CLEAN] * 5, level="learning")
    her = figures(client)["Ann"]
    assert (her["ready_for"], host.settings.child("Ann").level) == ("easy", "learning")
    client.post(f"/api/children/{her['id']}{route}", json=body)
    game = host.settings.header().game
    assert (game.level_of("Ann"), game.limit_of("Ann"), figures(client)["Ann"]["ready_for"]) == (*terms, None)


@pytest.mark.parametrize("route", ["data/games/erase", "games/2020-01-01-170000/delete"])
def test_badges_stay_when_their_games_go(client, route):
    seat(client, "Ann", "Ben")
    played({"Ann": "......", "Ben": "?......"}, "Ann")
    assert client.post(f"/api/{route}").status_code == 200
    now = figures(client)
    assert (now["Ann"]["games"], badges(now["Ann"])) == (0, {"first-game", "first-win", "short-run", "faultless"})
    assert Settings.load(home.settings_path()).child("Ben").badges == ("first-game", "short-run")
    assert list(home.tally_path("any").parent.glob("*")) == []


def test_a_win_that_can_still_be_undone_shows_its_badge_and_does_not_store_it(client, host):
    seat(client, "Ann", "Ben")
    log = SessionWriter.reopen(played({"Ann": ".", "Ben": "."}, "Ann"))
    assert ("first-win" in badges(figures(client)["Ann"]), host.settings.child("Ann").badges) == (True, ())
    log.close()


def test_a_log_is_read_again_only_when_it_or_its_tally_has_changed(monkeypatch):
    first, second, third = (played({"Ann": "..", "Ben": "."}) for _ in range(3))
    (home.sessions_folder() / "junk.jsonl").write_text("junk")
    assert ann()["games"] == 3
    read, salvage = [], tallies.Session.salvage
    monkeypatch.setattr(tallies.Session, "salvage", lambda path: read.append(path) or salvage(path))
    home.tally_path(second.stem).write_text("{")
    third.write_bytes(first.read_bytes().replace(b"Ann", b"Anna"))
    assert (ann()["games"], sorted(read)) == (2, [second, third])
