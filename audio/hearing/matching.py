"""How much one sound is like another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import Samples
from cocotaki.audio.hearing.acoustics import in_rooms
from cocotaki.audio.hearing.encoder import KINDS, QUIET, Frames, Matrix, encode, unit, weights_of
from cocotaki.audio.hearing.energy import AUDIBLE_DB, Passage, passages_of
from cocotaki.referee.cards import NOISE

_RIDGE = 0.1
_NOISIER = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """The voiced frames of one utterance. All but `sounds` are averaged, by `weights`."""

    weights: Matrix
    sounds: Matrix
    layers: Matrix
    kinds: Matrix
    voice: Matrix

    @classmethod
    def of(cls, frames: Frames) -> "Example":
        weights = weights_of(frames.powers)
        layers, kinds, voice = (weights @ rows for rows in (frames.layers, frames.kinds, frames.voices))
        return cls(weights, frames.sounds, layers, kinds, unit(voice))


def voiced(passage: Passage, frames: Frames) -> NDArray[np.bool_]:
    """The frames that hold a voice or, if there are none, that might: a whisper is much like a sliding card."""
    quiet = np.where(passage.levels > AUDIBLE_DB, frames.kinds[:, KINDS.index(QUIET)], 1)
    return quiet < (0.5 if np.sum(quiet < 0.5) >= 2 else 0.8)


def voiced_frames(samples: Samples) -> Frames | None:
    """All the voice in a clip; None if there is none."""
    parts = []
    for passage in passages_of(samples):
        frames = encode(passage.samples)
        parts.append(frames[voiced(passage, frames)])
    return Frames.join(parts) if sum(map(len, parts)) >= 2 else None


def example_of(samples: Samples) -> Example | None:
    frames = voiced_frames(samples)
    return Example.of(frames) if frames else None


def examples_of(take: Samples) -> tuple[Example, ...]:
    """A take as it was recorded, then as other rooms would have it. There are none if it holds no voice."""
    example = example_of(take)
    if example is None:
        return ()
    # A whispered roar is much like a sneeze, and would make every sneeze a roar.
    noisiest = example.kinds[KINDS.index(NOISE)] + _NOISIER
    elsewhere = filter(None, map(example_of, in_rooms(take)))
    return example, *(each for each in elsewhere if each.kinds[KINDS.index(NOISE)] < noisiest)


def likeness(one: Example, other: Example) -> float:
    """Each frame finds its nearest in the other, both ways. Order is free, so one woof is like three."""
    cosines = one.sounds @ other.sounds.T
    return float(cosines.max(axis=0) @ other.weights + cosines.max(axis=1) @ one.weights) / 2


class Contrast:
    """What tells a few groups of vectors apart: a ridge regression whose score for the right group leads by about 1."""

    def __init__(self, groups: list[list[Matrix]]) -> None:
        points = np.array([point for group in groups for point in group])
        targets = np.eye(len(groups)).repeat([len(group) for group in groups], axis=0)
        self._centre = points.mean(axis=0)
        points = points - self._centre
        kernel = points @ points.T
        ridge = _RIDGE * np.trace(kernel) / len(points) + 1e-6
        self._weights = points.T @ np.linalg.solve(kernel + ridge * np.eye(len(points)), targets - targets.mean(axis=0))

    def scores(self, point: Matrix) -> Matrix:
        return (point - self._centre) @ self._weights
