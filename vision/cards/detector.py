"""Finds the cards that lie uncovered: YOLO proposes boxes, and a second network checks them and fixes the corners."""

from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki import models
from cocotaki.models.tensors import CROP_CARD, CROP_SIZE, FINGER_GRID, crop_around
from cocotaki.vision.cards import flat, quads

# The detector was trained on 192 px pictures with cards from 38 px to the full height.
SIDE = 192
EASY_HEIGHT, SEARCH_HEIGHT = 76, 48
SMALLEST_CARD, SMALLEST_SEEN = 60, 42
LARGEST_SEARCH = 1400
STRIDE = 32
PROPOSE, ACCEPT = 0.1, 0.5
# A search of a whole picture, at every size, has many more chances to go wrong than a look at a pile.
ACCEPT_ANYWHERE = 0.7
MOST_PROPOSALS = 80
# A card still counts as uncovered with this share of it under fingers.
FINGERTIP = 0.06
CARD_CELLS = np.s_[3 : FINGER_GRID[1] - 3, 4 : FINGER_GRID[0] - 4]
CROP_PIXELS = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in CROP_SIZE)))
CROP_TO_FLAT = cv2.getPerspectiveTransform(CROP_CARD, flat.OUTLINE)


@dataclass(frozen=True, slots=True)
class Detection:
    corners: np.ndarray
    score: float  # the odds that this is a card on which no other lies
    hidden: float = 0  # the share of it that lies under fingers


def find_cards(
    picture: np.ndarray,
    least: float = ACCEPT_ANYWHERE,
    most_hidden: float = FINGERTIP,
    card_height: float | None = None,
) -> list[Detection]:
    """The largest first. A search for cards of about a known height costs a third of one for any."""
    boxes = rough_boxes(picture) if card_height is None else propose(picture, min(1, SEARCH_HEIGHT / card_height))
    found = _select(picture, boxes, least, most_hidden)
    return sorted(found, key=lambda card: -quads.area(card.corners))


def rough_boxes(picture: np.ndarray) -> list[Detection]:
    """YOLO's boxes at every scale."""
    longest = max(picture.shape[:2])
    low = SIDE / longest
    high = min(SMALLEST_SEEN / SMALLEST_CARD, LARGEST_SEARCH / longest)
    steps = int(np.ceil(np.log(high / low) / np.log(2.2))) if high > 1.2 * low else 0
    return [box for scale in np.geomspace(low, max(high, low), steps + 1) for box in propose(picture, scale)]


def find_near(
    picture: np.ndarray, centre: np.ndarray, card_height: float, least: float = ACCEPT, most_hidden: float = FINGERTIP
) -> list[Detection]:
    """Cards of a known size around one point, the surest first."""
    half = card_height * 160 / EASY_HEIGHT / 2
    left, top = np.maximum(np.round(centre - half), 0).astype(int)
    window = picture[top : top + int(2 * half), left : left + int(2 * half)]
    if min(window.shape[:2]) < card_height / 2:
        return []
    boxes = [
        Detection(box.corners + np.array([left, top], np.float32), box.score)
        for box in propose(window, EASY_HEIGHT / card_height)
    ]
    fitting = [box for box in boxes if 0.7 < quads.height(box.corners) / card_height < 1.4]
    return _select(picture, sorted(fitting, key=lambda box: -box.score)[:4], least, most_hidden)


def propose(picture: np.ndarray, scale: float) -> list[Detection]:
    """YOLO's boxes on the picture at this scale, in the picture's own pixels."""
    size = np.maximum(np.round(np.array(picture.shape[1::-1]) * scale), 1).astype(int)
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    pad = -size % STRIDE
    left, top = pad // 2
    padded = cv2.copyMakeBorder(small, top, pad[1] - top, left, pad[0] - left, cv2.BORDER_CONSTANT, value=(114,) * 3)
    rows = models.load("detector").run(None, {"images": cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)})[0][0].T
    rows = rows[rows[:, 4] > PROPOSE]
    boxes = []
    for x, y, width, height, score, angle in rows[np.argsort(-rows[:, 4])].tolist():
        corners = cv2.boxPoints(((x - left, y - top), (width, height), float(np.degrees(angle))))
        boxes.append(Detection(quads.upright(corners * (np.array(picture.shape[1::-1]) / size)), score))
    return suppress_overlaps(boxes, 0.7)


