"""The lines of a session log, and the outcome that they add up to. See docs/formats.md."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from cocotaki.referee.acts import Order
from cocotaki.referee.edition import Mistake, Windows
from cocotaki.referee.observations import Event, Heard, Observation, Odds
from cocotaki.referee.rulings import Doubt, Fine, Played, Rival, Ruling, Unclear
from cocotaki.referee.state import Game, State

FORMAT = 4
# The source in the header of a game from a camera.
LIVE = "live"


def source_of(video: str) -> str:
    """A file's name need not be valid text, and must not pass for a camera."""
    name = video.encode(errors="replace").decode()
    return f"./{name}" if name == LIVE else name


@dataclass(frozen=True, slots=True)
class Header:
    game: Game
    calls: tuple[str, ...] = ()  # those the listener can name
    windows: Windows = field(default_factory=Windows)
    quiet: bool = False  # a mistake is fined only when somebody accuses
    careful: bool = False  # a call that was not heard, or a move that was not seen, is only ever a doubt
    taught: bool = True  # the listener has examples of this table's own calls
    announce_turns: bool = False
    language: str = "en"
    deck: str | None = None  # the names of what was taught, for resuming; None is the built-in one
    voices: str | None = None
    source: str = ""
    simulated: bool = False
    started: str = ""  # local date and time, for people; no ruling depends on it
    format: int = FORMAT
    kind: Literal["header"] = "header"
    careful_with: tuple[str, ...] = field(default=(), kw_only=True)  # `careful`, for these players only
    heard_well: tuple[str, ...] = field(default=(), kw_only=True)  # in the game before, at this table
    learns_as: str | None = field(default=None, kw_only=True)  # the deck that gets the new cards of this game
    finds_seats: bool = field(default=False, kw_only=True)  # they were not given, but found by the turns

    def is_careful(self, player: str) -> bool:
        return self.careful or player in self.careful_with


@dataclass(frozen=True, slots=True)
class Identity:
    id: str | None  # of a child in the settings; None if he has been erased
    animal: str | None


@dataclass(frozen=True, slots=True)
class Introduced:
    """Which children these players are, whatever they may be called later. No ruling depends on it."""

    players: dict[str, Identity]
    kind: Literal["introduced"] = "introduced"


@dataclass(frozen=True, slots=True)
class Clock:
    """All that was seen before `seen`, and all that began to sound before `heard`, has been reported."""

    at: float
    seen: float
    heard: float
    kind: Literal["clock"] = "clock"
    # Picture and sound were in step at each card that landed before this time, or the card has its out-of-step `Deaf`
    # span. No call with a later card may be fined yet. None means all cards.
    in_step: float | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Announced(Event):
    at: float
    until: float
    text: str
    fine: bool = False  # a card played before this ends is not made out of turn by the fine
    invites: str | None = None  # who is told that it is his turn
    kind: Literal["announced"] = "announced"
    lifts: str | None = field(default=None, kw_only=True)  # who is asked to lift the top card
    teaches: str | None = field(default=None, kw_only=True)  # the call that it tells, which children then repeat


@dataclass(frozen=True, slots=True)
class Ordered(Event):
    at: float
    order: Annotated[Order, Field(discriminator="kind")]
    kind: Literal["ordered"] = "ordered"


@dataclass(frozen=True, slots=True)
class Paused(Event):
    at: float
    paused: bool
    kind: Literal["paused"] = "paused"


@dataclass(frozen=True, slots=True)
class Targeted(Event):
    """What people decided about an earlier event: the one whose id is `event`, which happened at the time `target`.

    Without `event`, as in a version 1 log, it is about everything that happened at that time.
    """

    at: float
    target: float
    event: int | None = field(default=None, kw_only=True)

    def concerns(self, event: int | None, at: float) -> bool:
        return self.target == at if None in (self.event, event) else self.event == event


@dataclass(frozen=True, slots=True)
class Amended(Targeted):
    """People corrected what happened. With `void`, its `event` may be another correction, which is then undone."""

    card: str | None = None
    player: str | None = None
    no_fine: bool = False
    void: bool = False  # it never happened
    count: int | None = None  # this many cards landed at once
    kind: Literal["amended"] = "amended"
    via: Literal["undo", "redo"] | None = field(default=None, kw_only=True)  # the button, if it was one of these
    mistake: Mistake | None = field(default=None, kw_only=True)  # `player` made it. Its fine changes no hand


@dataclass(frozen=True, slots=True)
class Struck(Targeted):
    """At or after the game's end, a fine was struck from the record. Its cards stay dealt."""

    kind: Literal["struck"] = "struck"


@dataclass(frozen=True, slots=True)
class Answered(Targeted):
    """People have dealt with a doubt. What they decided is an input of its own."""

    kind: Literal["answered"] = "answered"
    about: Unclear | None = field(default=None, kw_only=True)  # which of the event's doubts; None is any


@dataclass(frozen=True, slots=True)
class Seated(Event):
    """Bearings of the players, and of the grown-ups who help some. Later sights count a helper's arm as the child's."""

    at: float
    seats: dict[str, float]
    helpers: dict[str, float]
    kind: Literal["seated"] = "seated"


@dataclass(frozen=True, slots=True)
class Ended(Event):
    """People ended the game on purpose, so it is not offered for resuming."""

    at: float
    kind: Literal["ended"] = "ended"


@dataclass(frozen=True, slots=True)
class Named(Event):
    """What these cards are now known to be, by the ids of their sights. One with no odds is in doubt.

    It renames their plays and changes no ruling, unless the game is then `Reconsidered`.
    """

    at: float
    faces: dict[int, Odds]
    kind: Literal["named"] = "named"


