"""Finds hands, the way to their elbows, and what they hold."""

from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki import models
from cocotaki.models import tensors
from cocotaki.models.tensors import CELL
from cocotaki.vision.cards import quads

# The network learnt from cards of 19 to 48 px. Its cost grows with the square of this.
CARD_HEIGHT = 28
STRIDE = 32
ACCEPT = 0.4


@dataclass(frozen=True, slots=True)
class FoundHand:
    palm: np.ndarray
    tip: np.ndarray  # of the foremost fingers
    bearing: float  # from the palm to the elbow, in degrees clockwise from the top of the picture
    score: float
    carries: float  # the odds that it holds a single card
    fan: float  # the odds that it holds a fan


def find_hands(picture: np.ndarray, card_height: float, least: float = ACCEPT) -> list[FoundHand]:
    """The hands in a whole picture or any part of one, the surest first."""
    return look(picture, card_height, least)[0]


def look(picture: np.ndarray, card_height: float, least: float = ACCEPT) -> tuple[list[FoundHand], np.ndarray]:
    """The hands, and a coarse map of the whole picture with the odds that skin or a sleeve shows."""
    full = np.array(picture.shape[1::-1])
    size = np.maximum(np.round(full * CARD_HEIGHT / card_height / STRIDE), 2).astype(int) * STRIDE
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    cells = models.load("hands").run(None, {"pictures": small[None]})[0][0]
    scores = _odds(cells[tensors.SCORE])
    peaks = (scores >= least) & (scores == cv2.dilate(scores, np.ones((3, 3), np.uint8)))
    hands = []
    for row, column in np.argwhere(peaks):
        cell, centre = cells[:, row, column], np.array([column, row]) + 0.5
        palm, tip = ((centre + cell[part]) * CELL * full / size for part in (tensors.PALM, tensors.TIP))
        bearing = quads.bearing(np.zeros(2), cell[tensors.WAY] * full / size)
        hands.append(FoundHand(palm, tip, bearing, float(scores[row, column]), *_odds(cell[tensors.HELD]).tolist()))
    rows, columns = scores.shape
    arms = cells[tensors.ARMS].reshape(2, 2, rows, columns).transpose(2, 0, 3, 1).reshape(2 * rows, 2 * columns)
    return sorted(hands, key=lambda hand: -hand.score), _odds(arms)


def _odds(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))
