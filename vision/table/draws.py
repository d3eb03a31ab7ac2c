"""Watches the draw pile. A draw is a hand that stops on it and leaves with a card that it did not bring."""

from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

import numpy as np

from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import Hand, Hands, HandState, Pose, speed
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.top_view import outside

# Card heights: fingertips this near the pile are on it.
ON_PILE = 0.15
# Seconds for which a hand is looked at before it comes and after it leaves.
COMING, LEAVING = 0.6, 0.3
# So much of a back in the hand is a card.
SHOWS = 0.2
# Log odds that are added for a back that would not show in the hand. Most hands that stop on the pile do take a card.
UNSHOWN = 1.5
# And for a hand that goes on to the discard pile with no back in it, and so has only waited there.
WAITED = -2.0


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

    @property
    def busy_since(self) -> float | None:
        return min((visit.came for visit in self._visits.values()), default=None)

    def see(self, frame: Frame, discard: np.ndarray) -> list[Draw]:
        """`discard` is the outline of the discard pile's top card."""

        def is_on_pile(pose: Pose) -> bool:
            """By the fingertips: a silhouette runs on into a shadow, or into cards that are held over the pile."""
            return outside(pose.arm.end, self.corners) < min(ON_PILE, outside(pose.arm.end, discard))

        for hand in (hand for hand in self._hands.reaching if is_on_pile(hand.poses[-1])):
            # A hand of the table's colour, or from just beyond the picture, shows that it moves only as it leaves.
            *_, first = takewhile(is_on_pile, reversed(hand.between(frame.at - COMING, frame.at)))
            self._visits.setdefault(hand, Visit(first.at, frame.at)).left = frame.at
        ended = [h for h, visit in self._visits.items() if h.state is HandState.GONE or frame.at > visit.left + LEAVING]
        draws = [self._judge(hand, self._visits.pop(hand), discard) for hand in ended]
        return [draw for draw in draws if draw.sure > 0.1]

    def _judge(self, hand: Hand, visit: Visit, discard: np.ndarray) -> Draw:
        view, poses = self._scene.view, hand.between(visit.came, visit.left)
        stops = [one.at for one, two in pairwise(poses) if speed(one, two) < self._config.stopped]
        palette = Palette(view, self._scene.rest, self.corners, view.mask(self.corners, 0.05))
        coming = palette.shares(hand.between(visit.came - COMING, visit.came))
        leaving = palette.shares(hand.between(visit.left, visit.left + LEAVING))
        gain = max(leaving) - (float(np.median(coming)) if coming else 0) if leaving else None
        stopped = np.interp(max(len(stops), len(poses) - 3), [0, 1, 3, 8], [-7.5, -0.5, 1.2, 2.5])
        carried = 0.0 if gain is None else float(np.interp(gain, [0, 0.2], [-2, 5]))
        if not self._back_shows():
            carried = max(carried, UNSHOWN)
        if carried < 0 and outside(hand.arm.end, discard) < ON_PILE:
            carried += WAITED
        sure = float(1 / (1 + np.exp(-stopped - carried)))
        return Draw(stops[0] if stops else visit.came, hand, self.corners.mean(0), sure, self._count(poses, palette))

    def _back_shows(self) -> bool:
        """A back of the table's colour leaves no sign in a hand."""
        scene, view = self._scene, self._scene.view
        back, around = view.mask(self.corners, -0.1), view.mask(self.corners, 0.4) & ~view.mask(self.corners, 0.2)
        if not (back.any() and around.any()):
            return False
        unlike = np.abs(scene.rest[back] - np.median(scene.rest[around], axis=0)).max(1) > scene.limit[back]
        return bool(unlike.mean() > SHOWS)

    def _count(self, poses: list[Pose], palette: Palette) -> int | None:
        """Cards that are pulled off one by one. What goes in one pull has no count: a squared stack looks like one."""
        runs = [
            (off, list(run)) for off, run in groupby(poses, lambda pose: outside(pose.arm.end, self.corners) > ON_PILE)
        ]
        pulls = [run for off, run in runs[1:-1] if off]
        return len(pulls) + 1 if pulls and all(max(palette.shares(run), default=0) > SHOWS for run in pulls) else None
