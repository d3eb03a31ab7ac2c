"""The built-in deck: our own art and our own choice of 80 cards."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache

import cv2
import numpy as np

from cocotaki.datasets.deck.animals import ANIMALS, OUTLINE, WHITE, portrait
from cocotaki.datasets.drawing.art import INKS
from cocotaki.datasets.drawing.paint import Ink, mix, paste, rectangle, rounded_mask
from cocotaki.referee.cards import BACK, Card, Colour

WIDTH, HEIGHT, BORDER = 252, 352, 13
FRAME = 7  # the coloured band of a low-ink card
WILD = Card(None, "butterfly")
FACES = [Card(colour, animal) for animal in ANIMALS if animal != WILD.animal for colour in Colour]
# Two of each face, a third of each dog, cat and cow, and four butterflies.
CARDS = (*FACES, *FACES, *(card for card in FACES if card.animal in ("dog", "cat", "cow")), *[WILD] * 4)


def _heart() -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    height = 13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)
    return np.stack([16 * np.sin(turn) ** 3, -2 - height], 1) * 1.3


def _polygon(*radii: float, start: float = 0) -> np.ndarray:
    turn = start + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.stack([np.sin(turn), -np.cos(turn)], 1) * np.array(radii)[:, None]


# For players who cannot tell the colours apart: a heart, a star, a triangle and a square.
MARKS = {
    Colour.RED: _heart(),
    Colour.YELLOW: _polygon(*(23, 10) * 5),
    Colour.GREEN: _polygon(24, 24, 24) + np.array([0, 3]),
    Colour.BLUE: _polygon(22, 22, 22, 22, start=np.pi / 4),
}
# Each mark's place and size; it stands upside down in the opposite corner too. The small one shows in a fan.
FIRST_MARKS, MARK_PLACES = [((46, 48), 1.0)], [((WIDTH - 46, 48), 1.0), ((35, 93), 0.5)]


class Look(StrEnum):
    """Families have decks in each of these, so none may change."""

    FIRST = "first"  # of the first release, with no animal in the corners
    COLOUR = "colour"
    LOW_INK = "low-ink"


@cache
def sprites(look: Look = Look.FIRST) -> dict[str, np.ndarray]:
    """Every face and the back, by name."""
    return dict(artwork(1, look))


def artwork(zoom: int, look: Look = Look.FIRST) -> Iterator[tuple[str, np.ndarray]]:
    """The same pictures, `zoom` times as large."""
    portraits = _portraits(zoom)
    yield BACK, _back(zoom, look)
    for card in (*FACES, WILD):
        yield str(card), _face(card, portraits[card.animal], zoom, look)


@lru_cache(1)
def _portraits(zoom: int) -> dict[str, np.ndarray]:
    return {animal: portrait(animal, scale=3 + 2 * zoom) for animal in ANIMALS}


def _face(card: Card, animal: np.ndarray, zoom: int, look: Look) -> np.ndarray:
    ink = INKS[card.colour] if card.colour else (225, 215, 220)
    face = _ground(ink, zoom, look)
    centre = (WIDTH * zoom // 2, HEIGHT * zoom // 2)
    if look is Look.LOW_INK:
        cv2.circle(face, centre, 98 * zoom, ink, 5 * zoom, cv2.LINE_AA)
    else:
        cv2.circle(face, centre, 106 * zoom, mix(ink, WHITE, 0.78), -1, cv2.LINE_AA)
    paste(face, animal, rectangle(centre, 208 * zoom, 208 * zoom, 0))
    if card.colour:
        shape = MARKS[card.colour]
        marks = [shape * size + np.array(place) for place, size in (FIRST_MARKS if look is Look.FIRST else MARK_PLACES)]
        for outline in (*marks, *((WIDTH, HEIGHT) - mark for mark in marks)):
            points = [(outline * zoom).round().astype(np.int32)]
            cv2.fillPoly(face, points, ink if look is Look.LOW_INK else WHITE, cv2.LINE_AA)
            cv2.polylines(face, points, True, OUTLINE, round(1.5 * zoom), cv2.LINE_AA)
    if look is not Look.FIRST:
        _corner_animals(face, animal, zoom, look)
    return _cut(face, zoom)


def _corner_animals(face: np.ndarray, animal: np.ndarray, zoom: int, look: Look) -> None:
    """A fan shows only this corner of each card, whichever way up the card is."""
    for (x, y), degrees in (((48, 50), 0), ((WIDTH - 48, HEIGHT - 50), 180)):
        if look is Look.COLOUR:
            cv2.circle(face, (x * zoom, y * zoom), 29 * zoom, WHITE, -1, cv2.LINE_AA)
        paste(face, animal, rectangle((x * zoom, y * zoom), 56 * zoom, 56 * zoom, degrees))


def _back(zoom: int, look: Look) -> np.ndarray:
    ink = (110, 45, 85)
    back = _ground(ink, zoom, look)
    dot, line = (6, 6 * zoom) if look is Look.LOW_INK else (11, cv2.FILLED)
    for row, y in enumerate(range(44, HEIGHT - 20, 44)):
        for x in range(42 + 28 * (row % 2), WIDTH - 30, 56):
            cv2.circle(back, (x * zoom, y * zoom), dot * zoom, mix(ink, WHITE, 0.3), -1, cv2.LINE_AA)
    for radius, ring in zip((68, 50, 34, 18), INKS.values(), strict=True):
        cv2.circle(back, (WIDTH * zoom // 2, HEIGHT * zoom // 2), radius * zoom, ring, line, cv2.LINE_AA)
    return _cut(back, zoom)


def _ground(ink: Ink, zoom: int, look: Look) -> np.ndarray:
    ground = _plain(ink, zoom)
    if look is Look.LOW_INK:
        middle = rounded_mask(WIDTH * zoom, HEIGHT * zoom, 4 * zoom, (BORDER + FRAME) * zoom) > 128
        cv2.copyTo(_plain(WHITE, zoom), middle.view(np.uint8), ground)
    return ground


def _plain(ink: Ink, zoom: int) -> np.ndarray:
    return np.tile(np.full((1, WIDTH * zoom, 3), ink, np.uint8), (HEIGHT * zoom, 1, 1))


def _cut(card: np.ndarray, zoom: int) -> np.ndarray:
    width, height = WIDTH * zoom, HEIGHT * zoom
    border = rounded_mask(width, height, 10 * zoom, BORDER * zoom) < 128
    cv2.copyTo(_plain(WHITE, zoom), border.view(np.uint8), card)
    return cv2.merge([card, rounded_mask(width, height, 16 * zoom)])
