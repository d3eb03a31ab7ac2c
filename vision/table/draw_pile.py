"""Keeps track of the draw pile, and of whether draws can be seen there.

What is taken for the pile may be a napkin or somebody's cards, while the true one is not found. So a place is trusted
only if people pointed at a card there, if it is the one back beside the discard pile, or once two players have drawn
from it. A tap where nothing shows may have slipped, and counts as one of the two. Until then, a place at which hands
stop takes its place.
"""

import math

import numpy as np

from cocotaki.referee.observations import Drew, likely
from cocotaki.vision.cards import quads
from cocotaki.vision.cards.detector import find_near
from cocotaki.vision.cards.plain import plain_cards
from cocotaki.vision.deck import NamedCard
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.seeing import see
from cocotaki.vision.table.hands import LAYING
from cocotaki.vision.table.layout import FURTHEST_DRAW_PILE, DrawPlace, draw_place
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.stops import Stop
from cocotaki.vision.table.top_view import ASPECT, FINGERTIP, HAND, apart, holds

# Seconds between looks for a draw pile that is missing; each look in vain adds as much again. Shorter costs time.
SEARCH_GAP = 2.0
LOOKS_NEAR = 2  # and after so many, it is looked for everywhere
POINTER = ""  # whoever has tapped, among the names of those who have drawn
SURE_DRAW = 0.9  # lower trusts a place sooner, and also a napkin that hands rest on


class DrawPileWatch:
    def __init__(self, scene: Scene, deck: Recall, place: DrawPlace | None) -> None:
        self._scene, self._view, self._deck = scene, scene.view, deck
        self.corners: np.ndarray | None = None  # in the top view, where it was last seen
        self._look, self._checked_at, self._misses = scene.rest, 0.0, 0
        self._trusted, self._drawers = False, set[str]()
        self._put(place)

    @property
    def is_found(self) -> bool:
        if self.corners is None or self._misses:
            return False
        return holds(self._view.inside, self.corners.mean(0))

    @property
    def in_view(self) -> bool:
        """Whether a draw would surely be seen."""
        return self.is_found and (self._trusted or len(self._drawers) > 1)

    def note(self, draw: Drew) -> None:
        if draw.sure > SURE_DRAW and (player := likely(draw.seats)):
            self._drawers.add(player)

    def suggest(self, stop: Stop, top: np.ndarray) -> bool:
        """Hands stop there, so a pile as large as the `top` card lies there. Returns whether that place is new."""
        corners = top - top.mean(0) + stop.place
        if not all(holds(self._view.inside, corner) for corner in corners):
            return False
        if is_new := not (self.is_found and self._lies_at(stop.place)):
            self._put(DrawPlace(self._view.to_picture(corners), False))
        if player := likely(stop.seats):
            self._drawers.add(player)
        return is_new

    def point_at(self, picture: Picture, top: np.ndarray, pixel: np.ndarray, sure: bool) -> None:
        """Where nothing shows, the pile is taken to be as large as `top`, the discard pile's top card."""
        outlines = [card.corners for card in self._cards_near(picture, pixel)]
        outlines += plain_cards(picture.full, top, FURTHEST_DRAW_PILE)
        there = [corners for corners in outlines if math.dist(corners.mean(0), pixel) < HAND * quads.height(corners)]
        if there or not self.in_view:
            self._put(
                DrawPlace(there[0] if there else (top - top.mean(0) + pixel).astype(np.float32), sure and bool(there))
            )
            self._drawers |= {POINTER} if sure else set()

    def follow(self, frame: Frame, picture: Picture, top: np.ndarray) -> bool:
        """Look for it again, in a calm moment, if the table has changed where it lay. Returns whether it looked."""
        if self._misses and self.corners is not None and not self._has_changed(FINGERTIP):
            self._misses = 0  # it was only covered
        if frame.at - self._checked_at < SEARCH_GAP * self._misses + LAYING:
            return False
        if self.corners is None or self._misses >= LOOKS_NEAR:
            cards, last = see(picture.full, self._deck, self._view.card_height), None
        elif frame.solid[self._view.mask(self.corners, FINGERTIP)].any() or not (
            self._misses or self._has_changed(FINGERTIP)
        ):
            return False
        else:
            last = self._view.to_picture(self.corners).mean(0)
            cards = self._cards_near(picture, last)
        self._checked_at, place = frame.at, draw_place(picture.full, cards, top, last)
        if place is None and self.corners is not None and not self._has_changed(-FINGERTIP):
            # Only its edges have slid. A pile that had to be pointed at is found again in no other way.
            place = DrawPlace(self._view.to_picture(self.corners), False)
        self._put(place)
        return True

    def _cards_near(self, picture: Picture, pixel: np.ndarray) -> list[NamedCard]:
        near = find_near(picture.full, pixel, self._view.card_height)
        return [self._deck.read(picture.full, card.corners) for card in near]

    def _has_changed(self, margin: float) -> bool:
        place = self._view.mask(self.corners, margin) if self.corners is not None else self._view.inside
        return not place.any() or self._scene.shows_other(self._scene.rest, self._look, place)

    def _lies_at(self, place: np.ndarray) -> bool:
        return self.corners is not None and apart(place, self.corners.mean(0)) < ASPECT

    def _put(self, place: DrawPlace | None) -> None:
        if place is None:
            self._misses += 1
            return
        corners = quads.upright(self._view.from_picture(place.corners))
        if not self._lies_at(corners.mean(0)):
            self._trusted, self._drawers = False, set()
        self.corners, self._look, self._misses = corners, self._scene.rest, 0
        self._trusted |= place.trusted
