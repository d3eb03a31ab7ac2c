"""Training on sound that other processes are still staging, for a given time."""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from cocotaki.models import FOLDER

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CHECKPOINTS = 5

Parts = list[NDArray]


def options_of(description: str | None, *paths: str, minutes: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for name in paths:
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=minutes)
    parser.add_argument("--out", type=Path, default=FOLDER)
    return parser.parse_args()


@contextmanager
def staging(stage: Callable[[int], Parts], most: int) -> Iterator[list[Parts]]:
    """A list that grows in the background, since staging takes as long as training."""
    ready: list[Parts] = []
    with multiprocessing.Pool(max(1, (os.cpu_count() or 1) - 1)) as pool:
        for job in [pool.apply_async(stage, (seed,), callback=ready.append) for seed in range(most)][:40]:
            job.get()
        yield ready


def drawn(ready: list[Parts], count: int, columns: list[int], rng: np.random.Generator) -> list[torch.Tensor]:
    some = [ready[index] for index in rng.integers(len(ready), size=count)]
    return [torch.stack([torch.as_tensor(parts[column], device=DEVICE) for parts in some]) for column in columns]


def checkpoints(rates: dict[nn.Module, float], losses: Callable[[], torch.Tensor], minutes: float) -> Iterator[int]:
    """Trains each network at its own peak rate, and stops at each checkpoint.

    The rates follow the processor's clock, so a run of any length ends annealed, however busy the machine is.
    """
    torch.backends.cuda.matmul.allow_tf32 = True
    groups = [{"params": network.parameters()} for network in rates]
    optimiser, started = torch.optim.AdamW(groups, weight_decay=0.1, fused=True), time.thread_time()
    for checkpoint in range(1, CHECKPOINTS + 1):
        seen: list[torch.Tensor] = []
        for network in rates:
            network.train()
        while (progress := (time.thread_time() - started) / (60 * minutes)) < checkpoint / CHECKPOINTS or not seen:
            optimiser.zero_grad()
            loss = losses()
            loss.sum().backward()
            for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
                group["lr"] = rate * float(np.interp(progress, [0, 0.1, 0.4, 1], [0.02, 1, 1, 0]))
                nn.utils.clip_grad_norm_(group["params"], 0.5)
            optimiser.step()
            seen.append(loss.detach())
        print(f"{len(seen)} steps, losses {torch.stack(seen).mean(dim=0).cpu().numpy().round(4)}", flush=True)
        yield checkpoint


def export(network: nn.Module, inputs: dict[str, torch.Tensor], free: dict[str, list[int]], path: Path) -> None:
    """`free` names the axes that may have any length, of the inputs and of the "output"."""
    torch.onnx.export(
        deepcopy(network).cpu().eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["output"],
        dynamic_axes={name: {axis: f"{name}_{axis}" for axis in axes} for name, axes in free.items()},
        opset_version=17,
        dynamo=False,
    )
