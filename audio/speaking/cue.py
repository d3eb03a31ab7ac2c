"""The short sound that stops the table."""

import numpy as np

from cocotaki.audio import RATE, Samples

NOTES = (1568.0, 1175.0)  # hertz
NOTE_SECONDS = 0.14


def cue() -> Samples:
    times = np.arange(round(NOTE_SECONDS * RATE)) / RATE
    notes = [np.sin(2 * np.pi * pitch * times) * np.hanning(len(times)) for pitch in NOTES]
    return (0.5 * np.concatenate(notes)).astype(np.float32)
