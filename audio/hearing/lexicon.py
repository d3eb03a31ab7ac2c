"""The odds of each call for one utterance, from the head's own opinion and from the table's examples."""

from collections.abc import Sequence

import numpy as np

from cocotaki.audio.hearing.encoder import KINDS, OTHER_CALL, QUIET, Frames, Matrix
from cocotaki.audio.hearing.matching import Contrast, Example, likeness
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import NOISE, TALK, WORDS
from cocotaki.referee.observations import Odds

# Talk is seldom more like a take than this, and the same call seldom less.
_ALIKE = 0.59
# Two different calls are seldom more alike than this.
_SAME = 0.70
# Log odds for each unit of likeness, of agreement in kind and of contrast.
_LIKENESS_WEIGHT, _AGREEMENT_WEIGHT = 35, 6
_RIVAL_LIKENESS_WEIGHT, _RIVAL_CONTRAST_WEIGHT = 20, 6
# An utterance of fewer frames than this is weaker evidence for one call over another.
_FULL_LENGTH = 15
# Many frames say more than their average does.
_SHARPNESS = 1.5
_UNNAMED_WEIGHT = 0.3

_IS_NOISE = np.isin(KINDS, [QUIET, NOISE])
_IS_TALK = np.isin(KINDS, [TALK])
_IS_CALL = ~(_IS_NOISE | _IS_TALK)


class Lexicon:
    """A call is matched against the table's examples of it. Without a warm-up, the English ones count too."""

    def __init__(self, voices: Voices) -> None:
        self._calls, self._knows_english = sorted(voices.calls), not voices.taught_calls
        examples: dict[str, list[Example]] = {name: [] for name in [*self._calls, TALK, NOISE]}
        for take in (*voices.takes, *voices.played):
            examples[TALK if take.call in WORDS else take.call] += take.examples
        self._no_calls = examples[TALK], examples[NOISE]
        self._matched = [index for index, call in enumerate(self._calls) if examples[call]]
        self._groups = groups = [examples[self._calls[index]] for index in self._matched]
        self._kind_to_call = np.array([[kind == call for call in self._calls] for kind in KINDS], np.float32)
        if groups:
            self._contrast = Contrast([[each.layers for each in group] for group in groups])
            self._sounds = [np.concatenate([each.sounds for each in group]) for group in groups]
            self._root_kinds = [np.sqrt([each.kinds for each in group]) for group in groups]

    def odds(self, example: Example) -> Odds:
        """What is missing from 1 is a call that it cannot name."""
        any_call, talk, noise = (example.kinds[mask].sum() ** _SHARPNESS for mask in (_IS_CALL, _IS_TALK, _IS_NOISE))
        like, like_no_call = (
            np.array([_closeness(example, group) for group in groups]) for groups in (self._groups, self._no_calls)
        )
        calls, unknown = (
            self._by_kind(example, any_call) if self._knows_english else (np.zeros(len(self._calls)), any_call)
        )
        if self._groups:
            calls[self._matched] += self._by_example(example, like)
        # Else a clatter that fits no call would count as a voice.
        unknown *= (1 - example.kinds @ _IS_NOISE) ** 2
        weights = np.array([*calls, talk, noise])
        # Examples of talk and noise have no part in the above, but win where they are nearly the same sound.
        overrule = np.exp(_LIKENESS_WEIGHT * (like_no_call - _SAME)) * (like_no_call > like.max(initial=0))
        weights[-2:] += weights.sum() * overrule
        odds = weights / (weights.sum() + unknown)
        return dict(zip([*self._calls, TALK, NOISE], odds.tolist(), strict=True))

    def frame_scores(self, frames: Frames) -> Matrix:
        """Rough log odds for each frame alone, to split by: a column for each call, then talk and noise."""
        kinds = frames.kinds
        calls = (kinds @ self._kind_to_call + kinds[:, [KINDS.index(OTHER_CALL)]] / 2) * self._knows_english
        if self._groups:
            near = np.column_stack([(frames.sounds @ sounds.T).max(axis=1) for sounds in self._sounds])
            any_call = np.exp(_RIVAL_LIKENESS_WEIGHT * (near.max(axis=1) - _SAME))
            any_call += 0 if self._knows_english else kinds[:, _IS_CALL].sum(axis=1)
            calls[:, self._matched] += _softmax(_RIVAL_LIKENESS_WEIGHT * near) * any_call[:, None]
        odds = np.column_stack([calls, kinds @ _IS_TALK, kinds @ _IS_NOISE])
        return np.log(odds / odds.sum(axis=1, keepdims=True) + 0.03)

    def _by_example(self, example: Example, like: Matrix) -> Matrix:
        """Which taught call fits best is one question; whether even that one fits is another."""
        contrast = self._contrast.scores(example.layers)
        evidence = min(1, len(example.sounds) / _FULL_LENGTH) ** 0.5
        which = _softmax(evidence * (_RIVAL_CONTRAST_WEIGHT * contrast + _RIVAL_LIKENESS_WEIGHT * like))
        # A taught word may well be talk to the head, but then so were its takes.
        agreement = np.array([(kinds @ np.sqrt(example.kinds)).max() for kinds in self._root_kinds])
        return which * np.exp(which @ (_LIKENESS_WEIGHT * (like - _ALIKE) + _AGREEMENT_WEIGHT * np.log(agreement)))

    def _by_kind(self, example: Example, any_call: float) -> tuple[Matrix, float]:
        named = (example.kinds @ self._kind_to_call) ** _SHARPNESS
        unnamed = _UNNAMED_WEIGHT * example.kinds[KINDS.index(OTHER_CALL)] + 1e-9
        scale = any_call / (named.sum() + unnamed)
        return scale * named, scale * unnamed


def _closeness(example: Example, examples: Sequence[Example]) -> float:
    best = sorted(likeness(example, each) for each in examples)[-2:]
    return sum(best) / len(best) if best else 0.0


def _softmax(scores: Matrix) -> Matrix:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
