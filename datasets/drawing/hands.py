"""Hands seen from above, cut from photos or modelled in any pose. The fingers point up, and the palm lies at PALM."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.common.files import files_in
from cocotaki.datasets.drawing.paint import clouds, to_bytes
from cocotaki.referee.errors import FileError

# Pixels. RADIUS is that of the largest circle that fits on the back of the hand.
SIZE, PALM, RADIUS = (176, 156), (88, 100), 24
WRIST = PALM[1] + 34
# Where each finger starts, to the right of and ahead of the palm, and its length, in radii.
FINGERS = ((-0.72, 0.85, 1.95), (-0.23, 0.98, 2.15), (0.26, 0.9, 2.0), (0.72, 0.7, 1.6))
Bone = tuple[np.ndarray, np.ndarray, float, float]  # both ends, and the thickness at each


@dataclass(frozen=True)
class Hand:
    sprite: np.ndarray

    @property
    def skin(self) -> np.ndarray:
        x, y = PALM
        return self.sprite[y - 10 : y + 24, x - 10 : x + 10, :3].mean((0, 1))

    def in_tone(self, skin: np.ndarray) -> "Hand":
        colour = to_bytes(self.sprite[..., :3] * (skin / (self.skin + 1)).astype(np.float32))
        return Hand(np.dstack([colour, self.sprite[..., 3]]))


def random_skin(rng: Generator) -> np.ndarray:
    tones = np.array([(30, 42, 68), (62, 92, 140), (115, 150, 200), (180, 195, 235)])
    depth = rng.uniform(0, len(tones) - 1)
    return np.array([np.interp(depth, range(len(tones)), channel) for channel in tones.T]) * rng.normal(1, 0.04, 3)


@cache
def photographed_hands(folder: Path) -> list[Hand]:
    """The hands in a folder of photos on green, each reaching in from the right."""
    photos = (
        cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR) for path in files_in(folder, {".jpg", ".png"})
    )
    hands = [hand for photo in photos if photo is not None and (hand := _cut_out(photo))]
    if not hands:
        raise FileError(folder, "there are no photos of hands on green here")
    return hands


def _cut_out(photo: np.ndarray) -> Hand | None:
    """None if the hand is not whole."""
    redness = cv2.GaussianBlur(cv2.cvtColor(photo, cv2.COLOR_BGR2LAB)[..., 1], (0, 0), 1)
    count, parts, stats, _ = cv2.connectedComponentsWithStats((redness > 123).view(np.uint8))
    if count < 2:
        return None
    mask = (parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    wrist, radius = np.flatnonzero(mask[:, -2]), depth.max()
    cut_off = mask[[0, -1], : x + 10].any() or mask[:, 0].any()
    if cut_off or len(wrist) < radius or mask.shape[1] - x < 1.2 * radius:
        return None
    degrees = np.degrees(np.arctan2(wrist.mean() - y, mask.shape[1] - x)) - 90
    move = cv2.getRotationMatrix2D((float(x), float(y)), degrees, float(RADIUS / radius))
    move[:, 2] += np.subtract(PALM, (x, y))
    photo = photo.copy()
    photo[..., 1] = np.minimum(photo[..., 1], 0.9 * photo[..., 2])  # the cloth's green shines on the skin
    inner = cv2.erode(mask, np.ones((3, 3), np.uint8))
    photo[inner == 0] = 0.8 * photo[inner > 0].mean(0)
    cut = cv2.GaussianBlur(np.dstack([photo, inner * 255]), (0, 0), 0.7)
    return Hand(cv2.warpAffine(cut, move, SIZE, borderMode=cv2.BORDER_REPLICATE))


def modelled_hand(rng: Generator) -> Hand:
    """A hand of jointed bones: flat, pointing, pinching or clenched, and rolled as far as onto its side."""
    roll = np.radians(rng.choice([rng.normal(0, 15), rng.uniform(-30, 85)]))
    turn = cv2.Rodrigues(np.array([0, roll, 0]))[0]
    floor = -3.0 * RADIUS
    relief = np.full(SIZE[::-1], floor, np.float32)
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))
    for start, end, first, last in _bones(rng):
        for share in np.linspace(0, 1, 2 + int(np.linalg.norm(end - start) * 1.6 / last)):
            right, ahead, up = turn @ (start + (end - start) * share) * RADIUS
            radius, across, down = (first + (last - first) * share) * RADIUS, PALM[0] + right, PALM[1] - ahead
            near = np.s_[max(0, int(down - 16)) : int(down + 17), max(0, int(across - 16)) : int(across + 17)]
            rise = radius**2 - (x[near] - across) ** 2 - (y[near] - down) ** 2
            relief[near] = np.maximum(relief[near], np.where(rise > 0, up + np.sqrt(np.abs(rise)), floor))
    mask = (relief > floor).astype(np.float32)
    smooth = cv2.GaussianBlur(relief * mask, (0, 0), 1.3) / (cv2.GaussianBlur(mask, (0, 0), 1.3) + 1e-4)
    down, across = np.gradient(smooth)
    lamp = rng.normal(0, 0.45, 2)
    lit = ((1 - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2)).clip(0, 1.3)
    hollow = (cv2.GaussianBlur(smooth, (0, 0), 3) - smooth).clip(0, 5) / 5
    contrast = rng.uniform(0.25, 0.6)
    shade = (1 - contrast + contrast * lit) * (1 - 0.3 * hollow) + 0.025 * clouds(rng, *SIZE, 30)
    # Skin is redder where it is in shadow.
    colour = np.where(mask, shade.clip(0.05), 0.7)[..., None] ** np.array([1.25, 1.2, 0.9]) * (140, 160, 200)
    return Hand(np.dstack([to_bytes(colour), to_bytes(255 * cv2.GaussianBlur(mask, (0, 0), 0.6))]))


def _bones(rng: Generator) -> list[Bone]:
    """In radii: to the right, ahead and up."""
    bones: list[Bone] = []

    def digit(joint: np.ndarray, length: float, splay: float, curl: float, thickness: float, sweep: float = 0) -> None:
        for number, share in enumerate((0.45, 0.3, 0.25)):
            down, aside = curl * (0.7 + number), splay + sweep * number
            way = np.array([np.sin(aside) * np.cos(down), np.cos(aside) * np.cos(down), -np.sin(down)])
            bones.append((joint, joint + way * length * share, thickness, thickness * 0.9))
            joint, thickness = bones[-1][1], thickness * 0.9

    curl, tuck, spread = rng.uniform(0, 0.75), rng.uniform(0, 0.3), rng.uniform(-0.05, 0.35)
    for number, (right, ahead, length) in enumerate(FINGERS):
        knuckle, wrist = np.array([right, ahead, 0.1 - 0.25 * right**2]), np.array([right * 0.42, -1.25, 0])
        bones += [(wrist, knuckle, 0.42, 0.32), (np.array([right * 0.42, -2.4, 0]), wrist, 0.46, 0.42)]
        digit(knuckle, length, right * spread + rng.normal(0, 0.04), curl + tuck * number + rng.normal(0, 0.07), 0.25)
    ball = np.array([-rng.uniform(0.9, 1.25), -0.15, -rng.uniform(0.2, 0.8)])
    bones += [(start, ball, 0.45, 0.34) for start in (np.array([-0.35, -1.1, -0.1]), np.array([-0.5, 0.2, -0.1]))]
    digit(ball, 1.5, -rng.uniform(0, 0.9), rng.uniform(0, 0.35), 0.3, sweep=rng.uniform(-0.1, 0.35))
    return bones
