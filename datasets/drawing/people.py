"""Players as a camera above the table sees them: jointed arms, heads, and fans of cards."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.arms import heading
from cocotaki.datasets.drawing.hands import PALM, RADIUS, SIZE, WRIST, Hand
from cocotaki.datasets.drawing.paint import clouds, mix, random_ink, rectangle, to_bytes

# Rows of the forearm's sprite.
ELBOW, LENGTH = 270, 300
Piece = tuple[np.ndarray, np.ndarray]  # a sprite, and the corners to paste it on


@dataclass(frozen=True)
class Pose:
    """An arm in place on the table."""

    upper: Piece
    fore: Piece
    palm: np.ndarray
    tip: np.ndarray
    elbow: np.ndarray


@dataclass(frozen=True)
class Limb:
    fore: np.ndarray  # the hand and the forearm
    upper: np.ndarray
    thumb: np.ndarray
    palm: np.ndarray  # in `fore`
    tip: np.ndarray

    def mirrored(self) -> "Limb":
        palm, tip = (np.array([SIZE[0] - 1 - x, y]) for x, y in (self.palm, self.tip))
        return Limb(cv2.flip(self.fore, 1), self.upper, self.thumb, palm, tip)

    def posed(self, tip: np.ndarray, bearing: float, shoulder: np.ndarray, radius: float) -> Pose:
        """With the fingertips at `tip`, the elbow towards `bearing`, and a palm of `radius` pixels."""
        axes = np.array([heading(bearing - 90), heading(bearing)]) * radius / RADIUS
        outline = rectangle((SIZE[0] / 2, LENGTH / 2), SIZE[0], LENGTH, 0)
        *corners, palm, elbow = (np.array([*outline, self.palm, (PALM[0], ELBOW)]) - self.tip) @ axes + tip
        upper = rectangle(
            (elbow + shoulder) / 2,
            2.7 * radius,
            float(np.linalg.norm(shoulder - elbow)) + 2 * radius,
            bearing_of(elbow - shoulder),
        )
        return Pose((self.upper, upper), (self.fore, np.array(corners, np.float32)), palm, tip, elbow)


def bearing_of(way: np.ndarray) -> float:
    return float(np.degrees(np.arctan2(way[0], -way[1])))


def random_cloth(rng: Generator) -> np.ndarray:
    """Plain, striped or mottled, with folds, and as large as a forearm's sprite."""
    cloth = np.full((LENGTH, SIZE[0], 3), random_ink(rng), np.float32)
    if rng.random() < 0.25:
        cloth[np.arange(LENGTH) % rng.integers(12, 40) < 8] = random_ink(rng)
    elif rng.random() < 0.2:
        cloth[clouds(rng, SIZE[0], LENGTH, 20, 34) > 0.6] = random_ink(rng)
    return cloth * (1 + rng.uniform(0.02, 0.12) * clouds(rng, SIZE[0], LENGTH, 12, 30))[..., None]


