"""Train the network that moves a rough box onto a card's true corners, and export it. See detector.md."""

import math
from contextlib import nullcontext

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from cocotaki.datasets.cards.scenes import FOR_CARDS, Scene
from cocotaki.datasets.drawing.paint import rectangle
from cocotaki.models.starting_weights import as_rgb, load_exported, pretrained_stages
from cocotaki.models.tensors import CROP_CARD, CROP_SIZE, FINGER_GRID, crop_around
from cocotaki.models.training import DEVICE, Example, Run, export, fit, main, quick_floats, relit


class Refiner(nn.Module):
    """Takes BGR crops as bytes.

    Gives eight corner offsets in pixels with the logit of "a card on top", and a grid of logits of "a finger".
    """

    def __init__(self) -> None:
        super().__init__()
        self.stages = pretrained_stages()
        self.stages[-1] = self.stages[-1][:1]
        cells = 48 * (CROP_SIZE[0] // 16) * (CROP_SIZE[1] // 16)
        self.head = nn.Sequential(
            nn.Conv2d(256, 48, 1), nn.BatchNorm2d(48), nn.ReLU(), nn.Flatten(), nn.Linear(cells, 256), nn.SiLU()
        )
        self.out = nn.Linear(256, 9)
        self.fingers = nn.Sequential(
            nn.Conv2d(256, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.Conv2d(64, 16, 1), nn.PixelShuffle(4)
        )

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        with quick_floats() if self.training else nullcontext():
            features = self.stages(as_rgb(crops))
        return 3 * self.out(self.head(features.float())), self.fingers(features.float())[:, 0]


def upright(corners: np.ndarray, rng: Generator) -> np.ndarray:
    """The same corners clockwise, starting with a short side, at either end."""
    if cv2.contourArea(corners, oriented=True) < 0:
        corners = corners[::-1]
    # A tilted camera can make a card look square, and then any side may come first.
    wide = np.linalg.norm(corners[1] - corners[0]) > np.linalg.norm(corners[3] - corners[0]) * rng.uniform(0.85, 1.15)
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


def example(scene: Scene, rough: np.ndarray, true: np.ndarray | None) -> Example:
    """The crop, where fingers show in it, pixels from the rough to the true corners, and whether it is on top."""
    crop, warp = crop_around(scene.picture, rough)
    fingers = cv2.resize(cv2.warpPerspective(scene.arms, warp, CROP_SIZE), FINGER_GRID, interpolation=cv2.INTER_AREA)
    offsets = np.zeros((4, 2)) if true is None else cv2.perspectiveTransform(true[None], warp)[0] - CROP_CARD
    return crop, fingers, offsets.ravel().astype(np.float32), np.array(true is not None, np.float32)


def examples(scene: Scene, rng: Generator) -> list[Example]:
    cards = [upright(corners, rng) for corners in np.repeat(scene.cards, 3, axis=0)]
    found = [example(scene, roughen(true, rng), true) for true in cards]
    # The last things laid are the hardest to refuse: they are barely covered.
    others = [*scene.others[-4:], *scene.others[:-4][:2]]
    wrong = [roughen(upright(corners, rng), rng) for corners in others if rng.random() < 0.6]
    if rng.random() < 0.6:
        height = rng.uniform(25, 130)
        wrong.append(rectangle(rng.uniform(30, 160, 2), height * 0.66, height, rng.uniform(0, 180)))
    for rough in wrong:
        overlaps = [cv2.intersectConvexConvex(rough, card)[0] / cv2.contourArea(rough) for card in scene.cards]
        sizes = [cv2.contourArea(card) / cv2.contourArea(rough) for card in scene.cards]
        if all(common / (1 + size - common) < 0.5 for common, size in zip(overlaps, sizes, strict=True)):
            found.append(example(scene, rough, None))
    return found


def train(run: Run) -> None:
    net = Refiner()
    if run.start:
        load_exported(net, run.start, run.sample()[0].cpu())
    net.to(DEVICE, memory_format=torch.channels_last)

    def losses() -> dict[str, torch.Tensor]:
        crops, fingers, offsets, on_top = run.sample()
        guess, guessed_fingers = net(relit(crops))
        misses = nn.functional.smooth_l1_loss(guess[:, :8], offsets, reduction="none", beta=0.3).mean(1)
        return {
            "corners": (misses * on_top).sum() / on_top.sum().clamp(min=1),
            "card": 2 * nn.functional.binary_cross_entropy_with_logits(guess[:, 8], on_top),
            "fingers": 4 * nn.functional.binary_cross_entropy_with_logits(guessed_fingers, fingers / 255),
        }

    fit(net, run, losses)
    export(net, run.target, "crops", torch.zeros(1, *CROP_SIZE[::-1], 3, dtype=torch.uint8), {0: "count"})


if __name__ == "__main__":
    main("refiner", train, FOR_CARDS, examples, rate=0.001, batch=256, seed=2)
