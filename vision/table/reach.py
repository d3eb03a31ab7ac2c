"""Where a move came from: the way its hand came and went, and the way its forearm points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.hands import COMING, LAYING, Hand, Pose
from cocotaki.vision.table.top_view import CARD, FINGERTIP, HAND, TopView, apart

# Card heights from the rim of the table's middle to a shoulder, and from the discard pile to a seat.
SHOULDER, SEAT = 2.5, 5.0
# A hand stopped where it moved least near the move's time. A second off that time counts as so many card heights.
# Less forgives a wrong date, and may take a pause on the way for the stop.
OFF_TIME = 2.0
# Card heights: a hand is on its way once it is so far from where it stopped. Less takes its fumbling for its way.
ON_ITS_WAY = 0.7
# Degrees by which an elbow may part the path from the forearm. More takes in a path that leads to the other pile.
MOST_BEND = 60


@dataclass(frozen=True, slots=True)
class Reach:
    """In degrees from the discard pile, as the camera sees it."""

    forearm: float
    bend: float | None  # from there to where the hand's path leads, if that was seen
    is_flight: bool = False  # no arm was seen, and `forearm` is where the card flew from

    @classmethod
    def of(cls, hand: Hand, at: float, view: TopView, pile: np.ndarray, place: np.ndarray) -> "Reach":
        """Of a move at this time and `place`. A hand that throws never gets there, but is aimed at the pile."""
        poses = hand.between(at - LAYING, at + LAYING) or hand.poses
        forearm = _shoulder_bearing([pose.arm for pose in poses], view, pile)
        bends, weights = [], []
        for stop, point in _on_the_way(hand.poses, at, place, pile):
            bend = turn(_bearing(view, pile, _seat_ahead(stop, point, pile)) - forearm)
            if abs(bend) < MOST_BEND:
                bends.append(bend)
                weights.append(apart(stop, point) ** 2)
        return cls(forearm, float(np.average(bends, weights=weights)) if bends else None)

    @classmethod
    def of_flight(cls, view: TopView, start: np.ndarray, pile: np.ndarray) -> "Reach":
        """A card flies straight from its seat."""
        return cls(_bearing(view, pile, start), None, True)


def turn(degrees: float) -> float:
    """The same angle, between -180 and 180."""
    return (degrees + 180) % 360 - 180


def _shoulder_bearing(arms: Sequence[Arm], view: TopView, pile: np.ndarray) -> float:
    """Where the shoulder of a straight arm would be, in degrees from the discard pile. Long arms point best."""
    ways = []
    for arm in arms:
        shoulder = arm.back(arm.length + SHOULDER * min(1, max(0, arm.length - 1)))
        ways.append((shoulder - pile) / apart(shoulder, pile) * min(arm.length, SHOULDER) ** 3)
    return _bearing(view, pile, pile + np.sum(ways, 0))


def _bearing(view: TopView, origin: np.ndarray, point: np.ndarray) -> float:
    return quads.bearing(*view.to_picture(np.array([origin, point])))


def _on_the_way(
    poses: Sequence[Pose], at: float, place: np.ndarray, pile: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where the hand stopped, with each place on its way there and back. A pause ends the way."""
    steps = [apart(one.arm.end, two.arm.end) for one, two in pairwise(poses)] or [0]
    index = min(range(len(steps)), key=lambda index: steps[index] + OFF_TIME * abs(poses[index].at - at))
    stop = poses[index].arm.end
    if apart(stop, place) > 2 * HAND:
        yield from (
            (pile, pose.arm.end)
            for pose in poses
            if -COMING < pose.at - at < COMING / 2 and apart(pose.arm.end, pile) > 2 * HAND
        )
        return
    for way in (poses[index::-1], poses[index:]):
        furthest = 0.0
        for point in (pose.arm.end for pose in way):
            if apart(point, stop) >= max(ON_ITS_WAY, furthest + FINGERTIP):
                furthest = apart(point, stop)
                yield stop, point
            elif furthest:
                break


def _seat_ahead(stop: np.ndarray, point: np.ndarray, pile: np.ndarray) -> np.ndarray:
    """Where the line from `stop` through `point` meets the circle of seats."""
    way, start = (point - stop) / apart(point, stop) / CARD, (stop - pile) / CARD
    along = float(start @ way)
    return stop + way * CARD * (np.sqrt(max(along**2 + SEAT**2 - float(start @ start), 0)) - along)
