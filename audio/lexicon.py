"""The odds of each call for one utterance, from the head's own opinion and from the table's examples."""

from collections import deque

import numpy as np

from cocotaki.audio.encoder import KINDS, QUIET, Frames, Matrix
from cocotaki.audio.matching import Contrast, Example, likeness
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Odds

_LEARNED_PER_CALL = 8
SLOPE, EVEN, AGREE = 30.0, 0.46, 2.0
SHARP, LIKE, PRIOR = 6.0, 20.0, 0.3
KSHARP = 2.0


class Lexicon:
    def __init__(self, voices: Voices) -> None:
        self.calls = sorted(voices.calls)
        self._taught = {
            call: [e for take in voices.takes if take.call == call for e in take.examples] for call in self.calls
        }
        self._learned: dict[str, deque[Example]] = {name: deque(maxlen=_LEARNED_PER_CALL) for name in self.calls}
        self._is_taught = any(self._taught.values())
        self._builtin = np.array([[kind == call for call in self.calls] for kind in KINDS], np.float32)
        self._refit()

    def learn(self, example: Example, call: str) -> None:
        for examples in self._learned.values():
            if example in examples:
                examples.remove(example)
        if call in self._learned:
            self._learned[call].append(example)
        self._refit()

    def _refit(self) -> None:
        self._examples = [[*self._taught[call], *self._learned[call]] for call in self.calls]
        flat = [(example, index) for index, examples in enumerate(self._examples) for example in examples]
        if self._is_taught:
            self._contrast = Contrast([example for example, _ in flat], [index for _, index in flat], len(self.calls))

    def frame_scores(self, frames: Frames) -> Matrix:
        """Log odds for each frame: one column for each call, then talk and noise."""
        kinds = frames.kinds
        calls = kinds @ self._builtin
        spare = kinds[:, 3:].sum(axis=1, keepdims=True) - calls.sum(axis=1, keepdims=True)
        if self._is_taught:
            near = np.array(
                [(frames.sounds @ np.concatenate([e.sounds for e in es]).T).max(axis=1) for es in self._examples]
            ).T
            which = softmax(12 * near + PRIOR * np.log(calls + 0.02))
            calls = which * (
                kinds[:, 3:].sum(axis=1, keepdims=True) + np.exp(15 * (near.max(axis=1, keepdims=True) - 0.6))
            )
        else:
            calls = calls + spare / 2
        odds = np.column_stack([calls, kinds[:, KINDS.index(TALK)], kinds[:, :2].sum(axis=1)])
        return np.log(odds / odds.sum(axis=1, keepdims=True) + 0.03)

    def odds(self, example: Example) -> Odds:
        kinds = example.kinds
        noise, talk = kinds[KINDS.index(QUIET)] + kinds[KINDS.index(NOISE)], kinds[KINDS.index(TALK)]
        named = kinds @ self._builtin
        any_call = 1 - noise - talk
        noise, talk, any_call = np.array([noise, talk, any_call]).clip(1e-3) ** KSHARP
        if self._is_taught:
            like = np.array(
                [np.mean(sorted(likeness(example, each) for each in examples)[-2:]) for examples in self._examples]
            )
            agree = np.array(
                [max(np.sqrt(kinds) @ np.sqrt(each.kinds) for each in examples) for examples in self._examples]
            )
            which = softmax(SHARP * self._contrast.scores(example) + LIKE * like + PRIOR * np.log(named + 0.05))
            match = np.exp(which @ (SLOPE * (like - EVEN) + AGREE * np.log(agree)))
            calls = which * (match + any_call * match / (match + 0.1))
            unknown = any_call * 0.1 / (match + 0.1)
        else:
            which = named**KSHARP
            spare = (0.5 * kinds[3]) ** KSHARP
            calls, unknown = any_call * which / (which.sum() + spare), any_call * spare / (which.sum() + spare)
        odds = np.array([*calls, talk, noise]) / (calls.sum() + talk + noise + unknown)
        return {
            name: int(1000 * p) / 1000 for name, p in zip([*self.calls, TALK, NOISE], odds, strict=True) if p >= 0.001
        }


def softmax(scores: Matrix) -> Matrix:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
