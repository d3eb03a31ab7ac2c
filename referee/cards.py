"""Cards and calls, and how people write them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from cocotaki.referee.errors import InputError

# Besides these, a call is an animal's name and stands for its sound.
GREETING = "greeting"
LAST_CARD = "last card"
# What can be heard that is no call.
TALK = "talk"
NOISE = "noise"
# What can be asked of the referee, by voice or by button.
REQUESTS = WHOSE_TURN, AGAIN, HELP = "whose turn", "again", "help"
# All that can be said to it.
YES, NO, WAIT, GO_ON, REFEREE = "yes", "no", "wait", "go on", "referee"
WORDS = YES, NO, WAIT, GO_ON, REFEREE, *REQUESTS
# The pattern on the card that pauses a game, inside its black border: ArUco's marker 7 of DICT_5X5_50.
PAUSE_MARKER = ("#...#", "##.##", "##.#.", "###..", "#.#..")
# The name of a card that lies face down.
BACK = "back"


class Colour(StrEnum):
    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"


def plain_name(text: str) -> str:
    """One spelling for `Last-Card`, `last_card` and ` last  card`."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", text)).strip().lower()


@dataclass(frozen=True, slots=True)
class Card:
    colour: Colour | None
    animal: str

    @classmethod
    def parse(cls, text: str) -> "Card":
        """Read `blue dog`, or a single word such as `butterfly` for a card with no colour."""
        first, _, rest = plain_name(text).partition(" ")
        coloured = first in tuple(Colour)
        if coloured and rest:
            return cls(Colour(first), rest)
        if first and not coloured and not rest:
            return cls(None, first)
        raise InputError(f"'{text}' is not a card: write a colour ({', '.join(Colour)}) and an animal")

    def __str__(self) -> str:
        return f"{self.colour} {self.animal}" if self.colour else self.animal
