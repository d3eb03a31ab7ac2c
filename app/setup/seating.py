"""Finds the seats: one after the other, everyone touches the pile."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.motion import Motion
from cocotaki.vision.table.seats import FAINT_TRAIL, reaches

# Seconds: a hand that stays on the pile counts after the first; the pile is free again after the second.
LONGEST_TOUCH, FREE_AFTER = 0.8, 0.2
TOUCHED = 0.12  # of the card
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
        self._motion = Motion(picture, quads.height(pile))
        self._pile = self._motion.small(pile)
        self._zone = quads.mask(self._pile, self._motion.rest.shape)
        self._touch: tuple[float, float] | None = None  # when it began, and was last seen
        self._counted = False
        self.waiting = list(sitters)
        self.bearings: dict[Sitter, float] = {}

    def see(self, at: float, picture: np.ndarray) -> None:
        glimpse = self._motion.see(at, Picture.of(picture))
        if glimpse.restless[self._zone].mean() > TOUCHED:
            self._touch = (self._touch[0] if self._touch else at), at
        if self._touch:
            start, latest = self._touch
            ended = at > latest + FREE_AFTER
            if not self._counted and (ended or at > start + LONGEST_TOUCH):
                self._counted = True
                self._mark(start, latest)
            if ended:
                self._touch, self._counted = None, False
        self._motion.settle(glimpse, np.zeros_like(self._zone))

    def _mark(self, start: float, end: float) -> None:
        arms = reaches(self._motion.between(start, end), self._pile.mean(0))
        if not self.waiting or not arms or arms[0].strength < FAINT_TRAIL:
            return
        sitter, bearing = self.waiting[0], arms[0].bearing
        # A child who touches the pile twice must not take the next one's seat.
        others = [seat for other, seat in self.bearings.items() if other.player != sitter.player]
        if all(quads.degrees_apart(bearing, seat) > SAME_SEAT for seat in others):
            self.bearings[self.waiting.pop(0)] = bearing
