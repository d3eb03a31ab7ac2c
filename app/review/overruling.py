"""Overruling a fine in a stored game, and putting it back. Both only add to the log."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cocotaki.referee.errors import FileError
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Event
from cocotaki.referee.records import LIVE, Amended, Record, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Fine
from cocotaki.referee.session import Session, append_afterwards


def may_go_on(session: Session) -> bool:
    return session.header.source == LIVE and session.outcome.standing.winner is None


def lifter(session: Session, fine: Verdict) -> Amended | Struck | None:
    """The overruling of this fine, if that can still be taken back.

    A fine that was lifted in play cannot return once the game is over: the game went on without its cards.
    """
    for correction in reversed(in_force(corrections_in(session.records))):
        match correction:
            case Struck() if correction.concerns(fine.event, fine.at):
                return correction
            case Amended(no_fine=True) if correction.concerns(fine.event, fine.at) and may_go_on(session):
                return correction
    return None


def overrule(path: Path, session: Session, fines: list[Verdict]) -> None:
    """An unfinished game gives the cards back. A finished one keeps its course, and only the record changes."""
    now, (at, event) = _end(session), (fines[0].at, fines[0].event)
    waiver = Amended(now, at, no_fine=True, event=event)
    if not _ruled_again(path, session, waiver, lambda referee: all(fine not in referee.verdicts for fine in fines)):
        struck = Struck(now, at, event=event, id=_next_id(session))
        withdrawn = [Withdrawn(now, fine) for fine in fines]
        append_afterwards(path, [struck, *withdrawn, *_hands_after(session, fines, -1)])


def restore(path: Path, session: Session, lifted_by: Amended | Struck, fines: list[Verdict]) -> None:
    undo = Amended(_end(session), lifted_by.at, void=True, event=lifted_by.id)
    if not _ruled_again(path, session, undo, lambda referee: all(fine in referee.verdicts for fine in fines)):
        append_afterwards(path, [replace(undo, id=_next_id(session)), *fines, *_hands_after(session, fines, +1)])


def _ruled_again(path: Path, session: Session, amendment: Amended, worked: Callable[[Referee], bool]) -> bool:
    """Correct an unfinished game as at the table. That fails for what an earlier release ruled differently."""
    if not may_go_on(session):
        return False
    try:
        recovered = recover(path, back_to=amendment.target)
    except FileError:
        return False
    records = recovered.referee.take(amendment)
    if not worked(recovered.referee):
        return False
    append_afterwards(path, [*recovered.unwritten, *records])
    return True


def _hands_after(session: Session, fines: list[Verdict], sign: int) -> list[Record]:
    standing: Standing = session.outcome.standing
    hands = dict(standing.hands)
    for fine in (verdict.ruling for verdict in fines):
        if isinstance(fine, Fine) and fine.player in hands:
            hands[fine.player] = max(1, hands[fine.player] + sign * (fine.cards + fine.parade))
    return [replace(standing, hands=hands)] if may_go_on(session) else []


def _end(session: Session) -> float:
    return max(getattr(record, "at", 0) for record in session.records)


def _next_id(session: Session) -> int:
    return 1 + max((record.id or 0 for record in session.records if isinstance(record, Event)), default=0)
