"""Whether each call or word sounds in each frame, whatever else sounds there too.

The head and the matcher learnt from synthesised calls what to listen for. Timbre, which is what is left of a sound's
colour once all that voices have in common is taken out, knows no call, and so keeps what is peculiar to a real one.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cocotaki import models
from cocotaki.audio.hearing.encoder import KINDS, Frames, Matrix, telling_rows, unit
from cocotaki.audio.hearing.matching import Example
from cocotaki.audio.hearing.splitting import Rows
from cocotaki.audio.hearing.words import english
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import WORDS
from cocotaki.referee.observations import Odds

WHITENING = models.FOLDER / "hearing-timbre.npz"

_MOST_TAKES = 8  # of one call; each costs time in every passage
_SUSPECT, _FLANK = -2.5, 1.5  # log odds
_SHORTEST_SUSPECT = 4  # frames
_PEAK_FRAMES, _NEAREST_EXAMPLES = 3, 3
# Three opinions that partly repeat each other, so none counts in full. `calibration.py` says what their sum is worth.
_SPOTTER_WEIGHT, _LEXICON_WEIGHT = 0.6, 0.4
_TIMBRE_WEIGHT, _ALIKE_IN_TIMBRE = 12, 0.16
_TOO_EAGER = 1.0  # log odds by which the matcher overrates a word in talk. With more, a taught "wait" is missed
_LEAST = 0.001
_LEAST_NAMED = 1e-6


def timbre_of(layers: Matrix) -> Matrix:
    """Unit vectors, from Whisper's layers averaged over a sound."""
    centre, axes = _whitening()
    return unit((layers - centre) @ axes)


@cache
def _whitening() -> tuple[Matrix, Matrix]:
    with np.load(WHITENING) as stored:
        return stored["centre"], stored["axes"].astype(np.float32)


class Spotter:
    """What was taught is matched against its takes. Without a warm-up, the English calls count too."""

    def __init__(self, voices: Voices) -> None:
        self._calls = sorted(voices.calls)
        names = [*self._calls, *WORDS]
        examples = defaultdict(list)
        for take in (*voices.takes, *voices.played):
            examples[take.call].append(take.examples)
        self._is_taught = np.array([name in examples for name in names])
        self._english = {
            index: KINDS.index(call)
            for index, call in enumerate(self._calls)
            if call in KINDS and not voices.taught_calls
        }
        groups = [[take[0] for take in examples[name]] for name in names if name in examples]
        self._timbres = {
            index: timbre_of(np.array([each.layers for take in examples[call] for each in take]))
            for index, call in enumerate(self._calls)
            if call in examples
        }
        # The matcher wants as many takes of every call, so some are given twice.
        count = min(_MOST_TAKES, max(map(len, groups), default=0))
        chosen = [[group[len(group) * index // count] for index in range(count)] for group in groups]
        self._takes = {
            "take_sounds": np.array([[each.sounds[telling_rows(each.weights)] for each in row] for row in chosen]),
            "take_kinds": np.array([[each.kinds for each in row] for row in chosen]),
        }

    def spot(self, frames: Frames) -> "Spotting":
        scores = np.full((len(self._is_taught), len(frames)), np.nan, np.float32)
        if self._english:
            chances = frames.kinds.T[list(self._english.values())].clip(_LEAST_NAMED, 1 - _LEAST_NAMED)
            scores[list(self._english)] = np.log(chances / (1 - chances))
        if self._is_taught.any():
            inputs = {"sounds": frames.sounds[None], "kinds": frames.kinds[None]}
            matched = models.load("hearing-matcher").run(None, inputs | self._takes)[0][0]
            scores[self._is_taught] = np.fmax(scores[self._is_taught], matched)
        calls, words = np.split(scores.T, [len(self._calls)], axis=1)
        return Spotting(self._calls, calls, words, self._timbres)


@dataclass(frozen=True, slots=True)
class Spotting:
    """The log odds in one passage, with a row for each frame."""

    calls: list[str]
    call_scores: Matrix
    word_scores: Matrix  # NaN for a word that was not taught
    timbres: dict[int, Matrix]  # of the examples of each call that has some

    @property
    def matched(self) -> NDArray:
        """For each call, whether the table has examples of it."""
        return np.isin(np.arange(len(self.calls)), list(self.timbres))

    def suspects(self, rows: Rows) -> list[Rows]:
        """The parts of `rows` that may well be a call, each around a peak of one call's log odds."""
        scores, found = self.call_scores[rows], []
        while scores.max() > _SUSPECT:
            peak, call = np.unravel_index(scores.argmax(), scores.shape)
            top = scores[peak, call]
            # The odds of a sure call spill over into the talk beside it, which is no part of it and no other suspect.
            around, spilt = (_around(scores[:, call], peak, min(edge, top - _FLANK)) for edge in (max(-1, top / 3), -1))
            scores[spilt] = -np.inf
            if len(rows[around]) >= _SHORTEST_SUSPECT:
                found.append(rows[around])
        return found

    def spotted(self, rows: Rows) -> NDArray:
        """For each call. Not the one highest frame, which may be the edge of a call that lies next to these."""
        return np.sort(self.call_scores[rows], axis=0)[-_PEAK_FRAMES:].mean(axis=0)

    def found(self, rows: Rows, example: Example, odds: Odds) -> NDArray:
        """Rough log odds of each call in these rows, given also their `example` and the lexicon's `odds` for it."""
        unnamed = max(0, 1 - sum(odds.values())) / len(self.calls)
        named = np.clip([odds.get(call, 0) + unnamed for call in self.calls], _LEAST_NAMED, 1 - _LEAST_NAMED)
        log_odds = _SPOTTER_WEIGHT * self.spotted(rows) + _LEXICON_WEIGHT * np.log(named / (1 - named))
        if self.timbres:
            timbre = timbre_of(example.layers)
            alike = np.array([np.sort(each @ timbre)[-_NEAREST_EXAMPLES:].mean() for each in self.timbres.values()])
            # All of one person's calls are somewhat alike, so it also counts how far each is behind the best.
            log_odds[list(self.timbres)] += _TIMBRE_WEIGHT * (alike - _ALIKE_IN_TIMBRE - (alike.max() - alike))
        return log_odds

    def word_odds(self, frames: Frames, span: slice) -> Matrix:
        """For a lone utterance, the odds of each of WORDS against its being none of them."""
        peaks = np.sort(self.word_scores[span], axis=0)[-_PEAK_FRAMES:].mean(axis=0).astype(float)
        taught = np.exp(peaks - _TOO_EAGER)
        if not np.isnan(taught).any():
            return taught
        chances = english(frames, span)[: len(WORDS)] * np.isnan(taught)
        return np.where(np.isnan(taught), chances / max(_LEAST, 1 - chances.sum()), taught)


def _around(scores: Matrix, peak: np.intp, least: float) -> slice:
    """How far the log odds stay above `least` on both sides of their peak."""
    outside = np.flatnonzero(scores < least)
    return slice(outside[outside < peak].max(initial=-1) + 1, outside[outside > peak].min(initial=len(scores)))
