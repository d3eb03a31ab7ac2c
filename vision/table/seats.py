"""Whose hand it is: the way it came and went, and the way its forearm points, against the bearings of the seats."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import quads
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.hands import Hand, Pose
from cocotaki.vision.table.top_view import CARD, TopView, apart

# Card heights from the rim of the table's middle to a shoulder, and from the discard pile to a seat.
SHOULDER, SEAT = 2.5, 5.0
# Seconds around a move from which its forearm's direction is taken.
AROUND = 0.5
# A hand stopped where it moved least near the move's time. A second off that time counts as so many card heights.
OFF_TIME = 2.0
# Card heights: a hand is on its way once it is so far from where it stopped, and while it goes on by so much a frame.
ON_ITS_WAY, ONWARD = 0.7, 0.15
ARRIVED = 1.0  # card heights from the middle of the card
# Degrees by which an elbow may part the path from the forearm. A path beyond that leads to the other pile.
MOST_BEND = 60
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


@dataclass(frozen=True, slots=True)
class Reach:
    """In degrees from the discard pile, as the camera sees it."""

    forearm: float
    bend: float | None  # from there to where the hand's path leads, if that was seen

    @classmethod
    def of(cls, hand: Hand, at: float, view: TopView, pile: np.ndarray, place: np.ndarray) -> "Reach":
        """Of a move at this time and `place`. A hand that tosses its card never gets there, and shows no path."""
        poses = hand.between(at - AROUND, at + AROUND) or hand.poses
        forearm = shoulder_bearing([pose.arm for pose in poses], view, pile)
        bends, weights = [], []
        for stop, point in _on_the_way(hand.poses, at, place):
            bend = (_bearing(view, pile, _seat_ahead(stop, point, pile)) - forearm + 180) % 360 - 180
            if abs(bend) < MOST_BEND:
                bends.append(bend)
                weights.append(apart(stop, point) ** 2)
        return cls(forearm, float(np.average(bends, weights=weights)) if bends else None)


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

    def odds(self, reach: Reach, seats: Mapping[str, float]) -> Odds:
        """The bearing strays from its seat by Student's t, whose long tails allow for a child who leans."""
        bearings, usual = list(seats.values()), self._usual_bend(reach)
        gaps = [quads.degrees_apart(one, two) for index, one in enumerate(bearings) for two in bearings[:index]]
        stray = max(float(np.interp(usual, (STRAIGHT, BENT), LEAST_STRAY)), STRAY_PER_GAP * min(gaps, default=180))
        stray = math.hypot(stray, self._slant, 1.5 * usual if reach.bend is None else 0)
        misses = np.array([quads.degrees_apart(self.bearing(reach), seat) for seat in bearings]) / stray
        likelihood = (1 + misses**2 / 12) ** -6.5
        odds = (1 - MUDDLED) * likelihood / likelihood.sum() + MUDDLED / len(seats)
        return dict(zip(seats, odds.tolist(), strict=True))

    def _usual_bend(self, reach: Reach) -> float:
        bends = [*self._bends] if reach.bend is None else [*self._bends, abs(reach.bend)]
        return sum(bends) / len(bends) if bends else STRAIGHT


def even_seats(players: Sequence[str]) -> dict[str, float]:
    """Clockwise from the bottom edge."""
    return {player: (180 + 360 * index / len(players)) % 360 for index, player in enumerate(players)}


def shoulder_bearing(arms: Sequence[Arm], view: TopView, pile: np.ndarray) -> float:
    """Where the shoulder of a straight arm would be, in degrees from the discard pile. Long arms point best."""
    ways = []
    for arm in arms:
        shoulder = arm.back(arm.length + SHOULDER * min(1, max(0, arm.length - 1)))
        ways.append((shoulder - pile) / apart(shoulder, pile) * min(arm.length, 2.5) ** 3)
    return _bearing(view, pile, pile + np.sum(ways, 0))


def _bearing(view: TopView, origin: np.ndarray, point: np.ndarray) -> float:
    return quads.bearing(*view.to_picture(np.array([origin, point])))


def _on_the_way(poses: Sequence[Pose], at: float, place: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where the hand stopped, with each place on its way there and back. A pause ends the way."""
    steps = [apart(one.arm.end, two.arm.end) for one, two in pairwise(poses)] or [0]
    index = min(range(len(steps)), key=lambda index: steps[index] + OFF_TIME * abs(poses[index].at - at))
    stop = poses[index].arm.end
    if apart(stop, place) > ARRIVED:
        return
    for way in (poses[index::-1], poses[index:]):
        furthest = 0.0
        for point in (pose.arm.end for pose in way):
            if apart(point, stop) >= max(ON_ITS_WAY, furthest + ONWARD):
                furthest = apart(point, stop)
                yield stop, point
            elif furthest:
                break


def _seat_ahead(stop: np.ndarray, point: np.ndarray, pile: np.ndarray) -> np.ndarray:
    """Where the line from `stop` through `point` meets the circle of seats."""
    way, start = (point - stop) / apart(point, stop) / CARD, (stop - pile) / CARD
    along = float(start @ way)
    return stop + way * CARD * (np.sqrt(max(along**2 + SEAT**2 - float(start @ start), 0)) - along)
