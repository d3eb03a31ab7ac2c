"""Finds and names cards in the camera's picture, and places them in the top view."""

from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import ACCEPT, FINGERTIP, Detection, find_near, refine
from cocotaki.vision.deck import NamedCard, Naming
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.table.pile import Pile, SeenCard
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.top_view import CARD, apart, area

# An outline that the detector doubts still counts, down to this score, if it shows a taught face.
LEAST_SCORE = 0.15
MOST_HIDDEN = 0.5  # of a card, under fingers
# In card heights. A lower outline holds only a panel printed on a card.
LOWEST, HIGHEST = 0.8, 1.35
# An untaught card is met if no more of it is under fingers or moving, within so many card heights of the pile.
# More of any follows quick hands better, and sooner gives one card two names.
MET_HIDDEN, MET_MOVING, MET_WITHIN = 0.06, 0.3, 0.8
PLAINLY_READ = 0.95  # higher looks at more cards on their way to the pile, which costs time


class Glimpses:
    """The readings of a card on its way to the pile, where glare may spoil it."""

    def __init__(self, first: SeenCard) -> None:
        self._namings: list[Naming] = []
        self._lying = deque([first.naming.confidence], maxlen=8)  # how surely cards were named where they lay

    @property
    def are_wanted(self) -> bool:
        return max([min(self._lying), *(naming.confidence for naming in self._namings)]) < PLAINLY_READ

    def note(self, cards: list[SeenCard], pile: Pile) -> None:
        self._namings += [card.naming for card in cards if card.naming.likeliest != BACK and not pile.knows(card)]

    def note_lying(self, card: SeenCard) -> None:
        self._lying.append(card.naming.confidence)

    def forget(self) -> None:
        self._namings.clear()

    def surest(self, card: SeenCard) -> SeenCard:
        """With the surest of the readings that its own bears out."""
        agreeing = [naming for naming in self._namings if naming.likeliest == card.naming.likeliest]
        return replace(card, naming=max([card.naming, *agreeing], key=lambda naming: naming.confidence))


class Reader:
    def __init__(self, scene: Scene, deck: Recall) -> None:
        self._scene, self._view, self._deck = scene, scene.view, deck

    def near(self, picture: Picture, place: np.ndarray, frame: Frame, hidden: np.ndarray) -> list[SeenCard]:
        """The cards around a place of the top view, the surest first."""
        cards = []
        for found in find_near(
            picture.full, self._view.to_picture(place), self._view.card_height, LEAST_SCORE, MOST_HIDDEN
        ):
            card = self._deck.read(picture.full, found.corners)
            if (card.naming.name or found.score >= ACCEPT) and self._is_card_sized(card):
                if self._is_plain_to_see(found, place, frame):
                    card = self._deck.meet(picture.full, card)
                cards.append(
                    replace(self.placed(picture, card, frame.picture, hidden), fingers=found.hidden > FINGERTIP)
                )
        return cards

    def guessed(
        self, picture: Picture, top: np.ndarray, change: np.ndarray, frame: Frame, hidden: np.ndarray
    ) -> list[SeenCard]:
        """Where the detector fails, as on white over white: the outline of what changed, or of the old `top` card.

        Only the latter is given without a name.
        """
        outlines = [top, cv2.boxPoints(cv2.minAreaRect(np.argwhere(change)[:, ::-1]))] if area(change) > 0.2 else [top]
        rough = [quads.upright(self._view.to_picture(outline)) for outline in outlines]
        for corners in (*(found.corners for found in refine(picture.full, rough)), rough[0]):
            card = self._deck.read(picture.full, corners)
            if card.naming.name and self._is_card_sized(card):
                return [self.placed(picture, card, frame.picture, hidden)]
        return [self.placed(picture, card, frame.picture, hidden)]

    def placed(self, picture: Picture, card: NamedCard, top: np.ndarray, hidden: np.ndarray) -> SeenCard:
        corners, face = quads.upright(self._view.from_picture(card.corners)), flat.flatten(picture.full, card.corners)
        photo = flat.flatten(picture.full, card.corners, zoom=2)
        return SeenCard(corners, face, photo, card.naming, self._scene.rest, top, hidden)

    def keep_view(self, card: SeenCard) -> None:
        if not card.hidden[self._view.mask(card.corners)].any():
            self._deck.keep_view(card.face, card.naming)

    def _is_plain_to_see(self, found: Detection, place: np.ndarray, frame: Frame) -> bool:
        """Whether it lies at this place, so whole and so still that it will be known again by this picture."""
        corners = self._view.from_picture(found.corners)
        if found.hidden > MET_HIDDEN or apart(corners.mean(0), place) > MET_WITHIN:
            return False
        return area(frame.moving & self._view.mask(corners)) < MET_MOVING

    def _is_card_sized(self, card: NamedCard) -> bool:
        return LOWEST < quads.height(self._view.from_picture(card.corners)) / CARD < HIGHEST
