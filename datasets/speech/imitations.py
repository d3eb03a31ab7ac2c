"""People of every age who play animals, talk, sing and laugh, for tuning the ears. Needs Praat.

python -m cocotaki.datasets.speech.imitations READINGS.npz DATA_FOLDER OUT.npz

Each way of making a call also makes talk, or its traces would mark a sound as a call.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.encoder import OTHER_CALL, QUIET
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act
from cocotaki.datasets.speech.effects import claps, laugh, rattle, snorts, squeal, whistles
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance, load_utterances, recordings, save_utterances
from cocotaki.datasets.speech.room import cough, knock, sneeze, trimmed
from cocotaki.datasets.speech.scenes import ANY_CALL, HOUSEHOLD, between_pauses, loudest_syllables, sounding
from cocotaki.datasets.speech.throat import VOWELS, phones_of, some_throat, utter
from cocotaki.referee.cards import NOISE, TALK, WORDS

COUNT = 24_000

Span = tuple[float, float]
Made = tuple[Samples, str]


@dataclass(frozen=True)
class Style:
    """How people play one animal."""

    seconds: Span  # of one cry
    semitones: Span  # above the speaking voice
    repeats: tuple[int, ...] = (1,)
    arch: float = 2.0  # how far the pitch rises in the middle, in semitones
    bleats: float = 0.03  # the share that tremble


STYLES = {
    "cow": Style((0.4, 1.7), (-6, 5), arch=1.5),
    "cat": Style((0.4, 1.4), (0, 14), (1, 1, 1, 1, 2), arch=3),
    "sheep": Style((0.4, 1.4), (-2, 9), (1, 1, 1, 1, 2), arch=1, bleats=0.7),
    "lion": Style((0.45, 1.4), (-7, 4), bleats=0.2),
    "horse": Style((0.5, 1.4), (5, 17), bleats=0.6),
    "rooster": Style((0.9, 1.9), (3, 14)),
    "dog": Style((0.13, 0.4), (-2, 13), (1, 2, 2, 2, 3), arch=4),
    "bird": Style((0.12, 0.35), (4, 19), (1, 2, 2, 3, 4)),
    "frog": Style((0.25, 0.55), (-7, 5), (1, 2, 2)),
    "donkey": Style((0.5, 1.1), (0, 12), (1, 1, 2)),
    "pig": Style((0.2, 0.4), (-3, 9), (1, 2, 2, 3)),
    "duck": Style((0.18, 0.4), (-1, 9), (1, 2, 2, 3)),
}
_EXCLAIMED = Style((0.12, 0.65), (-3, 8), arch=2.5, bleats=0)
_HELD = {*VOWELS, "m", "r"}


class Cast:
    def __init__(self, readings: Path, data_folder: Path, rng: np.random.Generator) -> None:
        self._rng = rng
        self._read: dict[str, list[Samples]] = defaultdict(list)
        for each in load_utterances(readings):
            kind = TALK if each.kind in WORDS else each.kind if each.word else "sentence"
            self._read[kind].append(each.samples)
        children, words, answers, household, table = (
            recordings(data_folder, name, trained_on=True)
            for name in ("children", "words", "answers", "household", "table-noise")
        )
        self._children = [sounding(each.samples) for each in children]
        self._words = [sounding(each.samples) for each in words] + [trimmed(each.samples, 25) for each in answers]
        self._words += [word for each in self._children for word in between_pauses(each)]
        self._household = [(sounding(each.samples)[: 2 * RATE], HOUSEHOLD[each.kind]) for each in household]
        self._knocks = [each.samples for each in table]

    def utterances(self) -> Iterator[Utterance]:
        shares: dict[Callable[[], Made], float] = {
            self._read_call: 16,
            self._formed_call: 17,
            self._real_call: 4,
            self._real_barks: 2,
            self._interjection: 6,
            self._wordless_call: 2,
            self._phrase: 5,
            self._real_talk: 15,
            self._reshaped_talk: 11,
            self._read_talk: 7,
            self._babble: 10,
            self._noise: 8,
            self._clatter: 5,
        }
        while True:
            make = list(shares)[self._rng.choice(len(shares), p=np.divide([*shares.values()], sum(shares.values())))]
            samples, kind = make()
            yield Utterance(samples[: 3 * RATE], kind, make.__name__, "" if kind in (NOISE, QUIET) else "somebody")

    def _person(self, least: float = 0.88, most: float = 1.42) -> Person:
        """From a man to a child of five, with more children than men."""
        youth = self._rng.random() ** 0.8
        return Person("", least + (most - least) * youth, 105 * 3.1 ** min(1.1, youth + self._rng.normal(0, 0.15)))

    def _call(self) -> tuple[str, Style]:
        animal = one_of(list(STYLES), self._rng)
        return OTHER_CALL if self._rng.random() < 0.08 else animal, STYLES[animal]

    def _tune(self, style: Style) -> NDArray:
        rng = self._rng
        arch = rng.normal(style.arch, style.arch / 2 + 0.5) * np.array([-0.7, 0.3, 0.2, -0.9])
        return rng.uniform(*style.semitones) + arch + rng.normal(0, rng.uniform(0.3, 2), 4)

    def _repeated(self, cry: Callable[[], Samples], style: Style) -> Samples:
        rng, pause = self._rng, 0.03 * 12 ** self._rng.random()
        cries = [cry() * rng.uniform(0.6, 1) for _ in range(rng.choice(style.repeats))]
        return trimmed(np.concatenate([np.pad(each, (0, int(pause * rng.uniform(0.7, 1.3) * RATE))) for each in cries]))

    def _acted(self, reading: Samples, person: Person, style: Style) -> Samples:
        rng = self._rng
        stretch = float(np.clip(rng.uniform(*style.seconds) * RATE / len(trimmed(reading, 20)), 0.4, 5))
        bleat = rng.uniform(0.3, 1) * (rng.random() < style.bleats)
        held = rng.uniform(0.25, 0.95) if stretch > 1.3 and rng.random() < 0.75 else None
        cry = act(reading, person, Manner(stretch, tuple(self._tune(style)), bleat, held), rng)
        return self._repeated(lambda: resample(cry, round(RATE * np.exp(rng.normal(0, 0.03)), -2)), style)

    def _read_call(self) -> Made:
        kind, style = self._call()
        return self._acted(one_of(self._read[kind], self._rng), self._person(), style), kind

    def _real_call(self) -> Made:
        return self._acted(self._syllable(), self._person(0.85, 1.3), self._call()[1]), ANY_CALL

    def _real_barks(self) -> Made:
        """Untouched by Praat, or every voice without its traces would be talk."""
        rng, syllable = self._rng, trimmed(self._syllable(), 20)
        speed = RATE * rng.uniform(0.9, 1.5)
        style = replace(STYLES["dog"], repeats=(2, 2, 3, 4))
        return self._repeated(lambda: resample(syllable, round(speed * rng.uniform(0.95, 1.05), -2)), style), ANY_CALL

    def _formed_call(self) -> Made:
        kind, style = self._call()
        ways = lines.ANIMALS.get(kind, []) + lines.FOREIGN_ANIMALS.get(kind, [])
        return self._formed(one_of(ways, self._rng) if ways else lines.made_up_call(self._rng), style), kind

    def _interjection(self) -> Made:
        return self._formed(one_of(lines.INTERJECTIONS, self._rng), _EXCLAIMED), TALK

    def _formed(self, line: str, style: Style) -> Samples:
        rng, person, phones = self._rng, self._person(0.95, 1.55), phones_of(line)
        throat, tune, seconds = some_throat(person.size, rng), self._tune(style), rng.uniform(*style.seconds)
        plain = np.array([0.08 if phone in VOWELS else 0.06 for phone in phones]) * rng.uniform(0.6, 1.4, len(phones))
        holds = np.array([rng.exponential() * (phone in _HELD) * (1 if phone in VOWELS else 0.3) for phone in phones])
        lengths = plain * min(1, seconds / plain.sum()) + max(0, seconds - plain.sum()) * holds / holds.sum()
        bleat, tremble = rng.uniform(0.3, 1) * (rng.random() < style.bleats), 2 * np.pi * rng.uniform(6, 13)

        def cry() -> Samples:
            course = np.linspace(0, 1, 200)
            curve = np.polyval(np.polyfit(np.linspace(0, 1, 4), tune + rng.normal(0, 0.6, 4), 3), course)
            hertz = np.minimum(950, person.pitch * 2 ** ((curve + bleat * np.sin(tremble * seconds * course)) / 12))
            sound = utter(list(zip(phones, lengths * rng.uniform(0.85, 1.15), strict=True)), hertz, throat, rng)
            return sound * (1 - 0.45 * bleat * (1 + np.sin(tremble * np.arange(len(sound)) / RATE))).astype(np.float32)

        return self._repeated(cry, style)

    def _wordless_call(self) -> Made:
        rng = self._rng
        return one_of([(next(whistles(rng)), "bird"), (next(snorts(rng)), "pig"), one_of(self._household, rng)], rng)

    def _phrase(self) -> Made:
        kind = one_of(list(lines.PHRASES), self._rng)
        return self._spoken(one_of(self._read[kind], self._rng), self._person()), kind

    def _spoken(self, speech: Samples, person: Person) -> Samples:
        """Plain, or with a child's wide tune and a last syllable that drags."""
        rng = self._rng
        tune = tuple(rng.uniform(-2, 6) + rng.normal(0, 2.5, 4)) if rng.random() < 0.5 else ()
        return act(speech, person, Manner(rng.uniform(0.8, 1.5), tune, held=0.9 if rng.random() < 0.3 else None), rng)

    def _piece(self, speech: Samples) -> Samples:
        start = self._rng.integers(max(1, len(speech) - RATE))
        return trimmed(speech[start : start + int(self._rng.uniform(0.4, 2.2) * RATE)], 25)

    def _real_speech(self) -> Samples:
        """Backwards, it stands for another language."""
        rng = self._rng
        speech = one_of(self._words, rng) if rng.random() < 0.55 else self._piece(one_of(self._children, rng))
        return np.ascontiguousarray(speech[:: rng.choice([1, 1, 1, -1])])

    def _real_talk(self) -> Made:
        return resample(
            self._real_speech(), round(RATE * one_of([1, self._rng.uniform(0.85, 1.35)], self._rng), -2)
        ), TALK

    def _reshaped_talk(self) -> Made:
        rng = self._rng
        if rng.random() < 0.7:
            return self._spoken(self._real_speech(), self._person(0.85, 1.3)), TALK
        person, speech = self._person(0.9, 1.15), self._piece(one_of(self._children, rng))
        syllables = np.array_split(speech, max(2, 4 * len(speech) // RATE))[:5]
        notes = (Manner(rng.uniform(1, 2.4), (float(rng.integers(-2, 8)),) * 2) for _ in syllables)
        return np.concatenate([act(each, person, note, rng) for each, note in zip(syllables, notes, strict=True)]), TALK

    def _read_talk(self) -> Made:
        rng = self._rng
        speech = (
            one_of(self._read[TALK], rng) if rng.random() < 0.7 else self._piece(one_of(self._read["sentence"], rng))
        )
        return self._spoken(speech, self._person()), TALK

    def _babble(self) -> Made:
        """Talk or song in no language."""
        rng, person = self._rng, self._person(0.95, 1.55)
        count, is_sung = int(rng.choice([1, 2, 2, 3, 3, 4, 5, 7])), rng.random() < 0.3
        timed, tune = [], []
        for left in range(count + is_sung, 0, -1):
            vowel = rng.uniform(0.15, 0.6) if is_sung else rng.uniform(0.06, 0.16 if left > 1 else 0.4)
            phones = phones_of(lines.syllable(rng))
            vowels = sum(phone in VOWELS for phone in phones)
            syllable = [(phone, vowel / vowels if phone in VOWELS else rng.uniform(0.04, 0.1)) for phone in phones]
            start = rng.uniform(-2, 8)
            end = start if is_sung else start + rng.normal(-0.5, 2.5)
            tune += list(np.linspace(start, end, round(50 * sum(seconds for _, seconds in syllable))))
            timed += syllable
        semitones = np.convolve(np.pad(tune, 2, "edge"), np.ones(5) / 5, "valid")
        return utter(timed, person.pitch * 2 ** (semitones / 12), some_throat(person.size, rng), rng), TALK

    def _syllable(self) -> Samples:
        return next(loudest_syllables(word := self._real_speech(), 1), word)

    def _noise(self) -> Made:
        rng, person = self._rng, self._person(0.95, 1.55)
        way = rng.choice(["laugh", "formed", "read", "squeal", "cough", "sneeze"], p=[0.25, 0.3, 0.1, 0.1, 0.1, 0.15])
        falling = np.linspace(rng.uniform(3, 14), rng.uniform(-2, 6), 4)
        if way == "formed":
            vowel, beat = one_of(["aa", "ah", "ae", "eh", "ih", "iy", "ax", "m"], rng), rng.uniform(0.13, 0.25)
            timed = [
                (phone, beat * rng.uniform(0.3, 0.7)) for _ in range(rng.integers(2, 9)) for phone in ("hh", vowel)
            ]
            tune = person.pitch * 2 ** ((np.repeat(falling, len(timed) // 4 + 1)) / 12)
            return utter(
                timed, tune * np.exp(rng.normal(0, 0.08, len(tune))), some_throat(person.size, rng), rng
            ), NOISE
        if way == "read":
            return act(one_of(self._read[NOISE], rng), self._person(), Manner(0.6, tuple(falling)), rng), NOISE
        if way == "sneeze":
            real = [samples for samples, kind in self._household if kind == NOISE]
            return one_of([one_of(real, rng), sneeze(self._syllable(), self._syllable(), rng)], rng), NOISE
        return squeal(rng) if way == "squeal" else (laugh if way == "laugh" else cough)(self._syllable(), rng), NOISE

    def _clatter(self) -> Made:
        rng = self._rng
        return one_of([knock(rng), claps(rng), rattle(self._knocks, rng), *[one_of(self._knocks, rng)] * 2], rng), QUIET


if __name__ == "__main__":
    cast = Cast(Path(sys.argv[1]), Path(sys.argv[2]), np.random.default_rng(0)).utterances()
    save_utterances([next(cast) for _ in range(COUNT)], Path(sys.argv[3]))
