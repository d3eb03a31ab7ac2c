"""Finds the referee's own voice in what the microphone heard and takes it out, so that a child who plays on is heard.

The room is a short filter in each frequency band, fitted to one announcement by reweighted least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.energy import FRAME, FRAME_SECONDS

_SIZE, _HOP = 1024, 256
_WINDOW = np.hanning(_SIZE + 1)[:-1].astype(np.float32)
_EARLY_TAPS, _LATE_TAPS = 2, 20  # about 0.3 s of echo
_PASSES = 3
_FADING = 0.8  # of an echo's power, from one hop to the next
# With more than this share of the echo's power left, the referee's own "moo" could be taken for a child's.
_MOST_LEFT = 0.03
_MARGIN = 4.0

# How far the sound may come from its announced time; a Bluetooth speaker is the slowest.
EARLY_SECONDS = 0.3
LATE_SECONDS = 1.2
_ECHO_SECONDS = 0.3
_PROBE_SECONDS = 1.5
_CLEAR_PEAK = 10  # standard deviations
# Every ruling waits for the sound under an announcement, so a longer one is not searched for calls.
_LONGEST_WAIT_SECONDS = 6.0


def without_echo(heard: Samples, played: Samples) -> Samples | None:
    """`played` lies where its direct sound does in `heard`. None if too much of it would be left.

    That is so when the loudspeaker distorts, its clock drifts, or children talk over most of the announcement.
    """
    mixed = _spectra(heard)
    echo = _echo_in(mixed, _spectra(played))
    rest, ringing = mixed - echo, _ringing(np.abs(echo) ** 2)
    powers, echo_powers = np.abs(rest) ** 2, ringing.sum(axis=0)
    speaking = echo_powers > echo_powers.max() / 10
    left = np.percentile(powers.sum(axis=0)[speaking] / echo_powers[speaking], 30) if speaking.any() else 1
    if left > _MOST_LEFT:
        return None
    # The encoder ignores loudness, so even a faint rest would be understood. Only what stands above it may stay.
    leak = _MARGIN * left * (ringing + 0.3 * echo_powers / len(ringing))
    return _sound(rest * np.clip(1 - leak / (powers + 1e-12), 0, 1))[: len(heard)]


def _echo_in(mixed: NDArray, played: NDArray) -> NDArray:
    taps = _EARLY_TAPS + 1 + _LATE_TAPS
    past = np.lib.stride_tricks.sliding_window_view(np.pad(played, ((0, 0), (_LATE_TAPS, _EARLY_TAPS))), taps, axis=1)
    past, echo = np.ascontiguousarray(past), np.zeros_like(mixed)
    for _ in range(_PASSES):
        # Where much is unexplained a child is speaking, and that must not shape the filter.
        powers = np.abs(mixed - echo) ** 2
        weights = 1 / (powers + powers.mean(axis=0) + 0.01 * powers.mean(axis=1, keepdims=True) + 1e-12)
        weighted = (past.conj() * weights[..., None]).transpose(0, 2, 1)
        gram = weighted @ past
        ridge = 1e-4 * np.trace(gram, axis1=1, axis2=2).real / taps + 1e-9
        gram += ridge[:, None, None] * np.eye(taps, dtype=np.float32)
        echo = (past @ np.linalg.solve(gram, weighted @ mixed[..., None]))[..., 0]
    return echo


def _ringing(powers: NDArray) -> NDArray:
    for hop in range(1, powers.shape[1]):
        powers[:, hop] = np.maximum(powers[:, hop], _FADING * powers[:, hop - 1])
    return powers


def _spectra(samples: Samples) -> NDArray:
    """Shaped (band, hop)."""
    return np.fft.rfft(np.lib.stride_tricks.sliding_window_view(np.pad(samples, _SIZE), _SIZE)[::_HOP] * _WINDOW).T


def _sound(spectra: NDArray) -> Samples:
    sound = np.zeros(spectra.shape[1] * _HOP + _SIZE, np.float32)
    for hop, piece in enumerate(np.fft.irfft(spectra.T) * _WINDOW):
        sound[hop * _HOP : hop * _HOP + _SIZE] += piece
    return sound[_SIZE:] * np.float32(_HOP / np.sum(_WINDOW**2))


@dataclass(slots=True, eq=False)
class Announcement:
    """Covers the latest that the sound could end, until its real delay has been found in the stream."""

    at: float
    samples: Samples
    until: float = field(init=False)
    located: bool = False

    def __post_init__(self) -> None:
        self.cut(len(self.samples))

    def cut(self, count: int) -> None:
        """Only this many of its samples were played."""
        self.samples, self.located = self.samples[:count], False
        self.until = self._end + LATE_SECONDS + _ECHO_SECONDS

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
        if self.located or now < self._end or not len(self.samples):
            return
        probe = self.samples[-int(_PROBE_SECONDS * RATE) :]
        found = _offset_of(probe, recent)
        if found is not None:
            end = now + (found + len(probe) - len(recent)) / RATE
            if -EARLY_SECONDS <= end - self._end <= LATE_SECONDS:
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
