"""What can happen in a game: the input of the rules."""

from dataclasses import dataclass
from typing import Literal

from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake


@dataclass(frozen=True, slots=True)
class Play:
    player: str
    card: Card
    said: frozenset[str] = frozenset()
    pardoned: bool = False  # the card stays and acts, even if it is forbidden
    late: bool = False  # it belongs to his previous turn, though the next player has begun


@dataclass(frozen=True, slots=True)
class Draw:
    player: str


@dataclass(frozen=True, slots=True)
class Say:
    player: str
    said: frozenset[str]


@dataclass(frozen=True, slots=True)
class Accuse:
    player: str
    accused: str
    kind: Literal["accuse"] = "accuse"


@dataclass(frozen=True, slots=True)
class Penalise:
    """A fine that the people at the table, or the clock, decided."""

    player: str
    mistake: Mistake
    kind: Literal["penalise"] = "penalise"


@dataclass(frozen=True, slots=True)
class SetHand:
    player: str
    cards: int
    kind: Literal["set-hand"] = "set-hand"


@dataclass(frozen=True, slots=True)
class SetTop:
    """The card sets colour and animal, without its action."""

    card: Card
    kind: Literal["set-top"] = "set-top"


@dataclass(frozen=True, slots=True)
class SetTurn:
    player: str
    kind: Literal["set-turn"] = "set-turn"


# What people can tell the referee while they play.
Order = Accuse | Penalise | SetHand | SetTop | SetTurn
Act = Play | Draw | Say | Order
