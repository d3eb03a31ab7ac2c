"""The cards in one photo, found and named."""

import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.cards.detector import ACCEPT_ANYWHERE, find_cards
from cocotaki.vision.deck import Deck, NamedCard
from cocotaki.vision.recall import Recall
from cocotaki.vision.teaching import LEAST_SCORE, scanned_card


def see(picture: np.ndarray, deck: Deck | Recall, card_height: float | None = None) -> list[NamedCard]:
    """Every uncovered card, the largest first. A doubtful outline counts if it shows a whole taught face."""
    candidates = [(found.corners, found.score) for found in find_cards(picture, LEAST_SCORE, card_height=card_height)]
    if (whole := scanned_card(picture)) is not None:
        candidates.append((whole, 0))
    named = [(deck.read(picture, corners), score) for corners, score in candidates]
    cards: list[NamedCard] = []
    for seen, score in sorted(named, key=lambda pair: -(pair[1] + pair[0].naming.confidence)):
        size = quads.area(seen.corners)
        clashes = any(
            quads.common_area(seen.corners, c.corners) > 0.3 * min(size, quads.area(c.corners)) for c in cards
        )
        if not clashes and (score >= ACCEPT_ANYWHERE or seen.naming.name):
            cards.append(seen)
    return sorted(cards, key=lambda seen: -quads.area(seen.corners))
