"""How the cost of refereeing moves with the length of a game."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Heard, Laid, Opened
from cocotaki.referee.records import Clock, Header, Input, Paused, Record
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game

SHORT = 100  # moves, and also how many are timed
PRESSES = 5  # of Undo and of Redo


class LongGame:
    """Two players lay blue cows and dogs in turn. Every `undo_every` moves a card is undone and redone."""

    def __init__(self, hand: int, undo_every: int) -> None:
        self.referee = Referee(Header(Game(("Ann", "Ben"), hand, timed=True), ("cow", "dog")))
        self.records: list[Record] = []
        self.moves, self._now, self._undo_every = 0, 0.0, undo_every
        self._take(Opened(0, {"blue cow": 1}))

    def play(self, moves: int) -> float:
        """Returns the mean CPU time of a move, without the undos."""
        seconds = 0.0
        for _ in range(moves):
            seconds += _timed(self._lay)
            if self._undo_every and self.moves % self._undo_every == self._undo_every // 2:
                self.undo()
                self.redo()
            self.moves += 1
        return seconds / moves

    def undo(self) -> None:
        self._take(self.referee.undo(self._now + 2))

    def redo(self) -> None:
        self._take(self.referee.redo(self._now + 2))

    def pause(self, minutes: int) -> None:
        self._take(Paused(self._now + 2.5, True))
        for _ in range(minutes * 20):
            at = self._now = self._now + 3
            self._take(Heard(at, at + 1, {"talk": 0.99}), Clock(at + 2, at + 2, at + 2))
        self._now += 3
        self._take(Paused(self._now, False))

    def _lay(self) -> None:
        player, animal = [("Ann", "dog"), ("Ben", "cow")][self.moves % 2]
        at = self._now = self._now + 2.5
        self._take(Laid(at, {f"blue {animal}": 0.999}, {player: 0.99}), Heard(at, at + 0.5, {animal: 0.99}))
        self._take(Clock(at + 2, at + 2, at + 2))

    def _take(self, *items: Input) -> None:
        for item in items:
            self.records += self.referee.take(item)


def costs(moves: int, undo_every: int, pause_minutes: int) -> Iterator[str]:
    """CPU times early in a game and late in it, and after a long and noisy pause at its end."""
    game = LongGame(moves, undo_every)
    yield _measured(game)
    if (between := moves - 2 * SHORT) > 0:
        game.play(between)
    yield _measured(game)
    game.pause(pause_minutes)
    yield f"after a pause of {pause_minutes} minutes: a move {_ms(game.play(SHORT))}"


def _measured(game: LongGame) -> str:
    move = game.play(SHORT)
    with TemporaryDirectory() as folder:
        with closing(SessionWriter(Path(folder), "game", game.referee.header)) as log:
            log.append(game.records)
        Session.read(log.path)  # the first reading builds the parser
        reading, resuming = _timed(lambda: Session.read(log.path)), _timed(lambda: recover(log.path))
    undos, redos = zip(*((_timed(game.undo), _timed(game.redo)) for _ in range(PRESSES)), strict=True)
    return (
        f"at {game.moves} moves: a move {_ms(move)}, Undo {_ms(median(undos))}, Redo {_ms(median(redos))}, "
        f"resuming {_ms(resuming)}, of which reading the log {_ms(reading)}"
    )


def _timed(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms"
