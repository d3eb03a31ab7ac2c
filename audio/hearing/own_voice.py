"""Finds the referee's own voice in what the microphone hears and takes it out, so that children are heard under it."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing import echo
from cocotaki.audio.hearing.echo import EARLY_TAPS, HOP, LATE_TAPS, EchoPath
from cocotaki.audio.hearing.energy import FRAME, seconds

# How far the sound may come from its announced time; a Bluetooth speaker is the slowest.
EARLY_SECONDS = 0.3
LATE_SECONDS = 1.2
_ECHO_SECONDS = 0.3
_CLEAR_PEAK = 10  # standard deviations
_FOUND_AFTER = 0.5  # seconds; a single syllable fits in many places

# In frames. A stretch is cleaned at once, with some sound on either side. The first must be long, to learn the room.
_STRETCH, _FIRST_STRETCH, _SIDE = 8, 100, 2
_SEARCHED, _SEARCH_EVERY, _LONGEST_SEARCH = 40, 4, 50
_KEPT_FRAMES = 2 * _FIRST_STRETCH
_ENOUGH_HOPS = 70  # of speech, to know a room
# With more than this share of the echo's power left, the referee's own "moo" could be taken for a child's.
_MOST_LEFT = 0.3
_FAILURES_BORNE = 4  # stretches on end; then the room must have changed
# The encoder ignores loudness, so even a faint rest would be understood. Only what stands this far above it stays.
_MARGIN = 4.0
_BENDS_AT = 0.2  # of full scale
_DRIFT_FOLLOWS, _MOST_DRIFT = 0.25, 5e-4


class Frame(NamedTuple):
    raw: Samples
    cleaned: Samples | None  # without the referee's voice, if that can be taken out
    # None while the referee is silent. Otherwise the RMS under which a sound is lost here, which may be infinite.
    hides: float | None = None


@dataclass(slots=True, eq=False)
class Announcement:
    """Covers all the time in which it could sound, while it has not been found in the stream."""

    at: float
    samples: Samples
    start: float | None = None  # the sample of the stream at which it began
    is_followed: bool = False  # so that `start` is right to a fraction of a sample

    def covers(self, at: float, until: float) -> bool:
        begins = self.at - EARLY_SECONDS if self.start is None else self.start / RATE
        return begins < until and at < self.until

    @property
    def until(self) -> float:
        latest = self.at + LATE_SECONDS if self.start is None else self.start / RATE
        return latest + len(self.samples) / RATE + _ECHO_SECONDS

    def locate(self, recent: Samples, first: int) -> None:
        """`recent` is the stream from its sample `first` on."""
        earliest, span = round((self.at - EARLY_SECONDS) * RATE), round((EARLY_SECONDS + LATE_SECONDS) * RATE)
        played = _part(self.samples, first - earliest - span, len(recent) + span)
        if (found := _offset_of(recent, played, span)) is None:
            return
        start = earliest + span - found
        if first + len(recent) - start > min(_FOUND_AFTER * RATE, len(self.samples)):
            self.start, self.is_followed = start, False

    def placed(self, first: int, count: int) -> Samples:
        assert self.start is not None
        return _part(self.samples, first - round(self.start), count)

    def played(self, first: int, count: int, drift: float, bent: bool = False) -> NDArray:
        """As `EchoPath` wants it, for `count` samples of the stream. `drift` is how much slower the loudspeaker runs.

        With `bent`, the overtones that a loudspeaker adds when it distorts, which come only with the highest peaks.
        """
        assert self.start is not None
        first, count = first - LATE_TAPS * HOP, count + (LATE_TAPS + EARLY_TAPS) * HOP
        whole = round(self.start + drift * (first - self.start))
        sound = _part(self.samples, first - whole, count)
        spectra = echo.spectra(sound**3 / _BENDS_AT**2 if bent else sound)
        since = first + HOP * np.arange(spectra.shape[1]) - self.start
        return echo.delayed(spectra, self.start + drift * since - whole)


class OwnVoice:
    """Takes each frame in turn and gives them back in order. Under the referee's voice that is up to 0.4 s later."""

    def __init__(self) -> None:
        self._announcements: list[Announcement] = []
        self._frames: deque[Samples] = deque(maxlen=_KEPT_FRAMES)
        self._taken = self._given = 0
        self._path, self._hops_learnt, self._failures, self._drift = EchoPath(), 0, 0, 0.0
        self._noise = np.zeros((echo.SIZE // 2 + 1, 1), np.float32)

    def expect(self, at: float, samples: Samples) -> None:
        if not self._announcements and self._given > _STRETCH:
            # Steady noise averages 4.5 times its 20th percentile.
            powers = np.abs(echo.spectra(self._stream(max(0, self._given - _SEARCHED), self._given))) ** 2
            self._noise = 4.5 * np.quantile(powers, 0.2, axis=1, keepdims=True).astype(np.float32)
        self._announcements.append(Announcement(at, samples))

    def cut(self, count: int) -> None:
        """Only this many samples of the latest announcement were played."""
        for latest in self._announcements[-1:]:
            latest.samples = latest.samples[:count]

    def push(self, frame: Samples) -> list[Frame]:
        self._frames.append(frame)
        self._taken += 1
        if self._taken % _SEARCH_EVERY == 0:
            first = max(0, self._taken - _SEARCHED)
            for each in self._sounding(first, self._taken):
                if each.start is None:
                    each.locate(self._stream(first, self._taken), first * FRAME)
        return self._release(is_over=False)

    def flush(self) -> list[Frame]:
        return self._release(is_over=True)

    def _release(self, is_over: bool) -> list[Frame]:
        released: list[Frame] = []
        while self._given < self._taken and (frames := self._next(self._given, is_over)):
            released += frames
            self._given += len(frames)
            self._announcements = [each for each in self._announcements if seconds(self._given) < each.until]
        return released

    def _next(self, first: int, is_over: bool) -> list[Frame]:
        """Nothing, if the frames from `first` on must wait."""
        raw = self._frames[first - self._taken]
        if not (sounding := self._sounding(first, first + 1)):
            return [Frame(raw, raw)]
        longest = _STRETCH if self._knows_room else _FIRST_STRETCH
        stop = min(first + longest, math.ceil(max(each.until for each in sounding) * RATE / FRAME))
        stop = max(first + 1, min(stop, self._taken) if is_over else stop)
        lost = [each for each in self._sounding(first, stop) if each.start is None]
        if lost and not is_over and self._taken - first < _LONGEST_SEARCH:
            return []
        if any(each in lost for each in sounding):
            return [Frame(raw, None, math.inf)]
        stop = min([stop, *(math.floor((each.at - EARLY_SECONDS) * RATE / FRAME) for each in lost)])
        return self._cleaned(first, max(first + 1, stop)) if is_over or stop + _SIDE <= self._taken else []

    def _cleaned(self, first: int, stop: int) -> list[Frame]:
        stream, was_known = self._stream(first - _SIDE, stop + _SIDE), self._knows_room
        raw = stream.reshape(-1, FRAME)[_SIDE:-_SIDE]
        sounding = [each for each in self._sounding(first, stop + _SIDE) if each.start is not None]
        if (parted := self._parted(stream, (first - _SIDE) * FRAME, sounding)) is None:
            self._failures += 1
            if self._failures > _FAILURES_BORNE or not was_known:
                self._path, self._hops_learnt, self._failures = EchoPath(), 0, 0
            return [Frame(frame, None, math.inf) for frame in raw]
        (rest, leak), self._failures = parted, 0
        powers = np.abs(rest) ** 2 + 1e-12
        # Never below the room's noise: a hole in that would be a sound of its own.
        kept = np.maximum(1 - _MARGIN * leak / powers, np.sqrt(self._noise / powers)).clip(max=1)
        cleaned = echo.sound_of(rest * kept)[_SIDE * FRAME :][: raw.size].reshape(-1, FRAME)
        middles = ((np.arange(len(raw)) + _SIDE) * FRAME + (FRAME - echo.SIZE) // 2) // HOP
        hidden = echo.level_of(_MARGIN * leak)[middles]
        return list(map(Frame, raw, cleaned, hidden if was_known else [math.inf] * len(raw)))

    def _parted(self, stream: Samples, first: int, sounding: list[Announcement]) -> tuple[NDArray, NDArray] | None:
        """Its spectra without the echo, and the power of the echo that is left in them. None if that is too much."""
        mixed, knows_room = echo.spectra(stream), self._knows_room
        if knows_room and not all(self._follow(each, mixed, first, len(stream)) for each in sounding):
            return None

        def voice(bent: bool = False) -> NDArray:
            return np.sum([each.played(first, len(stream), self._drift, bent) for each in sounding], axis=0)

        if not knows_room and (drift := echo.drift_in(stream, sounding[0].placed(first, len(stream)))) is not None:
            self._drift = _possible(drift)
        played = voice()
        if not knows_room:
            self._learn(played, mixed)
        expected = self._path.echo_of(played)
        leak, left = self._path.leak(expected, self._path.echo_of(voice(bent=True)), mixed - expected, self._noise)
        if knows_room:
            self._learn(played, mixed)
        return None if left > _MOST_LEFT and self._is_audible(expected, mixed) else (mixed - expected, leak)

    def _follow(self, announcement: Announcement, mixed: NDArray, first: int, count: int) -> bool:
        """Two devices' clocks drift apart, and playback can stumble. False if it is no longer where it was."""
        expected = self._path.echo_of(announcement.played(first, count, self._drift))
        if announcement.start is None or not self._is_audible(expected, mixed):
            return True
        if (match := echo.shift_and_gain(expected, mixed)) is None:
            announcement.start = None
            return False
        shift, gain = match
        announcement.start += shift
        self._path.amplify(gain)
        if announcement.is_followed:
            drift = _possible(self._drift + _DRIFT_FOLLOWS * shift / (_STRETCH * FRAME))
            # The new rate holds from here on, and must not move what has been matched.
            announcement.start -= (drift - self._drift) * (first - announcement.start)
            self._drift = drift
        announcement.is_followed = True
        return True

    def _is_audible(self, expected: NDArray, mixed: NDArray) -> bool:
        """Above the room, and not far below a child."""
        return bool(np.mean(np.abs(expected) ** 2) > max(10 * self._noise.mean(), np.mean(np.abs(mixed) ** 2) / 20))

    @property
    def _knows_room(self) -> bool:
        return self._hops_learnt >= _ENOUGH_HOPS

    def _learn(self, played: NDArray, mixed: NDArray) -> None:
        self._path.learn(played, mixed, passes=1 if self._knows_room else 3)
        powers = (np.abs(played) ** 2).sum(axis=0)
        self._hops_learnt += int(np.sum(powers > powers.max() / 100))

    def _sounding(self, first: int, stop: int) -> list[Announcement]:
        return [each for each in self._announcements if each.covers(seconds(first), seconds(stop))]

    def _stream(self, first: int, stop: int) -> Samples:
        oldest = self._taken - len(self._frames)
        kept = np.concatenate(list(islice(self._frames, max(0, first - oldest), stop - oldest)))
        return _part(kept, min(0, first - oldest) * FRAME, (stop - first) * FRAME)


def _possible(drift: float) -> float:
    return float(np.clip(drift, -_MOST_DRIFT, _MOST_DRIFT))


def _part(samples: Samples, first: int, count: int) -> Samples:
    """With zeros before their beginning and after their end."""
    return np.pad(samples[max(0, first) : max(0, first + count)], (min(count, max(0, -first)), count))[:count]


def _offset_of(probe: Samples, stream: Samples, farthest: int) -> int | None:
    """Cross-correlation of phases alone (GCC-PHAT), which a room's echo and a small loudspeaker barely disturb."""
    size = 1 << len(stream).bit_length()
    cross = np.fft.rfft(stream, size) * np.fft.rfft(probe * np.hanning(len(probe)) ** 0.1, size).conj()
    cross[size // 4 :] = 0  # little of a voice is above 4 kHz
    match = np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12), size)[:farthest])
    return int(match.argmax()) if match.max() > _CLEAR_PEAK * np.sqrt(np.mean(match**2)) else None
