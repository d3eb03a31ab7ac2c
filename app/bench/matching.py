"""The table of ways to match a call in models/hearing.md.

python -m cocotaki.app.bench.matching DATA_FOLDER
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from cocotaki.app.bench.hearing import CONDITIONS, folds, strangers
from cocotaki.audio.hearing.encoder import Frames, Matrix, unit
from cocotaki.audio.hearing.lexicon import Lexicon
from cocotaki.audio.hearing.matching import Contrast, Example, likeness, voiced_frames
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.recordings import Utterance, recordings

TALK_LET_THROUGH = 0.02

# Given the takes of a table, it scores a sound against each call, in alphabetical order.
Scorer = Callable[[Frames], Matrix]


def _layer(frames: Frames, number: int) -> Matrix:
    return np.split(frames.layers, 4, axis=1)[number - 1]


def _pooled(number: int, one: Frames, other: Frames) -> float:
    return float(unit(_layer(one, number).mean(axis=0)) @ unit(_layer(other, number).mean(axis=0)))


def _aligned(one: Frames, other: Frames) -> float:
    """Dynamic time warping on layer 3: the mean cosine along the best path."""
    costs = 1 - unit(_layer(one, 3)) @ unit(_layer(other, 3)).T
    totals = np.cumsum(costs[0]) + costs[0, 0]
    for line in costs[1:]:
        entered = np.minimum(totals + line, np.append(np.inf, totals[:-1]) + 2 * line)
        totals = np.minimum.accumulate(entered - line.cumsum()) + line.cumsum()
    return 1 - float(totals[-1]) / sum(costs.shape)


def _nearest_frames(one: Frames, other: Frames) -> float:
    return likeness(Example.of(one), Example.of(other))


def _by_nearest_take(closeness: Callable[[Frames, Frames], float], voices: Voices) -> Scorer:
    takes = [
        [voiced_frames(take.samples) for take in voices.takes if take.call == call] for call in sorted(voices.calls)
    ]
    return lambda frames: np.array([max(closeness(frames, take) for take in group if take) for group in takes])


def _by_contrast(voices: Voices) -> Scorer:
    groups = [[take for take in voices.takes if take.call == call] for call in sorted(voices.calls)]
    contrast = Contrast([[each.layers for take in group for each in take.examples] for group in groups])
    return lambda frames: contrast.scores(Example.of(frames).layers)


def _as_shipped(voices: Voices) -> Scorer:
    lexicon = Lexicon(voices)

    def scores(frames: Frames) -> Matrix:
        odds = lexicon.odds(Example.of(frames))
        return np.array([odds.get(call, 0) for call in sorted(voices.calls)])

    return scores


WAYS: dict[str, Callable[[Voices], Scorer]] = {
    "layer 3, pooled": partial(_by_nearest_take, partial(_pooled, 3)),
    "layer 4, pooled": partial(_by_nearest_take, partial(_pooled, 4)),
    "layer 3, time-aligned": partial(_by_nearest_take, _aligned),
    "trained head, nearest frames": partial(_by_nearest_take, _nearest_frames),
    "all layers, pooled, ridge regression": _by_contrast,
    "shipped": _as_shipped,
}


def _heard(sounds: list[Utterance], condition: str) -> list[tuple[str, Frames]]:
    rng = np.random.default_rng(0)
    heard = ((sound.word, voiced_frames(CONDITIONS[condition](sound.samples, rng))) for sound in sounds)
    return [(word, frames) for word, frames in heard if frames]


def table(data_folder: Path) -> Iterator[str]:
    calls, words, children = (
        recordings(data_folder, name, trained_on=False) for name in ("calls", "words", "children")
    )
    trials = {
        "calls, clean": (folds(calls), "clean"),
        "calls, room": (folds(calls), "room"),
        "the other's calls, room": (strangers(calls), "room"),
        "words, room": (folds(words), "room"),
    }
    talk = {condition: _heard(children, condition) for condition in CONDITIONS}
    rows: dict[str, list[str]] = {way: [] for way in WAYS}
    for lessons, condition in trials.values():
        tables = [
            (Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson), _heard(rest, condition))
            for lesson, rest in lessons
        ]
        for way, fit in WAYS.items():
            right_scores, talk_scores, total = [], [], 0
            for voices, heard in tables:
                scorer, names = fit(voices), sorted(voices.calls)
                scored = [(word, scorer(frames)) for word, frames in heard]
                right_scores += [scores.max() for word, scores in scored if names[scores.argmax()] == word]
                talk_scores += [scorer(frames).max() for _, frames in talk[condition]]
                total += len(heard)
            kept = np.sum(right_scores > np.quantile(talk_scores, 1 - TALK_LET_THROUGH))
            rows[way].append(f"{len(right_scores) / total:.1%} / {kept / total:.1%}")
    yield f"| way | {' | '.join(trials)} |"
    yield "| --- " * (len(trials) + 1) + "|"
    yield from (f"| {way} | {' | '.join(cells)} |" for way, cells in rows.items())


if __name__ == "__main__":
    print(*table(Path(sys.argv[1])), sep="\n")
