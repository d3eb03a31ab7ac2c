"""The arms in one frame. The hand detector says which there are, and the silhouettes how far each one reaches."""

import cv2
import numpy as np

from cocotaki.vision.cards import hand_detector
from cocotaki.vision.cards.hand_detector import FoundHand
from cocotaki.vision.table.chords import Arm, Middle
from cocotaki.vision.table.scene import Frame
from cocotaki.vision.table.top_view import CARD, apart

# A chord is a hand's if it passes this many card heights from the palm, and its root is within so many degrees.
THROUGH_PALM, SAME_WAY = 0.5, 35
# How far a card may stick out beyond the fingertips, in card heights.
CARD_BEYOND = 1.0
# The share of a chord that must lie on skin or sleeve, when the detector sees no hand at its end.
ON_ARM = 0.5


def find_arms(frame: Frame, middle: Middle) -> list[Arm]:
    chords = middle.chords(frame)
    if not chords and not (frame.solid & middle.inner).any():
        return []
    left, top, width, height = cv2.boundingRect(middle.mask.view(np.uint8))
    hands, arm_map = hand_detector.look(frame.picture[top : top + height, left : left + width], CARD)
    corner = np.array([left, top])
    arms: list[Arm] = []
    for hand in (hand for hand in hands if hand.fan < 0.5):
        chord = next((chord for chord in chords if _agree(chord, hand, corner)), None)
        chords = [other for other in chords if other is not chord]
        arm = _cut(chord, hand.tip + corner) if chord else _extended(hand, corner, middle)
        if arm.length > 0.3 and all(
            apart(arm.tip, other.tip) > 0.3 or apart(arm.root, other.root) > 1 for other in arms
        ):
            arms.append(arm)
    # The detector misses a blurred or gloved hand, and a tossed card has none.
    on_arm = cv2.resize(arm_map, (width, height))
    for chord in chords:
        across, down = np.linspace(chord.root - corner, chord.tip - corner, 10).astype(int).T
        vouched = on_arm[down, across].mean() > ON_ARM or not any(arm.length > 1 for arm in arms)
        if vouched and not any(chord.runs_beside(arm) or _ends_on(chord, arm) for arm in arms):
            arms.append(chord)
    return arms


def _agree(chord: Arm, hand: FoundHand, corner: np.ndarray) -> bool:
    way, to_palm = (chord.root - chord.tip) / chord.length / CARD, hand.palm + corner - chord.tip
    aside = abs(way[0] * to_palm[1] - way[1] * to_palm[0]) / CARD
    return bool(aside < THROUGH_PALM and way @ _way(hand) > np.cos(np.radians(SAME_WAY)))


def _ends_on(chord: Arm, arm: Arm) -> bool:
    return any(apart(chord.tip, point) < THROUGH_PALM for point in np.linspace(arm.root, arm.tip, 8))


def _cut(chord: Arm, fingertips: np.ndarray) -> Arm:
    """A chord may run on into another arm or a fan, or stop short at a hand of the table's colour."""
    beyond = float((fingertips - chord.tip) @ (chord.root - chord.tip)) / chord.length / CARD**2
    return Arm(chord.root, chord.tip if 0 <= beyond <= CARD_BEYOND else chord.back(beyond), fingertips)


def _extended(hand: FoundHand, corner: np.ndarray, middle: Middle) -> Arm:
    """From the fingertips towards the elbow, as far as the rim."""
    tip = (hand.tip + corner).astype(np.float32)
    line = tip + _way(hand) * np.arange(0, middle.mask.shape[1], 3, dtype=np.float32)[:, None]
    across, down = np.clip(line, 0, np.array(middle.mask.shape[::-1]) - 1).astype(int).T
    within = middle.mask[down, across] & (np.abs(line - np.column_stack([across, down])).max(1) < 1)
    return Arm(line[max(0, int(within.argmin()) - 1)], tip, tip)


def _way(hand: FoundHand) -> np.ndarray:
    return np.array([np.sin(np.radians(hand.bearing)), -np.cos(np.radians(hand.bearing))], np.float32)
