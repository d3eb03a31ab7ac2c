"""What evens out a table of different ages: a level, a hand size and a card limit for each child."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from cocotaki.referee.cards import plain_name
from cocotaki.referee.errors import InputError

T = TypeVar("T")
NO_LIMIT = "none"
# With a lower limit, a forgotten "last card" would cost nothing.
LOWEST_LIMIT = 2


class Level(StrEnum):
    LEARNING = "learning"
    EASY = "easy"
    FULL = "full"

    def share_of(self, fine: int) -> int:
        return {Level.LEARNING: 0, Level.EASY: (fine + 1) // 2, Level.FULL: fine}[self]


@dataclass(frozen=True, slots=True)
class Handicap:
    """Where one player's terms differ from the table's."""

    level: Level | None = None
    hand: int | None = None  # cards dealt
    limit: int | None = None  # neither a fine nor a parade fills his hand beyond this

    def __post_init__(self) -> None:
        if self.hand is not None and self.hand < 1:
            raise InputError(f"a hand needs at least 1 card, not {self.hand}")
        if self.limit is not None and self.limit < LOWEST_LIMIT:
            raise InputError(f"a limit is at least {LOWEST_LIMIT} cards, not {self.limit}")


def parse_handicaps(
    players: Sequence[str], levels: str | None = None, hands: str | None = None, limits: str | None = None
) -> dict[str, Handicap]:
    """Each list has one entry for each player, with commas between them."""
    rows = zip(
        players,
        _entries(levels, "level", _level, len(players)),
        _entries(hands, "hand", _cards, len(players)),
        _entries(limits, "limit", lambda word: None if word == NO_LIMIT else _cards(word), len(players)),
        strict=True,
    )
    handicaps = {player: Handicap(level, hand, limit) for player, level, hand, limit in rows}
    return {player: handicap for player, handicap in handicaps.items() if handicap != Handicap()}


def _entries(text: str | None, what: str, read: Callable[[str], T], count: int) -> list[T | None]:
    if text is None:
        return [None] * count
    words = [word.strip().lower() for word in text.split(",")]
    if len(words) != count:
        raise InputError(f"give one {what} for each of the {count} players, with commas between them, not '{text}'")
    return [read(word) for word in words]


def _level(word: str) -> Level:
    try:
        return Level(plain_name(word).replace("by the rules", Level.FULL))
    except ValueError as error:
        raise InputError(f"there is no level '{word}' (there are: {', '.join(Level)})") from error


def _cards(word: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,3}", word):
        raise InputError(f"a number of cards is a whole number from 1 to 9999, not '{word}'")
    return int(word.lstrip("0"))
