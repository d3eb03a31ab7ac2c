"""What differs from the table at rest, and what is moving, in a small copy of each frame."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cocotaki.vision.picture import Picture
from cocotaki.vision.table.light import brightest, difference, middle, relit

CARD_PIXELS = 32
MOST_PIXELS = 480 * 270
HISTORY = 3.0
# Differences below this many grey levels, or below this many times the camera's grain, are nothing.
LEAST_DIFFERENCE, GRAIN = 10, 4.5
# So is one part in this many of a place's brightness: exposure never holds quite still.
FLICKER = 10
# A frame within this many grey levels of a calm one is calm too, and is not examined.
CALM = 7
# Seconds until something that lies still becomes part of the table.
SETTLE, SETTLE_ARM = 0.4, 3.0
# A long shape that has not stirred for this long is no arm, but piles that were shoved along.
LIFELESS = 0.8
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Glimpse:
    at: float
    picture: np.ndarray
    changed: np.ndarray
    moving: np.ndarray
    lively: np.ndarray  # moved a moment ago
    card_height: float

    @cached_property
    def blobs(self) -> tuple[np.ndarray, np.ndarray]:
        """A number for each changed pixel's blob, and each blob's left, top, width, height and area."""
        joined = cv2.dilate(self.changed.view(np.uint8), SQUARE, iterations=2)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
        return labels, stats

    @cached_property
    def arms(self) -> np.ndarray:
        """The blobs that come in from the picture's edge, or are alive and longer than any pile."""
        labels, stats = self.blobs
        left, top, width, height = stats[:, :4].T
        at_edge = (left == 0) | (top == 0) | (left + width == labels.shape[1]) | (top + height == len(labels))
        alive = np.bincount(labels[self.lively & self.changed], minlength=len(stats)) > 8
        is_arm = at_edge | (alive & (np.maximum(width, height) > 2.3 * self.card_height))
        is_arm[0] = False
        return is_arm[labels] & self.changed

    @cached_property
    def stirring(self) -> np.ndarray:
        """The blobs that move."""
        labels, stats = self.blobs
        moves = np.bincount(labels[self.moving & self.changed], minlength=len(stats)) > 2
        return moves[labels] & self.changed

    @property
    def restless(self) -> np.ndarray:
        """All that may be an arm: one as dark as the table shows only in moving pieces."""
        return self.arms | self.stirring

    def without(self, place: np.ndarray) -> "Glimpse":
        return replace(self, changed=self.changed & ~place)


