"""What the referee has asked of the table, and whether the table is still waiting for it."""

from cocotaki.referee.observations import Laid, TakenBack
from cocotaki.referee.records import Amended, Record, Signal, Verdict
from cocotaki.referee.rulings import Fine


class Signals:
    def __init__(self) -> None:
        self.open: dict[int | None, Signal] = {}  # the latest about each move for which the table was stopped
        self._asked: int | None = None  # the latest card that was asked off the pile
        self._lifted: int | None = None

    def note(self, record: Record) -> None:
        match record:
            case Signal(_, "stop" | "top-card" as what, _, event):
                self.open[event] = record
                self._asked = event if what == "top-card" else self._asked
            case Signal(_, "play-on" | "both-stand") | Verdict(_, Fine()) | Amended():
                self.open.pop(record.event, None)
            case Laid() | TakenBack() if self._asked in self.open:
                self._lifted = self._asked

    def was_lifted(self, fine: Verdict) -> bool:
        """Whether its card is in the child's hand already, because the referee asked for it."""
        return self._lifted is not None and fine.event == self._lifted
