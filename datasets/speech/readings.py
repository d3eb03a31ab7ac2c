"""Every line that the training voices say, read flatly. Needs flite and espeak-ng.

python -m cocotaki.datasets.speech.readings OUT.npz
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cocotaki.audio.hearing.encoder import OTHER_CALL
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.engines import TRAINING_VOICES, speak
from cocotaki.datasets.speech.recordings import Utterance, save_utterances
from cocotaki.datasets.speech.room import trimmed
from cocotaki.referee.cards import NOISE, TALK

MADE_UP_CALLS = 300
# Piper sounds most like a person, and never reads a line the same way twice.
_VERSIONS = {"piper": 3, "flite": 1, "espeak": 1}
_MADE_UP_EACH = {"piper": 90, "flite": 110, "espeak": 50}
_SENTENCES_EACH = {"piper": 60, "flite": 25, "espeak": 8}


def readings(seed: int = 0) -> Iterator[Utterance]:
    """The word of each is its line, or nothing for a sentence."""
    rng = np.random.default_rng(seed)
    known = (
        lines.ANIMALS,
        lines.FOREIGN_ANIMALS,
        lines.PHRASES,
        lines.ACCENTED_PHRASES,
        lines.SPOKEN_WORDS,
        {NOISE: lines.LAUGHS},
    )
    script = sorted({(kind, line) for table in known for kind, ways in table.items() for line in ways})
    made_up = sorted({lines.made_up_call(rng) for _ in range(MADE_UP_CALLS)} - {line for _, line in script})
    remarks = sorted({*lines.REMARKS, *lines.NOT_WORDS} - set(lines.SPOKEN_WORDS))
    for engine, names in TRAINING_VOICES.items():
        for voice in (f"{engine}:{name}" for name in names):
            print(voice, flush=True)
            own = [(OTHER_CALL, str(line)) for line in rng.choice(made_up, _MADE_UP_EACH[engine], replace=False)]
            for kind, line in (script + own) * _VERSIONS[engine]:
                yield Utterance(trimmed(speak(voice, line, rng.uniform(0.9, 1.4))), kind, line, voice)
            for line in remarks:
                yield Utterance(trimmed(speak(voice, line + rng.choice(["!", "."]))), TALK, line, voice)
            for _ in range(_SENTENCES_EACH[engine]):
                yield Utterance(trimmed(speak(voice, lines.sentence(rng), rng.uniform(0.85, 1.2))), TALK, "", voice)


if __name__ == "__main__":
    save_utterances(list(readings()), Path(sys.argv[1]))
