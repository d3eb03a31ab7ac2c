"""Moves that were not fined but may have been wrong. The table can still fine them, and accusing them is no mistake."""

from collections.abc import Collection
from dataclasses import dataclass

from cocotaki.referee.edition import Mistake
from cocotaki.referee.rulings import Doubt, Drawn, Played, Ruling

# In seconds. An arm at the draw pile sooner than this is only on its way back from the card.
TABLE_FINE_FROM, TABLE_FINE_WITHIN = 1.0, 20.0


@dataclass(frozen=True, slots=True)
class Suspicion:
    at: float
    player: str | None  # None: it may have been anybody
    mistake: Mistake
    slight: bool = False  # too slight to ask about


class Suspicions:
    def __init__(self) -> None:
        self.doubtful: set[str] = set()  # players whose latest move was unclear
        self._recent: list[Suspicion] = []

    def add(self, suspicion: Suspicion) -> None:
        self._recent = [*self._recent[-3:], suspicion]
        if suspicion.player and suspicion.slight:
            self.doubtful.add(suspicion.player)

    def note(self, at: float, ruling: Ruling, players: Collection[str]) -> None:
        if isinstance(ruling, Played | Drawn):
            self.doubtful.discard(ruling.player)
        if isinstance(ruling, Doubt):
            self.doubtful.update([ruling.player] if ruling.player else players)
            if ruling.suspected:
                self.add(Suspicion(at, ruling.player, ruling.suspected))

    def hangs_over(self, player: str, move_at: float) -> bool:
        return any((each.at, each.player) == (move_at, player) and not each.slight for each in self._recent)

    def latest(self, player: str, now: float) -> Suspicion | None:
        """What the table may be fining this player for."""
        his = (each for each in reversed(self._recent) if each.player in (player, None))
        return next((each for each in his if TABLE_FINE_FROM < now - each.at < TABLE_FINE_WITHIN), None)

    def drop(self, suspicion: Suspicion) -> None:
        self._recent.remove(suspicion)

    def clear(self, player: str) -> None:
        self._recent = [each for each in self._recent if each.player != player]
