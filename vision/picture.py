"""A frame that is converted only as far as it is needed. Most are looked at only in small."""

from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

Size = tuple[int, int]  # width and height


class Picture:
    def __init__(
        self, size: Size, full: Callable[[], np.ndarray], sampled: Callable[[Size], np.ndarray] | None = None
    ) -> None:
        """`sampled` gives the picture at a smaller size, with aliasing, if that is quicker than by `full`."""
        self.size, self._full, self._sampled = size, full, sampled
        self._shrunk: dict[Size, np.ndarray] = {}

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        return cls((pixels.shape[1], len(pixels)), lambda: pixels)

    @cached_property
    def full(self) -> np.ndarray:
        return self._full()

    def shrunk(self, size: Size) -> np.ndarray:
        if size not in self._shrunk:
            # Two cheap steps: an area filter by a whole number is many times quicker than by any other.
            double = 2 * size[0], 2 * size[1]
            source = self._sampled(double) if self._sampled else cv2.resize(self.full, double)
            self._shrunk[size] = cv2.blur(cv2.resize(source, size, interpolation=cv2.INTER_AREA), (2, 2))
        return self._shrunk[size]
