"""Each player's hand over the game, as a small chart. All of a game's charts share one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from cocotaki.app.review.ledger import Entry


@dataclass(frozen=True)
class Chart:
    """It is drawn in seconds across and in cards up."""

    entries: Sequence[Entry]

    @property
    def seconds(self) -> float:
        """With some room at the end, in which the last counts show."""
        return round(max(1.0, self.entries[-1].at) * 1.04, 2)

    @property
    def most(self) -> int:
        return max(1, *(cards for entry in self.entries for cards in entry.hands.values()))

    def first(self, player: str) -> int | None:
        return next((entry.hands[player] for entry in self.entries if player in entry.hands), None)

    def last(self, player: str) -> int | None:
        """None if he has left."""
        return self.entries[-1].hands.get(player)

    def path(self, player: str) -> str:
        """The outline of an area, which has no height while he is not at the table."""
        steps = groupby(self.entries, lambda entry: entry.hands.get(player, 0))
        return "M0 0" + "".join(f"H{next(alike).at}V{cards}" for cards, alike in steps) + f"H{self.seconds}V0Z"
