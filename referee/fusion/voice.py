"""How one child calls: how loudly, and when. It is learnt from the cards that are surely his."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import mul
from statistics import NormalDist
from typing import NamedTuple

from cocotaki.referee.fusion.model import OFF_BEAT, ON_THE_BEAT, Delay


class Kind(NamedTuple):
    share: float  # of all children
    margin: NormalDist  # see `Heard.margin`; a call below 0 is lost


KINDS = (
    Kind(0.60, NormalDist(28, 6)),
    Kind(0.22, NormalDist(18, 4.5)),
    Kind(0.03, NormalDist(7, 4.5)),
    Kind(0.14, NormalDist(-8, 6)),  # whispers
    Kind(0.01, NormalDist(-2, 16)),  # speaks up now and then
)
LOST = tuple(kind.margin.cdf(0) for kind in KINDS)
WELL = 25.0  # decibels; also what a source means that tells no margin
STANDS_OUT = 9.0  # decibels above another sound
HEEDS = 0.75  # a whisperer who is asked to speak up does so, at least now and then
CHANGES = 0.003  # between two cards, a child becomes like any other
JOINED = 0.2  # somebody joins in a call, and is heard even if the child himself is not
HEARD_WELL = 0.003  # so many of his calls may be lost, if any silence of his is to be fined
REMEMBERED = 0.002  # and so many, if the next game is to begin by trusting that
TOO_SOFT = 0.3  # a child who loses this share is asked to speak up
USUALLY_OFF, TRUST_SHARE = 0.25, 6.0  # the share of calls that are off the beat, which weighs as so many of his own
STEADY = (
    0.27  # seconds by which the other calls stray from his own beat; the rest of `ON_THE_BEAT` lies between children
)
SLOWEST = 1.5  # seconds by which a slow child's window may be longer

Likelihoods = tuple[float, ...]  # for each kind


def of_call(margin: float | None, joined: float) -> Likelihoods:
    """`joined` is how likely this sound is from somebody who joins in, against its being his own call."""
    own = [kind.margin.pdf(WELL if margin is None else min(margin, WELL + 10)) for kind in KINDS]
    anybody = sum(each * kind.share for each, kind in zip(own, KINDS, strict=True)) / (1 - Voice().lost)
    return tuple(each + lost * joined * anybody for each, lost in zip(own, LOST, strict=True))


def is_loud(margin: float | None) -> bool:
    return margin is None or margin > WELL / 2.5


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
    def sounds(self) -> float:
        """The probability that his next call is heard, from him or from somebody who joins in."""
        return 1 - self.lost * (1 - JOINED)

    @property
    def is_heard_well(self) -> bool:
        return self.lost < HEARD_WELL

    @cached_property
    def delay(self) -> Delay:
        off = (USUALLY_OFF * TRUST_SHARE + self.calls - self.on_beat) / (TRUST_SHARE + self.calls)
        return (1 - off, self.beat), (off, NormalDist(self.beat.mean, OFF_BEAT.stdev))

    @property
    def slowness(self) -> float:
        """Seconds by which he calls later than others do, beyond their spread."""
        return min(SLOWEST, max(0.0, self.beat.mean - ON_THE_BEAT.mean - STEADY))

    def drowned_by(self, margin: float | None) -> float:
        """The probability that his call is not clearly louder than a sound with this margin."""
        if margin is None:
            return 1.0
        return sum(share * kind.margin.cdf(margin + STANDS_OUT) for share, kind in zip(self.kinds, KINDS, strict=True))

    def mixture(self, accounts: Iterable[tuple[float, Likelihoods]]) -> Likelihoods:
        """What a card tells of him, from the posterior probability of each account of it and what that would tell."""
        scaled = [(share / sum(map(mul, self.kinds, told)), told) for share, told in accounts]
        return tuple(sum(factor * told[kind] for factor, told in scaled) for kind in range(len(KINDS)))

    def after(self, likelihoods: Likelihoods) -> "Voice":
        """One step of a hidden Markov model."""
        known = _normalised(share * each for share, each in zip(self.kinds, likelihoods, strict=True))
        kinds = ((1 - CHANGES) * share + CHANGES * kind.share for share, kind in zip(known, KINDS, strict=True))
        return replace(self, kinds=tuple(kinds))

    def urged(self) -> "Voice":
        *others, whispers, now_and_then = self.kinds
        return replace(self, kinds=(*others, whispers * (1 - HEEDS), now_and_then + whispers * HEEDS))

    def before(self, later: Sequence[Likelihoods]) -> "Voice":
        """As he is in the light of what is still to come: the model's backward pass."""
        ahead: Likelihoods = (1.0,) * len(KINDS)
        for likelihoods in reversed(later):
            then = _normalised(one * other for one, other in zip(ahead, likelihoods, strict=True))
            changed = sum(each * kind.share for each, kind in zip(then, KINDS, strict=True))
            ahead = tuple((1 - CHANGES) * each + CHANGES * changed for each in then)
        return replace(self, kinds=_normalised(share * each for share, each in zip(self.kinds, ahead, strict=True)))

    def timed(self, delay: float) -> "Voice":
        """One step of a Kalman filter on his beat, which a call tells less of the further off it seems."""
        (share, beat), (off, wide) = self.delay
        on = share * beat.pdf(delay) / (share * beat.pdf(delay) + off * wide.pdf(delay))
        unknown = beat.variance - STEADY**2
        gain = unknown * (on / beat.variance + (1 - on) / wide.variance)
        beat = NormalDist(beat.mean + gain * (delay - beat.mean), math.sqrt(STEADY**2 + (1 - gain) * unknown))
        return replace(self, beat=beat, on_beat=self.on_beat + on, calls=self.calls + 1)


def well_heard() -> Voice:
    return Voice().after(of_call(WELL, joined=0))
