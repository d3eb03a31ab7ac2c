"""How the cost of refereeing moves with the length of a game."""

import time
from collections.abc import Iterator

from cocotaki.referee.observations import Heard, Laid, Opened
from cocotaki.referee.records import Clock, Header, Paused
from cocotaki.referee.referee import Referee
from cocotaki.referee.state import Game


def cost_of_a_move(moves: int, pause_minutes: int) -> Iterator[str]:
    """CPU time in a game in which two players lay blue cows and dogs, with a long and noisy pause at its end."""
    referee, now = Referee(Header(Game(("Ann", "Ben"), moves, timed=True), ("cow", "dog"))), 0.0
    referee.take(Opened(0, {"blue cow": 1}))

    def play(count: int) -> str:
        nonlocal now
        began = time.process_time()
        for player, animal in [("Ann", "dog"), ("Ben", "cow")] * (count // 2):
            referee.take(Laid(now := now + 2.5, {f"blue {animal}": 0.999}, {player: 0.99}))
            referee.take(Heard(now, now + 0.5, {animal: 0.99}))
            referee.take(Clock(now + 2, now + 2, now + 2))
        return f"{1000 * (time.process_time() - began) / count:.1f} ms a move"

    yield f"the first 100 moves: {play(100)}"
    play(max(2, moves - 200))
    yield f"the last 100 of {moves}: {play(100)}"
    referee.take(Paused(now + 2.5, True))
    for _ in range(pause_minutes * 20):
        referee.take(Heard(now := now + 3, now + 1, {"talk": 0.99}))
        referee.take(Clock(now + 2, now + 2, now + 2))
    referee.take(Paused(now := now + 3, False))
    yield f"after a pause of {pause_minutes} minutes: {play(100)}"
