"""A game's fixed terms and its changing state, as immutable values."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from cocotaki.referee.cards import Card, plain_name
from cocotaki.referee.edition import Edition, Mistake, rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.handicaps import Handicap, Level

MIN_PLAYERS, MAX_PLAYERS = 2, 10
_NO_HANDICAP = Handicap()
_AND = re.compile(r" (?:and|und|&) | ו[-־]", re.IGNORECASE)  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Game:
    """What is agreed before the deal. Players are named clockwise, and the first one starts."""

    players: tuple[str, ...]
    hand: int
    rules: frozenset[str] = frozenset()  # the edition's options that are switched on
    edition: Edition = field(default_factory=rulebook, hash=False)  # kept with those options applied
    deck_size: int | None = None  # None: the draw pile never runs out
    timed: bool = False  # at a table "last card" is owed by the clock, not when the turn closes
    level: Level = field(default=Level.FULL, kw_only=True)  # like `hand`, for whoever has none of his own
    handicaps: dict[str, Handicap] = field(default_factory=dict, hash=False, kw_only=True)  # by player

    def __post_init__(self) -> None:
        if not MIN_PLAYERS <= len(self.players) <= MAX_PLAYERS:
            raise InputError(f"a game takes {MIN_PLAYERS} to {MAX_PLAYERS} players, not {len(self.players)}")
        if self.hand < 1:
            raise InputError(f"a hand needs at least 1 card, not {self.hand}")
        object.__setattr__(self, "edition", self.edition.with_options(self.rules))

    @property
    def hands(self) -> dict[str, int]:
        """The cards dealt to each player."""
        return {player: self._handicap(player).hand or self.hand for player in self.players}

    def level_of(self, player: str) -> Level:
        return self._handicap(player).level or self.level

    def limit_of(self, player: str) -> int | None:
        return self._handicap(player).limit

    def cost(self, player: str, mistake: Mistake) -> int:
        """What this player pays, unless his limit or an empty box makes it less."""
        return self.level_of(player).share_of(self.edition.cost(mistake))

    def within_limit(self, player: str, held: int, cards: int) -> int:
        """How many of these cards he can be made to take."""
        limit = self.limit_of(player)
        return cards if limit is None else max(0, min(cards, limit - held))

    def draw(self, player: str, held: int, parade: int) -> int:
        """What he takes instead of playing. That is his own act, so it is at least one card."""
        return self.within_limit(player, held, parade) or 1

    def _handicap(self, player: str) -> Handicap:
        return self.handicaps.get(player, _NO_HANDICAP)


def parse_players(text: str) -> tuple[str, ...]:
    """`Ann, Ben and Cy` are three. A comma at the end keeps a last name such as `Mum and Dad` whole."""
    *parts, last = " ".join(unicodedata.normalize("NFC", text).split()).split(",")
    names = tuple(filter(None, map(str.strip, (*parts, *_AND.split(last)))))
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise InputError(f"two players are named '{name}'")
        seen.add(name.casefold())
    return names


def written_players(players: Sequence[str]) -> str:
    """As `parse_players` reads them."""
    return ", ".join(players) + ("," if _AND.search(f" {players[-1]}") else "")


def parse_rules(text: str, edition: Edition | None = None) -> frozenset[str]:
    names = frozenset(plain_name(name).replace(" ", "-") for name in text.split(",")) - {"", "none"}
    (edition or rulebook()).with_options(names)  # refuses an unknown one
    return names


@dataclass(frozen=True, slots=True)
class Turn:
    """A turn that is still open."""

    player: str
    animal: str  # of his latest card
    cards: int = 0
    skips: int = 0
    reverses: bool = False
    called_last_card: bool = False


@dataclass(frozen=True, slots=True)
class State:
    game: Game = field(compare=False, repr=False)
    hands: tuple[int, ...]
    top: Card
    due: str  # while a turn is open, see `next`
    also_due: str | None = None  # after a late fine or a card taken back, a second player who may act
    turn: Turn | None = None
    direction: int = 1  # 1 is clockwise
    parade: int = 0
    parade_round: frozenset[str] = frozenset()  # who must still follow a parade that lasts one round
    run: int = 0  # reversing animals in a row on the pile
    fined: frozenset[str] = frozenset()  # since just before their latest play or draw
    warned: tuple[str, ...] = ()  # a name for each warning given
    winner: str | None = None

    @classmethod
    def deal(cls, game: Game, start: Card) -> "State":
        return cls(game, tuple(game.hands.values()), start, game.players[0])

    def hand(self, player: str) -> int:
        return self.hands[self.game.players.index(player)]

    def with_hand(self, player: str, cards: int) -> "State":
        pairs: Iterable[tuple[str, int]] = zip(self.game.players, self.hands, strict=True)
        return replace(self, hands=tuple(cards if name == player else held for name, held in pairs))

    def within_limit(self, player: str, cards: int) -> int:
        return self.game.within_limit(player, self.hand(player), cards)

    def after(self, player: str, steps: int = 1) -> str:
        players = self.game.players
        return players[(players.index(player) + steps * self.direction) % len(players)]

    @property
    def next(self) -> str:
        """Who is due once any open turn closes without a fine."""
        if self.turn is None:
            return self.due
        steps = min(1 + self.turn.skips, len(self.game.players))
        return self.after(self.turn.player, -steps if self.turn.reverses else steps)

    @property
    def red_alert(self) -> bool:
        return self.game.edition.red_alert and self.game.edition.is_silent(self.top)

    def is_due(self, player: str) -> bool:
        return player in (self.next, self.also_due)
