"""Train the network that moves a rough box onto a card's true corners, and export it. See detector.md."""

import math
import time
from contextlib import nullcontext
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import nn

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.cards.scenes import Scene, SceneMaker
from cocotaki.datasets.drawing.paint import rectangle
from cocotaki.models.backbone import pretrained_stages, quick_floats
from cocotaki.models.crop import CROP_CARD, CROP_SIZE, crop_around
from cocotaki.models.resume import load_exported

BATCH = 32
Example = tuple[np.ndarray, np.ndarray, float]  # crop, pixels from the rough to the true corners, is it uncovered


class Refiner(nn.Module):
    """Takes BGR crops as bytes; gives eight corner offsets in pixels and the logit of "an uncovered card"."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = pretrained_stages()
        self.stages[-1] = self.stages[-1][:1]
        cells = 48 * (CROP_SIZE[0] // 16) * (CROP_SIZE[1] // 16)
        self.head = nn.Sequential(
            nn.Conv2d(256, 48, 1), nn.BatchNorm2d(48), nn.ReLU(), nn.Flatten(), nn.Linear(cells, 256), nn.SiLU()
        )
        self.out = nn.Linear(256, 9)

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        with quick_floats() if self.training else nullcontext():
            features = self.stages(crops.flip(3).permute(0, 3, 1, 2).float() / 255)
        return 3 * self.out(self.head(features.float()))


def upright(corners: np.ndarray, rng: Generator) -> np.ndarray:
    """The same corners clockwise, starting with a short side, at either end."""
    if cv2.contourArea(corners, oriented=True) < 0:
        corners = corners[::-1]
    wide = np.linalg.norm(corners[1] - corners[0]) > np.linalg.norm(corners[3] - corners[0])
    return np.roll(corners, int(wide) + 2 * rng.integers(2), axis=0)


def roughen(corners: np.ndarray, rng: Generator) -> np.ndarray:
    """A guess at the corners as the detector gives it (a rectangle, well off) or as a first refinement does."""
    across = (corners[1] - corners[0] + corners[2] - corners[3]) / 2
    down = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
    width, height = float(np.linalg.norm(across)), float(np.linalg.norm(down))
    if rng.random() < 0.35:
        return (corners + rng.normal(0, rng.uniform(0.005, 0.03), (4, 2)) * height).astype(np.float32)
    error = rng.uniform(0.3, 1.3)
    scale = np.exp(rng.normal(0, 0.05 * error) + rng.normal(0, 0.06 * error, 2))
    degrees = math.degrees(math.atan2(-down[0], down[1])) + rng.normal(0, 9 * error)
    centre = corners.mean(0) + rng.normal(0, 0.04 * error, 2) * height
    return rectangle(centre, width * scale[0], height * scale[1], degrees)


def examples(scene: Scene, rng: Generator) -> list[Example]:
    found: list[Example] = []
    for corners in np.repeat(scene.cards, 3, axis=0):
        true = upright(corners, rng)
        crop, warp = crop_around(scene.picture, roughen(true, rng))
        found.append((crop, cv2.perspectiveTransform(true[None], warp)[0] - CROP_CARD, 1))
    # The last things laid are the hardest to refuse: they are barely covered.
    wrong = [roughen(upright(corners, rng), rng) for corners in scene.others[-4:] if rng.random() < 0.6]
    if rng.random() < 0.6:
        height = rng.uniform(25, 130)
        wrong.append(rectangle(rng.uniform(30, 160, 2), height * 0.66, height, rng.uniform(0, 180)))
    for rough in wrong:
        overlaps = [cv2.intersectConvexConvex(rough, card)[0] / cv2.contourArea(rough) for card in scene.cards]
        sizes = [cv2.contourArea(card) / cv2.contourArea(rough) for card in scene.cards]
        if all(common / (1 + size - common) < 0.5 for common, size in zip(overlaps, sizes, strict=True)):
            found.append((crop_around(scene.picture, rough)[0], np.zeros((4, 2)), 0))
    return found


def train(
    data: Path,
    minutes: float = 30,
    run: Path = Path("runs/refiner"),
    start: Path | None = None,
    rate: float = 0.001,
    seed: int = 100,
) -> None:
    """Train, from START (a checkpoint or an exported model) if given, and write RUN/refiner.onnx."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    run.mkdir(parents=True, exist_ok=True)
    rng, maker = np.random.default_rng(seed), SceneMaker(seed, 192, RealParts.load(data))
    net = Refiner().to(memory_format=torch.channels_last)
    if start and start.suffix == ".onnx":
        sample = [example[0] for _ in range(60) for example in examples(maker.scene(), rng)]
        load_exported(net, start, torch.from_numpy(np.array(sample)))
    elif start:
        net.load_state_dict(torch.load(start))
    net.stages[:2].requires_grad_(False)
    optimiser = torch.optim.AdamW([p for p in net.parameters() if p.requires_grad], weight_decay=0.01)
    pool: list[Example] = []
    began, step, losses = time.process_time(), 0, np.zeros(2)
    while (progress := (time.process_time() - began) / (60 * minutes)) < 1:
        while len(pool) < 30 * BATCH:
            pool += examples(maker.scene(), rng)
        batch = [pool.pop(rng.integers(len(pool))) for _ in range(BATCH)]
        crops, offsets, uncovered = (torch.from_numpy(np.array(column)) for column in zip(*batch, strict=True))
        optimiser.param_groups[0]["lr"] = rate * min(progress * 30 + 0.01, 1.02 - progress)
        guess = net(crops)
        misses = nn.functional.smooth_l1_loss(guess[:, :8], offsets.flatten(1).float(), reduction="none", beta=0.3)
        corner_loss = misses[uncovered > 0].mean()
        card_loss = nn.functional.binary_cross_entropy_with_logits(guess[:, 8], uncovered.float())
        optimiser.zero_grad()
        (corner_loss + 2 * card_loss).backward()
        optimiser.step()
        step, losses = step + 1, losses + np.array([corner_loss.item(), card_loss.item()])
        if step % 200 == 0:
            print(f"{progress:.0%} step {step}: corner loss {losses[0] / 200:.2f}, card loss {losses[1] / 200:.3f}")
            losses[:] = 0
            torch.save(net.state_dict(), run / "last.pt")
    torch.save(net.state_dict(), run / "last.pt")
    export(net, run / "refiner.onnx")


def export(net: Refiner, target: Path) -> None:
    crops = torch.zeros(1, CROP_SIZE[1], CROP_SIZE[0], 3, dtype=torch.uint8)
    torch.onnx.export(
        net.eval(), (crops,), target, input_names=["crops"], dynamic_axes={"crops": {0: "count"}}, dynamo=False
    )


if __name__ == "__main__":
    typer.run(train)
