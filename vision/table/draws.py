"""Watches the draw pile for a hand that stops on it. An arm on its way elsewhere only passes over."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.motion import LEAST_DIFFERENCE, Glimpse, Motion
from cocotaki.vision.table.seats import SHOULDER, Reach, reaches

TOUCHING = 0.1  # of the pile's area
SLOW = 2.0  # card heights a second
LINGER, LEAVE, LONGEST = 0.25, 0.25, 2.0  # seconds
# The odds of a draw when a card back was seen to leave with the hand, and when not.
CARRIED, EMPTY_HANDED = 0.995, 0.5
# And when the whole pile was shoved along.
SHOVED = 0.1


@dataclass(frozen=True, slots=True)
class Touch:
    at: float
    reaches: list[Reach]
    odds: float


@dataclass
class _Visit:
    began: float
    latest: float
    tip: np.ndarray
    table: np.ndarray  # at rest, before the hand came
    stopped: float | None = None


class DrawWatch:
    """All places are in the small picture of `Motion`."""

    def __init__(self, motion: Motion, corners: np.ndarray) -> None:
        self._motion, self.corners = motion, corners
        self._place = quads.mask(corners, motion.rest.shape)
        self._visit: _Visit | None = None

    @property
    def busy_since(self) -> float | None:
        return self._visit.began if self._visit else None

    def see(self, glimpse: Glimpse, discard: np.ndarray) -> Touch | None:
        tip, visit = self._fingertips(glimpse, discard), self._visit
        if tip is not None and visit is None:
            self._visit = _Visit(glimpse.at, glimpse.at, tip, self._motion.rest.copy())
        elif tip is not None and visit is not None:
            speed = np.linalg.norm(tip - visit.tip) / glimpse.card_height / (glimpse.at - visit.latest)
            if speed < SLOW or glimpse.at - visit.began > LINGER:
                visit.stopped = visit.stopped or visit.latest
            visit.latest, visit.tip = glimpse.at, tip
        elif visit is not None and glimpse.at - visit.latest > LEAVE:
            self._visit = None
            if visit.stopped is not None:
                touch = self._touch(max(visit.stopped, visit.latest - LONGEST), visit.latest, discard)
                return replace(touch, odds=SHOVED) if touch and self._was_shoved(glimpse, visit.table) else touch
        return None

    def _fingertips(self, glimpse: Glimpse, discard: np.ndarray) -> np.ndarray | None:
        """Where the arm ends, if that is on the draw pile."""
        covered = glimpse.changed & self._place
        if np.count_nonzero(covered) < TOUCHING * quads.area(self.corners):
            return None
        centre, height = self.corners.mean(0), glimpse.card_height
        arms = reaches([glimpse], centre)
        if not arms:
            return None
        labels = glimpse.blobs[0]
        points = np.argwhere((labels == np.bincount(labels[covered]).argmax()) & glimpse.changed)[:, ::-1]
        heading = arms[0].heading
        along, aside = (points - centre) @ heading, (points - centre) @ (heading[1], -heading[0])
        points, along = (values[np.abs(aside) < 0.9 * height] for values in (points, along))
        if len(points) == 0:
            return None
        tip = points[along < along.min() + 0.4 * height].mean(0)
        on_pile = cv2.pointPolygonTest(self.corners, tip.tolist(), True) > -0.15 * height
        return tip if on_pile and np.linalg.norm(tip - centre) < np.linalg.norm(tip - discard) else None

    def _touch(self, start: float, end: float, discard: np.ndarray) -> Touch | None:
        during, leaving = self._motion.between(start, end), self._motion.between(end - 0.1, end + LEAVE + 0.1)
        arms = reaches(during, self.corners.mean(0))
        if arms and self._went_on(arms[0], leaving, discard):
            return None
        before = min(map(self._back_showing, during), default=0)
        carried = max(map(self._back_showing, leaving), default=0) - before > 0.15
        return Touch(start, arms, CARRIED if carried else EMPTY_HANDED)

    def _went_on(self, arm: Reach, leaving: list[Glimpse], discard: np.ndarray) -> bool:
        """Whether the hand only waited here, between two cards of a run, on its way to the discard pile."""
        centre, height = self.corners.mean(0), self._motion.card_height
        if (discard - centre) @ arm.heading > 0.5 * height:
            return False  # the way back leads over the discard pile
        way = quads.bearing(discard, centre + arm.heading * SHOULDER * height)
        onward = reaches(leaving[-2:], discard)
        return any(reach.strength > 0.6 and quads.degrees_apart(reach.bearing, way) < 20 for reach in onward)

    def _was_shoved(self, glimpse: Glimpse, table: np.ndarray) -> bool:
        near, own = (quads.mask(quads.grown(self.corners, margin), table.shape) for margin in (0.35, 0.06))
        new = (difference(glimpse.picture, table) > 2 * LEAST_DIFFERENCE) & ~glimpse.restless
        return bool(np.count_nonzero(new & near & ~own) > 0.15 * quads.area(self.corners))

    def _back_showing(self, glimpse: Glimpse) -> float:
        """How much of a card back's colours shows beside the pile, in card areas."""
        shape = glimpse.changed.shape
        back = self._motion.rest[self._place][::12].astype(np.int16)
        beside = glimpse.changed & quads.mask(quads.grown(self.corners, 1.5), shape) & ~self._place
        distance = np.abs(glimpse.picture[beside][:, None].astype(np.int16) - back).max(2)
        return float(((distance < 18).mean(1) > 0.04).sum() / quads.area(self.corners))
