"""Helps to aim the camera: finds the piles in the preview, and says what is wrong with the picture."""

from typing import Literal

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision import flat, quads
from cocotaki.vision.deck import Deck
from cocotaki.vision.detector import SMALLEST_CARD
from cocotaki.vision.layout import draw_pile
from cocotaki.vision.seeing import see
from cocotaki.vision.teaching import is_blurred

Advice = Literal["good", "dark", "glare", "blurred", "far", "no-card"]

LOOK_GAP = 1.0  # seconds
# Grey levels, and the share of a card that may be burnt out.
DARK, BURNT, MOST_BURNT = 70, 252, 0.3
GLANCE_WIDTH, NOTICEABLE = 160, 24


def glance(picture: np.ndarray) -> np.ndarray:
    """A copy that is small enough to compare on every frame."""
    size = np.array([GLANCE_WIDTH, round(GLANCE_WIDTH * len(picture) / picture.shape[1])])
    return cv2.resize(cv2.resize(picture, 2 * size), size, interpolation=cv2.INTER_AREA)


def changed(one: np.ndarray, other: np.ndarray | None) -> np.ndarray:
    """Where two glances differ."""
    if other is None or other.shape != one.shape:
        return np.ones(one.shape[:2], bool)
    return cv2.absdiff(one, other).max(axis=2) > NOTICEABLE


class Framing:
    def __init__(self, deck: Deck, near: tuple[float, float] | None) -> None:
        """`near` is where people have put the discard pile, as shares of the picture. The deck may be the wrong one."""
        self._deck, self._near = deck, np.array(near or (0.5, 0.5))
        self._looked_at, self._glance = -np.inf, np.zeros((0, 0, 3), np.uint8)
        self.advice: Advice | None = None
        self.piles: tuple[np.ndarray | None, np.ndarray | None] = None, None

    def see(self, at: float, picture: np.ndarray) -> None:
        if at < self._looked_at + LOOK_GAP:
            return
        now = glance(picture)
        # Focus does not show in a glance, so a picture that is not good yet is looked at again.
        if not changed(now, self._glance).any() and at < self._looked_at + LOOK_GAP * (
            10 if self.advice == "good" else 2
        ):
            return
        self._looked_at, self._glance = at, now
        cards, centre = see(picture, self._deck), self._near * picture.shape[1::-1]
        ranked = sorted(cards, key=lambda c: (c.naming.name == BACK, np.linalg.norm(c.corners.mean(0) - centre)))
        top = ranked[0].corners if ranked else None
        self.piles = top, None if top is None else draw_pile(cards, top)
        self.advice = advice(picture, top)


def advice(picture: np.ndarray, card: np.ndarray | None) -> Advice:
    if card is None:
        rows, columns = (slice(side // 3, 2 * side // 3) for side in picture.shape[:2])
        flattened, middle = None, picture[rows, columns]
    else:
        flattened = flat.flatten(picture, card)
        middle = flattened[flat.INSIDE]
    # A dark table with nothing on it is no fault of the lamp.
    if np.percentile(middle.max(axis=2), 98) < (DARK / 3 if card is None else DARK):
        return "dark"
    if (middle.min(axis=2) >= BURNT).mean() > MOST_BURNT:
        return "glare"
    if card is None or flattened is None:
        return "no-card"
    if quads.height(card) < SMALLEST_CARD:
        return "far"
    return "blurred" if is_blurred(flattened) else "good"
