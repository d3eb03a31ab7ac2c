"""The table as from straight above: small, with the camera's tilt and shaking taken out.

All that the eyes know is placed in this view, where a card is CARD pixels high wherever the camera hangs.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.picture import Picture

CARD = 32  # more shows a thinner edge of a second card, and costs time by its square
COARSE = 4  # where only large shapes count, one pixel in so many is looked at
# The view ends this many card heights from the discard pile. Further finds more to steady it by, and costs time.
EXTENT = 5.5
# Playing cards are between 0.62 and 0.72 as wide as high, so a smaller squeeze than SQUEEZE may be the deck's own.
ASPECT, SQUEEZE = 0.66, 0.08
CARD_AREA = ASPECT * CARD**2
# Margins around a card, in card heights: by which its outline may be off, by which fingertips may be, and in which a
# hand has to do with it. Wider ones forgive a rough detector, and take in more of what lies beside the card.
OUTLINE, FINGERTIP, AROUND = 0.05, 0.15, 0.3
# Card heights around a hand's middle that it and its card take up. More finds a card at the fingertips, and a sleeve.
HAND = 0.6
# Areas, in cards: the least that counts, and enough to be a card. Less finds a more hidden one, and also a sleeve.
SLIVER, GOOD_PART = 0.02, 0.25


class TopView:
    def __init__(self, size: tuple[int, int], cards: Sequence[np.ndarray]) -> None:
        """`cards` are outlines of cards that lie flat in a picture of this size, the discard pile's first."""
        self._picture_size, self.card_height = size, quads.height(cards[0])
        linear = _rectifying(cards)
        self.squeeze = float(np.linalg.det(linear)) - 1  # 0 from straight above, and about 0.3 at 45 degrees
        linear *= CARD / quads.height(cards[0] @ linear.T)
        corners, pile = quads.frame(*size) @ linear.T, cards[0].mean(0) @ linear.T
        low = np.maximum(corners.min(0), pile - EXTENT * CARD)
        high = np.minimum(corners.max(0), pile + EXTENT * CARD)
        self.size = int(high[0] - low[0]), int(high[1] - low[1])
        self._matrix = np.vstack([np.column_stack([linear, -low - 0.5]), (0, 0, 1)])
        scale = min(1.0, CARD / self.card_height)
        self._small_size = round(size[0] * scale), round(size[1] * scale)
        self._inverse = np.linalg.inv(self._matrix)
        self.inside = self._inside()  # where the view shows the picture

    def shrink(self, picture: Picture) -> np.ndarray:
        return picture.shrunk(self._small_size)

    def render(self, small: np.ndarray) -> np.ndarray:
        """The view of a picture that `shrink` gave."""
        return cv2.warpAffine(small, self._from_small(), self.size, borderMode=cv2.BORDER_REPLICATE)

    def correct(self, move: np.ndarray) -> None:
        """The camera has moved, and this affine map brings the view back onto the table."""
        self._matrix = np.vstack([move, (0, 0, 1)]) @ self._matrix
        self.inside, self._inverse = self._inside(), np.linalg.inv(self._matrix)

    def from_picture(self, points: np.ndarray) -> np.ndarray:
        return _mapped(points, self._matrix)

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        return _mapped(points, self._inverse)

    def mask(self, corners: np.ndarray, margin: float = 0) -> np.ndarray:
        return quads.mask(quads.grown(corners, margin), self.size[::-1])

    def disc(self, centre: np.ndarray, radius: float) -> np.ndarray:
        return self.stroke(centre, centre, 2 * radius)

    def stroke(self, start: np.ndarray, end: np.ndarray, width: float) -> np.ndarray:
        """A line with round ends, `width` card heights wide."""
        canvas = np.zeros(self.size[::-1], np.uint8)
        ends = np.round([start, end]).astype(int).tolist()
        return cv2.line(canvas, *ends, 1, round(width * CARD)).view(bool)

    def _from_small(self) -> np.ndarray:
        across, down = np.divide(self._picture_size, self._small_size)
        return (self._matrix @ [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])[:2]

    def _inside(self) -> np.ndarray:
        return quads.mask(self.from_picture(quads.frame(*self._picture_size)), self.size[::-1])


def apart(first: np.ndarray, second: np.ndarray) -> float:
    """The distance of two points of the view, in card heights."""
    return math.dist(first, second) / CARD


def outside(point: np.ndarray, corners: np.ndarray) -> float:
    """How far a point of the view lies outside a card, in card heights; negative on the card."""
    return -cv2.pointPolygonTest(corners, point.tolist(), True) / CARD


def holds(mask: np.ndarray, point: np.ndarray) -> bool:
    across, down = round(float(point[0])), round(float(point[1]))
    return 0 <= across < mask.shape[1] and 0 <= down < len(mask) and bool(mask[down, across])


def area(mask: np.ndarray) -> float:
    """In cards."""
    return np.count_nonzero(mask) / CARD_AREA


def _mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (points @ matrix[:2, :2].T + matrix[:2, 2]).astype(np.float32)


def _rectifying(cards: Sequence[np.ndarray]) -> np.ndarray:
    """Metric rectification: the stretch, with no turn, that gives the cards right angles and a card's shape."""
    metric = np.zeros((2, 2))
    for first, second, third, fourth in cards:
        sides = np.column_stack([(second - first + third - fourth) / ASPECT, fourth - first + third - second])
        metric += sides @ sides.T / abs(np.linalg.det(sides))
    values, axes = np.linalg.eigh(metric)
    stretch = max(1.0, float(np.sqrt(values[1] / values[0])) - SQUEEZE)
    return axes @ np.diag([stretch, 1]) @ axes.T
