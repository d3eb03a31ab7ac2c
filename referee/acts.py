"""What can happen in a game: the input of the rules."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.state import MAX_PLAYERS, MIN_PLAYERS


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
class Protest:
    """An accusation by nobody knows whom, so nobody pays if it is false."""

    accused: str
    kind: Literal["protest"] = "protest"


@dataclass(frozen=True, slots=True)
class Penalise:
    """A fine that the people at the table, or the clock, decided."""

    player: str
    mistake: Mistake
    may_warn: bool = False  # the referee found it, so it is a warning if the player has one left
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


@dataclass(frozen=True, slots=True)
class Join:
    """A new player sits down clockwise of `after`."""

    player: str
    after: str
    cards: int
    kind: Literal["join"] = "join"


@dataclass(frozen=True, slots=True)
class Leave:
    player: str
    kind: Literal["leave"] = "leave"


# What people can tell the referee while they play.
Order = Accuse | Protest | Penalise | SetHand | SetTop | SetTurn | Join | Leave
Act = Play | Draw | Say | Order


def check_order(order: Order, players: Collection[str]) -> None:
    """Raises IllegalActError if the order makes no sense among these players."""
    match order:
        case Join(player) if player.casefold() in map(str.casefold, players):
            raise IllegalActError(f"two players are named '{player}'")
        case Join() if len(players) >= MAX_PLAYERS:
            raise IllegalActError(f"a game takes at most {MAX_PLAYERS} players")
        case Leave() if len(players) <= MIN_PLAYERS:
            raise IllegalActError(f"a game takes at least {MIN_PLAYERS} players")
        case Join(cards=cards) | SetHand(cards=cards) if cards < (1 if isinstance(order, Join) else 0):
            raise IllegalActError(f"a hand cannot have {cards} cards")
        case Join(after=name) | Accuse(accused=name) | Protest(name) if name not in players:
            raise IllegalActError(f"'{name}' is not one of the players")
        case Accuse(name) | Penalise(name) | SetHand(name) | SetTurn(name) | Leave(name) if name not in players:
            raise IllegalActError(f"'{name}' is not one of the players")
