"""What the referee decides: the output of the rules, and the doubts that fusion adds."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from cocotaki.referee.edition import Mistake


@dataclass(frozen=True, slots=True)
class Played:
    player: str
    card: str | None  # None: it could not be read
    stays: bool = True
    kind: Literal["played"] = "played"


@dataclass(frozen=True, slots=True)
class Drawn:
    player: str
    cards: int
    in_turn: bool = True
    kind: Literal["drawn"] = "drawn"


@dataclass(frozen=True, slots=True)
class Fine:
    player: str
    mistake: Mistake
    cards: int
    parade: int = 0  # cards he takes besides the fine
    warning: bool = False  # it would have cost cards, but the edition warns first
    kind: Literal["fine"] = "fine"
    accused: str | None = field(default=None, compare=False, kw_only=True)  # whom a false accusation named


@dataclass(frozen=True, slots=True)
class Parade:
    count: int
    kind: Literal["parade"] = "parade"


@dataclass(frozen=True, slots=True)
class Reversal:
    """The direction changes when this turn ends."""

    kind: Literal["reversal"] = "reversal"


@dataclass(frozen=True, slots=True)
class Win:
    player: str
    kind: Literal["win"] = "win"


class Unclear(StrEnum):
    CARD = "card"
    SEAT = "seat"
    SOUND = "sound"
    TURN = "turn"
    STACK = "stack"
    HAND = "hand"
    SPEAKER = "speaker"
    WIN = "win"
    ACCUSATION = "accusation"
    ACCUSER = "accuser"  # who made one that was false


@dataclass(frozen=True, slots=True)
class Doubt:
    """Something was unclear, and nobody is fined for it."""

    about: Unclear
    player: str | None = None
    suspected: Mistake | None = None
    kind: Literal["doubt"] = "doubt"
    card: str | None = field(default=None, compare=False, kw_only=True)  # the one in question
    # If not, it is only logged: no answer would change anything, or another question is still open.
    asked: bool = field(default=True, compare=False, kw_only=True)


class Rival(StrEnum):
    """What may have happened instead of what was ruled."""

    OTHER_CARD = "other-card"
    OTHER_PLAYER = "other-player"
    NO_MOVE = "no-move"
    UNSEEN_MOVE = "unseen-move"
    OTHER_TURN = "other-turn"
    OTHER_COUNT = "other-count"
    RIGHT_CALL = "right-call"  # he said what he had to, or kept silent, and the ears were misled
    MISTAKE = "mistake"


@dataclass(frozen=True, slots=True)
class Reminder:
    """A fine has not been picked up."""

    player: str
    cards: int
    kind: Literal["reminder"] = "reminder"


@dataclass(frozen=True, slots=True)
class Returned:
    """A card that had stayed went back to its player's hand."""

    player: str
    kind: Literal["returned"] = "returned"


@dataclass(frozen=True, slots=True)
class Overlooked:
    """A mistake about which a quiet referee says nothing, unless somebody accuses."""

    player: str
    mistake: Mistake
    kind: Literal["overlooked"] = "overlooked"


Ruling = Played | Drawn | Fine | Parade | Reversal | Win | Doubt | Reminder | Returned | Overlooked
