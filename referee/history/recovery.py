"""Rebuilds the referee of a game that was cut off."""

import math
from dataclasses import dataclass
from pathlib import Path

from cocotaki.referee.errors import FileError
from cocotaki.referee.observations import Blind, Deaf, Event, Heard
from cocotaki.referee.records import Announced, Clock, Input, Record
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session

# Seconds by which the listener's reports can trail the sound.
UNREPORTED = 8.0
SHORTEST_BREAK = 5.0


@dataclass(frozen=True)
class Recovery:
    referee: Referee
    records: tuple[Record, ...]  # as stored
    unwritten: list[Record]  # what followed from the last stored input, but was lost with a torn line
    resumes_at: float
    gap: tuple[Deaf, Blind]  # for the referee to take: play may have gone on without it


def recover(path: Path) -> Recovery:
    session = Session.read(path)
    referee, unwritten = Referee(session.header), list[Record]()
    try:
        for record in session.records:
            unwritten = referee.take(record)[1:] if isinstance(record, Input) else unwritten[1:]
    except (ValueError, LookupError, ArithmeticError) as error:
        raise FileError(
            path, f"this game cannot be resumed, since its records do not fit together ({error})"
        ) from error
    if Session(session.header, (*session.records, *unwritten)).outcome != referee.outcome:
        # Another release ruled on it. What the family was told stands, and play goes on from there.
        last_id = max((record.id or 0 for record in session.records if isinstance(record, Event)), default=0)
        referee, unwritten = Referee(session.header, session.outcome, last_id), []
    inputs = [record for record in session.records if isinstance(record, Input)]
    cut_at = max((record.at for record in inputs), default=0)
    resumes_at = math.ceil(max(map(_latest, inputs), default=0) + SHORTEST_BREAK)
    gap = Deaf(max(0, round(cut_at - UNREPORTED, 2)), resumes_at, "ended"), Blind(cut_at, resumes_at)
    return Recovery(referee, session.records, unwritten, resumes_at, gap)


def _latest(record: Input) -> float:
    if isinstance(record, Clock):
        return max(record.at, record.seen, record.heard)
    return record.until if isinstance(record, Announced | Blind | Heard) else record.at
