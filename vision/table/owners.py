"""Whose move it was. A card belongs to the hand that came with its colours and ended where it lies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.arms import Arm
from cocotaki.vision.table.hands import Hand, Hands
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.palms import find_hands
from cocotaki.vision.table.scene import Scene
from cocotaki.vision.table.seats import seat_odds, shoulder_bearing
from cocotaki.vision.table.top_view import outside

# Seconds before and after a landing in which the hand that brought the card is near it.
BEFORE, AFTER = 0.7, 0.15
# Seconds around a move from which its arm's direction is taken.
AROUND = 0.5
# The weight of a hand that was not seen at all, against 1 for one that put the card down in plain view.
UNSEEN = 1e-5
# Below this weight or this probability, the silhouettes are in doubt and the palm detector is asked.
PLAIN, BEYOND_DOUBT = 0.02, 0.97
# Degrees by which a palm's direction strays from its seat, since wrists bend.
PALM_STRAY = 25


@dataclass(frozen=True, slots=True)
class Bringers:
    weights: dict[Hand, float]
    brought: float  # the log likelihood ratio that any of them came with such a card


class Owners:
    def __init__(self, scene: Scene, hands: Hands, seats: Mapping[str, float]) -> None:
        self._scene, self._view, self._hands, self._seats = scene, scene.view, hands, seats

    def bringers(self, corners: np.ndarray, palette: Palette, at: float) -> Bringers:
        """The hands that may have brought the card which landed at this place and time."""
        weights, most = {}, 0.0
        for hand in self._hands.recent:
            poses = hand.between(at - BEFORE, at + AFTER)
            nearness = max((_nearness(pose.arm, corners, pose.at - at) for pose in poses), default=0)
            if nearness > UNSEEN:
                coming = palette.shares(hand.between(at - BEFORE, at))
                going = palette.shares(hand.between(at, np.inf)[-4:])
                load = max(coming, default=0) - float(np.median(going or [0]))
                weights[hand] = nearness * float(np.interp(load, [0, 0.2], [0.1, 1]))
                most = max(most, load if nearness > PLAIN else 0)
        return Bringers(weights, float(np.interp(most, [0.03, 0.22], [-3, 4])))

    def of_hand(self, hand: Hand, at: float, pile: np.ndarray) -> Odds:
        """Seats have their bearings from `pile`, the middle of the discard pile."""
        arms = [pose.arm for pose in hand.between(at - AROUND, at + AROUND) or hand.poses]
        return seat_odds(shoulder_bearing(arms, self._view, pile), self._seats) if arms else {}

    def of_card(self, bringers: Bringers, corners: np.ndarray, at: float, pile: np.ndarray) -> Odds:
        total = sum(bringers.weights.values()) + UNSEEN
        odds = _mixed([(weight / total, self.of_hand(hand, at, pile)) for hand, weight in bringers.weights.items()])
        if total > PLAIN and max(odds.values()) > BEYOND_DOUBT:
            return odds
        frame = min(self._scene.history, key=lambda frame: abs(frame.at - at))
        palms = [(_nearness(arm, corners), arm) for arm in find_hands(frame.picture, corners.mean(0))]
        if (found := sum(weight for weight, _ in palms)) < PLAIN:
            return odds
        bearings = [(weight, shoulder_bearing([arm], self._view, pile)) for weight, arm in palms]
        second = _mixed([(weight / found, seat_odds(bearing, self._seats, PALM_STRAY)) for weight, bearing in bearings])
        # Each of the two can be quite wrong, so neither may rule a seat out alone.
        both = {seat: (odds.get(seat, 0) + 0.1) * (second[seat] + 0.02) for seat in second}
        return {seat: value / sum(both.values()) for seat, value in both.items()}


def _nearness(arm: Arm, corners: np.ndarray, seconds: float = 0) -> float:
    """It has a long tail, since a tossed card leaves its hand far from the pile and long before it lands."""
    return float((1 + ((max(0.0, outside(arm.tip, corners)) + abs(seconds)) / 0.3) ** 2) ** -2)


def _mixed(parts: list[tuple[float, Odds]]) -> Odds:
    seats = {seat: None for _, odds in parts for seat in odds}
    return {seat: sum(weight * odds.get(seat, 0) for weight, odds in parts) for seat in seats}
