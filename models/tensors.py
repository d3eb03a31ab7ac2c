"""What goes into the refiner and what comes out of the hand detector, the same in training and in play."""

import cv2
import numpy as np

CROP_SIZE = (80, 96)
# Where the rough corners go. The margin shows the true edges and whatever covers them.
CROP_CARD = np.array([[14.5, 12.5], [64.5, 12.5], [64.5, 82.5], [14.5, 82.5]], np.float32)
# The refiner says where fingers lie on a grid of this size over the crop.
FINGER_GRID = (20, 24)

# The channels of the hand detector. Each cell tells of the nearest hand.
CELL = 8  # pixels
SCORE = 0  # the logit of "the middle of a hand is here"
PALM, TIP = slice(1, 3), slice(3, 5)  # in cells, from the cell's centre
WAY = slice(5, 7)  # a unit vector from the palm towards the elbow
HELD = slice(7, 9)  # the logits of "it carries one card" and "it holds a fan"
ARMS = slice(9, 13)  # the logits of "skin or sleeve" for the cell's four quarters, row by row
CHANNELS = 13


def cut_out(picture: np.ndarray, warp: np.ndarray, size: tuple[int, int], shrink: float) -> np.ndarray:
    """Warp a picture that gets `shrink` times smaller on the way, without aliasing."""
    factor = int(np.clip(round(shrink), 1, 16))
    enlarge = np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])
    large = cv2.warpPerspective(picture, enlarge @ warp, (size[0] * factor, size[1] * factor), borderValue=(114,) * 3)
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA)


def crop_around(picture: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The crop, and the homography from the picture to it."""
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), CROP_CARD)
    shrink = np.linalg.norm(corners[3] - corners[0]) / np.linalg.norm(CROP_CARD[3] - CROP_CARD[0])
    return cut_out(picture, warp, CROP_SIZE, float(shrink)), warp
