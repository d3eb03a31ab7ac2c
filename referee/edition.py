"""An edition: the data that tells the rules what each card does and what each mistake costs. See docs/editions.md."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from cocotaki.referee.cards import BACK, LAST_CARD, NOISE, TALK, Card, Colour, plain_name
from cocotaki.referee.errors import InputError

SHIPPED = Path(__file__).parent / "editions"
DEFAULT = "rulebook"
# A deal must leave this many cards for the piles.
SPARE_CARDS = 5


class Mistake(StrEnum):
    OUT_OF_TURN = "out-of-turn"
    NOT_DONKEY = "not-donkey"
    NO_MATCH = "no-match"
    SOUND_ON_SILENT = "sound-on-silent"
    NO_GREETING = "no-greeting"
    WRONG_SOUND = "wrong-sound"
    NO_SOUND = "no-sound"
    NO_LAST_CARD = "no-last-card"
    SPOKE_IN_RED_ALERT = "spoke-in-red-alert"
    FALSE_ACCUSATION = "false-accusation"

    @property
    def forbids_card(self) -> bool:
        return self in (Mistake.OUT_OF_TURN, Mistake.NOT_DONKEY, Mistake.NO_MATCH)

    @property
    def is_of_a_card(self) -> bool:
        """One card brings at most one fine."""
        return self not in (Mistake.SPOKE_IN_RED_ALERT, Mistake.FALSE_ACCUSATION)


def _plain(value: object) -> object:
    return plain_name(value) if isinstance(value, str) else value


def _unset(value: object) -> object:
    """TOML has no null, so a word switches a key off."""
    return None if _plain(value) in ("", "none", "any") else _plain(value)


def _animal(name: str) -> str:
    if not name.isalpha() or name in (*Colour, BACK):
        raise InputError(f"'{name}' cannot be an animal: use one word, made of letters")
    return name


def _call(name: str) -> str:
    if name in ("", TALK, NOISE, LAST_CARD) or "," in name:
        raise InputError(f"'{name}' cannot be a card's call")
    return name


Name = Annotated[str, BeforeValidator(_plain)]
Animal = Annotated[Name, AfterValidator(_animal)]
Role = Annotated[Animal | None, BeforeValidator(_unset)]
# Otherwise `true` would pass for 1.
NOT_A_FLAG = BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)
Count = Annotated[int, Field(ge=0, le=999), NOT_A_FLAG]
Positive = Annotated[int, Field(ge=1, le=999), NOT_A_FLAG]
Seconds = Annotated[float, Field(ge=0.5, le=10), NOT_A_FLAG]


@dataclass(frozen=True, slots=True)
class Windows:
    """Seconds around a card's landing in which its calls count."""

    call_before: Seconds = 1.5
    call_after: Seconds = 2.0
    last_card_after: Seconds = 4.0


class Edition(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    name: str
    title: str = ""
    deck_size: Positive
    hand: Positive
    animals: tuple[Animal, ...] = ()  # in the four colours, so without the wild one
    cards_a_turn: Annotated[Positive | None, BeforeValidator(_unset)] = None
    skips: Role = None
    parades: Role = None
    parade_lasts: Annotated[Literal["until drawn", "one round"], BeforeValidator(_plain)] = "until drawn"
    wild: Role = None
    reverses: Role = None
    reverses_on: Positive = 1
    silent_colour: Annotated[Colour | None, BeforeValidator(_unset)] = None
    never_silent: tuple[Animal, ...] = ()
    red_alert: bool = False
    calls: dict[Name, Annotated[Name, AfterValidator(_call)]] = {}
    fine: Count
    fines: dict[Mistake, Count] = {}
    warnings: Count = 0
    windows: Windows = Windows()
    symbols: dict[Animal, str] = {}  # where another game's cards stand in: what is printed on each animal's card
    options: dict[str, dict[str, Any]] = {}  # the keys that each optional rule changes

    @model_validator(mode="after")
    def _names_known_animals(self) -> Self:
        """A misspelt animal would switch its rule off without a word."""
        called = [Card.parse(name).animal for name in self.calls]
        for animal in (self.skips, self.parades, self.reverses, *self.never_silent, *called, *self.symbols):
            if self.animals and animal not in (None, self.wild, *self.animals):
                raise InputError(f"'{animal}' is not one of the animals ({', '.join(self.animals)})")
        return self

    def with_options(self, names: Collection[str]) -> "Edition":
        if unknown := sorted(set(names) - set(self.options)):
            known = ", ".join(self.options) or "none"
            raise InputError(f"there is no rule '{unknown[0]}' (there are: {known})")
        edition = self
        for name, changes in self.options.items():
            edition = edition.changed(changes) if name in names else edition
        return edition

    def changed(self, changes: Mapping[str, Any]) -> "Edition":
        """A table is changed entry by entry; any other key is replaced."""
        keys = self.model_dump()
        for key, value in changes.items():
            both_tables = isinstance(value, dict) and isinstance(keys.get(key), dict)
            keys[key] = keys[key] | value if both_tables else value
        return Edition.model_validate(keys)

    def is_silent(self, card: Card) -> bool:
        return card.colour is not None and card.colour == self.silent_colour and card.animal not in self.never_silent

    def call_for(self, card: Card) -> str | None:
        """What must be said with a card; None for a silent or wild one."""
        if card.animal == self.wild or self.is_silent(card):
            return None
        return self.calls.get(str(card), self.calls.get(card.animal, card.animal))

    def cost(self, mistake: Mistake) -> int:
        return self.fines.get(mistake, self.fine)


def largest_hand(deck_size: int, players: int) -> int:
    return (deck_size - SPARE_CARDS) // players


@cache
def rulebook() -> Edition:
    return Edition(name=DEFAULT, **tomllib.loads((SHIPPED / f"{DEFAULT}.toml").read_text("utf-8")))
