"""The referee's short sounds. Speaking plays them, and hearing filters their notes out.

They sound while a child may be calling. So they share four pure notes, high above the pitch of any voice, which swell
and fade smoothly. The notes are one chord, so most of the overtones that a small loudspeaker adds fall together.
"""

from enum import Enum

import numpy as np

from cocotaki.audio import RATE, Samples

NOTES = _DO, _MI, _SO, _TOP = 1760.0, 2200.0, 2640.0, 3520.0  # hertz
# Seconds. A shorter note or a quicker rise would spill past the filter.
_SHORT, _LONG, _RISE = 0.12, 0.3, 0.04


class Tune(Enum):
    """Its notes, as hertz and seconds. Only the slip, which is the cue that stops the table, falls and stays down."""

    SLIP = (_SO, 0.16), (_DO, 0.26)
    LAST_CARD = (_TOP, _SHORT), (_TOP, _LONG)
    PARADE = (_DO, 2 * _SHORT), (_DO, _SHORT), (_DO, _SHORT), (_SO, _LONG)
    TURN_ROUND = (_TOP, _SHORT), (_SO, _SHORT), (_MI, _SHORT), (_SO, _SHORT), (_TOP, _LONG)
    RED_ALERT = ((_MI, _SHORT), (_SO, _SHORT)) * 3
    WIN = (_DO, _SHORT), (_MI, _SHORT), (_SO, _SHORT), (_TOP, _LONG), (_SO, _SHORT), (_TOP, 2 * _LONG)

    @property
    def seconds(self) -> float:
        return float(sum(seconds for _, seconds in self.value))

    @property
    def samples(self) -> Samples:
        peak = 0.4 if self is Tune.SLIP else 0.25  # high notes are piercing, and the others need stop nobody
        return peak * np.concatenate([_note(*each) for each in self.value]).astype(np.float32)


def _note(hertz: float, seconds: float) -> np.ndarray:
    times = np.arange(round(seconds * RATE)) / RATE
    swell = np.sin(np.interp(times, [0, _RISE, seconds], [0, np.pi / 2, np.pi])) ** 2
    return swell * np.sin(2 * np.pi * hertz * times)
