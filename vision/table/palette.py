"""Knows a card in a hand by its colours, even when it is blurred, bent or half covered: histogram intersection."""

from functools import cached_property

import cv2
import numpy as np

from cocotaki.vision.table.hands import Pose
from cocotaki.vision.table.scene import Frame
from cocotaki.vision.table.top_view import AROUND, CARD, COARSE, GOOD_PART, HAND, OUTLINE, TopView, area

BINS = 16  # to a channel. More tells a card from a sleeve better, and forgives less change of light
SAMPLES = 40  # of the card's colours. More costs time
# Shares of a card in a hand: the first is nothing, and fingers may leave no more than the second. Lower ones see a
# card that is more hidden, and also one in a patterned sleeve.
NOTHING, SHOWS = 0.05, 0.2
CUBE = np.indices((BINS,) * 3).reshape(3, -1).T.astype(np.int8)


class Palette:
    def __init__(self, view: TopView, picture: np.ndarray, corners: np.ndarray, piles: np.ndarray) -> None:
        """The card lies at `corners` in this top view. Colours that show on the `piles` are not in a hand."""
        self._view, self._piles = view, piles
        colours = _bins(picture[view.mask(corners, -OUTLINE / 2)])
        samples = CUBE[np.sort(colours)[:: max(1, len(colours) // SAMPLES)]]
        # The neighbouring bins count too, since a card in the air has another light.
        blue, green, red = np.abs(samples.T[:, None] - np.arange(BINS)[:, None]) <= 1
        self._like = (blue[:, None, None] & green[:, None] & red).reshape(BINS**3, len(samples))
        self._whole = self._count(colours)

    @cached_property
    def _likeness(self) -> np.ndarray:
        return self._like.sum(1, np.float32)

    def shares(self, poses: list[Pose]) -> list[float]:
        """How much of the card shows in each pose, but for those in which the hand is over the piles or out of view.

        It is the median over the card's colours, so that skin or a sleeve which has one of them is no card.
        """
        shares = []
        for pose in poses:
            around = self._view.disc(pose.arm.back(AROUND), HAND)
            if pose.arm.length > HAND and area(around & self._piles) < area(around) / 2 and len(self._whole):
                shown = self._count(_bins(pose.frame.picture[around & pose.frame.solid & ~self._piles]))
                shares.append(min(1.0, float(np.median(shown / self._whole))))
        return shares

    def sighting(self, frame: Frame) -> np.ndarray | None:
        """The middle of the card in this frame, if a good part of it shows away from the piles or over a head."""
        loose = frame.solid & (frame.bulk | ~self._piles)
        few = np.s_[::COARSE, ::COARSE]
        alike = self._likeness[_bins(frame.picture[few])] * loose[few]
        place = COARSE * np.array(
            cv2.minMaxLoc(cv2.GaussianBlur(alike, (0, 0), HAND / 2 * CARD / COARSE))[3], np.float32
        )
        shown = self._count(_bins(frame.picture[loose & self._view.disc(place, HAND)]))
        return place if len(self._whole) and np.median(shown / self._whole) > GOOD_PART else None

    def _count(self, bins: np.ndarray) -> np.ndarray:
        """For each of the card's colours, how many of these pixels have it."""
        used, pixels = np.unique(bins, return_counts=True)
        return pixels @ self._like[used]


def _bins(colours: np.ndarray) -> np.ndarray:
    levels = (colours // (256 // BINS)).astype(np.int16)
    return (levels[..., 0] * BINS + levels[..., 1]) * BINS + levels[..., 2]
