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
