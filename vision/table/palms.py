"""Finds hands with MediaPipe's palm detector, a single-shot detector. It is slow, so it is asked only in doubt."""

from functools import cache

import cv2
import numpy as np

from cocotaki import models
from cocotaki.vision.table.arms import Arm
from cocotaki.vision.table.top_view import CARD, apart

SIDE = 192
WINDOW = 4.0  # card heights
# The middle of each of the model's anchors: two to a cell of the fine grid, and six to one of the coarse.
ANCHORS = SIDE * np.vstack(
    [np.repeat((np.indices((n, n))[::-1].reshape(2, -1).T + 0.5) / n, each, 0) for n, each in ((24, 2), (12, 6))]
)
WRIST, KNUCKLE = 0, 2  # of its seven key points
# From the wrist, in lengths of the palm: where bent fingers end, and how much forearm is taken to follow.
FINGERS, FOREARM = 1.6, 1.0


def find_hands(picture: np.ndarray, centre: np.ndarray) -> list[Arm]:
    """The hands around a place of the top view, the surest first."""
    zoom = SIDE / (WINDOW * CARD)
    corner = centre - SIDE / zoom / 2
    window = cv2.warpAffine(picture, zoom * np.column_stack([np.eye(2), -corner]), (SIDE, SIDE), flags=cv2.INTER_CUBIC)
    net = _net()
    net.setInput(cv2.dnn.blobFromImage(window, 1 / 255, swapRB=True))
    outputs = (output.reshape(len(ANCHORS), -1) for output in net.forward(net.getUnconnectedOutLayersNames()))
    logits, boxes = sorted(outputs, key=lambda output: output.shape[1])
    hands: list[Arm] = []
    for index in sorted(np.flatnonzero(logits > 0), key=lambda index: -logits[index, 0]):
        points = ((boxes[index, 4:].reshape(-1, 2) + ANCHORS[index]) / zoom + corner).astype(np.float32)
        palm = points[KNUCKLE] - points[WRIST]
        hand = Arm(points[WRIST] - FOREARM * palm, points[WRIST] + FINGERS * palm)
        if hand.length > 0.5 and all(apart(hand.back(0.6), other.back(0.6)) > 0.6 for other in hands):
            hands.append(hand)
    return hands


@cache
def _net() -> cv2.dnn.Net:
    # From bytes, since OpenCV cannot open every path on Windows.
    return cv2.dnn.readNetFromTFLite(np.frombuffer((models.FOLDER / "palms.tflite").read_bytes(), np.uint8))
