"""How well the table was seen: when a move could have gone unseen, when surely none was made, and lasting troubles."""

from enum import Enum, auto
from typing import Literal

import cv2
import numpy as np

from cocotaki.referee.observations import Blind, Clear
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import AFTER, LAYING
from cocotaki.vision.table.top_view import COARSE

Trouble = Literal["dark", "flicker", "shaking"]

# Seconds between the frames that are asked, and over which each trouble's share of them is averaged. Shorter tells
# people sooner, and also of what passes by itself.
GAP, LASTING = 0.3, 6.0
# A trouble is named above this share, and until it is below half of that, so that it does not come and go.
BEGINS = 0.6
# Grey levels: white cards that are darker than this lose their colours in the camera's grain. Higher nags more.
DARK = 60


class Visibility(Enum):
    CLEAR = auto()  # both piles lie in plain view, and no hand is near them
    BUSY = auto()  # hands are at work, and are being followed
    BLIND = auto()


class Spans:
    def __init__(self, config: SightConfig) -> None:
        self._config = config
        self.visibility, self._since, self._latest = Visibility.BUSY, 0.0, 0.0

    @property
    def waiting_since(self) -> float | None:
        """The start of a blind span that may yet be reported."""
        return self._since if self.visibility is Visibility.BLIND else None

    def see(self, at: float, visibility: Visibility, since: float | None = None) -> list[Blind | Clear]:
        """`since` is when this began, if that was before this frame."""
        waited = self.waiting_since is not None and at - self._since > self._config.longest_wait - AFTER
        spans = []
        # A quick hand can come and go between frames that are far apart.
        interrupted = self.visibility is Visibility.CLEAR and at - self._latest > LAYING
        if visibility is not self.visibility or waited or interrupted:
            spans = self._end(at)
            self._since = at if since is None or visibility is self.visibility else since
            self.visibility = visibility
        self._latest = at
        return spans

    def _end(self, at: float) -> list[Blind | Clear]:
        lasting = at - self._since >= self._config.least_span
        if self.visibility is Visibility.CLEAR and lasting:
            return [Clear(round(self._since, 2), round(self._latest, 2))]
        if self.visibility is Visibility.BLIND:
            return [Blind(round(self._since, 2), round(at, 2))]
        return []


class Troubles:
    def __init__(self) -> None:
        self._shares: dict[Trouble, float] = {"dark": 0, "flicker": 0, "shaking": 0}
        self._at: float | None = None
        self.lasting: Trouble | None = None

    def is_due(self, at: float) -> bool:
        return self._at is None or at - self._at >= GAP

    def see(self, at: float, present: set[Trouble]) -> None:
        kept = float(np.exp(-min(at - self._at, 1) / LASTING)) if self._at is not None else 1
        self._at = at
        self._shares = {name: kept * share + (1 - kept) * (name in present) for name, share in self._shares.items()}
        if self.lasting is None or self._shares[self.lasting] < BEGINS / 2:
            self.lasting = next((name for name, share in self._shares.items() if share > BEGINS), None)


def is_dark(picture: np.ndarray, gain: float = 1) -> bool:
    """Whether even the picture's brightest things were dark before it was brightened by `gain`."""
    return bool(cv2.blur(picture[::COARSE, ::COARSE], (2, 2)).max() < DARK * gain)
