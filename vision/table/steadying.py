"""Measures how the camera has moved: Lucas-Kanade flow of the table's corner features, fitted with RANSAC."""

import cv2
import numpy as np

from cocotaki.vision.table.light import middle
from cocotaki.vision.table.top_view import CARD

FEATURES, FEWEST = 60, 6  # more cost time; fewer that agree may all lie on one child
# Pixels of the view: how far a feature may stray from the common move, and the least move that is worth undoing. Less
# of the latter steadies a finer tremor, and costs time.
STRAY, LEAST_MOVE = 0.5, 0.3
GRAIN = 3  # grey levels by which features that have not moved may differ. Less costs time


class Steadier:
    def __init__(self, table: np.ndarray, quiet: np.ndarray) -> None:
        """`quiet` marks where nobody has moved lately; features elsewhere would follow the players."""
        self._grey = cv2.cvtColor(table, cv2.COLOR_BGR2GRAY)
        self._points = cv2.goodFeaturesToTrack(self._grey, FEATURES, 0.003, CARD / 4, mask=quiet.view(np.uint8))

    def move(self, picture: np.ndarray) -> np.ndarray | None:
        """The similarity that lays the picture on the table again, if enough features agree that it has moved."""
        if self._points is None or len(self._points) < FEWEST:
            return None
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        across, down = self._points[:, 0].astype(int).T
        if middle(cv2.blur(cv2.absdiff(grey, self._grey), (3, 3))[down, across]) < GRAIN:
            return None
        found, tracked, _ = cv2.calcOpticalFlowPyrLK(self._grey, grey, self._points, None, winSize=(11, 11), maxLevel=3)
        then, now = self._points[tracked > 0], found[tracked > 0]
        if len(now) < FEWEST or np.median(np.linalg.norm(now - then, axis=1)) < LEAST_MOVE:
            return None
        move, agree = cv2.estimateAffinePartial2D(now, then, ransacReprojThreshold=STRAY)
        # On a plain table most features lie on people, who each sway their own way.
        return move if move is not None and agree.sum() >= FEWEST else None