def random_limb(rng: Generator, hand: Hand, cloth: np.ndarray, supple: float = 0.4) -> Limb:
    """The hand on an arm with a long sleeve, a short one or none. `supple` is how far wrist and fingers may bend."""
    skin = hand.skin.astype(np.float32)
    y, x = np.indices((LENGTH, SIZE[0]), np.float32)
    across = np.flatnonzero(hand.sprite[WRIST - 6, :, 3] > 127)
    middle, wrist = (across.mean(), min(len(across) / 2, 22)) if len(across) else (PALM[0], 17)
    cuff = rng.choice([rng.uniform(WRIST - 4, WRIST + 25), rng.uniform(WRIST, ELBOW), LENGTH], p=[0.3, 0.15, 0.55])
    half = np.interp(y, (WRIST, ELBOW - 40), (wrist, rng.uniform(23, 30))) + rng.uniform(2, 6) * (y > cuff)
    aside = (x - np.interp(y, (WRIST, ELBOW), (middle, PALM[0]))) / half
    out = np.hypot(aside, (y - ELBOW).clip(0) / (LENGTH - ELBOW))
    shade = _rounded(out) + rng.normal(0, 0.1) * aside.clip(-1, 1) + 0.025 * clouds(rng, SIZE[0], LENGTH, 24, 20)
    colour = np.where((y > cuff)[..., None], cloth, skin) * shade[..., None]
    fore = np.dstack([colour, 255 * ((1 - out) * half).clip(0, 1)]).astype(np.float32)
    own = np.interp(y[: SIZE[1], :, None], (WRIST - 10, min(cuff, WRIST + 10)), (1, 0))
    fore[: SIZE[1]] += (hand.sprite - fore[: SIZE[1]]) * own

    bend, curve = rng.normal(0, 0.25 * supple), rng.normal(0, 0.004 * supple)
    shorter, narrower = 1 + supple * rng.uniform(0, (0.6, 0.35))
    knuckles = PALM[1] - RADIUS / 2
    shift = bend * (WRIST - y).clip(0) + curve * (knuckles - y).clip(0) ** 2
    source_x = PALM[0] + (x - PALM[0] - shift) * np.interp(y, (PALM[1], WRIST + 20), (narrower, 1))
    source_y = y - (shorter - 1) * (knuckles - y).clip(0)
    sprite = cv2.remap(to_bytes(fore), source_x.astype(np.float32), source_y.astype(np.float32), cv2.INTER_LINEAR)
    sprite[sprite[..., 3] < 8, :3] = 0.7 * skin
    rows, columns = np.nonzero(sprite[..., 3] > 127)
    foremost = rows < rows.min() + 8
    tip = np.array([columns[foremost].mean(), rows.min() + 2])
    upper = cloth[:160, :56] if cuff < LENGTH or rng.random() < 0.6 else np.broadcast_to(skin, (160, 56, 3))
    thumb = _pillow(np.broadcast_to(skin, (48, 16, 3)))
    return Limb(sprite, _pillow(upper), thumb, np.array([PALM[0] + shift[PALM[1], 0], PALM[1]]), tip)


def random_head(rng: Generator, skin: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """Hair, a brow and shoulders, facing up."""
    sprite = np.zeros((150, 200, 4), np.uint8)
    sprite[60:] = cv2.rotate(_pillow(cloth[:200, :90]), cv2.ROTATE_90_CLOCKWISE)
    hair = np.array(mix((12, 14, 20), (90, 160, 205), rng.random() ** 2), np.float32)
    strands = hair * (1 + 0.15 * clouds(rng, 88, 104, 40, 5))[..., None]
    for top, part in ((int(rng.integers(4, 22)), np.broadcast_to(skin, (90, 70, 3))), (18, strands)):
        oval, left = _pillow(part), 100 - part.shape[1] // 2
        np.copyto(sprite[top : top + len(oval), left : left + oval.shape[1]], oval, where=oval[..., 3:] > 127)
    return sprite


def fan(cards: Sequence[np.ndarray], pivot: np.ndarray, bearing: float, height: float, step: float) -> list[Piece]:
    """Cards that spread from `pivot` towards `bearing`, `step` degrees apart."""
    turns = bearing + step * (np.arange(len(cards)) - (len(cards) - 1) / 2)
    return [
        (card, rectangle(pivot + heading(turn) * 0.42 * height, height * card.shape[1] / len(card), height, turn))
        for card, turn in zip(cards, turns, strict=True)
    ]


def _rounded(out: np.ndarray) -> np.ndarray:
    """The shading of a round thing, from its middle (0) to its rim (1)."""
    return 0.62 + 0.4 * np.sqrt((1 - out**2).clip(0))


def _pillow(colour: np.ndarray) -> np.ndarray:
    """An upright shape with round ends, shaded as if it were stuffed."""
    height, width = colour.shape[:2]
    y, x = np.indices((height, width), np.float32)
    out = np.hypot(x - (width - 1) / 2, (np.abs(y - (height - 1) / 2) - (height - width) / 2).clip(0)) / (width / 2)
    return to_bytes(np.dstack([colour * _rounded(out)[..., None], 255 * ((1 - out) * width / 2).clip(0, 1)]))
