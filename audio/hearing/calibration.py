"""Turns what the lexicon, the spotter and the head make of a sound into probabilities that mean what they say.

Three small regressions ask what kind of sound it is, which call it is if it is one, and which calls are in it at all.
`models/calibrate_hearing.py` fits their weights, once for tables that have taught their calls and once for the others.
"""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cocotaki import models
from cocotaki.audio.hearing.encoder import KINDS, QUIET, Matrix
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Odds

WEIGHTS = models.FOLDER / "hearing-calibration.json"
# The kinds of sound. The second is a call that the table has not taught, and is what `Heard.calls` leaves over.
CALL, UNKNOWN_CALL = "call", "unknown call"
SOUNDS = (CALL, UNKNOWN_CALL, TALK, NOISE)

_USUAL_FRAMES = 15
_LOUD_ENOUGH = 20  # dB of margin, beyond which loudness tells nothing
_DIGITS = 6
_LEAST = 10.0**-_DIGITS


@dataclass(frozen=True, slots=True, eq=False)
class Opinions:
    """All that is known of one sound. Each `of_` method gives a row of features for each possible answer."""

    calls: list[str]
    found: NDArray  # for each call, the rough log odds that it is there
    spotted: NDArray  # the spotter's part in that
    matched: NDArray  # whether the table has examples of it, which make these odds mean more
    unnamed: float  # what the lexicon leaves over
    kinds: Matrix  # the head's
    word: float  # the odds of the likeliest word to the referee
    frames: int
    beside_talk: bool  # with no pause between, so that it is probably mixed with that talk
    margin: float  # as `Heard.margin`

    def of_kinds(self) -> NDArray:
        shares = [self.unnamed, *(self.kinds[KINDS.index(kind)] for kind in (TALK, NOISE, QUIET))]
        best, matched = self.found.max(), self.matched[self.found.argmax()]
        signs = [1, best, matched, matched * best, *np.log(np.add(shares, 1e-3))]
        signs += [self.is_word, self._length, self.beside_talk, min(1, self.margin / _LOUD_ENOUGH)]
        return np.kron(np.eye(len(SOUNDS))[:, 1:], signs)

    def of_calls(self) -> NDArray:
        return np.column_stack(
            [self.found, self.spotted, self.found * self._length, self.matched, self.matched * self.found]
        )

    def of_presence(self, odds: NDArray) -> NDArray:
        """Shaped (call, no or yes, feature). `odds` are the probabilities that the sound is each call."""
        log_odds = np.log((odds + _LEAST) / (1 - odds + _LEAST))
        signs = np.column_stack([np.ones_like(odds), log_odds, self.found, self.spotted, self.matched])
        return np.stack([np.zeros_like(signs), signs], axis=1)

    @property
    def is_word(self) -> float:
        return self.word / (1 + self.word)

    @property
    def _length(self) -> float:
        return float(np.log(self.frames / _USUAL_FRAMES))


@dataclass(frozen=True, slots=True)
class Calibration:
    kinds: list[float]
    calls: list[float]
    presence: list[float]

    def odds(self, opinions: Opinions) -> tuple[Odds, Odds]:
        """`Heard.calls` and `Heard.present`."""
        kinds, calls = self.whole(opinions)
        present = np.maximum(calls, chances(opinions.of_presence(calls), self.presence)[:, 1]).clip(_LEAST, 1 - _LEAST)
        whole = dict(zip(opinions.calls, calls, strict=True)) | {name: kinds[SOUNDS.index(name)] for name in SOUNDS[2:]}
        return rounded(whole), {call: round(float(p), _DIGITS) for call, p in zip(opinions.calls, present, strict=True)}

    def whole(self, opinions: Opinions) -> tuple[NDArray, NDArray]:
        """The probability of each of SOUNDS, and of each call."""
        kinds = chances(opinions.of_kinds(), self.kinds)
        # A word may be a call too, as "no" is a moo, but it is no noise. The fit has met no taught word.
        spoken = kinds[SOUNDS.index(NOISE)] * opinions.is_word
        kinds[SOUNDS.index(NOISE)] -= spoken
        kinds[SOUNDS.index(TALK)] += spoken
        return kinds, kinds[SOUNDS.index(CALL)] * chances(opinions.of_calls(), self.calls)


@dataclass(frozen=True, slots=True)
class Fitted:
    taught: Calibration
    untaught: Calibration
    beside_own_voice: float  # how much of its probability holds for a sound that touches the referee's speech


@cache
def fitted() -> Fitted:
    stored = json.loads(WEIGHTS.read_text("utf-8"))
    return Fitted(Calibration(**stored["taught"]), Calibration(**stored["untaught"]), stored["beside_own_voice"])


def chances(features: NDArray, weights: NDArray | list[float]) -> NDArray:
    scores = features @ np.asarray(weights)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def rounded(odds: Odds) -> Odds:
    """Down, so that they still add up to at most 1."""
    return {name: int(p * 10**_DIGITS) / 10**_DIGITS for name, p in odds.items() if p >= _LEAST}
