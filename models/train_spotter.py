"""Train the spotter, the matcher and the timbre's whitening on the frozen head. hearing.md gives the whole recipe.

python -m cocotaki.models.train_spotter READINGS.npz DATA_FOLDER [--minutes M] [--out FOLDER]
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from itertools import islice
from multiprocessing.pool import IMapIterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import KINDS, TELLING_FRAMES, Matrix, encode
from cocotaki.audio.hearing.spotter import WHITENING
from cocotaki.datasets.speech.families import HABITS, TAUGHT_TAKES, Population
from cocotaki.datasets.speech.mixtures import LENGTHS, UNSURE, evening
from cocotaki.models import FOLDER
from cocotaki.models.spotter import SOUND_SIZE, Matcher, Spotter

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MOST_EVENINGS = 1500  # 3 MB each
TIMBRE_EVENINGS, TIMBRE_AXES = 28, 512
EVENINGS_A_STEP = 12
PEAK_RATE = 4e-3
CHECKPOINTS = 5

# The takes' sounds and kinds, then the sounds, kinds and labels of the mixtures of each of LENGTHS.
Parts = list[NDArray]
Staged = tuple[Parts, list[Matrix]]

population_of = cache(Population)


def stage(readings: Path, data_folder: Path, seed: int) -> Staged:
    """One family's evening as the head hears it. The first ones also give Whisper's layers, for the timbre."""
    population, rng = population_of(readings, data_folder), np.random.default_rng(seed)
    staged = evening(population.family(rng), population.knocks, rng)
    takes = [encode(take)[rows] for take, rows in zip(staged.takes, staged.rows, strict=True)]
    taught = np.array([take.sounds for take in takes]), np.array([take.kinds.mean(axis=0) for take in takes])
    parts, layers = [each.reshape(HABITS, TAUGHT_TAKES, *each.shape[1:]) for each in taught], []
    for sounds, labels in staged.mixtures:
        frames = [encode(sound) for sound in sounds]
        parts += [np.array([each.sounds for each in frames]), np.array([each.kinds for each in frames]), labels]
        if seed < TIMBRE_EVENINGS:
            layers.append(np.array([each.layers for each in frames])[(labels == 1).any(axis=-1)][::3])
    return parts, layers


class Evenings:
    """Staging takes most of the time, so training draws on those that are ready while more arrive."""

    def __init__(self, first: list[Parts], coming: "IMapIterator[Staged]") -> None:
        shapes = map(torch.from_numpy, first[0])
        self._parts = [each.new_empty(MOST_EVENINGS, *each.shape, device=DEVICE) for each in shapes]
        self._coming, self.count = coming, 0
        for parts in first:
            self._add(parts)

    def batch(self, rng: np.random.Generator) -> list[torch.Tensor]:
        """The takes of some evenings, and their mixtures of one length."""
        with suppress(multiprocessing.TimeoutError, StopIteration):
            self._add(self._coming.next(timeout=0)[0])
        some = torch.randint(self.count, (EVENINGS_A_STEP,), device=DEVICE)
        first = 2 + 3 * rng.integers(len(LENGTHS))
        return [each[some] for each in self._parts[:2] + self._parts[first : first + 3]]

    def _add(self, parts: Parts) -> None:
        for stored, part in zip(self._parts, parts, strict=True):
            stored[self.count] = torch.from_numpy(part)
        self.count += 1


def spotting_loss(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Of each frame, and of the highest, which thereby comes to mean "somewhere here". Frames are the last axis."""
    is_there = (labels == 1).any(dim=-1)
    by_frame = functional.binary_cross_entropy_with_logits(scores, (labels == 1).float(), reduction="none")
    anywhere = functional.binary_cross_entropy_with_logits(scores.amax(dim=-1), is_there.float(), reduction="none")
    return 2 * (by_frame * (labels != UNSURE)).mean() + (anywhere * (is_there | (labels == 0).all(dim=-1))).mean()


