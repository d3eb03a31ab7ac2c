"""Rebuilds the referee of a game that was cut off.

It takes up a stored standing some way before the end, and is given the inputs since then. That gives it decisions to
undo and teaches it the table again. If it does not come to what the family was told, it tries a later standing,
and at last the whole game.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cocotaki.referee.errors import FileError
from cocotaki.referee.history.amending import Happening
from cocotaki.referee.observations import Blind, Clear, Deaf, DrawPile, Drew, Event, Heard, Laid, likely
from cocotaki.referee.records import (
    Announced,
    Clock,
    Input,
    Outcome,
    Paused,
    Record,
    Standing,
    Targeted,
    Verdict,
    Withdrawn,
    following,
)
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Reminder
from cocotaki.referee.session import Session

# How many of the latest moves are refereed again, at each try. Most games have fewer than the first.
TRIES = (100, 50, 25, 12, 6, 3, 1)
# Seconds by which the listener's reports can trail the sound.
UNREPORTED = 8.0
SHORTEST_BREAK = 5.0
# What a referee raises on records that do not fit together.
MISFIT = ValueError, LookupError, ArithmeticError


@dataclass(frozen=True)
class Recovery:
    referee: Referee
    records: tuple[Record, ...]  # as stored
    unwritten: list[Record]  # what followed from the last stored input, but was lost with a torn line
    resumes_at: float
    gap: tuple[Deaf, Blind]  # for the referee to take: play may have gone on without it


def recover(path: Path, back_to: float = math.inf) -> Recovery:
    session = Session.read(path)
    try:
        return recovery_of(session, back_to)
    except MISFIT as error:
        raise FileError(
            path, f"this game cannot be resumed, since its records do not fit together ({error})"
        ) from error


def recovery_of(session: Session, back_to: float) -> Recovery:
    """The latest decisions can be corrected, and so can all since the time `back_to`, if they are ruled as before."""
    referee, unwritten = _rebuilt(session, back_to)
    inputs = [record for record in session.records if isinstance(record, Input)]
    cut_at = max((record.at for record in inputs), default=0)
    resumes_at = math.ceil(max(map(_latest, inputs), default=0) + SHORTEST_BREAK)
    gap = Deaf(max(0, round(cut_at - UNREPORTED, 2)), resumes_at, "ended"), Blind(cut_at, resumes_at)
    return Recovery(referee, session.records, unwritten, resumes_at, gap)


def _rebuilt(session: Session, back_to: float) -> tuple[Referee, list[Record]]:
    header, records, stored = session.header, session.records, session.outcome
    for start in _starts(records, back_to):
        referee, unwritten = _going_on(session, start) if start else Referee(header), list[Record]()
        for record in records[start:]:
            unwritten = referee.take(record)[1:] if isinstance(record, Input) else unwritten[1:]
        told = following([], [*records, *unwritten])
        standing = next((each for each in reversed(unwritten) if isinstance(each, Standing)), stored.standing)
        if _agrees(referee, Outcome(tuple(told), standing)):
            referee.stand_by(told)
            return referee, unwritten + [referee.standing] * (referee.standing != standing)
    # Another release ruled on it. What the family was told stands, and play goes on from there.
    return _going_on(session, len(records)), []


def _starts(records: Sequence[Record], back_to: float) -> list[int]:
    """The places in the log from which to try, the earliest first. A distant deal is dear, and comes last."""
    clean, moves = (
        dict(_clean_starts(records)),
        [at for at, each in enumerate(records) if isinstance(each, Laid | Drew)],
    )
    wanted = max((place for place, at in clean.items() if at <= back_to), default=0)
    limits = (moves[-count] if count < len(moves) else 0 for count in TRIES)
    starts = {max((place for place in clean if place <= limit), default=0) for limit in limits}
    return [*dict.fromkeys([min(wanted, *starts), *sorted(starts), 0])]


def _clean_starts(records: Sequence[Record]) -> Iterator[tuple[int, float]]:
    """The place and time of each move by the player due, after which nothing earlier is ruled on or corrected."""
    due, by_the_due = None, set()
    for place, record in enumerate(records):
        if isinstance(record, Standing):
            due = record.next
        elif isinstance(record, Laid | Drew) and due and likely(record.seats) == due:
            by_the_due.add(place)
    earliest = math.inf  # of the events that the rest of the log is about
    for place, record in reversed(list(enumerate(records))):
        about = record.verdict if isinstance(record, Withdrawn) else record
        if isinstance(about, Verdict | Targeted):
            earliest = min(earliest, about.event or math.inf)
        elif place in by_the_due and isinstance(record, Laid | Drew) and (record.id or 0) <= earliest:
            yield place, record.at


def _going_on(session: Session, start: int) -> Referee:
    """A referee that takes all before this place in the log as it was ruled."""
    header, before = session.header, session.records[:start]
    last_id = next((record.id or 0 for record in reversed(before) if isinstance(record, Event)), 0)
    seen = next((record.seen for record in reversed(before) if isinstance(record, Clock)), 0)
    move = next(iter(session.records[start:]), None)
    since = move.at - header.windows.call_before if isinstance(move, Laid | Drew) else seen
    return Referee(header, Session(header, before).outcome, last_id, _lasting(before, since, bool(move)))


def _lasting(records: Sequence[Record], since: float, before_a_move: bool) -> Iterator[Happening]:
    """What still holds at this time. A call can be reported before its card."""
    yield from [record for record in records if isinstance(record, Paused)][-1:]
    yield from [record for record in records if isinstance(record, DrawPile)][-1:]
    for span in (each for each in records if isinstance(each, (Deaf, Heard, Clear, Announced)) and each.until > since):
        if before_a_move or isinstance(span, Deaf):
            yield span


def _agrees(referee: Referee, told: Outcome) -> bool:
    """Doubts and reminders change nothing in the game. It may be less sure of a count or the turn, but not surer."""

    def firm(verdicts: Iterable[Verdict]) -> Counter[Verdict]:
        return Counter(verdict for verdict in verdicts if not isinstance(verdict.ruling, (Doubt, Reminder)))

    found, stored = referee.standing, told.standing
    is_surer = set(stored.unsure_hands) - set(found.unsure_hands) or stored.unsure_turn > found.unsure_turn
    is_same = replace(found, unsure_hands=stored.unsure_hands, unsure_turn=stored.unsure_turn) == stored
    return is_same and not is_surer and firm(referee.verdicts) == firm(told.verdicts)


def _latest(record: Input) -> float:
    if isinstance(record, Clock):
        return max(record.at, record.seen, record.heard)
    return record.until if isinstance(record, Announced | Blind | Heard) else record.at
