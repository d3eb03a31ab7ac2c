"""Finds the two piles on a table without help."""

from dataclasses import dataclass

import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck, NamedCard
from cocotaki.vision.seeing import see

# The piles lie within reach of each other, in card heights. A back further off is somebody's hand.
FURTHEST_DRAW_PILE = 4.0


@dataclass(frozen=True, slots=True)
class Layout:
    discard: NamedCard
    draw: np.ndarray | None


def find_layout(picture: np.ndarray, deck: Deck, near: np.ndarray | None = None) -> Layout | None:
    """The discard pile is the face nearest the middle, or `near`; the draw pile is the back nearest to that."""
    size = np.array(picture.shape[1::-1])
    cards = [card for card in see(picture, deck) if (card.corners > 0).all() and (card.corners < size).all()]
    centre, reach = (size / 2, 0.36 * size) if near is None else (near, 0.2 * size)
    middle = [card for card in cards if (np.abs(card.corners.mean(0) - centre) < reach).all()]
    faces = [card for card in middle if card.naming.name not in (None, BACK)]
    if not faces and any(card.naming.name == BACK for card in cards):
        faces = [card for card in middle if card.naming.name is None]
    if not faces:
        return None
    discard = min(faces, key=lambda card: float(np.linalg.norm(card.corners.mean(0) - centre)))
    return Layout(discard, draw_pile(cards, discard.corners))


def draw_pile(cards: list[NamedCard], discard: np.ndarray) -> np.ndarray | None:
    """A card that cannot be named will do, since the back need not be taught."""
    height = quads.height(discard)

    def distance(card: NamedCard) -> float:
        return float(np.linalg.norm(card.corners.mean(0) - discard.mean(0))) / height

    backs = [
        card
        for card in cards
        if card.naming.name in (None, BACK)
        and 0.6 < distance(card) < FURTHEST_DRAW_PILE
        and 0.7 < quads.height(card.corners) / height < 1.4
    ]
    nearest = min(backs, key=lambda card: distance(card) + (card.naming.name is None), default=None)
    return nearest.corners if nearest else None
