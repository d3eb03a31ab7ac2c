"""The places around the discard pile, and whether an outline that is found there can be its top card."""

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import quads
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.light import brightest
from cocotaki.vision.table.pile import OTHER_PILE, OVERLAPS, SOME_FACE, Pile, SeenCard
from cocotaki.vision.table.scene import SLID, SQUARE, Frame, Scene
from cocotaki.vision.table.top_view import AROUND, FINGERTIP, GOOD_PART, OUTLINE, SLIVER, area


class Places:
    """Masks of the top view. They hold until the pile changes."""

    def __init__(self, scene: Scene, pile: Pile, draw_pile: np.ndarray, config: SightConfig) -> None:
        self._scene, self._view, self._pile, self._slide = scene, scene.view, pile, config.slide
        self.draw_pile = draw_pile
        self.top, self.close = (scene.view.mask(pile.top.corners, margin) for margin in (0, FINGERTIP))
        self.near = self.around(pile.top)
        # Where a card may land. Little counts around one that landed wide, or the pile could walk into a row.
        self.zone = (scene.view.disc(pile.centre, config.pile_radius) & ~draw_pile) | self.near | self.top

    def around(self, card: SeenCard) -> np.ndarray:
        return self._view.mask(card.corners, AROUND) & ~self.draw_pile

    def is_in_zone(self, point: np.ndarray) -> bool:
        return bool(self.zone[self._view.disc(point, FINGERTIP)].any())

    def top_is_gone(self, frame: Frame, under: SeenCard | None = None) -> bool:
        """What lies `under` another card is left out."""
        place = self.top if under is None else self.top & ~self._view.mask(under.corners, FINGERTIP)
        return self._scene.shows_other(frame.picture, self._pile.top.after, place)

    def lies_on_pile(self, card: SeenCard) -> bool:
        return self._pile.knows(card) or quads.overlap(card.corners, self._pile.top.corners) > OVERLAPS

    def admits(self, card: SeenCard) -> bool:
        return card.naming.name != BACK and self.is_in_zone(card.centre)

    def is_new_beside(self, card: SeenCard, frame: Frame, may_be_brought: bool) -> bool:
        """Beside the pile, a card that has lain there all along is no news, also if it was pushed along with it."""
        if self._pile.is_stray(card) or (self.top_is_gone(frame, card) and not may_be_brought):
            return False
        if card.naming.name and self._pile.covers_another(card):
            return True
        place = self._view.mask(card.corners)
        is_new = area(frame.changed & place) > GOOD_PART and self._scene.shows_other(frame.picture, card.before, place)
        return is_new and (card.naming.name is not None or self._was_bare(card))

    def is_another_card(self, card: SeenCard, frame: Frame, touched: bool) -> bool:
        """One with no name may be the top card under a cup or out of focus, so it must be a change in itself."""
        pile, scene, place = self._pile, self._scene, self._view.mask(card.corners)
        moved = quads.shift(pile.top.corners, card.corners) > self._slide
        if pile.knows(card) or (pile.other_faces(card) > SOME_FACE and (moved or self.top_is_gone(frame))):
            return True
        blurred = [cv2.GaussianBlur(each, (0, 0), 1.5) for each in (frame.picture, scene.rest)]
        if not touched or pile.strange(card) > OTHER_PILE / 2 or area(scene.differs(*blurred) & place) < SLIVER:
            return False
        # Just where the old card lay, only other ink on the same paper is a card.
        return moved or not scene.shows_other(frame.picture, scene.rest, place, 2 * SLID)

    def _was_bare(self, card: SeenCard) -> bool:
        """Whether nothing with an outline lay in the card's place, such as another heap of cards."""
        place = self._view.mask(card.corners, OUTLINE) & ~self.near
        then, now = (
            brightest(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, SQUARE)) for each in (card.before, card.after)
        )
        return bool(then[place].sum() < now[place].sum() / 2)
