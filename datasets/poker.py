"""Photos of playing cards with upright boxes in VOC XML, split once into a training and a held-out part."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from cocotaki.referee.files import files_in


@dataclass(frozen=True)
class Photo:
    path: Path
    boxes: np.ndarray  # rows of left, top, right, bottom

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.path.stem.encode()) % 5 < 2

    def picture(self) -> np.ndarray:
        return cv2.imread(str(self.path))


def load_photos(folder: Path) -> list[Photo]:
    photos = []
    for path in files_in(folder, {".jpg"}):
        boxes = [
            [float(box.findtext(side, "")) for side in ("xmin", "ymin", "xmax", "ymax")]
            for box in ElementTree.parse(path.with_suffix(".xml")).iter("bndbox")
        ]
        photos.append(Photo(path, np.array(boxes).reshape(-1, 4)))
    return photos


def box_overlap(corners: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Intersection over union of the upright box around `corners` with each of `boxes`."""
    low, high = corners.min(0), corners.max(0)
    common = np.clip(np.minimum(high, boxes[:, 2:]) - np.maximum(low, boxes[:, :2]), 0, None).prod(1)
    return common / ((high - low).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1) - common)