@dataclass(frozen=True, slots=True)
class Reconsidered(Event):
    """The recording is over, and from here on each move is judged with all that came after it."""

    at: float
    kind: Literal["reconsidered"] = "reconsidered"


@dataclass(frozen=True, slots=True)
class Evidence:
    """The reason for a ruling: what the rules expected, and the utterances that were weighed."""

    due: str | None = None
    top: str | None = None
    card: str | None = None
    call: str | None = None
    heard: tuple[Heard, ...] = ()
    by_table: bool = False  # the players decided it, and the referee follows
    probability: float | None = field(default=None, kw_only=True)  # of the ruling; of the mistake, for a doubt
    rival: Rival | None = field(default=None, kw_only=True)  # the best other explanation
    rival_probability: float | None = field(default=None, kw_only=True)

    @property
    def was_called(self) -> bool:
        """Whether a card was heard to come with its own call."""
        return self.call is not None and any(heard.likeliest == self.call for heard in self.heard)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A ruling on what happened at `at`: seconds at a table, the line in a typed game."""

    at: float
    ruling: Annotated[Ruling, Field(discriminator="kind")]
    why: Evidence = field(default_factory=Evidence, compare=False)
    kind: Literal["verdict"] = "verdict"
    event: int | None = field(default=None, compare=False, kw_only=True)  # the id of the input that it rules on
    # When the table first heard of a fine that the referee gave, by the cue or by words.
    told_at: float | None = field(default=None, compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Withdrawn:
    """A correction took an earlier verdict back."""

    at: float
    verdict: Verdict
    kind: Literal["withdrawn"] = "withdrawn"


Wanted = Literal["stop", "play-on", "top-card", "both-stand", "louder"]


@dataclass(frozen=True, slots=True)
class Signal:
    """The referee wants something of the table, which blames nobody. No correction takes it back or repeats it.

    "stop" is the cue, and "play-on" follows if nothing comes of it. "top-card" asks the player to lift the top card
    alone, and "both-stand" follows if one that fits lay beneath. "louder" asks him to speak up.
    """

    at: float
    what: Wanted
    player: str | None = None
    event: int | None = None  # the id of the input that it is about
    kind: Literal["signal"] = "signal"


@dataclass(frozen=True, slots=True)
class Standing:
    """The game as the referee held it, stored so that an old session never depends on newer rules."""

    hands: dict[str, int]
    top: str | None
    next: str | None
    winner: str | None = None
    clockwise: bool = True
    parade: int = 0
    red_alert: bool = False
    kind: Literal["standing"] = "standing"
    unsure_hands: tuple[str, ...] = field(default=(), kw_only=True)  # whose count may well be another
    unsure_turn: bool = field(default=False, kw_only=True)

    @classmethod
    def of(cls, state: State) -> "Standing":
        known = state.top.colour is not None or state.top.animal == state.game.edition.wild
        reversing = state.turn is not None and state.turn.reverses
        return cls(
            hands=dict(zip(state.game.players, state.hands, strict=True)),
            top=str(state.top) if known else None,
            next=None if state.winner else state.next,
            winner=state.winner,
            clockwise=(state.direction > 0) != reversing,
            parade=state.parade or int(state.next in state.parade_round),
            red_alert=state.red_alert,
        )


# What the referee is given; the rest is what it makes of that.
Afterwards = Ended | Named | Reconsidered
Input = Observation | Clock | Announced | Ordered | Paused | Amended | Struck | Answered | Seated | Afterwards
Record = Header | Introduced | Input | Verdict | Withdrawn | Signal | Standing


def following(verdicts: Iterable[Verdict], records: Iterable[Record]) -> list[Verdict]:
    """The verdicts that stand after these further records."""
    standing = list(verdicts)
    for record in records:
        if isinstance(record, Verdict):
            standing.append(record)
        elif isinstance(record, Withdrawn):
            gone = record.verdict  # comparing the times first is much quicker
            standing = [verdict for verdict in standing if verdict.at != gone.at or verdict != gone]
    return standing


@dataclass(frozen=True)
class Outcome:
    verdicts: tuple[Verdict, ...]
    standing: Standing

    @classmethod
    def of(cls, verdicts: Iterable[Verdict], standing: Standing) -> "Outcome":
        """Verdicts can come late, so they are put in the order of the events."""
        return cls(tuple(sorted(verdicts, key=lambda v: (v.at, not isinstance(v.ruling, Played)))), standing)

    def as_json(self) -> dict[str, Any]:
        """The object that `judge`, `play`, `log` and `demo` print."""
        plays, fines, doubts = [], [], []
        for verdict in self.verdicts:
            match verdict.ruling:
                case Played(player, card):
                    plays.append({"at": verdict.at, "player": player, "card": card})
                case Fine(player, mistake, cards, warning=warning):
                    fine = {"at": verdict.at, "player": player, "mistake": str(mistake), "cards": cards}
                    fine["by"] = "table" if verdict.why.by_table else "referee"
                    fine["told_at"] = verdict.told_at
                    fines.append(fine | {"warning": True} if warning else fine)
                case Doubt(about, player, asked=asked):
                    doubts.append({"at": verdict.at, "about": str(about), "player": player, "asked": asked})
        standing = self.standing
        return {
            "plays": plays,
            "fines": fines,
            "doubts": doubts,
            "hands": standing.hands,
            "top": standing.top,
            "next": standing.next,
            "winner": standing.winner,
        }


def identities(records: Iterable[Record]) -> dict[str, Identity]:
    return {name: own for each in records if isinstance(each, Introduced) for name, own in each.players.items()}
