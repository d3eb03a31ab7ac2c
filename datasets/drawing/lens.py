"""What a room's light and a cheap camera do to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.paint import clouds, to_bytes


def tilt(width: int, height: int, degrees: float, bearing: float, distance: float) -> np.ndarray:
    """The homography from table to picture for a camera `distance` pixels away that leans by `degrees`."""
    axis = np.array([np.cos(np.radians(bearing)), np.sin(np.radians(bearing)), 0]) * np.radians(degrees)
    turn = cv2.Rodrigues(axis)[0]
    turn[:, 2] = (0, 0, distance)
    lens = np.array([[distance, 0, width / 2], [0, distance, height / 2], [0, 0, 1]])
    return lens @ turn @ np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])


def photograph(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """Add uneven and tinted light, shadow, glare, blur, grain and compression."""
    height, width = picture.shape[:2]
    light = rng.choice([rng.uniform(0.8, 1.2), rng.uniform(0.35, 1)]) * (
        1 + rng.uniform(0, 0.14) * clouds(rng, width, height, 3)
    )
    if rng.random() < 0.25:
        edge = np.clip(clouds(rng, width, height, 3) * rng.uniform(2, 25), 0, 1)
        light *= 1 - rng.uniform(0.15, 0.6) * edge
    lit = picture * (light.astype(np.float32)[..., None] * rng.normal(1, 0.07, 3).astype(np.float32))
    if rng.random() < 0.3:
        glare = np.clip(clouds(rng, width, height, 4) * 0.35 + rng.uniform(-0.2, 0.2), 0, 0.65)
        lit += (255 - lit) * glare[..., None]
    if rng.random() < 0.6:
        lit = cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.3, 1.2), sigmaY=rng.uniform(0.3, 1.2))
    elif rng.random() < 0.4:
        lit += lit - cv2.GaussianBlur(lit, (0, 0), 1.2)
    lit += rng.standard_normal((height, width, 1), np.float32) * rng.uniform(0, 5)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))]
    return cv2.imdecode(cv2.imencode(".jpg", to_bytes(lit), quality)[1], cv2.IMREAD_COLOR)


def stream(rng: Generator, picture: np.ndarray, most_shrink: float) -> np.ndarray:
    """As a poor video shows it: small, often overexposed, and in blocks."""
    shrink = rng.uniform(1, most_shrink)
    small = cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    small = cv2.addWeighted(small, rng.uniform(1, 1.4), small, 0, -rng.uniform(0, 30))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 70))]
    return cv2.resize(cv2.imdecode(cv2.imencode(".jpg", small, quality)[1], cv2.IMREAD_COLOR), picture.shape[1::-1])
