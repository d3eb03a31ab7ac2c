"""A formant synthesiser. It is crude, but no two of its throats are alike, and it holds any phone for any time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import loudness

_SIZE, _HOP = 384, 96
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE).astype(np.float32)
_WINDOW = np.hanning(_SIZE).astype(np.float32)
_UPPER_FORMANTS = np.arange(3500, 8000, 1000)


class Phone(NamedTuple):
    """As a man says it. Frequencies are in hertz."""

    first: float
    second: float
    third: float
    voice: float = 1.0
    nasal: float = 0.0
    breath: float = 0.0
    friction: float = 0.0
    friction_at: float = 3000.0


def _phones(table: str) -> dict[str, Phone]:
    return {name: Phone(*map(float, values)) for name, *values in map(str.split, table.split("|"))}


VOWELS = _phones(
    "iy 280 2250 2900|ih 390 2000 2600|e 430 2080 2650|eh 570 1850 2550|ae 720 1680 2450|aa 760 1220 2500|"
    "ah 630 1200 2450|ax 500 1400 2450|ao 570 880 2450|o 440 800 2400|uh 430 980 2300|uw 320 780 2250|er 480 1300 1650"
)
_CONSONANTS = _phones(
    "w 300 620 2200 .5|y 270 2250 3000 .6|r 360 1100 1500 .6|l 350 1150 2700 .5|hh 600 1400 2500 0 0 .3|"
    "m 250 1000 2200 .45 1|n 260 1550 2600 .45 1|ng 270 2000 2500 .4 1|v 280 1100 2300 .2 .5 0 .04 5000|"
    "f 350 1000 2300 0 0 .03 .07 4500|s 320 1600 2600 0 0 0 .25 6000|sh 300 1900 2600 0 0 0 .3 3000|"
    "z 280 1600 2600 .2 .5 0 .12 6000|b 250 850 2200 .3 0 0 .1 900|d 250 1700 2600 .3 0 0 .15 3800|"
    "g 250 1800 2200 .3 0 0 .15 1900|p 350 850 2200 0 0 .15 .12 900|t 350 1700 2600 0 0 .1 .25 4200|"
    "k 320 1800 2200 0 0 .15 .25 1900|ch 300 1900 2600 0 0 0 .35 3200|jh 270 1900 2600 .2 0 0 .2 3200"
)
_STOPS = {"b", "d", "g", "p", "t", "k", "ch", "jh"}
_GLIDES = {"aw": "aa uh", "ow": "o uw", "ay": "aa ih", "ey": "e ih", "oy": "ao ih"}


@dataclass(frozen=True)
class Throat:
    size: float  # a factor on a man's formants: about 1.5 for a child of five
    tilt: float  # of the voice, in dB an octave
    damping: float  # a factor on the formants' widths
    breath: float
    roughness: float


def some_throat(size: float, rng: np.random.Generator) -> Throat:
    return Throat(size, rng.uniform(-11, -2), rng.uniform(0.8, 2.6), 0.5 * rng.random() ** 3 + 0.01, rng.random() ** 3)


def phones_of(line: str) -> list[str]:
    """Of a line in ARPAbet, with each diphthong as its two vowels."""
    return " ".join(_GLIDES.get(phone, phone) for phone in line.strip("/").split()).split()


def utter(timed: list[tuple[str, float]], tune: NDArray, throat: Throat, rng: np.random.Generator) -> Samples:
    """`timed` are phones and their seconds. `tune` is in hertz, evenly spread."""
    course = _course(timed, rng)
    count = (len(course) - 1) * _HOP + _SIZE
    voice, nasal, breath, friction, friction_at = course.T[3:, :, None]
    tract = _tract(course[:, :3], nasal, throat, rng)
    octaves = np.log2(1 + _HERTZ / (250 * throat.size))
    source = 10 ** ((throat.tilt - 6 * nasal) * octaves / 20)
    buzz = _spectra(_pulses(count, tune, throat.roughness, rng)) * _levelled(tract * source) * voice
    air = _levelled(tract * source * _HERTZ / (_HERTZ + 1500)) * (breath + throat.breath * voice)
    air += _levelled(np.exp(-(np.log2((_HERTZ + 50) / friction_at / throat.size**0.5) ** 2))) * friction
    pieces = np.fft.irfft(buzz + air * _spectra(rng.standard_normal(count, np.float32))) * _WINDOW
    sound = np.zeros(count, np.float32)
    for start in range(0, _SIZE, _HOP):
        sound[start:][: len(pieces) * _HOP] += pieces[:, start : start + _HOP].ravel()
    return 0.1 * sound / loudness(sound)


def _course(timed: list[tuple[str, float]], rng: np.random.Generator) -> NDArray:
    """The fields of a Phone for each hop. The mouth glides between phones, and the voice changes faster."""
    shapes, loudnesses, values, now = [], [], [], 0.0
    for name, seconds in timed:
        phone = (VOWELS | _CONSONANTS)[name]
        phone = Phone._make([*(phone[:3] * np.exp(rng.normal(0, [0.09, 0.07, 0.05]))), *phone[3:]])
        phone = phone._replace(voice=phone.voice * np.exp(rng.normal(0, 0.3)) * (phone.first / 600) ** 0.5)
        if name in _STOPS:
            shut = phone._replace(voice=phone.voice * rng.uniform(0, 0.5), nasal=1, breath=0, friction=0)
            parts = [(shut, 0.6 * seconds), (phone, 0.4 * seconds)]
        else:
            parts = [(phone, seconds)]
        for part, length in parts:
            glide, edge = length * rng.uniform(0.2, 0.5), min(length / 3, 0.015)
            shapes += [now + glide, now + length - glide]
            loudnesses += [now + edge, now + length - edge]
            values += [part, part]
            now += length
    times = np.arange(0, now, _HOP / RATE)
    columns = enumerate(np.array(values).T)
    course = np.column_stack([np.interp(times, shapes if index < 3 else loudnesses, each) for index, each in columns])
    swell = [0, rng.uniform(0.01, 0.2) * now, now * rng.uniform(0.5, 0.97), now]
    course[:, [3, 5, 6]] *= np.interp(times, swell, [0.1, 1, rng.uniform(0.4, 1.2), 0.03])[:, None]
    return course.astype(np.float32)


def _tract(formants: NDArray, nasal: NDArray, throat: Throat, rng: np.random.Generator) -> NDArray:
    """The gain of eight resonances in a row, shaped (hop, frequency)."""
    upper = _UPPER_FORMANTS * np.exp(rng.normal(0, 0.03, len(_UPPER_FORMANTS)))
    angles = np.minimum(np.pi, np.pi * _HERTZ / (8000 * throat.size))
    gain = np.ones((len(formants), len(_HERTZ)), np.float32)
    for centre in (*formants.T[:, :, None], *upper):
        width = (50 + 0.04 * centre) * throat.damping * (1 + nasal * (centre > 500))
        damped, angle = np.pi * width / 16000, np.pi * centre / 8000
        gain /= np.sqrt(
            (np.cos(angles) - np.cosh(damped) * np.cos(angle)) ** 2 + (np.sinh(damped) * np.sin(angle)) ** 2
        )
    return gain


def _pulses(count: int, tune: NDArray, roughness: float, rng: np.random.Generator) -> NDArray:
    """The vocal folds. In a rough voice they are late or early, and every other beat is weaker."""
    wander = np.interp(np.arange(count), np.arange(0, count, 800), rng.normal(0, 0.012, -(-count // 800)))
    cycles = np.cumsum(np.interp(np.arange(count), np.linspace(0, count, len(tune)), tune) * (1 + wander)) / RATE
    beats = np.arange(1, max(2, cycles[-1]))
    times = np.interp(beats + rng.normal(0, 0.002 + 0.07 * roughness, len(beats)), cycles, np.arange(count))
    strengths = (1 - roughness * rng.random() * (beats % 2)) * np.exp(rng.normal(0, 0.03 + 0.3 * roughness, len(beats)))
    taps = times.astype(int)[:, None] + np.arange(-3, 5)
    shapes = strengths[:, None] * np.sinc(taps - times[:, None]) * np.sinc((taps - times[:, None]) / 4)
    pulses = np.bincount(taps.clip(0, count - 1).ravel(), shapes.ravel(), count)
    return ((pulses - pulses.mean()) / pulses.std()).astype(np.float32)


def _spectra(samples: NDArray) -> NDArray:
    return np.fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, _SIZE)[::_HOP] * _WINDOW)


def _levelled(gains: NDArray) -> NDArray:
    return gains / np.sqrt(np.square(gains).mean(axis=-1, keepdims=True))
