"""Background subtraction in the top view: the table at rest, and what lies or moves in front of it."""

from collections import deque
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from cocotaki.vision.picture import Picture
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.light import Relit, beyond, brightest, difference, middle, relit, unmatched
from cocotaki.vision.table.steadying import Steadier
from cocotaki.vision.table.top_view import CARD, COARSE, TopView, area

# Seconds: how far back frames are kept, and how often the features for steadying are chosen anew. Longer dates a
# hidden card further back and costs memory, or steadies by things that have since been moved.
HISTORY, NEW_FEATURES = 6.5, 2.0
# Seconds between looks for the bands of a lamp, and for how long after finding some they are looked for in each frame.
# Looking oftener costs time.
BANDS_GAP, BANDS_LAST = 0.5, 10.0
SHIMMER = 0.3  # seconds after the camera last moved in which a change of one pixel is ignored, a card's too
# A difference is nothing below this many times the camera's grain, or one part in so many of the brightness. Lower
# limits show white on white, and also noise and shadows.
GRAIN, EXPOSURE = 4.5, 10
# Votes a second. A pixel's look is usual once it has the second number, and never has more than the third. More
# remembers the table under a resting fan for longer, and also a cup that has gone.
VOTES, FIRST_VOTES, MOST_VOTES = 1000, 500, 20_000
# Pixels by which a card slides when another lands on it, and the area, in cards, that looks otherwise where another
# card lies. Less notices white on white, and also an old card under a passing shadow.
SLID, OTHER_PRINT = 2, 0.07
ALL_OVER = 0.7  # of the view. Less notices a smaller knock, and takes a crowd of arms for one
SQUARE = np.ones((3, 3), np.uint8)
FINGER = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, slots=True)
class Frame:
    at: float
    picture: np.ndarray  # the top view, in the light of the table at rest
    changed: np.ndarray  # against the table at rest
    solid: np.ndarray  # the same without what is thinner than a finger, such as the edge of a card that slid
    moving: np.ndarray  # against the frame before
    bulk: np.ndarray  # what is solid, and thicker than any arm


