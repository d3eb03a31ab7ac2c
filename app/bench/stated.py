"""Whether the ears' probabilities come true as often as they say, on real sounds that nothing was fitted to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from cocotaki.app.bench.spotting import Lessons, listen
from cocotaki.audio.clips import SUFFIXES, read_clip
from cocotaki.audio.voices import Voices
from cocotaki.common.files import files_in
from cocotaki.datasets.speech.recordings import Utterance, recordings
from cocotaki.datasets.speech.trials import Trial, trial
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

Judged = tuple[Heard, str, set[str]]  # with what it was, and the calls in it

_BANDS = (0, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 1.001)
_CLIPS = 40  # of the five-year-old, in each trial


def figures(data_folder: Path, own: Lessons, others: Lessons) -> Iterator[str]:
    for name, tables in real_trials(data_folder, own, others).items():
        judged = [(heard, *each.truth(heard)) for voices, each in tables for heard in listen(voices, each.stream)]
        yield from (f"real, {name}, {line}" for line in table(judged))


def real_trials(data_folder: Path, own: Lessons, others: Lessons) -> dict[str, list[tuple[Voices, Trial]]]:
    """Calls among a five-year-old's talk and song, and sneezes."""
    rng, paths = np.random.default_rng(0), files_in(data_folder / "five-year-old", SUFFIXES)
    sneezes = [replace(each, kind=NOISE) for each in recordings(data_folder, "household", trained_on=False)]

    def heard_by(lesson: list[Utterance], calls: list[Utterance]) -> tuple[Voices, Trial]:
        talk = [read_clip(paths[index]) for index in rng.choice(len(paths), _CLIPS, replace=False)]
        sounds = [*calls, *sneezes, *(Utterance(each, TALK, "", "") for each in talk)]
        return Voices.from_takes((each.word, each.speaker, each.samples) for each in lesson), trial(sounds, talk, rng)

    own = list(own)
    return {
        "own takes": [heard_by(*each) for each in own],
        "another's takes": [heard_by(*each) for each in others],
        "no teaching": [heard_by([], calls) for _, calls in own],
    }


def table(judged: list[Judged]) -> Iterator[str]:
    named = [(heard, name, was) for heard, was, _ in judged for name in heard.present]
    yield "calls: " + _bands((heard.calls.get(name, 0), name == was) for heard, name, was in named)
    yield "present: " + _bands((p, call in calls) for heard, _, calls in judged for call, p in heard.present.items())
    for kind in (TALK, NOISE):
        odds = np.array([surest_call(heard) for heard, was, _ in judged if was == kind])
        yield f"{kind} taken for a call: of {len(odds)}, over 50% {np.sum(odds > 0.5)}, over 90% {np.sum(odds > 0.9)}"


def surest_call(heard: Heard) -> float:
    return max((max(heard.calls.get(call, 0), chance) for call, chance in heard.present.items()), default=0)


def _bands(answers: Iterable[tuple[float, bool]]) -> str:
    chances, truths = np.array(list(answers)).T
    bands = ((low <= chances) & (chances < high) for low, high in pairwise(_BANDS))
    return ", ".join(
        f"{100 * chances[band].mean():.3g}% came true in {truths[band].sum():.0f} of {band.sum()}"
        for band in bands
        if band.any()
    )
