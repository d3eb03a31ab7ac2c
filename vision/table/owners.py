"""Whose move it was. A card belongs to the hand that came with its colours and ended where it lies."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import dropwhile, pairwise

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.config import MEMORY
from cocotaki.vision.table.hands import AFTER, COMING, LAYING, Hand, Hands, Pose
from cocotaki.vision.table.palette import NOTHING, SHOWS, Palette
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.reach import Reach
from cocotaki.vision.table.scene import Frame
from cocotaki.vision.table.seats import FAR_HAND, Arms, Seating
from cocotaki.vision.table.top_view import AROUND, FINGERTIP, GOOD_PART, HAND, TopView, apart, area, outside

STAYS = 4  # frames over which a hand is judged. More is steadier, and takes in the hand's way
SLOW = 0.1  # seconds between frames, from which on a hand's way may fall between them
# Weights of a hand, against 1 for one that put the card down in plain view: the least that is worth its time, one
# that the card flew from, and a flight with no hand. Higher last two favour a throw over a passing hand.
UNSEEN, THROWER, UNSEEN_THROWER = 1e-9, 0.05, 0.002
# So much less weighs a hand that has not left its place, or came empty. Lower is surer, and oftener wrong.
UNLIKELY = 0.1
# What a hand carried counts for this much if it was not at the card. Higher believes in more tosses.
TOSSED = 0.3
# At first, so small a share of cards is taken to come without showing. More believes an empty hand's card.
FEW_HIDDEN = 0.02
LONGEST_THROW = 2.0  # card heights. Further dates a hidden card by a hand that only passed
# The log likelihood ratio that a card came or went with a hand that plainly showed it, and when there was no such hand.
# Larger ones let the hands outweigh what the pile shows.
IN_HAND, NO_HAND = 4, -2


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
        self.latest: deque[Arms] = deque(maxlen=MEMORY)
        self._came_hidden: deque[bool] = deque(maxlen=MEMORY)

    def bringers(
        self, corners: np.ndarray, palette: Palette, at: float, since: float = -np.inf, history: Iterable[Frame] = ()
    ) -> Bringers:
        """The hands that may have brought the card which landed at this place and time.

        The card before it landed at `since`. What that one's hand carried until then has been accounted for.
        """
        weights, most, shown, frames = {}, 0.0, 0.0, 0
        for hand in self._hands.recent:
            poses = hand.between(at - COMING, at + AFTER)
            # A hand that stays at the card counts for more than one that passes.
            nearness = sum(sorted(_nearness(pose.arm, corners, pose.at - at) for pose in poses)[-STAYS:]) / STAYS
            nearness *= 1 if hand.set_out else UNLIKELY
            if nearness**2 > UNSEEN:
                laid_one = any(
                    outside(pose.arm.end, corners) < FINGERTIP for pose in hand.between(since, since + AFTER)
                )
                coming = palette.shares(hand.between(max(at - COMING, since if laid_one else -np.inf), at))
                going = palette.shares(hand.between(at, np.inf)[-STAYS:])
                load = max(coming, default=0) - float(np.median(going or [0]))
                weights[hand] = nearness**2 * float(np.interp(load, [0, SHOWS], [UNLIKELY, 1]))
                most = max(most, load if nearness**2 > FAR_HAND else load * TOSSED * hand.set_out)
                shown = max([shown, *coming])
                frames = max(frames, len(coming) if nearness**2 > FAR_HAND else 0)
        lately = [frame for frame in history if at - LAYING < frame.at <= at]
        flight = _flight(corners, palette, [frame for frame in lately if since + AFTER < frame.at < at])
        if flight and max(weights.values(), default=0) < THROWER:
            weights |= {hand: THROWER for hand in self._hands.recent if _held_it(hand, flight)}
            return Bringers(weights, IN_HAND, None, True, flight[0][1])
        hidden = math.log((sum(self._came_hidden) + FEW_HIDDEN) / (len(self._came_hidden) + 1))
        unshown = np.interp(frames, [0, 2], [max(NO_HAND, hidden), hidden])
        brought = float(np.interp(most, [NOTHING, SHOWS / 2, SHOWS], [unshown, 0, IN_HAND]))
        # A slow camera may have no frame of a hand's way, so that its being at the card must do.
        is_slow = all(later.at - one.at > SLOW for one, later in pairwise(lately))
        came = frames > 0 or most > NOTHING or (is_slow and max(weights.values(), default=0) > FAR_HAND)
        return Bringers(weights, brought, shown < NOTHING if frames >= 2 else None, came)

    def visits(self, corners: np.ndarray, start: float, end: float) -> list[tuple[Hand, float]]:
        """The hands that came near enough to lay or throw a card there, and when each was last at its nearest."""
        visits = []
        for hand in (hand for hand in self._hands.recent if hand.set_out):
            gaps = {pose.at: max(0, outside(pose.arm.end, corners)) for pose in hand.between(start, end)}
            if (least := min(gaps.values(), default=np.inf)) < LONGEST_THROW:
                visits.append((hand, max(at for at, gap in gaps.items() if gap < least + FINGERTIP)))
        return visits

    def arrival(self, corners: np.ndarray, palette: Palette, frames: list[Frame]) -> float | None:
        """When a card came whose landing was hidden: when it last flew, or a hand that may have held it came."""
        latest, is_its = -np.inf, False
        for hand, at in self.visits(corners, frames[0].at, frames[-1].at):
            shares = palette.shares(hand.between(at - COMING, at))
            showed = max(shares, default=0) > NOTHING
            if at > latest and (showed or _touches(hand, at, corners)):
                # A hand that came without its colours may have brought a card that lies under it by now.
                latest, is_its = at, showed or not shares
        start = latest if is_its else latest - COMING
        sightings = ((frame, palette.sighting(frame)) for frame in reversed(frames) if frame.at > start)
        # At the very end it only comes out from under what hid it.
        for frame, place in dropwhile(lambda sighting: sighting[1] is not None, sightings):
            if place is None or outside(place, corners) > LONGEST_THROW:
                continue
            if area(frame.moving & self._view.disc(place, HAND)) > GOOD_PART:
                return frame.at
        return latest if is_its else None

    def learn(self, bringers: Bringers) -> None:
        """From a card that surely came. Some players turn theirs over at the last moment, and so seem to bring none."""
        if bringers.looked_empty is not None:
            self._came_hidden.append(bringers.looked_empty)

    def taken(self, corners: np.ndarray, palette: Palette, since: float) -> float:
        """The log likelihood ratio that a hand has been at this card since then, and has left with it."""
        evidence = []
        for hand in self._hands.recent:
            there = [pose.at for pose in hand.between(since, np.inf) if outside(pose.arm.end, corners) < FINGERTIP]
            if there:
                coming = palette.shares(hand.between(there[0] - COMING, there[0]))
                going = palette.shares(hand.between(there[0], np.inf)[-STAYS:])
                gain = going[-1] - float(np.median(coming or [0])) if going else None
                evidence.append(
                    0 if gain is None else float(np.interp(gain, [NOTHING, SHOWS / 2, SHOWS], [NO_HAND, 0, IN_HAND]))
                )
        return max(evidence, default=NO_HAND)

    def of_hand(self, hand: Hand, pile: np.ndarray, pose: Pose) -> Odds:
        """By its reach to this pose. Seats have their bearings from `pile`, the middle of the discard pile."""
        reach = Reach.of(hand, pose.at, self._view, pile, pose.arm.end)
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
    return sightings if len(sightings) > 1 and distances[0] - distances[-1] > AROUND else []


def _touches(hand: Hand, at: float, corners: np.ndarray) -> bool:
    """Not if it was never more than a silhouette, which a head that leaves has too."""
    is_hand = any(pose.arm.fingertips is not None for pose in hand.poses)
    return is_hand and outside(hand.between(at, at)[0].arm.end, corners) < AROUND


def _held_it(hand: Hand, flight: list[tuple[float, np.ndarray]]) -> bool:
    return any(apart(pose.arm.end, place) < HAND for at, place in flight for pose in hand.between(at, at))


def _nearness(arm: Arm, corners: np.ndarray, seconds: float) -> float:
    """It has a long tail, since a tossed card leaves its hand far from the pile and long before it lands."""
    gap = max(0.0, outside(arm.end, corners)) + abs(seconds)
    return (1 + (gap / AROUND) ** 2) ** -2
