"""Follows each hand from its seat to the piles and back, by nearest-neighbour association of the arms in each frame."""

from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count

import numpy as np

from cocotaki.vision.table.chords import Arm
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.scene import HISTORY, Frame, Scene
from cocotaki.vision.table.top_view import CARD, EXTENT, FINGERTIP, HAND, apart

# Card heights by which an arm's place on the rim may move between two frames. Its tip may move four times as far.
# More follows a quicker hand, and takes two neighbours for one.
SAME_ARM = 1.3
# Seconds: before a move in which its hand comes, around it in which a card flies or lands, and after it in which the
# hand is still there. Longer ones suit slow children, and give a hand the card of the player before.
COMING, LAYING, AFTER = 0.7, 0.5, 0.15


class HandState(Enum):
    RESTING = auto()  # it has not left its place: a fan, a head, or a hand that lies on the table
    REACHING = auto()
    GONE = auto()


@dataclass(frozen=True, slots=True)
class Pose:
    frame: Frame
    arm: Arm

    @property
    def at(self) -> float:
        return self.frame.at


@dataclass(eq=False)
class Hand:
    number: int
    poses: list[Pose] = field(default_factory=list)
    state: HandState = HandState.RESTING
    set_out: bool = False  # it has been reaching

    @property
    def arm(self) -> Arm:
        return self.poses[-1].arm

    def between(self, start: float, end: float) -> list[Pose]:
        return [pose for pose in self.poses if start <= pose.at <= end]


class Hands:
    def __init__(self, scene: Scene, config: SightConfig) -> None:
        self._view, self._config, self._numbers = scene.view, config, count(1)
        self.recent: list[Hand] = []  # with those that have gone within the scene's history
        self.reaching: list[Hand] = []  # and seen in the latest frame
        self.cover = np.zeros(scene.view.size[::-1], bool)  # where those may be

    def see(self, frame: Frame, arms: list[Arm]) -> None:
        free = [hand for hand in self.recent if hand.state is not HandState.GONE]
        pairs = sorted((_unlike(hand.arm, arm), h, a) for h, hand in enumerate(free) for a, arm in enumerate(arms))
        owners: dict[int, Hand] = {}
        for unlike, h, a in pairs:
            if unlike < SAME_ARM and a not in owners and free[h] not in owners.values():
                owners[a] = free[h]
        for index, arm in enumerate(arms):
            if index not in owners:
                owners[index] = Hand(next(self._numbers))
                self.recent.append(owners[index])
            owners[index].poses.append(Pose(frame, arm))
        for hand in self.recent:
            self._age(hand, frame.at)
        self.recent = [hand for hand in self.recent if hand.poses]
        self.reaching = [hand for hand in owners.values() if hand.state is HandState.REACHING]
        self.cover = np.zeros_like(self.cover)
        for hand in self.reaching:
            self.cover |= self.place(hand.arm)

    def place(self, arm: Arm) -> np.ndarray:
        """Where an arm lies, up to the shoulder."""
        return self._view.stroke(arm.back(FINGERTIP), arm.back(2 * EXTENT), 2 * HAND)

    def _age(self, hand: Hand, now: float) -> None:
        if now - hand.poses[-1].at > self._config.coast:
            hand.state = HandState.GONE
        elif hand.state is HandState.RESTING and _has_set_out(hand, self._config.set_out):
            hand.state, hand.set_out = HandState.REACHING, True
        hand.poses = hand.between(now - HISTORY, now)


def has_stopped(first: Pose, second: Pose, config: SightConfig) -> bool:
    """By the detector's fingertips or by the silhouette's tip, since each jitters in its own way."""
    moved = min(apart(first.arm.end, second.arm.end), apart(first.arm.tip, second.arm.tip))
    return moved < config.stopped * (second.at - first.at)


def _has_set_out(hand: Hand, distance: float) -> bool:
    """Whether the hand has moved so far, or came so fast that its whole arm was not there a frame ago."""
    first, last = hand.poses[0], hand.poses[-1]
    wrist, near = last.arm.back(min(distance, last.arm.length)), FINGERTIP * CARD
    left, top, right, bottom = np.concatenate([wrist - near, wrist + near]).round().clip(0).astype(int)
    moving = last.frame.moving[top:bottom, left:right]
    return apart(first.arm.tip, last.arm.tip) > distance or (last.arm.length > 3 * distance and bool(moving.any()))


def _unlike(old: Arm, new: Arm) -> float:
    return max(apart(old.root, new.root), apart(old.tip, new.tip) / 4) + apart(old.tip, new.tip) / 20
