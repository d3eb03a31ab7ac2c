"""Finds out who sits where, from the order in which arms come. See docs/first-game.md.

Each hypothesis gives every move so far to one player, and so holds a distribution of bearings for each seat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cocotaki.referee.observations import Odds

BEARINGS = np.arange(0, 360, 5)
KEPT = 60  # hypotheses
# Who moves, by how many places he is after the one who moved last. The rest is shared by everybody.
TURNS = {0: 0.24, 1: 0.62, 2: 0.07, -1: 0.03}
# The first move that is seen is that of the player who is named, or of one so many places on: if none can have gone
# unseen before it, and if some can. The second leaves the names in doubt until people settle them.
FROM_THE_START, LATER = {0: 0.96}, {0: 0.6, 1: 0.2, 2: 0.07}
# That the first sits at the bottom of the picture with the others evenly spaced, and that the names run anticlockwise.
AS_ASSUMED, ANTICLOCKWISE = 0.3, 0.1
UNEVEN, AS_EVEN = 0.3, 0.12  # of the gap between two seats: how far one strays from its even place, in those two cases
FIDGETS = 2.0  # degrees that a child shifts between two moves
SURE, WITHIN = 0.9, 0.4  # a seat is found if it lies so surely within so much of a gap


class _Account(NamedTuple):
    weight: float
    seats: np.ndarray  # for each player, the probability of each bearing
    placed: tuple[int, ...]  # the players whose seat is not only inferred from their neighbours'
    last: int | None
    way: int  # 1 if the names run clockwise


class SeatFinder:
    def __init__(self, players: Sequence[str], first: str) -> None:
        self.players, self._gap, self.saw_the_start = list(players), 360 / len(players), True
        self._moves: list[tuple[float, np.ndarray]] = []
        self.start_again(first, 0)

    def start_again(self, first: str, since: float) -> None:
        """People say that this player made the first move from this time on."""
        moves, self._moves, count = [move for move in self._moves if move[0] >= since], [], len(self.players)
        self._first = self.players.index(first) if first in self.players else 0
        even = np.array([_around(180 + self._gap * player, AS_EVEN * self._gap) for player in range(count)])
        anywhere = np.full(even.shape, 1 / len(BEARINGS))
        self._accounts = [
            _Account(AS_ASSUMED, even, tuple(range(count)), None, 1),
            _Account(1 - AS_ASSUMED - ANTICLOCKWISE, anywhere, (), None, 1),
            _Account(ANTICLOCKWISE, anywhere, (), None, -1),
        ]
        for move in moves:
            self.note_move(*move)

    @property
    def is_sure(self) -> bool:
        odds = sum(each.weight * each.seats for each in self._accounts) @ (WITHIN * self._gap >= _APART)
        return bool(odds.max(1).min() >= SURE)

    @property
    def seats(self) -> dict[str, float] | None:
        """The likeliest, once they are sure or a round has gone by."""
        if not (self.is_sure or len(self._moves) > len(self.players)):
            return None
        means = np.angle(self._accounts[0].seats @ np.exp(1j * np.radians(BEARINGS)), deg=True)
        return {name: round(mean, 1) % 360 for name, mean in zip(self.players, means.tolist(), strict=True)}

    def whose(self, arm: np.ndarray) -> Odds:
        """From the odds of each bearing. Whose turn it is has no part in the answer, since fusion weighs that."""
        fits = sum(each.weight * each.seats for each in self._accounts) @ arm
        shares = fits / (fits.sum() + 1e-12) * arm.sum()
        return {name: int(share * 1e6) / 1e6 for name, share in zip(self.players, shares.tolist(), strict=True)}

    def note_move(self, at: float, arm: np.ndarray) -> None:
        self._moves.append((at, arm))
        arm = arm + max(0, 1 - arm.sum()) / len(arm) + 1e-9
        weights = np.array([each.weight * self._turns(each.last) * (each.seats @ arm) for each in self._accounts])
        best = np.argsort(-weights, axis=None)[:KEPT]
        total = weights.flat[best].sum()
        self._accounts = [
            self._moved(self._accounts[account], player, arm)._replace(weight=float(weights[account, player] / total))
            for account, player in np.transpose(np.unravel_index(best, weights.shape)).tolist()
        ]

    def _turns(self, last: int | None) -> np.ndarray:
        steps = TURNS if last is not None else FROM_THE_START if self.saw_the_start else LATER
        turns = {(self._first if last is None else last) + step: share for step, share in steps.items()}
        shares = np.full(len(self.players), (1 - sum(turns.values())) / len(self.players))
        np.add.at(shares, np.array(list(turns)) % len(shares), list(turns.values()))
        return shares

    def _moved(self, account: _Account, mover: int, arm: np.ndarray) -> _Account:
        seats, placed, count = account.seats.copy(), tuple({*account.placed, mover}), len(self.players)
        seats[mover] = (seats[mover] * arm / (seats[mover] @ arm)) @ _FIDGETING
        means = np.angle(seats @ np.exp(1j * np.radians(BEARINGS)), deg=True)
        for player in set(range(count)) - set(placed):
            back, on = (min(way * (player - other) % count for other in placed) for way in (1, -1))
            start, end = means[(player - back) % count], means[(player + on) % count]
            arc = (account.way * (end - start)) % 360 or 360
            spread = UNEVEN * self._gap * np.sqrt(2 * back * on / (back + on))
            seats[player] = _around(start + account.way * arc * back / (back + on), spread)
        return account._replace(seats=seats, placed=placed, last=mover)


def _around(bearing: float, spread: float) -> np.ndarray:
    shares = np.exp(-0.5 * (((BEARINGS - bearing + 180) % 360 - 180) / spread) ** 2) + 1e-9
    return shares / shares.sum()


_APART = np.abs((BEARINGS[:, None] - BEARINGS + 180) % 360 - 180)
_FIDGETING = np.array([_around(bearing, FIDGETS) for bearing in BEARINGS.tolist()])
