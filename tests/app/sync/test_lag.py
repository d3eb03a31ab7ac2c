"""Picture and sound that are out of step give the result of those that are not."""

import json

import numpy as np
import pytest
from command import run
from ffmpeg import write_video
from film_rig import FilmRig, small_film, start
from observed import CALLS, heard, laid, odds

from cocotaki.app.bench.lag import lagging_game, unjust
from cocotaki.app.storage import clips, home
from cocotaki.app.sync.aligning import Aligner
from cocotaki.audio import RATE
from cocotaki.referee.observations import Deaf, Opened
from cocotaki.referee.records import Clock, Header
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game

PLAYERS, FIRST, GAP, TICK = ("Ann", "Ben", "Cy"), 9, 2.6, 0.2
ANIMALS = ("dog", "cat", "sheep", "sheep", "cow", "dog", "cow", "cat", "dog", "sheep", "cat", "cow", "dog", "cat")
GAME = """players: Ann, Ben
start: blue cow
Ann plays blue dog saying dog
Ben plays blue cat saying cat
Ann plays blue sheep saying sheep
Ben plays blue cow saying cow
Ann plays green cow saying dog"""


def refereed(lag, mute=(), slaps=False, holes=True):
    """A row of blue cards, each with its call. `lag` gives the picture's lag at a card's number."""
    header = Header(Game(PLAYERS, 20, timed=True), CALLS)
    referee, aligner, passed = Referee(header), Aligner(header), []
    cards = [laid(FIRST + GAP * n, PLAYERS[n % 3], f"blue {animal}") for n, animal in enumerate(ANIMALS)]
    landings = [card.at - lag(n) for n, card in enumerate(cards)]
    calls = [heard(at + 0.1, ANIMALS[n]) for n, at in enumerate(landings) if n not in mute]
    referee.take(Opened(0, odds("blue cow")))
    # A sound track that falls behind usually leaves a hole.
    falls = [n for n in range(1, len(cards)) if holes and lag(n) < min(0, lag(n - 1))]
    holes = [Deaf(cards[n].at, landings[n], "no-signal") for n in falls]
    for now in np.arange(TICK, cards[-1].at + 10, TICK).round(2).tolist():
        for card in (card for card in cards if now - TICK < card.at + 0.05 <= now):
            aligner.see(card)
            referee.take(card)
        aligner.hear(call for call in calls if now - TICK < call.until + 0.05 <= now)
        aligner.hear(hole for hole in holes if now - TICK < hole.at + 0.05 <= now)
        settled = min([now - TICK, *(call.at for call in calls if call.until + 0.05 > now)])
        sounds, clock = aligner.advance(Clock(now, now - TICK, settled), [at for at in landings if slaps and at < now])
        for item in (*sounds, clock):
            referee.take(item)
        passed += sounds
    fined = [round((fine["at"] - FIRST) / GAP) for fine in referee.outcome.as_json()["fines"]]
    return fined, "lost" if aligner.is_lost else aligner.lag, passed, calls


@pytest.mark.parametrize("lag", [1.5, GAP, 3.5, 4.9, 7, -1.5, -3])
def test_a_steady_lag_is_found_and_only_the_missing_call_is_fined(lag):
    fined, found, _, _ = refereed(lambda n: lag, mute=[13])
    assert (fined, found) == ([13], pytest.approx(lag, abs=0.3))


@pytest.mark.parametrize(("before", "after"), [(0, 2), (2.5, 0), (1, 3), (0, -2.5), (-2, 0)])
def test_a_lag_that_changes_in_mid_game_is_followed_and_fines_nobody(before, after):
    fined, found, _, _ = refereed(lambda n: before if n < 6 else after, mute=[13])
    assert (fined, found) == ([13], pytest.approx(after, abs=0.3))


@pytest.mark.parametrize("change_at", range(2, 12, 3))
@pytest.mark.parametrize(("before", "after"), [(0, 3), (3, 0), (1.5, -2.5)])
def test_wherever_the_lag_changes_and_without_a_hole_nobody_is_fined(before, after, change_at):
    assert refereed(lambda n: before if n < change_at else after, holes=False)[0] == []


