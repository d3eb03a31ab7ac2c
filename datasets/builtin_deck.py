"""The built-in deck: our own art and our own choice of 80 cards."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from cocotaki.datasets.animals import ANIMALS, WHITE, portrait
from cocotaki.datasets.art import INKS
from cocotaki.datasets.paint import Ink, mix, paste, rectangle, rounded_mask
from cocotaki.referee.cards import BACK, Card, Colour

WIDTH, HEIGHT, BORDER = 252, 352, 13
WILD = Card(None, "butterfly")
FACES = [Card(colour, animal) for animal in ANIMALS if animal != WILD.animal for colour in Colour]
# Two of each face, a third of each dog, cat and cow, and four butterflies.
CARDS = (*FACES, *FACES, *(card for card in FACES if card.animal in ("dog", "cat", "cow")), *[WILD] * 4)
# Each colour has a mark with this many corners, for players who cannot tell the colours apart.
MARKS = {Colour.RED: 32, Colour.YELLOW: 4, Colour.GREEN: 3, Colour.BLUE: 6}


@cache
def sprites() -> dict[str, np.ndarray]:
    """Every face and the back, by name."""
    portraits = {animal: portrait(animal) for animal in ANIMALS}
    return {BACK: _back(), **{str(card): _face(card, portraits[card.animal]) for card in (*FACES, WILD)}}


def _face(card: Card, animal: np.ndarray) -> np.ndarray:
    ink = INKS[card.colour] if card.colour else (225, 215, 220)
    face = _ground(ink)
    centre = (WIDTH // 2, HEIGHT // 2)
    cv2.circle(face, centre, 106, mix(ink, WHITE, 0.78), -1, cv2.LINE_AA)
    paste(face, animal, rectangle(centre, 208, 208, 0))
    marks: Iterable[tuple[int, int, int]] = ((46, 48, 1), (WIDTH - 46, HEIGHT - 48, -1)) if card.colour else ()
    for x, y, way in marks:
        turn = np.linspace(0, 2 * np.pi, MARKS[Colour(str(card.colour))], endpoint=False)
        outline = np.stack([x + way * 19 * np.sin(turn), y - way * 19 * np.cos(turn)], 1)
        cv2.fillPoly(face, [outline.round().astype(np.int32)], WHITE, cv2.LINE_AA)
    return _cut(face)


def _back() -> np.ndarray:
    ink = (110, 45, 85)
    back = _ground(ink)
    for row, y in enumerate(range(44, HEIGHT - 20, 44)):
        for x in range(42 + 28 * (row % 2), WIDTH - 30, 56):
            cv2.circle(back, (x, y), 11, mix(ink, WHITE, 0.3), -1, cv2.LINE_AA)
    for radius, ring in zip((66, 50, 34, 18), INKS.values(), strict=True):
        cv2.circle(back, (WIDTH // 2, HEIGHT // 2), radius, ring, -1, cv2.LINE_AA)
    return _cut(back)


def _ground(ink: Ink) -> np.ndarray:
    return np.full((HEIGHT, WIDTH, 3), ink, np.uint8)


def _cut(card: np.ndarray) -> np.ndarray:
    card[rounded_mask(WIDTH, HEIGHT, 10, BORDER) < 128] = WHITE
    return np.dstack([card, rounded_mask(WIDTH, HEIGHT, 16)])
