"""What can happen to an evening, and what it can have done. Times are seconds on the open game's clock."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from cocotaki.referee.records import Input, Record, Standing

# On purpose; so that it can be resumed; as a crash would; or with nothing kept, since nobody had played.
Ending = Literal["ended", "cut off", "abandoned", "replaced"]


class Hold(StrEnum):
    """A reason for a pause. It lasts until every one has gone, or people go on. The page shows the first."""

    FAULT = "fault"
    CAMERA = "camera"
    GATHERED = "gathered"
    CARD = "card"
    THROWN = "thrown"
    REPLAY = "replay"
    WAIT = "wait"
    RESTART = "restart"
    TAP = "tap"


@dataclass(frozen=True, slots=True)
class Terms:
    attended: bool = True  # people can answer a question; in a film nobody can
    series: bool = True  # a fresh deal starts the next game

    @property
    def scored(self) -> bool:
        return self.attended and self.series


@dataclass(frozen=True, slots=True)
class Query:
    """A question about the life of the game, by the key of its sentence."""

    key: Literal["evening.playing", "evening.did-you-win", "evening.new-game", "evening.one-more"]
    players: tuple[str, ...] = ()  # who may have won; the first is asked
    opening: str | None = None  # of what may be a new game
    at: float = 0.0  # when that was turned up


# Events.


@dataclass(frozen=True, slots=True)
class Play:
    terms: Terms
    resumes: str | None = None  # a session


@dataclass(frozen=True, slots=True)
class Ruled:
    """These lines have been logged, and nothing has been said about them yet."""

    records: tuple[Record, ...]
    standing: Standing
    played: bool  # whether any card has been laid in this game, also before a restart


@dataclass(frozen=True, slots=True)
class Gathered:
    """The table has been seen without its discard pile since then."""

    at: float


@dataclass(frozen=True, slots=True)
class Dealt:
    """After the pile was gone or hidden for a while, a card lies beside the draw pile again."""

    opening: str | None
    same: bool  # as the top card before


@dataclass(frozen=True, slots=True)
class Pause:
    hold: Hold
    at: float


@dataclass(frozen=True, slots=True)
class GoOn:
    hold: Hold | None = None  # the one that has gone. None: people want to go on, whatever holds them
    spoken: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    query: Query
    yes: bool | None  # None: none came


@dataclass(frozen=True, slots=True)
class Lost:
    devices: frozenset[str]  # all that are missing now, of "camera", "microphone" and "disk"


@dataclass(frozen=True, slots=True)
class Tick:
    now: float


@dataclass(frozen=True, slots=True)
class EndGame:
    """People end it on purpose."""


@dataclass(frozen=True, slots=True)
class EndEvening:
    pass


@dataclass(frozen=True, slots=True)
class CutOff:
    """The program or the film ends."""


@dataclass(frozen=True, slots=True)
class Fault:
    """The program has failed in mid-step, so what is in memory may lack an event."""

    session: str
    saved: bool  # the log is up to date
    lasting: bool  # it keeps coming


Event = (
    Play | Ruled | Gathered | Dealt | Pause | GoOn | Answer | Lost | Tick | EndGame | EndEvening | CutOff | Fault
)  # fmt: skip

# Effects.


@dataclass(frozen=True, slots=True)
class Start:
    resumes: str | None = None
    opening: str | None = None  # the card that was seen to be turned up
    unseen: float = 0.0  # seconds since then, if people have played in them
    replaces: bool = False  # a game in which nobody had played, whose clock goes on


@dataclass(frozen=True, slots=True)
class Close:
    how: Ending


@dataclass(frozen=True, slots=True)
class Log:
    item: Input


@dataclass(frozen=True, slots=True)
class Say:
    key: str


@dataclass(frozen=True, slots=True)
class Ask:
    query: Query | None  # None: the open one is withdrawn


@dataclass(frozen=True, slots=True)
class Count:
    """The open game has gained or lost its winner."""


@dataclass(frozen=True, slots=True)
class Podium:
    pass


@dataclass(frozen=True, slots=True)
class Refuse:
    key: str


Effect = Start | Close | Log | Say | Ask | Count | Podium | Refuse
