"""Decks, arms and clutter for training scenes. Drawing them costs more than composing a scene, so they are reused."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.drawing import hands, people, tables
from cocotaki.datasets.drawing.arms import random_arm
from cocotaki.datasets.drawing.art import INKS, Design, pip_cards
from cocotaki.datasets.drawing.decoys import decoy
from cocotaki.datasets.drawing.paint import mix, random_ink

FEWEST, MOST, RENEWAL = 8, 200, 0.06
Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """Hands out one of the things it has made, and now and then makes a new one."""

    def __init__(self, rng: Generator, make: Callable[[], Item]) -> None:
        self._rng, self._make, self._items = rng, make, deque[Item](maxlen=MOST)

    def __call__(self) -> Item:
        if len(self._items) < FEWEST or self._rng.random() < RENEWAL:
            self._items.append(self._make())
        return self._items[self._rng.integers(len(self._items))]


class Stock:
    def __init__(self, rng: Generator, real: RealParts | None) -> None:
        self._rng, self._real = rng, real
        self.deck, self.limb, self.head = Shelf(rng, self._deck), Shelf(rng, self._limb), Shelf(rng, self._head)
        self.clutter = Shelf(rng, lambda: tables.clutter(rng) if rng.random() < 0.5 else decoy(rng))

    def _deck(self) -> list[np.ndarray]:
        """The back, and then some faces."""
        rng, design, kind = self._rng, Design.random(self._rng), self._rng.random()
        if kind < 0.2:
            faces = pip_cards(rng, 6)
        elif kind < 0.36 and self._real:
            faces = [self._real.faces[n] for n in rng.integers(len(self._real.faces), size=6)]
        else:
            inks = [mix(ink, random_ink(rng), rng.uniform(0, 0.4)) for ink in INKS.values()]
            inks += [inks[rng.integers(4)], (25, 25, 25) if design.ground == design.paper else random_ink(rng)]
            faces = [design.face(ink, number) for number, ink in enumerate(inks)]
        return [cv2.resize(design.back(), faces[0].shape[1::-1]), *faces]

    def _limb(self) -> people.Limb:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.06:
            hand = _plain_hand(rng)
        elif kind < 0.55 and self._real:
            hand = self._real.hands[rng.integers(len(self._real.hands))]
        else:
            hand = hands.modelled_hand(rng)
        return people.random_limb(rng, hand.in_tone(hands.random_skin(rng)), people.random_cloth(rng), supple=1)

    def _head(self) -> np.ndarray:
        return people.random_head(self._rng, hands.random_skin(self._rng), people.random_cloth(self._rng))


def _plain_hand(rng: Generator) -> hands.Hand:
    """The hand of the tidy simulator, which the demo shows."""
    shift = np.array([[1, 0, hands.PALM[0] - 50], [0, 1, hands.PALM[1] - 72]], np.float32)
    return hands.Hand(cv2.warpAffine(random_arm(rng), shift, hands.SIZE, borderMode=cv2.BORDER_REPLICATE))
