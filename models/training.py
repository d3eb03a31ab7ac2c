"""What the card and hand trainers share: a pool of fresh examples, the loop, the export and the command."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor, nn

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.cards.scenes import Framing, Scene, SceneMaker

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
POOL_BYTES = 12e9 if ON_GPU else 3e8
CHUNK = 64
REPORT_SECONDS = 30
Example = Sequence[np.ndarray]
Cutter = Callable[[Scene, Generator], list[Example]]


class Examples(torch.utils.data.IterableDataset):
    def __init__(self, data: Path, framing: Framing, cut: Cutter, seed: int) -> None:
        cv2.setNumThreads(0)  # the workers fill the cores
        self._real, self._framing, self._cut, self._seed = RealParts.load(data), framing, cut, seed

    def __iter__(self) -> Iterator[Example]:
        maker = SceneMaker(1000 * self._seed + torch.utils.data.get_worker_info().id, self._framing, self._real)
        while True:
            yield from self._cut(maker.scene(), maker.rng)


class Pool:
    """The latest examples. A GPU learns far faster than scenes can be drawn, so each is used several times."""

    def __init__(self, examples: Examples, workers: int) -> None:
        chunks = iter(torch.utils.data.DataLoader(examples, CHUNK, num_workers=workers))
        first = next(chunks)
        self._room = CHUNK * int(POOL_BYTES / sum(column.nbytes for column in first))
        self._columns = [torch.empty(self._room, *c.shape[1:], dtype=c.dtype, device=DEVICE) for c in first]
        self.drawn, self._open = 0, True
        self._add(first)
        self._filler = threading.Thread(target=self._fill, args=(chunks,), daemon=True)
        self._filler.start()

    def sample(self, count: int) -> list[Tensor]:
        while self.drawn < (30 * count if ON_GPU else count) and self._filler.is_alive():
            time.sleep(0.1)
        if not self._filler.is_alive():
            raise RuntimeError("drawing scenes failed; the error is above")
        chosen = torch.randint(min(self.drawn, self._room), (count,), device=DEVICE)
        return [column[chosen] for column in self._columns]

    def close(self) -> None:
        self._open = False
        self._filler.join()

    def _fill(self, chunks: Iterator[list[Tensor]]) -> None:
        while self._open:
            self._add(next(chunks))

    def _add(self, chunk: list[Tensor]) -> None:
        start = self.drawn % self._room
        for column, part in zip(self._columns, chunk, strict=True):
            column[start : start + CHUNK] = part
        self.drawn += CHUNK


@dataclass(frozen=True)
class Run:
    """What a trainer's command line asks for."""

    pool: Pool
    rng: Generator
    start: Path | None  # an exported model to go on from
    target: Path
    batch: int
    minutes: float
    rate: float

    def sample(self) -> list[Tensor]:
        return self.pool.sample(self.batch)


def relit(pictures: Tensor) -> Tensor:
    """Pictures from 0 to 255, with the colours last, as another lamp and camera would have shown them."""

    def factor(spread: float, channels: int = 1) -> Tensor:
        return (spread * torch.randn(len(pictures), 1, 1, channels, device=pictures.device)).exp()

    light = pictures.float() / 255
    grey = light.mean(3, keepdim=True)
    light = (grey + (light - grey) * factor(0.25)) * (factor(0.06, 3) * factor(0.12))
    return 255 * light.clamp(0, 1) ** factor(0.18)


def quick_floats() -> torch.autocast:
    """16-bit arithmetic where the processor has it, which about doubles the speed of training."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=ON_GPU or torch.cpu._is_avx512_bf16_supported())


def fit(net: nn.Module, run: Run, losses: Callable[[], dict[str, Tensor]]) -> None:
    """Lessen the sum of `losses` for the run's minutes, and leave the network on the CPU."""
    torch.backends.cudnn.benchmark = True
    weights = [weight for weight in net.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": 0.02},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=ON_GPU)
    recent: defaultdict[str, list[Tensor]] = defaultdict(list)
    began, step, reports = time.monotonic(), 0, 1
    while (progress := (time.monotonic() - began) / (60 * run.minutes)) < 1:
        for group in optimiser.param_groups:
            # The rate rises slowly, while the pool is still small.
            group["lr"] = run.rate * min(progress * 8 + 0.01, 1.01 - progress)
        parts = losses()
        optimiser.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(weights, 10)
        optimiser.step()
        step += 1
        for name, part in parts.items():
            recent[name].append(part.detach())
        if time.monotonic() - began > reports * REPORT_SECONDS:
            means = ", ".join(f"{name} {torch.stack(values).mean():.3f}" for name, values in recent.items())
            print(f"{progress:.0%}, step {step}, {run.pool.drawn} examples: {means}", flush=True)
            recent.clear()
            reports += 1
    run.pool.close()
    net.cpu().eval().to(memory_format=torch.contiguous_format)


def export(net: nn.Module, target: Path, name: str, sample: Tensor, free_axes: dict[int, str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        net, (sample,), target, input_names=[name], dynamic_axes={name: free_axes}, opset_version=17, dynamo=False
    )


def main(
    name: str, train: Callable[[Run], None], framing: Framing, cut: Cutter, rate: float, batch: int, seed: int
) -> None:
    """The trainers' command line. The last three arguments are this model's defaults."""

    def command(
        data: Path,
        minutes: float = 8,
        run: Path = Path("runs"),
        start: Path | None = None,
        rate: float = rate,
        batch: int = batch,
        workers: int = 1,
        seed: int = seed,
    ) -> None:
        """Train, from START (an exported model) if given, and write the model into the folder RUN."""
        pool = Pool(Examples(data, framing, cut, seed), workers)
        train(Run(pool, np.random.default_rng(seed), start, run / f"{name}.onnx", batch, minutes, rate))

    typer.run(command)
