"""Finds a draw pile that does not show, as the place at which several players' hands stop while no card lands."""

from collections import deque
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.config import MEMORY, SightConfig
from cocotaki.vision.table.hands import LAYING, Hand, Hands, HandState, has_stopped
from cocotaki.vision.table.owners import Owners
from cocotaki.vision.table.top_view import AROUND, HAND, apart, outside

# Two stops are by two players if the odds that they are by one are lower. Higher finds the pile sooner at a large
# table, and takes one child's cup for it.
SAME_PLAYER = 0.1


class Stop(NamedTuple):
    place: np.ndarray
    seats: Odds

    def is_by_another(self, other: "Stop") -> bool:
        differ = sum(self.seats.values()) * sum(other.seats.values())
        return differ - sum(odds * other.seats.get(seat, 0) for seat, odds in self.seats.items()) > 1 - SAME_PLAYER


class Stops:
    """One child comes back to his own cards or his cup, but only the draw pile is everybody's."""

    def __init__(self, hands: Hands, owners: Owners, config: SightConfig) -> None:
        self._hands, self._owners, self._config = hands, owners, config
        self._asked: set[Hand] = set()
        self._stops: deque[Stop] = deque(maxlen=MEMORY)

    def shared(self, top: np.ndarray, landed_at: float) -> Stop | None:
        """The stop of a hand that has just left, if another player has stopped there too. `top` is the top card."""
        gone = [hand for hand in self._hands.recent if hand.set_out and hand.state is HandState.GONE]
        new, self._asked = [hand for hand in gone if hand not in self._asked], set(gone)
        for stop in filter(None, [self._stop_of(hand, top, landed_at) for hand in new]):
            self._stops.append(stop)
            there = [each for each in self._stops if apart(each.place, stop.place) < HAND]
            if any(map(stop.is_by_another, there)):
                return Stop(np.median([each.place for each in there], axis=0), stop.seats)
        return None

    def _stop_of(self, hand: Hand, top: np.ndarray, landed_at: float) -> Stop | None:
        """Where it lay still at its furthest, unless that was on the pile or it may have thrown a card."""
        steps = groupby(pairwise(hand.poses), lambda step: has_stopped(step[0], step[1], self._config))
        rests = [[pose for _, pose in run] for is_still, run in steps if is_still]
        if not rests or hand.between(landed_at - LAYING, landed_at + LAYING):
            return None
        rest = max(rests, key=lambda poses: poses[0].arm.length)
        place = np.median([pose.arm.end for pose in rest], axis=0).astype(np.float32)
        return Stop(place, self._owners.of_hand(hand, top.mean(0), rest[0])) if outside(place, top) > AROUND else None
