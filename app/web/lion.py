"""How the lion on the table page takes what happens, and what the page makes a show of."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from cocotaki.referee.cards import LAST_CARD, Card
from cocotaki.referee.observations import Heard, Laid
from cocotaki.referee.records import Header, Record, Signal, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine, Parade, Played, Reversal

# Seconds.
SMILE_FOR, FROWN_FOR, SHOW_FOR = 1.5, 4.0, 3.0
NEWS_FOR = 8.0  # a ruling on an older move comes of a correction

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

    def __init__(self) -> None:
        self._mood = Passing(Mood.WATCHING, 0)
        self._show: Passing[dict[str, Any]] = Passing({}, 0)
        self._landed: int | None = None  # the latest card, which may look like the one before
        self._answer: str | None = None
        self._stopped_for: int | None = None  # its play is ruled on before its fine, and must not be praised
        self._play: Verdict | None = None  # the latest that was in order
        self._last_card: Heard | None = None
        self._red_alert = False

    def follow(self, records: Sequence[Record], header: Header, standing: Standing, now: float) -> None:
        if standing.red_alert and not self._red_alert:
            self._show = Passing({"what": "red-alert"}, now + SHOW_FOR)
        self._red_alert = standing.red_alert
        for record in records:
            match record:
                case Laid():
                    self._landed, self._answer, self._play = record.id, None, None
                    self._mood = Passing(Mood.LISTENING, now + header.windows.call_after)
                case Heard() if record.likeliest == LAST_CARD:
                    self._last_card = record
                case Signal(_, "stop", _, event):
                    self._stopped_for = event
                case Verdict(_, Fine()):
                    self._mood, self._show = Passing(Mood.FROWNING, now + FROWN_FOR), Passing({}, 0)
                    self._answer, self._play, self._stopped_for = None, None, record.event
                case Withdrawn(_, Verdict(_, Fine())):
                    self._mood = Passing(Mood.SMILING, now + SMILE_FOR)
                case Verdict(at) if header.quiet or record.event == self._stopped_for or now > at + NEWS_FOR:
                    pass
                case Verdict(_, Played(_, str(card), True)) if record.event == self._landed:
                    self._answer = "call" if header.game.edition.call_for(Card.parse(card)) else "hush"
                    self._play, self._mood = record, Passing(Mood.SMILING, now + SMILE_FOR)
                case Verdict(_, Parade(count)):
                    self._cheer(now, what="parade", count=count)
                case Verdict(_, Reversal()):
                    self._cheer(now, what="reversal")
        self._cheer_last_card(header, standing, now)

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

    def _cheer_last_card(self, header: Header, standing: Standing, now: float) -> None:
        """Only once it has been called, or the page would prompt the child."""
        play, call = self._play, self._last_card
        if play and call and isinstance(play.ruling, Played) and standing.hands.get(play.ruling.player) == 1:
            if -header.windows.call_before <= call.at - play.at <= header.windows.last_card_after:
                self._cheer(now, what="last-card", player=play.ruling.player)
            self._last_card = None

    def _cheer(self, now: float, **show: object) -> None:
        self._show, self._mood = Passing(show, now + SHOW_FOR), Passing(Mood.CHEERING, now + SHOW_FOR)
