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
_BORNE_OUT = 0.68
# Log odds for each unit of likeness, of agreement in kind and of contrast.
_LIKENESS_WEIGHT, _AGREEMENT_WEIGHT = 35, 6
_RIVAL_LIKENESS_WEIGHT, _RIVAL_CONTRAST_WEIGHT = 20, 6
# An utterance of fewer frames than this is weaker evidence for one call over another.
_FULL_LENGTH = 15
# Many frames say more than their average does.
_SHARPNESS = 1.5
_UNNAMED_WEIGHT = 0.3
_LEARNED_PER_NAME = 8

_IS_NOISE = np.isin(KINDS, [QUIET, NOISE])
_IS_TALK = np.isin(KINDS, [TALK])
_IS_CALL = ~(_IS_NOISE | _IS_TALK)


class Lexicon:
    def __init__(self, voices: Voices) -> None:
        self._calls = sorted(voices.calls)
        self._taught: dict[str, list[Example]] = {name: [] for name in [*self._calls, TALK, NOISE]}
        for take in voices.takes:
            self._taught[TALK if take.call in WORDS else take.call] += take.examples
        # With each learned example, how like it another of its name must be to bear it out.
        self._learned: dict[str, dict[Example, float]] = {name: {} for name in self._taught}
        self._misheard: set[Example] = set()  # those of them that had been taken for something else
        self._is_taught = bool(voices.taught_calls)
        self._kind_to_call = np.array([[kind == call for call in self._calls] for kind in KINDS], np.float32)
        self._refit()

    def learn(self, example: Example, name: str | None, misheard: bool) -> None:
        """Keep a labelled example. It counts only once another example of that name bears it out."""
        for examples in self._learned.values():
            examples.pop(example, None)
        if name in self._learned:
            rivals = (each for rival, taught in self._taught.items() if rival != name for each in taught)
            needed = max([_BORNE_OUT, *(likeness(example, rival) for rival in rivals)])
            self._learned[name] = dict([*self._learned[name].items(), (example, needed)][-_LEARNED_PER_NAME:])
        kept = {each for examples in self._learned.values() for each in examples}
        self._misheard = (self._misheard | {example} if misheard else self._misheard - {example}) & kept
        self._refit()

    def corrections(self, example: Example) -> Odds:
        """For each name, the odds that this is once more a sound which was misheard. No network knows of those."""
        misheard = {name: [each for each in known if each in self._misheard] for name, known in self._examples.items()}
        return {
            name: float(np.exp(_LIKENESS_WEIGHT * (_closeness(example, examples) - _SAME)))
            for name, examples in misheard.items()
            if examples
        }

    def odds(self, example: Example) -> Odds:
        """What is missing from 1 is a call that it cannot name."""
        any_call, talk, noise = (example.kinds[mask].sum() ** _SHARPNESS for mask in (_IS_CALL, _IS_TALK, _IS_NOISE))
        like = np.array([_closeness(example, examples) for examples in self._examples.values()])
        if self._is_taught:
            calls, unknown = self._by_example(example, like[:-2]), any_call
        else:
            calls, unknown = self._by_kind(example, any_call)
        # Else a clatter that fits no call would count as a voice.
        unknown *= (1 - example.kinds @ _IS_NOISE) ** 2
        weights = np.array([*calls, talk, noise])
        # Examples that have no part in the above still win where they are nearly the same sound.
        overrule = weights.sum() * np.exp(_LIKENESS_WEIGHT * (like - _SAME))
        if self._is_taught:
            overrule[:-2] = 0
            overrule[-2:] *= like[-2:] > like[:-2].max()
        weights += overrule
        odds = weights / (weights.sum() + unknown)
        return dict(zip(self._examples, odds.tolist(), strict=True))

    def frame_scores(self, frames: Frames) -> Matrix:
        """Rough log odds for each frame alone, to split by: a column for each call, then talk and noise."""
        kinds = frames.kinds
        if self._is_taught:
            near = np.column_stack([(frames.sounds @ sounds.T).max(axis=1) for sounds in self._sounds])
            any_call = kinds[:, _IS_CALL].sum(axis=1) + np.exp(_RIVAL_LIKENESS_WEIGHT * (near.max(axis=1) - _SAME))
            calls = _softmax(_RIVAL_LIKENESS_WEIGHT * near) * any_call[:, None]
        else:
            calls = kinds @ self._kind_to_call + kinds[:, [KINDS.index(OTHER_CALL)]] / 2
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

    def _refit(self) -> None:
        self._examples = {
            name: [*taught, *(each for each in self._learned[name] if self._is_borne_out(each, name))]
            for name, taught in self._taught.items()
        }
        if self._is_taught:
            groups = [self._examples[call] for call in self._calls]
            self._contrast = Contrast([[each.layers for each in group] for group in groups])
            self._sounds = [np.concatenate([each.sounds for each in group]) for group in groups]
            self._root_kinds = [np.sqrt([each.kinds for each in group]) for group in groups]

    def _is_borne_out(self, example: Example, name: str) -> bool:
        others = [each for each in (*self._taught[name], *self._learned[name]) if each is not example]
        support = max((likeness(example, other) for other in others), default=0)
        return support > self._learned[name][example]


def _closeness(example: Example, examples: Sequence[Example]) -> float:
    best = sorted(likeness(example, each) for each in examples)[-2:]
    return sum(best) / len(best) if best else 0.0


def _softmax(scores: Matrix) -> Matrix:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
