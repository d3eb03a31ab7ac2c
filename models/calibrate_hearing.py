"""Fit the weights that make the ears' odds true. It needs espeak-ng and Praat, but no torch.

python -m cocotaki.models.calibrate_hearing DATA
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed
from cocotaki.audio.hearing.calibration import (
    CALL,
    SOUNDS,
    UNKNOWN_CALL,
    WEIGHTS,
    Calibration,
    Fitted,
    Opinions,
    chances,
    fitted,
)
from cocotaki.audio.hearing.energy import Gate, frames_of
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.listener import Listener
from cocotaki.audio.played import PlayedCalls, listened_to
from cocotaki.audio.voices import Take, Voices
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import in_room, overdriven
from cocotaki.datasets.speech.strangers import strangers
from cocotaki.datasets.speech.trials import Trial, trial
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.fusion.vetoes import PLAIN
from cocotaki.referee.observations import Deaf, Heard

SEED, FAMILIES, SPOKEN_TO = 3, 18, 6
_RIDGE, _STEPS = 1.0, 30
_SPEAKS_EVERY = 6  # seconds


class Judged(NamedTuple):
    opinions: Opinions
    was: str
    calls: set[str]


def calibrate(data_folder: Path) -> None:
    rng, tables = np.random.default_rng(SEED), []
    taught: list[Judged] = []
    untaught: list[Judged] = []
    for family in islice(strangers(data_folder, rng), FAMILIES):
        voices = Voices.from_takes((take.word, take.speaker, take.samples) for take in family.lesson)
        tables.append((voices, sounds := trial(family.sounds, family.talk, rng)))
        taught += _judged(replace(voices, played=_played(family.played, rng.choice([0, 1]), rng)), sounds)
        untaught += _judged(Voices.builtin(), sounds) if family.is_english else ()
        share = rng.uniform(0.1, 1) if family.is_english else 1  # nothing else tells what other calls are
        untaught += _judged(Voices((), _played([*family.lesson, *family.played], share, rng)), sounds)
        print(f"{len(taught)} sounds at tables that have taught, {len(untaught)} at others", flush=True)
    _store(Fitted(fit(taught), fit(untaught), beside_own_voice=1.0))
    beside = [made for table in tables[:SPOKEN_TO] for chance, made in _beside_own_voice(*table, rng) if chance > PLAIN]
    print(f"beside the referee's voice, {sum(beside)} of {len(beside)} plain calls were made")
    # Laplace's rule of succession, since so few cannot show that it never errs.
    _store(replace(fitted(), beside_own_voice=round((sum(beside) + 1) / (len(beside) + 2), 3)))


def _played(takes: list[Utterance], share: float, rng: np.random.Generator) -> tuple[Take, ...]:
    """As games would have left them, if this share of the calls had come up."""
    made = {call for call in sorted({take.word for take in takes}) if rng.random() < share}
    heard = [(take.word, take.speaker, in_room(take.samples, rng)) for take in takes if take.word in made]
    return tuple(PlayedCalls(Voices.builtin(), listened_to(heard)).takes)


def fit(judged: list[Judged]) -> Calibration:
    calls = [each for each in judged if each.was in each.opinions.calls]
    calibration = Calibration(
        _regression([(each.opinions.of_kinds(), SOUNDS.index(_kind(each))) for each in judged]),
        _regression([(each.opinions.of_calls(), each.opinions.calls.index(each.was)) for each in calls]),
        presence=[],
    )
    presence = [
        (features, int(call in made))
        for opinions, _, made in judged
        for call, features in zip(opinions.calls, opinions.of_presence(calibration.whole(opinions)[1]), strict=True)
    ]
    return replace(calibration, presence=_regression(presence))


def _kind(judged: Judged) -> str:
    return judged.was if judged.was in (TALK, NOISE) else CALL if judged.was in judged.opinions.calls else UNKNOWN_CALL


def _regression(cases: list[tuple[NDArray, int]]) -> list[float]:
    """The likeliest weights, given the features of each answer and the right one. Newton's method, in short steps."""
    weights, shapes = np.zeros(cases[0][0].shape[1]), {features.shape for features, _ in cases}
    groups = [[case for case in cases if case[0].shape == shape] for shape in sorted(shapes)]
    stacks = [tuple(map(np.array, zip(*group, strict=True))) for group in groups]
    for _ in range(_STEPS):
        slope, curvature = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for features, right in stacks:
            odds = chances(features, weights)[..., None]
            apart = features - (odds * features).sum(axis=1, keepdims=True)
            slope -= apart[np.arange(len(right)), right].sum(axis=0)
            curvature += np.tensordot(odds * apart, apart, ([0, 1], [0, 1]))
        step = np.linalg.solve(curvature, slope)
        weights -= step / 2
    return weights.round(3).tolist()


def _judged(voices: Voices, sounds: Trial) -> Iterator[Judged]:
    recogniser, gate = Recogniser(voices), Gate()
    for passage in [*(each for frame in frames_of(sounds.stream) for each in gate.push(frame)), *gate.flush()]:
        for heard, _, opinions in recogniser.opinions(passage):
            if opinions:
                yield Judged(opinions, *sounds.truth(heard))


def _beside_own_voice(voices: Voices, sounds: Trial, rng: np.random.Generator) -> Iterator[tuple[float, bool]]:
    """For each sound that the referee's speech touches, the odds of its likeliest call and whether that was made."""
    listener, stream, bank = Listener(voices), sounds.stream.copy(), clip_bank()
    for at in range(2, len(stream) // RATE - _SPEAKS_EVERY, _SPEAKS_EVERY):
        said = np.concatenate([one_of(bank[TALK], rng), one_of(bank[one_of(sorted(bank), rng)], rng)])
        played = echoed(np.pad(overdriven(said, 10 ** rng.uniform(-1, 0.5)), (0, RATE // 2)), rng)
        stream[round((at + rng.uniform(0, 0.3)) * RATE) :][: len(played)] += played * rng.uniform(0.1, 0.6)
        listener.own_voice(at, said)
    reported = listener.feed(stream)
    spoken = [each for each in reported if isinstance(each, Deaf)]
    for heard in (each for each in reported if isinstance(each, Heard) and each.present):
        if any(deaf.at <= heard.until and heard.at <= deaf.until for deaf in spoken):
            call = max(heard.present, key=heard.present.__getitem__)
            yield heard.present[call], call in sounds.truth(heard)[1]


def _store(weights: Fitted) -> None:
    WEIGHTS.write_text(json.dumps(asdict(weights), indent=1) + "\n", "utf-8")
    fitted.cache_clear()


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]))
