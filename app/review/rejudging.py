"""What people's word does to a stored game. It only ever adds to the log.

A recording is judged again as a whole. An unfinished live game is corrected as at the table. A finished one was played
by the fines that the family heard, so only its record changes.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cocotaki.app.review import summary
from cocotaki.app.storage import home
from cocotaki.app.storage.learnt import Settled
from cocotaki.app.storage.sheets import Sheet
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.history.recovery import MISFIT, recovery_of
from cocotaki.referee.history.renaming import Renaming
from cocotaki.referee.observations import Event, Numbering, Odds
from cocotaki.referee.records import (
    LIVE,
    Amended,
    Clock,
    Input,
    Named,
    Ordered,
    Reconsidered,
    Record,
    Targeted,
    Withdrawn,
)
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session, append_afterwards, is_running
from cocotaki.referee.wording.messages import Refusal

# A change from a second screen waits for the first, where the log's own lock would refuse it.
_ONE_AT_A_TIME = threading.Lock()


def change(path: Path, lines: Callable[[Session], Sequence[Record]]) -> tuple[Session, Session]:
    """Add the lines that this makes of the session as it now is, all or none. Gives the session before and after."""
    with _ONE_AT_A_TIME:
        if is_running(path):
            raise Refusal("review.in-use")
        return append_afterwards(path, lines), Session.read(path)


def name_cards(path: Path, faces: dict[int, Odds]) -> None:
    """`faces` are by the ids of their sights. A card that people have corrected by itself keeps their name for it.

    A live game keeps its course, even an unfinished one. Raises InputError if the game cannot be changed.
    """
    for face in {face for odds in faces.values() for face in odds}:
        Card.parse(face)  # a log with any other text could not be read again

    def lines(session: Session) -> list[Record]:
        kept = in_force(corrections_in(session.records))
        corrected = {each.event for each in kept if isinstance(each, Amended) and each.card}
        named = Named(end_of(session), {event: odds for event, odds in faces.items() if event not in corrected})
        if not named.faces:
            return []
        return _renamed(session, named) if session.header.source == LIVE else in_hindsight(session, [named])

    change(path, lines)


def name_pictures(sheet: Sheet, settled: Settled) -> None:
    """The games in which these pictures were seen get their names. One that is open gets them when it closes."""
    games = defaultdict[str, dict[int, Odds]](dict)
    for each in (each for each in sheet.notes.sightings if each.card in settled):
        games[each.session][each.event] = {face: 1.0} if (face := settled[each.card]) and face != BACK else {}
    for session, faces in games.items():
        with suppress(InputError):  # or it has been deleted
            name_cards(home.session_path(session), faces)


def may_go_on(session: Session) -> bool:
    return session.header.source == LIVE and session.outcome.standing.winner is None


def in_hindsight(session: Session, inputs: Sequence[Input]) -> list[Record]:
    """These inputs, and the whole recording as it is judged with them."""
    added = numbered(session, inputs)
    try:
        referee = Referee.of_recording(session.header, [*session.records, *added], session.outcome)
        return [*added, *referee.take(Reconsidered(end_of(session)))]
    except MISFIT as error:
        raise Refusal("review.misfit") from error


def as_at_the_table(session: Session, inputs: Sequence[Input], worked: Callable[[Referee], bool]) -> list[Record]:
    """These inputs and all that follows. Nothing unless it `worked`, as it may not on an earlier release's rulings."""
    try:
        recovered = recovery_of(session, min(each.target for each in inputs if isinstance(each, Targeted)))
    except MISFIT:
        return []
    referee, until = recovered.referee, recovered.resumes_at
    if isinstance(order := inputs[0], Ordered):
        # It waits for a tick, which also rules on any card whose call was cut off.
        inputs = [*recovered.gap[:1] * referee.deciding, *inputs, Clock(order.at, until, until)]
    records = [record for item in inputs for record in referee.take(item)]
    return [*recovered.unwritten, *records] if worked(referee) else []


def end_of(session: Session) -> float:
    return max((getattr(record, "at", 0) for record in session.records), default=0)


def numbered(session: Session, inputs: Sequence[Input]) -> list[Input]:
    latest = max((record.id or 0 for record in session.records if isinstance(record, Event)), default=0)
    return list(map(Numbering(latest), inputs))


def _renamed(session: Session, named: Named) -> list[Record]:
    renaming, outcome, lines = Renaming(), session.outcome, list[Record](numbered(session, [named]))
    for record in (*session.records, *lines):
        renaming.note(record)
    verdicts = list(summary.with_events(session, outcome.verdicts))
    for old, new in zip(verdicts, map(renaming.news, verdicts), strict=True):
        lines += [Withdrawn(named.at, old), new] if new != old else []
    standing = renaming.standing(outcome.standing, verdicts)
    return lines + [standing] * (standing != outcome.standing)
