"""How well `Heard.present` and `Heard.words` answer their questions when other sounds cover the call."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import loudness
from cocotaki.audio.hearing.encoder import CHECK_WORDS, encode
from cocotaki.audio.hearing.energy import passages_of
from cocotaki.audio.hearing.matching import voiced
from cocotaki.audio.hearing.words import english, lone_utterances
from cocotaki.audio.listener import Listener
from cocotaki.audio.voices import Voices
from cocotaki.datasets.games.film import pitched
from cocotaki.datasets.speech import room
from cocotaki.datasets.speech.bank import clip_bank, word_bank
from cocotaki.datasets.speech.engines import UNHEARD_VOICES, speak
from cocotaki.datasets.speech.lines import NOT_REQUESTS, SPOKEN_WORDS
from cocotaki.datasets.speech.recordings import Utterance, five_year_old, recordings
from cocotaki.referee.cards import NO, TALK, WORDS, YES
from cocotaki.referee.observations import SURE_ORDER, Heard

Lessons = Iterable[tuple[list[Utterance], list[Utterance]]]

TALK_ROOMS = (25, 15, 40)  # how far the noise is below the talk, in dB; each room has an echo of its own
_CHILD_PITCH = 1.25  # how much faster an adult is played
_GAP_SECONDS = 1.5
_WINDOW_SECONDS = 0.3  # by which a call may be heard early or late
_BANDS = (0, 0.01, 0.1, 0.5, 0.9, 1.01)


def in_chatter(lessons: Lessons, children: list[Utterance], quieter_db: float = 6) -> Iterator[str]:
    """Calls in turn, each timed, in talk that never stops. The gaps between them stand for forgotten calls."""
    rng, counts, answers = np.random.default_rng(0), Counter[str](), []
    chatter = np.concatenate([levelled(child.samples) for child in children]) * 10 ** (-quieter_db / 20)
    for lesson, rest in lessons:
        voices = Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson)
        takes = [rest[index] for index in rng.permutation(len(rest))]
        stream, spans = in_turn([levelled(take.samples) for take in takes])
        heard = listen(voices, room.in_room(stream + np.resize(chatter, len(stream)), rng)[RATE // 3 :])
        for take, (at, until) in zip(takes, spans, strict=True):
            near = [each for each in heard if each.at < until and at < each.until]
            chances = {call: max((each.present.get(call, 0) for each in near), default=0) for call in voices.calls}
            answers += [(chance, call == take.word) for call, chance in chances.items()]
            found = [each for each in near if each.present.get(take.word, 0) > 0.5]
            counts["found"] += bool(found)
            counts["start timed to 0.3 s"] += any(abs(each.at - at) <= _WINDOW_SECONDS for each in found)
            counts["under 5%"] += chances.pop(take.word) < 0.05
            counts["another call found"] += max(chances.values()) > 0.5
            gap = [each for each in heard if until + _WINDOW_SECONDS < each.at < until + _GAP_SECONDS - _WINDOW_SECONDS]
            counts["a call found in the gap"] += any(max(each.present.values(), default=0) > 0.5 for each in gap)
    yield f"real calls in constant talk {quieter_db} dB quieter, room: {dict(counts)}"
    chances, truths = np.array(answers).T
    for low, high in pairwise(_BANDS):
        band = truths[(low <= chances) & (chances < high)]
        yield f"there, calls given {low:.0%} to {min(high, 1):.0%}: {band.sum():.0f} of {len(band)} made"


def words(data_folder: Path, children: list[Utterance], calls: list[Utterance]) -> Iterator[str]:
    """At tables that have taught nothing, their calls as most do, and the words too."""
    bank = word_bank()
    call_takes = [(call, "table", take) for call, takes in clip_bank().items() if call != TALK for take in takes[:2]]
    word_takes = [(word, "table", take) for word, takes in bank.items() for take in takes[:2]]
    usual = Voices.from_takes(call_takes)
    thorough = Voices(usual.takes + Voices.from_takes(word_takes).takes)
    later = [(word, take) for word, takes in bank.items() for take in takes[2:]]
    unheard = [(word, take) for word, takes in bank.items() for take in takes]
    unheard += [(word, take) for word, ways in SPOKEN_WORDS.items() for take in _read_out(ways[:3])]
    tables = (
        ("no teaching", Voices.builtin(), unheard),
        ("calls taught", usual, unheard),
        ("all taught", thorough, later),
    )
    for name, voices, said in tables:
        yield f"synthesised words, {name}, room: {_understood(said, voices)}"
        yield f"real, {_false_words([each.samples for each in calls], 'calls', voices, name)}"
        for snr_db in TALK_ROOMS:
            talk = [each.samples for each in children]
            yield "real, " + _false_words(talk, "children's talk", voices, name, snr_db)
    yield from _untaught_words(data_folder, usual)


def _untaught_words(data_folder: Path, voices: Voices) -> Iterator[str]:
    table, recorded = "calls taught", recordings(data_folder, "answers", trained_on=False)
    answers = [(each.word, each.samples) for each in recorded if each.word in (YES, NO)]
    for name, pitch in (("as recorded", 1), ("at a child's pitch", _CHILD_PITCH)):
        said = [(word, pitched(take, pitch)) for word, take in answers]
        yield f"real answers {name}, {table}, room: {_understood(said, voices)}"
    others = [each.samples for each in recorded if each.word not in (YES, NO)]
    yield f"real, {_false_words(others, 'other lone words', voices, table)}"
    talk = five_year_old(data_folder)
    yield f"real, {_false_words(talk, 'a five-year-old', voices, table)}"
    yield f"synthesised, {_false_words(_read_out(NOT_REQUESTS), 'near misses', voices, table)}"


def _read_out(lines: list[str]) -> list[Samples]:
    """At a child's pitch, by the voices kept out of training whose engines are installed."""
    voices = [voice for voice in UNHEARD_VOICES if shutil.which("flite" if voice.startswith("flite") else "espeak-ng")]
    return [pitched(speak(voice, line, _CHILD_PITCH), _CHILD_PITCH) for voice in voices for line in lines]


