"""An edition: the data that tells the rules what each card does and what each mistake costs."""

import tomllib
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.files import read_text

FOLDER = Path(__file__).parent / "editions"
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


class Edition(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    name: str
    deck_size: PositiveInt
    hand: PositiveInt
    cards_a_turn: PositiveInt | None = None
    skips: str | None = None
    parades: str | None = None
    wild: str | None = None
    reverses: str | None = None
    reverses_on: PositiveInt = 1
    silent_colour: Colour | None = None
    never_silent: tuple[str, ...] = ()
    calls: dict[str, str] = {}
    fine: NonNegativeInt
    fines: dict[Mistake, NonNegativeInt] = {}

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
    return Edition.model_validate(tomllib.loads(read_text(FOLDER / "rulebook.toml")))
