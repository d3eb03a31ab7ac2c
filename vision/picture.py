"""A frame that is converted only as far as it is needed. Most are looked at only in small."""

from collections.abc import Callable
from functools import cached_property

import cv2
import numpy as np

Size = tuple[int, int]  # width and height


class Picture:
    def __init__(self, size: Size, full: Callable[[], np.ndarray], sampled: Callable[[Size], np.ndarray]) -> None:
        """`sampled` gives the picture at a smaller size, quickly and without care for aliasing."""
        self.size, self._full, self._sampled = size, full, sampled

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        return cls((pixels.shape[1], len(pixels)), lambda: pixels, lambda size: cv2.resize(pixels, size))

    @cached_property
    def full(self) -> np.ndarray:
        return self._full()

    def shrunk(self, size: Size) -> np.ndarray:
        # Two cheap steps: an area filter over a whole 4K frame would cost more than everything else together.
        double = 2 * size[0], 2 * size[1]
        source = self._sampled(double) if double[0] < self.size[0] else self.full
        return cv2.blur(cv2.resize(source, size, interpolation=cv2.INTER_AREA), (2, 2))
