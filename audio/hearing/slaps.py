"""When cards hit the table. The picture shows the same moments, so they tell how far it lags behind the sound."""

from collections import deque

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import POWER_FRAME, frame_powers

# In steps of 10 ms: the calm before a slap, its rise, its ringing, and the calm after it. A "t" has a vowel there.
_BEFORE, _RISE, _RINGING, _AFTER = 12, 3, 9, 8
_OVER_BEFORE, _OVER_AFTER = 8.0, 5.0  # ratios of power
_REMEMBERED = 500


class Slaps:
    """Any short, sharp noise counts: a knock and a clap too. One that falls under a voice is missed."""

    def __init__(self) -> None:
        self.times: deque[float] = deque(maxlen=_REMEMBERED)
        self._powers: deque[float] = deque(maxlen=_BEFORE + _RISE + 1 + _RINGING + _AFTER)
        self._steps = 0

    def push(self, frame: Samples) -> None:
        # A slap is bright, and a room's rumble is not.
        bright = np.diff(frame, prepend=frame[:1]) + 0.2 * (frame - frame.mean())
        for power in frame_powers(bright).tolist():
            self._powers.append(power)
            self._steps += 1
            if len(self._powers) == self._powers.maxlen and _peaks(list(self._powers)):
                self.times.append((self._steps - 1 - _RINGING - _AFTER) * POWER_FRAME / RATE)


def _peaks(powers: list[float]) -> bool:
    peak = powers[_BEFORE + _RISE]
    stands_out = peak > _OVER_BEFORE * max(powers[:_BEFORE]) and peak > _OVER_AFTER * max(powers[-_AFTER:])
    return stands_out and powers.index(max(powers)) == _BEFORE + _RISE
