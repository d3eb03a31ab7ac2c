"""What the referee's words cost an evening: time, and calls that it did not hear."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple

from cocotaki.datasets.games.script import Sound
from cocotaki.referee.cards import NO, NOISE, TALK, WORDS, YES
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Announced, Record, Signal, Verdict
from cocotaki.referee.rulings import Played

EARLY = 0.5  # seconds by which a sound may begin before it is heard to


class Stop(NamedTuple):
    seconds: float  # from the cue until the referee begins to name the next turn
    looked: bool  # a card was asked off the pile meanwhile


class Stops:
    """A stop that the children end by playing on is not timed, or the impatient would flatter it."""

    def __init__(self) -> None:
        self.timed: list[Stop] = []
        self._cued_at: float | None = None
        self._looked = False

    def note(self, record: Record) -> None:
        match record, self._cued_at:
            case Signal(at, "stop"), None:
                self._cued_at, self._looked = at, False
            case Announced(lifts=str()), _:
                self._looked = True
            case Announced(at, invites=str()), float(cued_at) if at > cued_at:
                self.timed.append(Stop(at - cued_at, self._looked))
                self._cued_at = None
            case Verdict(at, Played()), float(cued_at) if at > cued_at:
                self._cued_at = None


def stops_told(stops: Sequence[Stop]) -> Iterator[str]:
    kinds = {"all": stops, "no card lifted": [stop for stop in stops if not stop.looked]}
    for kind, chosen in (kinds | {"a card lifted": [stop for stop in stops if stop.looked]}).items():
        if seconds := [stop.seconds for stop in chosen]:
            spread = f"median {median(seconds):.1f} s, mean {mean(seconds):.1f} s, at most {max(seconds):.1f} s"
            yield f"from the cue to the next turn, {kind}: {spread}, in {len(seconds)} stops"


def hearing(made: Sequence[Sound], heard: Sequence[Heard]) -> Counter[str]:
    """Both are on the room's clock."""
    counts = Counter[str]()
    for sound in made:
        over = [each for each in heard if each.at - EARLY < sound.until and sound.at < each.until]
        words = {each.word for each in over}
        if sound.word in (YES, NO):
            counts.update(answers=1, understood=sound.word in words, mistaken=bool({YES, NO} - {sound.word} & words))
        elif sound.word not in (TALK, NOISE, *WORDS):
            counts["calls"] += 1
            counts["calls missed"] += all(each.likeliest != sound.word for each in over)
    return counts
