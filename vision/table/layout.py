"""Finds the two piles on a table without help."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.plain import plain_cards
from cocotaki.vision.deck import Deck, NamedCard, Naming
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.seeing import see
from cocotaki.vision.table.landmarks import Landmarks
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.top_view import ASPECT, OUTLINE

# The piles lie within reach of each other, in card heights. A back further off is somebody's hand.
FURTHEST_DRAW_PILE = 4.0
# A back this near is surely the draw pile, unless another is less than so much further off.
BESIDE, RIVAL = 2.5, 0.5
SURE_BACK = 0.99  # a napkin is rather like a back that has little drawn on it
# A slanting camera shows the nearer pile with up to so many times the area of the other.
OTHER_SIZE = 2.3
# A card this near to where the pile was is on it. More finds a pile that has spread, and also a card put aside.
ON_THE_PILE = 1.0
# Cards in a row lie within so many card heights of each other, and are turned alike within so many degrees.
SIDE_BY_SIDE, ASKEW = 1.0, 20
# What speaks against a card being the discard pile, each as much as lying so many card heights further from the middle:
# that no face shows on it, and that no back lies beside it. Below PLAIN, no better pile is looked for.
NO_FACE, NO_BACK, PLAIN = 1.5, 1.5, 1.5
ALONE = 5.0  # the same for an untaught card with no other pile beside it, which may well be a dealt one
USUAL_GAP = 2.0  # card heights between the middles of the two piles, at most
# Shares of the picture's size from its middle, or from where people point, within which the pile is sought. More suits
# a camera that is aimed badly, and takes in the players' own cards.
MIDDLE, POINTED = 0.36, 0.2
SEARCH_GAP = 0.4  # seconds
# Seconds for which a card with no name must lie before it is the pile. A heap of dealt cards has no name either.
NAMELESS_WAIT = 3.0


@dataclass(frozen=True, slots=True)
class DrawPlace:
    corners: np.ndarray
    trusted: bool  # if not, it may be a napkin or somebody's cards


@dataclass(frozen=True, slots=True)
class Layout:
    discard: NamedCard
    draw: DrawPlace | None
    doubt: float = 0  # that it is the pile, and not a card that somebody has laid out


def find_layout(
    picture: np.ndarray, deck: Deck | Recall, near: np.ndarray | None = None, card_height: float | None = None
) -> Layout | None:
    """The discard pile is a face near the middle, or `near`, with a back beside it, which is the draw pile."""
    size, cards = np.array(picture.shape[1::-1]), _whole_cards(picture, deck, card_height)
    centre, reach = (size / 2, MIDDLE * size) if near is None else (near, POINTED * size)
    inside = [card for card in cards if (np.abs(card.corners.mean(0) - centre) < reach).all()]
    if deck.guess is not None and (layout := _side_by_side(picture, deck, cards, inside, centre)):
        return layout
    backs = [card.corners.mean(0) for card in cards if card.naming.name == BACK]

    def doubt(card: NamedCard) -> float:
        middle, height = card.corners.mean(0), _unforeshortened(card.corners)
        gap = min((math.dist(middle, back) / height for back in backs), default=0)
        no_face = 1 - sum(odds for face, odds in card.naming.faces.items() if face != BACK)
        untaught = ALONE * card.naming.is_met
        return math.dist(middle, centre) / height + min(max(0, gap - USUAL_GAP), NO_BACK) + NO_FACE * no_face + untaught

    faces = [
        card
        for card in inside
        if (card.naming.name != BACK if backs else card.naming.name)
        and (_lies_at(card, near) or not _in_a_row(card, cards))
    ]
    best = min(faces, key=doubt, default=None)
    return Layout(best, draw_place(picture, cards, best.corners), doubt(best)) if best else None


def _side_by_side(
    picture: np.ndarray, deck: Deck | Recall, cards: list[NamedCard], inside: list[NamedCard], centre: np.ndarray
) -> Layout | None:
    """Where cards need not be known, the piles are the two nearest the middle that lie apart and look different."""
    for card in _nearest_first(inside, centre):
        others = [replace(other, naming=Naming()) for other in cards if other is not card]
        place = draw_place(picture, others, card.corners)
        if place is None or _in_a_row(card, cards, named=False):
            continue
        other = next((each for each in cards if each.corners is place.corners), None)
        faces = [each for each in (card, other) if each and each.naming.name != BACK]
        if len(faces) > 1 and not (_are_alike(picture, *faces) or _in_a_row(faces[1], cards, named=False)):
            faces.sort(key=lambda each: float(each.corners.mean(0) @ (1, 0.6)), reverse=bool(deck.guess))
            faces.sort(key=lambda each: each.naming.is_met or not each.naming.name)  # a taught face is no back
        elif len(faces) != 1:
            continue
        discard, draw = faces[0], place.corners if faces[0] is card else card.corners
        middle, gap = (discard.corners + draw).mean(0) / 2, math.dist(discard.corners.mean(0), draw.mean(0))
        height = _unforeshortened(discard.corners)
        # Only a card that lands on it bears it out.
        doubt = PLAIN + math.dist(middle, centre) / height + NO_BACK * (other is None)
        return Layout(deck.meet(picture, discard), DrawPlace(draw, other is not None and gap < BESIDE * height), doubt)
    return None


def _are_alike(picture: np.ndarray, one: NamedCard, other: NamedCard) -> bool:
    return Deck([(BACK, flat.flatten(picture, one.corners))]).take_of(picture, other.corners) is not None


def find_again(picture: Picture, deck: Recall, landmarks: Landmarks, top: str | None) -> Layout | None:
    """The pile is where it was, unless its `top` card has come to lie elsewhere, or both piles have."""
    cards, place = _whole_cards(picture.full, deck, quads.height(landmarks.top)), landmarks.top.mean(0)
    for card in (card for card in _nearest_first(cards, place) if card.naming.name != BACK):
        stayed = _lies_at(card, place)
        if stayed or (card.naming.name and landmarks.is_new(picture, card.corners) and not _in_a_row(card, cards)):
            draw = draw_place(picture.full, cards, card.corners)
            if stayed or card.naming.name == top or (draw and draw.trusted and landmarks.is_new(picture, draw.corners)):
                return Layout(deck.meet(picture.full, card), draw)
    return None


def _whole_cards(picture: np.ndarray, deck: Deck | Recall, card_height: float | None) -> list[NamedCard]:
    size, cards = np.array(picture.shape[1::-1]), see(picture, deck, card_height)
    return [card for card in cards if (card.corners > 0).all() and (card.corners < size).all()]


def _nearest_first(cards: list[NamedCard], pixel: np.ndarray) -> list[NamedCard]:
    return sorted(cards, key=lambda card: math.dist(card.corners.mean(0), pixel))


def _lies_at(card: NamedCard, pixel: np.ndarray | None) -> bool:
    return pixel is not None and math.dist(card.corners.mean(0), pixel) < ON_THE_PILE * quads.height(card.corners)


def _in_a_row(card: NamedCard, cards: list[NamedCard], named: bool = True) -> bool:
    """Whether another face lies side by side with it, as the cards of a child who cannot hold them do."""

    def is_beside(other: np.ndarray) -> bool:
        askew = quads.degrees_apart(*(2 * quads.bearing(*each[:2]) for each in (card.corners, other))) / 2
        return askew < ASKEW and 0 < math.dist(card.corners.mean(0), other.mean(0)) < SIDE_BY_SIDE * quads.height(other)

    faces = (other for other in cards if other.naming.name != BACK and (other.naming.name or not named))
    return any(is_beside(other.corners) for other in faces)


def draw_place(
    picture: np.ndarray, cards: list[NamedCard], discard: np.ndarray, near: np.ndarray | None = None
) -> DrawPlace | None:
    """The likeliest of these cards and of the plain backs in the picture, or of those `near` a pixel."""
    plain = [
        NamedCard(corners, Naming())
        for corners in plain_cards(picture, discard, FURTHEST_DRAW_PILE)
        if all(quads.overlap(corners, card.corners) < 0.3 for card in cards)
        and (near is None or math.dist(corners.mean(0), near) < quads.height(corners))
    ]
    if not (backs := backs_beside([*cards, *plain], discard)):
        return None
    distance, best = min(backs, key=lambda back: back[0] + (back[1].naming.name is None))
    has_rival = any(card is not best and other < distance + RIVAL for other, card in backs)
    return DrawPlace(best.corners, best.naming.faces.get(BACK, 0) > SURE_BACK and distance < BESIDE and not has_rival)


def backs_beside(cards: list[NamedCard], discard: np.ndarray) -> list[tuple[float, NamedCard]]:
    """Those that may be the draw pile, with their distances. One with no name will do: the back need not be taught."""
    height = _unforeshortened(discard)
    placed = ((math.dist(card.corners.mean(0), discard.mean(0)) / height, card) for card in cards)
    return [
        (distance, card)
        for distance, card in placed
        if card.naming.name in (None, BACK)
        and 0.6 < distance < FURTHEST_DRAW_PILE
        and 1 / OTHER_SIZE < quads.area(card.corners) / quads.area(discard) < OTHER_SIZE
    ]


def _unforeshortened(corners: np.ndarray) -> float:
    """A card's height in the picture. One that points away from a slanting camera looks short, but keeps its width."""
    return max(quads.height(corners), math.sqrt(quads.area(corners) / ASPECT))


