"""Invented families in voices that no network has been trained on. Needs espeak-ng."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import clipped, whispered
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act, again, some_manner
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.datasets.speech.effects import giggle, laugh, roughened, snorts, squeal, whistles
from cocotaki.datasets.speech.engines import UNHEARD_VOICES, speak
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance, recordings
from cocotaki.datasets.speech.room import cough, sneeze, trimmed
from cocotaki.datasets.speech.scenes import between_pauses, loudest_syllables
from cocotaki.referee.cards import NOISE, TALK

ANIMALS = 6  # of each family, beside the two phrases
# Of one family's sounds. The ears' odds hold for this mixture.
CALLS_EACH, UNTAUGHT, TALKS, NOISES, CLATTERS = 4, 2, 18, 18, 8
_TAUGHT_TAKES, _PLAYED_TAKES = 2, 4
_VOICES = [voice for voice in UNHEARD_VOICES if voice.startswith("espeak")]
_said = cache(speak)


@dataclass(frozen=True)
class Strangers:
    lesson: list[Utterance]
    played: list[Utterance]  # further takes, as from earlier games
    sounds: list[Utterance]
    talk: list[Samples]
    is_english: bool  # so that the calls can be known without the lesson


def strangers(data_folder: Path, rng: np.random.Generator) -> Iterator[Strangers]:
    """In turn: calls by eSpeak, calls from the clip bank, and real people's syllables that are drawn out or barked."""
    children = [each.samples for each in recordings(data_folder, "children", trained_on=False)]
    clatter = [each.samples for each in recordings(data_folder, "table-noise", trained_on=True)]
    words, bank = recordings(data_folder, "answers", trained_on=False), clip_bank()

    unused: list[str] = []

    def word() -> Samples:
        return trimmed(one_of([each for each in words if each.word in unused], rng).samples, 25)

    def own_word() -> Samples:
        """No other call of this family is made from it, nor its talk, or the same sound would bear two labels."""
        taken = unused.pop(rng.integers(len(unused)))
        return trimmed(one_of([each for each in words if each.word == taken], rng).samples, 25)

    while True:
        for source in ("espeak", "bank", "real"):
            unused[:] = sorted({each.word for each in words})
            people = [_some_person(rng) for _ in range(rng.choice([1, 3]))]
            animals = rng.choice(sorted(set(lines.ANIMALS) & set(bank)), ANIMALS, replace=False)
            habits: dict[str, Iterator[Samples]] = {}
            for call in map(str, [*animals, *lines.PHRASES]):
                if source == "bank":
                    habits[call] = _from_bank(bank[call], people, rng)
                elif source == "real" and call not in lines.PHRASES:
                    habits[call] = _acted(dict.fromkeys(people, own_word()), call, rng)
                else:
                    line = one_of((lines.ANIMALS | lines.PHRASES)[call], rng)
                    habits[call] = _acted({each: _said(each.voice, line) for each in people}, call, rng)
            if rng.random() < 0.4:
                call, habit = one_of([("bird", whistles), ("pig", snorts)], rng)
                habits[call] = habit(rng)
            lesson = [Utterance(t, call, call, "table") for call in habits for t in islice(habits[call], _TAUGHT_TAKES)]
            made = [(call, _strained(take, rng)) for call in habits for take in islice(habits[call], CALLS_EACH)]
            for _ in range(UNTAUGHT):
                reading = own_word() if source == "real" else speak(people[0].voice, lines.made_up_call(rng))
                made.append(("yak", next(_acted({people[0]: reading}, "yak", rng))))
            made += [(TALK, _talk(one_of(people, rng), one_of(children, rng), word(), rng)) for _ in range(TALKS)]
            made += [(NOISE, _noise(one_of(people, rng), word(), word(), rng)) for _ in range(NOISES)]
            made += [(NOISE, one_of(clatter, rng)) for _ in range(CLATTERS)]
            more = 0 if source == "bank" else _PLAYED_TAKES  # it has no takes to spare
            played = [Utterance(t, call, call, "table") for call in habits for t in islice(habits[call], more)]
            sounds = [Utterance(take, name, "", "") for name, take in made]
            yield Strangers(lesson, played, sounds, children, source != "real")


def _some_person(rng: np.random.Generator) -> Person:
    youth = rng.random()
    return Person(one_of(_VOICES, rng), 0.9 + 0.4 * youth, 110 * 3**youth)


def _acted(readings: dict[Person, Samples], call: str, rng: np.random.Generator) -> Iterator[Samples]:
    long, is_phrase = call in lines.LONG, call in lines.PHRASES
    manners = {person: some_manner(rng, long, call in ("sheep", "lion")) for person in readings}
    while True:
        person = one_of(list(readings), rng)
        manner = Manner(rng.uniform(0.8, 1.4)) if is_phrase else again(manners[person], rng)
        once = np.pad(act(readings[person], person, manner, rng), (0, int(rng.uniform(0.03, 0.25) * RATE)))
        yield trimmed(np.tile(once, 1 if long or is_phrase else rng.choice([1, 2, 2])))


def _from_bank(takes: list[Samples], people: list[Person], rng: np.random.Generator) -> Iterator[Samples]:
    """The takes that teach are not made again."""
    order = rng.permutation(len(takes))
    for index in [*order, *order[_TAUGHT_TAKES:]]:
        person = one_of(people, rng)
        yield act(takes[index], Person("", person.size / 1.12, person.pitch), Manner(rng.uniform(0.7, 1.3)), rng)


def _strained(take: Samples, rng: np.random.Generator) -> Samples:
    way = rng.choice(["plain", "whispered", "hoarse", "shouted"], p=[0.65, 0.1, 0.15, 0.1])
    if way == "whispered":
        return whispered(take, rng)
    return roughened(take, rng) if way == "hoarse" else clipped(take) if way == "shouted" else take


def _talk(person: Person, sentence: Samples, word: Samples, rng: np.random.Generator) -> Samples:
    way = rng.choice(["sentence", "piece", "word", "child's word", "remark", "sing-song"])
    if way == "sing-song":  # a small child draws out his words, much as he does a call
        child = Person("", rng.uniform(1.15, 1.35), rng.uniform(260, 400))
        return act(word, child, some_manner(rng, long=rng.random() < 0.5), rng)
    if way == "remark":
        manner = some_manner(rng, long=False) if rng.random() < 0.5 else Manner()
        return act(_said(person.voice, f"{one_of(lines.REMARKS, rng)}!"), person, manner, rng)
    if way == "child's word":
        return resample(word, round(RATE * rng.uniform(1.2, 1.5), -2))
    return word if way == "word" else one_of((way == "piece" and between_pauses(sentence)) or [sentence], rng)


def _noise(person: Person, word: Samples, other: Samples, rng: np.random.Generator) -> Samples:
    syllable, end = (next(loudest_syllables(each, 1), each) for each in (word, other))
    way = rng.choice(["giggle", "laugh", "ha ha", "squeal", "cough", "sneeze"], p=[0.3, 0.25, 0.15, 0.1, 0.1, 0.1])
    if way == "ha ha":
        falling = Manner(rng.uniform(0.4, 1), tuple(np.linspace(rng.uniform(4, 14), rng.uniform(-2, 4), 4)))
        return act(_said(person.voice, one_of(lines.LAUGHS, rng)), person, falling, rng)
    if way in ("giggle", "squeal"):
        return giggle(rng) if way == "giggle" else squeal(rng)
    return (
        laugh(syllable, rng)
        if way == "laugh"
        else cough(syllable, rng)
        if way == "cough"
        else sneeze(syllable, end, rng)
    )
