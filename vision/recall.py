"""What one game shows of its deck: the cards that were read lately, and each face in this table's light.

Naming costs more than finding, and most looks find cards again that have not changed.
"""

from collections import deque

import cv2
import numpy as np

from cocotaki.vision.cards import flat, quads
from cocotaki.vision.deck import Deck, NamedCard, Naming

# A card keeps its name while its outline is within so many card heights, and no part of it differs by more grey levels.
# More of either saves readings, and sooner takes a card that was laid squarely on its like for that one.
SAME_PLACE, SAME_LOOK = 0.05, 24
# One with no name is read again after a smaller change, since a better focus may give it one.
SAME_RIDDLE = 8
# An unknown card that lies so exactly where a known one lay is that one, under a cup perhaps, and is not met.
VERY_PLACE = 0.03
KEPT = 24
# A reading this sure gives its face a view. A view is asked only about a face that the taught photos give this much.
# Lower for either, and a look-alike that was never taught gains too.
GOOD_VIEW, LIKELY = 0.99, 0.5


class Recall:
    """Reads cards as its deck does, in pictures of one table."""

    def __init__(self, deck: Deck) -> None:
        self._deck, self.guess = deck, deck.guess
        self._read: deque[tuple[NamedCard, np.ndarray]] = deque(maxlen=KEPT)  # the latest first, and how each looked
        self._views: dict[str, np.ndarray] = {}
        self._with_views: Deck | None = None

    @property
    def card_height(self) -> float | None:
        """In pixels, by the cards that were named lately."""
        heights = [quads.height(card.corners) for card, _ in self._read if card.naming.name]
        return float(np.median(heights)) if heights else None

    def keep_view(self, card: np.ndarray, naming: Naming) -> None:
        """Of a flattened card that lies free. Only a face's first counts, so that no view vouches for another.

        Views last for one game, and the taught deck never changes.
        """
        if naming.name and naming.confidence >= GOOD_VIEW and naming.name not in self._views:
            self._views[naming.name], self._with_views = card, None

    def read(self, picture: np.ndarray, corners: np.ndarray) -> NamedCard:
        there = [pair for pair in self._read if quads.shift(pair[0].corners, corners) < SAME_PLACE]
        for known, look in there[:2]:
            if cv2.norm(_look(picture, known), look, cv2.NORM_INF) < (SAME_LOOK if known.naming.name else SAME_RIDDLE):
                return known
        card = self._by_views(picture, self._deck.read(picture, corners))
        self._read.appendleft((card, _look(picture, card)))
        return card

    def meet(self, picture: np.ndarray, card: NamedCard) -> NamedCard:
        if any(known.naming.name and quads.shift(known.corners, card.corners) < VERY_PLACE for known, _ in self._read):
            return card
        if (met := self._deck.meet(picture, card)) is not card:
            self._read.appendleft((met, _look(picture, met)))
        return met

    def _by_views(self, picture: np.ndarray, card: NamedCard) -> NamedCard:
        """A view may bear a face out, but never gives another."""
        naming = card.naming
        if not (LIKELY < naming.confidence < GOOD_VIEW and naming.likeliest in self._views):
            return card
        self._with_views = self._with_views or Deck([*self._deck.takes, *self._views.items()])
        again = self._with_views.read(picture, card.corners)
        return again if again.naming.faces.get(str(naming.likeliest), 0) > naming.confidence else card


def _look(picture: np.ndarray, card: NamedCard) -> np.ndarray:
    return cv2.blur(flat.flatten(picture, card.corners)[flat.INSIDE], (4, 4))
