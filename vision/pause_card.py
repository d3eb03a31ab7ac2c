"""Finds the printed pause card. It bears an ArUco marker, which no face of any deck resembles."""

from functools import cache

import cv2
import numpy as np

from cocotaki.referee.cards import PAUSE_MARKER

SEARCH_WIDTH = 640  # pixels


@cache
def _detector() -> cv2.aruco.ArucoDetector:
    """It knows this one marker and its mirror image, so that no other pattern can be read as a near miss."""
    bits = np.array([[mark == "." for mark in row] for row in PAUSE_MARKER], np.uint8)
    codes = [cv2.aruco.Dictionary.getByteListFromBits(np.ascontiguousarray(each)) for each in (bits, bits[:, ::-1])]
    parameters = cv2.aruco.DetectorParameters()
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 15  # one pass, not three
    parameters.minMarkerPerimeterRate = 0.08
    return cv2.aruco.ArucoDetector(cv2.aruco.Dictionary(np.concatenate(codes), len(bits), 2), parameters)


def find_pause_card(picture: np.ndarray) -> np.ndarray | None:
    """The corners of its marker, in pixels."""
    scale = min(1, SEARCH_WIDTH / picture.shape[1])
    found, _, _ = _detector().detectMarkers(cv2.resize(cv2.extractChannel(picture, 1), None, fx=scale, fy=scale))
    return found[0][0] / scale if found else None
