"""What microphones and their systems do to sound."""

import numpy as np

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import frame_powers

STEP = RATE // 100


def gated(stream):
    return stream * np.repeat(np.convolve(frame_powers(stream) > 1e-4, np.ones(15), "same") > 0, STEP)


def faint(stream):
    return (np.round(stream / 100 * 32768) / 32768).astype(np.float32)


def pumped(stream):
    """The gain falls at once in a loud sound, and creeps up by 30 dB a second after it."""
    gains = [1.0]
    for power in frame_powers(stream):
        gains.append(min(gains[-1] * 1.035, 0.1 / np.sqrt(power), 20))
    return stream * np.repeat(gains[1:], STEP).astype(np.float32)
