"""How well `Heard.present` and `Heard.words` answer their questions when other sounds cover the call."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import loudness
from cocotaki.audio.listener import Listener
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech import room
from cocotaki.datasets.speech.bank import word_bank
from cocotaki.datasets.speech.engines import UNHEARD_VOICES, speak
from cocotaki.datasets.speech.lines import SPOKEN_WORDS
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.referee.observations import Heard

Lessons = Iterable[tuple[list[Utterance], list[Utterance]]]

SURE_WORD = 0.8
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
        stream, spans = _in_turn([levelled(take.samples) for take in takes])
        heard = _listen(voices, room.in_room(stream + np.resize(chatter, len(stream)), rng)[RATE // 3 :])
        for take, (at, until) in zip(takes, spans, strict=True):
            near = [each for each in heard if each.at < until and at < each.until]
            chances = {call: max((each.present[call] for each in near), default=0) for call in voices.calls}
            answers += [(chance, call == take.word) for call, chance in chances.items()]
            found = [each for each in near if each.present[take.word] > 0.5]
            counts["found"] += bool(found)
            counts["start timed to 0.3 s"] += any(abs(each.at - at) <= _WINDOW_SECONDS for each in found)
            counts["under 5%"] += chances.pop(take.word) < 0.05
            counts["another call found"] += max(chances.values()) > 0.5
            gap = [each for each in heard if until + _WINDOW_SECONDS < each.at < until + _GAP_SECONDS - _WINDOW_SECONDS]
            counts["a call found in the gap"] += any(max(each.present.values()) > 0.5 for each in gap)
    yield f"real calls in constant talk {quieter_db} dB quieter, room: {dict(counts)}"
    chances, truths = np.array(answers).T
    for low, high in pairwise(_BANDS):
        band = truths[(low <= chances) & (chances < high)]
        yield f"there, calls given {low:.0%} to {min(high, 1):.0%}: {band.sum():.0f} of {len(band)} made"


def words(children: list[Utterance], calls: list[Utterance]) -> Iterator[str]:
    bank = word_bank()
    taught = Voices.from_takes((word, "table", take) for word, takes in bank.items() for take in takes[:2])
    later = [(word, take) for word, takes in bank.items() for take in takes[2:]]
    unheard = [(word, take) for word, takes in bank.items() for take in takes]
    for voice in UNHEARD_VOICES:
        if shutil.which("flite" if voice.startswith("flite") else "espeak-ng"):
            unheard += [(word, speak(voice, way)) for word, ways in SPOKEN_WORDS.items() for way in ways[:2]]
    for name, voices, said in (("no teaching", Voices.builtin(), unheard), ("two takes", taught, later)):
        found = _words_in([samples for _, samples in said], voices)
        right = sum(word in each for (word, _), each in zip(said, found, strict=True))
        wrong = sum(map(len, found)) - right
        yield f"synthesised, words to the referee, {name}, room: of {len(said)}, right {right}, wrong {wrong}"
        for label, sounds in (("children's talk", children), ("calls", calls)):
            false = Counter(word for each in _words_in([sound.samples for sound in sounds], voices) for word in each)
            minutes = sum(len(sound.samples) for sound in sounds) / RATE / 60
            yield f"real, false words in {minutes:.1f} minutes of {label}, {name}, room: {dict(false) or 'none'}"


def levelled(samples: Samples) -> Samples:
    return 0.1 * room.trimmed(samples, 25) / loudness(samples)


def _words_in(clips: list[Samples], voices: Voices) -> list[set[str]]:
    stream, spans = _in_turn([levelled(clip) for clip in clips])
    heard = _listen(voices, room.in_room(stream, np.random.default_rng(0), snr_db=25)[RATE // 3 :])
    near = ([each for each in heard if each.at < until and at < each.until] for at, until in spans)
    return [{word for each in group for word, chance in each.words.items() if chance > SURE_WORD} for group in near]


def _in_turn(clips: list[Samples]) -> tuple[Samples, list[tuple[float, float]]]:
    spaced = [np.pad(clip, (round(_GAP_SECONDS * RATE), 0)) for clip in clips]
    ends = np.cumsum([len(each) for each in spaced]) / RATE
    spans = [(end - len(clip) / RATE, end) for clip, end in zip(clips, ends, strict=True)]
    return np.pad(np.concatenate(spaced), (0, round(_GAP_SECONDS * RATE))), spans


def _listen(voices: Voices, stream: Samples) -> list[Heard]:
    listener = Listener(voices)
    return [sound for sound in listener.feed(stream) + listener.flush() if isinstance(sound, Heard)]
