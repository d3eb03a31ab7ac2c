"""Corrections find their event by its id, whatever else happened at the same time."""

from pathlib import Path

from observed import Watched, drew, heard, laid

from cocotaki.referee.observations import Event
from cocotaki.referee.records import Amended
from cocotaki.referee.rulings import Drawn, Played
from cocotaki.referee.session import Session

EVENING = Path(__file__).parents[1] / "fixtures" / "version-1" / "sessions" / "evening.jsonl"


def test_a_card_and_a_draw_in_the_same_hundredth_are_undone_one_by_one():
    game = Watched(laid(3, "Ann", "red cow"), drew(3, "Ben"))
    game.give(game.referee.undo(game.now))
    assert (game.rulings(Played), game.rulings(Drawn)) == ([Played("Ann", "red cow")], [])
    game.give(game.referee.undo(game.now))
    assert game.standing.hands == {"Ann": 8, "Ben": 8, "Cy": 8, "Dee": 8}


def test_a_stack_that_was_corrected_to_a_win_can_be_undone():
    game = Watched(laid(3, "Ann", "blue dog", several=True), heard(3.1, "dog"), hand=3)
    assert game.give(Amended(game.now, 3, count=3), wait=30).standing.winner == "Ann"
    assert game.give(game.referee.undo(game.now)).standing.winner is None


def test_the_inputs_of_a_version_1_log_are_numbered_in_their_order():
    ids = [record.id for record in Session.read(EVENING).records if isinstance(record, Event)]
    assert len(ids) > 20
    assert ids == list(range(1, len(ids) + 1))
