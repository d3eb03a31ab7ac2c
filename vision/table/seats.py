"""Whose hand it is, by the bearings of the seats and by how each player has reached before."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.config import MEMORY
from cocotaki.vision.table.postures import Postures, student
from cocotaki.vision.table.reach import Reach, turn

# Degrees between path and forearm that are usual at a table of straight arms, and at one of bent arms.
STRAIGHT, BENT = 7, 14
# The share of arms that bend round from one side, and by how many degrees, give or take. These are guesses. A larger
# share leaves more moves in doubt between neighbours.
ROUND, SWING, SWING_SPREAD = 0.04, 42, 9
# A hand of less weight than this was not at the card, against 1 for one that put it down in plain view. Higher leaves
# more moves to a hand that was not seen.
FAR_HAND = 4e-4


class Weights(NamedTuple):
    """How arms stray from their seats, in degrees unless it says otherwise. `cocotaki bench seats --fit` gives them."""

    # Where the seat lies, in bends from the forearm. Straight arms give two measurements to average. A bent one comes
    # from the side on which its elbow sticks out, so the seat lies beyond the path.
    towards_path_straight: float = 0.516
    towards_path_bent: float = 1.38
    # By how much that bearing strays: either hand, leaning, and a seat that is not quite even.
    stray_straight: float = 3.64
    stray_bent: float = 8.14
    stray_per_gap: float = 0.103  # of the gap between two seats
    stray_per_squeeze: float = 16.8  # under a slanting camera, even seats no longer look even
    stray_without_path: float = 2.88  # in usual bends
    stray_flight: float = 6.03  # of a card whose thrower was not seen
    other_tosser: float = 0.1  # the share of tossed cards whose hand was not seen, while another's was
    muddled: float = 0.001  # the share of arms that say nothing, as when two hands were taken for one


FITTED = Weights()


class Arms(NamedTuple):
    """All that is known of who made a move."""

    at: float
    squeeze: float  # of the top view
    hands: list[tuple[float, Reach]]  # each with its weight, which is 1 for a hand that made it in plain view


class Seating:
    """It learns how far the arms at this table bend, and so how much a forearm says about its seat."""

    def __init__(self, weights: Weights = FITTED) -> None:
        self._weights = weights
        self._bends: deque[float] = deque(maxlen=MEMORY)

    def learn(self, reach: Reach) -> None:
        if reach.bend is not None:
            self._bends.append(abs(reach.bend))

    def bearing(self, reach: Reach) -> float:
        ends = self._weights.towards_path_straight, self._weights.towards_path_bent
        return (reach.forearm + (reach.bend or 0) * _between(*ends, self._usual_bend(reach))) % 360

    def of_move(self, arms: Arms, seats: Mapping[str, float], postures: Postures) -> Odds:
        """Who made it. What is missing from 1 is a hand that was not seen. The likeliest tells how arms bend here."""
        odds = dict.fromkeys(seats, 0.0)
        total = sum(weight for weight, _ in arms.hands)
        was_seen = 1 - self._weights.other_tosser * FAR_HAND / (FAR_HAND + total)
        shares = [(was_seen * weight / total, reach) for weight, reach in arms.hands]
        for share, reach in shares:
            for seat, value in self.odds(reach, arms.squeeze, seats, postures).items():
                odds[seat] += share * value
        for reach in (reach for share, reach in shares if share > 0.5 and not reach.is_flight):
            self.learn(reach)
            postures.note(arms.at, reach, odds)
        return odds

    def odds(self, reach: Reach, squeeze: float, seats: Mapping[str, float], postures: Postures) -> Odds:
        """Most arms come as their seat's posture has it, and a few bend round from the side of a neighbour."""
        weights, usual, bearing = self._weights, self._usual_bend(reach), self.bearing(reach)
        stray = math.hypot(
            weights.stray_flight if reach.is_flight else _between(weights.stray_straight, weights.stray_bent, usual),
            weights.stray_per_gap * _least_gap(seats),
            weights.stray_per_squeeze * squeeze,
            weights.stray_without_path * usual if reach.bend is None and not reach.is_flight else 0,
        )
        bent = 1.0 if reach.bend is None else student(reach.bend, max(usual, STRAIGHT))
        swings = NormalDist(SWING, math.hypot(SWING_SPREAD, stray))
        densities = {}
        for seat, at in seats.items():
            miss = turn(bearing - at)
            plain = bent * student(miss, stray, freedom=12)
            plain = plain if reach.is_flight else postures.density(reach, seat, at, plain)
            densities[seat] = plain + ROUND * bent * (swings.pdf(miss) + swings.pdf(-miss)) / 2
        total = sum(densities.values()) * (1 + weights.muddled)
        return {seat: density / total for seat, density in densities.items()}

    def _usual_bend(self, reach: Reach) -> float:
        bends = [*self._bends] if reach.bend is None else [*self._bends, abs(reach.bend)]
        return sum(bends) / len(bends) if bends else STRAIGHT


def _between(straight: float, bent: float, usual_bend: float) -> float:
    return straight + (bent - straight) * min(1, max(0, (usual_bend - STRAIGHT) / (BENT - STRAIGHT)))


def _least_gap(seats: Mapping[str, float]) -> float:
    bearings = sorted(bearing % 360 for bearing in seats.values())
    return min([180, *(later - earlier for earlier, later in pairwise([*bearings, bearings[0] + 360]))])


def even_seats(players: Sequence[str]) -> dict[str, float]:
    """Clockwise from the bottom edge."""
    return {player: (180 + 360 * index / len(players)) % 360 for index, player in enumerate(players)}
