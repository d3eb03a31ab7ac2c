"""Finds a back of one flat colour, which the detector takes for no card: an even patch of a card's size and shape."""

import cv2
import numpy as np

from cocotaki.vision.cards import quads

HEIGHT = 64  # pixels to a card's height, as the picture is searched
# Grey levels across three pixels that make an edge. The first shows white on white, and the last passes over grain.
EDGES = (5, 12, 30)
# Of the known card's area. A border leaves less, and a slanting camera shows the nearer pile larger.
SMALLEST, LARGEST = 0.55, 1.45
# The least share of its outline that a patch fills, and the log of the factor by which its shape may differ.
FILLED, OTHER_SHAPE = 0.9, 0.3


def plain_cards(picture: np.ndarray, card: np.ndarray, reach: float) -> list[np.ndarray]:
    """The outlines of such patches within `reach` card heights of the known `card`."""
    height = quads.height(card)
    corner = np.maximum(card.mean(0) - reach * height, 0).astype(int)
    right, bottom = (card.mean(0) + reach * height).astype(int)
    scale = HEIGHT / height
    window = picture[corner[1] : bottom, corner[0] : right]
    small = cv2.GaussianBlur(cv2.resize(window, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), (3, 3), 0)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2)
    found: list[np.ndarray] = []
    for edge in EDGES:
        for patch in _even_patches(steps < edge, quads.area(card) * scale**2):
            corners = (quads.grown(patch, 2 / HEIGHT) / scale + corner).astype(np.float32)
            is_new = all(quads.overlap(corners, other) < 0.3 for other in found)
            if is_new and abs(np.log(_slimness(corners) / _slimness(card))) < OTHER_SHAPE:
                found.append(corners)
    return found


def _even_patches(even: np.ndarray, card_area: float) -> list[np.ndarray]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(even.view(np.uint8), connectivity=4)
    areas, patches = stats[:, cv2.CC_STAT_AREA], []
    for label in np.flatnonzero((areas > SMALLEST * card_area) & (areas < LARGEST * card_area)):
        outline = quads.upright(cv2.boxPoints(cv2.minAreaRect(np.argwhere(labels == label)[:, ::-1])))
        if areas[label] > FILLED * quads.area(outline):
            patches.append(outline)
    return patches


def _slimness(corners: np.ndarray) -> float:
    return quads.area(corners) / quads.height(corners) ** 2
