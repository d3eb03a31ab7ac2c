"""How the figures move with the threshold for a fine, and with wrong rates; and whether the odds of rulings hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape
from random import Random

from cocotaki.app.bench import fairness
from cocotaki.app.bench.observed import refereed
from cocotaki.app.bench.reliability import Forecasts
from cocotaki.app.bench.tapes import Tape
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.model import Prior, Rates, Thresholds
from cocotaki.referee.rulings import Doubt, Fine

THRESHOLDS = (0.5, 0.75, 0.9, 0.97, 0.995)
FACTOR = 3
Curve = dict[float, Counter[str]]


def tallied(tapes: Sequence[Tape], prior: Prior) -> Counter[str]:
    return sum((fairness.tally(refereed(tape, prior), tape.truth) for tape in tapes), Counter[str]())


def brief(counts: Counter[str]) -> str:
    return f"{counts['caught']} of {counts['fines']} caught, {counts['unjust']} unjust in {counts['plays']} plays"


def curve(tapes: Sequence[Tape]) -> Curve:
    return {fine: tallied(tapes, Prior(thresholds=Thresholds(fine=fine))) for fine in THRESHOLDS}


def forecasts(tapes: Sequence[Tape]) -> Forecasts:
    """The probability that was given to each mistake, down to the faintest suspicion, and whether it was made."""
    found: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for tape in tapes:
        for verdict in refereed(tape, Prior(thresholds=Thresholds(doubt=Thresholds().suspect))).verdicts:
            match verdict.ruling, verdict.why.probability:
                case Fine(player, mistake) | Doubt(_, player, Mistake() as mistake), float(said):
                    his = (fine for fine in tape.truth["fines"] if player in (fine["player"], None))
                    made = any(abs(fine["at"] - verdict.at) < PLAY_TOLERANCE for fine in his)
                    kind = "by the table" if verdict.why.by_table else "cards" if mistake.forbids_card else "calls"
                    found[kind].append((said, made))
    return found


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
