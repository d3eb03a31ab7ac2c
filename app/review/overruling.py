"""Overruling a fine in a stored game, and putting it back. Both give the lines to add to its log."""

from collections.abc import Callable
from dataclasses import replace

from cocotaki.app.review.rejudging import as_at_the_table, end_of, may_go_on, numbered
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.records import Amended, Record, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Fine
from cocotaki.referee.session import Session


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


def overrule(session: Session, fines: list[Verdict]) -> list[Record]:
    """An unfinished game gives the cards back. A finished one keeps its course, and only the record changes."""
    now, (at, event) = end_of(session), (fines[0].at, fines[0].event)
    waiver = Amended(now, at, no_fine=True, event=event)
    return _ruled_again(session, waiver, lambda referee: all(fine not in referee.verdicts for fine in fines)) or [
        *numbered(session, [Struck(now, at, event=event)]),
        *(Withdrawn(now, fine) for fine in fines),
        *_hands_after(session, fines, -1),
    ]


def restore(session: Session, lifted_by: Amended | Struck, fines: list[Verdict]) -> list[Record]:
    undo = Amended(end_of(session), lifted_by.at, void=True, event=lifted_by.id)
    return _ruled_again(session, undo, lambda referee: all(fine in referee.verdicts for fine in fines)) or [
        *numbered(session, [undo]),
        *fines,
        *_hands_after(session, fines, +1),
    ]


def _ruled_again(session: Session, amendment: Amended, worked: Callable[[Referee], bool]) -> list[Record]:
    return as_at_the_table(session, [amendment], worked) if may_go_on(session) else []


def _hands_after(session: Session, fines: list[Verdict], sign: int) -> list[Record]:
    standing: Standing = session.outcome.standing
    hands = dict(standing.hands)
    for fine in (verdict.ruling for verdict in fines):
        if isinstance(fine, Fine) and fine.player in hands:
            hands[fine.player] = max(1, hands[fine.player] + sign * (fine.cards + fine.parade))
    return [replace(standing, hands=hands)] if may_go_on(session) else []