def _understood(said: list[tuple[str, Samples]], voices: Voices) -> str:
    found, totals = _words_in([samples for _, samples in said], voices), Counter(word for word, _ in said)
    right = Counter(word for (word, _), each in zip(said, found, strict=True) if word in each)
    by_word = ", ".join(f"{word} {right[word]} of {total}" for word, total in totals.items())
    return f"of {len(said)}, right {right.total()} ({by_word}), wrong {sum(map(len, found)) - right.total()}"


def check_words(recorded: list[Utterance]) -> Iterator[str]:
    """Nobody has recorded the words to the referee for us, so other words that were learnt in the same way stand in."""
    rng, names, chances = np.random.default_rng(0), [*WORDS, *CHECK_WORDS], []
    said = [each for each in recorded if each.word in CHECK_WORDS]
    for take in said:
        found = [np.zeros(len(names), np.float32)]
        for passage in passages_of(room.in_room(take.samples, rng, snr_db=25)):
            frames = encode(passage.samples)
            spans = lone_utterances(frames.powers, np.flatnonzero(voiced(passage, frames)))
            found += [english(frames, span) for span in spans]
        chances.append(np.max(found, axis=0))
    right = np.array([each[names.index(take.word)] for each, take in zip(chances, said, strict=True)])
    counts = {"likeliest": np.sum(right == np.max(chances, axis=1)) - np.sum(np.max(chances, axis=1) == 0)}
    counts |= {f"over {least:.0%}": np.sum(right > least) for least in (0.25, SURE_ORDER)}
    yield f"real, words learnt from synthesised voices, room: of {len(said)}, " + ", ".join(
        f"{name} {count}" for name, count in counts.items()
    )


def _false_words(clips: list[Samples], label: str, voices: Voices, table: str, snr_db: int = TALK_ROOMS[0]) -> str:
    false = Counter(word for each in _words_in(clips, voices, snr_db) for word in each)
    amount = f"{len(clips)} clips ({sum(map(len, clips)) / RATE / 60:.1f} minutes)"
    return f"false words in {amount} of {label}, {table}, noise at {snr_db} dB: {dict(false)}"


def levelled(samples: Samples) -> Samples:
    return 0.1 * room.trimmed(samples, 25) / loudness(samples)


def _words_in(clips: list[Samples], voices: Voices, snr_db: int = 25) -> list[set[str]]:
    stream, spans = in_turn([levelled(clip) for clip in clips])
    heard = listen(voices, room.in_room(stream, np.random.default_rng(snr_db), snr_db)[RATE // 3 :])
    near = ([each for each in heard if each.at < until and at < each.until] for at, until in spans)
    return [{each.word for each in group if each.word} for group in near]


def in_turn(clips: list[Samples]) -> tuple[Samples, list[tuple[float, float]]]:
    spaced = [np.pad(clip, (round(_GAP_SECONDS * RATE), 0)) for clip in clips]
    ends = np.cumsum([len(each) for each in spaced]) / RATE
    spans = [(end - len(clip) / RATE, end) for clip, end in zip(clips, ends, strict=True)]
    return np.pad(np.concatenate(spaced), (0, round(_GAP_SECONDS * RATE))), spans


def listen(voices: Voices, stream: Samples) -> list[Heard]:
    listener = Listener(voices)
    return [sound for sound in listener.feed(stream) + listener.flush() if isinstance(sound, Heard)]
