"""Simulated games whose picture and sound are out of step, refereed through the estimate of the lag."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cocotaki.app.bench import fairness
from cocotaki.app.bench.observed import as_time_passes, referee_inputs, seeded_script
from cocotaki.app.sync.aligning import Aligner
from cocotaki.datasets.games.reports import Faults, reports
from cocotaki.datasets.scoring.scores import FINE_TOLERANCE, Entry, pair_up
from cocotaki.referee.observations import Blind, Clear, Heard, Laid, Observation, Sound
from cocotaki.referee.records import Clock, Header, Outcome

STRETCH = 40.0  # seconds for which each lag lasts
# The seconds by which the picture is late, in one stretch after another.
CASES: dict[str, tuple[float, ...]] = {
    "in step": (0,),
    "1.5 s late": (1.5,),
    "3 s late": (3,),
    "1.5 s early": (-1.5,),
    "3 s early": (-3,),
    "7 s late": (7,),
    "13 s late": (13,),
    "late by 0, 2.5, 1 and 0 s in turn": (0, 2.5, 1, 0),
    "late by 3, 0, -2 and 1.5 s in turn": (3, 0, -2, 1.5),
}
POOR_EARS = Faults(unheard=0.05, wrong=0.02, drowned=0.7)


@dataclass(frozen=True)
class Stalls:
    """A lag grows when the picture stands still, and shrinks when the sound does. Neither leaves a trace here."""

    lags: tuple[float, ...]

    def picture(self, at: float) -> float:
        return round(at + sum(max(0, change) for change in self._changes(at)), 2)

    def sound(self, at: float) -> float:
        return round(at + sum(max(0, -change) for change in self._changes(at)), 2)

    def moved(self, item: Observation) -> Observation:
        if isinstance(item, Heard):
            return replace(item, at=self.sound(item.at), until=self.sound(item.at) + item.until - item.at)
        if isinstance(item, Clear | Blind):
            return replace(item, at=self.picture(item.at), until=self.picture(item.until))
        return replace(item, at=self.picture(item.at))

    def _changes(self, at: float) -> Iterator[float]:
        so_far = (self.lags[stretch % len(self.lags)] for stretch in range(int(at / STRETCH) + 1))
        return (after - before for before, after in pairwise([0.0, *so_far]))


def report(seeds: Sequence[int], estimate: bool = True) -> Iterator[str]:
    """An unjust fine is the lag's own if the same game does not bring it when it is in step, with no estimate."""
    counts = {name: Counter[str]() for name in CASES}
    for seed in seeds:
        anyway = unjust(*lagging_game(seed, (0,), estimate=False))
        for name, lags in CASES.items():
            outcome, truth = lagging_game(seed, lags, estimate)
            counts[name] += fairness.tally(outcome, truth)
            counts[name]["own"] += (unjust(outcome, truth) - anyway).total()
    yield f"{len(seeds)} games, {counts['in step']['plays']} plays, {counts['in step']['fines']} mistakes"
    yield f"{'the picture is':36} caught unjust of those, by the lag"
    yield from (f"{name:36} {each['caught']:6} {each['unjust']:6} {each['own']:6}" for name, each in counts.items())


def lagging_game(seed: int, lags: tuple[float, ...], estimate: bool = True) -> tuple[Outcome, Entry]:
    """What the referee made of it, and the truth on the picture's clock. There are no slaps, which would help."""
    (script, header, rng), stalls = seeded_script(seed), Stalls(lags)
    observations = [stalls.moved(item) for item in reports(script, POOR_EARS if seed % 2 else Faults(), rng)]
    inputs = as_time_passes(observations, max(stalls.picture(script.seconds), stalls.sound(script.seconds)))
    truth = script.truth.as_json()
    truth |= {key: [each | {"at": stalls.picture(each["at"])} for each in truth[key]] for key in ("plays", "fines")}
    return referee_inputs(header, aligned(header, inputs) if estimate else inputs).outcome, truth


def aligned(header: Header, inputs: Iterable[Observation | Clock]) -> Iterator[Observation | Clock]:
    """The inputs as the table hands them on."""
    aligner = Aligner(header)
    for item in inputs:
        if isinstance(item, Sound):
            aligner.hear([item])
        elif isinstance(item, Clock):
            sounds, clock = aligner.advance(item, slaps=())
            yield from (*sounds, clock)
        else:
            if isinstance(item, Laid):
                aligner.see(item)
            yield item


def unjust(outcome: Outcome, truth: Entry) -> Counter[tuple[str, str]]:
    fines = outcome.as_json()["fines"]
    just = pair_up(fines, truth["fines"], FINE_TOLERANCE, "player").values()
    return Counter((fine["player"], fine["mistake"]) for index, fine in enumerate(fines) if index not in just)
