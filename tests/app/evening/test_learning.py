"""What the table passes on to the listener and the watcher as examples."""

import pytest
from observed import drew, heard, laid

from cocotaki.app.evening.table import Setup, Table
from cocotaki.audio.voices import Voices
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Clock, Header
from cocotaki.referee.state import Game
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats


@pytest.mark.parametrize(
    ("card", "call", "in_play", "after_undo"),
    [
        ("blue dog", "dog", ["dog"], []),
        ("blue dog", "cat", [], ["dog"]),
        ("red cow", "cat", [], []),
        ("green pig", "cat", [], []),
    ],
)
def test_undisputed_calls_and_undone_fines_are_examples(card, call, in_play, after_undo, monkeypatch):
    game, learnt = Game(("Ann", "Ben"), 8, timed=True), []
    table = Table(Setup(Header(game), Deck([]), Voices.from_takes([]), even_seats(game.players)), lambda record: None)
    monkeypatch.setattr(table.listener, "confirm", lambda heard, call: learnt.append(call))
    for item in (Opened(0, {"blue cow": 1}), laid(2, "Ann", card), heard(2, call), Clock(7, 7, 7)):
        table.take(item)
    assert learnt == in_play
    table.take(table.referee.undo(8))
    assert learnt == in_play + after_undo
    table.finish(9)


def test_the_eyes_are_told_whose_the_lawful_moves_were(monkeypatch):
    game, told = Game(("Ann", "Ben", "Cy"), 8, timed=True), []
    table = Table(Setup(Header(game), Deck([]), Voices.from_takes([]), even_seats(game.players)), lambda record: None)
    monkeypatch.setattr(table.watcher, "confirm", lambda at, seats: told.append((at, seats[0])))
    moves = laid(2, {"Ann": 0.45, "Cy": 0.55}, "red cow"), drew(4.5, "Ben"), laid(7, "Ann", "red dog")
    for item in (Opened(0, {"blue cow": 1}), *moves, Clock(13, 13, 13)):
        table.take(item)
    assert told == [(2, "Ann"), (4.5, "Ben")]
    table.finish(14)
