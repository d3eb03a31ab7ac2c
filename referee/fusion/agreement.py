"""Doubt never fines: a fine stands only when every plausible reading agrees on it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.readings import COMMON, RARE, UNUSUAL, Branch, Reading, distinct, plausible, unheeded
from cocotaki.referee.records import Evidence
from cocotaki.referee.rulings import Doubt, Fine, Played, Ruling, Unclear


@dataclass(frozen=True, slots=True)
class Agreement:
    readings: list[Reading]
    rulings: tuple[Ruling, ...]
    why: Evidence
    fine: Fine | None = None
    suspected: Fine | None = None  # let pass without a doubt, though the table may know better


def agree(branches: Iterable[Branch], pardon: bool = False) -> Agreement:
    """Choose what to rule. With `pardon`, people have said that there is no fine."""
    ranked = plausible(branches)
    best = ranked[0]
    culprits = {branch.fine.player if branch.fine and not branch.unclear else None for branch in ranked}
    if best.fine and culprits == {best.fine.player} and not pardon:
        # Where the turn itself is in question, name what he did wrong in any case.
        best = min(ranked, key=lambda branch: branch.cost + UNUSUAL * _fined_for(branch, Mistake.OUT_OF_TURN))
        readings = [reading for branch in ranked for reading in (branch.reading, *unheeded(branch))]
        return Agreement(distinct(readings), best.rulings, best.why, best.fine)

    kept = [_let_pass(branch, pardon) for branch in ranked]
    legal = [branch for branch in ranked if not branch.fine]
    lead = min(kept, key=lambda branch: branch.cost)
    if legal and best.fine and not best.unclear and not pardon:
        lead = legal[0]
    rulings = lead.rulings
    # A legal reading that is about as likely needs no question, but a hand count stays unknown until asked.
    natural = legal and legal[0].cost <= best.cost + COMMON and not _fined_for(best, Mistake.NO_LAST_CARD)
    if best.fine and not pardon and not natural and not best.excused:
        rulings += (Doubt(best.unclear or _disagreement(ranked), best.fine.player, best.fine.mistake),)
    readings = [branch.reading for branch in kept]
    if best.fine and not pardon and all(reading.state.winner for reading in readings):
        readings.append(_still_playing(best.reading, best.fine))
    suspected = best.fine if not pardon and rulings == lead.rulings else None
    return Agreement(distinct(readings), rulings, best.why if best.fine else lead.why, suspected=suspected)


def _still_playing(fined: Reading, fine: Fine) -> Reading:
    """A doubtful last card does not end the game at once: the table may yet fine him for it."""
    held = max(1, fined.state.hand(fine.player) - fine.cards - fine.parade)
    return replace(fined, state=fined.state.with_hand(fine.player, held)).costing(RARE)


def _fined_for(branch: Branch, mistake: Mistake) -> bool:
    return branch.fine is not None and branch.fine.mistake is mistake


def _let_pass(branch: Branch, pardon: bool) -> Branch:
    """A reading in which a mistake went unfined stays possible, but it is less likely than a legal one."""
    if branch.mercy is None:
        return branch
    slight = branch.unclear is Unclear.SOUND or _fined_for(branch, Mistake.NO_LAST_CARD)
    cost = 0 if pardon else COMMON if slight else RARE
    return replace(branch.mercy, reading=branch.mercy.reading.costing(cost))


def _disagreement(branches: list[Branch]) -> Unclear:
    plays = [ruling for branch in branches for ruling in branch.rulings if isinstance(ruling, Played)]
    if not plays:
        return Unclear.HAND
    if len({play.player for play in plays}) > 1:
        return Unclear.SEAT
    return Unclear.CARD if len({play.card for play in plays}) > 1 else Unclear.TURN
