"""Whose move it was. A card belongs to the hand that came with its colours and ended where it lies."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.hands import Hand, Hands
from cocotaki.vision.table.palette import GOOD_PART, Palette
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.reach import Reach
from cocotaki.vision.table.scene import Frame
from cocotaki.vision.table.seats import Arms, Seating
from cocotaki.vision.table.top_view import TopView, apart, area, outside

# Seconds before and after a landing in which the hand that brought the card is near it.
BEFORE, AFTER = 0.7, 0.15
STAYS = 4  # frames
SLOW = 0.1  # seconds between frames
# The least weight of a hand that counts, against 1 for one that put the card down in plain view.
UNSEEN = 1e-9
# The weight of one that has not left its place.
FIDGET = 0.1
# And of one that the detector did not see.
SILHOUETTE_ALONE = 0.6
# A hand of less weight than this was not at the card. What it carried counts for less, since it must have been tossed.
AT_CARD, TOSSED = 0.02, 0.3
# Less of a card than this in a hand is nothing. At first, so small a share of cards is taken to come without showing.
NOTHING, FEW_HIDDEN = 0.05, 0.02
WHOLE_CARD = 0.22  # and fingers may leave no more of one than this
LONGEST_THROW = 2.0  # card heights
# A thrown card is looked for in so many seconds before it lands. It must come nearer by so many card heights, and was
# in a hand that was within so many.
FLIGHT, FLOWN, IN_HAND = 0.5, 0.4, 0.6
# The weight of the hand that it flew from, and of the flight alone.
THROWER, UNSEEN_THROWER = 0.05, 0.002
# The log likelihood ratio that a card came, when it was seen on its way there, and when not even a hand was.
SEEN_COMING, NO_HAND = 4, -2
# And that a card went, when the hand left empty, or no fingertips came within so many card heights of it.
LEFT_LYING, TOUCHING = -3, 0.2


@dataclass(frozen=True, slots=True)
class Bringers:
    weights: dict[Hand, float]
    brought: float  # the log likelihood ratio that any of them came with such a card
    looked_empty: bool | None  # on their way there, if that was seen
    came: bool  # a hand or the card was seen on its way there
    flew_from: np.ndarray | None = None


class Owners:
    def __init__(self, view: TopView, hands: Hands, seats: Mapping[str, float], postures: Postures) -> None:
        self._view, self._hands, self._seats, self._postures = view, hands, seats, postures
        self._seating = Seating()
        self.latest: deque[Arms] = deque(maxlen=8)
        self._came_hidden: deque[bool] = deque(maxlen=12)

    def bringers(
        self, corners: np.ndarray, palette: Palette, at: float, since: float = -np.inf, history: Iterable[Frame] = ()
    ) -> Bringers:
        """The hands that may have brought the card which landed at this place and time.

        The card before it landed at `since`. What that one's hand carried until then has been accounted for.
        """
        weights, most, shown, frames = {}, 0.0, 0.0, 0
        for hand in self._hands.recent:
            poses = hand.between(at - BEFORE, at + AFTER)
            # A hand that stays at the card counts for more than one that passes.
            nearness = sum(sorted(_nearness(pose.arm, corners, pose.at - at) for pose in poses)[-STAYS:]) / STAYS
            nearness *= 1 if hand.set_out else FIDGET
            if nearness**2 > UNSEEN:
                laid_one = any(outside(pose.arm.end, corners) < TOUCHING for pose in hand.between(since, since + AFTER))
                coming = palette.shares(hand.between(max(at - BEFORE, since if laid_one else -np.inf), at))
                going = palette.shares(hand.between(at, np.inf)[-4:])
                load = max(coming, default=0) - float(np.median(going or [0]))
                weights[hand] = nearness**2 * float(np.interp(load, [0, 0.2], [0.1, 1]))
                most = max(most, load if nearness > AT_CARD else load * TOSSED * hand.set_out)
                shown = max([shown, *coming])
                frames = max(frames, len(coming) if nearness > AT_CARD else 0)
        lately = [frame for frame in history if at - FLIGHT < frame.at <= at]
        flight = _flight(corners, palette, [frame for frame in lately if since + AFTER < frame.at < at])
        if flight and max(weights.values(), default=0) < THROWER:
            weights |= {hand: THROWER for hand in self._hands.recent if _held_it(hand, flight)}
            return Bringers(weights, SEEN_COMING, None, True, flight[0][1])
        hidden = math.log((sum(self._came_hidden) + FEW_HIDDEN) / (len(self._came_hidden) + 1))
        unshown = np.interp(frames, [0, 2], [max(NO_HAND, hidden), hidden])
        brought = float(np.interp(most, [NOTHING, WHOLE_CARD / 2, WHOLE_CARD], [unshown, 0, SEEN_COMING]))
        # A slow camera may have no frame of a hand's way, so that its being at the card must do.
        is_slow = all(later.at - one.at > SLOW for one, later in pairwise(lately))
        came = frames > 0 or most > NOTHING or (is_slow and max(weights.values(), default=0) > AT_CARD**2)
        return Bringers(weights, brought, shown < NOTHING if frames >= 2 else None, came)

    def visits(self, corners: np.ndarray, start: float, end: float) -> list[tuple[Hand, float]]:
        """The hands that came near enough to lay or throw a card there, and when each was last at its nearest."""
        visits = []
        for hand in (hand for hand in self._hands.recent if hand.set_out):
            gaps = {pose.at: max(0, outside(pose.arm.end, corners)) for pose in hand.between(start, end)}
            if (least := min(gaps.values(), default=np.inf)) < LONGEST_THROW:
                visits.append((hand, max(at for at, gap in gaps.items() if gap < least + TOUCHING / 2)))
        return visits

    def arrival(self, corners: np.ndarray, palette: Palette, frames: list[Frame]) -> float | None:
        """When a card came whose landing was hidden: when it last flew, or a hand showed it or was at its place."""
        times = [
            at
            for hand, at in self.visits(corners, frames[0].at, frames[-1].at)
            if outside(hand.between(at, at)[0].arm.end, corners) < TOUCHING
            or max(palette.shares(hand.between(at - BEFORE, at)), default=0) > NOTHING
        ]
        for frame in reversed(frames):
            if frame.at <= max(times, default=-np.inf):
                break
            if area(frame.moving) > GOOD_PART and (place := palette.sighting(frame)) is not None:
                flies = area(frame.moving & self._view.disc(place, 0.5)) > GOOD_PART
                if flies and outside(place, corners) < LONGEST_THROW:
                    return frame.at
        return max(times, default=None)

    def learn(self, bringers: Bringers) -> None:
        """From a card that surely came. Some players turn theirs over at the last moment, and so seem to bring none."""
        if bringers.looked_empty is not None:
            self._came_hidden.append(bringers.looked_empty)

    def taken(self, corners: np.ndarray, palette: Palette, since: float) -> float:
        """The log likelihood ratio that a hand has been at this card since then, and has left with it."""
        evidence = []
        for hand in self._hands.recent:
            there = [pose.at for pose in hand.between(since, np.inf) if outside(pose.arm.end, corners) < TOUCHING]
            if there:
                coming = palette.shares(hand.between(there[0] - BEFORE, there[0]))
                going = palette.shares(hand.between(there[0], np.inf)[-3:])
                gain = going[-1] - float(np.median(coming or [0])) if going else None
                evidence.append(0 if gain is None else float(np.interp(gain, [0.02, 0.1, 0.35], [LEFT_LYING, 0, 5])))
        return max(evidence, default=LEFT_LYING)

    def of_hand(self, hand: Hand, pile: np.ndarray) -> Odds:
        """As far as can be told so far. Seats have their bearings from `pile`, the middle of the discard pile."""
        reach = Reach.of(hand, hand.poses[-1].at, self._view, pile, hand.arm.end)
        return self._seating.odds(reach, self._view.squeeze, self._seats, self._postures)

    def of_move(
        self,
        weights: Mapping[Hand, float],
        at: float,
        pile: np.ndarray,
        place: np.ndarray,
        flew_from: np.ndarray | None = None,
    ) -> Odds:
        """Who made a move, by the weight of each hand that may have. A flight stands in for an unseen hand."""
        hands = [
            (weight, Reach.of(hand, at, self._view, pile, place)) for hand, weight in weights.items() if hand.poses
        ]
        if flew_from is not None:
            hands.append((UNSEEN_THROWER, Reach.of_flight(self._view, flew_from, pile)))
        self.latest.append(arms := Arms(at, self._view.squeeze, hands))
        return self._seating.of_move(arms, self._seats, self._postures)


def _flight(corners: np.ndarray, palette: Palette, frames: list[Frame]) -> list[tuple[float, np.ndarray]]:
    """When and where the card was seen on its way to `corners`. What does not come nearer is something else."""
    sightings = [(frame.at, place) for frame in frames if (place := palette.sighting(frame)) is not None]
    distances = [apart(place, corners.mean(0)) for _, place in sightings]
    return sightings if len(sightings) > 1 and distances[0] - distances[-1] > FLOWN else []


def _held_it(hand: Hand, flight: list[tuple[float, np.ndarray]]) -> bool:
    return any(apart(pose.arm.end, place) < IN_HAND for at, place in flight for pose in hand.between(at, at))


def _nearness(arm: Arm, corners: np.ndarray, seconds: float) -> float:
    """It has a long tail, since a tossed card leaves its hand far from the pile and long before it lands."""
    gap = max(0.0, outside(arm.end, corners)) + abs(seconds)
    return (1 + (gap / 0.3) ** 2) ** -2 * (SILHOUETTE_ALONE if arm.fingertips is None else 1)
