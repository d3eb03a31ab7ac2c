"""Whose move it was. A card belongs to the hand that came with its colours and ended where it lies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import quads
from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.hands import Hand, Hands
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.seats import seat_odds, shoulder_bearing
from cocotaki.vision.table.top_view import TopView, apart, outside

# Seconds before and after a landing in which the hand that brought the card is near it.
BEFORE, AFTER = 0.7, 0.15
STAYS = 4  # frames
# Seconds around a move from which its arm's direction is taken.
AROUND = 0.5
# The weight of a hand that was not seen at all, against 1 for one that put the card down in plain view.
UNSEEN = 1e-9
# And of one that has not left its place.
FIDGET = 0.1
# And of one that the detector did not see.
SILHOUETTE_ALONE = 0.6
# The weight of a card's path against the arm's direction, and by how many degrees an elbow may part the two.
PATH, MOST_BEND = 0.3, 45
# A hand of less weight than this was not at the card.
AT_CARD = 0.02


@dataclass(frozen=True, slots=True)
class Bringers:
    weights: dict[Hand, float]
    brought: float  # the log likelihood ratio that any of them came with such a card


class Owners:
    def __init__(self, view: TopView, hands: Hands, seats: Mapping[str, float]) -> None:
        self._view, self._hands, self._seats = view, hands, seats

    def bringers(self, corners: np.ndarray, palette: Palette, at: float) -> Bringers:
        """The hands that may have brought the card which landed at this place and time."""
        weights, most = {}, 0.0
        for hand in self._hands.recent:
            poses = hand.between(at - BEFORE, at + AFTER)
            # A hand that stays at the card counts for more than one that passes.
            nearness = sum(sorted(_nearness(pose.arm, corners, pose.at - at) for pose in poses)[-STAYS:]) / STAYS
            nearness *= 1 if hand.set_out else FIDGET
            if nearness**2 > UNSEEN:
                coming = palette.shares(hand.between(at - BEFORE, at))
                going = palette.shares(hand.between(at, np.inf)[-4:])
                load = max(coming, default=0) - float(np.median(going or [0]))
                weights[hand] = nearness**2 * float(np.interp(load, [0, 0.2], [0.1, 1]))
                most = max(most, load if nearness > AT_CARD else 0)
        return Bringers(weights, float(np.interp(most, [0.03, 0.22], [-3, 4])))

    def of_hand(self, hand: Hand, at: float, pile: np.ndarray, laying: bool = False) -> Odds:
        """Seats have their bearings from `pile`, the middle of the discard pile."""
        arms = [pose.arm for pose in hand.between(at - AROUND, at + AROUND) or hand.poses]
        if not arms:
            return {}
        bearing = shoulder_bearing(arms, self._view, pile)
        # A bent arm points past its seat, but a card comes straight from its owner's fan.
        if laying and apart(arms[0].tip, pile) > 1:
            came_from = quads.bearing(*self._view.to_picture(np.array([pile, arms[0].tip])))
            if abs(bend := (came_from - bearing + 180) % 360 - 180) < MOST_BEND:
                bearing += PATH * bend
        return seat_odds(bearing, self._seats)

    def of_card(self, bringers: Bringers, at: float, pile: np.ndarray) -> Odds:
        total = sum(bringers.weights.values()) + UNSEEN
        odds = dict.fromkeys(self._seats, 0.0)
        for hand, weight in bringers.weights.items():
            for seat, value in self.of_hand(hand, at, pile, laying=True).items():
                odds[seat] += value * weight / total
        return odds


def _nearness(arm: Arm, corners: np.ndarray, seconds: float) -> float:
    """It has a long tail, since a tossed card leaves its hand far from the pile and long before it lands."""
    gap = max(0.0, outside(arm.tip if arm.fingertips is None else arm.fingertips, corners)) + abs(seconds)
    return (1 + (gap / 0.3) ** 2) ** -2 * (SILHOUETTE_ALONE if arm.fingertips is None else 1)
