"""Helps to aim the camera: finds the piles in the preview, and says what is wrong with the picture."""

from typing import Literal

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import SMALLEST_CARD, find_cards
from cocotaki.vision.cards.plain import plain_cards
from cocotaki.vision.deck import Deck
from cocotaki.vision.seeing import see
from cocotaki.vision.table.layout import FURTHEST_DRAW_PILE, draw_place
from cocotaki.vision.teaching import burnt_share, is_blurred

Point = tuple[float, float]
Piles = tuple[np.ndarray | None, np.ndarray | None]
Advice = Literal["good", "dark", "glare", "blurred", "far", "no-card"]

SOON, LATER = 0.7, 4.0  # seconds until the next search
MOVING = 0.001  # the share of a glance that differs from the last
# Grey levels, and the share of a card that may be burnt out.
DARK, MOST_BURNT = 70, 0.3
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
        self._looked_at = -np.inf
        self._looked: np.ndarray | None = None
        self._latest: np.ndarray | None = None
        self.advice: Advice | None = None
        self.piles: tuple[np.ndarray | None, np.ndarray | None] = None, None

    def see(self, at: float, picture: np.ndarray) -> None:
        """A search is costly, so it waits for a change, and for the hand that made it to leave."""
        before, now = self._latest, glance(picture)
        self._latest = now
        settled_anew = changed(now, self._looked).any() and changed(now, before).mean() <= MOVING
        if at < self._looked_at + (SOON if settled_anew else LATER):
            return
        self._looked_at, self._looked = at, now
        cards, centre = see(picture, self._deck), self._near * picture.shape[1::-1]
        cards.sort(key=lambda card: float(np.linalg.norm(card.corners.mean(0) - centre)))
        top = next((card.corners for card in cards if card.naming.name != BACK), None)
        draw = None if top is None else draw_place(picture, cards, top)
        self.piles = top, draw.corners if draw else None
        self.advice = advice(picture, top)


def still_there(picture: np.ndarray, discard: Point | None, draw: Point | None) -> tuple[Point | None, Point | None]:
    """Where people once put the piles, without a place that the cards have clearly left."""
    cards = [found.corners for found in find_cards(picture)]
    cards += plain_cards(picture, cards[0], FURTHEST_DRAW_PILE) if cards else []

    def holds_card(place: Point | None) -> bool:
        return place is not None and any(np.linalg.norm(card.mean(0) - place) < quads.height(card) for card in cards)

    return discard if holds_card(discard) else None, draw if holds_card(draw) or len(cards) < 2 else None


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
    if burnt_share(middle) > MOST_BURNT:
        return "glare"
    if card is None or flattened is None:
        return "no-card"
    if quads.height(card) < SMALLEST_CARD:
        return "far"
    return "blurred" if is_blurred(flattened) else "good"


def outlines(piles: Piles, picture: np.ndarray | None) -> dict[str, list[list[float]] | None]:
    """Corners as shares of the picture, for a page of any size."""
    size = np.array(picture.shape[1::-1]) if picture is not None else None
    return {
        name: None if corners is None or size is None else (corners / size).round(3).tolist()
        for name, corners in zip(("discard", "draw"), piles, strict=True)
    }
