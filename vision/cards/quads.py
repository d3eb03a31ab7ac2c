"""Geometry of a card's outline: four corners, clockwise, starting with a short side."""

import math

import cv2
import numpy as np

# Each corner's neighbours, and its opposite. Indexing takes a tenth of the time of np.roll.
NEXT, PREVIOUS, OPPOSITE = [1, 2, 3, 0], [3, 0, 1, 2], [2, 3, 0, 1]


def upright(corners: np.ndarray) -> np.ndarray:
    """Put any four corners in that order, with the higher short side first."""
    corners = corners.astype(np.float32)
    if cv2.contourArea(corners, oriented=True) < 0:
        corners = corners[::-1]
    sides = np.hypot(*(corners[NEXT] - corners).T)
    if sides[0] + sides[2] > sides[1] + sides[3]:
        corners = corners[PREVIOUS]
    return np.ascontiguousarray(corners if corners[:2, 1].sum() <= corners[2:, 1].sum() else turned(corners))


def turned(corners: np.ndarray) -> np.ndarray:
    return corners[OPPOSITE]


def height(corners: np.ndarray) -> float:
    return (math.dist(corners[3], corners[0]) + math.dist(corners[2], corners[1])) / 2


def area(corners: np.ndarray) -> float:
    return float(cv2.contourArea(corners))


def common_area(first: np.ndarray, second: np.ndarray) -> float:
    return float(cv2.intersectConvexConvex(first, second)[0])


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Intersection over union."""
    common = common_area(first, second)
    return common / max(area(first) + area(second) - common, 1e-6)


def shift(first: np.ndarray, second: np.ndarray) -> float:
    """How far the corners are apart on average, in card heights."""
    apart = min(np.hypot(*(first - other).T).sum() / 4 for other in (second, turned(second)))
    return float(apart) / height(first)


def grown(corners: np.ndarray, margin: float) -> np.ndarray:
    """The outline moved outwards on every side by `margin` card heights."""
    along = corners - corners[PREVIOUS]
    along /= np.hypot(*along.T)[:, None]
    return (corners + (along - along[NEXT]) * margin * height(corners)).astype(np.float32)


def mask(corners: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    canvas = np.zeros(shape[:2], np.uint8)
    cv2.fillConvexPoly(canvas, np.round(corners * 16).astype(np.int32), 1, shift=4)
    return canvas.view(bool)


def frame(width: float, height: float) -> np.ndarray:
    """The outline of a whole picture."""
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) - 0.5


def bearing(origin: np.ndarray, point: np.ndarray) -> float:
    """Degrees clockwise from the top of the picture."""
    return float(np.degrees(np.arctan2(point[0] - origin[0], origin[1] - point[1])) % 360)


def degrees_apart(first: float, second: float) -> float:
    return abs((first - second + 180) % 360 - 180)