def refine(picture: np.ndarray, outlines: list[np.ndarray]) -> list[Detection]:
    """Move each outline onto the card's true corners, and say whether it is a card on top at all."""
    if not outlines:
        return []
    crops, warps = zip(*(crop_around(picture, corners) for corners in outlines), strict=True)
    refined = []
    rows, grids = models.load("refiner").run(None, {"crops": np.array(crops)})
    for row, grid, warp, rough in zip(rows, grids, warps, outlines, strict=True):
        corners = cv2.perspectiveTransform((CROP_CARD + row[:8].reshape(4, 2))[None], np.linalg.inv(warp))[0]
        score = float(1 / (1 + np.exp(-np.clip(row[8], -30, 30))))
        hidden = float(_fingers(grid)[CARD_CELLS].mean())
        convex = cv2.isContourConvex(corners)
        refined.append(Detection(quads.upright(corners), score, hidden) if convex else Detection(rough, 0))
    return refined


def visible_part(picture: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """For the card flattened from `corners`: 1 where it shows, and 0 under fingers and beyond the picture's edge."""
    crop, warp = crop_around(picture, corners)
    fingers = _fingers(models.load("refiner").run(None, {"crops": crop[None]})[1][0])
    hidden = cv2.resize(fingers.astype(np.float32), CROP_SIZE) > 0.3
    places = cv2.perspectiveTransform(CROP_PIXELS, np.linalg.inv(warp))
    hidden |= cv2.inRange(places, (-1, -1), picture.shape[1::-1]) == 0
    # A finger's own edge and shadow reach a little beyond it.
    visible = 1 - cv2.blur(cv2.dilate(hidden.astype(np.float32), np.ones((5, 5), np.uint8)), (3, 3))
    return cv2.warpPerspective(visible, CROP_TO_FLAT, flat.SIZE, borderMode=cv2.BORDER_REPLICATE)


def _fingers(logits: np.ndarray) -> np.ndarray:
    """Fingers reach in from beyond the card. A pink pig in its middle does not."""
    parts = cv2.connectedComponents((logits > 0).view(np.uint8))[1]
    beyond = parts.copy()
    beyond[CARD_CELLS] = 0
    return np.isin(parts, beyond[beyond > 0])


def _select(picture: np.ndarray, proposals: list[Detection], least: float, most_hidden: float) -> list[Detection]:
    boxes = suppress_overlaps(sorted(proposals, key=lambda box: -box.score), 0.75)[:MOST_PROPOSALS]
    first = refine(picture, [box.corners for box in boxes])
    hopeful = [(box, once) for box, once in zip(boxes, first, strict=True) if once.score > 0.03]
    second = refine(picture, [once.corners for _, once in hopeful])
    # The two networks err differently, so a card needs the word of both.
    found = [
        Detection(twice.corners, (box.score * twice.score**2) ** (1 / 3), twice.hidden)
        for (box, _), twice in zip(hopeful, second, strict=True)
        if twice.hidden <= most_hidden
    ]
    ranked = sorted((card for card in found if card.score >= least), key=lambda card: -card.score)
    kept = suppress_overlaps(ranked, 0.6 if least < ACCEPT else 0.25)
    kept = [card for card in kept if not any(_is_mat(card, other) for other in kept)]
    return [card for card in kept if not any(_is_panel(card, other) for other in kept)]


def _is_mat(card: Detection, other: Detection) -> bool:
    """Whether `card` is only a cloth or a place mat on which `other` lies."""
    return _lies_within(other, card, 0.12) and other.score > max(0.9, card.score)


def _is_panel(card: Detection, other: Detection) -> bool:
    """Whether `card` is only a picture printed on `other`."""
    return _lies_within(card, other, 0.7) and other.score > card.score - 0.15


def _lies_within(small: Detection, large: Detection, largest_share: float) -> bool:
    size = quads.area(small.corners)
    return (
        size < largest_share * quads.area(large.corners)
        and quads.common_area(small.corners, large.corners) > 0.9 * size
    )


def suppress_overlaps(ranked: list[Detection], most_overlap: float) -> list[Detection]:
    """Non-maximum suppression."""
    kept: list[Detection] = []
    for card in ranked:
        if all(quads.overlap(card.corners, other.corners) < most_overlap for other in kept):
            kept.append(card)
    return kept
