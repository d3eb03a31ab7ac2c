"""The arms in one frame. The hand detector says which there are, and the silhouettes how far each one reaches."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.vision.cards import hand_detector
from cocotaki.vision.cards.hand_detector import FoundHand
from cocotaki.vision.table.chords import STEP, Arm, Middle
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.top_view import AROUND, CARD, HAND, SLIVER, area, holds

# A chord is a hand's if it passes through the palm, and its root is within so many degrees. More suits a bent wrist,
# and gives a hand its neighbour's arm.
SAME_WAY = 35
TILE = hand_detector.STRIDE * CARD / hand_detector.CARD_HEIGHT  # pixels of the view in one step of the detector's sizes


@dataclass(frozen=True, slots=True)
class Look:
    """What the hand detector made of a window of the top view."""

    window: tuple[slice, slice]
    picture: np.ndarray
    hands: list[FoundHand]
    on_arm: np.ndarray  # for each pixel of the window, the odds that skin or a sleeve shows

    @property
    def corner(self) -> np.ndarray:
        return np.array([self.window[1].start, self.window[0].start])

    def shows_arm(self, chord: Arm) -> bool:
        points = (np.linspace(chord.root, chord.tip, 10) - self.corner).astype(int)
        across, down = points[((points >= 0) & (points < self.on_arm.shape[::-1])).all(1)].T
        return len(down) > 2 and bool(self.on_arm[down, across].mean() > 0.5)


class ArmFinder:
    """The detector runs only around what is new in the table's middle, and only when that has changed."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._last: Look | None = None

    def find(self, frame: Frame, middle: Middle) -> list[Arm]:
        chords, new = middle.chords(frame), (frame.solid & middle.inner).view(np.uint8)
        if not new.any():
            return _unless_bulk(_joined([], chords, lambda chord: False), frame)
        if self._last is None or not self._still_holds(self._last, frame, new, middle):
            window = _window(new, middle)
            picture = frame.picture[window]
            hands, on_arm = hand_detector.look(picture, CARD)
            self._last = Look(window, picture, hands, cv2.resize(on_arm, picture.shape[1::-1]))
        return _unless_bulk(_arms(self._last, chords, middle), frame)

    def _still_holds(self, look: Look, frame: Frame, new: np.ndarray, middle: Middle) -> bool:
        changed = difference(frame.picture[look.window], look.picture) > self._scene.limit[look.window]
        within = np.count_nonzero(new[look.window]) == np.count_nonzero(new)
        return within and area(changed & middle.inner[look.window]) < SLIVER


def _unless_bulk(arms: list[Arm], frame: Frame) -> list[Arm]:
    """A chord through a head is no arm, unless the detector saw a hand on it."""
    return [arm for arm in arms if arm.fingertips is not None or not holds(frame.bulk, arm.back(min(HAND, arm.length)))]


def _window(new: np.ndarray, middle: Middle) -> tuple[slice, slice]:
    """Around all that is new, in a size that the detector takes without squeezing it."""
    box, spans = cv2.boundingRect(new), []
    for axis in (1, 0):
        (start, length), (low, most) = box[axis::2], middle.box[axis::2]
        side = min(most, round(math.ceil((length + 2 * HAND * CARD) / TILE) * TILE))
        first = min(max(start - (side - length) // 2, low), low + most - side)
        spans.append(slice(first, first + side))
    return spans[0], spans[1]


def _arms(look: Look, chords: list[Arm], middle: Middle) -> list[Arm]:
    corner = look.corner
    arms: list[Arm] = []
    for hand in (hand for hand in look.hands if hand.fan < 0.5):
        chord = next((chord for chord in chords if _agree(chord, hand, corner)), None)
        chords = [other for other in chords if other is not chord]
        arm = _cut(chord, hand.tip + corner) if chord else _extended(hand, corner, middle)
        if arm.length > AROUND:
            arms.append(arm)
    return _joined(arms, chords, look.shows_arm)


def _joined(arms: list[Arm], chords: list[Arm], shows_arm: Callable[[Arm], bool]) -> list[Arm]:
    """The detector misses a blurred or gloved hand, and a tossed card has none."""
    for chord in chords:
        vouched = shows_arm(chord) or not any(arm.length > 1 for arm in arms)
        if vouched and not any(chord.runs_beside(arm) for arm in arms):
            arms.append(chord)
    return arms


def _agree(chord: Arm, hand: FoundHand, corner: np.ndarray) -> bool:
    way, to_palm = (chord.root - chord.tip) / chord.length / CARD, hand.palm + corner - chord.tip
    aside = abs(way[0] * to_palm[1] - way[1] * to_palm[0]) / CARD
    return bool(aside < HAND and way @ _way(hand) > np.cos(np.radians(SAME_WAY)))


def _cut(chord: Arm, fingertips: np.ndarray) -> Arm:
    """A chord may stop short at a hand of the table's colour, or run on by more than a card, into an arm or a fan."""
    beyond = float((fingertips - chord.tip) @ (chord.root - chord.tip)) / chord.length / CARD**2
    return Arm(chord.root, chord.tip if 0 <= beyond <= 1 else chord.back(beyond), fingertips)


def _extended(hand: FoundHand, corner: np.ndarray, middle: Middle) -> Arm:
    """From the fingertips towards the elbow, as far as the rim."""
    tip = (hand.tip + corner).astype(np.float32)
    line = tip + _way(hand) * np.arange(0, middle.mask.shape[1], STEP, dtype=np.float32)[:, None]
    across, down = np.clip(line, 0, np.array(middle.mask.shape[::-1]) - 1).astype(int).T
    within = middle.mask[down, across] & (np.abs(line - np.column_stack([across, down])).max(1) < 1)
    return Arm(line[max(0, int(within.argmin()) - 1)], tip, tip)


def _way(hand: FoundHand) -> np.ndarray:
    return np.array([np.sin(np.radians(hand.bearing)), -np.cos(np.radians(hand.bearing))], np.float32)
