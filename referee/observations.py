"""What the camera and the microphone report. All times are seconds on the source's clock."""

from dataclasses import dataclass
from typing import Literal

from cocotaki.referee.cards import NOISE

# Probabilities by name. They add up to at most 1; what is missing is "none of these".
Odds = dict[str, float]


@dataclass(frozen=True, slots=True)
class Opened:
    """The discard pile was found, with this card on it."""

    at: float
    faces: Odds
    kind: Literal["opened"] = "opened"


@dataclass(frozen=True, slots=True)
class Laid:
    """A card landed on the discard pile. `seats` holds the odds of each player's arm."""

    at: float
    faces: Odds
    seats: Odds
    sure: float = 1.0  # the odds that it is a new card at all, and not the old one moved
    several: bool = False  # more of the pile changed than one card explains
    beneath: float = 0.0  # short of that, the odds that another card landed under this one
    kind: Literal["laid"] = "laid"


@dataclass(frozen=True, slots=True)
class TakenBack:
    """The top card left the pile and uncovered the one below."""

    at: float
    seats: Odds
    kind: Literal["taken-back"] = "taken-back"


@dataclass(frozen=True, slots=True)
class Drew:
    """A hand stopped on the draw pile. How many cards it took cannot be seen."""

    at: float
    seats: Odds
    kind: Literal["drew"] = "drew"


@dataclass(frozen=True, slots=True)
class Heard:
    """One utterance. `calls` holds the odds of each call, of `TALK` and of `NOISE` (a laugh, a cough, a knock)."""

    at: float
    until: float
    calls: Odds
    speaker: str | None = None  # set only when taught voices make it clear
    kind: Literal["heard"] = "heard"

    @property
    def likeliest(self) -> str:
        return max(self.calls, key=self.calls.__getitem__, default=NOISE)


@dataclass(frozen=True, slots=True)
class Deaf:
    """A call could have gone unheard here: the referee was speaking, or the microphone gave nothing."""

    at: float
    until: float
    cause: Literal["own-voice", "no-signal", "ended"]
    kind: Literal["deaf"] = "deaf"


@dataclass(frozen=True, slots=True)
class Blind:
    """There was no picture, so any move could have gone unseen here."""

    at: float
    until: float
    kind: Literal["blind"] = "blind"


Sight = Opened | Laid | TakenBack | Drew
Sound = Heard | Deaf
Observation = Sight | Sound | Blind
