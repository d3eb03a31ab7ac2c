"""The last few cards of the discard pile, and what a new sight of a card means for them.

Duplicates exist, so a name says little: a card is new when the old top card is still there beneath it.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from cocotaki.vision.cards import flat, quads
from cocotaki.vision.deck import Naming
from cocotaki.vision.table.light import difference, relit

DEPTH = 5
VIEW_CARD_PIXELS = 96
# In card heights.
SAME_PLACE, NEARLY_SAME_PLACE = 0.03, 0.3
DIFFERENT = 22  # grey levels
# Shares of a card's area that changed around the new card.
STIRRED, DISTURBED, REARRANGED = 0.012, 0.16, 0.9
# The odds of a twin, where a nudge would look just the same.
MAY_BE_NUDGED = 0.8
FEWEST_TELLING = 25  # pixels


@dataclass(frozen=True, slots=True)
class View:
    """A frame at the scale that shows a card's edges, and where arms hide the table."""

    picture: np.ndarray
    hidden: np.ndarray
    scale: float

    @classmethod
    def of(cls, picture: np.ndarray, arms: np.ndarray, card_height: float) -> "View":
        scale = min(1.0, VIEW_CARD_PIXELS / card_height)
        small = cv2.blur(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), (2, 2))
        hidden = cv2.dilate(arms.view(np.uint8), np.ones((5, 5), np.uint8))
        return cls(small, cv2.resize(hidden, small.shape[1::-1], interpolation=cv2.INTER_NEAREST).view(bool), scale)

    @property
    def lines(self) -> np.ndarray:
        grey = cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY)
        return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 2 * DIFFERENT

    def mask(self, corners: np.ndarray, margin: float) -> np.ndarray:
        return quads.mask((quads.grown(corners, margin) + 0.5) * self.scale - 0.5, self.picture.shape)

    def differs(self, other: "View", place: np.ndarray) -> np.ndarray:
        """For each pixel of `place`, whether it looks different in the other view."""
        left, top, width, height = cv2.boundingRect(place.view(np.uint8))
        margin = VIEW_CARD_PIXELS
        window = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
        mine = self.picture[window]
        return difference(relit(other.picture[window], mine, VIEW_CARD_PIXELS), mine)[place[window]] > DIFFERENT


@dataclass(frozen=True, slots=True)
class Sighting:
    corners: np.ndarray
    card: np.ndarray  # flattened
    naming: Naming
    view: View


class Change(Enum):
    NONE = auto()
    LAID = auto()
    TAKEN_BACK = auto()
    REBUILT = auto()  # another card is on top, and the pile beneath is not the old one


@dataclass(frozen=True, slots=True)
class News:
    change: Change
    sure: float = 1.0
    several: bool = False
    count: int = 1
    beneath: float = 0.0


