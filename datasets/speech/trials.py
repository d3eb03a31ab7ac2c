"""Streams in which it is known what sounds when, to fit and to check what the ears' probabilities are worth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import echoed, filtered, hiss, loudness
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import hum, knock, trimmed
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

_GAP_SECONDS = 0.9
_ECHO_SECONDS = 0.15
_LONGEST_SECONDS = 2.5
_UNDER_TALK, _WITH_ANOTHER, _WITH_A_SLAP = 0.2, 0.08, 0.3  # shares of the sounds


class Made(NamedTuple):
    at: float
    until: float
    name: str  # a call, TALK or NOISE


@dataclass(frozen=True)
class Trial:
    stream: Samples
    made: list[Made]

    def truth(self, heard: Heard) -> tuple[str, set[str]]:
        """What an utterance was, and the calls in it. A call that is mixed with talk makes it that call."""
        shared = {each: min(heard.until, each.until) - max(heard.at, each.at) for each in self.made}
        near = sorted((each for each in shared if shared[each] > 0), key=lambda each: -shared[each])
        calls = [
            each.name
            for each in near
            if each.name not in (TALK, NOISE) and shared[each] > min(heard.until - heard.at, each.until - each.at) / 2
        ]
        return next(iter([*calls, *(each.name for each in near)]), NOISE), set(calls)


def trial(sounds: list[Utterance], talk: list[Samples], rng: np.random.Generator) -> Trial:
    """The sounds in a shuffled row, each at a loudness of its own and some under `talk`, in a room of its own."""
    laid: list[tuple[float, Samples, str | None]] = []
    now = 1.5
    for sound in (sounds[index] for index in rng.permutation(len(sounds))):
        gain = 10 ** (rng.uniform(-20, 6) / 20)
        row: list[tuple[float, Samples, str | None]] = [(0.0, gain * _levelled(sound.samples), sound.kind)]
        if rng.random() < _UNDER_TALK:
            behind = _levelled(talk[rng.integers(len(talk))]) * gain * 10 ** (rng.uniform(-14, 0) / 20)
            row.append((rng.uniform(-len(behind), len(row[0][1])) / RATE, behind, TALK))
        if rng.random() < _WITH_ANOTHER:
            other = sounds[rng.integers(len(sounds))]
            row.append((rng.uniform(-0.3, 0.6), _levelled(other.samples) * gain * rng.uniform(0.4, 1), other.kind))
        if rng.random() < _WITH_A_SLAP:
            row.append((rng.uniform(-0.4, 0.4), knock(rng) * 10 ** (rng.uniform(-30, -8) / 20), None))
        now -= min(at for at, _, _ in row)
        laid += [(now + at, samples, name) for at, samples, name in row]
        now += max(at + len(samples) / RATE for at, samples, _ in row) + _GAP_SECONDS
    stream = np.zeros(round(now * RATE), np.float32)
    for at, samples, _ in laid:
        stream[round(at * RATE) :][: len(samples)] += samples
    stream = echoed(stream, rng, rng.uniform(0.15, 0.6), rng.uniform(0, 12))
    room = hiss(len(stream), rng, rng.uniform(-6, 0)) + rng.choice([0, 0, 1]) * hum(len(stream), rng)
    stream += room * 10 ** (rng.uniform(-60, -42) / 20)
    stream = filtered(stream, [60, 250, 600, 1500, 3400, 8000], rng.normal([-6, 0, 0, 0, 0, -3], 3))
    return Trial(stream, [Made(at, at + len(each) / RATE + _ECHO_SECONDS, name) for at, each, name in laid if name])


def _levelled(samples: Samples) -> Samples:
    sound = trimmed(samples, 25)[: round(_LONGEST_SECONDS * RATE)]
    return 0.1 * sound / loudness(sound)
