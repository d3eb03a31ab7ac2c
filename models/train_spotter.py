"""Train `hearing-marker.onnx` and `hearing-matcher.onnx` on the frozen encoder. hearing.md gives the whole recipe.

python -m cocotaki.models.train_spotter READINGS.npz DATA_FOLDER [--minutes M] [--families N]
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.queues import Queue
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from cocotaki.datasets.speech.families import HABITS, TAUGHT_TAKES, Population
from cocotaki.datasets.speech.mixtures import LENGTHS, LONGEST_TAKE, MIXTURES, UNSURE, Evening, evening
from cocotaki.models import FOLDER
from cocotaki.models.export_hearing_encoder import Encoder, export
from cocotaki.models.spotter import DEEP, GIST, PLAIN, Marker, Matcher, likenesses

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
FAMILIES_A_STEP, MIXTURES_A_STEP = 12, 14
PEAK_RATE = 2e-3


@dataclass
class Encoded:
    """An `Evening` as Whisper's layers."""

    takes: torch.Tensor
    rows: torch.Tensor
    mixtures: list[torch.Tensor]
    labels: list[torch.Tensor]


def stage_evenings(population: Population, seed: int, queue: "Queue[Evening]") -> None:
    rng = np.random.default_rng(seed)
    while True:
        queue.put(evening(population.family(rng), population.knocks, rng))


@torch.no_grad()
def encoded(staged: Evening, encoder: Encoder) -> Encoded:
    def layers(sounds: np.ndarray) -> torch.Tensor:
        padded = functional.pad(torch.from_numpy(sounds).to(DEVICE), (120, 120))
        power = torch.fft.rfft(padded.unfold(1, 400, 160) * torch.hann_window(400, device=DEVICE)).abs() ** 2
        return torch.vmap(encoder)(power).half()

    takes = torch.empty(len(staged.takes), LONGEST_TAKE, 4, 384, dtype=torch.half, device=DEVICE)
    for length in {len(take) for take in staged.takes}:
        same = [index for index, take in enumerate(staged.takes) if len(take) == length]
        heard = layers(np.array([staged.takes[index] for index in same]))
        takes[same] = heard[:, torch.arange(LONGEST_TAKE, device=DEVICE).clamp(max=heard.shape[1] - 1)]
    return Encoded(
        takes.unflatten(0, (HABITS, TAUGHT_TAKES)),
        torch.from_numpy(staged.rows).to(DEVICE).unflatten(0, (HABITS, TAUGHT_TAKES)),
        [layers(sounds) for sounds in staged.mixtures],
        [torch.from_numpy(labels).to(DEVICE) for labels in staged.labels],
    )


