"""The pictures of cards that have no names yet: which of them show the same drawing, and in which colours."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from cocotaki.vision.cards import flat, inks
from cocotaki.vision.cards.colours import chroma_of
from cocotaki.vision.cards.shapes import Shapes, edges

CELLS = 15, 23  # in which the edges of two cards are compared
# A logistic regression on made-up decks: the log odds that two cards show one drawing, by the log of their distance.
AT_FULL_DISTANCE, NEARER = -11.7, 8.3
SUREST = 9.0  # log odds. A look-alike may differ in less than is compared
GRAIN = 0.02  # the edge energy of blank paper
OTHER_DRAWINGS = 0.1  # what the places in which they change colour weigh, against a card's own drawing


class _Pair(NamedTuple):
    """Two cards that lie over each other."""

    edges: np.ndarray  # for each cell: the product of their edges, and the energy of each one's
    changes: np.ndarray  # where their hues differ
    amounts: tuple[np.ndarray, np.ndarray]  # of each ink there, on either card


class Album:
    """Cards are flattened at any zoom, and known by their numbers. The first are the `taught` ones."""

    def __init__(self, taught: Sequence[np.ndarray] = ()) -> None:
        self.taught = len(taught)
        self._cards = [_small(card) for card in taught]
        self._chromas: dict[int, np.ndarray] = {}
        self._pairs: dict[tuple[int, int], _Pair] = {}

    def add(self, picture: np.ndarray) -> int:
        card, number = _small(picture), len(self._cards)
        shapes, field, chroma = Shapes([card]), edges(card)[flat.INSIDE], chroma_of(card)
        for earlier, other in enumerate(self._cards):
            self._pairs[number, earlier] = _pair(field, chroma, shapes.rematch(other, [0]).aligned)
        self._cards.append(card)
        self._chromas[number] = chroma
        return number

    def forget_latest(self) -> None:
        self._cards.pop()
        del self._chromas[number := len(self._cards)]
        self._pairs = {cards: pair for cards, pair in self._pairs.items() if number not in cards}

    def same_drawing(self) -> np.ndarray:
        """The log odds for each two cards; 0 for two taught ones, which are never compared."""
        log_odds = np.zeros((len(self._cards),) * 2)
        if not self._pairs:
            return log_odds
        product, one, other = np.stack([pair.edges for pair in self._pairs.values()], 1)
        # Frames and corner marks are on every card, so only the cells in which this deck's cards differ count.
        differs = (one + other - 2 * product).mean(0) / ((one + other).mean(0) + GRAIN)
        weights = _either_way_up(differs) ** 2
        product, one, other = (np.tensordot(each, weights) for each in (product, one, other))
        distances = (1 - product / np.sqrt(one * other + 1e-12)).clip(1e-6)
        log_odds[tuple(np.transpose(list(self._pairs)))] = (AT_FULL_DISTANCE - NEARER * np.log(distances)).clip(
            max=SUREST
        )
        return log_odds + log_odds.T

    def colours(self, same_drawing: np.ndarray) -> dict[int, inks.Inks]:
        """Of each card that was not taught."""
        kin = {cards: pair for cards, pair in self._pairs.items() if same_drawing[cards] > 0}
        places = _either_way_up(sum((pair.changes for pair in kin.values()), np.full(_INSIDE, OTHER_DRAWINGS)))
        found = {number: inks.amounts(chroma, places / places.max()) for number, chroma in self._chromas.items()}
        usual = np.median([each[-1] for each in found.values()]) if found else 0
        colours = {}
        for number, by_deck in found.items():
            own = sum(pair.amounts[cards.index(number)] for cards, pair in kin.items() if number in cards)
            colours[number] = inks.odds(own + OTHER_DRAWINGS * by_deck, float(np.sqrt(by_deck[-1] / (usual + 1e-12))))
        return colours


_INSIDE = flat.ALL_VISIBLE[flat.INSIDE].shape


def _small(card: np.ndarray) -> np.ndarray:
    return cv2.resize(card, flat.SIZE, interpolation=cv2.INTER_AREA)


def _pair(field: np.ndarray, chroma: np.ndarray, other: np.ndarray) -> _Pair:
    """Of a card with these edges and colours, and another that lies over it."""
    theirs, one, two = edges(other)[flat.INSIDE], chroma, chroma_of(other)
    products = (field * theirs).sum(2), (field**2).sum(2), (theirs**2).sum(2)
    cells = np.array([cv2.resize(each, CELLS, interpolation=cv2.INTER_AREA) for each in products])
    changes = inks.changes(one, two)
    return _Pair(cells, changes.astype(np.float16), (inks.amounts(one, changes), inks.amounts(two, changes)))


def _either_way_up(places: np.ndarray) -> np.ndarray:
    return (places + places[::-1, ::-1]) / 2
