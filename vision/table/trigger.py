"""The cheap trigger: while nothing stirs near the piles, frames are only glanced at."""

from collections import deque

import cv2
import numpy as np

from cocotaki.vision.picture import Picture
from cocotaki.vision.table.top_view import TopView

CELLS = 8  # of a thumbnail, to a card's height
# Seconds between the frames that are examined anyway, to keep up with the light and the players.
UPKEEP = 0.7
# So many of the frames that were passed over are examined after all when a hand comes, to see where it set out.
LEAD_IN = 3


class Trigger:
    def __init__(self, view: TopView, size: tuple[int, int], least_difference: int) -> None:
        self._view, self._least = view, least_difference
        self._scale = min(1.0, CELLS / view.card_height)
        self._size = max(1, round(size[0] * self._scale)), max(1, round(size[1] * self._scale))
        self._calm: np.ndarray | None = None
        self._calm_at, self._watched = 0.0, np.zeros(self._size[::-1], np.uint8)
        self._flicker = False
        self._passed: deque[tuple[float, Picture]] = deque(maxlen=LEAD_IN)

    def arm(self, at: float, picture: Picture, ends: np.ndarray, reach: float, flicker: bool) -> None:
        """This frame is calm. Watch for a change within `reach` card heights of a line in the top view."""
        self._flicker = flicker
        self._calm, self._calm_at = picture.shrunk(self._size), at
        start, end = np.round(self._view.to_picture(ends) * self._scale).astype(int).tolist()
        width = round(2 * reach * self._view.card_height * self._scale)
        self._watched = cv2.line(np.zeros_like(self._watched), start, end, 1, max(1, width))

    def frames(self, at: float, picture: Picture) -> list[tuple[float, Picture]]:
        """The frames to examine now."""
        lead_in = []
        if self._calm is not None:
            if self._stirred(self._calm, picture.shrunk(self._size)):
                lead_in = list(self._passed)
            elif at < self._calm_at + UPKEEP:
                self._passed.append((at, picture))
                return []
        self._calm = None
        self._passed.clear()
        return [*lead_in, (at, picture)]

    def _stirred(self, then: np.ndarray, now: np.ndarray) -> bool:
        if self._flicker:
            now = _without_bands(now, then)
        exposure = np.divide(np.add(cv2.mean(then, self._watched), 1), np.add(cv2.mean(now, self._watched), 1))
        now = cv2.multiply(now, tuple(exposure))
        return bool(cv2.norm(now, then, cv2.NORM_INF, self._watched) > self._least)


def _without_bands(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """Each row in its earlier light, by its median."""
    old, new = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY).astype(np.float32) + 1 for each in (then, now))
    gains = np.sort(old / new, axis=1)[:, old.shape[1] // 2]
    return cv2.convertScaleAbs(now * gains[:, None, None])
