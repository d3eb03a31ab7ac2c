"""The last few cards of the discard pile, and what the sight of a card on top of it means for them.

Duplicates exist, so a name says little: a card is new when a hand brought it, or the old one still lies beneath it.
"""

import math
import statistics
from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import quads
from cocotaki.vision.cards.ink import FACE
from cocotaki.vision.deck import Naming
from cocotaki.vision.table.config import MEMORY, SightConfig
from cocotaki.vision.table.scene import SLID, SQUARE, Scene
from cocotaki.vision.table.top_view import CARD, GOOD_PART, HAND, OUTLINE, SLIVER, apart, area

DEPTH = 5  # more knows an older card when it shows again, and takes more twins for one
# Card heights by which a hand may shove a card while it takes the one above. More takes a twin for a nudge.
SHOVE = 0.3
OVERLAPS = 0.1  # two cards with more of their union in common lie one on the other, and with twice that one is hidden
# Areas, in cards, of what is new beside a card: one that shows the pile to have been tidied, and one that makes it
# another pile. Less takes a twin for a tidying, and a stack for another pile.
TIDIED, OTHER_PILE = 0.14, 1.2
# A card with these odds of taught faces shows one, though it has no name. Lower takes a blur or a cup for a card.
SOME_FACE = 0.3
# Two faces without names are the same if they correlate so well. Lower misses a look-alike that is laid.
ALIKE = 0.85
# Log odds before the evidence: that another face on top was laid there, and that a shape with no face was. Higher
# misses fewer plays, and invents more.
NEW_FACE, NO_FACE = 7.5, 1.0
MET_FACE = 5.0  # the first again, for an untaught card, which a change of light can give a second number
# And against a card being taken from one that was not known to lie there, and against each further one taken with it.
# Lower notices more cards that go back, and takes a play for one.
UNKNOWN_LOWER, SEVERAL_BACK = 6.5, 12.0
# A twin that is less likely is the old card, moved. Lower reports more nudges, which the referee must then weigh.
LEAST_TWIN = 0.2
OTHER_WAY_UP = 0.9  # the probability of a twin, where the same face in the same place shows other print

OUTER = 0.4  # card heights beyond the top card's edge in which a second one may show. More takes in shadows
SPECK = 0.01  # of a card's area: less than this is nothing
# A logistic regression, fitted to simulated landings and then set to three stacks in a hundred. It weighs the log of
# the new area against what is usual at this table, and the same against a speck.
AGAINST_USUAL, AGAINST_SPECK, NOTHING_NEW = 2.15, 1.0, -5.6


@dataclass(frozen=True, slots=True)
class SeenCard:
    corners: np.ndarray  # in the top view
    face: np.ndarray  # flattened
    photo: np.ndarray  # the same, larger, for people
    naming: Naming
    before: np.ndarray  # the top view before it came
    after: np.ndarray  # and with it
    hidden: np.ndarray  # where hands were in that
    fingers: bool = False  # the detector saw some on it

    @property
    def centre(self) -> np.ndarray:
        return self.corners.mean(0)


class Change(Enum):
    NONE = auto()
    LAID = auto()
    TAKEN_BACK = auto()
    UNCOVERED = auto()  # the top card has left one that was not known to lie there
    REBUILT = auto()  # another card is on top, and the pile beneath is not the old one


@dataclass(frozen=True, slots=True)
class Explanation:
    change: Change
    sure: float = 1.0
    beneath: float = 0.0  # the probability that another card came with it
    count: int = 1  # of the cards taken back