class Pile:
    def __init__(self, first: Sighting) -> None:
        self._cards = [first]

    @property
    def top(self) -> Sighting:
        return self._cards[-1]

    def refresh(self, view: View) -> None:
        """Take a view of the unchanged pile with no arm in the way."""
        self._cards[-1] = replace(self.top, view=view)

    def only_blurred(self, seen: Sighting) -> bool:
        """Whether the place looks as it did but for the focus, which can make a heap look like another card."""
        then, now = (replace(v, picture=cv2.GaussianBlur(v.picture, (0, 0), 5)) for v in (self.top.view, seen.view))
        return bool(then.differs(now, now.mask(seen.corners, 0.05)).mean() < 0.04)

    def knows(self, seen: Sighting) -> bool:
        return any(
            quads.shift(card.corners, seen.corners) < SAME_PLACE and same_face(card, seen) for card in self._cards
        )

    def explain(self, seen: Sighting) -> News | None:
        """Say what happened, and bring the pile up to date. None: an arm hides what would tell."""
        top, disturbed = self.top, self._disturbed(seen)
        if self._unchanged(seen) or (same_face(top, seen) and quads.shift(top.corners, seen.corners) < SAME_PLACE):
            self._cards[-1] = top if top.naming.name else seen
            return News(Change.NONE)
        for index in range(len(self._cards) - 2, -1, -1):
            if news := self._explain_by_lower(index, seen):
                return news
        sure = 1.0
        if same_face(top, seen):
            sliver = seen.view.mask(top.corners, 0.015) & ~seen.view.mask(seen.corners, 0.015)
            if sliver.any() and seen.view.hidden[sliver].mean() > 0.85:
                return None
            sure = float(np.interp(self._still_there(-1, seen), [0.4, 0.75], [0, 1])) if disturbed < DISTURBED else 0
            if sure == 0:
                self._move_top(seen, whole_pile=disturbed >= DISTURBED)
                return News(Change.NONE)
            if quads.overlap(top.corners, seen.corners) > 0.75 and self._looks_like_the_one_below(sliver):
                sure = min(sure, MAY_BE_NUDGED)
        elif disturbed > REARRANGED:
            self._cards = [seen]
            return News(Change.REBUILT)
        self._cards = [*self._cards[-DEPTH + 1 :], seen]
        beneath = float(np.interp(disturbed, [STIRRED, DISTURBED], [0, 0.5]))
        return News(Change.LAID, sure, several=disturbed >= DISTURBED, beneath=beneath)

    def _unchanged(self, seen: Sighting) -> bool:
        """Whether the top card's own pixels are as they were, however its corners were placed this time."""
        top = self.top
        inside = seen.view.mask(top.corners, -0.02)
        if quads.overlap(top.corners, seen.corners) < 0.7:
            # One outline may hold the whole card, and the other only a panel printed on it.
            both = inside | seen.view.mask(seen.corners, -0.02)
            return same_face(top, seen) and bool(top.view.differs(seen.view, both).mean() < 0.03)
        changed = top.view.differs(seen.view, inside)
        # A hand may lie over part of it, but its twin would have moved nearly every line of the drawing.
        lines = top.view.lines[inside]
        in_place = lines.any() and changed[lines].mean() < 0.35
        return bool(changed.mean() < 0.01 or (same_face(top, seen) and (in_place or self.only_blurred(seen))))

    def _explain_by_lower(self, index: int, seen: Sighting) -> News | None:
        """The card may be an earlier one: uncovered again, or lying beside the later ones."""
        card, above = self._cards[index], range(index + 1, len(self._cards))
        if not same_face(card, seen):
            return None
        shift = quads.shift(card.corners, seen.corners)
        covered = any(quads.overlap(card.corners, self._cards[upper].corners) > 0.03 for upper in above)
        exact = shift < SAME_PLACE or (len(above) == 1 and shift < NEARLY_SAME_PLACE and not same_face(self.top, seen))
        if exact and all(self._still_there(upper, seen) < 0.4 for upper in above):
            self._cards[index:] = [seen]
            return News(Change.TAKEN_BACK, count=len(above))
        if not covered and (shift < SAME_PLACE or self._still_there(index, seen) < 0.5):
            self._cards[index] = seen
            self.refresh(seen.view)
            return News(Change.NONE)
        return None

    def _looks_like_the_one_below(self, part: np.ndarray) -> bool:
        """Whether this part of the top card would look as before with the card gone, as on a squared pile."""
        return any(self.top.view.differs(below.view, part).sum() <= FEWEST_TELLING for below in self._cards[-2:-1])

    def _still_there(self, index: int, seen: Sighting) -> float:
        """How much of a card looks as it did, where `seen` does not cover it."""
        card, view = self._cards[index], seen.view
        sliver = view.mask(card.corners, 0.015) & ~view.mask(seen.corners, 0.015) & ~view.hidden & ~card.view.hidden
        if (below := index % len(self._cards) - 1) >= 0:
            # White on white proves nothing: count the pixels that this card changed when it landed.
            telling = card.view.differs(self._cards[below].view, sliver)
            if telling.sum() > FEWEST_TELLING:
                sliver[sliver.copy()] = telling
        return float(1 - card.view.differs(view, sliver).mean()) if sliver.sum() > 12 else 0.5

    def _disturbed(self, seen: Sighting) -> float:
        """How much changed around the pile that neither this card nor a moved top card explains, in card areas."""
        top, view = self.top, seen.view
        own = view.mask(seen.corners, 0.05)
        if same_face(top, seen):
            own |= view.mask(top.corners, 0.07)
        around = view.mask(top.corners, 0.45) & ~own & ~view.hidden & ~top.view.hidden
        return float(top.view.differs(view, around).sum() / (quads.area(top.corners) * view.scale**2))

    def _move_top(self, seen: Sighting, whole_pile: bool) -> None:
        if whole_pile:
            step = seen.corners.mean(0) - self.top.corners.mean(0)
            self._cards = [replace(card, corners=card.corners + step, view=seen.view) for card in self._cards[-2:]]
        self._cards[-1] = seen if seen.naming.name else replace(seen, naming=self.top.naming, card=self.top.card)


def same_face(first: Sighting, second: Sighting) -> bool:
    """By name where both have one; otherwise by a blurred look, which a lost focus does not change."""
    if first.naming.name and second.naming.name:
        return first.naming.name == second.naming.name
    one, two = (cv2.GaussianBlur(seen.card, (0, 0), 3)[flat.INSIDE].astype(np.float32) for seen in (first, second))
    one, two = one / (one.mean() + 1), two / (two.mean() + 1)
    spread = np.abs(one - one.mean((0, 1))).mean() + np.abs(two - two.mean((0, 1))).mean()
    return bool(min(np.abs(one - view).mean() for view in (two, two[::-1, ::-1])) < 0.02 + 0.25 * spread)
