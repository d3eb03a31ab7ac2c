"""How each player reaches, learnt from the moves whose owner the referee is sure of.

A bent arm points far past its seat, but one child's arm points much the same way every time. So the density of a reach
is a sum of kernels on the seat's earlier ones. Those of the other seats stand in until it has some, as in a
hierarchical Dirichlet process.
"""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from cocotaki.referee.observations import Odds
from cocotaki.vision.table.config import MEMORY
from cocotaki.vision.table.hands import AFTER
from cocotaki.vision.table.reach import Reach, turn

# Degrees by which forearm and path differ between two reaches of one player, and of two players. Fewer learns a
# child's arm more surely, and knows it less when he shifts.
SAME_PLAYER, SAME_TABLE = (4, 9), (10, 10)
OTHER_HAND = 0.25  # the share of players who reach with another hand than a given one
# The table's reaches weigh as much as this many, against one for what is assumed of any table. More learns
# sooner that all arms bend here, and is misled by one child who sits askew.
TABLE_WEIGHT = 3
AWAITED = 30  # the moves that the referee can still name


class Posture(NamedTuple):
    """Degrees from the seat's bearing."""

    forearm: float
    path: float | None

    @classmethod
    def of(cls, reach: Reach, bearing: float) -> "Posture":
        forearm = turn(reach.forearm - bearing)
        return cls(forearm, None if reach.bend is None else forearm + reach.bend)

    def mirrored(self) -> "Posture":
        return Posture(-self.forearm, self.path and -self.path)

    def near(self, earlier: "Posture", spreads: tuple[float, float]) -> float:
        density = student(self.forearm - earlier.forearm, spreads[0])
        if self.path is None:
            return density
        if earlier.path is None:  # it lies somewhere between forearm and seat
            return density * student(self.path - earlier.forearm / 2, 2 * spreads[1])
        return density * student(self.path - earlier.path, spreads[1])


class Postures:
    def __init__(self) -> None:
        self._awaited: deque[tuple[float, Reach, Odds]] = deque(maxlen=AWAITED)
        # By the seat with its bearing, so that one which is moved starts afresh, and then by the move's time.
        self._known: dict[tuple[str, float], dict[float, Posture]] = {}

    def note(self, at: float, reach: Reach, odds: Odds) -> None:
        self._awaited.append((at, reach, odds))

    def confirm(self, at: float, seats: Mapping[str, float]) -> None:
        """The move at this time came from one of these seats, if any. That replaces what was said of it before."""
        near = [move for move in self._awaited if abs(move[0] - at) < AFTER]
        if not near:
            return
        at, reach, odds = min(near, key=lambda move: abs(move[0] - at))
        for moves in self._known.values():
            moves.pop(at, None)
        if not seats:
            return
        seat = max(seats, key=lambda each: odds.get(each, 0))
        moves = self._known.setdefault((seat, seats[seat]), {})
        moves[at] = Posture.of(reach, seats[seat])
        if len(moves) > MEMORY:
            del moves[min(moves)]

    def density(self, reach: Reach, seat: str, bearing: float, assumed: float) -> float:
        """Of this reach, if it came from this seat. `assumed` is its density at a table of which nothing is known."""
        posture = Posture.of(reach, bearing)
        anybody = [
            (1 - OTHER_HAND) * posture.near(each, SAME_TABLE) + OTHER_HAND * posture.near(each.mirrored(), SAME_TABLE)
            for moves in self._known.values()
            for each in moves.values()
        ]
        weight = min(len(anybody), TABLE_WEIGHT)
        stranger = (assumed + weight * sum(anybody) / max(1, len(anybody))) / (1 + weight)
        own = [posture.near(each, SAME_PLAYER) for each in self._known.get((seat, bearing), {}).values()]
        return (stranger + sum(own)) / (1 + len(own))


def student(miss: float, spread: float, freedom: float = 4) -> float:
    """The density of Student's t."""
    peak = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(freedom * math.pi) / spread
    return peak * math.pow(1 + (miss / spread) ** 2 / freedom, -(freedom + 1) / 2)
