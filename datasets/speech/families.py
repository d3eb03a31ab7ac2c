"""Invented families for training the matcher: the calls that each one teaches and makes, and what else it says."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.encoder import OTHER_CALL
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act, again, some_manner
from cocotaki.datasets.speech.corpus import some_person
from cocotaki.datasets.speech.effects import laugh, snorts, whistles
from cocotaki.datasets.speech.recordings import Utterance, load_utterances, recordings
from cocotaki.datasets.speech.room import cough, trimmed
from cocotaki.datasets.speech.scenes import ANY_CALL, between_pauses, loudest_syllables, sounding
from cocotaki.referee.cards import NOISE, TALK, WORDS

HABITS = 12
TAUGHT_TAKES, PLAYED_TAKES = 3, 2
_TAKES = TAUGHT_TAKES + PLAYED_TAKES

Item = TypeVar("Item")


def one_of(items: list[Item], rng: np.random.Generator) -> Item:
    return items[rng.integers(len(items))]


@dataclass(frozen=True)
class Family:
    habits: list[list[Utterance]]  # the takes of each call: first those that teach it, then those made in play
    words: list[Utterance]  # said to the referee, and not taught
    remarks: list[Utterance]
    sentences: list[Utterance]
    noises: list[Utterance]  # laughs, coughs, sneezes and pets


class Population:
    """The synthesised readings and the recordings that training may use, from which families are drawn."""

    def __init__(self, readings: Path, data_folder: Path) -> None:
        self._said: dict[str, dict[str, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
        for reading in load_utterances(readings):
            self._said[reading.speaker][reading.word].append(reading)
        children, words, household, table = (
            recordings(data_folder, name, trained_on=True) for name in ("children", "words", "household", "table-noise")
        )
        self._children = [Utterance(sounding(each.samples), TALK, "", each.speaker) for each in children]
        self._words = [replace(each, samples=sounding(each.samples), kind=TALK) for each in words]
        self._household = [
            Utterance(sounding(each.samples)[: 2 * RATE], NOISE if each.kind == "sneeze" else ANY_CALL, "", "")
            for each in household
            if each.kind != "clock tick"
        ]
        self.knocks = [each.samples for each in table]

    def family(self, rng: np.random.Generator) -> Family:
        person, child = some_person(rng), one_of(self._children, rng).speaker
        source = rng.choice(["synthesised", "child", "words"], p=[0.56, 0.26, 0.18])
        if source == "synthesised":
            habits = self._synthesised_habits(person, rng)
        else:
            habits = self._child_habits(child, rng) if source == "child" else self._word_habits(rng)
        if rng.random() < 0.3:
            kind, habit = one_of([("bird", whistles), ("pig", snorts)], rng)
            habits[-1] = [Utterance(take, kind, habit.__name__, "") for take in islice(habit(rng), _TAKES)]
        taught = {habit[0].kind for habit in habits}
        words = [one_of(lines.SPOKEN_WORDS[word], rng) for word in WORDS if word not in taught]
        remarks = [line for line, (first, *_) in self._said[person.voice].items() if line and first.kind == TALK]
        others = [one_of(self._children, rng) for _ in range(12)]
        pieces = [Utterance(piece, TALK, "", "child") for each in others for piece in between_pauses(each.samples)]
        return Family(
            habits,
            [self._exclaimed(line, person, rng) for line in words],
            [self._exclaimed(one_of(remarks, rng), person, rng) for _ in range(8)]
            + [one_of(pieces or others, rng) for _ in range(6)]
            + ([one_of(self._words, rng)] if source != "words" else []),
            self._sentences(person, [each for each in others if each.speaker != child], rng),
            self._noises(person, others, rng),
        )

    def _exclaimed(self, line: str, person: Person, rng: np.random.Generator) -> Utterance:
        reading = one_of(self._said[person.voice][line], rng)
        plain = len(line) > 14 or rng.random() < 0.5
        manner = Manner(rng.uniform(0.75, 1.4)) if plain else some_manner(rng, long=False)
        return replace(reading, samples=act(reading.samples, person, manner, rng))

    def _synthesised_habits(self, person: Person, rng: np.random.Generator) -> list[list[Utterance]]:
        """In some families a call is made by others than those who taught it."""
        people = [person, some_person(rng), some_person(rng)][: 3 if rng.random() < 0.45 else 1]
        made_up = [line for line, (first, *_) in self._said[person.voice].items() if first.kind == OTHER_CALL]
        script = [one_of(lines.ANIMALS[animal], rng) for animal in rng.choice(list(lines.ANIMALS), 6, replace=False)]
        script += [one_of(ways + lines.ACCENTED_PHRASES[call], rng) for call, ways in lines.PHRASES.items()]
        script += [one_of(lines.SPOKEN_WORDS[one_of(list(WORDS), rng)], rng)]
        script += list(rng.choice(made_up, HABITS - len(script), replace=False))
        habits = []
        for line in script:
            able = [each for each in people if line in self._said[each.voice]]
            kind = self._said[person.voice][line][0].kind
            is_spoken = kind in lines.PHRASES or kind in WORDS
            long = rng.random() < (0.85 if kind in lines.LONG else 0.4 * (kind == OTHER_CALL))
            manners = {each: some_manner(rng, long, kind in ("sheep", "horse", "lion")) for each in able}
            teachers, takes = able[: rng.choice([1, len(able)])], []
            for take in range(_TAKES):
                actor = one_of(teachers if take < TAUGHT_TAKES else able, rng)
                if is_spoken:
                    takes.append(self._exclaimed(line, actor, rng))
                else:
                    reading = one_of(self._said[actor.voice][line], rng)
                    takes.append(_played(reading, actor, manners[actor], not long and len(line) <= 14, rng))
            habits.append(takes)
        return habits

    def _child_habits(self, child: str, rng: np.random.Generator) -> list[list[Utterance]]:
        """Real syllables, drawn out or barked. This child's come first, as calls in one voice are hardest to part."""
        own = [each for each in self._children if each.speaker == child]
        speech = own + [one_of(self._children, rng) for _ in range(HABITS)]
        syllables = [syllable for each in speech for syllable in loudest_syllables(each.samples, 3)][:HABITS]
        person, habits = Person("", rng.uniform(0.75, 1.1), rng.uniform(100, 340)), []
        for syllable in syllables:
            long = rng.random() < 0.6
            manner = some_manner(rng, long, bleat=rng.random() < 0.3)
            manner = replace(manner, stretch=rng.uniform(2, 5)) if long else manner
            reading = Utterance(syllable[:: rng.choice([1, 1, -1])], ANY_CALL, "", child)
            habits.append([_played(reading, person, manner, not long, rng) for _ in range(_TAKES)])
        return habits

    def _word_habits(self, rng: np.random.Generator) -> list[list[Utterance]]:
        """Real words, the only sounds here whose takes differ as a person's do. Played backwards, they are new ones."""
        speakers = sorted({each.speaker for each in self._words})
        teacher = one_of(speakers, rng)
        player = teacher if rng.random() < 0.7 else one_of(speakers, rng)
        script = [(word, step) for word in sorted({each.word for each in self._words}) for step in (1, -1)]
        person, habits = Person("", rng.uniform(0.9, 1.35), rng.uniform(100, 340)), []
        for word, step in (script[index] for index in rng.permutation(len(script))[:HABITS]):
            shuffled = [self._words[index] for index in rng.permutation(len(self._words))]
            taught, played = ([x for x in shuffled if (x.word, x.speaker) == (word, who)] for who in (teacher, player))
            takes = [replace(x, samples=x.samples[::step]) for x in taught[:TAUGHT_TAKES] + played[-PLAYED_TAKES:]]
            if rng.random() < 0.6:
                manner = some_manner(rng, long=rng.random() < 0.5)
                takes = [_played(replace(take, kind=ANY_CALL), person, manner, False, rng) for take in takes]
            habits.append(takes)
        return habits

    def _sentences(self, person: Person, children: list[Utterance], rng: np.random.Generator) -> list[Utterance]:
        """Some are reshaped as the calls are, or the traces of that would mark a sound as a call."""
        sentences = []
        for speaker in (person, person, some_person(rng), some_person(rng)):
            reading = one_of(self._said[speaker.voice][""], rng)
            sentences.append(replace(reading, samples=act(reading.samples, speaker, Manner(), rng)))
        for each in children[:2]:
            speaker = Person("", rng.uniform(0.75, 1.1), rng.uniform(100, 340))
            sentences.append(replace(each, samples=act(each.samples[: 2 * RATE], speaker, Manner(), rng)))
        for each in children[2:]:
            speed = one_of([1, 1, rng.uniform(0.65, 1.15)], rng)
            sound = resample(each.samples[:: rng.choice([1, 1, 1, -1])], round(RATE * speed, -2))
            sentences.append(replace(each, samples=sound))
        return sentences

    def _noises(self, person: Person, children: list[Utterance], rng: np.random.Generator) -> list[Utterance]:
        syllables = [syllable for each in children for syllable in loudest_syllables(each.samples, 2)]
        falling = Manner(rng.uniform(0.4, 0.8), tuple(np.linspace(rng.uniform(4, 14), rng.uniform(-2, 4), 4)))
        read = one_of(self._said[person.voice][one_of(lines.LAUGHS, rng)], rng)
        sounds = [laugh(one_of(syllables, rng), rng) for _ in range(4)]
        sounds += [act(read.samples, person, falling, rng), cough(one_of(syllables, rng), rng)]
        return [Utterance(sound, NOISE, "", "") for sound in sounds] + [one_of(self._household, rng) for _ in range(2)]


def _played(reading: Utterance, person: Person, manner: Manner, repeats: bool, rng: np.random.Generator) -> Utterance:
    """One take. A person's mouth is never quite the same, and neither is the number of woofs."""
    person = replace(person, size=person.size * float(np.exp(rng.normal(0, 0.035))))
    sound = act(np.ascontiguousarray(reading.samples), person, again(manner, rng), rng)
    pieces: list[Samples] = []
    for _ in range(rng.choice([1, 2, 2, 2, 3]) if repeats else 1):
        once = resample(sound, round(RATE * np.exp(rng.normal(0, 0.03)), -2)) * rng.uniform(0.6, 1)
        pieces.append(np.pad(once, (0, int(rng.uniform(0.03, 0.3) * RATE))))
    return replace(reading, samples=trimmed(np.concatenate(pieces).astype(np.float32)))
