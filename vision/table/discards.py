"""Watches the discard pile: when to look with the detector, and when a card has passed from a hand to the pile."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import quads
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import Hands, speed
from cocotaki.vision.table.light import brightest, difference
from cocotaki.vision.table.owners import AFTER, BEFORE, Bringers, Owners
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.pile import (
    OTHER_PILE,
    OVERLAPS,
    SHOVE,
    SLIVER,
    SOME_FACE,
    Change,
    Explanation,
    Pile,
    SeenCard,
    probability,
    same_face,
)
from cocotaki.vision.table.reading import Glimpses, Reader
from cocotaki.vision.table.scene import FINGER, SQUARE, Frame, Scene
from cocotaki.vision.table.top_view import CARD, FINGERTIP, OUTLINE, apart, area, holds, outside

# So much of a card, lying still beside or under a hand, is worth a look.
WORTH_A_LOOK = 0.25
# Seconds: the longest wait for a card's name, and the least between two cards that are laid one by one.
NAMING, QUICKEST = 0.35, 0.25
# So much of the top card under a head is a covered pile. Less waits longer for a card that could be read beside it.
COVERED = 0.15
GONE = 0.06  # so much of it looks otherwise when it has gone. Less takes a shadow for that
# Card heights from the top card within which a hand is at the pile, is in the way, or holds a card, and within
# which a reading accounts for all change. More waits longer for a hand, and less reads a card that is still held.
AT_PILE, IN_THE_WAY, HOLDING, AROUND = 0.3, 0.15, 0.25, 0.35
CARRIED = 1.3  # of an arm's end, so much may be a card. Less misses one that is laid at arm's length
ONE_LOOK = 0.6  # a change this near the top card is looked at together with it
LOOK_GAP = 0.15  # seconds between looks that find nothing, at first. Shorter costs time
# Shares of a card's place. A card beside the pile is new if so much shows other print, and so much has changed; or if
# only its print is new, by the third. Lower ones notice white on white, and also an old card under a passing shadow.
STARK, NEW_CARD, NEW_PRINT = 0.07, 0.3, 0.1
# A card with no name is new if this much differs when blurred. Lower takes a lost focus for one.
NEW_RIDDLE = 0.03
RESTLESS = 0.04  # with more of it moving, a card is not lying. Higher reports sooner, and also a card on its way
# Log odds that an offer which the next card covered was laid: if it lay free or still shows, and if not.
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
        self.state, self.since = PileState.KNOWN, 0.0
        self.offer: Offer | None = None
        self._looked, self._looked_at = scene.rest, 0.0
        self._read_at = -np.inf  # when a card last came or went
        self._unread_at = -np.inf  # when it last lay changed in plain view, and no card was found
        self._busy_at = 0.0  # when a hand was last at the pile, or anything moved on it
        self._named_at = -np.inf  # when a look last found a face
        self._head_at = -np.inf  # when a head was last over it
        self._touched = False  # by a hand, since it was last read
        self._was_lost = False  # what hid it has become part of the table at rest
        self._passed_over = False  # the top card was covered before it became part of the table at rest
        self._covered_at: float | None = None  # when a head came over it, since it was last read
        self._head = np.zeros_like(self._view.inside)  # while that is there
        self._glimpses = Glimpses(first)
        self._draw_pile = np.zeros_like(self._view.inside)
        self._place_zone()

    @property
    def unexplained(self) -> np.ndarray:
        """Where a change must not become part of the table before it is read."""
        return (self._zone & ~self._hands.cover) | self._head if self.state is PileState.CHANGED else self._head

    @property
    def is_covered(self) -> bool:
        return bool(self._head.any())

    @property
    def landed_at(self) -> float:
        """Of the latest card, though a hand may still be on it. An arm across the top card makes that seem new."""
        return self.offer.at if self.offer and self.pile.other_faces(self.offer.card) > SOME_FACE else self._read_at

    def awaited_since(self, at: float) -> float:
        """When a card may have come that a head still hides. Without one, `at`."""
        if self._covered_at is None:
            return at
        start = max(self.since, at - self._config.longest_cover)
        times = (
            [self.offer.at]
            if self.offer
            else [time - AFTER for _, time in self._owners.visits(self.pile.top.corners, start, at)]
        )
        return max(min(times, default=at), start)

    def overdue(self, at: float) -> float:
        """By how many seconds a change has outlasted any move, with no face to be seen in it."""
        waited = at - max(self.since, self._named_at, self._head_at) if self.state is PileState.CHANGED else 0
        return max(0.0, waited - self._config.settle_hand)

    def keep_off(self, draw_pile: np.ndarray) -> None:
        self._draw_pile = self._view.mask(draw_pile, IN_THE_WAY)
        self._place_zone()

    def see(self, frame: Frame, picture: Picture) -> list[PileEvent]:
        at_pile = [hand for hand in self._hands.reaching if outside(hand.arm.tip, self.pile.top.corners) < AT_PILE]
        self._touched |= bool(at_pile)
        if self._waits_for_head(frame):
            return []
        change = ((frame.solid & self._zone) | (frame.changed & self._top)) & ~self._arms()
        as_it_was = not (self._touched or self._offer_shows(frame)) and area(change & ~self._idle_hands(frame)) < SLIVER
        if as_it_was and self.state is not PileState.UNREADABLE:
            self._start_afresh(PileState.KNOWN)
            return []
        if self.state is PileState.KNOWN or (self.state is PileState.UNREADABLE and at_pile):
            self.state, self.since, self._busy_at = PileState.CHANGED, frame.at, frame.at
        in_the_way = area(self._hands.cover & frame.solid & self._close) > 2 * SLIVER
        if in_the_way or area(frame.moving & self._close) > 2 * SLIVER:
            self._busy_at = frame.at
        elif self._only_slid(frame, change):
            self._give_up(frame, gone=self._unread_at > self._read_at and self._top_is_gone(frame))
            return []
        if (place := self._worth_a_look(frame, change)) is None:
            self._read_in_hand(frame, picture)
            return []
        self._looked, self._looked_at = frame.picture, frame.at
        return self._look(frame, picture, place)

    def _waits_for_head(self, frame: Frame) -> bool:
        """A head over the pile is waited out, so that the table is then compared with how it was before."""
        began = frame.at if self._covered_at is None else self._covered_at
        leaving = self.is_covered and min(area(frame.bulk & self._zone), area(frame.moving & self._zone)) > COVERED
        self._head = np.zeros_like(self._zone)
        if not (leaving or area(frame.bulk & self._top) > COVERED) or frame.at > began + self._config.longest_cover:
            return False
        if self.state is PileState.KNOWN:
            self.state, self.since = PileState.CHANGED, frame.at
        self._covered_at, self._head, self._head_at, self._busy_at = began, frame.bulk, frame.at, frame.at
        return True

    def _offer_shows(self, frame: Frame) -> bool:
        return self.offer is not None and bool(frame.changed[self._view.mask(self.offer.card.corners)].mean() > 0.5)

    def _arms(self) -> np.ndarray:
        """Where there is surely only arm. Of one that ends at the pile, the last stretch may be a card."""
        arms = np.zeros_like(self._zone)
        for arm in (hand.arm for hand in self._hands.reaching):
            laying = (self._zone & self._view.disc(arm.tip, FINGERTIP)).any()
            arms |= self._hands.place(
                replace(arm, tip=arm.back(min(CARRIED, arm.length - FINGERTIP))) if laying else arm
            )
        return arms

    def _idle_hands(self, frame: Frame) -> np.ndarray:
        """Where a hand waits beside the pile, and has been seen to hold no card."""
        if self.state is not PileState.KNOWN or not self._hands.reaching:
            return np.zeros_like(self._zone)
        return self._hands.cover & ~self._top & ~self._scene.differs(frame.picture, self._looked, 2)

    def _worth_a_look(self, frame: Frame, change: np.ndarray) -> np.ndarray | None:
        """Where to look, if anywhere: a card-sized place that is new and lies still, or the pile when all is calm."""
        offer = self.offer
        if offer and offer.held and not self._held(offer.card, frame) and self._lies_still(offer.card, frame):
            self.offer = replace(offer, held=False)
            return offer.card.centre
        # Something restless that stays at the pile, such as a fan, must not keep the detector running.
        if frame.at - self._looked_at < min(self.overdue(frame.at) / 3, self._config.patience):
            return None
        still = change & ~frame.moving
        novel = still & (difference(frame.picture, self._looked) > self._scene.limit)
        calm_for = frame.at - self._busy_at
        due = calm_for > 0 and (
            self._looked_at <= self._busy_at or frame.at - self._looked_at > max(LOOK_GAP, calm_for / 2)
        )
        if not due and area(novel) < WORTH_A_LOOK:
            return None
        weight = cv2.GaussianBlur(cv2.blur((still if due else novel).astype(np.float32), (CARD, CARD)), (9, 9), 0)
        _, most, _, peak = cv2.minMaxLoc(weight)
        top = self.pile.top.centre
        if most < WORTH_A_LOOK / 2:
            return top if due else None
        # On the pile itself, the old top card must stay in view as well.
        return (top + peak) / 2 if apart(top, np.array(peak)) < ONE_LOOK else np.array(peak)

    def _look(self, frame: Frame, picture: Picture, place: np.ndarray) -> list[PileEvent]:
        calm_for = frame.at - self._busy_at
        hidden = self._hidden(frame)
        cards = self._reader.near(picture, place, frame, hidden)
        self._glimpses.note(cards, self.pile)
        if calm_for > 0 and not any(card.naming.name or card.fingers for card in cards):
            cards += self._reader.guessed(
                picture, self.pile.top.corners, frame.solid & self._zone & ~hidden, frame, hidden
            )
        cards = [card for card in cards if self._may_be_top(card, frame)]
        if not cards:
            if calm_for > 0 and self._top_is_gone(frame):
                self._unread_at = frame.at
            if calm_for > self._config.patience:
                self._give_up(frame, self._top_is_gone(frame))
            return []
        seen = min(
            cards, key=lambda card: (card.naming.name is None, self.pile.knows(card), same_face(self.pile.top, card))
        )
        if seen.naming.name:
            self._named_at = frame.at
        if self.pile.knows(seen) and self._is_laying_beside(seen, frame):
            return []
        held = seen.fingers or self._held(seen, frame) or not self._lies_still(seen, frame)
        as_it_lies, seen = seen, self._glimpses.surest(seen)
        # A card that cannot be named gets a few more looks, while the camera's focus and compression catch up.
        if not held and (seen.naming.name or calm_for > NAMING or self.pile.knows(seen)):
            self._glimpses.note_lying(as_it_lies)
            self._reader.keep_view(as_it_lies)
            return self._explain(seen, frame)
        if self.pile.knows(seen):
            self.offer = None
            return []
        if events := self._covered_offer(seen):
            seen = replace(seen, before=self.pile.top.after)
        self.offer = Offer(seen, min(self._landed_at(seen), self.offer.at if self.offer else frame.at), held)
        return events

    def _read_in_hand(self, frame: Frame, picture: Picture) -> None:
        """Where cards are hard to read on the pile, as under a lamp's reflection, they are read on their way to it."""
        for arm in (hand.arm for hand in self._hands.reaching if holds(self._zone, hand.arm.tip)):
            if self._glimpses.are_wanted:
                self._glimpses.note(self._reader.near(picture, arm.end, frame, frame.moving), self.pile)

    def _is_laying_beside(self, card: SeenCard, frame: Frame) -> bool:
        """Whether a hand has just come to another part of the pile, so that seeing this card settles nothing."""
        tips = [hand.arm.tip for hand in self._hands.reaching if outside(hand.arm.tip, card.corners) > 0]
        fresh = frame.at < self.since + self._config.longest_wait / 2
        return fresh and any(self._zone[self._view.disc(tip, OUTLINE)].any() for tip in tips)

    def _may_be_top(self, card: SeenCard, frame: Frame) -> bool:
        if card.naming.name == BACK or not self._zone[self._view.disc(card.centre, FINGERTIP)].any():
            return False
        if self.pile.knows(card) or quads.overlap(card.corners, self.pile.top.corners) > OVERLAPS:
            return bool(card.naming.name) or self._is_another_card(card, frame)
        # Beside the pile, a card that has lain there all along is no news, also if it was pushed along with the pile.
        place = self._view.mask(card.corners)
        if self.pile.is_stray(card):
            return False
        if self._top_is_gone(frame, self._view.mask(card.corners, FINGERTIP)) and not self._touches(card):
            return False
        if card.naming.name and self.pile.covers_another(card):
            return True
        stark = bool(self._scene.differs(frame.picture, card.before, 2)[place].mean() >= STARK)
        if stark and frame.changed[place].mean() > NEW_CARD and (card.naming.name or self._on_bare_table(card)):
            return True
        # On an earlier card of the same paper only the print is new, and faintly so if their colour is the same.
        new_print = card.naming.name and not card.fingers and (frame.changed & ~card.hidden)[place].mean() > NEW_PRINT
        return bool(new_print and (stark or self._touches(card)))

    def _touches(self, card: SeenCard) -> list[float]:
        """When fingertips were on the card's place, since the pile last lay as it was known."""
        poses = [pose for hand in self._hands.recent for pose in hand.between(self.since, np.inf)]
        return [pose.at for pose in poses if outside(pose.arm.tip, card.corners) < FINGERTIP]

    def _on_bare_table(self, card: SeenCard) -> bool:
        """Whether nothing with an outline lay in the card's place, such as another heap of cards."""
        place = self._view.mask(card.corners, OUTLINE) & ~self._near
        then, now = (
            brightest(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, SQUARE)) for each in (card.before, card.after)
        )
        return bool(then[place].sum() < 0.5 * now[place].sum())

    def _is_another_card(self, card: SeenCard, frame: Frame) -> bool:
        """A card with no name may be the top card under a cup or out of focus, so it must be a change in itself."""
        if self._held(card, frame):
            return False
        if self.pile.knows(card):
            return True
        moved = quads.shift(self.pile.top.corners, card.corners) > self._config.slide
        if self.pile.other_faces(card) > SOME_FACE and (moved or self._top_is_gone(frame)):
            return True
        place = self._view.mask(card.corners)
        blurred = [cv2.GaussianBlur(each, (0, 0), 1.5) for each in (frame.picture, self._scene.rest)]
        if (
            not self._touched
            or self.pile.strange(card) > OTHER_PILE / 2
            or self._scene.differs(*blurred)[place].mean() < NEW_RIDDLE
        ):
            return False
        # Just where the old card lay, only other ink on the same paper is a card.
        in_place = quads.shift(self.pile.top.corners, card.corners) < self._config.slide / 2
        return not in_place or self._scene.differs(frame.picture, self._scene.rest, CARD // 8)[place].mean() < NEW_PRINT

    def _explain(self, seen: SeenCard, frame: Frame) -> list[PileEvent]:
        events = self._covered_offer(seen)
        at = self.offer.at if self.offer else self._landed_at(seen)
        if self._passed_over or self._was_lost:
            seen = replace(seen, before=self.pile.top.after)
        old, bringers = self.pile.top, self._bringers(seen, at)
        unseen_from = None if events else self._earlier_visit(at)
        if self._covered_at is not None and at >= self._covered_at and not bringers.came:
            unseen_from, bringers = self.since, replace(bringers, weights={})
        taken = self._owners.taken(old.corners, self._palette(old), self.since) if bringers.brought < 0 else 0
        explanation = self.pile.explain(seen, bringers.brought, taken)
        card = {Change.TAKEN_BACK: old, Change.LAID: seen}.get(explanation.change, self.pile.top)
        if explanation.change in (Change.TAKEN_BACK, Change.UNCOVERED):
            at = self._landed_at(replace(seen, corners=old.corners))
            bringers = self._bringers(old, at)
        if explanation.change is Change.LAID and seen.naming.name and not same_face(old, seen):
            self._owners.learn(bringers)
        if explanation.change is not Change.NONE:
            self._read_at = at
        if self._passed_over and explanation.change is Change.LAID:
            explanation = replace(explanation, beneath=0)
        # When the pile has been pushed along, so have the cards that lie beside it.
        pushed = explanation.change is Change.NONE and apart(old.centre, self.pile.top.centre) > SHOVE
        read = self._view.inside if pushed else self._near | self._around(seen)
        self._scene.accept(frame, self._view.mask(seen.corners, 0.03) | (read & ~seen.hidden))
        self._start_afresh(PileState.KNOWN)
        self._place_zone()
        if explanation.change is Change.NONE and (old.naming.name or not self.pile.top.naming.name):
            return events
        return [*events, PileEvent(explanation, card, at, bringers, unseen_from)]

    def _covered_offer(self, seen: SeenCard) -> list[PileEvent]:
        """A card that was never seen free of its hand was laid all the same, if it shows under the next one."""
        offer = self.offer
        if offer is None or _same_card(offer.card, seen):
            return []
        if self._landed_at(seen) < offer.at + QUICKEST:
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
        self._read_at, self._passed_over = offer.at, True
        return [PileEvent(Explanation(Change.LAID, sure), offer.card, offer.at, bringers)]

    def _earlier_visit(self, at: float) -> float | None:
        """When the pile changed, or a hand stopped on it and left again, before `at` and with no card read."""
        if self.since < self._unread_at < at:
            return self.since
        for hand in self._hands.recent:
            poses = hand.between(max(self.since, self._read_at + BEFORE), at - AFTER)
            on_pile = [outside(pose.arm.tip, self.pile.top.corners) < 0 for pose in poses]
            for index in range(1, len(poses)):
                stopped = on_pile[index] and speed(poses[index - 1], poses[index]) < self._config.stopped
                if stopped and not all(on_pile[index:]):
                    return poses[index - 1].at
        return None

    def _only_slid(self, frame: Frame, change: np.ndarray) -> bool:
        new = self._scene.differs(frame.picture, self._scene.rest) & (self._top | change)
        return self.state is PileState.CHANGED and area(new) < SLIVER / 4

    def _top_is_gone(self, frame: Frame, under: np.ndarray | None = None) -> bool:
        """`under` is where it may lie under another card."""
        place = self._top if under is None else self._top & ~under
        return area(self._scene.differs(frame.picture, self.pile.top.after, 2) & place) > GONE

    def _give_up(self, frame: Frame, gone: bool) -> None:
        self._start_afresh(PileState.UNREADABLE if gone else PileState.KNOWN)
        self._scene.accept(frame, self._zone & ~self._hidden(frame))

    def _start_afresh(self, state: PileState) -> None:
        self.state, self.offer, self._covered_at = state, None, None
        self._glimpses.forget()
        self._touched, self._passed_over, self._was_lost = False, False, state is PileState.UNREADABLE

    def _held(self, card: SeenCard, frame: Frame) -> bool:
        """Whether an arm that ends on the card touches its edge."""
        rim = self._view.mask(card.corners, AT_PILE) & ~self._view.mask(card.corners, FINGERTIP) & frame.solid
        holders = [hand for hand in self._hands.reaching if outside(hand.arm.tip, card.corners) < HOLDING]
        return any(area(rim & self._hands.place(hand.arm)) > 2 * SLIVER for hand in holders)

    def _lies_still(self, card: SeenCard, frame: Frame) -> bool:
        """A hand that has just left has uncovered some of the card, but a card that moves changes all over."""
        place = self._view.mask(card.corners, -0.02)
        return bool(place.any() and frame.moving[place].mean() < RESTLESS)

    def _hidden(self, frame: Frame) -> np.ndarray:
        """Hands, with their shadows, and whatever else moves."""
        shadow = cv2.dilate(frame.bulk.view(np.uint8), SQUARE, iterations=CARD // 3).view(bool)
        restless = (self._hands.cover & frame.changed) | frame.moving | shadow
        return cv2.dilate(restless.view(np.uint8), FINGER, iterations=2).view(bool)

    def _landed_at(self, card: SeenCard) -> float:
        shown = self._shown_at(card)
        if self._covered_at is None or shown < self._covered_at:
            return shown
        start = max(self.since, self._read_at + QUICKEST)
        hidden = [frame for frame in self._scene.history if start <= frame.at < shown]
        return (self._owners.arrival(card.corners, self._palette(card), hidden) if hidden else None) or shown

    def _shown_at(self, card: SeenCard) -> float:
        """The time since which a good part of the card's place has looked as it does now."""
        past = [frame for frame in self._scene.history if frame.at > self._read_at and frame.at >= self.since]
        new = self._view.mask(card.corners) & self._scene.differs(card.after, card.before)
        if area(new) > SLIVER:
            for frame in past:
                if (difference(frame.picture, card.after)[new] < 1.5 * self._scene.limit[new]).mean() > 0.5:
                    return frame.at
        return max(min(self._touches(card), default=self._scene.history[-1].at), self._read_at)

    def _bringers(self, card: SeenCard, at: float) -> Bringers:
        return self._owners.bringers(card.corners, self._palette(card), at, self._read_at, self._scene.history)

    def _palette(self, card: SeenCard) -> Palette:
        piles = self._view.mask(card.corners, OUTLINE) | self._top | self._draw_pile
        return Palette(self._view, card.after, card.corners, piles)

    def _around(self, card: SeenCard) -> np.ndarray:
        return self._view.mask(card.corners, AROUND) & ~self._draw_pile

    def _place_zone(self) -> None:
        top, radius = self.pile.top, self._config.pile_radius
        self._top, self._close = self._view.mask(top.corners), self._view.mask(top.corners, IN_THE_WAY)
        self._near = self._around(top)
        self._zone = (self._view.stroke(top.centre, self.pile.centre, 2 * radius) & ~self._draw_pile) | self._top


def _same_card(first: SeenCard, second: SeenCard) -> bool:
    """Whether two sights in a row show one card. Fingers may have kept the first from being named right."""
    unsure = not first.naming.name or (first.fingers and first.naming.confidence < 0.9)
    return same_face(first, second) or (unsure and quads.shift(first.corners, second.corners) < OUTLINE)
