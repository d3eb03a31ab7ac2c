"""The hearing figures of docs/measurements.md. Each line says whether its sound is real or synthesised."""

import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from cocotaki.app.bench import in_play, listening, speaking_over, spotting, stated, warm_ups
from cocotaki.app.bench.spotting import levelled
from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import clipped, whispered
from cocotaki.audio.hearing.clip_answer import ClipAnswer, answer_for_clip
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech import room
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.datasets.speech.engines import UNHEARD_VOICES, speak
from cocotaki.datasets.speech.lines import PHRASES
from cocotaki.datasets.speech.recordings import Utterance, recordings
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK
from cocotaki.referee.observations import Heard

# Fusion drops a reading with lower odds than this.
RULED_OUT = 0.1
FOLDS = 3

Condition = Callable[[Samples, np.random.Generator], Samples]
CONDITIONS: dict[str, Condition] = {"clean": lambda samples, _: samples, "room": room.in_room}
STRAINS: dict[str, Condition] = {"whispered": whispered, "clipped": lambda samples, _: clipped(samples)}
Results = list[tuple[Utterance, ClipAnswer]]


def figures(data_folder: Path) -> Iterator[str]:
    calls, words, children, table, household = (
        recordings(data_folder, name, trained_on=False)
        for name in ("calls", "words", "children", "table-noise", "household")
    )
    sneezes = [sound for sound in household if sound.kind == "sneeze"]
    builtin = Recogniser(Voices.builtin())
    tables = [taught(lesson) for lesson, _ in (*folds(calls, 1), *folds(words, 1))]
    phrases = _unheard_phrases()
    for name, condition in CONDITIONS.items():
        yield f"real, calls, two takes, {name}: {_naming(_after_teaching(folds(calls), condition))}"
        yield f"real, words, two takes, {name}: {_naming(_after_teaching(folds(words), condition))}"
        yield f"real, calls, the other's takes, {name}: {_naming(_after_teaching(strangers(calls), condition))}"
        yield f"real, calls, no teaching, {name}: {_naming(_judge(calls, [builtin], condition))}"
        yield f"synthesised, the two phrases, no teaching, {name}: {_naming(_judge(phrases, [builtin], condition))}"
        for label, sounds in (("children", children), ("table noise", table), ("sneezes", sneezes)):
            yield f"real, {label}, taught, {name}: {_refusing(_judge(sounds, tables, condition))}"
            yield f"real, {label}, no teaching, {name}: {_refusing(_judge(sounds, [builtin], condition))}"
    for name, condition in STRAINS.items():
        yield f"real, calls, two takes, {name} by filter: {_naming(_after_teaching(folds(calls, 1), condition))}"
    yield from _run_together(calls, children)
    yield from spotting.in_chatter(folds(calls, 1), children)
    yield from stated.figures(data_folder, folds(calls, 1), strangers(calls))
    yield from listening.margins(folds(calls, 1), table)
    yield from listening.promptness(folds(calls, 1))
    yield from listening.under_the_cue(folds(calls, 1))
    yield from speaking_over.figures(folds(calls, 1))
    yield from in_play.figures(data_folder, calls, next(folds(calls, 1))[0])
    yield from warm_ups.figures(folds(calls, 1))
    yield from spotting.words(data_folder, children, calls)
    yield from spotting.check_words(words)
    yield from _speakers(calls, words, children)
    yield _cost(calls, tables[0])


