"""Make the clips in `clips/`, in a voice that no shipped weight was trained on.

No two readings are alike, and tests and figures rest on these, so only the clips that are missing are made.

python -m cocotaki.datasets.speech.make_bank
"""

from pathlib import Path

import av
import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act, again
from cocotaki.datasets.speech.bank import BUILTIN, SPOKEN_WORDS
from cocotaki.datasets.speech.engines import BANK_VOICE, speak
from cocotaki.referee.cards import TALK

TAKES, WORD_TAKES = 6, 4
_CHILD = Person(BANK_VOICE, size=1.12, pitch=250)
_ANIMALS = {
    "cow": ("Moo!", Manner(2.2, (-4, -2, -3, -6))),
    "dog": ("Woof woof!", Manner(0.9, (2, 0, 2, -1))),
    "cat": ("Meow!", Manner(1.6, (3, 7, 5, 0))),
    "sheep": ("Baa!", Manner(2.2, (2, 2, 1, 0), bleat=0.8)),
    "frog": ("Ribbit ribbit!", Manner(0.9, (-3, -1, -3, -2))),
    "donkey": ("Hee haw!", Manner(1.3, (8, 8, -2, -4))),
    "rooster": ("Cock a doodle doo!", Manner(1.1, (2, 5, 8, 5))),
    "pig": ("Oink oink!", Manner(0.9, (0, 2, 0, 1))),
    "lion": ("Roar!", Manner(2.0, (-5, -3, -5, -8))),
}
_TALK = [
    "Whose turn is it now?",
    "I have nothing to put down.",
    "Can I have some water?",
    "That is not how you play it.",
    "Hurry up, we are waiting.",
    "I think I am going to win.",
]


def _write(folder: Path, call: str, take: int, samples: Samples) -> None:
    if (path := folder / f"{call.replace(' ', '-')}__table__{take}.ogg").exists():
        return
    samples = np.pad(0.5 * samples / np.abs(samples).max(), RATE // 50).astype(np.float32)
    with av.open(path, "w") as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


def make_bank() -> None:
    rng = np.random.default_rng(0)
    BUILTIN.mkdir(exist_ok=True)
    script = _ANIMALS | {call: (ways[0], Manner()) for call, ways in lines.PHRASES.items()}
    for take in range(1, TAKES + 1):
        for call, (line, manner) in (script | {TALK: (_TALK[take - 1], Manner())}).items():
            _write(BUILTIN, call, take, act(speak(BANK_VOICE, line), _CHILD, again(manner, rng), rng))


def make_words() -> None:
    rng = np.random.default_rng(0)
    SPOKEN_WORDS.mkdir(exist_ok=True)
    for take in range(1, WORD_TAKES + 1):
        for word, ways in lines.SPOKEN_WORDS.items():
            _write(SPOKEN_WORDS, word, take, act(speak(BANK_VOICE, ways[0], 1.2), _CHILD, again(Manner(), rng), rng))


if __name__ == "__main__":
    make_bank()
    make_words()
