"""The record of what a simulated family truly did: with its hands, with its voices, and wrongly."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from cocotaki.datasets.games.habits import Traits
from cocotaki.referee.acts import Act
from cocotaki.referee.records import Outcome, Standing, Verdict
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import State

LAUGH = "laugh"
# How a card is laid, if not in the usual way: over another with no edge showing, or after it was lifted.
SQUARE, AGAIN = "square", "again"
Kind = Literal["lay", "draw", "take-back", "fidget", "gather", "deal"]


@dataclass(frozen=True, slots=True)
class Deed:
    at: float
    kind: Kind
    player: str
    faces: tuple[str, ...] = ()  # more than one: a stack
    cards: int | None = None  # taken in this reach; None where the cards of a fine go in several
    how: str = ""  # `SQUARE`, `AGAIN`, or the kind of a fidget


@dataclass(frozen=True, slots=True)
class Sound:
    at: float
    until: float
    word: str
    player: str
    take: int
    pitch: float
    peak: float  # of its samples
    aside: bool = False  # it is no part of a move


@dataclass(slots=True, eq=False)
class Slip:
    """A mistake, whether or not anybody fines it."""

    at: float
    fine: Fine
    act: Act
    complete_at: float  # from here on there is no more to be seen or heard of it
    noticed: bool  # by the family
    told: bool = False  # the referee has named its player
    settled: bool = False


@dataclass
class Script:
    """It grows as the family plays."""

    deal: State
    traits: Traits
    standing: Standing
    deeds: list[Deed] = field(default_factory=list)  # in order of time
    sounds: list[Sound] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # without the cards that lie under a stack's top
    slips: list[Slip] = field(default_factory=list)  # one for each fine among the verdicts
    seconds: float = 0

    @property
    def truth(self) -> Outcome:
        return Outcome(tuple(self.verdicts), self.standing)

    def as_json(self) -> dict[str, Any]:
        """The truth as `cocotaki play --json` would print it, and all the rest."""
        truth = self.truth.as_json()
        for fine, slip in zip(truth["fines"], self.slips, strict=True):
            fine |= {"noticed": slip.noticed, "complete_at": round(slip.complete_at, 2)}
        return truth | {
            "unscored": [
                {"at": round(deed.at, 2), "player": deed.player, "card": face}
                for deed in self.deeds
                for face in (deed.faces if deed.how == AGAIN else deed.faces[:-1])
            ],
            "deeds": [asdict(deed) | {"faces": [*deed.faces]} for deed in self.deeds],
            "sounds": [asdict(sound) for sound in self.sounds],
            "family": asdict(self.traits),
        }

    def story(self) -> list[tuple[float, str]]:
        """For people who want to follow a game."""
        return [
            *((d.at, f"{d.player}: {d.kind} {' and '.join(d.faces)} {d.how}".rstrip()) for d in self.deeds),
            *((sound.at, f"{sound.player}: '{sound.word}'") for sound in self.sounds),
            *((slip.at, f"{slip.fine.player} slips: {slip.fine.mistake}") for slip in self.slips),
        ]