def folds(utterances: list[Utterance], count: int = FOLDS) -> Iterator[tuple[list[Utterance], list[Utterance]]]:
    """For each speaker, two takes of every call to teach from and the rest to hear; `count` different pairs."""
    takes: dict[str, dict[str, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
    for utterance in utterances:
        takes[utterance.speaker][utterance.word].append(utterance)
    for by_word in takes.values():
        for first in range(0, 2 * count, 2):
            lesson = [take for each in by_word.values() for take in each[first : first + 2]]
            yield lesson, [take for each in by_word.values() for take in each[:first] + each[first + 2 :]]


def strangers(utterances: list[Utterance]) -> Iterator[tuple[list[Utterance], list[Utterance]]]:
    for lesson, _ in folds(utterances, 1):
        yield lesson, [each for each in utterances if each.speaker != lesson[0].speaker]


def taught(lesson: Iterable[Utterance]) -> Recogniser:
    return Recogniser(Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson))


def _judge(sounds: list[Utterance], recognisers: list[Recogniser], condition: Condition) -> Results:
    rng = np.random.default_rng(0)
    return [(sound, answer_for_clip(condition(sound.samples, rng), each)) for each in recognisers for sound in sounds]


def _after_teaching(lessons: Iterable[tuple[list[Utterance], list[Utterance]]], condition: Condition) -> Results:
    return [result for lesson, rest in lessons for result in _judge(rest, [taught(lesson)], condition)]


def _allows(heard: Heard, *names: str) -> bool:
    return sum(heard.calls.get(name, 0) for name in names) + 1 - sum(heard.calls.values()) >= RULED_OUT


def _shares(counts: dict[str, int], total: int) -> str:
    return f"of {total}, " + ", ".join(
        f"{name} {count} ({count / max(total, 1):.1%})" for name, count in counts.items()
    )


def _naming(results: Results) -> str:
    counts: Counter[str] = Counter()
    right: dict[str, list[bool]] = defaultdict(list)
    for sound, answer in results:
        counts["voice"] += answer.voice
        counts["right"] += answer.call == sound.word
        counts["wrong"] += answer.call not in (sound.word, None)
        counts["ruled out"] += not any(_allows(heard, sound.word) for heard in answer.utterances)
        right[sound.speaker].append(answer.call == sound.word)
    worst = min(right.values(), key=lambda each: sum(each) / len(each))
    return f"{_shares(counts, len(results))}; the worst speaker has {sum(worst)} of {len(worst)} right"


def _refusing(results: Results) -> str:
    counts: Counter[str] = Counter()
    for _, answer in results:
        counts["voice"] += answer.voice
        counts["call"] += answer.call is not None
        counts["any part surely a call"] += any(
            sum(odds for name, odds in heard.calls.items() if name not in (TALK, NOISE)) > 1 - RULED_OUT
            for heard in answer.utterances
        )
    return _shares(counts, len(results))


def _unheard_phrases() -> list[Utterance]:
    """The clip bank's, and those of the other voices kept out of training if their engines are installed."""
    bank = clip_bank()
    said = [(call, samples) for call in PHRASES for samples in bank[call]]
    for voice in UNHEARD_VOICES:
        if shutil.which("flite" if voice.startswith("flite") else "espeak-ng"):
            said += [
                (call, speak(voice, way, pace)) for call, ways in PHRASES.items() for way in ways for pace in (0.9, 1.3)
            ]
    return [Utterance(samples, call, call, "") for call, samples in said]


def _run_together(calls: list[Utterance], children: list[Utterance]) -> Iterator[str]:
    rng = np.random.default_rng(0)
    last_cards = clip_bank()[LAST_CARD]
    counts: Counter[str] = Counter()
    total = 0
    for lesson, rest in folds(calls, 1):
        recogniser = taught([*lesson, *(Utterance(take, LAST_CARD, LAST_CARD, "table") for take in last_cards[:2])])
        for index, take in enumerate(rest):
            call = levelled(take.samples)
            followed = np.concatenate([call, np.zeros(RATE // 10, "f"), levelled(last_cards[2 + index % 4])])
            talk = levelled(children[index % len(children)].samples) / 2
            over = np.pad(talk, (0, len(call))) + np.pad(call, (len(talk) // 3, len(talk) - len(talk) // 3))
            in_turn, at_once = (_in_room(mix.astype(np.float32), recogniser, rng) for mix in (followed, over))
            counts["'last card' 0.1 s later, both named"] += {heard.likeliest for heard in in_turn} >= {
                take.word,
                LAST_CARD,
            }
            counts["over a child's talk 6 dB quieter, named"] += take.word in {heard.likeliest for heard in at_once}
            counts["another call named there"] += any(h.likeliest not in (take.word, TALK, NOISE) for h in at_once)
            counts["ruled out there"] += not any(_allows(heard, take.word) for heard in at_once)
            total += 1
    yield f"real calls, mixed by program, room: {_shares(counts, total)}"


def _in_room(samples: Samples, recogniser: Recogniser, rng: np.random.Generator) -> list[Heard]:
    return answer_for_clip(room.in_room(samples, rng), recogniser).utterances


def _speakers(calls: list[Utterance], words: list[Utterance], children: list[Utterance]) -> Iterator[str]:
    """Tables of two adults taught by calls or words, and of four children taught by two sentences each."""
    names = sorted({child.speaker for child in children})
    talk = [replace(child, word=TALK) for child in children]
    families = [
        [child for child in talk if child.speaker in names[first : first + 4]] for first in range(0, len(names) - 1, 4)
    ]
    for label, groups in (("adults", [calls, words]), ("children", families)):
        for name, condition in CONDITIONS.items():
            results = _after_teaching(map(_whole_table, groups), condition)
            right = sum(answer.speaker == sound.speaker for sound, answer in results)
            wrong = sum(answer.speaker not in (sound.speaker, None) for sound, answer in results)
            yield f"real, who spoke, {label}, {name}: {_shares({'right': right, 'wrong': wrong}, len(results))}"


def _whole_table(utterances: list[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    lessons, rests = zip(*folds(utterances, 1), strict=True)
    return list(chain(*lessons)), list(chain(*rests))


def _cost(calls: list[Utterance], recogniser: Recogniser) -> str:
    costs = []
    for call in calls:
        started = time.process_time()
        answer_for_clip(call.samples, recogniser)
        costs.append(1000 * (time.process_time() - started))
    return f"naming a call, one core: median {np.median(costs):.0f} ms, slowest {max(costs):.0f} ms"