def spotting_loss(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Of each frame, and of the highest, which thereby comes to mean "somewhere here". Frames are the last axis."""
    scores, is_there = scores.float(), (labels == 1).any(dim=-1)
    by_frame = functional.binary_cross_entropy_with_logits(scores, (labels == 1).float(), reduction="none")
    anywhere = functional.binary_cross_entropy_with_logits(scores.amax(dim=-1), is_there.float(), reduction="none")
    return 20 * (by_frame * (labels != UNSURE)).mean() + 10 * (anywhere * (is_there | (labels == 0).all(dim=-1))).mean()


def likeness_loss(alike: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Either kind of mark must name a call's frames by itself, before the matcher has a say."""
    is_there = (labels == 1).float()
    scores = (alike.amax(dim=-1).mean(dim=3).float() / 0.07).log_softmax(dim=2)
    return -0.3 * (scores * is_there).sum() / is_there.sum().clamp(min=1)


def losses(marker: Marker, matcher: Matcher, batch: list[Encoded], rng: np.random.Generator) -> torch.Tensor:
    length, first = rng.choice(len(LENGTHS), p=[0.15, 0.25, 0.3, 0.3]), rng.integers(MIXTURES - MIXTURES_A_STEP + 1)
    some = slice(first, first + MIXTURES_A_STEP)
    spotted, marks = marker(torch.stack([each.mixtures[length][some] for each in batch]))
    labels = torch.stack([each.labels[length][some] for each in batch]).transpose(-1, -2)
    # Calls that are left out stay in the mixtures, as calls that nobody taught.
    calls = torch.from_numpy(rng.permutation(HABITS)[: rng.choice([2, 5, 8, 10, 12])]).to(DEVICE)
    count = rng.choice([1, 2, 2, 2, 3, 3])
    first = rng.integers(TAUGHT_TAKES - count + 1)
    layers, rows = (
        torch.stack([getattr(each, name)[:, first : first + count] for each in batch])[:, calls]
        for name in ("takes", "rows")
    )
    takes = marker(layers)[1].take_along_dim(rows[..., None], dim=-2)
    # The deep marks and the gist know the training voices too well, so the matcher must often do without them.
    kept = torch.rand(len(batch), 3, device=DEVICE) < torch.tensor([1, 0.65, 0.5], device=DEVICE)
    kept = torch.cat([kept[:, [part]].expand(-1, size) for part, size in enumerate((PLAIN, DEEP, GIST))], dim=1)
    taught = labels[:, :, calls]
    return torch.stack(
        [
            spotting_loss(spotted.transpose(-1, -2), labels[:, :, HABITS:]),
            spotting_loss(matcher(marks * kept[:, None, None], takes * kept[:, None, None, None]), taught),
            *(likeness_loss(alike, taught) for alike in likenesses(marks, takes)),
        ]
    )


def train(queue: "Queue[Evening]", minutes: float, families: int) -> Iterator[tuple[Marker, Matcher]]:
    """New families arrive all the while, and replace the oldest. It gives the networks after each tenth of the time."""
    torch.manual_seed(0)
    rng, encoder = np.random.default_rng(0), Encoder().eval().to(DEVICE)
    pool = [encoded(queue.get(), encoder) for _ in range(min(families, FAMILIES_A_STEP))]
    frames = torch.cat([each.mixtures[1].flatten(0, 1) for each in pool]).float()
    marker, matcher = Marker(frames.mean(dim=0), frames.std(dim=0)).to(DEVICE), Matcher().to(DEVICE)
    weights = [*marker.parameters(), *matcher.parameters()]
    optimiser = torch.optim.AdamW(weights, weight_decay=0.1, fused=True)
    started, arrived = time.monotonic(), len(pool)
    for tenth in range(1, 11):
        seen: list[torch.Tensor] = []
        while (progress := (time.monotonic() - started) / (60 * minutes)) < tenth / 10 or not seen:
            if not queue.empty():
                pool, arrived = [*pool, encoded(queue.get(), encoder)][-families:], arrived + 1
            optimiser.param_groups[0]["lr"] = PEAK_RATE * np.interp(progress, [0, 0.1, 0.4, 1], [0.02, 1, 1, 0])
            batch = [pool[index] for index in rng.permutation(len(pool))[:FAMILIES_A_STEP]]
            with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
                loss = losses(marker, matcher, batch, rng)
            optimiser.zero_grad()
            loss.sum().backward()
            torch.nn.utils.clip_grad_norm_(weights, 2)
            optimiser.step()
            seen.append(loss.detach())
        means = torch.stack(seen).mean(dim=0).cpu().numpy().round(3)
        print(f"{arrived} families, {len(seen)} steps: built-in, taught, plain, deep {means}", flush=True)
        yield marker, matcher


def staging(readings: Path, data_folder: Path) -> "Queue[Evening]":
    """Starts a process on every spare core, which stages evenings until training ends."""
    population = Population(readings, data_folder)
    queue: Queue[Evening] = multiprocessing.Queue(32)
    for seed in range(max(1, (os.cpu_count() or 1) - 2)):
        multiprocessing.Process(target=stage_evenings, args=(population, seed, queue), daemon=True).start()
    return queue


def save(marker: Marker, matcher: Matcher, folder: Path = FOLDER) -> None:
    names = ["layers", "spotted", "marks"]
    export(marker.cpu(), torch.rand(50, 4, 384), names, folder / "hearing-marker.onnx", exact=[])
    width = PLAIN + DEEP + GIST
    torch.onnx.export(
        matcher.cpu().eval(),
        (torch.rand(1, 1, 50, width), torch.rand(1, 5, 3, 16, width)),
        folder / "hearing-matcher.onnx",
        input_names=["marks", "takes"],
        output_names=["scores"],
        dynamic_axes={"marks": {2: "frames"}, "takes": {1: "calls", 2: "takes"}, "scores": {2: "calls", 3: "frames"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readings", type=Path)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--minutes", type=float, default=4 if DEVICE == "cuda" else 600)
    parser.add_argument("--families", type=int, default=1600 if DEVICE == "cuda" else 200, help="20 MB each")
    options = parser.parse_args()
    torch.set_float32_matmul_precision("high")
    *_, trained = train(staging(options.readings, options.data_folder), options.minutes, options.families)
    save(*trained)
