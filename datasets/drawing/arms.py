"""Arms as a camera above the table sees them."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.paint import clouds, mix, random_ink, rectangle, to_bytes

WIDTH, LENGTH = 100, 900
# The sprite is drawn for cards of this height.
CARD_HEIGHT = 100


def random_arm(rng: Generator) -> np.ndarray:
    """A hand at the top of the sprite, then the forearm and perhaps a sleeve, in any skin tone."""
    skin = mix((28, 42, 72), (185, 205, 245), rng.random())
    mask = np.zeros((LENGTH, WIDTH), np.uint8)
    cv2.ellipse(mask, (50, 76), (25, 34), 0, 0, 360, 255, -1, cv2.LINE_AA)
    cv2.fillPoly(mask, [np.array([[33, 95], [67, 95], [84, LENGTH], [16, LENGTH]])], 255, cv2.LINE_AA)
    spread = rng.uniform(1, 1.7)
    creases = np.zeros_like(mask)
    for offset, tip in ((-17, 18), (-6, 7), (6, 10), (17, 24)):
        ends = (50 + offset, 60), (int(50 + offset * spread), tip + int(rng.integers(0, 8)))
        cv2.line(mask, *ends, 255, 10, cv2.LINE_AA)
        cv2.line(creases, (ends[0][0] + 6, 52), (ends[1][0] + 6, ends[1][1]), 1, 1)
    cv2.line(mask, (32, 88), (int(rng.integers(8, 22)), 52), 255, 12, cv2.LINE_AA)
    body = np.full((LENGTH, WIDTH, 3), skin, np.float32)
    if rng.random() < 0.75:
        cuff = int(rng.integers(115, 300))
        cv2.fillPoly(mask, [np.array([[25, cuff], [75, cuff], [92, LENGTH], [8, LENGTH]])], 255, cv2.LINE_AA)
        body[cuff:] = random_ink(rng)
        if rng.random() < 0.3:
            body[cuff:][np.arange(LENGTH - cuff) % 24 < 10] = random_ink(rng)
    roundness = cv2.blur(mask, (13, 13)).astype(np.float32) / 255
    shade = 0.62 + 0.38 * roundness - 0.25 * creases + 0.04 * clouds(rng, WIDTH, LENGTH, 6, 50)
    sprite = np.dstack([to_bytes(body * shade[..., None]), mask])
    return sprite if rng.random() < 0.5 else np.ascontiguousarray(sprite[:, ::-1])


def heading(bearing: float) -> np.ndarray:
    """The unit vector for degrees clockwise from the top of the picture."""
    return np.array([np.sin(np.radians(bearing)), -np.cos(np.radians(bearing))])


def arm_corners(fingertips: np.ndarray, bearing: float, card_height: float) -> np.ndarray:
    """Where to paste an arm that comes from `bearing`."""
    scale = card_height / CARD_HEIGHT
    centre = fingertips + heading(bearing) * (LENGTH / 2 - 8) * scale
    return rectangle(centre, WIDTH * scale, LENGTH * scale, bearing + 180)
