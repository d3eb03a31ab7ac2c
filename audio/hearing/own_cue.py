"""Filters the notes of the referee's tunes out of the stream. Echo and delay move no note, so none need be found."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.audio.hearing.own_voice import EARLY_SECONDS, LATE_SECONDS
from cocotaki.audio.tunes import NOTES, Tune

_SIZE = 6 * FRAME  # the filter looks back this far
# Hertz from a note or an overtone: all is stopped within the first, and all passes beyond the second.
_STOPPED, _PASSED = 45, 120
_DEPTH_DB = 60
_RINGING_SECONDS = 0.8  # a loud note is heard for longer than a voice's echo
_FADE = np.minimum(1, np.arange(FRAME, dtype=np.float32) / 32)  # over before a note can swell


class CueFilter:
    def __init__(self) -> None:
        self._past = np.zeros(_SIZE, np.float32)
        self._now = self._from = self._until = -math.inf
        self.is_on = False

    def expect(self, at: float, tune: Tune) -> None:
        if self._now >= self._until:
            self._from = at - EARLY_SECONDS
        self._until = max(self._until, at + LATE_SECONDS + tune.seconds + _RINGING_SECONDS)

    def passed(self, at: float, frame: Samples) -> Samples:
        """Takes each frame in turn. It fades in and out, since a sudden change would click like a card."""
        self._past = np.concatenate([self._past[FRAME:], frame])
        self._now, was_on, self.is_on = at, self.is_on, self._from <= at < self._until
        if not (was_on or self.is_on):
            return frame
        filtered = np.fft.irfft(np.fft.rfft(self._past) * _response())[-FRAME:].astype(np.float32)
        share = 1 if was_on and self.is_on else _FADE if self.is_on else 1 - _FADE
        return share * filtered + (1 - share) * frame


@cache
def _response() -> NDArray:
    """Of minimum phase, made through the cepstrum, so that it delays nothing and needs no sample of the future."""
    size = 8 * _SIZE
    tones = np.concatenate([np.arange(note, RATE / 2, note) for note in NOTES])
    away = np.abs(np.fft.rfftfreq(size, 1 / RATE)[:, None] - tones).min(axis=1)
    gains_db = -_DEPTH_DB * np.cos(np.interp(away, [_STOPPED, _PASSED], [0, np.pi / 2])) ** 2
    cepstrum = np.fft.irfft(gains_db * np.log(10) / 20)
    cepstrum[1 : size // 2] *= 2
    cepstrum[size // 2 + 1 :] = 0
    return np.fft.rfft(np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[: _SIZE - FRAME], _SIZE)
