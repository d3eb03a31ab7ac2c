"""Watches the draw pile. A draw is a hand that stops on it and leaves with a card that it did not bring."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from cocotaki.vision.table.config import MEMORY, SightConfig
from cocotaki.vision.table.discards import DiscardWatch, PileState
from cocotaki.vision.table.hands import AFTER, COMING, LAYING, Hand, Hands, Pose, has_stopped
from cocotaki.vision.table.palette import SHOWS, Palette
from cocotaki.vision.table.pile import probability
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.top_view import AROUND, FINGERTIP, OUTLINE, apart, outside

LEAVING = 2 * AFTER  # seconds for which a hand is looked at after it leaves. Longer delays a draw's report
LEAST_REPORTED = 0.1  # less tells the referee of more hands that only passed


class Signs(NamedTuple):
    """What speaks for or against a visit to the pile being a draw."""

    stopped: float  # the root of the seconds for which the fingertips lay still
    astray: float  # card heights by which they missed the pile's middle
    gained: float  # the root of the share of a back that left in the hand, less what came in it
    laid: float  # 1 if a card landed meanwhile that it may have brought, so that it only threw it or waited there
    always: float = 1

    @property
    def sure(self) -> float:
        return probability(float(np.dot(self, WEIGHTS)))


# A logistic regression. `cocotaki bench seats --fit` gives it.
WEIGHTS = Signs(stopped=5.63, astray=-4.62, gained=4.69, laid=-4.24, always=-1.8)


@dataclass(frozen=True, slots=True)
class Draw:
    at: float
    hand: Hand
    place: np.ndarray
    sure: float
    cards: int | None


@dataclass(slots=True)
class Visit:
    came: float
    left: float


class DrawWatch:
    def __init__(self, scene: Scene, hands: Hands, corners: np.ndarray, config: SightConfig) -> None:
        self._scene, self._hands, self.corners, self._config = scene, hands, corners, config
        self._visits: dict[Hand, Visit] = {}
        self.latest: deque[tuple[float, Signs]] = deque(maxlen=MEMORY)

    @property
    def busy_since(self) -> float | None:
        return min((visit.came for visit in self._visits.values()), default=None)

    def see(self, frame: Frame, discards: DiscardWatch) -> list[Draw]:
        discard, is_changing = discards.pile.top.corners, discards.state is PileState.CHANGED

        def is_on_pile(pose: Pose) -> bool:
            """By the fingertips: a silhouette runs on into a shadow, or into cards that are held over the pile."""
            return outside(pose.arm.end, self.corners) < min(FINGERTIP, outside(pose.arm.end, discard))

        for hand in (hand for hand in self._hands.reaching if is_on_pile(hand.poses[-1])):
            # A hand of the table's colour, or from just beyond the picture, shows that it moves only as it leaves.
            *_, first = takewhile(is_on_pile, reversed(hand.between(frame.at - COMING, frame.at)))
            self._visits.setdefault(hand, Visit(first.at, frame.at)).left = frame.at
        ended = [
            hand for hand, visit in self._visits.items() if frame.at > visit.left + (LAYING if is_changing else LEAVING)
        ]
        draws = [self._judge(hand, self._visits.pop(hand), discards) for hand in ended]
        return [draw for draw in draws if draw.sure > LEAST_REPORTED]

    def _judge(self, hand: Hand, visit: Visit, discards: DiscardWatch) -> Draw:
        view, poses, middle = self._scene.view, hand.between(visit.came, visit.left), self.corners.mean(0)
        stops = [(one.at, two.at) for one, two in pairwise(poses) if has_stopped(one, two, self._config)]
        palette = Palette(view, self._scene.rest, self.corners, view.mask(self.corners, OUTLINE))
        brought = float(np.median(palette.shares(hand.between(visit.came - COMING, visit.came)) or [0]))
        leaving = palette.shares(hand.between(visit.left, visit.left + LEAVING))
        # A back would not show against a table or a sleeve of its own colours, and most hands that stop take one.
        would_show = leaving and brought < 1 - 2 * SHOWS and self._back_shows()
        signs = Signs(
            stopped=math.sqrt(min(sum(end - start for start, end in stops), COMING)),
            astray=min((apart(pose.arm.end, middle) for pose in poses), default=0),
            gained=math.sqrt(max(0, max(leaving) - brought) if would_show else SHOWS),
            laid=float(discards.may_have_laid(hand, visit.came - LAYING)),
        )
        at = stops[0][0] if stops else visit.came
        self.latest.append((at, signs))
        return Draw(at, hand, middle, signs.sure, self._count(poses, palette))

    def _back_shows(self) -> bool:
        """A back of the table's colour leaves no sign in a hand."""
        scene, view = self._scene, self._scene.view
        back, around = (
            view.mask(self.corners, -FINGERTIP),
            view.mask(self.corners, AROUND) & ~view.mask(self.corners, FINGERTIP),
        )
        if not (back.any() and around.any()):
            return False
        unlike = np.abs(scene.rest[back] - np.median(scene.rest[around], axis=0)).max(1) > scene.limit[back]
        return bool(unlike.mean() > SHOWS)

    def _count(self, poses: list[Pose], palette: Palette) -> int | None:
        """Cards that are pulled off one by one. What goes in one pull has no count: a squared stack looks like one."""
        runs = [
            (off, list(run))
            for off, run in groupby(poses, lambda pose: outside(pose.arm.end, self.corners) > FINGERTIP)
        ]
        pulls = [run for off, run in runs[1:-1] if off]
        return len(pulls) + 1 if pulls and all(max(palette.shares(run), default=0) > SHOWS for run in pulls) else None
