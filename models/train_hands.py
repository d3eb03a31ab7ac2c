"""Train the hand detector on freshly generated scenes and export it. See detector.md."""

from contextlib import nullcontext

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from cocotaki.datasets.cards.scenes import FOR_HANDS, Scene
from cocotaki.models import tensors
from cocotaki.models.starting_weights import as_rgb, load_exported, pretrained_stages
from cocotaki.models.tensors import CELL
from cocotaki.models.training import DEVICE, Example, Run, export, fit, main, quick_floats, relit

SIDE = FOR_HANDS.side
MOST_HANDS = max(FOR_HANDS.arms)


def _layer(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class HandNet(nn.Module):
    """Takes BGR pictures as bytes and gives the map that tensors.py describes. It keeps half of ResNet's blocks."""

    def __init__(self) -> None:
        super().__init__()
        *stem, first, second, third = pretrained_stages()
        self.fine, self.coarse = nn.Sequential(*stem, first[0], second[0]), nn.Sequential(third[0], _layer(256, 64, 1))
        self.context = nn.Sequential(_layer(64, 96, 3, 2), _layer(96, 96, 3), _layer(96, 64, 3))
        self.middle, self.beside = _layer(64, 64, 3), _layer(128, 64, 1)
        self.head, self.out = _layer(64, 64, 3), nn.Conv2d(64, tensors.CHANNELS, 1)
        self.out.bias.data[tensors.SCORE] = -4

    def forward(self, pictures: Tensor) -> Tensor:
        with quick_floats() if self.training else nullcontext():
            fine = self.fine(as_rgb(pictures))
            coarse = self.coarse(fine)
            middle = self.middle(coarse + nn.functional.interpolate(self.context(coarse), scale_factor=2))
            features = self.head(self.beside(fine) + nn.functional.interpolate(middle, scale_factor=2))
        return self.out(features.float())


def examples(scene: Scene, _: Generator) -> list[Example]:
    """The picture, where arms show, each hand's three points, and whether it is there, carries and holds a fan."""
    points, flags = np.zeros((MOST_HANDS, 3, 2), np.float32), np.zeros((MOST_HANDS, 3), np.float32)
    in_view = [hand for hand in scene.hands if np.abs(hand.points[:2].mean(0) - SIDE / 2).max() < SIDE / 2 + CELL / 2]
    for index, hand in enumerate(in_view):
        points[index], flags[index] = hand.points, (1, hand.carries, hand.fan)
    arms = cv2.resize(scene.arms, (2 * SIDE // CELL,) * 2, interpolation=cv2.INTER_AREA)
    return [(scene.picture, arms, points, flags)]


def turned(rng: Generator, pictures: Tensor, arms: Tensor, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """One of the eight ways to turn and mirror a square."""
    for _ in range(rng.integers(4)):
        pictures, arms = pictures.rot90(1, (1, 2)), arms.rot90(1, (1, 2))
        points = torch.stack([points[..., 1], SIDE - 1 - points[..., 0]], -1)
    if rng.random() < 0.5:
        pictures, arms, points = pictures.transpose(1, 2), arms.transpose(1, 2), points.flip(-1)
    return pictures.contiguous(), arms, points


def map_losses(guess: Tensor, arms: Tensor, points: Tensor, flags: Tensor) -> dict[str, Tensor]:
    """Each cell answers for the nearest hand, and counts by how near that is (as in CenterNet)."""
    along = torch.arange(SIDE // CELL, device=guess.device) * CELL + (CELL - 1) / 2
    cells = torch.cartesian_prod(along, along).flip(1)
    middles = points[:, :, :2].mean(2).clamp(CELL / 2, SIDE - CELL / 2)
    apart = (middles[:, :, None] - cells).norm(dim=3) / CELL
    nearness, nearest = (torch.exp(-(apart**2) / 1.6) * flags[..., :1]).max(1)
    picture = torch.arange(len(guess), device=guess.device)[:, None]
    (palm, tip, elbow), held = points[picture, nearest].unbind(2), flags[picture, nearest][..., 1:]
    rows, weight = guess.flatten(2).transpose(1, 2), nearness[..., None] / nearness.sum().clamp(min=1)

    def miss(channels: slice, truth: Tensor) -> Tensor:
        return (nn.functional.smooth_l1_loss(rows[..., channels], truth, reduction="none", beta=0.1) * weight).sum()

    score, wanted = rows[..., tensors.SCORE], (1.4 * nearness).clamp(max=1)
    focal = cross_entropy(score, wanted, reduction="none") * (score.sigmoid() - wanted).abs()
    return {
        "score": 3 * focal.sum() / nearness.sum().clamp(min=1),
        "palm": miss(tensors.PALM, (palm - cells) / CELL) / 2,
        "tip": miss(tensors.TIP, (tip - cells) / CELL) / 2,
        "way": miss(tensors.WAY, nn.functional.normalize(elbow - palm, dim=2)),
        "held": (cross_entropy(rows[..., tensors.HELD], held, reduction="none") * weight).sum(),
        "arms": 8 * cross_entropy(nn.functional.pixel_shuffle(guess[:, tensors.ARMS], 2)[:, 0], arms / 255),
    }


def train(run: Run) -> None:
    net = HandNet()
    if run.start:
        load_exported(net, run.start, run.sample()[0].cpu())
    net.to(DEVICE, memory_format=torch.channels_last)

    def losses() -> dict[str, Tensor]:
        pictures, arms, points, flags = run.sample()
        pictures, arms, points = turned(run.rng, pictures, arms, points)
        return map_losses(net(relit(pictures)), arms, points, flags)

    fit(net, run, losses)
    sample = torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8)
    export(net, run.target, "pictures", sample, {1: "height", 2: "width"})


if __name__ == "__main__":
    main("hands", train, FOR_HANDS, examples, rate=0.0015, batch=128, seed=3)
