"""How the figures move with the threshold for a fine, with wrong rates, and with the length of a game."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape
from random import Random

from cocotaki.app.bench import fairness
from cocotaki.app.bench.observed import refereed
from cocotaki.app.bench.tapes import Tape
from cocotaki.referee.fusion.model import Prior, Rates, Thresholds
from cocotaki.referee.observations import Heard, Laid, Opened
from cocotaki.referee.records import Clock, Header, Paused
from cocotaki.referee.referee import Referee
from cocotaki.referee.state import Game

THRESHOLDS = (0.5, 0.75, 0.9, 0.97, 0.995)
FACTOR = 3
Curve = dict[float, Counter[str]]


def tallied(tapes: Sequence[Tape], prior: Prior) -> Counter[str]:
    return sum((fairness.tally(refereed(tape, prior), tape.truth) for tape in tapes), Counter[str]())


def brief(counts: Counter[str]) -> str:
    return f"{counts['caught']} of {counts['fines']} caught, {counts['unjust']} unjust in {counts['plays']} plays"


def curve(tapes: Sequence[Tape]) -> Curve:
    return {fine: tallied(tapes, Prior(thresholds=Thresholds(fine=fine))) for fine in THRESHOLDS}


def with_wrong_rates(tapes: Sequence[Tape], tries: int) -> Iterator[str]:
    """The odds of every rate are multiplied or divided by `FACTOR`, by lot. Every second try is the opposite."""
    yield f"as they are: {brief(tallied(tapes, Prior()))}"
    for attempt in range(tries):
        lots, wrong = Random(attempt // 2), {}
        for name, rate in asdict(Rates()).items():
            factor = FACTOR ** (lots.choice([-1, 1]) * (-1) ** attempt)
            wrong[name] = rate * factor / (1 - rate + rate * factor)
        yield f"try {attempt + 1}: {brief(tallied(tapes, Prior(Rates(**wrong))))}"


def plot(curves: Mapping[str, Curve]) -> str:
    """An SVG picture of mistakes caught against unjust fines."""

    def unjust(counts: Counter[str]) -> float:
        return 1000 * counts["unjust"] / counts["plays"]

    most = 5 * (int(max(unjust(counts) for each in curves.values() for counts in each.values())) // 5 + 1)
    parts = [
        '<rect width="640" height="400" fill="white"/>',
        '<text x="330" y="390" text-anchor="middle">unjust fines in 1,000 plays</text>',
        '<text x="10" y="18">mistakes caught; each point is labelled with its threshold</text>',
    ]
    for step in range(6):
        x, y = 60.0 + 108 * step, 350.0 - 62 * step
        parts.append(f'<path d="M{x} 40V350M60 {y}H600" stroke="#ddd"/><text x="15" y="{y + 4}">{20 * step}%</text>')
        parts.append(f'<text x="{x}" y="368" text-anchor="middle">{most * step // 5}</text>')
    for row, (name, each) in enumerate(curves.items()):
        colour = ("#0b62a4", "#c2490d", "#2d7a31")[row % 3]
        points = {
            t: (60 + 540 * unjust(c) / most, 350 - 310 * c["caught"] / max(1, c["fines"])) for t, c in each.items()
        }
        line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points.values())
        parts.append(f'<g fill="{colour}"><polyline points="{line}" fill="none" stroke="{colour}"/>')
        for threshold, (x, y) in points.items():
            parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3"/>')
            parts.append(f'<text x="{x + 5:.0f}" y="{y + 12:.0f}" font-size="10">{threshold}</text>')
        parts.append(f'<text x="590" y="{300 + 18 * row}" text-anchor="end">{escape(name)}</text></g>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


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
