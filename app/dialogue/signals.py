"""What the referee has asked of the table, and whether the table is still waiting for it."""

from collections import deque

from cocotaki.referee.observations import Laid, TakenBack, likely
from cocotaki.referee.records import Amended, Answered, Ordered, Record, Signal, Verdict
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Unclear

# Seconds.
URGED_WITHIN = 7.0  # a child who is asked to speak up later than this would not know why
WIN_TOLD_WITHIN = 12.0  # from the question whether the game is won


class Signals:
    def __init__(self) -> None:
        self.open: dict[int | None, Signal] = {}  # the latest about each move for which the table was stopped
        self._faces: deque[tuple[int | None, str | None]] = deque(maxlen=8)  # of the latest cards, by their ids
        self._lifted: int | None = None
        self.is_held_up = False  # a card was seen to leave the pile for the referee, and none has come since

    def note(self, record: Record) -> None:
        if isinstance(record, Laid | TakenBack):
            self.is_held_up = isinstance(record, TakenBack) and bool(self.open)
        match record:
            case Signal(_, "stop" | "top-card", _, event):
                self.open[event] = record
            case Signal(_, "play-on" | "both-stand") | Verdict(_, Fine()) | Amended():
                self.open.pop(record.event, None)
            case TakenBack():
                self._lifted = next(reversed(self.open), None)
            case Laid(_, faces):
                waiting, face = next(reversed(self.open), None), likely(faces)
                self._lifted = None if (waiting, face) in self._faces else waiting  # it is back, or another shows
                self._faces.append((record.id, face))

    def was_lifted(self, fine: Verdict) -> bool:
        """Whether its card is in the child's hand already, because he has lifted it for the referee."""
        return self._lifted is not None and fine.event == self._lifted


class Waiting:
    """Requests that wait for a gap between two cards, and the answer for which the next turn waits."""

    def __init__(self) -> None:
        self._top_card: list[Signal] = []
        self._louder: list[Signal] = []
        self.for_win_until = 0.0

    def note(self, record: Record, now: float) -> None:
        match record:
            case Signal(_, "top-card"):
                self._top_card = [record]
            case Signal(_, "louder"):
                self._louder.append(record)
            case Laid() | TakenBack():
                self._top_card = []
            case Verdict(_, Doubt(Unclear.WIN, asked=True)):
                self.for_win_until = now + WIN_TOLD_WITHIN
            case Verdict(_, Played() | Drawn()) | Ordered() | Answered():
                self.for_win_until = 0.0

    def top_card(self) -> list[Signal]:
        """The request for it, once, unless the pile has changed since."""
        requests, self._top_card = self._top_card, []
        return requests

    def too_soft(self, now: float) -> list[str | None]:
        """Who is to be asked to speak up, once."""
        requests, self._louder = self._louder, []
        return list(dict.fromkeys(each.player for each in requests if now < each.at + URGED_WITHIN))
