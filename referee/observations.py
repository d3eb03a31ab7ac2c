"""What the camera and the microphone report. All times are seconds on the source's clock.

Two things can happen in the same hundredth of a second, so each event also has an id.
"""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from cocotaki.referee.cards import GO_ON, NOISE, REFEREE, WAIT

# Probabilities by name. They add up to at most 1; what is missing is "none of these".
Odds = dict[str, float]
# An order changes the game. An answer is expected, and a request that nobody made costs only a sentence.
SURE_ORDER, SURE_WORD = 0.8, 0.6


@dataclass(frozen=True, slots=True)
class Event:
    """Any input but a tick of the clock. The referee gives it its `id`: 1 for a game's first, 2 for the next."""

    id: int | None = field(default=None, compare=False, kw_only=True)


Item = TypeVar("Item")


class Numbering:
    """Numbers events in the order of the log, which also gives the lines of a version 1 log their ids."""

    def __init__(self, latest: int = 0) -> None:
        self._latest = latest

    def __call__(self, item: Item) -> Item:
        if not isinstance(item, Event):
            return item
        if item.id is not None and item.id > self._latest:
            self._latest = item.id
            return item
        self._latest += 1
        return replace(item, id=self._latest)


@dataclass(frozen=True, slots=True)
class Opened(Event):
    """The discard pile was found, with this card on it."""

    at: float
    faces: Odds
    kind: Literal["opened"] = "opened"


@dataclass(frozen=True, slots=True)
class Laid(Event):
    """A card landed on the discard pile. `seats` holds the odds of each player's arm."""

    at: float
    faces: Odds
    seats: Odds
    sure: float = 1.0  # the odds that it is a new card at all, and not the old one moved
    several: bool = False  # more of the pile changed than one card explains
    beneath: float = 0.0  # short of that, the odds that another card landed under this one
    kind: Literal["laid"] = "laid"
    counted: bool = field(default=False, kw_only=True)  # people have said that no other card came with it unreported
    is_new: bool = field(default=False, kw_only=True)  # it was plainly seen, but no face like it has been taught
    seats_guessed: bool = field(default=False, kw_only=True)  # all seats may bear the wrong names


@dataclass(frozen=True, slots=True)
class TakenBack(Event):
    """The top card left the pile and uncovered the one below."""

    at: float
    seats: Odds
    kind: Literal["taken-back"] = "taken-back"
    uncovers: Odds = field(default_factory=dict, kw_only=True)  # if what shows now had never been seen on the pile


@dataclass(frozen=True, slots=True)
class Drew(Event):
    """A hand stopped on the draw pile."""

    at: float
    seats: Odds
    kind: Literal["drew"] = "drew"
    sure: float = field(default=1.0, kw_only=True)  # the probability that it took any card at all
    cards: int | None = field(default=None, kw_only=True)  # how many, where that could be seen


@dataclass(frozen=True, slots=True)
class Heard(Event):
    """One utterance. `calls` holds the odds of each call, of `TALK` and of `NOISE` (a laugh, a cough, a knock)."""

    at: float
    until: float
    calls: Odds
    speaker: str | None = None  # set only when taught voices make it clear
    kind: Literal["heard"] = "heard"
    # For each call, the probability that it was made somewhere in this sound, even under talk or another call. These
    # are separate questions, so they need not add up to 1. If it is empty, `calls` is all that is known.
    present: Odds = field(default_factory=dict, kw_only=True)
    words: Odds = field(default_factory=dict, kw_only=True)  # that it was one of WORDS, which `calls` counts as talk
    # Decibels by which it was louder than the faintest call that the ears would still name in this room.
    margin: float | None = field(default=None, kw_only=True)

    @property
    def likeliest(self) -> str:
        return max(self.calls, key=self.calls.__getitem__, default=NOISE)

    @property
    def word(self) -> str | None:
        """The word to the referee, if it is sure enough to be heeded."""
        sure = (w for w, p in self.words.items() if p > (SURE_ORDER if w in (WAIT, GO_ON, REFEREE) else SURE_WORD))
        return next(sure, None)


@dataclass(frozen=True, slots=True)
class Deaf(Event):
    """A call could have gone unheard here: the referee spoke, the microphone gave nothing, or the lag was unsure."""

    at: float
    until: float
    cause: Literal["own-voice", "no-signal", "ended", "out-of-step", "gated"]
    kind: Literal["deaf"] = "deaf"


@dataclass(frozen=True, slots=True)
class Blind(Event):
    """There was no picture, or the piles were hidden or shaken, so a move could have gone unseen here."""

    at: float
    until: float
    kind: Literal["blind"] = "blind"


@dataclass(frozen=True, slots=True)
class Clear(Event):
    """Both piles lay in plain view and no hand came near them, so no move was made here.

    It is reported when the calm ends, and so before the move that ends it.
    """

    at: float
    until: float
    kind: Literal["clear"] = "clear"


@dataclass(frozen=True, slots=True)
class DrawPile(Event):
    """From now on draws can be seen, or cannot, because the pile is not found or not in view. At first they can."""

    at: float
    in_view: bool
    kind: Literal["draw-pile"] = "draw-pile"


Sight = Opened | Laid | TakenBack | Drew
Sound = Heard | Deaf
Observation = Sight | Sound | Blind | Clear | DrawPile


def likely(odds: Odds) -> str | None:
    """The name that is likelier than not."""
    return next((name for name, share in odds.items() if share > 0.5), None)
