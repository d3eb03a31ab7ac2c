"""A reliability plot: of the things that were given a probability, how many came true."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

Forecasts = Mapping[str, Sequence[tuple[float, bool]]]
EDGES = (0, 0.05, 0.3, 0.6, 0.9, 0.99, 0.999, 0.9999, 1.001)
LEAST = 1e-6  # no answer is taken to be surer than this, as in the log
COLOURS = ("#1b6ca8", "#d1495b", "#2e8b57", "#b8860b", "#7d4f9e")
SIDE, MARGIN = 300, 50


def bins(forecasts: Sequence[tuple[float, bool]]) -> list[tuple[float, float, int]]:
    """For each range of probabilities that was used: their mean, the share that came true, and their number."""
    said, true = np.array(forecasts, float).reshape(-1, 2).T
    chosen = [(low <= said) & (said < high) for low, high in pairwise(EDGES)]
    return [(float(said[each].mean()), float(true[each].mean()), int(each.sum())) for each in chosen if each.any()]


def log_loss(forecasts: Sequence[tuple[float, bool]]) -> float:
    return float(-np.mean([np.log(max(LEAST, said if true else 1 - said)) for said, true in forecasts]))


def lines(forecasts: Forecasts) -> Iterator[str]:
    for kind, each in forecasts.items():
        told = (
            f"said {said:.{5 if said > 0.99 else 2}f}, true in {round(true * n)} of {n}" for said, true, n in bins(each)
        )
        yield f"{kind}: log loss {log_loss(each):.4f}; {'; '.join(told)}"


def plot(forecasts: Forecasts) -> str:
    """As SVG. A dot's size grows with its number of cases."""
    low, high = MARGIN, MARGIN + SIDE
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="M{low} {low}V{high}H{high}M{low} {high}L{high} {low}" fill="none" stroke="#888"/>',
        f'<text x="{low + SIDE / 2}" y="{high + 36}" text-anchor="middle">the probability given</text>',
        f'<text transform="translate(16 {low + SIDE / 2}) rotate(-90)" text-anchor="middle">came true</text>',
    ]
    for tick in (0, 0.5, 1):
        parts.append(f'<text x="{low + tick * SIDE}" y="{high + 18}" text-anchor="middle">{tick}</text>')
        parts.append(f'<text x="{low - 8}" y="{high - tick * SIDE + 4}" text-anchor="end">{tick}</text>')
    for row, ((kind, each), colour) in enumerate(zip(forecasts.items(), COLOURS, strict=False)):
        parts.append(f'<text x="{high + 24}" y="{low + 20 * row}" fill="{colour}">{kind} ({len(each)})</text>')
        for said, true, count in bins(each):
            place = f'cx="{low + said * SIDE:.0f}" cy="{high - true * SIDE:.0f}" r="{3 + count**0.4:.1f}"'
            parts.append(f'<circle {place} fill="{colour}" fill-opacity="0.5"/>')
    size = f'width="{high + 170}" height="{high + MARGIN}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
