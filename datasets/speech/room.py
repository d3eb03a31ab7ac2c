"""What a room and a cheap microphone do to a sound, and the noises that a table makes."""

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import POWER_FRAME, echoed, filtered, frame_powers, hiss, loudness, whispered


def trimmed(samples: Samples, below_db: float = 38) -> Samples:
    powers = frame_powers(samples)
    loud = np.flatnonzero(powers >= powers.max() * 10 ** (-below_db / 10))
    return samples[loud[0] * POWER_FRAME : (loud[-1] + 1) * POWER_FRAME]


def in_room(samples: Samples, rng: np.random.Generator, snr_db: float = 15) -> Samples:
    """The benchmark's room: 0.4 s of echo, and pink noise `snr_db` below the sound."""
    wet = echoed(np.pad(samples, RATE // 3), rng)
    wet += hiss(len(wet), rng) * loudness(wet) * 10 ** (-snr_db / 20)
    return wet / max(1.0, float(np.abs(wet).max()))


def overdriven(samples: Samples, drive: float) -> Samples:
    """From a small loudspeaker. It is worked out at a higher rate, as the air folds no overtone back into the band."""
    fine = drive * resample(samples, RATE, 6 * RATE)
    return resample(np.tanh(fine + 0.1 * fine**2), 6 * RATE) / drive


def knock(rng: np.random.Generator) -> Samples:
    """A slap, a tap, a clink or a slide."""
    times = np.arange(int(rng.uniform(0.08, 0.5) * RATE)) / RATE
    decay = np.exp(-times / times[-1] * rng.uniform(4, 14))
    sound = hiss(len(times), rng, rng.uniform(-7, 2)) * decay
    if rng.random() < 0.25:
        sound = hiss(len(times), rng, rng.uniform(-3, 3)) * np.hanning(len(times))
    elif rng.random() < 0.5:
        for hertz in np.exp(rng.uniform(np.log(80), np.log(5000), rng.integers(1, 5))):
            sound += rng.uniform(0.5, 4) * np.sin(2 * np.pi * hertz * times) * decay
    return (0.5 * sound / np.abs(sound).max()).astype(np.float32)


def cough(vowel: Samples, rng: np.random.Generator) -> Samples:
    """One to three bursts of breath with the colour of `vowel` and a little of its voice."""
    bursts = []
    for _ in range(rng.integers(1, 4)):
        part = np.resize(vowel[len(vowel) // 3 :], int(rng.uniform(0.18, 0.35) * RATE))
        course = np.linspace(0, 1, len(part))
        breath = whispered(part, rng) + hiss(len(part), rng, -2) * loudness(part) * 0.5
        burst = (breath + part * course * rng.uniform(0, 0.8)) * np.exp(-course * rng.uniform(2, 4))
        bursts += [burst, np.zeros(int(rng.uniform(0.03, 0.2) * RATE))]
    return np.concatenate(bursts).astype(np.float32)


def sneeze(start: Samples, end: Samples, rng: np.random.Generator) -> Samples:
    """A catch of the voice, a held breath, and a blast that dies into the voice of `end`."""
    course = np.linspace(0, 1, len(end))
    blast = filtered(hiss(len(end), rng, 0), [200, 800, 2500, 5000, 8000], rng.normal([-12, -3, 3, 0, -6], 4))
    breath = blast / blast.std() * np.exp(-course * rng.uniform(2, 8)) + whispered(end, rng) / loudness(end)
    voice = end / loudness(end) * rng.uniform(0.2, 1.5)
    catch = start / loudness(start) * rng.uniform(0.1, 1) * (rng.random() < 0.7)
    held = np.zeros(int(rng.uniform(0.02, 0.2) * RATE))
    return trimmed(0.1 * np.concatenate([catch, held, (breath + voice) * np.exp(-course)]).astype(np.float32))


def hum(count: int, rng: np.random.Generator) -> Samples:
    """Mains or a motor, of RMS 1."""
    phases = 2 * np.pi * rng.choice([50, 60, 100, rng.uniform(50, 300)]) * np.arange(count) / RATE
    sound = np.sum([rng.random() ** 3 * np.sin(order * phases + rng.normal(0, 3)) for order in range(1, 9)], axis=0)
    return (sound / sound.std()).astype(np.float32)
