"""Notices what is lastingly wrong with the picture, so that the family can be told."""

from typing import Literal

import cv2
import numpy as np

Trouble = Literal["dark", "flicker", "shaking"]

# Seconds between the frames that are asked, and over which each trouble's share of them is averaged.
GAP, MEMORY = 0.3, 6.0
# A trouble is named above the first share, and until it is below the second, so that it does not come and go.
BEGINS, ENDS = 0.6, 0.3
# Grey levels: white cards that are darker than this lose their colours in the camera's grain.
DARK = 60


class Troubles:
    def __init__(self) -> None:
        self._shares: dict[Trouble, float] = {"dark": 0, "flicker": 0, "shaking": 0}
        self._at: float | None = None
        self.lasting: Trouble | None = None

    def is_due(self, at: float) -> bool:
        return self._at is None or at - self._at >= GAP

    def see(self, at: float, present: set[Trouble]) -> None:
        kept = float(np.exp(-min(at - self._at, 1) / MEMORY)) if self._at is not None else 1
        self._at = at
        self._shares = {name: kept * share + (1 - kept) * (name in present) for name, share in self._shares.items()}
        if self.lasting is None or self._shares[self.lasting] < ENDS:
            self.lasting = next((name for name, share in self._shares.items() if share > BEGINS), None)


def is_dark(picture: np.ndarray, gain: float = 1) -> bool:
    """Whether even the picture's brightest things were dark before it was brightened by `gain`."""
    return bool(cv2.blur(picture[::4, ::4], (2, 2)).max() < DARK * gain)
