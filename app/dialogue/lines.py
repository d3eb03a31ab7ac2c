"""One thing that the referee says."""

from dataclasses import dataclass

from cocotaki.referee.records import Announced

SECONDS_A_WORD = 0.33


@dataclass(frozen=True, slots=True)
class Line:
    """`Announced` tells what the fields mean."""

    text: str
    fine: bool = False
    invites: str | None = None
    lifts: str | None = None
    teaches: str | None = None
    passing: bool = False  # it is no loss if it is not heard

    @classmethod
    def of(cls, said: Announced) -> "Line":
        return cls(said.text, said.fine, said.invites, said.lifts, said.teaches, passing=True)

    @property
    def gives_way(self) -> bool:
        """Whether the cue, or a card that lands, breaks it off."""
        return self.passing or self.invites is not None

    def announced(self, at: float, seconds: float | None = None) -> Announced:
        """Without `seconds`, it takes as long as such a line usually does."""
        until = round(at + (SECONDS_A_WORD * len(self.text.split()) if seconds is None else seconds), 2)
        return Announced(
            round(at, 2), until, self.text, self.fine, self.invites, lifts=self.lifts, teaches=self.teaches
        )