class Pile:
    def __init__(self, scene: Scene, first: SeenCard, config: SightConfig) -> None:
        self._scene, self._slide, self._stacks = scene, config.slide, Stacks(scene)
        self.cards = [first]
        self._strays: list[tuple[str | None, np.ndarray]] = []  # each card on which none has landed, however old

    @property
    def top(self) -> SeenCard:
        return self.cards[-1]

    @property
    def centre(self) -> np.ndarray:
        return np.median([card.centre for card in self.cards], axis=0)

    def knows(self, seen: SeenCard) -> bool:
        return any(self._lies_as(card, seen, self._slide) for card in self.cards)

    def covers_another(self, seen: SeenCard) -> bool:
        """Whether it lies where a known card was uppermost, and is none of them that has been pushed there."""
        beneath = [card for card in self.cards if quads.overlap(card.corners, seen.corners) > OVERLAPS]
        return bool(beneath) and not same_face(beneath[-1], seen)

    def other_faces(self, seen: SeenCard) -> float:
        """The probability that it shows a taught face, and not the top card's."""
        return sum(odds for face, odds in seen.naming.faces.items() if face not in (BACK, self.top.naming.likeliest))

    def add(self, card: SeenCard) -> None:
        self._strays.append((self.top.naming.name, self.top.corners))
        self._strays = [stray for stray in self._strays if quads.overlap(stray[1], card.corners) < 2 * OVERLAPS]
        self.cards = [*self.cards[-DEPTH + 1 :], card]

    def is_stray(self, seen: SeenCard) -> bool:
        """Whether it has lain beside the pile for longer than `cards` go back. A change of light makes it seem new."""
        there = (name for name, corners in self._strays if quads.shift(corners, seen.corners) < self._slide)
        return seen.naming.name is not None and seen.naming.name in there and not self.knows(seen)

    def explain(self, seen: SeenCard, brought: float, taken: float) -> Explanation:
        """Bring the pile up to date.

        `brought` is the log likelihood ratio that a hand came with such a card, and `taken` that one left with the top.
        """
        # A lower card that seems to show again may be a new one, or the top one pushed there.
        pushed = np.interp(quads.shift(self.top.corners, seen.corners), [SHOVE, 2 * SHOVE], [1, -6])
        rival = max(brought, float(pushed)) if same_face(self.top, seen) else brought
        for index in range(len(self.cards) - 2, -1, -1):
            if explanation := self._explain_by_lower(index, seen, rival - taken):
                return explanation
        strange, stays = self.strange(seen), self.stays(self.top, seen)
        if same_face(self.top, seen):
            sure = self._twin(seen, brought + stays, strange > TIDIED and brought < 3)
            if sure < LEAST_TWIN:
                self._move_top(seen, whole_pile=strange > TIDIED)
                return Explanation(Change.NONE)
        elif strange > OTHER_PILE:
            self.cards = [seen]
            return Explanation(Change.REBUILT)
        elif taken > 1 and self.other_faces(seen) > SOME_FACE and taken - brought - max(stays, -2) > UNKNOWN_LOWER:
            self.cards = [replace(seen, before=seen.after)]
            return Explanation(Change.UNCOVERED)
        elif seen.naming.name:
            sure = probability((MET_FACE if seen.naming.is_met else NEW_FACE) + brought + min(stays, 0) / 2)
        else:
            face = self.other_faces(seen)
            sure = face + (1 - face) * probability(NO_FACE + self._elsewhere(seen) + brought)
            if sure < 0.5:
                return Explanation(Change.LAID, sure)  # more likely a cup, so the card under it stays the top
        self.add(seen)
        return Explanation(Change.LAID, sure, self._stacks.landed(seen.corners, seen.before, seen.after, seen.hidden))

    def stays(self, card: SeenCard, seen: SeenCard) -> float:
        """The log likelihood ratio that a card still shows beside `seen`, perhaps slid. A sliver says little."""
        scene, slide = self._scene, round(self._slide * CARD)
        part = scene.view.mask(card.corners) & ~scene.view.mask(seen.corners, self._slide) & ~seen.hidden & ~card.hidden
        # White on white proves nothing: count the pixels that this card changed when it came.
        if card.before is not card.after:
            part &= scene.differs(card.after, card.before)
        if area(part) < SLIVER:
            return 0.0
        down, across = np.nonzero(part)
        steps = np.mgrid[-slide : slide + 1, -slide : slide + 1].reshape(2, -1, 1)
        height, width = part.shape
        places = (down + steps[0]).clip(0, height - 1), (across + steps[1]).clip(0, width - 1)
        fits = np.abs(seen.after[places].astype(np.int16) - card.after[part]).max(2) < 2 * scene.limit[part].astype(int)
        # What has slid under `seen` is no evidence, since that may be this very card.
        shown = ~scene.view.mask(seen.corners, OUTLINE / 2)[places]
        share = ((fits & shown).sum(1) + 0.5 * (~shown).sum(1)).max() / len(down)
        return float(np.interp(share, [0.35, 0.85], [-5, 5]) * np.interp(area(part), [SLIVER, TIDIED], [0.4, 1.4]))

    def _twin(self, seen: SeenCard, evidence: float, tidied: bool) -> float:
        """The probability that a card with the top card's face is a second one, and not the first one moved."""
        if tidied:
            return 0.0
        if quads.shift(self.top.corners, seen.corners) < self._slide and self._other_print(seen):
            return OTHER_WAY_UP
        return probability(self._elsewhere(seen) + evidence)

    def _elsewhere(self, seen: SeenCard) -> float:
        return _log_odds_of_landing(quads.shift(self.top.corners, seen.corners), SHOVE)

    def _other_print(self, seen: SeenCard) -> bool:
        """Whether the print is not the top card's, as on a twin that lies the other way up."""
        inside = self._scene.view.mask(seen.corners, -self._slide) & ~seen.hidden & ~self.top.hidden
        new = self._scene.unmatched(seen.after, self.top.after, inside, round(self._slide * CARD), times=3)
        return area(inside) > GOOD_PART and area(new) > SLIVER

    def _explain_by_lower(self, index: int, seen: SeenCard, against: float) -> Explanation | None:
        """The card may be an earlier one: uncovered again, or lying beside the later ones.

        `against` is the log likelihood ratio against any card having gone.
        """
        card, above = self.cards[index], self.cards[index + 1 :]
        if not self._lies_as(card, seen, SHOVE if len(above) == 1 else self._slide):
            return None
        shift = quads.shift(card.corners, seen.corners)
        if same_face(self.top, seen) and quads.shift(self.top.corners, seen.corners) < shift + self._slide / 2:
            return None
        # A twin seldom lands just where the lower card lies, and several cards are seldom taken back at once.
        prior = -_log_odds_of_landing(shift, self._slide) - SEVERAL_BACK * (len(above) - 1)
        covered = any(quads.overlap(card.corners, upper.corners) > OVERLAPS for upper in above)
        # A card that was never covered says nothing by showing. The top card may be under a cup.
        shown = covered or self._is_bare_again(above[0], seen)
        if shown and prior > max(self.stays(upper, seen) for upper in above) + against:
            self.cards[index:] = [replace(card, corners=seen.corners)]
            return Explanation(Change.TAKEN_BACK, count=len(above))
        return None if covered else Explanation(Change.NONE)

    def _is_bare_again(self, card: SeenCard, seen: SeenCard) -> bool:
        """Whether its place is more as it was before the card came than as it was with it."""
        place = self._scene.view.mask(card.corners) & ~seen.hidden & ~card.hidden
        without, with_it = (area(self._scene.differs(seen.after, then) & place) for then in (card.before, card.after))
        return without < with_it / 2

    def strange(self, seen: SeenCard) -> float:
        """How much is new around the card that no sliding of the old ones explains, in cards."""
        view = self._scene.view
        around = view.mask(seen.corners, HAND) & ~view.mask(seen.corners, self._slide) & ~seen.hidden
        if same_face(self.top, seen):
            around &= ~view.mask(self.top.corners, self._slide)
        new = self._scene.unmatched(seen.after, seen.before, around, round(self._slide * CARD))
        return area(cv2.morphologyEx(new.view(np.uint8), cv2.MORPH_OPEN, SQUARE))

    def _lies_as(self, card: SeenCard, seen: SeenCard, within: float) -> bool:
        return quads.shift(card.corners, seen.corners) < within and same_face(card, seen)

    def _move_top(self, seen: SeenCard, whole_pile: bool) -> None:
        top = self.top
        named = seen if seen.naming.confidence > top.naming.confidence else top
        if whole_pile or apart(top.centre, seen.centre) > SHOVE:
            self.cards = [replace(card, corners=card.corners + seen.centre - top.centre) for card in self.cards[-2:]]
        self.cards[-1] = replace(seen, face=named.face, naming=named.naming, before=top.before)
        if top.before is top.after:
            self.cards[-1] = replace(self.top, before=seen.after)


