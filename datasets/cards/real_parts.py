"""Real photos of playing cards, and pieces of real photos for the scene generator: table tops, card faces and hands.

The poker photos have upright boxes in VOC XML, and are split once into a training and a held-out part.
labels/poker.json adds what the boxes lack, and is model-labelled: which cards are partly hidden, and the corners of
the cards in training photos. A training photo without corners was too ambiguous to label.
"""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.common.files import files_in, read_text
from cocotaki.datasets.drawing.hands import Hand, photographed_hands
from cocotaki.datasets.drawing.paint import rectangle, rounded_mask

LABELS = Path(__file__).parent / "labels"


@dataclass(frozen=True)
class Photo:
    path: Path
    boxes: np.ndarray  # rows of left, top, right, bottom
    uncovered: np.ndarray  # for each box
    corners: np.ndarray | None

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.path.stem.encode()) % 5 < 2

    def picture(self) -> np.ndarray:
        return cv2.imread(str(self.path))


def load_photos(folder: Path) -> list[Photo]:
    photos, labels = [], json.loads(read_text(LABELS / "poker.json"))
    for path in files_in(folder, {".jpg"}):
        boxes = [
            [float(box.findtext(side, "")) for side in ("xmin", "ymin", "xmax", "ymax")]
            for box in ElementTree.parse(path.with_suffix(".xml")).iter("bndbox")
        ]
        label = labels.get(path.stem, {})
        uncovered = ~np.isin(np.arange(len(boxes)), label.get("hidden", []))
        corners = np.array(label["corners"], np.float32) if "corners" in label else None
        photos.append(Photo(path, np.array(boxes).reshape(-1, 4), uncovered, corners))
    return photos


def box_overlap(corners: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Intersection over union of the upright box around `corners` with each of `boxes`."""
    low, high = corners.min(0), corners.max(0)
    common = np.clip(np.minimum(high, boxes[:, 2:]) - np.maximum(low, boxes[:, :2]), 0, None).prod(1)
    return common / ((high - low).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1) - common)


@dataclass
class RealParts:
    tables: list[np.ndarray] = field(default_factory=list)
    faces: list[np.ndarray] = field(default_factory=list)
    hands: list[Hand] = field(default_factory=list)
    # Whole photos with the corners of their uncovered and of their covered cards.
    photos: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=list)

    @classmethod
    def load(cls, data: Path) -> "RealParts":
        """Cut the parts from the training share of `data`/poker, from `data`/set-crops and from `data`/hands."""
        parts, rng = cls(hands=photographed_hands(data / "hands")), np.random.default_rng(0)
        for photo in load_photos(data / "poker"):
            if photo.held_out:
                continue
            picture = photo.picture()
            parts.tables += _bare_patches(rng, picture, photo.boxes)
            if photo.corners is not None:
                uncovered = photo.corners[photo.uncovered]
                parts.photos.append((picture, uncovered, photo.corners[~photo.uncovered]))
                for corners in uncovered:
                    warp = cv2.getPerspectiveTransform(corners, rectangle((67.5, 99.5), 138, 202, 0))
                    parts.faces.append(_as_sprite(cv2.warpPerspective(picture, warp, (136, 200))))
        # Only first takes, so that the other takes can measure naming.
        parts.faces += [
            _as_sprite(cv2.imread(str(p))) for p in files_in(data / "set-crops", {".jpg"}) if ".1." in p.name
        ]
        return parts

    def table(self, rng: Generator, side: int) -> np.ndarray:
        patch = np.rot90(self.tables[rng.integers(len(self.tables))], int(rng.integers(4)))
        if len(patch) < side and rng.random() < 0.6:
            patch = np.pad(patch, ((0, side - len(patch)),) * 2 + ((0, 0),), "symmetric")
        if rng.random() < 0.25:
            patch = patch[..., rng.permutation(3)]
        return cv2.resize(np.ascontiguousarray(patch), (side, side), interpolation=cv2.INTER_AREA)


def _as_sprite(face: np.ndarray) -> np.ndarray:
    return np.dstack([cv2.resize(face, (136, 200), interpolation=cv2.INTER_AREA), rounded_mask(136, 200, 7)])


def _bare_patches(rng: Generator, picture: np.ndarray, boxes: np.ndarray) -> list[np.ndarray]:
    patches: list[np.ndarray] = []
    height, width = picture.shape[:2]
    for _ in range(200):
        side = int(rng.integers(100, min(height, width, 320)))
        x, y = rng.integers(width - side), rng.integers(height - side)
        apart = (boxes[:, 0] > x + side) | (boxes[:, 2] < x) | (boxes[:, 1] > y + side) | (boxes[:, 3] < y)
        if apart.all():
            patches.append(picture[y : y + side, x : x + side])
    return sorted(patches, key=len)[-12:]
