"""Whose hand it is, by the bearings of the seats and by how each player has reached before."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import quads
from cocotaki.vision.table.postures import Postures, student
from cocotaki.vision.table.reach import Reach, turn
from cocotaki.vision.table.top_view import TopView

# Degrees between path and forearm that are usual at a table of straight arms, and at one of bent arms.
STRAIGHT, BENT = 7, 14
# At those tables: where the seat lies, in bends from the path and away from the forearm. Straight arms give two
# measurements to average. A bent one comes from the side on which its elbow sticks out, so the seat lies beyond both.
BEYOND = -0.4, 0.25
# And the degrees by which that bearing strays from the seat: either hand, leaning, and a seat that is not quite even.
LEAST_STRAY = 7.5, 11.0
STRAY_PER_GAP = 0.17
# Degrees more for each unit by which a slanting camera squeezes the table, since even seats no longer look even.
STRAY_PER_SQUEEZE = 25
# The share of moves whose arm says nothing about the seat, as when two hands were taken for one.
MUDDLED = 0.004


class Seating:
    """It learns how far the arms at this table bend, and so how much a forearm says about its seat."""

    def __init__(self, view: TopView) -> None:
        self._slant = STRAY_PER_SQUEEZE * view.squeeze
        self._bends: deque[float] = deque(maxlen=12)

    def learn(self, reach: Reach) -> None:
        if reach.bend is not None:
            self._bends.append(abs(reach.bend))

    def bearing(self, reach: Reach) -> float:
        beyond = float(np.interp(self._usual_bend(reach), (STRAIGHT, BENT), BEYOND))
        return (reach.forearm + (reach.bend or 0) * (1 + beyond)) % 360

    def odds(self, reach: Reach, seats: Mapping[str, float], postures: Postures) -> Odds:
        """Until a seat has shown its posture, the bearing strays from it by Student's t, which allows for leaning."""
        bearings, usual = list(seats.values()), self._usual_bend(reach)
        gaps = [quads.degrees_apart(one, two) for index, one in enumerate(bearings) for two in bearings[:index]]
        stray = max(float(np.interp(usual, (STRAIGHT, BENT), LEAST_STRAY)), STRAY_PER_GAP * min(gaps, default=180))
        stray = math.hypot(stray, self._slant, 1.5 * usual if reach.bend is None else 0)
        bent = 1.0 if reach.bend is None else student(reach.bend, max(usual, STRAIGHT))
        densities = {
            seat: postures.density(reach, seat, at, bent * student(turn(self.bearing(reach) - at), stray, freedom=12))
            for seat, at in seats.items()
        }
        total = sum(densities.values())
        return {seat: (1 - MUDDLED) * density / total + MUDDLED / len(seats) for seat, density in densities.items()}

    def _usual_bend(self, reach: Reach) -> float:
        bends = [*self._bends] if reach.bend is None else [*self._bends, abs(reach.bend)]
        return sum(bends) / len(bends) if bends else STRAIGHT


def even_seats(players: Sequence[str]) -> dict[str, float]:
    """Clockwise from the bottom edge."""
    return {player: (180 + 360 * index / len(players)) % 360 for index, player in enumerate(players)}
