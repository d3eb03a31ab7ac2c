"""One thing that the referee says, and how it keeps from repeating itself."""

from collections import Counter
from dataclasses import dataclass

from cocotaki.referee.handicaps import Level
from cocotaki.referee.records import Announced, Header
from cocotaki.referee.wording.messages import Messages

SECONDS_A_WORD = 0.33
# Rules and mistakes that have been told in full this evening, and to whom.
Explained = frozenset[tuple[str, str | None]]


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


class Manner:
    def __init__(self, header: Header, words: Messages, explained: Explained) -> None:
        self._header, self.words, self.explained = header, words, explained
        self._times_said: Counter[str] = Counter()

    def say(self, key: str, **values: object) -> str:
        """In the next of its wordings."""
        return self.words.sentence(key, self.variant(key), **values)

    def variant(self, kind: str) -> int:
        self._times_said[kind] += 1
        return self._times_said[kind] - 1

    def explains(self, what: str, to: str | None = None) -> bool:
        """True once an evening."""
        is_new = (what, to) not in self.explained
        self.explained |= {(what, to)}
        return is_new

    def explains_rule(self, rule: str, *concerned: str) -> bool:
        """Always, if it concerns a learner or the family wants every turn told."""
        learns = any(self._header.game.level_of(player) is Level.LEARNING for player in concerned)
        return self.explains(rule) or learns or self._header.announce_turns