class Motion:
    def __init__(self, picture: np.ndarray, card_height: float) -> None:
        height, width = picture.shape[:2]
        self.scale = min(1, CARD_PIXELS / card_height, (MOST_PIXELS / (width * height)) ** 0.5)
        self._size = round(width * self.scale), round(height * self.scale)
        self.card_height = card_height * self.scale
        self.rest = Picture.of(picture).shrunk(self._size)
        self.history: deque[Glimpse] = deque()
        self._calm: np.ndarray | None = None  # a thumbnail of the last frame, if nothing was going on in it
        self._moved_at = np.zeros(self.rest.shape[:2], np.float32)

    def small(self, points: np.ndarray) -> np.ndarray:
        """Points of the full frame in the small copy."""
        return ((points + 0.5) * self.scale - 0.5).astype(np.float32)

    def see(self, at: float, picture: Picture) -> Glimpse:
        small = picture.shrunk(self._size)
        thumbnail = cv2.resize(small, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        if self.history and self._calm is not None and cv2.norm(thumbnail, self._calm, cv2.NORM_INF) < CALM:
            glimpse = replace(self.history[-1], at=at)
        else:
            glimpse = self._compare(at, small)
            self._calm = None if glimpse.changed.any() or glimpse.lively.sum() > 20 else thumbnail
        self.history.append(glimpse)
        while self.history[0].at < at - HISTORY:
            self.history.popleft()
        return glimpse

    def _compare(self, at: float, small: np.ndarray) -> Glimpse:
        small = relit(small, self.rest, np.zeros(small.shape[:2], bool)).picture
        from_rest = difference(small, self.rest)
        from_last = difference(small, self.history[-1].picture if self.history else small)
        floor = max(LEAST_DIFFERENCE, GRAIN * middle(from_last[::6, ::6]))
        limit = np.maximum(brightest(self.rest) // FLICKER, round(min(floor, 255)))
        changed = cv2.morphologyEx((from_rest > limit).view(np.uint8), cv2.MORPH_CLOSE, SQUARE)
        changed = cv2.medianBlur(changed, 3).view(bool)
        moving = from_last > limit
        self._moved_at[moving] = at
        return Glimpse(at, small, changed, moving, self._moved_at > at - LIFELESS, self.card_height)

    def between(self, start: float, end: float) -> list[Glimpse]:
        return [glimpse for glimpse in self.history if start <= glimpse.at <= end]

    def still_for(self, glimpse: Glimpse, place: np.ndarray) -> float:
        """For how many seconds nearly all of a place has not moved."""
        return float(glimpse.at - np.percentile(self._moved_at[place], 95))

    def upset(self, glimpse: Glimpse) -> bool:
        """Whether the picture has changed all over, as after a bump or a new lamp. Arms never cover so much."""
        cells = cv2.resize(glimpse.changed.view(np.uint8) * 255, (8, 6), interpolation=cv2.INTER_AREA)
        spread = (cells > 6).mean()
        return bool(spread > 0.7 or cells.mean() > 100 or (spread > 0.3 and self._slid(glimpse)))

    def _slid(self, glimpse: Glimpse) -> bool:
        """Whether the whole picture has moved. On a plain table, a bump changes only a few outlines."""
        then, now = (cv2.cvtColor(p, cv2.COLOR_BGR2GRAY).astype(np.float32) for p in (self.rest, glimpse.picture))
        shift, _ = cv2.phaseCorrelate(then, now, cv2.createHanningWindow(self._size, cv2.CV_32F))
        undo = np.array([[1, 0, -shift[0]], [0, 1, -shift[1]]])
        back = cv2.warpAffine(now, undo, self._size, borderMode=cv2.BORDER_REPLICATE)
        return bool(np.abs(back - then)[glimpse.changed].mean() < 0.6 * np.abs(now - then)[glimpse.changed].mean())

    def accept(self, glimpse: Glimpse, where: np.ndarray) -> None:
        """Make this part of the picture part of the table at rest."""
        cv2.copyTo(glimpse.picture, where.view(np.uint8), self.rest)

    def settle(self, glimpse: Glimpse, watched: np.ndarray) -> None:
        """Accept whatever has come to rest, except where a change still waits for an explanation."""
        if glimpse.changed.any():
            labels, stats = glimpse.blobs
            still_for = glimpse.at - self._moved_at
            restless = glimpse.changed & (watched | (still_for < np.where(glimpse.arms, SETTLE_ARM, SETTLE)))
            at_rest = np.bincount(labels[restless], minlength=len(stats)) == 0
            at_rest[0] = False
            self.accept(glimpse, at_rest[labels])
            if (still := glimpse.arms & ~watched & (still_for > SETTLE)).sum() > self.card_height**2 / 2:
                self._accept_ghosts(glimpse, still)
        else:
            # Daylight drifts. Rounding ignores steps below three grey levels, which is harmless.
            cv2.addWeighted(self.rest, 0.8, glimpse.picture, 0.2, 0, self.rest)

    def _accept_ghosts(self, glimpse: Glimpse, still: np.ndarray) -> None:
        """An arm that had become part of the table leaves a ghost, whose outline shows only in the picture at rest."""
        count, labels = cv2.connectedComponents(cv2.dilate(still.view(np.uint8), SQUARE))
        outline = cv2.morphologyEx(glimpse.changed.view(np.uint8), cv2.MORPH_GRADIENT, SQUARE).view(bool)
        now, then = (
            np.bincount(labels[outline], cv2.morphologyEx(each, cv2.MORPH_GRADIENT, SQUARE)[outline].max(1), count)
            for each in (glimpse.picture, self.rest)
        )
        self.accept(glimpse, (now < 0.6 * then)[labels] & (labels > 0))
