"""How one child calls: how loudly, and when. It is learnt from the cards that are surely his."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

from cocotaki.referee.fusion.model import OFF_BEAT, ON_THE_BEAT, Delay


class Kind(NamedTuple):
    share: float  # of all children
    margin: NormalDist  # see `Heard.margin`; a call below 0 is lost


KINDS = (
    Kind(0.55, NormalDist(28, 6)),
    Kind(0.28, NormalDist(17, 4.5)),
    Kind(0.06, NormalDist(7, 4.5)),
    Kind(0.06, NormalDist(-8, 6)),  # whispers
    Kind(0.05, NormalDist(-2, 16)),  # speaks up now and then
)
LOST = tuple(kind.margin.cdf(0) for kind in KINDS)
WELL = 20.0  # decibels; also what a source means that tells no margin
CHANGES = 0.005  # between two cards, a child becomes like any other
JOINED = 0.1  # the call that is heard with his card is that of somebody who joins in
HEARD_WELL = 0.02  # so many of his calls may be lost
# The share of calls that are off the beat, and for how many calls of his own the usual timing counts.
USUALLY_OFF, TRUST_SHARE, TRUST_BEAT = 0.25, 6.0, 1.5
SLOWEST = 1.5  # seconds by which a slow child's window may be longer

Likelihoods = tuple[float, ...]  # for each kind


def of_call(margin: float | None) -> Likelihoods:
    anybody = NormalDist(WELL, 10)
    margin = WELL if margin is None else min(margin, 2 * WELL)
    return tuple((1 - JOINED) * kind.margin.pdf(margin) + JOINED * anybody.pdf(margin) for kind in KINDS)


def is_loud(margin: float | None) -> bool:
    return margin is None or margin > WELL / 2


def of_silence(explained: float) -> Likelihoods:
    """`explained` is the probability of that silence from a child who can be heard."""
    return tuple(lost + (1 - lost) * explained for lost in LOST)


def _normalised(weights: Iterable[float]) -> Likelihoods:
    total = sum(weights := tuple(weights))
    return tuple(weight / total for weight in weights)


@dataclass(frozen=True)
class Voice:
    kinds: Likelihoods = tuple(kind.share for kind in KINDS)
    beat: NormalDist = ON_THE_BEAT
    on_beat: float = 0.0  # how many of his calls were
    calls: float = 0.0

    @cached_property
    def lost(self) -> float:
        """The probability that his next call is too soft for the ears."""
        return sum(share * lost for share, lost in zip(self.kinds, LOST, strict=True))

    @property
    def is_heard_well(self) -> bool:
        return self.lost < HEARD_WELL

    @cached_property
    def delay(self) -> Delay:
        off = (USUALLY_OFF * TRUST_SHARE + self.calls - self.on_beat) / (TRUST_SHARE + self.calls)
        return (1 - off, self.beat), (off, NormalDist(max(OFF_BEAT.mean, self.beat.mean), OFF_BEAT.stdev))

    @property
    def slowness(self) -> float:
        """Seconds by which he calls later than others do, beyond their spread."""
        return min(SLOWEST, max(0.0, self.beat.mean - ON_THE_BEAT.mean - ON_THE_BEAT.stdev))

    def after(self, likelihoods: Likelihoods) -> "Voice":
        """One step of a hidden Markov model."""
        known = _normalised(share * each for share, each in zip(self.kinds, likelihoods, strict=True))
        kinds = ((1 - CHANGES) * share + CHANGES * kind.share for share, kind in zip(known, KINDS, strict=True))
        return replace(self, kinds=tuple(kinds))

    def before(self, later: Sequence[Likelihoods]) -> "Voice":
        """As he is in the light of what is still to come: the model's backward pass."""
        ahead: Likelihoods = (1.0,) * len(KINDS)
        for likelihoods in reversed(later):
            then = _normalised(one * other for one, other in zip(ahead, likelihoods, strict=True))
            changed = sum(each * kind.share for each, kind in zip(then, KINDS, strict=True))
            ahead = tuple((1 - CHANGES) * each + CHANGES * changed for each in then)
        return replace(self, kinds=_normalised(share * each for share, each in zip(self.kinds, ahead, strict=True)))

    def timed(self, delay: float) -> "Voice":
        """One step of online expectation-maximisation. Until his beat is known, a call may lie far from it."""
        weight, (_, (off, wide)) = TRUST_BEAT + self.on_beat, self.delay
        near = (1 - off) * NormalDist(self.beat.mean, self.beat.stdev * (1 + 2 / weight)).pdf(delay)
        on = near / (near + off * wide.pdf(delay))
        mean = self.beat.mean + on * (delay - self.beat.mean) / (weight + on)
        return replace(self, beat=NormalDist(mean, self.beat.stdev), on_beat=self.on_beat + on, calls=self.calls + 1)


def well_heard() -> Voice:
    return Voice().after(of_call(WELL)).after(of_call(WELL))
