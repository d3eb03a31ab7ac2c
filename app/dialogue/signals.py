"""What the referee has asked of the table, and whether the table is still waiting for it."""

from collections import deque

from cocotaki.referee.observations import Laid, TakenBack, likely
from cocotaki.referee.records import Amended, Record, Signal, Verdict
from cocotaki.referee.rulings import Fine


class Signals:
    def __init__(self) -> None:
        self.open: dict[int | None, Signal] = {}  # the latest about each move for which the table was stopped
        self._faces: deque[tuple[int | None, str | None]] = deque(maxlen=8)  # of the latest cards, by their ids
        self._lifted: int | None = None
        self.is_held_up = False  # a card was seen to leave the pile for the referee, and none has come since
        self._request: Signal | None = None  # for the top card, until it is spoken or the pile has changed

    def note(self, record: Record) -> None:
        if isinstance(record, Laid | TakenBack):
            self._request, self.is_held_up = None, isinstance(record, TakenBack) and bool(self.open)
        if isinstance(record, Signal) and record.what == "top-card":
            self._request = record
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

    def take_request(self) -> list[Signal]:
        """The request for the top card, once, if it still stands."""
        request, self._request = self._request, None
        return [request] if request and request == self.open.get(request.event) else []

    def was_lifted(self, fine: Verdict) -> bool:
        """Whether its card is in the child's hand already, because he has lifted it for the referee."""
        return self._lifted is not None and fine.event == self._lifted