def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def _log_odds_of_landing(shift: float, even: float) -> float:
    """That a card is new, and not one that lay `shift` away. They grow with the area within that distance."""
    return 2 * math.log(min(max(shift, 1 / (2 * CARD)), 2 * SHOVE) / even)


def same_face(first: SeenCard, second: SeenCard) -> bool:
    """By their odds where both show a face; otherwise by a blurred look, which a lost focus does not change."""
    if first.naming.name and second.naming.name:
        return first.naming.name == second.naming.name
    if min(sum(card.naming.faces.values()) for card in (first, second)) > SOME_FACE:
        return first.naming.likeliest == second.naming.likeliest
    one, two = (cv2.GaussianBlur(card.face, (0, 0), 2) for card in (first, second))
    middle = one[FACE]
    ways = (two, np.ascontiguousarray(two[::-1, ::-1]))
    return bool(max(cv2.matchTemplate(way, middle, cv2.TM_CCOEFF_NORMED).max() for way in ways) > ALIKE)


class Stacks:
    """On cloth a single card changes nothing around it, and on a slippery pile a good deal. So it learns the usual."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._landings = deque([0.0], maxlen=MEMORY)

    def landed(self, corners: np.ndarray, before: np.ndarray, after: np.ndarray, hidden: np.ndarray) -> float:
        """The probability that this card was the top of a stack."""
        view = self._scene.view
        around = view.mask(corners, OUTER) & ~view.mask(corners, OUTLINE) & ~hidden
        new = area(self._scene.unmatched(after, before, around, SLID))
        usual = statistics.median_low(self._landings)
        self._landings.append(new)
        log_odds = NOTHING_NEW + AGAINST_SPECK * math.log(1 + new / SPECK)
        log_odds += AGAINST_USUAL * max(0, math.log((new + SPECK) / (usual + SPECK)))
        return probability(log_odds)
