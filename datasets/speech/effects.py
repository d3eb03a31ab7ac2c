"""Calls that no speech synthesiser makes (growls, whistles, snorts), and the table noises most like them."""

from collections.abc import Iterator

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import filtered, hiss, loudness, whispered
from cocotaki.datasets.speech.room import knock, trimmed


def roughened(samples: Samples, rng: np.random.Generator) -> Samples:
    """A growl or a hoarse shout: the voice flutters, and breath is mixed in."""
    hertz = rng.uniform(25, 110) * np.exp(0.15 * filtered(hiss(len(samples), rng, 0), [30, 60], [20, -60]))
    flutter = 1 + rng.uniform(0, 1) * np.sin(2 * np.pi * np.cumsum(hertz) / RATE)
    return ((samples + rng.uniform(0, 0.8) * whispered(samples, rng)) * flutter).astype(np.float32)


def whistles(rng: np.random.Generator) -> Iterator[Samples]:
    """One person's bird, take after take."""
    hertz, tune, seconds = rng.uniform(900, 3000), rng.normal(0, 3, 4), rng.uniform(0.1, 0.5)
    overtone, breath = rng.random() ** 3, rng.uniform(0.01, 0.2)
    while True:
        notes = []
        for _ in range(rng.integers(2 if seconds < 0.25 else 1, 5)):
            course = np.linspace(0, 1, int(seconds * np.exp(rng.normal(0, 0.15)) * RATE))
            curve = np.polyfit(np.linspace(0, 1, 4), tune + rng.normal(0, 0.6, 4), 3)
            phases = 2 * np.pi * np.cumsum(np.minimum(hertz * 2 ** (np.polyval(curve, course) / 12), 3900)) / RATE
            note = np.sin(phases) + overtone * np.sin(2 * phases) + breath * hiss(len(course), rng, -1)
            notes += [note * np.abs(np.sin(np.pi * course)) ** 0.6, np.zeros(int(rng.uniform(0.03, 0.15) * RATE))]
        yield 0.1 * np.concatenate(notes[:-1]).astype(np.float32)


def snorts(rng: np.random.Generator) -> Iterator[Samples]:
    """One person's pig: the soft palate flaps some tens of times a second, and the nose colours it."""
    flaps, seconds = rng.uniform(30, 80), rng.uniform(0.18, 0.4)
    colour = rng.normal([-6, 3, 0, -3, -8, -14, -30], 5)
    while True:
        grunts = []
        for _ in range(rng.integers(2, 4)):
            count = int(seconds * np.exp(rng.normal(0, 0.15)) * RATE)
            phases = np.cumsum(flaps * np.interp(np.arange(count), [0, count], rng.uniform(0.8, 1.2, 2))) / RATE
            flapping = hiss(count, rng, 0) * (np.exp(-8 * (phases % 1)) + 0.05)
            grunt = filtered(flapping, [80, 300, 700, 1200, 2200, 4000, 8000], colour)
            grunt *= np.hanning(count) ** 0.5
            grunts += [grunt / loudness(grunt), np.zeros(int(rng.uniform(0.05, 0.2) * RATE))]
        yield 0.1 * np.concatenate(grunts[:-1]).astype(np.float32)


def rattle(noises: list[Samples], rng: np.random.Generator) -> Samples:
    """A riffle of cards, rolling dice or a clatter of chips: one noise, many times over."""
    noise = knock(rng) if rng.random() < 0.4 else trimmed(noises[rng.integers(len(noises))], 20)
    noise = resample(noise, round(RATE * np.exp(rng.normal(0, 0.3)), -2))[: int(rng.uniform(0.01, 0.2) * RATE)]
    noise = noise * np.linspace(1, 0, len(noise), dtype=np.float32)
    gap = np.exp(rng.uniform(np.log(0.012), np.log(0.15)))
    starts = np.cumsum(gap * RATE * rng.uniform(0.5, 1.5, 2 + int(rng.uniform(0.05, 1) / gap))).astype(int)
    sound = np.zeros(starts[-1] + len(noise), np.float32)
    for start in starts:
        sound[start : start + len(noise)] += noise * rng.uniform(0.3, 1)
    return sound


