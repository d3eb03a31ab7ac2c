"""Watches the discard pile: when to look with the detector, and when a card has passed from a hand to the pile."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.dating import QUICKEST, Dating
from cocotaki.vision.table.hands import AFTER, Hand, Hands
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.owners import THROWER, Bringers, Owners
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.pile import (
    OVERLAPS,
    SHOVE,
    SOME_FACE,
    Change,
    Explanation,
    Pile,
    SeenCard,
    probability,
    same_face,
)
from cocotaki.vision.table.places import Places
from cocotaki.vision.table.reading import Glimpses, Reader
from cocotaki.vision.table.scene import FINGER, Frame, Scene
from cocotaki.vision.table.top_view import (
    AROUND,
    CARD,
    FINGERTIP,
    GOOD_PART,
    HAND,
    OUTLINE,
    SLIVER,
    apart,
    area,
    holds,
    outside,
)

# So much of the top card under a head is a covered pile. Less waits longer for a card that could be read beside it.
COVERED = 0.15
# Log odds that an offer which the next card covered was laid: if it lay free or still shows, and if not. Higher
# believes in a quick run, and also in a card that was shown and swapped for another.
LET_GO, STILL_HELD = 3.5, 1.1
NAMELESS_OFFER = 0.6  # the share of those with no name that are cards at all


class PileState(Enum):
    KNOWN = auto()  # it looks as it did when it was last read
    CHANGED = auto()  # a hand is at it, or has left a change that is not read yet
    UNREADABLE = auto()  # the top card is gone or covered, and no other was found


@dataclass(frozen=True, slots=True)
class PileEvent:
    explanation: Explanation
    card: SeenCard
    at: float
    bringers: Bringers
    unseen_from: float | None = None  # another card may have come unseen between then and this one


@dataclass(frozen=True, slots=True)
class Offer:
    """A new card at the pile that is not reported yet: a hand may still withdraw it, or it has no name so far."""

    card: SeenCard
    at: float
    held: bool


class DiscardWatch:
    def __init__(
        self, scene: Scene, hands: Hands, owners: Owners, reader: Reader, first: SeenCard, config: SightConfig
    ) -> None:
        self._scene, self._view, self._hands, self._reader, self._config = scene, scene.view, hands, reader, config
        self._owners, self.pile = owners, Pile(scene, first, config)
        self._dating, self._glimpses = Dating(scene, hands, owners, config), Glimpses(first)
        self._places = Places(scene, self.pile, np.zeros_like(self._view.inside), config)
        self.state = PileState.KNOWN
        self.offer: Offer | None = None
        self._looked, self._looked_at = scene.rest, 0.0
        self._busy_at = 0.0  # when a hand was last at the pile, or anything moved on it
        self._explained_at = -np.inf  # when a face or a head last showed there
        self._weights: dict[Hand, float] = {}  # of the hands that may have brought the latest card
        self._touched = False  # by a hand, since it was last read
        self._passed_over = False  # the top card was covered before it became part of the table at rest
        self._head = np.zeros_like(self._view.inside)  # while one is over the pile

    @property
    def since(self) -> float:
        """When it last lay as it was known."""
        return self._dating.since

    @property
    def unexplained(self) -> np.ndarray:
        """Where a change must not become part of the table before it is read."""
        return (self._places.zone & ~self._hands.cover) | self._head if self.state is PileState.CHANGED else self._head

    @property
    def is_covered(self) -> bool:
        return bool(self._head.any())

    @property
    def landed_at(self) -> float:
        """Of the latest card, though a hand may still be on it. An arm across the top card makes that seem new."""
        offer = self.offer
        return offer.at if offer and self.pile.other_faces(offer.card) > SOME_FACE else self._dating.read_at

    def may_have_laid(self, hand: Hand, since: float) -> bool:
        """Whether a card has landed since then that no other hand plainly brought."""
        if self.landed_at <= since:
            return False
        offer = self.offer
        weights = (
            self._bringers(offer.card, offer.at).weights if offer and offer.at == self.landed_at else self._weights
        )
        return weights.get(hand, 0) + THROWER > max(weights.values(), default=0) / 2

    def awaited_since(self, at: float) -> float:
        """When a card may have come that a head still hides. Without one, `at`."""
        return self._dating.awaited_since(self.pile.top, at, self.offer.at if self.offer else None)

    def overdue(self, at: float) -> float:
        """By how many seconds a change has outlasted any move, with no face to be seen in it."""
        waited = at - max(self.since, self._explained_at) if self.state is PileState.CHANGED else 0
        return max(0.0, waited - self._config.settle_hand)

    def keep_off(self, draw_pile: np.ndarray) -> None:
        self._places = Places(self._scene, self.pile, self._view.mask(draw_pile, FINGERTIP), self._config)

    def see(self, frame: Frame, picture: Picture) -> list[PileEvent]:
        places = self._places
        tips = [hand.arm.tip for hand in self._hands.reaching]
        at_pile = any(outside(tip, card.corners) < AROUND for tip in tips for card in self.pile.cards[-2:])
        self._touched |= at_pile
        if self._waits_for_head(frame):
            return []
        change = ((frame.solid & places.zone) | (frame.changed & places.top)) & ~self._arms()
        if not (self._touched or self.offer) and area(change) < SLIVER and self.state is not PileState.UNREADABLE:
            self._start_afresh(PileState.KNOWN)
            return []
        if self.state is PileState.KNOWN or (self.state is PileState.UNREADABLE and at_pile):
            self.state, self._dating.since, self._busy_at = PileState.CHANGED, frame.at, frame.at
        if area(((self._hands.cover & frame.solid) | frame.moving) & places.close) > 2 * SLIVER:
            self._busy_at = frame.at
        elif self._only_slid(frame, change):
            self._give_up(frame, self._dating.was_hidden(frame.at) and places.top_is_gone(frame))
            return []
        if (place := self._worth_a_look(frame, change)) is None:
            self._read_in_hand(frame, picture)
            return []
        self._looked, self._looked_at = frame.picture, frame.at
        return self._look(frame, picture, place)

    def _waits_for_head(self, frame: Frame) -> bool:
        """A head over the pile is waited out, so that the table is then compared with how it was before."""
        zone, began = self._places.zone, self._dating.hidden_at or frame.at
        leaving = self.is_covered and min(area(frame.bulk & zone), area(frame.moving & zone)) > COVERED
        is_over = leaving or area(frame.bulk & self._places.top) > COVERED
        if not is_over or frame.at > began + self._config.longest_cover:
            self._head = np.zeros_like(zone)
            return False
        if self.state is PileState.KNOWN:
            self.state, self._dating.since = PileState.CHANGED, frame.at
        self._dating.hidden_at, self._head, self._explained_at, self._busy_at = began, frame.bulk, frame.at, frame.at
        return True

    def _arms(self) -> np.ndarray:
        """Where there is surely only arm. Of one that ends at the pile, the last stretch may be a card."""
        arms = np.zeros_like(self._head)
        for arm in (hand.arm for hand in self._hands.reaching):
            wrist = arm.back(min(1 + AROUND, arm.length - FINGERTIP))
            arms |= self._hands.place(replace(arm, tip=wrist) if self._places.is_in_zone(arm.tip) else arm)
        return arms

    def _only_slid(self, frame: Frame, change: np.ndarray) -> bool:
        new = self._scene.differs(frame.picture, self._scene.rest) & (self._places.top | change)
        return self.state is PileState.CHANGED and area(new) < SLIVER / 4

    def _worth_a_look(self, frame: Frame, change: np.ndarray) -> np.ndarray | None:
        """Where to look, if anywhere: a card-sized place that is new and lies still, or the pile when all is calm."""
        offer = self.offer
        if offer and offer.held and self._lies_free(offer.card, frame):
            self.offer = replace(offer, held=False)
            return offer.card.centre
        calm_for, waited = frame.at - self._busy_at, frame.at - self._looked_at
        # Something restless that stays at the pile, such as a fan, must not keep the detector running.
        if waited < min(self.overdue(frame.at) / 2, self._config.patience):
            return None
        still = change & ~frame.moving
        novel = still & (difference(frame.picture, self._looked) > self._scene.limit)
        due = calm_for > 0 and (waited >= calm_for or waited > max(AFTER, calm_for / 2))
        if not due and area(novel) < GOOD_PART:
            return None
        weight = cv2.GaussianBlur(cv2.blur((still if due else novel).astype(np.float32), (CARD, CARD)), (0, 0), 2)
        _, most, _, peak = cv2.minMaxLoc(weight)
        top = self.pile.top.centre
        if most < GOOD_PART / 2:
            return top if due else None
        # On the pile itself, the old top card must stay in view as well.
        return (top + peak) / 2 if apart(top, np.array(peak)) < HAND else np.array(peak)

    def _read_in_hand(self, frame: Frame, picture: Picture) -> None:
        """Where cards are hard to read on the pile, as under a lamp's reflection, they are read on their way to it."""
        for arm in (hand.arm for hand in self._hands.reaching if holds(self._places.zone, hand.arm.tip)):
            if self._glimpses.are_wanted:
                self._glimpses.note(self._reader.near(picture, arm.end, frame, frame.moving), self.pile)

    def _look(self, frame: Frame, picture: Picture, place: np.ndarray) -> list[PileEvent]:
        calm_for, hidden = frame.at - self._busy_at, self._hidden(frame)
        cards = self._reader.near(picture, place, frame, hidden)
        self._glimpses.note(cards, self.pile)
        if calm_for > 0 and not any(card.naming.name or card.fingers for card in cards):
            change = frame.solid & self._places.zone & ~hidden
            cards += self._reader.guessed(picture, self.pile.top.corners, change, frame, hidden)
        if cards := [card for card in cards if self._may_be_top(card, frame)]:
            return self._consider(min(cards, key=self._dullness), frame)
        gone = self._places.top_is_gone(frame)
        if gone and calm_for > 0:  # as under hair of the table's colour, which is not known for a head
            self._dating.hidden_at = self._dating.hidden_at or frame.at
        if calm_for > self._config.patience:
            self._give_up(frame, gone)
        return []

    def _may_be_top(self, card: SeenCard, frame: Frame) -> bool:
        places, dating = self._places, self._dating
        if not places.admits(card):
            return False
        if not places.lies_on_pile(card):
            return places.is_new_beside(card, frame, bool(dating.touches(card)) or dating.was_hidden(frame.at))
        if card.naming.name:
            return True
        return not self._held(card, frame) and places.is_another_card(card, frame, self._touched)

    def _dullness(self, card: SeenCard) -> tuple[bool, ...]:
        return card.naming.name is None, self.pile.knows(card), same_face(self.pile.top, card)

    def _consider(self, as_it_lies: SeenCard, frame: Frame) -> list[PileEvent]:
        """The card is explained if it lies free, and is an offer until then."""
        if as_it_lies.naming.name:
            self._explained_at = frame.at
        if self.pile.knows(as_it_lies) and self._is_laying_beside(as_it_lies, frame):
            return []
        seen = self._glimpses.surest(as_it_lies)
        is_known, held = self.pile.knows(seen), seen.fingers or not self._lies_free(seen, frame)
        # A card that cannot be named gets a few more looks, while the camera's focus and compression catch up.
        if not held and (seen.naming.name or is_known or frame.at > self._busy_at + self._config.settle):
            self._glimpses.note_lying(as_it_lies)
            self._reader.keep_view(as_it_lies)
            return self._explain(seen, frame)
        if is_known:
            self.offer = None
            return []
        if events := self._covered_offer(seen):
            seen = replace(seen, before=self.pile.top.after)
        self.offer = Offer(seen, min(self._landed_at(seen), self.offer.at if self.offer else frame.at), held)
        return events

    def _is_laying_beside(self, card: SeenCard, frame: Frame) -> bool:
        """Whether a hand has just come to another part of the pile, so that seeing this card settles nothing."""
        tips = [hand.arm.tip for hand in self._hands.reaching if outside(hand.arm.tip, card.corners) > 0]
        return frame.at < self.since + self._config.patience and any(map(self._places.is_in_zone, tips))

    def _explain(self, seen: SeenCard, frame: Frame) -> list[PileEvent]:
        events = self._covered_offer(seen)
        at = self.offer.at if self.offer else self._landed_at(seen)
        if self._passed_over:
            seen = replace(seen, before=self.pile.top.after)
        old, bringers = self.pile.top, self._bringers(seen, at)
        unseen_from = None if events else self._dating.unseen_from(old, at)
        if self._dating.was_hidden(at) and not bringers.came:
            bringers = replace(bringers, weights={})
        taken = self._owners.taken(old.corners, self._palette(old), self.since) if bringers.brought < 0 else 0
        unrelated = self._dating.older_changes(seen) & ~self._view.mask(seen.corners)
        explanation = self.pile.explain(replace(seen, hidden=seen.hidden | unrelated), bringers.brought, taken)
        change = explanation.change
        card = {Change.TAKEN_BACK: old, Change.LAID: seen}.get(change, self.pile.top)
        if change in (Change.TAKEN_BACK, Change.UNCOVERED):
            at = self._landed_at(replace(seen, corners=old.corners))
            bringers = self._bringers(old, at)
        if change is Change.LAID and seen.naming.name and not same_face(old, seen):
            self._owners.learn(bringers)
        if change is not Change.NONE:
            self._dating.read_at, self._weights = at, bringers.weights
        if self._passed_over:
            explanation = replace(explanation, beneath=0)
        is_hidden = change is Change.LAID and self.pile.top is old and self._places.top_is_gone(frame)  # by no card
        self._accept(seen, frame, change is Change.NONE and apart(old.centre, self.pile.top.centre) > SHOVE)
        self.state = PileState.UNREADABLE if is_hidden else self.state
        if change is Change.NONE and (old.naming.name or not self.pile.top.naming.name):
            return events
        return [*events, PileEvent(explanation, card, at, bringers, unseen_from)]

    def _accept(self, seen: SeenCard, frame: Frame, pushed: bool) -> None:
        """When the pile has been `pushed` along, so have the cards that lie beside it."""
        read = self._view.inside if pushed else self._places.near | self._places.around(seen)
        self._scene.accept(frame, self._view.mask(seen.corners, OUTLINE / 2) | (read & ~seen.hidden))
        self._start_afresh(PileState.KNOWN)
        self._places = Places(self._scene, self.pile, self._places.draw_pile, self._config)

    def _covered_offer(self, seen: SeenCard) -> list[PileEvent]:
        """A card that was never seen free of its hand was laid all the same, if it shows under the next one."""
        offer = self.offer
        if offer is None or _same_card(offer.card, seen) or self._landed_at(seen) < offer.at + QUICKEST:
            return []
        self.offer = None
        stays = self.pile.stays(offer.card, seen)
        may_be_covered = quads.overlap(offer.card.corners, seen.corners) > OVERLAPS  # if not, it has only flown on
        if self.pile.knows(seen) or stays < -1 or not (may_be_covered or stays > 0):
            return []
        bringers = self._bringers(offer.card, offer.at)
        # An old card beside the pile may seem to be offered by a hand that passes over it, but that hand brought none.
        log_odds = (LET_GO if stays > 0 or not offer.held else STILL_HELD) + min(bringers.brought, 0)
        sure = probability(log_odds) * (1 if offer.card.naming.name else NAMELESS_OFFER)
        self.pile.add(offer.card)
        self._dating.read_at, self._weights, self._passed_over = offer.at, bringers.weights, True
        return [PileEvent(Explanation(Change.LAID, sure), offer.card, offer.at, bringers)]

    def _give_up(self, frame: Frame, gone: bool) -> None:
        self._start_afresh(PileState.UNREADABLE if gone else PileState.KNOWN)
        self._scene.accept(frame, self._places.zone & ~self._hidden(frame))

    def _start_afresh(self, state: PileState) -> None:
        self.state, self.offer, self._dating.hidden_at = state, None, None
        self._glimpses.forget()
        self._touched = self._passed_over = False

    def _held(self, card: SeenCard, frame: Frame) -> bool:
        """Whether an arm that ends on the card touches its edge."""
        rim = self._view.mask(card.corners, AROUND) & ~self._view.mask(card.corners, 2 * OUTLINE) & frame.solid
        holders = [hand for hand in self._hands.reaching if outside(hand.arm.tip, card.corners) < AROUND]
        return any(area(rim & self._hands.place(hand.arm)) > 2 * SLIVER for hand in holders)

    def _lies_free(self, card: SeenCard, frame: Frame) -> bool:
        """A hand that has just left has uncovered some of the card, but a card that moves changes all over."""
        place = self._view.mask(card.corners, -OUTLINE / 2)
        return bool(place.any()) and area(frame.moving & place) < 2 * SLIVER and not self._held(card, frame)

    def _hidden(self, frame: Frame) -> np.ndarray:
        """Hands and heads, with their shadows, and whatever else moves."""
        restless = (self._hands.cover & frame.changed) | frame.moving | frame.bulk
        return cv2.dilate(restless.view(np.uint8), FINGER, iterations=2).view(bool)

    def _landed_at(self, card: SeenCard) -> float:
        return self._dating.landed_at(card, self._palette(card))

    def _bringers(self, card: SeenCard, at: float) -> Bringers:
        return self._owners.bringers(card.corners, self._palette(card), at, self._dating.read_at, self._scene.history)

    def _palette(self, card: SeenCard) -> Palette:
        piles = self._view.mask(card.corners, OUTLINE) | self._places.top | self._places.draw_pile
        return Palette(self._view, card.after, card.corners, piles)


def _same_card(first: SeenCard, second: SeenCard) -> bool:
    """Whether two sights in a row show one card. The first may have had no name yet."""
    return same_face(first, second) or (not first.naming.name and quads.shift(first.corners, second.corners) < OUTLINE)
