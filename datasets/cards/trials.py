"""Made-up decks, and photos of cards that they do and do not hold, for calibrating the naming."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.cards.stock import Stock
from cocotaki.datasets.drawing import figures, lens, tables
from cocotaki.datasets.drawing.arms import heading
from cocotaki.datasets.drawing.art import HEIGHT, INKS, Design
from cocotaki.datasets.drawing.paint import paste, rectangle
from cocotaki.referee.cards import Card, Colour

ANIMALS = ("cat", "cow", "dog", "frog", "pig")
# The shares of trials that show an animal that was never taught, a taught card with one stroke changed, and the
# outline of a card on which another has landed.
STRANGERS, LOOK_ALIKES, COVERED = 0.1, 0.1, 0.1
UNDER_FINGERS = 0.3
SIDE = 200


@dataclass(frozen=True)
class Trial:
    face: str | None  # None: no name is right
    picture: np.ndarray
    corners: np.ndarray  # a little off, as the detector gives them


class TrialDeck:
    def __init__(self, rng: Generator, stock: Stock) -> None:
        self._rng, self._stock = rng, stock
        self._design = replace(Design.random(rng), figure=figures.CREATURE)
        self._table = tables.random_table(rng, SIDE, SIDE)
        self._height = rng.uniform(60, 130)
        self._sprites = {
            str(Card(colour, animal)): self._design.face(ink, number)
            for colour, ink in INKS.items()
            for number, animal in enumerate(ANIMALS)
        }

    def lesson(self) -> list[Trial]:
        return [self._photo(face, sprite, in_play=False) for face, sprite in self._sprites.items()]

    def trials(self, count: int) -> Iterator[Trial]:
        rng = self._rng
        for _ in range(count):
            face, luck = str(rng.choice(list(self._sprites))), rng.random()
            if luck < STRANGERS:
                ink = list(INKS.values())[rng.integers(len(INKS))]
                yield self._photo(None, self._design.face(ink, int(rng.integers(len(ANIMALS), 99))))
            elif luck < STRANGERS + LOOK_ALIKES:
                yield self._photo(None, self._altered(self._sprites[face]))
            elif luck < STRANGERS + LOOK_ALIKES + COVERED:
                yield self._photo(None, self._sprites[face], cover=self._design.face(INKS[Colour.RED], 99))
            else:
                yield self._photo(face, self._sprites[face])

    def _altered(self, sprite: np.ndarray) -> np.ndarray:
        """With a stroke about as large as the one that makes an 8 of a 3, in the card's most unlike ink."""
        start = np.array([sprite.shape[1] / 2, HEIGHT / 2]) + self._rng.uniform(-25, 25, 2)
        ends = np.array([start, start + 14 * heading(self._rng.uniform(0, 360))], int)
        inks = sprite[20:-20:4, 20:-20:4].reshape(-1, 4).astype(int)
        ink = inks[np.abs(inks - sprite[ends[0, 1], ends[0, 0]]).sum(1).argmax()]
        return cv2.line(sprite.copy(), *ends.tolist(), ink.tolist(), 14, cv2.LINE_AA)

    def _photo(
        self, face: str | None, sprite: np.ndarray, in_play: bool = True, cover: np.ndarray | None = None
    ) -> Trial:
        rng, picture, height = self._rng, self._table.copy(), self._height
        beneath = [self._sprites[name] for name in rng.choice(list(self._sprites), 2 * in_play)]
        for card in (*beneath, sprite):
            centre = SIDE / 2 + rng.normal(0, 0.08, 2) * height
            corners = rectangle(centre, height * card.shape[1] / len(card), height, rng.uniform(0, 360))
            paste(picture, card, corners, (1, 1, 0.3))
        if cover is not None:
            paste(picture, cover, corners + heading(rng.uniform(0, 360)) * height * rng.uniform(0.2, 0.5), (1, 1, 0.3))
        if in_play and rng.random() < UNDER_FINGERS:
            bearing = rng.uniform(0, 360)
            tip = centre + heading(bearing) * height * rng.uniform(-0.1, 0.4)
            paste(picture, *self._stock.limb().posed(tip, bearing, tip, 0.35 * height).fore, (3, 3, 0.25))
        # A lesson is given in calm light, and a game is played in any.
        picture = lens.photograph(rng, picture) if in_play else cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.9))
        return Trial(face, picture, (corners + rng.normal(0, 0.01, (4, 2)) * height).astype(np.float32))
