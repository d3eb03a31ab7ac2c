"""A frame that is converted only as far as it is needed. Most are looked at only in small."""

from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

Size = tuple[int, int]  # width and height
AMPLE = 1.3  # a picture is shrunk from a copy so many times as wide. Less is quicker, and blurs it
_SOFT = np.full((2, 2), 0.25, np.float32)  # takes out some grain, in two thirds of the time of cv2.blur


class Picture:
    def __init__(
        self, size: Size, full: Callable[[], np.ndarray], reduced: Callable[[Size], np.ndarray | None] | None = None
    ) -> None:
        """`reduced` gives a smaller copy that has enough detail for some size, if that is quicker than by `full`."""
        self.size, self._full, self._reduced = size, full, reduced
        self._shrunk: dict[Size, np.ndarray] = {}
        self._halves: dict[Size, np.ndarray] = {}

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        return cls((pixels.shape[1], len(pixels)), lambda: pixels)

    @cached_property
    def full(self) -> np.ndarray:
        return self._full()

    def shrunk(self, size: Size) -> np.ndarray:
        if size not in self._shrunk:
            self._shrunk[size] = cv2.filter2D(cv2.resize(self._halved(size), size), -1, _SOFT)
        return self._shrunk[size]

    def _halved(self, size: Size) -> np.ndarray:
        """As often as leaves it ample for this size. No other area filter is nearly as quick."""
        reduced = self._reduced(size) if self._reduced else None
        picture = self.full if reduced is None else reduced
        while (half := (picture.shape[1] // 2, len(picture) // 2))[0] >= AMPLE * size[0] and half[1] >= size[1]:
            if half not in self._halves:
                self._halves[half] = cv2.resize(picture, half)
            picture = self._halves[half]
        return picture
