"""Training passages: voices and noises laid together in a room, with a label for every frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import clipped, echoed, filtered, frame_powers, hiss, loudness, whispered
from cocotaki.audio.hearing.encoder import QUIET
from cocotaki.audio.hearing.energy import FRAME, MAX_FRAMES, passages_of
from cocotaki.datasets.speech import room
from cocotaki.datasets.speech.acting import Person, act, again, some_manner
from cocotaki.datasets.speech.effects import rattle, roughened, snorts, whistles
from cocotaki.datasets.speech.recordings import Utterance, recordings
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK

NOBODY, UNCLEAR = -1, -2
# Any kind of call will do. Were these all OTHER_CALL, the head would name no animal in a real voice.
ANY_CALL = "any call"
HOUSEHOLD = {
    "real dog": "dog",
    "real rooster": "rooster",
    "baby cry": ANY_CALL,
    "sneeze": NOISE,
    "clock tick": QUIET,
}


@dataclass(frozen=True)
class Scene:
    samples: Samples
    parts: list[tuple[str, str, str]]  # kind, word and speaker
    owners: NDArray[np.int8]  # for each frame, the part that sounds in it, NOBODY or UNCLEAR


def real_utterances(data_folder: Path, rng: np.random.Generator) -> Iterator[Utterance]:
    """The recordings that training may use, each several times, since they are few beside the synthesised ones."""
    for child in recordings(data_folder, "children", trained_on=True):
        speech = sounding(child.samples)
        yield from [Utterance(speech, TALK, "", child.speaker)] * 3
        for _ in range(5):
            start = rng.integers(max(1, len(speech) - RATE))
            piece = speech[start : start + int(rng.uniform(0.5, 1.6) * RATE)]
            yield Utterance(room.trimmed(piece, 25), TALK, "", child.speaker)
        yield from (Utterance(word, TALK, "", "") for word in between_pauses(speech))
        yield from _played_with(speech, 4, rng)
    for word in recordings(data_folder, "words", trained_on=True):
        speech = sounding(word.samples)
        yield from [replace(word, samples=speech, kind=TALK)] * 2
        yield from _played_with(speech, 1, rng)
    for noise in recordings(data_folder, "table-noise", trained_on=True):
        yield from [Utterance(noise.samples, QUIET, "", "")] * 20
    for sound in recordings(data_folder, "household", trained_on=True):
        kind = HOUSEHOLD[sound.kind]
        if kind == QUIET:
            yield from [Utterance(sound.samples[: 3 * RATE], kind, "", "")] * 3
        else:
            yield from [Utterance(sounding(sound.samples)[: 2 * RATE], kind, "", "")] * (40 if kind == NOISE else 4)


def sounding(samples: Samples) -> Samples:
    passage = max(passages_of(samples), key=lambda passage: np.square(passage.samples).sum())
    return room.trimmed(passage.samples, 25)


def between_pauses(speech: Samples) -> list[Samples]:
    """Young readers stop between words, and a word on its own is the talk most like a call."""
    loud = np.flatnonzero(frame_powers(speech, FRAME) > loudness(speech) ** 2 / 60)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 2) + 1)
    return [speech[run[0] * FRAME : (run[-1] + 1) * FRAME] for run in runs if 4 < len(run) < 25]


def loudest_syllables(speech: Samples, count: int) -> Iterator[Samples]:
    powers = np.convolve(frame_powers(speech), np.hanning(15), "same")
    for _ in range(count):
        peak = int(powers.argmax())
        powers[max(0, peak - 30) : peak + 30] = 0
        if len(syllable := speech[max(0, peak - 16) * 160 : (peak + 18) * 160]):
            yield syllable * np.minimum(1, 4 * np.hanning(len(syllable))).astype(np.float32)


def _played_with(speech: Samples, count: int, rng: np.random.Generator) -> Iterator[Utterance]:
    """Calls made from the loudest syllables, drawn out or barked, or the head learns that every real voice is talk."""
    for syllable in loudest_syllables(speech, count):
        person, word = Person("", rng.uniform(0.78, 1.1), rng.uniform(110, 340)), f"syllable {rng.random()}"
        long = rng.random() < 0.6
        manner = some_manner(rng, long, bleat=long and rng.random() < 0.4)
        manner = replace(manner, stretch=rng.uniform(2.5, 5)) if long else manner
        for _ in range(2):
            barks = [act(syllable, person, again(manner, rng), rng) for _ in range(1 if long else rng.integers(2, 4))]
            spaced = np.concatenate([np.pad(bark, (0, int(rng.uniform(0.03, 0.25) * RATE))) for bark in barks])
            yield Utterance(room.trimmed(spaced), ANY_CALL, word, "")


def wordless_calls(rng: np.random.Generator) -> Iterator[Utterance]:
    for kind, habit, people in (("bird", whistles, 35), ("pig", snorts, 25)):
        for _ in range(people):
            word = f"{habit.__name__} {rng.random()}"
            yield from (Utterance(take, kind, word, "") for take in islice(habit(rng), 2))


def scenes(utterances: list[Utterance], rng: np.random.Generator) -> Iterator[Scene]:
    """One scene around each utterance; some get a neighbour, talk behind them, or the slap of a card."""
    talk = [each for each in utterances if each.kind == TALK]
    sentences = [each for each in talk if len(each.samples) > RATE]
    last_cards = [each for each in utterances if each.kind == LAST_CARD]
    knocks = [each.samples for each in utterances if each.kind == QUIET]
    for main in utterances:
        row = [main]
        if len(main.samples) < 2 * RATE and main.kind != QUIET and rng.random() < 0.2:
            pool = (last_cards, talk, utterances)[rng.integers(3)]
            row.insert(rng.integers(2), pool[rng.integers(len(pool))])
        # Talk gets talk behind it too, or two voices at once would mean a call.
        is_overheard = main.kind not in (QUIET, NOISE) and rng.random() < (0.25 if main.word else 0.12)
        behind = sentences[rng.integers(len(sentences))] if is_overheard else None
        slaps = [
            room.knock(rng) if rng.random() < 0.5 else knocks[rng.integers(len(knocks))]
            for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))
        ]
        yield _stage(row, behind, slaps, rng)
    for _ in range(len(utterances) // 25):
        yield _stage([Utterance(room.knock(rng), QUIET, "", "")], None, [room.knock(rng)][: rng.integers(2)], rng)
        yield _stage([Utterance(rattle(knocks, rng), QUIET, "", "")], None, [], rng)


def _stage(row: list[Utterance], behind: Utterance | None, slaps: list[Samples], rng: np.random.Generator) -> Scene:
    lead, tail = (int(rng.uniform(0, 0.8) * RATE) if behind else 0 for _ in range(2))
    placed, end = [], lead + _margin(rng)
    for utterance in row:
        sound = delivered(utterance, rng)[: 4 * RATE]
        placed.append((utterance, end, sound))
        end += len(sound) + int(rng.uniform(0, 0.4) * RATE)
    length = (placed[-1][1] + len(placed[-1][2]) + tail + _margin(rng)) // FRAME * FRAME + FRAME
    length = min(length, MAX_FRAMES * FRAME)
    if behind:
        sound = delivered(behind, rng) * some_gain(rng, -12, -2)
        placed.append((replace(behind, word="", speaker=""), int(rng.integers(length // 6)), sound))
    tracks = np.array([laid_at(sound, start, length) for _, start, sound in placed])
    mix = tracks.sum(axis=0)
    for slap in slaps:
        mix += laid_at(slap / loudness(slap) * some_gain(rng, -18, 4), int(rng.integers(length)), length)
    noise_gain = some_gain(rng, -28, -8) if rng.random() < 0.65 else some_gain(rng, -60, -28)
    powers = np.array(
        [frame_powers(track, FRAME) * (part.kind != QUIET) for track, (part, *_) in zip(tracks, placed, strict=True)]
    )
    owners = powers.argmax(axis=0).astype(np.int8)
    if behind:
        owners[powers[0] > 0.03] = 0  # a call counts even where the talk is louder
    owners[powers.max(axis=0) < max(10**-2.2, noise_gain**2 / 2)] = UNCLEAR
    owners[powers.max(axis=0) < 1e-4] = NOBODY
    parts = [(part.kind, part.word, part.speaker) for part, *_ in placed]
    return Scene(recorded(mix, noise_gain, rng), parts, owners)


def delivered(utterance: Utterance, rng: np.random.Generator) -> Samples:
    wide = utterance.kind in (QUIET, NOISE) or not utterance.speaker
    sound = resample(utterance.samples, round(RATE * np.exp(rng.normal(0, 0.12 if wide else 0.04)), -2))
    if (utterance.speaker or utterance.kind == ANY_CALL) and utterance.kind != NOISE and rng.random() < 0.1:
        sound = whispered(sound, rng)
    elif utterance.kind != QUIET and rng.random() < (0.08 if utterance.kind == TALK else 0.25):
        sound = roughened(sound, rng)
    if len(sound) > RATE // 2 and utterance.kind != QUIET and rng.random() < 0.08:
        cut = int(len(sound) * rng.uniform(0.1, 0.35))
        sound = sound[cut:] if rng.random() < 0.5 else sound[:-cut]
    swell = np.interp(np.linspace(0, 3, len(sound)), range(4), 10 ** (rng.normal(0, 3, 4) / 20))
    sound = (sound * swell).astype(np.float32)
    return sound / loudness(sound) * some_gain(rng, -3, 3)


def recorded(mix: Samples, noise_gain: float, rng: np.random.Generator) -> Samples:
    if rng.random() < 0.6:
        mix = echoed(mix, rng, rng.uniform(0.15, 0.7), rng.uniform(-2, 12))
    mix = mix + hiss(len(mix), rng, rng.uniform(-6, 0)) * noise_gain
    if rng.random() < 0.1:
        mix += room.hum(len(mix), rng) * noise_gain
    gains = rng.normal(0, 4, 7)
    gains[0] -= rng.uniform(0, 15)
    gains[-2:] -= 40 * (rng.random() < 0.12)
    mix = filtered(mix, [60, 250, 600, 1500, 3400, 4500, 8000], gains)
    if rng.random() < 0.2:
        mix = clipped(mix, rng.uniform(1.5, 16))
    return (0.5 * mix / np.abs(mix).max()).astype(np.float32)


def laid_at(sound: Samples, start: int, length: int) -> Samples:
    return np.pad(sound, (start, length))[:length]


def _margin(rng: np.random.Generator) -> int:
    return int(
        RATE * rng.choice([rng.uniform(0, 0.1), rng.uniform(0.1, 0.3), rng.uniform(0.2, 0.8)], p=[0.15, 0.65, 0.2])
    )


def some_gain(rng: np.random.Generator, low_db: float, high_db: float) -> float:
    return 10 ** (rng.uniform(low_db, high_db) / 20)
