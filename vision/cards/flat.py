"""A card seen straight from above, with a margin: the form in which faces are stored and compared."""

import cv2
import numpy as np

from cocotaki.models.tensors import cut_out
from cocotaki.vision.cards import quads

WIDTH, HEIGHT, MARGIN = 64, 96, 8
SIZE = (WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN)
OUTLINE = quads.frame(WIDTH, HEIGHT) + MARGIN
# The card without its very edge, where the table would show through.
INSIDE = np.s_[MARGIN + 2 : MARGIN + HEIGHT - 2, MARGIN + 2 : MARGIN + WIDTH - 2]
ALL_VISIBLE = np.ones(SIZE[::-1], np.float32)


def flatten(picture: np.ndarray, corners: np.ndarray, zoom: int = 1) -> np.ndarray:
    target = quads.frame(WIDTH * zoom, HEIGHT * zoom) + MARGIN * zoom
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), target)
    return cut_out(picture, warp, (SIZE[0] * zoom, SIZE[1] * zoom), quads.height(corners) / (HEIGHT * zoom))


def unflatten(points: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Points of the card that was flattened from `corners`, back in the picture."""
    return cv2.perspectiveTransform(points[None], cv2.getPerspectiveTransform(OUTLINE, corners.astype(np.float32)))[0]
