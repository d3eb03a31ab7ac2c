"""Photos of playing cards with upright boxes in VOC XML, split once into a training and a held-out part.

labels/poker.json adds what the boxes lack, and is model-labelled: which cards are partly hidden, and the corners of
the cards in training photos. A training photo without corners was too ambiguous to label.
"""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from cocotaki.common.files import files_in, read_text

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
