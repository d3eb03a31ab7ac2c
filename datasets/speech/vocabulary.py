"""The words to the referee among hundreds of others, in as many voices as can be had. Needs flite and espeak-ng.

python -m cocotaki.datasets.speech.vocabulary OUT.npz
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.commands import LISTENED_FOR
from cocotaki.datasets.speech.engines import TRAINING_VOICES, speak
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance, save_utterances
from cocotaki.datasets.speech.room import trimmed
from cocotaki.referee.cards import TALK, WORDS

_ACCENTS = ["en-us", "en-gb", "en-gb-scotland", "en-029", "en-gb-x-rp"]
_VARIANTS = ["f1", "f2", "f3", "f4", "f5", "m1", "m2", "m3", "m4", "m5", "klatt", "klatt2", "klatt3", "Annie", "Andy"]
_VOICES = {
    "piper": [*TRAINING_VOICES["piper"], "en_US-kristin-medium", "en_US-norman-medium"],
    "flite": TRAINING_VOICES["flite"],
    "espeak": [f"{accent}+{variant}" for accent in _ACCENTS for variant in _VARIANTS],
}
# How often each engine reads a word.
_READINGS = (
    dict.fromkeys(lines.EVERYDAY, (4, 1, 1))
    | dict.fromkeys(lines.NOT_REQUESTS, (8, 3, 3))
    | dict.fromkeys(LISTENED_FOR, (80, 15, 25))
)


def vocabulary(seed: int = 0) -> Iterator[Utterance]:
    rng = np.random.default_rng(seed)
    ways = {word: lines.SPOKEN_WORDS[word] + lines.CASUAL_WORDS[word] for word in WORDS}
    for word, counts in _READINGS.items():
        for (engine, names), count in zip(_VOICES.items(), counts, strict=True):
            for index in range(count):
                voice = f"{engine}:{names[index % len(names)] if engine == 'piper' else one_of(names, rng)}"
                line = one_of(ways.get(word) or [word + mark for mark in "!.?"], rng)
                sound = trimmed(speak(voice, line, rng.uniform(0.8, 1.7)))
                yield Utterance(sound, word if word in LISTENED_FOR else TALK, word, voice)


if __name__ == "__main__":
    save_utterances(list(vocabulary()), Path(sys.argv[1]))
