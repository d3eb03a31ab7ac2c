"""Finds the two piles on a table without help."""

import math
from dataclasses import dataclass

import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck, NamedCard
from cocotaki.vision.picture import Picture
from cocotaki.vision.seeing import see
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.top_view import ASPECT

# The piles lie within reach of each other, in card heights. A back further off is somebody's hand.
FURTHEST_DRAW_PILE = 4.0
# A slanting camera shows the nearer pile with up to so many times the area of the other.
OTHER_SIZE = 2.3
SEARCH_GAP, LONG_SEARCH = 0.4, 5.0  # seconds
# Seconds for which a card with no name must lie before it is the pile. A heap of dealt cards has no name either.
NAMELESS_WAIT = 3.0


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
    height = _unforeshortened(discard)

    def distance(card: NamedCard) -> float:
        return float(np.linalg.norm(card.corners.mean(0) - discard.mean(0))) / height

    backs = [
        card
        for card in cards
        if card.naming.name in (None, BACK)
        and 0.6 < distance(card) < FURTHEST_DRAW_PILE
        and 1 / OTHER_SIZE < quads.area(card.corners) / quads.area(discard) < OTHER_SIZE
    ]
    nearest = min(backs, key=lambda card: distance(card) + (card.naming.name is None), default=None)
    return nearest.corners if nearest else None


def _unforeshortened(corners: np.ndarray) -> float:
    """A card's height in the picture. One that points away from a slanting camera looks short, but keeps its width."""
    return max(quads.height(corners), math.sqrt(quads.area(corners) / ASPECT))


class Search:
    """Looks for the piles now and then: seldom in a picture that has not changed, and never at a card on the move."""

    def __init__(
        self, deck: Deck, discard: np.ndarray | None = None, draw: np.ndarray | None = None, again: bool = False
    ) -> None:
        """`discard` and `draw` are pixels near which the piles are said to lie. `again`: they were lost in play."""
        self._deck, self._discard, self._draw, self._again = deck, discard, draw, again
        self._near, self._began, self._searched_at = discard, np.inf, -np.inf
        self._searched: np.ndarray | None = None
        self._found: Layout | None = None
        self._lies_since = 0.0

    def is_long(self, at: float) -> bool:
        return at - self._began > LONG_SEARCH

    def see(self, at: float, picture: Picture) -> Layout | None:
        first = self._searched is None and not self._again
        if at - self._searched_at < self._gap(at):
            return None
        sample = picture.shrunk((max(1, picture.size[0] // 8), max(1, picture.size[1] // 8)))
        if self._found is None and self._unchanged(sample) and at - self._searched_at < 10 * SEARCH_GAP:
            return None
        self._searched_at, self._searched = at, sample
        self._began = min(self._began, at)
        # Piles that were lost may have been put anywhere, so a long search looks to the picture's middle too.
        widened = self._again and self.is_long(at) and self._found is None
        if widened:
            self._near = self._discard if self._near is None else None
        before, self._found = self._found, find_layout(picture.full, self._deck, self._near)
        if self._found is None:
            return None
        # During the deal, the opening card is held and turned for a while before it lies.
        lies = before is not None and quads.shift(before.discard.corners, self._found.discard.corners) < 0.05
        self._lies_since = self._lies_since if lies else at
        waited = self._found.discard.naming.name or at - self._lies_since > NAMELESS_WAIT
        if not (first or (lies and waited)):
            return None
        layout, self._found = self._found, None
        return self._with_hint(layout)

    def _gap(self, at: float) -> float:
        """A search is dear. One that runs beside the tracking slows down, until it has a face to confirm."""
        if not self._again or (self._found and self._found.discard.naming.name):
            return SEARCH_GAP
        return float(np.clip((at - self._began) / 10, SEARCH_GAP, 5 * SEARCH_GAP))

    def _unchanged(self, sample: np.ndarray) -> bool:
        old = self._searched
        return old is not None and old.shape == sample.shape and (difference(sample, old) > 30).mean() < 0.002

    def _with_hint(self, layout: Layout) -> Layout:
        hint, draw, top = self._draw, layout.draw, layout.discard.corners
        if hint is None or (draw is not None and np.linalg.norm(draw.mean(0) - hint) < quads.height(draw) / 2):
            return layout
        return Layout(layout.discard, (top - top.mean(0) + hint).astype(np.float32))