def losses(spotter: Spotter, matcher: Matcher, batch: list[torch.Tensor], rng: np.random.Generator) -> torch.Tensor:
    take_sounds, take_kinds, sounds, kinds, labels = batch
    # Or the spotter would learn the few training voices by heart.
    shifted = sounds + 0.03 * torch.randn_like(sounds[:, :, :1])
    spotted = spotter(shifted.flatten(0, 1), kinds.flatten(0, 1))
    # Calls that are left out stay in the mixtures, as calls that nobody taught.
    calls = torch.randperm(HABITS, device=DEVICE)[: rng.choice([2, 5, 8, 10, 10])]
    takes = torch.randperm(TAUGHT_TAKES, device=DEVICE)[: rng.choice([1, 2, 2, 2, 3])]
    taught = (each[:, calls][:, :, takes] for each in (take_sounds, take_kinds))
    matched = torch.vmap(matcher, randomness="different")(sounds, kinds, *taught)
    built_in = spotting_loss(spotted, labels[..., HABITS:].flatten(0, 1).mT)
    return torch.stack([built_in, len(calls) / 7 * spotting_loss(matched, labels[..., calls].mT)])


def train(evenings: Evenings, minutes: float) -> Iterator[tuple[Spotter, Matcher]]:
    """Gives the networks at each checkpoint. The rate follows the clock, so a run of any length ends annealed."""
    torch.manual_seed(0)
    rng, started = np.random.default_rng(0), time.monotonic()
    spotter, matcher = Spotter().to(DEVICE), Matcher().to(DEVICE)
    optimiser = torch.optim.AdamW([*spotter.parameters(), *matcher.parameters()], weight_decay=0.1, fused=True)
    for checkpoint in range(1, CHECKPOINTS + 1):
        seen: list[torch.Tensor] = []
        while (progress := (time.monotonic() - started) / (60 * minutes)) < checkpoint / CHECKPOINTS or not seen:
            optimiser.param_groups[0]["lr"] = PEAK_RATE * float(np.interp(progress, [0, 0.1, 0.4, 1], [0.02, 1, 1, 0]))
            optimiser.zero_grad()
            loss = losses(spotter, matcher, evenings.batch(rng), rng)
            loss.sum().backward()
            for network in (spotter, matcher):
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
            seen.append(loss.detach())
        built_in, taught = torch.stack(seen).mean(dim=0).tolist()
        print(f"{evenings.count} evenings, {len(seen)} steps: spotter {built_in:.4f}, matcher {taught:.4f}", flush=True)
        yield spotter, matcher


def fit_timbre(layers: Matrix, folder: Path) -> None:
    """The principal axes of the sounding frames, each scaled to about the same spread."""
    variances, axes = np.linalg.eigh(np.corrcoef(layers.T))
    scaled = axes / layers.std(axis=0)[:, None] / np.sqrt(variances + 0.5)
    np.savez(folder / WHITENING.name, centre=layers.mean(axis=0), axes=scaled[:, -TIMBRE_AXES:].astype(np.float16))


def export(network: nn.Module, name: str, folder: Path) -> None:
    inputs = {"sounds": torch.rand(1, 50, SOUND_SIZE), "kinds": torch.rand(1, 50, len(KINDS))}
    axes = {name: {1: "frames"} for name in inputs} | {"scores": {1: "names", 2: "frames"}}
    if isinstance(network, Matcher):
        inputs["take_sounds"] = torch.rand(5, 3, TELLING_FRAMES, SOUND_SIZE)
        inputs["take_kinds"] = torch.rand(5, 3, len(KINDS))
        axes |= {name: {0: "names", 1: "takes"} for name in ("take_sounds", "take_kinds")}
    torch.onnx.export(
        deepcopy(network).cpu().eval(),
        tuple(inputs.values()),
        folder / f"hearing-{name}.onnx",
        input_names=list(inputs),
        output_names=["scores"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readings", type=Path)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--minutes", type=float, default=4 if DEVICE == "cuda" else 600)
    parser.add_argument("--out", type=Path, default=FOLDER)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_float32_matmul_precision("high")
    with multiprocessing.Pool(max(1, (os.cpu_count() or 1) - 1)) as pool:
        coming = pool.imap(partial(stage, options.readings, options.data_folder), range(MOST_EVENINGS))
        first = list(islice(coming, TIMBRE_EVENINGS))
        fit_timbre(np.concatenate([rows for _, layers in first for rows in layers]), options.out)
        for spotter, matcher in train(Evenings([parts for parts, _ in first], coming), options.minutes):
            export(spotter, "spotter", options.out)
            export(matcher, "matcher", options.out)


if __name__ == "__main__":
    main()
