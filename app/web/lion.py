"""How the lion on the table page takes what happens, and what the page makes a show of."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from cocotaki.app.dialogue.tunes import Tunes
from cocotaki.audio.tunes import Tune
from cocotaki.referee.cards import Card
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Header, Record, Signal, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine, Played

# Seconds.
SMILE_FOR, FROWN_FOR, SHOW_FOR = 1.5, 4.0, 3.0
# Each tune has its picture. A slip and a win have the whole page already.
SHOWS = {Tune.PARADE: "parade", Tune.TURN_ROUND: "turn-round", Tune.RED_ALERT: "red-alert", Tune.LAST_CARD: "last-card"}

T = TypeVar("T")


class Mood(StrEnum):
    WATCHING = "watching"
    LISTENING = "listening"
    SMILING = "smiling"
    CHEERING = "cheering"
    WONDERING = "wondering"
    FROWNING = "frowning"
    HUSHING = "hushing"
    SLEEPING = "sleeping"


@dataclass(frozen=True)
class Passing(Generic[T]):
    what: T
    until: float

    def at(self, now: float) -> T | None:
        return self.what if now < self.until else None


class Lion:
    """Only a fine makes him frown. A quiet referee praises no move, or his silence would tell on the others."""

    def __init__(self, header: Header) -> None:
        self._header, self._tunes = header, Tunes(header.quiet)
        self._mood = Passing(Mood.WATCHING, 0)
        self._show: Passing[str | None] = Passing(None, 0)
        self._landed: int | None = None  # the latest card, which may look like the one before
        self._may_praise = False  # its play is ruled on before its fine, but not before the table is stopped
        self._answer: str | None = None

    def follow(self, record: Record, now: float) -> None:
        match record:
            case Laid():
                self._landed, self._may_praise, self._answer = record.id, not self._header.quiet, None
                self._mood = Passing(Mood.LISTENING, now + self._header.windows.call_after)
            case Signal(_, "stop"):
                self._may_praise = False
            case Verdict(_, Fine()):
                self._mood, self._show = Passing(Mood.FROWNING, now + FROWN_FOR), Passing(None, 0)
                self._may_praise, self._answer = False, None
            case Withdrawn(_, Verdict(_, Fine())):
                self._mood = Passing(Mood.SMILING, now + SMILE_FOR)
            case Verdict(_, Played(_, str(card), True)) if self._may_praise and record.event == self._landed:
                self._answer = "call" if self._header.game.edition.call_for(Card.parse(card)) else "hush"
                self._mood, self._may_praise = Passing(Mood.SMILING, now + SMILE_FOR), False
        if (tune := self._tunes.of(record)) in SHOWS and self._mood.at(now) is not Mood.FROWNING:
            self._show = Passing(SHOWS[tune], now + SHOW_FOR)
            self._mood = Passing(Mood.HUSHING if tune is Tune.RED_ALERT else Mood.CHEERING, now + SHOW_FOR)

    def view(self, standing: Standing, now: float, paused: bool, waits: bool) -> dict[str, Any]:
        """He `waits` when he has stopped the table, or needs an answer."""
        moods = (
            standing.winner and Mood.CHEERING,
            paused and Mood.SLEEPING,
            waits and Mood.WONDERING,
            self._mood.at(now),
            standing.red_alert and Mood.HUSHING,
        )
        return {
            "mood": next(filter(None, moods), Mood.WATCHING),
            "show": None if standing.winner or paused or waits else self._show.at(now),
            "landed": self._landed,
            "answer": self._answer,
        }
