"""The table as it last lay in plain view. It tells how the camera has jumped since, and what is new on it."""

import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from cocotaki.vision.cards import quads
from cocotaki.vision.picture import Picture, Size

# Pixels along the longer side of the pictures that are compared, and of those in which features are matched. More
# follows a plainer table, and costs time.
COMPARED, MATCHED = 160, 480
# Two pictures show the same if they correlate so well. Lower forgives more arms, and mistakes more patterned cloths.
ALIKE = 0.5
# A jump must fit this much better than none. Lower follows a smaller knock, and also a table that is merely busy.
BETTER = 0.25
LEAST_OVERLAP = 0.3  # of the new picture. Less follows a larger knock, and more chance likenesses


class Landmarks:
    def __init__(self, picture: Picture, top: np.ndarray, draw: np.ndarray | None) -> None:
        """With the corners of the top card and of the draw pile."""
        self.picture, self.top, self.draw = picture, top, draw

    def jump_to(self, picture: Picture) -> np.ndarray | None:
        """The similarity that takes the old picture to this one. None if it has not moved, or that cannot be told."""
        now, same_size = _detail(picture), picture.size == self.picture.size
        still = self._fit(picture, now, np.eye(2, 3)) if same_size else 0
        if still > ALIKE:
            return None
        # A chequered cloth fits itself in many ways, but the draw pile lies in only one.
        fits = [
            (min(self._fit(picture, now, m), self._fit(picture, now, m, self.draw)), m) for m in self._guesses(picture)
        ]
        fit, move = max(fits, key=lambda pair: pair[0])
        return move if fit > max(ALIKE, still + BETTER) else None

    def after(self, picture: Picture, move: np.ndarray) -> "Landmarks":
        draw = None if self.draw is None else cv2.transform(self.draw[None], move)[0]
        return Landmarks(picture, cv2.transform(self.top[None], move)[0], draw)

    def is_new(self, picture: Picture, card: np.ndarray) -> bool:
        """Whether the card with these corners was not lying there then."""
        return picture.size != self.picture.size or self._fit(picture, _detail(picture), np.eye(2, 3), card) < ALIKE

    @cached_property
    def _detail(self) -> np.ndarray:
        return _detail(self.picture)

    @cached_property
    def _features(self) -> tuple[np.ndarray, np.ndarray]:
        return _features(self.picture)

    def _guesses(self, picture: Picture) -> Iterator[np.ndarray]:
        """A phone turns its picture by quarters, which needs no features. A knock is found by ORB and RANSAC."""
        old, new = np.array(self.picture.size) / 2, np.array(picture.size) / 2
        for degrees in range(0, 360, 90):
            move = cv2.getRotationMatrix2D(old.tolist(), degrees, new.max() / old.max())
            yield move + np.column_stack([np.zeros((2, 2)), new - old])
        (then, described), (now, found) = self._features, _features(picture)
        both = described is not None and found is not None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(described, found) if both else ()
        if len(matches) > 2:
            pairs = then[[each.queryIdx for each in matches]], now[[each.trainIdx for each in matches]]
            knock = cv2.estimateAffinePartial2D(*pairs, ransacReprojThreshold=2 * max(picture.size) / MATCHED)[0]
            yield from () if knock is None else [knock]

    def _fit(self, picture: Picture, now: np.ndarray, move: np.ndarray, card: np.ndarray | None = None) -> float:
        """The correlation of `now` with the moved old picture, or only around a `card` of that."""
        old, shrunk = self._detail, COMPARED / max(self.picture.size)
        small = move * COMPARED / max(picture.size) / [shrunk, shrunk, 1]
        where = np.ones(old.shape, bool) if card is None else quads.mask(quads.grown(card * shrunk, 0.2), old.shape)
        then, shared = (cv2.warpAffine(each, small, now.shape[::-1]) for each in (old, where.view(np.uint8)))
        if card is None and shared.mean() < LEAST_OVERLAP:
            return 0.0
        one, two = then[shared > 0], now[shared > 0]
        return float(one @ two / (np.linalg.norm(one) * np.linalg.norm(two) + 1e-6))


def clockwise(move: np.ndarray) -> float:
    """The degrees by which this turns the picture."""
    return math.degrees(math.atan2(move[1, 0], move[0, 0]))


def _grey(picture: Picture, longer_side: int) -> np.ndarray:
    scale = longer_side / max(picture.size)
    size: Size = max(1, round(picture.size[0] * scale)), max(1, round(picture.size[1] * scale))
    return cv2.cvtColor(picture.shrunk(size), cv2.COLOR_BGR2GRAY)


def _detail(picture: Picture) -> np.ndarray:
    """What is neither grain nor shading. Its root keeps a bright sleeve from outweighing the whole table."""
    grey = np.log1p(_grey(picture, COMPARED).astype(np.float32))
    detail = cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 4)
    for axis in (0, 1):  # a flickering lamp's bands would fit themselves best in a picture that had turned over
        detail -= np.sort(detail, axis).take([detail.shape[axis] // 2], axis)
    return np.sign(detail) * np.sqrt(np.abs(detail))


def _features(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Their places in the whole picture, and their descriptors."""
    points, described = cv2.ORB.create(fastThreshold=7).detectAndCompute(_grey(picture, MATCHED), None)
    return np.array([point.pt for point in points]) * max(picture.size) / MATCHED, described
