"""What a quiet referee keeps to itself until somebody accuses."""

from dataclasses import dataclass, replace

from cocotaki.referee.acts import Penalise
from cocotaki.referee.fusion.agreement import Agreement
from cocotaki.referee.fusion.readings import COMMON, Branch, Reading, after
from cocotaki.referee.records import Evidence
from cocotaki.referee.rulings import Fine

# Seconds. Reaching for the button takes a while, so a mistake outlives its player's next move by this long.
ACCUSE_WITHIN = 20.0


@dataclass(frozen=True, slots=True)
class Upheld:
    at: float
    branches: list[Branch]
    why: Evidence


@dataclass
class _Mistake:
    at: float
    fine: Fine
    fined: Agreement  # the game, had it been fined at once
    passed: list[Reading]  # the game as it went on
    moved_on: bool = False


class Unaccused:
    """Each player's latest mistake."""

    def __init__(self) -> None:
        self._mistakes: dict[str, _Mistake] = {}

    def note(self, at: float, fined: Agreement, fine: Fine, passed: list[Reading]) -> None:
        self._mistakes[fine.player] = _Mistake(at, fine, fined, passed)

    def moved(self, player: str, at: float) -> None:
        if (mistake := self._mistakes.get(player)) and at > mistake.at:
            mistake.moved_on = True

    def forget(self, player: str) -> None:
        self._mistakes.pop(player, None)

    def uphold(self, accused: str, at: float, readings: list[Reading]) -> Upheld | None:
        """The fine that an accusation brings, if it is true."""
        mistake = self._mistakes.get(accused)
        if mistake is None or (mistake.moved_on and at > mistake.at + ACCUSE_WITHIN):
            return None
        if readings == mistake.passed:
            # Nothing has happened since, so a forbidden card can still go back.
            fined = [reading for reading in mistake.fined.readings if not reading.unheeded]
            branches = [Branch(reading, (mistake.fine,), mercy=Branch(readings[0])) for reading in fined]
        else:
            penalty = Penalise(accused, mistake.fine.mistake, may_warn=True)
            branches = [after(r, penalty) for r in readings if not r.state.winner]
        return Upheld(mistake.at, branches, mistake.fined.why)


def awaiting_accusation(readings: list[Reading]) -> list[Reading]:
    """A win by a faulty card stays in doubt for a while, or nobody could accuse it."""
    state = readings[0].state
    if state.winner is None:
        return readings
    return [*readings, Reading(replace(state.with_hand(state.winner, 1), winner=None), COMMON)]
