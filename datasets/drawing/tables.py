"""Table tops, and the things on them that are not cards."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.figures import random_figure
from cocotaki.datasets.drawing.paint import clouds, mix, paste, random_ink, rectangle, rounded_mask, to_bytes


def random_table(rng: Generator, width: int, height: int) -> np.ndarray:
    """Wood, plain, stone, checked or printed cloth, turned any way."""
    side = int(np.hypot(width, height)) + 2
    top = [_wood, _plain, _stone, _checked, _printed][rng.choice(5, p=[0.3, 0.22, 0.13, 0.2, 0.15])](rng, side)
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.choice([0, 90, rng.uniform(0, 180)]), 1)
    turn[:, 2] -= ((side - width) / 2, (side - height) / 2)
    return cv2.warpAffine(to_bytes(top), turn, (width, height), borderMode=cv2.BORDER_REFLECT)


def _wood(rng: Generator, side: int) -> np.ndarray:
    ink = np.array(mix((20, 35, 75), (165, 200, 228), rng.random()), np.float32) * rng.uniform(0.88, 1.1, 3)
    grain = clouds(rng, side, side, 4, side // 3) + clouds(rng, side, side, 3, side // 14)
    grain += rng.uniform(0, 1.5) * np.sin(clouds(rng, side, side, 2, 5) * rng.uniform(4, 20))
    if rng.random() < 0.3:
        grain[:: int(side * rng.uniform(0.15, 0.5))] -= 6
    return (1 + rng.uniform(0.02, 0.12) * grain)[..., None] * ink.astype(np.float32)


def _plain(rng: Generator, side: int) -> np.ndarray:
    ink = [random_ink(rng), random_ink(rng, (0, 25), (170, 255)), random_ink(rng, value=(10, 60))][rng.integers(3)]
    folds = clouds(rng, side, side, int(rng.integers(2, 9)), 3) * rng.uniform(0, 0.08)
    return (1 + folds)[..., None] * np.array(ink, np.float32)


def _stone(rng: Generator, side: int) -> np.ndarray:
    grain = sum(clouds(rng, side, side, side // cell) * rng.uniform(0, 0.15) for cell in (2, 5, 16))
    return (1 + np.asarray(grain))[..., None] * np.array(random_ink(rng, (0, 120), (60, 230)), np.float32)


def _checked(rng: Generator, side: int) -> np.ndarray:
    y, x = np.mgrid[:side, :side].astype(np.float32)
    wave = clouds(rng, side, side, 4) * rng.uniform(0, 4)
    period, duty = side * rng.uniform(0.03, 0.25), rng.choice([0.5, 0.5, 0.15])
    share = (((x + wave) / period) % 1 < duty).astype(np.float32)
    if rng.random() < 0.75:
        share = (share + (((y + wave) / period) % 1 < duty)) / 2
    light = np.array((235, 235, 235) if rng.random() < 0.7 else random_ink(rng), np.float32)
    return light + cv2.blur(share, (2, 2))[..., None] * (np.array(random_ink(rng, (60, 255)), np.float32) - light)


def _printed(rng: Generator, side: int) -> np.ndarray:
    cell = int(side * rng.uniform(0.06, 0.3))
    tile = np.full((cell * 2, cell * 2, 3), random_ink(rng, (0, 160), (60, 255)), np.uint8)
    for centre in (0.5, 1.5):
        paste(tile, random_figure(rng), rectangle((cell * centre,) * 2, cell * 0.9, cell * 0.9, rng.uniform(0, 360)))
    repeats = side // (2 * cell) + 1
    return np.tile(tile, (repeats, repeats, 1))[:side, :side]


def cup(rng: Generator) -> np.ndarray:
    sprite = np.zeros((96, 96, 4), np.uint8)
    china = random_ink(rng, (0, 200), (120, 255))
    sprite[..., :3] = china
    cv2.line(sprite, (48, 48), (92, 48), (*china, 255), 9)
    for radius, ink in ((38, china), (33, mix(china, (0, 0, 0), 0.3)), (27, random_ink(rng))):
        cv2.circle(sprite, (42, 48), radius, (*ink, 255), -1, cv2.LINE_AA)
    return sprite


def plate(rng: Generator) -> np.ndarray:
    sprite = np.zeros((128, 128, 4), np.uint8)
    sprite[..., :3] = china = random_ink(rng, (0, 60), (200, 255))
    for radius, ink in ((62, china), (44, random_ink(rng, (0, 160), (120, 255)))):
        cv2.circle(sprite, (64, 64), radius, (*ink, 255), -1, cv2.LINE_AA)
    return sprite


def clutter(rng: Generator) -> np.ndarray:
    """A cup, a toy, a pen, a phone, a coaster or a sheet of paper."""
    kind = rng.integers(6)
    if kind == 0:
        return cup(rng)
    if kind == 1:
        return random_figure(rng)
    width, ink = [
        (int(rng.integers(6, 30)), random_ink(rng)),
        (int(rng.integers(44, 52)), random_ink(rng, (0, 80), (5, 50))),
        (int(rng.integers(90, 101)), random_ink(rng)),
        (int(rng.integers(55, 101)), random_ink(rng, (0, 50), (200, 255))),
    ][kind - 2]
    body = to_bytes(np.array(ink, np.float32) + 6 * clouds(rng, width, 100, 3)[..., None])
    if kind == 5 and rng.random() < 0.6:
        for y in range(12, rng.integers(20, 92), int(rng.integers(4, 9))):
            cv2.line(body, (6, y), (int(rng.integers(width // 2, width - 5)), y), (130, 120, 120), 1)
    if kind == 5 and rng.random() < 0.4:  # a book, a letter or a label
        ink, size = random_ink(rng, value=(0, 160)), rng.uniform(0.2, 0.6)
        body = cv2.rotate(body, cv2.ROTATE_90_CLOCKWISE)
        for y in rng.integers(10, width - 4, rng.integers(1, 6)).tolist():
            word = "".join(rng.choice(list("etaoinshrdlu ETAOIN  "), 16))
            cv2.putText(body, word, (int(rng.integers(4, 40)), y), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)
        body = cv2.rotate(body, cv2.ROTATE_90_COUNTERCLOCKWISE)
    return np.dstack([body, rounded_mask(width, 100, 0 if kind == 5 else min(7, width // 3))])