def test_a_lag_that_is_too_long_to_follow_is_named_and_fines_nobody():
    assert refereed(lambda n: -7)[:2] == ([], "lost")


@pytest.mark.parametrize("lags", [(7,), (-3,), (0, 2.5, 1, 0)])
def test_children_with_all_their_habits_get_no_unjust_fine(lags):
    assert not unjust(*lagging_game(2, lags))


@pytest.mark.parametrize("mute", [9, 13])
def test_without_a_lag_sounds_pass_unchanged_and_a_missing_call_is_not_taken_for_one(mute):
    fined, found, passed, calls = refereed(lambda n: 0, mute=[mute])
    assert (fined[0], found, passed) == (mute, 0, calls)


def test_at_a_table_in_step_a_call_on_a_silent_card_goes_on_at_once_and_only_its_fine_waits():
    aligner = Aligner(Header(Game(PLAYERS, 20, timed=True), CALLS))

    def play(at, card, call):
        if card:
            aligner.see(laid(at, "Ann", card))
        aligner.hear([sound := heard(at + 0.1, call)])
        now = round(sound.until + 0.4, 3)
        sounds, clock = aligner.advance(Clock(now, now - 0.4, now), ())
        return sounds == [sound] and clock.heard == now, clock.in_step

    for n, animal in enumerate(ANIMALS[:6]):
        play(FIRST + GAP * n, f"blue {animal}", animal)
    assert play(26, "red cow", "cow")[0]
    for now in (31, 33):
        assert aligner.advance(Clock(now, now, now), ()) == ([], Clock(now, now, now))
    # A call with no card may be the first sign of a lag.
    assert play(34, None, "cat") == (True, 34.1)
    assert aligner.advance(Clock(39, 39, 39), ())[1].in_step is None


def test_slaps_alone_tell_the_lag():
    assert refereed(lambda n: 1.1, mute=range(14), slaps=True)[1] == pytest.approx(1.1, abs=0.3)


def test_a_game_in_which_nothing_is_heard_is_not_taken_for_a_late_one():
    assert refereed(lambda n: 0, mute=range(14))[1] == 0


def early(film, seconds):
    return np.roll(film.sound(), -round(seconds * RATE))


def test_live_a_late_picture_is_told_once_and_the_log_replays(monkeypatch):
    setup, film = small_film(GAME, lead_in=4)
    sound, told = early(film, 2), []
    with monkeypatch.context() as patch:
        patch.setattr(film, "sound", lambda: sound)
        rig = FilmRig(film, step=0.1)
    game = (loop := start(rig, setup)).game
    game.table.troubles.tell = told.append
    rig.run(loop)
    result = game.table.referee.outcome.as_json()
    assert [(fine["player"], fine["mistake"]) for fine in result["fines"]] == [("Ann", "wrong-sound")]
    assert [sentence.split(".")[0] for sentence in told] == ["The picture comes later than the sound"]
    stored = Session.read(home.session_path(game.table.session))
    assert Referee.replay(stored.header, stored.records).outcome.as_json() == result


def test_a_picture_that_stalls_in_a_file_gives_the_true_result_a_warning_and_clips(tmp_path):
    """It is in step for the first card, and 3 s late after it."""
    setup, film = small_film(GAME, lead_in=4)
    setup.voices.save(home.voices_path("ours"))
    truth = film.truth.as_json()
    stalls_at = truth["plays"][0]["at"] + 1
    shown = [min(at, max(stalls_at, at - 3)) for at in np.arange(0, film.seconds - 4, 0.1)]
    video = write_video(tmp_path / "late.mp4", np.array([film.stage.frame(at) for at in shown]), 10, film.sound())
    done = run("play", "--video", video, "--players", "Ann,Ben", "--voices", "ours", "--json", "--clips")
    result = json.loads(done.stdout)
    for key in ("plays", "fines"):
        assert [(each["at"], each["player"]) for each in result[key]] == [
            (pytest.approx(each["at"] + 3 * (each["at"] > stalls_at), abs=0.5), each["player"]) for each in truth[key]
        ]
    assert done.stderr.count("The picture comes later than the sound") == 1
    assert {f"{clips.moment_name(play['at'])}.mp4" for play in result["plays"]} <= set(clips.stored(result["session"]))
