"""Where in the microphone's stream the referee hears itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.echo import without_echo
from cocotaki.audio.hearing.energy import FRAME, FRAME_SECONDS

# How far the sound may come from its announced time; a Bluetooth speaker is the slowest.
EARLY_SECONDS = 0.3
_LATE_SECONDS = 1.2
_ECHO_SECONDS = 0.3
_PROBE_SECONDS = 1.5
_CLEAR_PEAK = 10  # standard deviations
# Every ruling waits for the sound under an announcement, so a longer one is not searched for calls.
_LONGEST_WAIT_SECONDS = 6.0


@dataclass(slots=True, eq=False)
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

    def as_heard(self, start: float, count: int) -> Samples:
        """Once located: its samples where they lie in the `count` samples of the stream from `start`."""
        first = round((self.until - _ECHO_SECONDS - start) * RATE) - len(self.samples)
        return np.pad(self.samples[max(0, -first) :], (max(0, first), count))[:count]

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


class Covered:
    """The frames that the referee is speaking over. They wait until it has finished."""

    def __init__(self) -> None:
        self._start = 0.0
        self._frames: list[Samples] = []
        self._announcements: list[Announcement] = []

    @property
    def is_too_long(self) -> bool:
        return len(self._frames) * FRAME_SECONDS > _LONGEST_WAIT_SECONDS

    def add(self, at: float, frame: Samples, announcements: list[Announcement]) -> None:
        self._start = self._start if self._frames else at
        self._frames.append(frame)
        self._announcements += [each for each in announcements if each not in self._announcements]

    def take(self) -> Sequence[Samples | None]:
        """Each frame without the referee's voice, or None for each if that cannot be taken out."""
        frames, announcements = self._frames, self._announcements
        self._frames, self._announcements = [], []
        rest = np.concatenate(frames) if frames and all(each.located for each in announcements) else None
        for announcement in announcements:
            rest = None if rest is None else without_echo(rest, announcement.as_heard(self._start, len(rest)))
        return [None] * len(frames) if rest is None else list(rest.reshape(-1, FRAME))


def _offset_of(probe: Samples, stream: Samples) -> int | None:
    """Cross-correlation of phases alone (GCC-PHAT), which a room's echo and a small loudspeaker barely disturb."""
    size = 1 << (len(stream) + len(probe)).bit_length()
    cross = np.fft.rfft(stream, size) * np.fft.rfft(probe, size).conj()
    cross[size // 4 :] = 0  # little of a voice is above 4 kHz
    match = np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12), size)[: len(stream)])
    return int(match.argmax()) if match.max() > _CLEAR_PEAK * np.sqrt(np.mean(match**2)) else None
