"""Where in the microphone's stream the referee hears itself."""

from dataclasses import dataclass, field

import numpy as np

from cocotaki.audio import RATE, Samples

# How far the sound may come from its announced time; a Bluetooth speaker is the slowest.
EARLY_SECONDS = 0.3
_LATE_SECONDS = 1.2
_ECHO_SECONDS = 0.3
_PROBE_SECONDS = 1.5
_CLEAR_PEAK = 10  # standard deviations


@dataclass(slots=True)
class Announcement:
    """Covers the latest that the sound could end, until its real delay has been found in the stream."""

    at: float
    samples: Samples
    until: float = field(init=False)
    located: bool = False

    def __post_init__(self) -> None:
        self.until = self._end + _LATE_SECONDS + _ECHO_SECONDS

    @property
    def _end(self) -> float:
        return self.at + len(self.samples) / RATE

    def covers(self, time: float) -> bool:
        return self.at - EARLY_SECONDS <= time < self.until

    def locate(self, recent: Samples, now: float) -> None:
        """Look for the last words in `recent`, which ends at `now`. The last, since playback can stumble."""
        if self.located or now < self._end:
            return
        probe = self.samples[-int(_PROBE_SECONDS * RATE) :]
        found = _offset_of(probe, recent)
        if found is not None:
            end = now + (found + len(probe) - len(recent)) / RATE
            if -EARLY_SECONDS <= end - self._end <= _LATE_SECONDS:
                self.until, self.located = end + _ECHO_SECONDS, True


def _offset_of(probe: Samples, stream: Samples) -> int | None:
    """Cross-correlation of phases alone (GCC-PHAT), which a room's echo and a small loudspeaker barely disturb."""
    size = 1 << (len(stream) + len(probe)).bit_length()
    cross = np.fft.rfft(stream, size) * np.fft.rfft(probe, size).conj()
    cross[size // 4 :] = 0  # little of a voice is above 4 kHz
    match = np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12), size)[: len(stream)])
    return int(match.argmax()) if match.max() > _CLEAR_PEAK * np.sqrt(np.mean(match**2)) else None
