"""A first pass through a film: a frame that shows the table ready, and the faces that no box knows, in groups."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.deck import STORED_ZOOM, Deck, NamedCard
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.seeing import see
from cocotaki.vision.table.layout import backs_beside
from cocotaki.vision.table.light import difference

LOOK_GAP = 0.4  # seconds
# The piles lie within this share of the picture's size from its middle. Further out are the players' own cards.
MIDDLE = 0.36
MOST_CARDS = 400  # five times through a box, by when every face has come up
FITTING = 3  # a box that knows so many of the film's faces is the film's
# Shares of the picture's middle that have changed. In a commotion, the camera moves or arms hide the piles.
UNCHANGED, COMMOTION = 0.003, 0.25
SAME_PLACE = 0.05  # card heights
# How unlike their edges may be. Two faces in one group would be misread all game; one face in two costs a question.
SAME_FACE = 0.12
SAME_LOOK = 12  # the mean difference in grey levels


@dataclass(frozen=True)
class Survey:
    picture: np.ndarray
    pile: tuple[float, float]  # across and down the picture, from 0 to 1
    groups: list[list[np.ndarray]]  # flattened cards; the first of each group stands for it
    box_fits: bool  # the box that was tried knows most of the film's cards


@dataclass(frozen=True, slots=True)
class _Lying:
    card: NamedCard
    face: np.ndarray

    def is_same(self, other: "_Lying") -> bool:
        in_place = quads.shift(self.card.corners, other.card.corners) < SAME_PLACE
        return in_place and difference(self.face, other.face).mean() < SAME_LOOK


def survey(frames: Iterable[Frame], deck: Deck, wanted: Collection[str]) -> Survey | None:
    """Only a card that lies still for two looks counts, which leaves out the deal and a camera on the move.

    A box that has all the `wanted` faces leaves nothing to ask, so the rest of the film is not read once it has fitted.
    """
    recall, is_whole = Recall(deck), bool(wanted) and set(wanted) <= {BACK, *map(str, deck.faces)}
    found: list[_Lying] = []
    before: list[_Lying] = []
    ready: tuple[np.ndarray, np.ndarray] | None = None
    first: tuple[np.ndarray, np.ndarray] | None = None
    sample: np.ndarray | None = None
    searched: np.ndarray | None = None
    looked_at = -np.inf
    for frame in frames:
        if frame.at < looked_at + LOOK_GAP:
            continue
        looked_at, picture = frame.at, frame.lazy or Picture.of(frame.picture())
        previous, sample = sample, picture.shrunk((160, 90))[12:-12, 22:-22]
        if _changed(sample, searched) < UNCHANGED:
            now = before
        elif _changed(sample, previous) > COMMOTION:
            continue
        else:
            now, searched = _in_the_middle(picture.full, recall), sample
        still = [each for each in now if any(map(each.is_same, before))]
        found += [each for each in still if not any(map(each.is_same, found[-8:]))]
        if still and ready is None:
            first = first or (picture.full, still[0].card.corners)
            ready = None if (pile := _discard_pile(still)) is None else (picture.full, pile)
        before = now
        known = {each.card.naming.name for each in found} - {None, BACK}
        if len(found) >= MOST_CARDS or (is_whole and ready and len(known) >= FITTING and _box_fits(found)):
            break
    if (shown := ready or first) is None:
        return None
    box_fits = _box_fits(found)
    unknown = [each.face for each in found if not (box_fits and each.card.naming.name)]
    across, down = shown[1].mean(0) / shown[0].shape[1::-1]
    groups = [part for group in Deck.groups(unknown) for part in _split([unknown[index] for index in group])]
    return Survey(shown[0], (float(across), float(down)), sorted(groups, key=len, reverse=True), box_fits)


def _box_fits(found: list[_Lying]) -> bool:
    names = [each.card.naming.name for each in found if each.card.naming.name != BACK]
    return 2 * names.count(None) < len(names)


def _split(alike: list[np.ndarray]) -> list[list[np.ndarray]]:
    """A white sheep and a white cow on the same colour are alike enough to be grouped."""
    parts: list[tuple[Deck, list[np.ndarray]]] = []
    for card in alike:
        small = cv2.resize(card, flat.SIZE, interpolation=cv2.INTER_AREA)
        if same := next((cards for first, cards in parts if first.matches(small)[0].unlike < SAME_FACE), None):
            same.append(card)
        else:
            parts.append((Deck([("face", card)]), [card]))
    return [cards for _, cards in parts]


def _changed(sample: np.ndarray, old: np.ndarray | None) -> float:
    return 1.0 if old is None else float((difference(sample, old) > 30).mean())


def _in_the_middle(picture: np.ndarray, deck: Recall) -> list[_Lying]:
    """The nearest to the middle first."""
    size = np.array(picture.shape[1::-1])

    def offset(card: NamedCard) -> float:
        return float(np.abs(card.corners.mean(0) / size - 0.5).max())

    cards = sorted((card for card in see(picture, deck) if offset(card) < MIDDLE), key=offset)
    return [_Lying(card, flat.flatten(picture, card.corners, STORED_ZOOM)) for card in cards]


def _discard_pile(still: list[_Lying]) -> np.ndarray | None:
    """Of two piles side by side. While the cards are untaught, it may be the wrong one of the two."""
    cards = [each.card for each in still]
    faces = sorted((card for card in cards if card.naming.name != BACK), key=lambda card: card.naming.name is None)
    return next((card.corners for card in faces if backs_beside(cards, card.corners)), None)
