"""Things on a table that are easily taken for cards: napkins, boxes, and panels printed on something larger."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.figures import random_figure
from cocotaki.datasets.drawing.paint import Ink, clouds, mix, paste, random_ink, rectangle, rounded_mask, to_bytes

HEIGHT = 160


def decoy(rng: Generator) -> np.ndarray:
    return [_napkin, _box, _page, _keys][rng.choice(4, p=[0.3, 0.3, 0.3, 0.1])](rng)


def _napkin(rng: Generator) -> np.ndarray:
    width = int(HEIGHT * rng.uniform(0.5, 1))
    paper = random_ink(rng, (0, 25), (215, 255)) if rng.random() < 0.6 else random_ink(rng)
    body = np.full((HEIGHT, width, 3), paper, np.uint8)
    if rng.random() < 0.4:
        figure, step = random_figure(rng), int(rng.integers(18, 45))
        for x in range(0, width, step):
            for y in range(0, HEIGHT, step):
                paste(body, figure, rectangle((x, y), step / 2, step / 2, 0))
    shade = 1 + rng.uniform(0.01, 0.06) * (clouds(rng, width, HEIGHT, 7) + clouds(rng, width, HEIGHT, 60) / 2)
    shade[rng.integers(HEIGHT) :] *= rng.uniform(0.88, 1)  # a fold
    sprite = np.dstack([to_bytes(body * shade[..., None]), rounded_mask(width, HEIGHT, 0, 5)])
    straight = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
    crumple = float(rng.uniform(0.5, 3))
    across, down = (along + crumple * clouds(rng, width, HEIGHT, 5) for along in straight)
    return cv2.remap(sprite, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _box(rng: Generator) -> np.ndarray:
    """A printed lid, and the two sides that the camera sees."""
    width, ink = int(HEIGHT * rng.uniform(0.4, 1)), random_ink(rng)
    right, down = rng.integers(10, 30, 2).tolist()
    sprite = np.zeros((HEIGHT + down, width + right, 4), np.uint8)
    sprite[..., :3] = ink
    for corner in ((width, 0), (0, HEIGHT)):
        side = np.array([corner, (width, HEIGHT), (width + right, HEIGHT + down), np.add(corner, (right, down))])
        cv2.fillConvexPoly(sprite, side, (*mix(ink, (0, 0, 0), rng.uniform(0.15, 0.6)), 255))
    sprite[:HEIGHT, :width] = np.dstack([_print(rng, width, HEIGHT, ink), rounded_mask(width, HEIGHT, 0)])
    return sprite


def _page(rng: Generator) -> np.ndarray:
    """A leaflet, a comic or a screen, with pictures in panels."""
    width, height = int(2 * HEIGHT * rng.uniform(0.6, 1.4)), 2 * HEIGHT
    paper = random_ink(rng, (0, 40), (200, 255)) if rng.random() < 0.5 else random_ink(rng)
    page = _print(rng, width, height, paper)
    (columns, rows), gap = rng.integers(1, 5, 2), int(rng.integers(3, 16))
    wide, tall = width // columns, height // rows
    for x in range(0, wide * columns, wide):
        for y in range(0, tall * rows, tall):
            if rng.random() < 0.6:
                panel = page[y + gap : y + tall - gap, x + gap : x + wide - gap]
                panel[:] = _print(rng, panel.shape[1], len(panel), random_ink(rng))
    return np.dstack([page, rounded_mask(width, height, 0)])


def _keys(rng: Generator) -> np.ndarray:
    """A keyboard, a remote control or a tiled mat."""
    wide, tall = rng.integers(16, 40, 2).tolist()
    key = np.where(rounded_mask(wide, tall, 3, 2)[..., None], random_ink(rng, (0, 90)), random_ink(rng, (0, 90)))
    body = to_bytes(np.tile(key, (int(rng.integers(3, 9)), int(rng.integers(2, 8)), 1)))
    return np.dstack([body, rounded_mask(body.shape[1], len(body), 5)])


def _print(rng: Generator, width: int, height: int, ground: Ink) -> np.ndarray:
    """A blotchy picture or a figure, and some words."""
    blotches = np.dstack([clouds(rng, width, height, int(rng.integers(2, 9))) for _ in range(3)])
    panel = to_bytes(np.array(ground) + rng.choice([0, 6, 35]) * blotches)
    if rng.random() < 0.5:
        side = min(width, height) * rng.uniform(0.3, 0.9)
        paste(panel, random_figure(rng), rectangle(rng.uniform(0.25, 0.75, 2) * (width, height), side, side, 0))
    ink = random_ink(rng)
    for y in rng.integers(8, height, rng.integers(0, 7)).tolist():
        words = "".join(rng.choice(list("etaoinshrdlu ETAOIN  "), 20))
        cv2.putText(
            panel, words, (int(rng.integers(3, 20)), y), cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.3, 0.9), ink, 1
        )
    return panel
