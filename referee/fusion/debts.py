"""Cards that players still have to pick up, so that picking them up is not taken for a draw."""

from dataclasses import dataclass

# Reaches this close together are one picking-up.
SAME_PICKUP = 6.0


@dataclass
class Debt:
    cards: int
    since: float
    reached: float | None = None  # his latest reach for the draw pile
    reminded: bool = False


class Debts:
    def __init__(self) -> None:
        self._debts: dict[str, Debt] = {}

    def charge(self, player: str, cards: int, at: float) -> None:
        earlier = self.unpaid(player)
        self._debts[player] = Debt(cards + (earlier.cards if earlier else 0), at)

    def unpaid(self, player: str) -> Debt | None:
        debt = self._debts.get(player)
        return debt if debt and debt.reached is None else None

    def open_at(self, player: str, at: float) -> Debt | None:
        """The debt that a reach at this time could be paying."""
        debt = self._debts.get(player)
        return debt if debt and (debt.reached is None or at - debt.reached < SAME_PICKUP) else None

    def reach(self, player: str, cards: int, at: float) -> None:
        """Note a reach for the draw pile. If it pays no debt it took `cards`, perhaps the first of them."""
        debt = self.open_at(player, at)
        self._debts[player] = Debt(debt.cards if debt else cards, debt.since if debt else at, at)
