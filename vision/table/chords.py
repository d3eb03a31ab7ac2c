"""Finds the arms in a frame's silhouettes, as the longest straight chords from the rim of the table's middle inwards.

Chords are taken one after the other, as in a progressive Hough transform, so arms that touch or cross stay apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.vision.table.scene import FINGER, Frame
from cocotaki.vision.table.top_view import AROUND, CARD, TopView, apart

WIDTH = 1.1  # card heights, of an arm with its shadow. More takes two neighbours' arms for one, and less one for two
STEP = 3  # pixels along a chord, and half as many as between chords' starts. Fewer cost time
TURNS = np.radians(np.arange(0, 360, 4))
# Card heights by which an arm may point past the piles. More finds a bent arm, and also a resting forearm.
PAST = 0.9
# A sleeve of the table's colour does not show, so chords also start at this share of the rim's distance. Less finds
# a shorter piece of an arm, and lets the hand detector see less of the table.
INNER_RIM = 0.65
# A chord bridges a gap, such as a hand of the table's colour, if this many times as much of the arm lies beyond.
# Less joins a hand to a card that it has let go.
GAP = 1.5
# And it crosses another arm at this cost. Less lets it run along that one, and more cuts a crossed arm short.
CROSSING = 0.5
EDGE = 0.35  # what an arm's edge is worth, against 1 for its middle. More lets a chord run askew
MOST_ARMS = 5  # more costs time, and finds only fans


@dataclass(frozen=True, slots=True)
class Arm:
    root: np.ndarray  # where it crosses the rim
    tip: np.ndarray  # the fingertips, or the far edge of the card in them
    fingertips: np.ndarray | None = None  # where the hand detector saw them, if it did

    @property
    def length(self) -> float:
        return apart(self.root, self.tip)

    @property
    def end(self) -> np.ndarray:
        """The fingertips, as well as they are known."""
        return self.tip if self.fingertips is None else self.fingertips

    def back(self, card_heights: float) -> np.ndarray:
        """The point so far from the tip towards the shoulder."""
        return self.tip + (self.root - self.tip) * card_heights / self.length

    def runs_beside(self, other: "Arm") -> bool:
        return apart(self.root, other.root) < WIDTH


class Middle:
    """The part of the table within reach of the piles."""

    def __init__(self, view: TopView, piles: Sequence[np.ndarray], reach: float) -> None:
        self._view = view
        self.mask = view.stroke(piles[0], piles[-1], 2 * reach) & view.inside
        self.inner = view.stroke(piles[0], piles[-1], 2 * reach * INNER_RIM) & view.inside
        self.box = cv2.boundingRect(self.mask.view(np.uint8))
        left, top, width, height = self.box
        self._window = np.s_[
            max(top - CARD // 2, 0) : top + height + CARD // 2, max(left - CARD // 2, 0) : left + width + CARD // 2
        ]
        self._rim = np.vstack([_outline(self.mask), _outline(self.inner)])
        self._margin = round((2 * reach + apart(piles[0], piles[-1])) * CARD)
        ways = np.stack([np.cos(TURNS), np.sin(TURNS)], 1)
        self._rays = np.round(ways[:, None] * np.arange(0, self._margin, STEP)[:, None]).astype(int)
        self._stride = view.size[0] + 2 * self._margin
        self._offsets = self._rays @ (1, self._stride)
        self._summing = np.tri(self._rays.shape[1], dtype=np.float32).T  # several times quicker than cumsum
        inward = np.linspace(piles[0], piles[-1], 3)[:, None] - self._rim
        aimed = (np.abs(inward @ (ways[:, ::-1] * (1, -1)).T) < PAST * CARD) & (inward @ ways.T > 0)
        self._aimed = aimed.any(0)  # for each place on the rim and each turn
        self._worth = np.full((view.size[1] + 2 * self._margin, self._stride), -GAP, np.float32)

    def chords(self, frame: Frame) -> list[Arm]:
        solid = frame.solid
        places, turns = np.nonzero(self._aimed & solid[self._rim[:, 1], self._rim[:, 0], None])
        if len(places) == 0:
            return []
        roots, worth = self._rim[places], self._worth[self._margin : -self._margin, self._margin : -self._margin]
        window = self._window
        depth = cv2.distanceTransform(solid[window].view(np.uint8), cv2.DIST_L2, 3)
        worth[window] = -GAP
        np.copyto(worth[window], np.minimum(2 * depth / CARD + EDGE, 1), where=solid[window] & self.mask[window])
        arms: list[Arm] = []
        while len(roots) and len(arms) < MOST_ARMS:
            starts = (roots + self._margin) @ (1, self._stride)
            sums = self._worth.take(starts[:, None] + self._offsets[turns]) @ self._summing
            best, end = np.unravel_index(sums.argmax(), sums.shape)
            if sums[best, end] * STEP < AROUND * CARD:
                break
            chord = roots[best] + self._rays[turns[best], : end + 1]
            arm = Arm(chord[0].astype(np.float32), chord[-1].astype(np.float32))
            # The longest chord is the arm. A shorter one beside it starts at its shadow, or at its owner's fan.
            if arm.length > AROUND and not any(arm.runs_beside(other) for other in arms):
                arms.append(arm)
            taken = self._view.stroke(chord[0], chord[-1], WIDTH)
            worth[window][(taken & solid)[window]] = -CROSSING
            free = ~taken[roots[:, 1], roots[:, 0]]
            roots, turns = roots[free], turns[free]
        return arms


def _outline(mask: np.ndarray) -> np.ndarray:
    within = cv2.erode(mask.view(np.uint8), FINGER, borderValue=0)
    outlines, _ = cv2.findContours(within, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(outlines, key=len)[:: 2 * STEP, 0] if outlines else np.zeros((0, 2), int)
