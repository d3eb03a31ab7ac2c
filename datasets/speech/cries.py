"""Calls that are no speech at all: a glottis and a mouth that move as they please, from a yelp to a long howl."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples

_SIZE, _HOP = 256, 128
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE)
_KNOTS = 4
_LOWEST_FORMANTS, _HIGHEST_FORMANTS = (250, 700, 2200, 3300), (950, 2400, 3100, 4300)


def cries(pitch: float, size: float, rng: np.random.Generator) -> Iterator[Samples]:
    """One person's call, take after take. `size` scales the formants."""
    seconds, pitch = np.exp(rng.uniform(np.log(0.08), np.log(1.4))), pitch * 2 ** rng.uniform(-0.3, 1.6)
    tune, swell = rng.normal(0, rng.uniform(0.5, 4), _KNOTS), rng.normal(0, 4, _KNOTS)
    formants = size * rng.uniform(_LOWEST_FORMANTS, _HIGHEST_FORMANTS, (_KNOTS, 4))
    formants += (formants[0] - formants) * rng.random()
    gains = rng.normal(np.arange(4) * rng.uniform(-12, 0), 4) + rng.normal(0, 4, (_KNOTS, 4))
    breath, tremble, sloppiness = 10 ** rng.uniform(-1.7, 0), rng.random() ** 4, rng.uniform(0.5, 1.6)
    while True:
        notes, height = [], pitch * 2 ** (rng.normal(0, sloppiness) / 12)
        for _ in range(rng.integers(1, 5) if seconds < 0.35 else 1):
            count = int(seconds * np.exp(rng.normal(0, 0.18 * sloppiness)) * RATE) // _HOP * _HOP + _HOP
            shake = tremble * np.sin(2 * np.pi * rng.uniform(6, 11) * np.arange(count) / RATE)
            semitones = _glide(tune + rng.normal(0, 0.7 * sloppiness, _KNOTS), count) + shake
            source = _pulses(height * 2 ** (semitones / 12), rng) + breath * rng.standard_normal(count)
            mouth = formants * np.exp(rng.normal(0, 0.05 * sloppiness, formants.shape))
            note = _shaped(source, mouth, gains + rng.normal(0, 3 * sloppiness, gains.shape))
            note *= 10 ** (_glide(swell + rng.normal(0, 2, _KNOTS), count) / 20) * np.hanning(count) ** 0.35
            notes += [note * (1 + 0.5 * shake), np.zeros(int(rng.uniform(0.04, 0.4) * RATE))]
        cry = np.concatenate(notes[:-1])
        yield (0.5 * cry / np.abs(cry).max()).astype(np.float32)


def _glide(knots: NDArray, count: int) -> NDArray:
    return np.vander(np.linspace(0, 1, count), _KNOTS) @ np.polyfit(np.linspace(0, 1, _KNOTS), knots, _KNOTS - 1)


def _pulses(hertz: NDArray, rng: np.random.Generator) -> NDArray:
    """All harmonics at equal strength, with a little jitter. The RMS is about 1."""
    jitter = np.interp(np.arange(len(hertz)), np.arange(0, len(hertz), 64), rng.normal(0, 0.01, len(hertz) // 64))
    phases, harmonics = np.pi * np.cumsum(hertz * (1 + jitter)) / RATE, max(1, int(7500 / hertz.max()))
    return (np.sin((2 * harmonics + 1) * phases) / (np.sin(phases) + 1e-12) - 1) / np.sqrt(2 * harmonics)


def _shaped(source: NDArray, formants: NDArray, gains_db: NDArray) -> NDArray:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(source, _HOP), _SIZE)[::_HOP] * np.hanning(_SIZE)
    centres, gains = (_glide(knots, len(frames))[..., None] for knots in (formants, gains_db))
    colour = (10 ** (gains / 20) / (1 + ((_HERTZ - centres) / (70 + 0.05 * np.abs(centres))) ** 2)).sum(axis=1)
    shaped = np.fft.irfft(np.fft.rfft(frames) * colour)
    return (shaped[:-1, _HOP:] + shaped[1:, :_HOP]).ravel()