def laugh(syllable: Samples, rng: np.random.Generator) -> Samples:
    """Puffs of the vowel in `syllable`, four to seven a second, that start high and fall."""
    pace, height, breath = rng.uniform(4, 7.5), rng.uniform(0.9, 1.6), rng.uniform(0.1, 1.5)
    vowel, puffs = syllable[len(syllable) // 3 :], []
    for fall in np.linspace(0, rng.uniform(0, 0.25), rng.integers(3, 11)):
        beat = int(RATE / pace * rng.uniform(0.85, 1.2))
        part = np.resize(resample(vowel, round(RATE * height * (1 - fall), -2)), beat)
        course = np.linspace(0, 1, beat)
        voice = part * np.exp(-(((course - 0.5) / rng.uniform(0.12, 0.3)) ** 2)) * rng.uniform(0.3, 1)
        puffs.append((voice + 0.4 * breath * whispered(part, rng) * np.hanning(beat)) * (1 - 2.5 * fall))
    if rng.random() < 0.4:
        gasp = np.resize(resample(vowel, round(RATE * rng.uniform(1.2, 2.2), -2)), int(rng.uniform(0.2, 0.5) * RATE))
        drawn = (whispered(gasp, rng) + gasp * rng.random() ** 2) * np.hanning(len(gasp)) * rng.uniform(0.2, 0.8)
        puffs.insert(len(puffs) if rng.random() < 0.7 else 0, drawn)
    return np.concatenate(puffs).astype(np.float32)


def giggle(rng: np.random.Generator) -> Samples:
    """A laugh made from no voice that a network knows: a shriek, a chuckle behind closed lips, or one "ha"."""
    hertz, pace, duty = 180 * 4 ** rng.random(), rng.uniform(3.5, 9), rng.uniform(0.3, 0.9)
    formants = _formants(rng) if rng.random() < 0.8 else [280.0, 300.0, 320.0]
    lengths = [duty / pace * rng.uniform(0.7, 1.3) for _ in range(rng.choice([1, 2, 3, 4, 5, 6, 8, 11]))]
    if rng.random() < 0.35:
        lengths[rng.choice([0, -1])] = rng.uniform(0.25, 0.6)
    breath, puffs = rng.uniform(0.05, 1.2), []
    for fall, length in zip(np.linspace(0, rng.uniform(-0.1, 0.5), len(lengths)), lengths, strict=True):
        tune = hertz * np.exp(rng.normal(0, 0.1) - fall + np.array([0, 0.08, -0.15]) * rng.uniform(0, 2))
        puff = _voiced(length, tune, formants, breath, rng) * rng.uniform(0.4, 1) * (1 - fall)
        rest = _voiced((1 - duty) / pace + 0.02, tune, formants, 10, rng) * rng.uniform(0, 0.3)
        puffs += [rest, puff]
    return 0.1 * np.concatenate(puffs)


def squeal(rng: np.random.Generator) -> Samples:
    """Of delight or dismay, far above the speaking voice."""
    tune = rng.uniform(650, 1700) * np.exp(rng.normal([-0.15, 0.1, 0.05, -0.2], 0.12))
    return 0.1 * _voiced(rng.uniform(0.2, 1.0), tune, _formants(rng), rng.uniform(0.02, 0.5), rng)


def _formants(rng: np.random.Generator) -> list[float]:
    return [rng.uniform(400, 1100), rng.uniform(1200, 2800), rng.uniform(2900, 4000)]


def _voiced(
    seconds: float, tune: np.ndarray, formants: list[float], breath: float, rng: np.random.Generator
) -> Samples:
    """One swell of a vowel, of loudness 1."""
    course = np.linspace(0, 1, int(seconds * RATE))
    waver = filtered(hiss(len(course), rng, 0), [40, 90], [20, -60]) * rng.uniform(0.003, 0.04)
    hertz = np.interp(course, np.linspace(0, 1, len(tune)), tune) * np.exp(waver)
    orders = np.arange(1, max(2, int(RATE / 2 / hertz.max())))[:, None]
    source = (np.sin(orders * 2 * np.pi * np.cumsum(hertz) / RATE) / orders**1.2).sum(axis=0)
    grid = np.linspace(0, RATE / 2, 160)
    peaks = np.sum([1 / (1 + ((grid - each) / (60 + 0.06 * each)) ** 2) for each in formants], axis=0)
    vowel = filtered(source + breath * 0.6 * hiss(len(course), rng, -1), list(grid), 20 * np.log10(peaks + 0.03))
    vowel *= np.abs(np.sin(np.pi * course**0.6)) ** 0.8
    return vowel / loudness(vowel)


def claps(rng: np.random.Generator) -> Samples:
    beat = int(RATE / rng.uniform(2.5, 6))
    colour, decay = rng.normal([-15, 0, 3, -3, -12], 3), np.exp(-np.arange(beat) / RATE / rng.uniform(0.004, 0.02))
    hands = [hiss(beat, rng, 0) * decay * rng.uniform(0.5, 1) for _ in range(rng.integers(1, 8))]
    return filtered(np.concatenate(hands), [200, 800, 1800, 4000, 8000], colour)


def music(count: int, rng: np.random.Generator) -> Samples:
    """Three parts that wander over a scale, as behind a television's speech."""
    sound = np.zeros(count, np.float32)
    for lowest in (80, 200, 400):
        times = np.arange(int(rng.uniform(0.15, 0.9) * RATE)) / RATE
        overtones, fading = rng.random(6) ** 2 / np.arange(1, 7), np.exp(-times * rng.uniform(0, 8))
        for start in range(0, count, len(times)):
            phases = (2 * np.pi * lowest * 2 ** (rng.integers(14) / 12) * times).astype(np.float32)
            note = overtones @ np.sin(np.arange(1, 7, dtype=np.float32)[:, None] * phases) * fading
            sound[start : start + len(times)] += note[: count - start]
    return sound
