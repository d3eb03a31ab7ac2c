"""Lone words in rooms, and cries that are no speech at all, for training the network that knows the words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import filtered, frame_powers, loudness
from cocotaki.audio.hearing.encoder import CHECK_WORDS
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act, some_manner
from cocotaki.datasets.speech.effects import laugh
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance, load_utterances, recordings
from cocotaki.datasets.speech.room import knock, trimmed
from cocotaki.datasets.speech.scenes import (
    between_pauses,
    delivered,
    laid_at,
    loudest_syllables,
    recorded,
    some_gain,
    sounding,
)
from cocotaki.referee.cards import TALK, WORDS

_SIZE, _HOP = 256, 128
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE)
_KNOTS = 4
_LOWEST_FORMANTS, _HIGHEST_FORMANTS = (250, 700, 2200, 3300), (950, 2400, 3100, 4300)

LISTENED_FOR = (*WORDS, *CHECK_WORDS)
LENGTHS = (20, 28, 38, 52)  # of a scene, in frames
SOURCES = {
    "listened for": 0.36,
    "near miss": 0.11,
    "other word": 0.24,
    "call": 0.11,
    "sentence": 0.05,
    "child": 0.09,
    "wordless": 0.04,
}
_MEN = ("john", "norman", "awb", "kal", "+m", "Andy", "klatt")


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


class Speakers:
    """`names` starts with LISTENED_FOR. Then come "", for a sound with no name, and all other words and calls."""

    def __init__(self, vocabulary: Path, readings: Path, data_folder: Path) -> None:
        self._said: dict[str, list[Utterance]] = defaultdict(list)
        for each in load_utterances(vocabulary) + load_utterances(readings):
            self._said[each.word if each.kind == TALK else each.kind].append(each)
        self._sentences = self._said.pop("")
        self._calls = [*lines.ANIMALS, *lines.PHRASES, "other call", "noise"]
        self._others = sorted(set(self._said) - {*LISTENED_FOR, *self._calls})
        self.names = [*LISTENED_FOR, "", *self._calls, *self._others]
        self._children = [sounding(each.samples) for each in recordings(data_folder, "children", trained_on=True)]

    def scene(self, frames: int, source: str, rng: np.random.Generator) -> tuple[Samples, Samples, int]:
        """The sound, the power of the word alone in each frame, and the index of its name."""
        length = frames * FRAME
        for _ in range(3):
            said, name = self._utterance(source, rng)
            if len(sound := delivered(said, rng)) < length - 2 * FRAME:
                break
        else:
            # What is cut off may be another word.
            name = name if len(sound) < length or name not in LISTENED_FOR else ""
        track = laid_at(sound, int(rng.uniform(0.1, 0.6) * max(0, length - len(sound))), length)
        mix = track.copy()
        if rng.random() < 0.2:
            behind = one_of([one_of(self._children, rng), one_of(self._sentences, rng).samples], rng)
            mix += np.resize(np.roll(behind, rng.integers(RATE)), length) / loudness(behind) * some_gain(rng, -26, -10)
        if rng.random() < 0.15:
            slap = knock(rng)
            mix += laid_at(slap / loudness(slap) * some_gain(rng, -18, 0), int(rng.integers(length)), length)
        hiss = some_gain(rng, -32, -12) if rng.random() < 0.65 else some_gain(rng, -60, -32)
        return recorded(mix, hiss, rng), frame_powers(track, FRAME), self.names.index(name)

    def _utterance(self, source: str, rng: np.random.Generator) -> tuple[Utterance, str]:
        if source in ("child", "sentence", "wordless"):
            return Utterance(self._nameless(source, rng), TALK, "", ""), ""
        pools = {"listened for": list(LISTENED_FOR), "near miss": lines.NOT_REQUESTS, "call": self._calls}
        names = pools.get(source, self._others)
        reading = one_of(self._said[name := one_of(names, rng)], rng)
        return replace(reading, samples=_exclaimed(reading, name in lines.LONG, rng)), name

    def _nameless(self, source: str, rng: np.random.Generator) -> Samples:
        speech = one_of(self._sentences, rng).samples if source == "sentence" else one_of(self._children, rng)
        if source == "wordless":
            cry = next(cries(rng.uniform(100, 320), rng.uniform(0.9, 1.3), rng))
            return one_of([cry, laugh(next(loudest_syllables(speech, 1)), rng)], rng)
        start = rng.integers(max(1, len(speech) - RATE))
        piece = trimmed(speech[start : start + int(rng.uniform(0.4, 1.4) * RATE)])
        return one_of([*between_pauses(speech), piece], rng) if source == "child" else piece


def _exclaimed(reading: Utterance, long: bool, rng: np.random.Generator) -> Samples:
    """By anyone from a small child to a man. A far microphone often loses the hiss of an "s"."""
    sound, youth = reading.samples, rng.random()
    if rng.random() < 0.85:
        is_man = any(name in reading.speaker for name in _MEN)
        person = Person("", (0.85 + 0.45 * youth) * (1.08 if is_man else 1), 100 * 3 ** (youth + rng.normal(0, 0.15)))
        plain = Manner(float(np.exp(rng.uniform(-0.4, 0.6))))
        sound = act(sound, person, plain if rng.random() < 0.5 else some_manner(rng, long or rng.random() < 0.15), rng)
    if rng.random() < 0.25:
        sound = filtered(sound, [2500, 4500], [0, rng.uniform(-20, 8)])
    return trimmed(sound, rng.uniform(22, 40))
