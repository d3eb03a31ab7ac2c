"""Real calls while the referee speaks, through simulated loudspeakers and rooms."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from cocotaki.app.bench.spotting import Lessons, levelled
from cocotaki.app.storage import home
from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import echoed, filtered, hiss
from cocotaki.audio.listener import Listener
from cocotaki.audio.speaking.speech import Synthesiser, sentences_of
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import overdriven
from cocotaki.referee.observations import Deaf, Heard, Sound

# Some hold the very calls that are listened for.
SENTENCES = (
    "Ann, your turn.",
    "Oops, Ben. The cow says moo. Take four cards.",
    "Was that a green sheep?",
    "Cy, cats say meow, and dogs say woof woof.",
    "Red cards are silent. Take four. Ben is next.",
    "Ann has one card left, and the sheep says baa.",
    "Well done!",
)
_ROOM = 0.002  # RMS; a levelled call is 34 dB louder
_SPOKEN = 0.13  # RMS of the natural voice
_LEAD_IN = 4  # calls before the referee first speaks


@dataclass(frozen=True)
class Loudspeaker:
    gain: float = 1.0  # of its voice at the microphone, against a levelled call
    drive: float = 0.1
    drift: float = 0.0  # of its clock against the microphone's
    moves: bool = False  # it is put somewhere else before every seventh sentence
    unsteady_db: float = 0.0  # each sentence is up to this much louder or softer, as under automatic gain


LOUDSPEAKERS = {
    "clean": Loudspeaker(),
    "10 dB louder": Loudspeaker(gain=3.2),
    "drifting by 80 in a million": Loudspeaker(drift=8e-5),
    "distorting": Loudspeaker(drive=1.5),
    "under automatic gain": Loudspeaker(unsteady_db=4),
    "moved about": Loudspeaker(moves=True),
}


@dataclass(frozen=True)
class Talking:
    stream: Samples
    said: list[tuple[float, Samples]]  # as the listener is told
    spoken: list[tuple[float, float, tuple[float, float, str] | None]]  # each true span, with the call made in it


def figures(lessons: Lessons) -> Iterator[str]:
    voice = Synthesiser(home.speech_folder()).synthesise
    sentences = [np.concatenate([voice(part) for part in sentences_of(each)]) for each in SENTENCES]
    tables = [(Voices.from_takes((t.word, t.speaker, t.samples) for t in lesson), rest) for lesson, rest in lessons]
    for name, loudspeaker in LOUDSPEAKERS.items():
        rng, counts = np.random.default_rng(0), Counter[str]()
        for voices, calls in tables:
            scene = talking(calls, sentences, loudspeaker, rng)
            counts.update(scored(scene, listened(Listener(voices), scene)))
        yield f"real calls while the referee speaks, loudspeaker {name}: {dict(counts)}"


def talking(
    calls: list[Utterance], sentences: list[Samples], speaker: Loudspeaker, rng: np.random.Generator
) -> Talking:
    """A child calls during every other sentence, up to 10 dB softer than a levelled call."""
    takes, count = cycle(calls[index] for index in rng.permutation(len(calls))), 4 * len(sentences)
    laid = [(1 + 2.5 * index, _called(next(takes), rng)) for index in range(_LEAD_IN)]
    now, said, spoken = 1 + 2.5 * _LEAD_IN, [], []
    for index, sentence in zip(range(count), cycle(sentences)):
        begins = now + rng.uniform(0.03, 0.25)
        ends, made = begins + len(sentence) / RATE, None
        played = _played(sentence, speaker, np.random.default_rng(len(calls) + speaker.moves * (index // 7)))
        laid.append((begins, played * 10 ** (rng.uniform(-1, 1) * speaker.unsteady_db / 20)))
        if index % 2:
            call = _called(take := next(takes), rng)
            laid.append((at := rng.uniform(begins, max(begins, ends - 0.5)), call))
            made = at, at + len(call) / RATE - 0.4, take.word
        said.append((now, sentence))
        spoken.append((begins, ends, made))
        now = max(ends, made[1] if made else 0) + rng.uniform(1, 2)
    stream = _ROOM * hiss(round((now + 2) * RATE), rng)
    for at, samples in laid:
        stream[round(at * RATE) :][: len(samples)] += samples
    return Talking(stream, said, spoken)


def _called(take: Utterance, rng: np.random.Generator) -> Samples:
    return echoed(np.pad(levelled(take.samples), (0, round(0.4 * RATE))), rng) * 10 ** rng.uniform(-0.5, 0)


def _played(sentence: Samples, speaker: Loudspeaker, room: np.random.Generator) -> Samples:
    sound = overdriven(np.pad(sentence, (0, RATE // 2)), speaker.drive)
    sound = filtered(resample(sound, RATE, RATE * (1 + speaker.drift)), [100, 350], [-20, 0])
    return echoed(sound, room) * np.float32(speaker.gain * 0.1 / _SPOKEN)


def listened(listener: Listener, scene: Talking) -> list[Sound]:
    pieces = np.split(scene.stream, [round(at * RATE) for at, _ in scene.said])
    sounds = listener.feed(pieces[0])
    for piece, (at, sentence) in zip(pieces[1:], scene.said, strict=True):
        listener.own_voice(at, sentence)
        sounds += listener.feed(piece)
    return sounds + listener.flush()


def scored(scene: Talking, sounds: list[Sound]) -> Counter[str]:
    """A call that leaves no trace, or one that nobody made, could fine a child."""
    counts = Counter[str]()
    for begins, ends, made in scene.spoken:
        at, until, call = made or (begins, ends + 0.3, None)
        near = [each for each in sounds if each.at < until and at < each.until]
        found = {name for each in near if isinstance(each, Heard) for name, p in each.present.items() if p > 0.5}
        if call:
            counts.update(calls=1, named=int(call in found), misnamed=int(bool(found) and call not in found))
            counts["left no trace"] += not near
        else:
            counts["sentences alone"] += 1
            counts["known to hold no call"] += not any(isinstance(each, Deaf) for each in near) and not found
            counts["taken for a call"] += bool(found)
    return counts
