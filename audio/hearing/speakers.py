"""Who spoke. A wrong name can fine the wrong child, so most of the time the answer is "not clear"."""

import numpy as np

from cocotaki.audio.clips import TABLE
from cocotaki.audio.hearing.encoder import Matrix
from cocotaki.audio.hearing.matching import Contrast, Example
from cocotaki.audio.voices import Voices

_CLEAR_LEAD = 0.6
_FAMILIAR = 0.75  # a guest's voice is seldom this close to a taught one
_SHORTEST_FRAMES = 8
_EARLY_LAYERS = slice(0, 2 * 384)  # later ones keep the words and drop the voice


class Speakers:
    """Names a speaker only when the head's voiceprint and Whisper's early layers both clearly pick the same one."""

    def __init__(self, voices: Voices) -> None:
        self._names = sorted({take.speaker for take in voices.takes})
        groups = [
            [each for take in voices.takes if take.speaker == name for each in take.examples] for name in self._names
        ]
        self._voices = [np.array([each.voice for each in group]) for group in groups]
        if len(groups) > 1:
            self._by_voice = Contrast([[each.voice for each in group] for group in groups])
            self._by_layers = Contrast([[each.layers[_EARLY_LAYERS] for each in group] for group in groups])

    def name(self, example: Example) -> str | None:
        if len(self._names) < 2 or len(example.sounds) < _SHORTEST_FRAMES:
            return None
        index = _leader(self._by_voice.scores(example.voice))
        if index is None or index != _leader(self._by_layers.scores(example.layers[_EARLY_LAYERS])):
            return None
        is_familiar = (self._voices[index] @ example.voice).max() > _FAMILIAR
        return self._names[index] if is_familiar and self._names[index] != TABLE else None


def _leader(scores: Matrix) -> int | None:
    second, first = np.argsort(scores)[-2:]
    return int(first) if scores[first] - scores[second] > _CLEAR_LEAD else None
