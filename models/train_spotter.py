"""Train the spotter, the matcher and the timbre's whitening on the frozen head. hearing.md gives the whole recipe.

python -m cocotaki.models.train_spotter READINGS.npz DATA_FOLDER CACHE_FOLDER
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from cocotaki.audio import Samples
from cocotaki.audio.hearing.encoder import KINDS, TELLING_FRAMES, encode
from cocotaki.audio.hearing.timbre import WHITENING
from cocotaki.datasets.speech.families import HABITS, TAUGHT_TAKES, Population
from cocotaki.datasets.speech.mixtures import LENGTHS, UNSURE, Labels, evening
from cocotaki.models import FOLDER
from cocotaki.models.spotter import SOUND_SIZE, Matcher, Spotter

EVENINGS = 41
TIMBRE_EVENINGS, TIMBRE_AXES = 21, 512
SPOTTER_STEPS, MATCHER_STEPS = 1000, 1500


class Mixtures(NamedTuple):
    """Of one length, shaped (mixture, frame, value)."""

    sounds: torch.Tensor
    kinds: torch.Tensor
    labels: torch.Tensor


class Table(NamedTuple):
    take_sounds: torch.Tensor
    take_kinds: torch.Tensor
    mixtures: list[Mixtures]


def heard(sounds: Samples, labels: Labels) -> Mixtures:
    frames = [encode(sound) for sound in sounds]
    rows = ([each.sounds for each in frames], [each.kinds for each in frames], labels)
    return Mixtures(*(torch.from_numpy(np.array(each)) for each in rows))


def stage_table(population: Population, rng: np.random.Generator) -> Table:
    staged = evening(population.family(rng), population.knocks, rng)
    takes = [encode(take)[rows] for take, rows in zip(staged.takes, staged.rows, strict=True)]
    sounds, kinds = np.array([take.sounds for take in takes]), np.array([take.kinds.mean(axis=0) for take in takes])
    return Table(
        torch.from_numpy(sounds).unflatten(0, (HABITS, TAUGHT_TAKES)),
        torch.from_numpy(kinds).unflatten(0, (HABITS, TAUGHT_TAKES)),
        [heard(*each) for each in staged.mixtures],
    )


def tables_of(population: Population, folder: Path) -> Iterator[Table]:
    """Staging takes most of the time, so it goes on where it was stopped."""
    for index in range(EVENINGS):
        if not (path := folder / f"{index}.pickle").exists():
            path.write_bytes(pickle.dumps(stage_table(population, np.random.default_rng(index))))
        yield pickle.loads(path.read_bytes())


def spotting_loss(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Of each frame, and of the highest, which thereby comes to mean "somewhere here". Frames are the last axis."""
    is_there = (labels == 1).any(dim=-1)
    by_frame = functional.binary_cross_entropy_with_logits(scores, (labels == 1).float(), reduction="none")
    anywhere = functional.binary_cross_entropy_with_logits(scores.amax(dim=-1), is_there.float(), reduction="none")
    return 2 * (by_frame * (labels != UNSURE)).mean() + (anywhere * (is_there | (labels == 0).all(dim=-1))).mean()


def fit(network: nn.Module, loss: Callable[[], torch.Tensor], steps: int, peak_rate: float) -> nn.Module:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak_rate, total_steps=steps, pct_start=0.1)
    seen = []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        (error := loss()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()
        schedule.step()
        seen.append(error.item())
        if step % 250 == 0:
            print(f"step {step}: {np.mean(seen[-250:]):.4f}", flush=True)
    return network.eval()


def train_spotter(mixtures: list[Mixtures], steps: int = SPOTTER_STEPS) -> nn.Module:
    spotter, rng = Spotter(), np.random.default_rng(0)
    groups = ([each for each in mixtures if each.sounds.shape[1] == length] for length in LENGTHS)
    pools = [Mixtures(*map(torch.cat, zip(*group, strict=True))) for group in groups]

    def loss_of(pool: Mixtures) -> torch.Tensor:
        some = rng.integers(len(pool.sounds), size=500 // pool.sounds.shape[1])
        # Or it would learn the few training voices by heart.
        sounds = pool.sounds[some] + 0.03 * torch.randn(len(some), 1, SOUND_SIZE)
        return len(some) * spotting_loss(spotter(sounds, pool.kinds[some]), pool.labels[some, :, HABITS:].mT)

    return fit(spotter, lambda: sum(map(loss_of, pools)) / 40, steps, 4e-3)


def train_matcher(tables: list[Table], steps: int = MATCHER_STEPS) -> nn.Module:
    matcher, rng = Matcher(), np.random.default_rng(0)

    def loss_of(table: Table) -> torch.Tensor:
        pool = table.mixtures[rng.integers(len(LENGTHS))]
        some = rng.permutation(len(pool.sounds))[: 330 // pool.sounds.shape[1]]
        # Calls that are left out stay in the mixtures, as calls that nobody taught.
        calls = rng.permutation(HABITS)[: rng.choice([2, 5, 8, 10, 10])]
        takes = np.ix_(calls, rng.permutation(TAUGHT_TAKES)[: rng.choice([1, 2, 2, 2, 3])])
        scores = matcher(pool.sounds[some], pool.kinds[some], table.take_sounds[takes], table.take_kinds[takes])
        return len(calls) * spotting_loss(scores, pool.labels[some][..., calls].mT)

    return fit(matcher, lambda: sum(loss_of(tables[i]) for i in rng.integers(len(tables), size=3)) / 20, steps, 6e-3)


def fit_timbre(population: Population) -> None:
    """The principal axes of the sounding frames, each scaled to about the same spread."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(TIMBRE_EVENINGS):
        for sounds, labels in evening(population.family(rng), population.knocks, rng).mixtures:
            rows.append(np.array([encode(sound).layers for sound in sounds])[(labels == 1).any(axis=-1)][::3])
    layers = np.concatenate(rows)
    variances, axes = np.linalg.eigh(np.corrcoef(layers.T))
    scaled = axes / layers.std(axis=0)[:, None] / np.sqrt(variances + 0.5)
    np.savez(WHITENING, centre=layers.mean(axis=0), axes=scaled[:, -TIMBRE_AXES:].astype(np.float16))


def export(network: nn.Module, name: str, folder: Path = FOLDER) -> None:
    inputs = {"sounds": torch.rand(1, 50, SOUND_SIZE), "kinds": torch.rand(1, 50, len(KINDS))}
    axes = {name: {1: "frames"} for name in inputs} | {"scores": {1: "names", 2: "frames"}}
    if isinstance(network, Matcher):
        inputs["take_sounds"] = torch.rand(5, 3, TELLING_FRAMES, SOUND_SIZE)
        inputs["take_kinds"] = torch.rand(5, 3, len(KINDS))
        axes |= {name: {0: "names", 1: "takes"} for name in ("take_sounds", "take_kinds")}
    torch.onnx.export(
        network,
        tuple(inputs.values()),
        folder / f"hearing-{name}.onnx",
        input_names=list(inputs),
        output_names=["scores"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    readings, data_folder, cache_folder = map(Path, sys.argv[1:4])
    cache_folder.mkdir(exist_ok=True)
    everyone = Population(readings, data_folder)
    evenings = list(tables_of(everyone, cache_folder))
    fit_timbre(everyone)
    export(train_matcher(evenings), "matcher")
    export(train_spotter([mixtures for table in evenings for mixtures in table.mixtures]), "spotter")
