"""Cards that are named in a stored game."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from observed import drew, heard, laid
from stored import cards, fines, replays_alike, store, unread

from cocotaki.app.review import summary
from cocotaki.app.review.rejudging import name_cards
from cocotaki.app.storage import home
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import LIVE, Amended
from cocotaki.referee.session import Session, held, lines_of

FIXTURES = Path(__file__).parents[2] / "fixtures"
# Ben barks on a card that nobody could read.
BARK = laid(3, "Ann", "blue dog"), heard(3, "dog"), unread(6, "Ben"), heard(6, "dog")
BENS = 4


def test_a_recording_is_judged_again_by_the_latest_names():
    path = store(*BARK)
    before = path.read_bytes()
    name_cards(path, {BENS: {"blue cat": 1}})
    assert (cards(path), fines(path)) == (["blue dog", "blue cat"], ["Ben wrong-sound"])
    name_cards(path, {BENS: {"green dog": 1}})
    assert (cards(path), fines(path)) == (["blue dog", "green dog"], [])
    assert (path.read_bytes().startswith(before), replays_alike(path)) == (True, True)


@pytest.mark.parametrize("won", [False, True])
def test_a_live_game_keeps_its_course(won):
    path = store(*BARK, source=LIVE, winner="Ann" if won else None)
    before = Session.read(path).outcome.standing
    name_cards(path, {BENS: {"blue cat": 1}})
    assert (cards(path), fines(path), replays_alike(path)) == (["blue dog", "blue cat"], [], True)
    assert Session.read(path).outcome.standing == replace(before, top="blue cat") == recover(path).referee.standing


def test_what_people_struck_or_corrected_stays_and_a_struck_fine_can_still_be_put_back(client):
    path = store(*BARK, unread(9, "Ann"), heard(9, "dog"), later=[Amended(20, 9, card="blue dog", event=6)])
    name_cards(path, {BENS: {"blue cat": 1}})
    assert client.post("/api/games/game/overrule", json={"at": 6}).status_code == 200
    name_cards(path, {BENS: {"blue cat": 1}, 6: {"yellow dog": 1}})
    assert (cards(path), fines(path)) == (["blue dog", "blue cat", "blue dog"], [])
    assert client.post("/api/games/game/restore", json={"at": 6}).status_code == 200
    assert fines(path) == ["Ben wrong-sound"]


def test_a_recording_that_runs_on_after_its_last_card_loses_no_move_in_hindsight():
    assert cards(store(*BARK, wait=25)) == ["blue dog", None]


def test_a_recording_that_was_cut_off_before_a_call_fines_nobody_for_it():
    path = store(*BARK, laid(20, "Ann", "yellow dog"))
    session = Session.read(path)
    last = max(place for place, each in enumerate(session.records, 1) if isinstance(each, Laid))
    path.write_bytes(lines_of([session.header, *session.records[:last]]) + b'{"at":20.4,"se')
    name_cards(path, {BENS: {"green dog": 1}})
    assert (cards(path), fines(path)) == (["blue dog", "green dog", "yellow dog"], [])


def test_a_long_recording_is_judged_from_its_first_card():
    draws = [drew(20 + 3 * turn, ("Ann", "Ben")[turn % 2]) for turn in range(110)]
    path = store(*BARK, *draws)
    name_cards(path, {BENS: {"blue cat": 1}})
    assert fines(path) == ["Ben wrong-sound"]


@pytest.mark.parametrize("log", sorted(FIXTURES.glob("version-*/sessions/*.jsonl")), ids=lambda log: log.stem)
def test_a_card_is_named_in_a_game_of_an_earlier_release(log):
    home.sessions_folder().mkdir(parents=True, exist_ok=True)
    path = Path(shutil.copy(log, home.sessions_folder()))
    first, (_, *others) = summary.moments(Session.read(path))[0], cards(path)
    name_cards(path, {first.event: {"blue cat": 1}})
    assert cards(path) == ["blue cat", *others]
    assert path.read_bytes().startswith(log.read_bytes())


def test_a_refusal_leaves_the_log_as_it_was():
    path = store(*BARK)
    before = path.read_bytes()
    with pytest.raises(InputError, match="is not a card"):
        name_cards(path, {BENS: {"purple dog": 1}})
    with held(path), pytest.raises(InputError, match="played elsewhere"):
        name_cards(path, {BENS: {"blue cat": 1}})
    assert path.read_bytes() == before
