"""Synthesise the voices that the hearing head is trained on. Needs flite and espeak-ng.

python -m cocotaki.datasets.speech.corpus OUT.npz
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.encoder import OTHER_CALL
from cocotaki.datasets.speech import lines
from cocotaki.datasets.speech.acting import Manner, Person, act, again, some_manner
from cocotaki.datasets.speech.engines import TRAINING_VOICES, speak
from cocotaki.datasets.speech.recordings import Utterance, save_utterances
from cocotaki.datasets.speech.room import cough, sneeze, trimmed
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK

PEOPLE = 90
PASSERS_BY = 70
MADE_UP_CALLS = 160
_ENGINE_SHARES = {"piper": 0.5, "flite": 0.32, "espeak": 0.18}


def some_person(rng: np.random.Generator) -> Person:
    engine = str(rng.choice(list(_ENGINE_SHARES), p=list(_ENGINE_SHARES.values())))
    youth = rng.random()
    pitch = 100 * 3 ** float(np.clip(youth + rng.normal(0, 0.15), 0, 1.1))
    return Person(f"{engine}:{rng.choice(TRAINING_VOICES[engine])}", 0.88 + 0.47 * youth, pitch)


@cache
def _reading(voice: str, line: str, version: int) -> Samples:
    return trimmed(speak(voice, line, slowness=(1.0, 1.3, 1.15, 0.85, 1.5, 1.1)[version]))


def perform(
    person: Person, line: str, manner: Manner, repeats: int, rng: np.random.Generator, versions: int
) -> Samples:
    pieces = []
    for _ in range(repeats):
        reading = _reading(person.voice, line, int(rng.integers(versions)))
        pieces += [act(reading, person, again(manner, rng), rng), np.zeros(int(rng.uniform(0.03, 0.3) * RATE), "f")]
    return np.concatenate(pieces[:-1])


def repertoire(person: Person, name: str, made_up: list[str], rng: np.random.Generator) -> Iterator[Utterance]:
    """Two takes of each call, so that the same person can teach and be heard; then talk, laughs and coughs."""
    habits = [(call, call, str(rng.choice(ways)), call in lines.LONG) for call, ways in lines.ANIMALS.items()]
    habits += [(OTHER_CALL, str(line), str(line), rng.random() < 0.4) for line in rng.choice(made_up, 8, replace=False)]
    for kind, word, line, long in habits:
        manner = some_manner(rng, long and rng.random() < 0.85, bleat=kind in ("sheep", "horse", "lion"))
        if rng.random() < 0.15:
            manner = Manner()
        for _ in range(2):
            repeats = 1 if long or len(line) > 14 else int(rng.choice([1, 2, 2, 3]))
            yield Utterance(perform(person, line, manner, repeats, rng, 3 if kind == word else 2), kind, word, name)
    for call, ways in lines.PHRASES.items():
        for take in range(4):
            manner = some_manner(rng, long=False) if take == 3 else Manner(rng.uniform(0.9, 1.3))
            yield Utterance(perform(person, str(rng.choice(ways)), manner, 1, rng, 6), call, call, name)
    for remark in map(str, rng.choice(lines.REMARKS, 4, replace=False)):
        for _ in range(2):
            yield Utterance(perform(person, f"{remark}!", Manner(), 1, rng, 2), TALK, remark, name)
    for _ in range(6):
        reading = speak(person.voice, lines.sentence(rng), rng.uniform(0.85, 1.3))
        yield Utterance(act(reading, person, Manner(), rng), TALK, "", name)
    for laugh in rng.choice(lines.LAUGHS, 2):
        falling = Manner(rng.uniform(0.4, 0.8), tuple(np.linspace(rng.uniform(4, 12), rng.uniform(-2, 4), 4)))
        yield Utterance(perform(person, str(laugh), falling, 1, rng, 3), NOISE, "", name)
    yield Utterance(cough(perform(person, "/hh ah/", Manner(2), 1, rng, 2), rng), NOISE, "", name)


def passing_words(person: Person, rng: np.random.Generator) -> Iterator[Utterance]:
    """The two phrases in other accents, remarks to tell them from, and sneezes."""
    for call, ways in lines.ACCENTED_PHRASES.items():
        for way in rng.choice(ways, 3 if call == LAST_CARD else 2):
            manner = some_manner(rng, long=False) if rng.random() < 0.4 else Manner(rng.uniform(0.8, 1.4))
            yield Utterance(perform(person, str(way), manner, 1, rng, 6), call, call, "")
    for remark in map(str, rng.choice(lines.REMARKS, 3)):
        yield Utterance(perform(person, f"{remark}!", Manner(), 1, rng, 2), TALK, remark, "")
    for _ in range(3):
        high = rng.uniform(4, 14)
        start = perform(person, str(rng.choice(lines.SNEEZE_STARTS)), Manner(0.7, (high - 3, high)), 1, rng, 2)
        falling = Manner(rng.uniform(0.6, 2), (high, high - 2, high - rng.uniform(3, 10)))
        end = perform(person, str(rng.choice(lines.SNEEZE_ENDS)), falling, 1, rng, 2)
        yield Utterance(sneeze(start, end, rng), NOISE, "", "")


def corpus(seed: int = 0) -> Iterator[Utterance]:
    rng = np.random.default_rng(seed)
    known = {line for ways in lines.ANIMALS.values() for line in ways}
    made_up = sorted({lines.made_up_call(rng) for _ in range(MADE_UP_CALLS)} - known)
    for number in range(PEOPLE):
        person = some_person(rng)
        print(number, person, flush=True)
        yield from repertoire(person, f"{person.voice}/{number}", made_up, rng)
    for _ in range(PASSERS_BY):
        yield from passing_words(some_person(rng), rng)


if __name__ == "__main__":
    save_utterances(list(corpus()), Path(sys.argv[1]))
