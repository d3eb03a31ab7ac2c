"""What makes the referee work less well just now, so that the family is told once what to do about it."""

from collections.abc import Callable, Iterable

from cocotaki.app.sync.aligning import Aligner
from cocotaki.referee.wording.messages import Messages

# Seconds. A smaller lag is allowed for in silence.
LAG_WORTH_TELLING = 1.0


def lag_trouble(aligner: Aligner) -> str | None:
    if aligner.is_lost:
        return "out-of-step"
    if abs(aligner.lag) < LAG_WORTH_TELLING:
        return None
    return "picture-late" if aligner.lag > 0 else "sound-late"


class Troubles:
    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self.present: list[str] = []
        self.met: list[str] = []  # in the whole game
        self.tell: Callable[[str], None] = lambda sentence: None

    def note(self, causes: Iterable[str | None]) -> None:
        self.present = [cause for cause in causes if cause]
        for cause in self.present:
            if cause not in self.met:
                self.met.append(cause)
                self.tell(self._messages.text(f"trouble.{cause}"))
