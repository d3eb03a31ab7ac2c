"""Tells whether another card came under the one that landed, from what is new around it."""

import math
import statistics
from collections import deque

import cv2
import numpy as np

from cocotaki.vision.table.light import unmatched
from cocotaki.vision.table.scene import Scene
from cocotaki.vision.table.top_view import area

# Card heights beyond the top card's edge in which a second one may show, and the pixels by which old cards may slide.
INNER, OUTER, SLIDE = 0.05, 0.4, 2
SPECK = 0.01  # of a card's area: less than this is nothing
# A logistic regression, fitted to simulated landings and then set to three stacks in a hundred. It weighs the log of
# the new area against what is usual at this table, and the same against a speck.
AGAINST_USUAL, AGAINST_SPECK, NOTHING_NEW = 2.15, 1.0, -5.6


class Stacks:
    """On cloth a single card changes nothing around it, and on a slippery pile a good deal. So it learns the usual."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._landings = deque([0.0], maxlen=9)

    def landed(self, corners: np.ndarray, before: np.ndarray, after: np.ndarray, hidden: np.ndarray) -> float:
        """The probability that this card was the top of a stack."""
        view = self._scene.view
        around = view.mask(corners, OUTER) & ~view.mask(corners, INNER) & ~hidden
        left, top, width, height = cv2.boundingRect(around.view(np.uint8))
        window, new = np.s_[top : top + height, left : left + width], 0.0
        if width:
            limit = 2 * self._scene.limit[window].astype(int)
            new = area(around[window] & (unmatched(after, before, window, SLIDE) > limit))
        usual = statistics.median_low(self._landings)
        self._landings.append(new)
        log_odds = NOTHING_NEW + AGAINST_SPECK * math.log(1 + new / SPECK)
        log_odds += AGAINST_USUAL * max(0, math.log((new + SPECK) / (usual + SPECK)))
        return 1 / (1 + math.exp(-log_odds))
