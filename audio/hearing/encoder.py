"""The two networks: Whisper's encoder, and the small head that reads it frame by frame."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from cocotaki import models
from cocotaki.audio import Samples
from cocotaki.audio.hearing.acoustics import frame_powers
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK

# No voice at all: the room, a card, a knock. NOISE is a voice that says nothing: a laugh, a cough, a sneeze.
QUIET = "quiet"
# A sound made for show, in a way that the head has no name for.
OTHER_CALL = "other call"
BUILTIN_CALLS = (
    *("cow", "dog", "cat", "sheep", "frog", "donkey", "rooster", "pig", "lion", "duck", "horse", "bird"),
    *(GREETING, LAST_CARD),
)
KINDS = (QUIET, NOISE, TALK, OTHER_CALL, *BUILTIN_CALLS)
# No use in the game. They are learnt just as WORDS are, and real recordings of them exist to measure on.
CHECK_WORDS = ("open", "close", "print", "speech", "signal", "project", "speaker")
# The matcher knows a take by this many of its frames.
TELLING_FRAMES = 16
# A frame 12 dB down counts half: breaths and the room's echo are no part of a call.
_EMPHASIS = 0.25

Matrix = NDArray[np.float32]

_WINDOW = np.hanning(401)[:-1].astype(np.float32)
_HOP = 160


@dataclass(frozen=True, slots=True)
class Frames:
    """One row for every 40 ms."""

    layers: Matrix  # Whisper's own, side by side
    kinds: Matrix  # the odds of each of KINDS
    sounds: Matrix  # unit vectors, close for the same part of the same call
    voices: Matrix  # close, when averaged, for the same person
    powers: Matrix

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, rows: slice | NDArray) -> "Frames":
        return Frames(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: list["Frames"]) -> "Frames":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def spectra(samples: Samples) -> Matrix:
    """Power spectra, four for each frame."""
    padded = np.pad(samples, (120, 120 + -len(samples) % FRAME))
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(_WINDOW))[::_HOP]
    return (np.abs(np.fft.rfft(windows * _WINDOW)) ** 2).astype(np.float32)


def whisper_layers(samples: Samples) -> Matrix:
    """The output of the encoder's four layers, shaped (frames, 4, 384)."""
    return models.load("hearing-encoder").run(None, {"power": spectra(samples)})[0]


def encode(samples: Samples) -> Frames:
    layers = whisper_layers(samples)
    kinds, sounds, voices = models.load("hearing-head").run(None, {"layers": layers})
    return Frames(layers.reshape(len(layers), -1), kinds, sounds, voices, frame_powers(samples, FRAME))


def unit(vectors: Matrix) -> Matrix:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def weights_of(powers: Matrix) -> Matrix:
    """How much each frame of a sound counts."""
    weights = (powers + 1e-12) ** _EMPHASIS
    return weights / weights.sum()


def telling_rows(weights: Matrix) -> NDArray[np.intp]:
    """TELLING_FRAMES rows in order, each for an equal share of the weight."""
    return np.searchsorted(np.cumsum(weights), (np.arange(TELLING_FRAMES) + 0.5) / TELLING_FRAMES)
