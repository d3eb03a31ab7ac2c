"""Chooses what the referee says, and when."""

from collections.abc import Iterable
from dataclasses import dataclass

from cocotaki.referee.messages import Messages, joined
from cocotaki.referee.observations import Deaf, Opened
from cocotaki.referee.records import Announced, Record, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Ruling, Unclear, Win

SECONDS_A_WORD = 0.38
# Whose turn it is waits for the cards already seen, but not for ever.
LONGEST_WAIT = 3.0
# Hearing must have failed for this long before the players are told.
DEAF_FOR = 3.0


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    fine: bool = False
    invites: str | None = None

    def announced(self, at: float, seconds: float | None = None) -> Announced:
        """Without `seconds`, it takes as long as such a line usually does."""
        length = SECONDS_A_WORD * len(self.text.split()) if seconds is None else seconds
        return Announced(round(at, 2), round(at + length, 2), self.text, self.fine, self.invites)


def breaks_quiet(ruling: Ruling) -> bool:
    """Whether even a quiet referee speaks of this."""
    asked = isinstance(ruling, Doubt) and ruling.about in (Unclear.ACCUSATION, Unclear.WIN)
    return asked or isinstance(ruling, Fine | Win)


class Announcer:
    def __init__(self, referee: Referee, messages: Messages) -> None:
        self._referee, self._messages = referee, messages
        self._started = False
        self._turn_owed_since: float | None = None
        self._deaf: Deaf | None = None
        self._passed: tuple[str, str | None] | None = None

    def lines(self, records: Iterable[Record], now: float) -> list[Line]:
        """What to say about these records. Call it on every tick, also with none."""
        lines, player = [], self._referee.standing.next
        for record in records:
            if line := self._line(record, now):
                lines.append(line)
            if self._referee.header.announce_turns and self._passes_turn(record, player):
                self._turn_owed_since = now
        if self._turn_owed_since is not None and (
            not self._referee.deciding or now > self._turn_owed_since + LONGEST_WAIT
        ):
            self._turn_owed_since = None
            if player and not self._referee.deciding:
                lines.append(Line(self._messages.text("spoken.turn", player=player), invites=player))
        return lines

    def _passes_turn(self, record: Record, player: str | None) -> bool:
        """A second card in one turn passes it on only if it changes who is next."""
        if not isinstance(record, Verdict) or not isinstance(record.ruling, Played | Drawn):
            return False
        before, self._passed = self._passed, (record.ruling.player, player)
        return before != self._passed

    def _line(self, record: Record, now: float) -> Line | None:
        text = self._messages.text
        match record:
            case Opened() if not self._started:
                self._started = True
                return Line(text("spoken.start", player=self._referee.standing.next))
            case Verdict(_, ruling) if self._referee.header.quiet and not breaks_quiet(ruling):
                return None
            case Verdict(_, ruling) if sentences := self._messages.spoken(ruling):
                if isinstance(ruling, Fine):
                    self._turn_owed_since = now
                return Line(joined(sentences), fine=isinstance(ruling, Fine))
            case Withdrawn(_, Verdict(_, Fine(player))):
                self._turn_owed_since = now
                return Line(text("spoken.overruled", player=player), fine=True)
            case Deaf(at, until, "no-signal"):
                since = self._deaf.at if self._deaf and at - self._deaf.until < DEAF_FOR * 3 else at
                told = self._deaf is not None and self._deaf.until - since >= DEAF_FOR
                self._deaf = Deaf(since, until, "no-signal")
                return Line(text("spoken.no-sound")) if until - since >= DEAF_FOR and not told else None
        return None
