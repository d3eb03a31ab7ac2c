"""Finds the seats: one after the other, everyone touches the pile."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.table.touches import Touches

SAME_SEAT = 16  # degrees


class Sitter(NamedTuple):
    player: str
    is_helper: bool = False


def order_of(bearings: Sequence[float]) -> Literal["clockwise", "mirrored", "jumbled"]:
    """How seats that are named clockwise look in the picture. Two seats always look right."""
    laps = round(sum((second - first) % 360 for first, second in pairwise([*bearings, *bearings[:1]])) / 360)
    return "clockwise" if laps <= 1 else "mirrored" if laps == len(bearings) - 1 else "jumbled"


class Seating:
    def __init__(self, sitters: Sequence[Sitter], picture: np.ndarray, pile: np.ndarray) -> None:
        self._touches = Touches(picture, pile)
        self.waiting = list(sitters)
        self.bearings: dict[Sitter, float] = {}

    def see(self, at: float, picture: np.ndarray) -> None:
        if (bearing := self._touches.see(at, picture)) is None or not self.waiting:
            return
        sitter = self.waiting[0]
        # A child who touches the pile twice must not take the next one's seat.
        others = [seat for other, seat in self.bearings.items() if other.player != sitter.player]
        if all(quads.degrees_apart(bearing, seat) > SAME_SEAT for seat in others):
            self.bearings[self.waiting.pop(0)] = bearing