class Scene:
    def __init__(self, view: TopView, picture: Picture, config: SightConfig) -> None:
        self.view, self._config = view, config
        self.rest = view.render(view.shrink(picture))
        self.light = Relit(self.rest, 1, False)
        self.limit = np.full(self.rest.shape[:2], config.least_difference, np.uint8)  # the least change, by pixel
        self.history: deque[Frame] = deque()
        self.steadied_at = -np.inf  # when the camera last moved
        self.disturbed = False  # the picture has changed all over, as after a knock that could not be undone
        self._usual, self._votes = self.rest.copy(), np.full(self.rest.shape[:2], FIRST_VOTES, np.uint16)
        self._moved_at = np.full(self.rest.shape[:2], -np.inf, np.float32)
        self._steadier, self._features_at = Steadier(self.rest, view.inside), -np.inf
        self._bands_sought_at = self._bands_found_at = -np.inf
        self._head = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(config.thickest_arm * CARD / COARSE) | 1,) * 2)
        self._nothing = np.zeros_like(view.inside)

    def see(self, at: float, picture: Picture) -> Frame:
        frame = self._compare(at, self._steadied(at, self.view.shrink(picture)))
        self.disturbed = _disturbed(frame)
        self.history.append(frame)
        while self.history[0].at < at - HISTORY:
            self.history.popleft()
        return frame

    def flickers(self, at: float) -> bool:
        return at < self._bands_found_at + BANDS_LAST

    def differs(self, picture: np.ndarray, reference: np.ndarray, slide: int = 1) -> np.ndarray:
        """Where a picture shows something that the reference does not show within `slide` pixels."""
        return beyond(picture, reference, slide) > self.limit

    def shows_other(self, picture: np.ndarray, reference: np.ndarray, place: np.ndarray, slide: int = SLID) -> bool:
        """Whether a card's place has other print, even if what lay there has slid."""
        return area(self.differs(picture, reference, slide) & place) > OTHER_PRINT

    def unmatched(self, now: np.ndarray, then: np.ndarray, place: np.ndarray, slide: int, times: int = 2) -> np.ndarray:
        """The part of a place that differs by so many `times` the least change from all that may have slid there."""
        left, top, width, height = cv2.boundingRect(place.view(np.uint8))
        window, new = np.s_[top : top + height, left : left + width], place.copy()
        if width:
            new[window] &= unmatched(now, then, window, slide) > times * self.limit[window].astype(int)
        return new

    def accept(self, frame: Frame, where: np.ndarray) -> None:
        """Make this part of the picture part of the table at rest."""
        self.rest = cv2.copyTo(frame.picture, where.view(np.uint8), self.rest.copy())
        self._votes[where] = 0

    def settle(self, frame: Frame, hands: np.ndarray, unexplained: np.ndarray) -> None:
        """Accept what has come to rest: a hand only after a long time, and an unexplained change never."""
        still_for = frame.at - self._moved_at
        still = (still_for > self._config.settle) & ~hands | (still_for > self._config.settle_hand)
        # Daylight drifts. Rounding ignores steps below three grey levels, which is harmless.
        drifted = cv2.addWeighted(self.rest, 0.8, frame.picture, 0.2, 0)
        cv2.copyTo(frame.picture, frame.changed.view(np.uint8), drifted)
        self.rest = cv2.copyTo(drifted, (still & ~unexplained).view(np.uint8), self.rest.copy())
        if frame.at > self._features_at + NEW_FEATURES and frame.at > self.steadied_at + NEW_FEATURES:
            quiet = cv2.erode((self.view.inside & (still_for > NEW_FEATURES)).view(np.uint8), FINGER, iterations=2)
            self._steadier, self._features_at = Steadier(self.rest, quiet), frame.at

    def _steadied(self, at: float, small: np.ndarray) -> np.ndarray:
        busy = None
        if self.disturbed or at > self._bands_sought_at + BANDS_GAP or self.flickers(at):
            busy = self.history[-1].solid if self.history and not self.disturbed else ~self.view.inside
            self._bands_sought_at = at
        self.light = relit(self.view.render(small), self.rest, busy)
        if self.light.has_bands:
            self._bands_found_at = at
        if (move := self._steadier.move(self.light.picture)) is not None:
            moved = cv2.warpAffine(self.light.picture, move, self.view.size, borderMode=cv2.BORDER_REPLICATE)
            # On a plain table the features lie on the piles, which may have moved by themselves.
            if cv2.norm(moved, self.rest, cv2.NORM_L1) < cv2.norm(self.light.picture, self.rest, cv2.NORM_L1):
                self.view.correct(move)
                self.steadied_at, self.light = at, relit(self.view.render(small), self.rest, busy)
        return self.light.picture

    def _unusual(self, at: float, picture: np.ndarray) -> np.ndarray:
        """Where the picture is not what it mostly shows, by Boyer and Moore's majority vote on each pixel.

        A fan or a hand that has lain still is part of the table at rest. This keeps it from leaving a ghost.
        """
        unusual = difference(picture, self._usual) > self.limit
        known = self._votes > FIRST_VOTES
        votes = round(VOTES * min(at - self.history[-1].at, 1)) if self.history else 0
        self._votes += votes
        cv2.subtract(self._votes, 2 * votes, self._votes, unusual.view(np.uint8))  # which stops at 0
        cv2.min(self._votes, MOST_VOTES, self._votes)
        cv2.copyTo(self.rest, (self._votes == 0).view(np.uint8), self._usual)
        return unusual | ~known

    def _compare(self, at: float, picture: np.ndarray) -> Frame:
        # A steadied picture still shimmers along every sharp edge.
        unlike = partial(beyond, pixels=1) if at < self.steadied_at + SHIMMER else difference
        from_last = unlike(picture, self.history[-1].picture if self.history else picture)
        least = self._config.least_difference
        floor = np.clip(GRAIN * middle(from_last[::COARSE, ::COARSE]), least, 3 * least)
        self.limit = cv2.max(cv2.convertScaleAbs(brightest(self.rest), alpha=1 / EXPOSURE), round(floor))
        changed = (unlike(picture, self.rest) > self.limit) & self.view.inside & self._unusual(at, picture)
        changed = cv2.medianBlur(changed.view(np.uint8), 3)
        solid = cv2.morphologyEx(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, SQUARE), cv2.MORPH_OPEN, FINGER)
        moving = cv2.medianBlur((from_last > self.limit).view(np.uint8), 3)
        np.copyto(self._moved_at, at, where=cv2.dilate(moving, FINGER).view(bool))
        return Frame(at, picture, changed.view(bool), solid.view(bool), moving.view(bool), self._bulk(solid))

    def _bulk(self, solid: np.ndarray) -> np.ndarray:
        """A morphological opening, on a coarse grid."""
        cores = cv2.erode(
            cv2.morphologyEx(solid[::COARSE, ::COARSE], cv2.MORPH_CLOSE, SQUARE), self._head, borderValue=0
        )
        if not cores.any():
            return self._nothing
        bulk = cv2.dilate(cv2.dilate(cores, self._head), SQUARE)
        return cv2.resize(bulk, self.view.size, interpolation=cv2.INTER_NEAREST).view(bool)


def _disturbed(frame: Frame) -> bool:
    """Arms make solid shapes, and leave some of the table free. A camera that has moved changes every fine line."""
    lines = cv2.resize((frame.changed & ~frame.solid).view(np.uint8) * 255, (128, 96))
    lines = cv2.resize(lines, (8, 6), interpolation=cv2.INTER_AREA)
    return bool((lines > 10).mean() > ALL_OVER or np.count_nonzero(frame.changed) > ALL_OVER * frame.changed.size)