class Search:
    """Looks for the piles now and then: seldom in a picture that has not changed, and never at a card on the move."""

    def __init__(self, find: Callable[[Picture], Layout | None], again: bool = False) -> None:
        """`again`: the piles were lost in play."""
        self._find, self._again = find, again
        self._began, self._searched_at = np.inf, -np.inf
        self._searched: np.ndarray | None = None
        self._found: Layout | None = None
        self._lies_since = 0.0

    def see(self, at: float, picture: Picture) -> Layout | None:
        first = self._searched is None and not self._again
        if at - self._searched_at < self._gap(at):
            return None
        sample = picture.shrunk((max(1, picture.size[0] // 8), max(1, picture.size[1] // 8)))
        if self._found is None and self._unchanged(sample) and at - self._searched_at < 10 * SEARCH_GAP:
            return None
        self._searched_at, self._searched = at, sample
        self._began = min(self._began, at)
        before, self._found = self._found, self._find(picture)
        if self._found is None:
            return None
        # During the deal, the opening card is held and turned for a while before it lies.
        lies = before is not None and quads.shift(before.discard.corners, self._found.discard.corners) < OUTLINE
        self._lies_since = self._lies_since if lies else at
        waited = self._found.discard.naming.name or at - self._lies_since > NAMELESS_WAIT
        if not (first or (lies and waited)):
            return None
        layout, self._found = self._found, None
        return layout

    def _gap(self, at: float) -> float:
        """A search is dear. One that runs beside the tracking slows down, until it has a face to confirm."""
        if not self._again or (self._found and self._found.discard.naming.name):
            return SEARCH_GAP
        return float(np.clip((at - self._began) / 10, SEARCH_GAP, 5 * SEARCH_GAP))

    def _unchanged(self, sample: np.ndarray) -> bool:
        old = self._searched
        return old is not None and old.shape == sample.shape and (difference(sample, old) > 30).mean() < 0.002
