"""Whose hand it is: the way its arm leads, against the bearings of the seats."""

from collections.abc import Mapping, Sequence

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import quads
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.top_view import TopView, apart

# Card heights from the rim of the table's middle to a shoulder.
SHOULDER = 2.5
# Degrees by which an arm's bearing strays from its seat: either hand, leaning, and a seat that is not quite even.
LEAST_STRAY, STRAY_PER_GAP = 7.5, 0.17


def even_seats(players: Sequence[str]) -> dict[str, float]:
    """Clockwise from the bottom edge."""
    return {player: (180 + 360 * index / len(players)) % 360 for index, player in enumerate(players)}


def shoulder_bearing(arms: Sequence[Arm], view: TopView, pile: np.ndarray) -> float:
    """Where the arm's shoulder is in the picture, in degrees from the discard pile. Long arms point best."""
    ways = []
    for arm in arms:
        shoulder = arm.back(arm.length + SHOULDER * min(1, max(0, arm.length - 1)))
        ways.append((shoulder - pile) / apart(shoulder, pile) * min(arm.length, 2.5) ** 3)
    return quads.bearing(view.to_picture(pile), view.to_picture(pile + np.sum(ways, 0)))


def seat_odds(bearing: float, seats: Mapping[str, float]) -> Odds:
    """The bearing strays from its seat by Student's t, whose long tails allow for an elbow or a child who leans."""
    bearings = list(seats.values())
    gaps = [quads.degrees_apart(one, two) for index, one in enumerate(bearings) for two in bearings[:index]]
    stray = max(LEAST_STRAY, STRAY_PER_GAP * min(gaps, default=180))
    misses = np.array([quads.degrees_apart(bearing, seat) for seat in bearings]) / stray
    likelihood = (1 + misses**2 / 12) ** -6.5
    return dict(zip(seats, (likelihood / likelihood.sum()).tolist(), strict=True))
