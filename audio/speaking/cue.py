"""The short chime that stops the table.

It sounds while a child may still be calling. So it is two pure notes that swell and fade smoothly, which the listener
can filter out of a voice. They are a fifth apart, and share some of the overtones that a small loudspeaker adds.
"""

import numpy as np

from cocotaki.audio import CUE_NOTES, RATE, Samples

_RISE_SECONDS = 0.04
_PEAK = 0.4


def cue() -> Samples:
    return np.concatenate([_note(*each) for each in CUE_NOTES]).astype(np.float32)


def _note(hertz: float, seconds: float) -> np.ndarray:
    times = np.arange(round(seconds * RATE)) / RATE
    swell = np.sin(np.interp(times, [0, _RISE_SECONDS, seconds], [0, np.pi / 2, np.pi])) ** 2
    return _PEAK * swell * np.sin(2 * np.pi * hertz * times)
