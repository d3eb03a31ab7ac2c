"""A family's warm-up and its noisy table, with a label wherever each call sounds, however much covers it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import echoed, filtered, frame_powers, loudness
from cocotaki.audio.hearing.encoder import telling_rows, weights_of
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.datasets.speech.effects import claps, music, rattle
from cocotaki.datasets.speech.families import HABITS, TAUGHT_TAKES, Family, one_of
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import knock
from cocotaki.datasets.speech.scenes import delivered, laid_at, recorded, some_gain

LENGTHS = (22, 38, 64, 104)  # of a mixture, in frames
MIXTURES = 20  # of each length, for each family
LONGEST_TAKE = 56  # frames
UNSURE = -1
_EDGE = 2  # frames around a sound's start and end, where either label would do

Labels = NDArray[np.int8]
# Shaped (mixture, sample) and (mixture, frame, label). The labels are the family's habits.
Batch = tuple[Samples, Labels]


@dataclass(frozen=True)
class Evening:
    takes: list[Samples]  # TAUGHT_TAKES of the first habit, then of the second
    rows: NDArray[np.intp]  # of each take, the frames that stand for it
    mixtures: list[Batch]  # one for each of LENGTHS


def evening(family: Family, knocks: list[Samples], rng: np.random.Generator) -> Evening:
    takes, rows = zip(*(_take(take, rng) for habit in family.habits for take in habit[:TAUGHT_TAKES]), strict=True)
    return Evening(list(takes), np.array(rows), [_batch(length, family, knocks, rng) for length in LENGTHS])


def _batch(length: int, family: Family, knocks: list[Samples], rng: np.random.Generator) -> Batch:
    sounds, labels = zip(*(_Mixture(length, rng).of(family, knocks) for _ in range(MIXTURES)), strict=True)
    return np.array(sounds), np.array(labels)


def _take(take: Utterance, rng: np.random.Generator) -> tuple[Samples, NDArray[np.intp]]:
    # Of a few lengths only, so that many can be encoded at once.
    sound = delivered(take, rng)
    frames = min(LONGEST_TAKE, (len(sound) // FRAME + 20) // 14 * 14)
    track = laid_at(sound, int(rng.uniform(1, 5) * FRAME), frames * FRAME)
    powers = frame_powers(track, FRAME)
    voiced = np.flatnonzero(powers > powers.max() * some_gain(rng, -32, -18) ** 2)
    return recorded(track, some_gain(rng, -55, -16), rng), voiced[telling_rows(weights_of(powers[voiced]))]


class _Mixture:
    def __init__(self, frames: int, rng: np.random.Generator) -> None:
        self._rng, self._length = rng, frames * FRAME
        self._sound = np.zeros(self._length, np.float32)
        self._labels = np.zeros((frames, HABITS), np.int8)

    def of(self, family: Family, knocks: list[Samples]) -> tuple[Samples, Labels]:
        rng = self._rng
        front = rng.choice(["call", "word", "remark", "talk", "noise"], p=[0.56, 0.09, 0.13, 0.14, 0.08])
        if front == "call":
            self._calls(family)
        elif front == "talk":
            self._talk(family, 1)
        else:
            self._lay(one_of({"word": family.words, "remark": family.remarks}.get(front, family.noises), rng), 1)
        # A word said to the referee has to stand out. A call need not.
        loudest = -6 if front == "word" else 2
        for chance in (0.5, 0.1):
            if rng.random() < chance:
                self._talk(family, some_gain(rng, loudest - 16, loudest))
        if rng.random() < 0.15:
            self._television(family)
        if rng.random() < 0.15:
            self._lay(one_of(family.noises, rng), some_gain(rng, loudest - 12, loudest))
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
            noise = one_of([knock, knock, claps, lambda rng: rattle(knocks, rng), lambda rng: one_of(knocks, rng)], rng)
            sound = noise(rng)
            self._add(sound / loudness(sound) * some_gain(rng, -16, 6), int(rng.integers(self._length)))
        hiss = some_gain(rng, -28, -10) if rng.random() < 0.65 else some_gain(rng, -60, -28)
        sound = recorded(self._sound, hiss, rng)
        return _gated(sound, rng) if rng.random() < 0.06 else sound, self._labels

    def _calls(self, family: Family) -> None:
        """One call; somebody may join in, with the same call or another, and a further one may follow."""
        rng, first = self._rng, int(self._rng.integers(HABITS))

        def lay(habit: int, gain: float, start: int | None) -> tuple[int, int]:
            return self._lay(one_of(family.habits[habit][TAUGHT_TAKES:], rng), gain, start, habit)

        start, end = lay(first, 1, None)
        if rng.random() < 0.15:
            along = one_of([first, int(rng.integers(HABITS))], rng)
            lay(along, some_gain(rng, -9, 1), max(0, start + int(rng.uniform(-0.3, 0.6) * RATE)))
        if rng.random() < 0.3:
            lay(int(rng.integers(HABITS)), some_gain(rng, -4, 2), end + int(rng.uniform(0, 0.6) * RATE))

    def _talk(self, family: Family, gain: float) -> None:
        start = int(self._rng.uniform(-1, 0.3) * RATE)
        while start < self._length:
            end = self._lay(one_of(family.sentences, self._rng), gain, start)[1]
            start = end + int(self._rng.exponential(0.25) * RATE)

    def _television(self, family: Family) -> None:
        rng, room = self._rng, self._sound
        self._sound = np.zeros_like(room)
        self._talk(family, 1)
        if rng.random() < 0.5:
            tune = music(self._length, rng)
            self._sound += tune / loudness(tune) * some_gain(rng, -12, 3)
        far = echoed(filtered(self._sound, [100, 300, 3500, 7000], [-20, 0, 0, -15]), rng, 0.5, rng.uniform(-5, 3))
        self._sound = room + far / loudness(far) * some_gain(rng, -22, -6)

    def _add(self, sound: NDArray, start: int) -> Samples:
        track = laid_at(sound[max(0, -start) :], max(0, start), self._length)
        self._sound += track
        return track

    def _lay(self, said: Utterance, gain: float, start: int | None = None, habit: int | None = None) -> tuple[int, int]:
        sound = delivered(said, self._rng)
        if start is None:
            start = int(self._rng.integers(max(FRAME, self._length - len(sound))))
        track = self._add(sound * gain, start)
        loud = np.flatnonzero(frame_powers(track, FRAME) > gain**2 / 100)
        if len(loud) and habit is not None:
            around = self._labels[max(0, loud[0] - _EDGE) : loud[-1] + 1 + _EDGE, habit]
            around[around == 0] = UNSURE
            if self._length - start > 0.6 * len(sound):
                self._labels[loud[0] : loud[-1] + 1, habit] = 1
        return start, start + len(sound)


def _gated(sound: Samples, rng: np.random.Generator) -> Samples:
    """As voice processing leaves it, with exact zeros between the sounds."""
    powers = np.convolve(frame_powers(sound), np.ones(rng.integers(3, 12)), "same")
    return sound * np.repeat(powers > powers.max() * some_gain(rng, -35, -20) ** 2, RATE // 100)
