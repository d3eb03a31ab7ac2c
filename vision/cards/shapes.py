"""Compares the drawings on two cards, whatever their colours and the light.

A drawing is described by the direction and strength of its edges. Colour, shadow and glare change the two sides of
an edge, but hardly its direction.
"""

from collections import Counter
from dataclasses import dataclass, replace

import cv2
import numpy as np

from cocotaki.vision.cards import flat

# How many templates are aligned exactly: more when the best so far is neither close nor hopeless.
SHORTLIST, LONG_LIST = 4, 12
CLOSE, HOPELESS = 0.06, 0.6
# Rough comparisons try these zooms and pixel shifts, since corners are never exact.
ZOOMS, SHIFTS = (0.93, 1, 1.07), (-2.5, 0, 2.5)
ALIGN_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 2e-3)
PATCH = 20
# Edges alone cannot tell a filled shape from its outline, so where the ink lies counts a little too.
INK_WEIGHT = 0.4


def edges(card: np.ndarray) -> np.ndarray:
    """For each pixel: the edge as a vector at twice its angle, so that its sign is lost, and its strength."""
    smooth = cv2.GaussianBlur(np.sqrt(card.astype(np.float32)), (0, 0), 0.9)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    add = np.ones((1, 3), np.float32)
    xx, yy, xy = (cv2.transform(product, add) for product in (across * across, down * down, across * down))
    energy = xx + yy + 1e-6
    strength = np.sqrt(energy)
    # Weak edges count nearly as much as strong ones, down to the level of the card's own grain.
    knee = 0.5 * np.percentile(strength[flat.INSIDE], 90) + 0.3
    weight = energy / (energy + knee**2)
    field = cv2.merge([(xx - yy) / energy * weight, 2 * xy / energy * weight, weight])
    return cv2.GaussianBlur(field, (0, 0), 0.8)


def _unit(field: np.ndarray) -> np.ndarray:
    vector = (field - np.array([0, 0, field[..., 2].mean()], np.float32)).ravel()
    return vector / (np.linalg.norm(vector) + 1e-6)


def _rough(field: np.ndarray) -> np.ndarray:
    return _unit(cv2.resize(field[flat.INSIDE], (15, 23), interpolation=cv2.INTER_AREA))


def _ink(card: np.ndarray) -> np.ndarray:
    """Where a card is not white, whatever the ink's colour."""
    pixels = cv2.GaussianBlur(card, (0, 0), 1.5)[flat.INSIDE].astype(np.float32)
    blue, green, red = cv2.split(pixels / (pixels.max((0, 1)) + 1))
    lightness = np.minimum(np.minimum(blue, green), red).ravel()
    lightness -= lightness.mean()
    return lightness / (np.linalg.norm(lightness) + 1e-6)


def _moves() -> list[np.ndarray]:
    centre = (np.array(flat.SIZE) - 1) / 2
    return [
        np.array([[zoom, 0, centre[0] * (1 - zoom) + x], [0, zoom, centre[1] * (1 - zoom) + y]], np.float32)
        for zoom in ZOOMS
        for x in SHIFTS
        for y in SHIFTS
    ]


def _moved(picture: np.ndarray, move: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warp = cv2.warpAffine if len(move) == 2 else cv2.warpPerspective
    return warp(picture, move, flat.SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)


MOVES = _moves()


@dataclass(frozen=True, slots=True)
class Match:
    index: int  # of the template
    unlike: float  # 0 for the same drawing, about 1 for an unrelated one
    worst_patch: float  # the same for the patch that fits worst, which shows a covered part or a look-alike
    distance: float  # `unlike`, and how differently the ink lies: this ranks the templates
    aligned: np.ndarray  # the card, laid exactly over the template
    outline: np.ndarray  # where the template's corners fall in the flattened card


class Shapes:
    def __init__(self, templates: list[np.ndarray]) -> None:
        self._fields = [edges(template) for template in templates]
        self._inks = [_ink(template) for template in templates]
        self._rough = np.array([_rough(field) for field in self._fields])

    def match(self, card: np.ndarray, drawings: list[str]) -> list[Match]:
        """The likeliest templates, the best first. `drawings` says which templates show the same animal."""
        views = [card, np.ascontiguousarray(card[::-1, ::-1])]
        upright = edges(card)
        fields = [upright, np.ascontiguousarray(upright[::-1, ::-1])]
        scores = self._rough @ np.array([_rough(_moved(field, move)) for field in fields for move in MOVES]).T
        scores = scores.reshape(2 * len(self._rough), len(MOVES))
        matches: list[Match] = []
        tried: Counter[tuple[str, int]] = Counter()
        for row in np.argsort(-scores.max(1)).tolist():
            index, view = divmod(row, 2)
            # An animal's four colours must not crowd out its rivals.
            tried[drawings[index], view] += 1
            if tried[drawings[index], view] <= 2:
                match = self._align(index, views[view], fields[view], MOVES[scores[row].argmax()])
                matches.append(replace(match, outline=flat.OUTLINE[[0, 2]].sum(0) - match.outline) if view else match)
            best = min(match.unlike for match in matches)
            rivals = len({drawings[match.index] for match in matches}) > 1
            if len(matches) >= (SHORTLIST if rivals and not CLOSE < best < HOPELESS else LONG_LIST):
                break
        return sorted(matches, key=lambda match: match.distance)

    def _align(self, index: int, card: np.ndarray, field: np.ndarray, move: np.ndarray) -> Match:
        template = self._fields[index][flat.INSIDE]
        inset = np.array([[1, 0, flat.INSIDE[1].start], [0, 1, flat.INSIDE[0].start], [0, 0, 1]], np.float32)
        move = np.vstack([move, np.array([[0, 0, 1]], np.float32)])
        try:
            strengths = np.ascontiguousarray(template[..., 2]), np.ascontiguousarray(field[..., 2])
            _, found = cv2.findTransformECC(*strengths, move @ inset, cv2.MOTION_HOMOGRAPHY, ALIGN_STOP, None, 3)
            exact = found @ np.linalg.inv(inset)
            if np.abs(cv2.perspectiveTransform(flat.OUTLINE[None], exact) - flat.OUTLINE).max() < 1.25 * flat.MARGIN:
                move = exact
        except cv2.error:
            pass  # it does not converge on an unrelated drawing, and the rough fit then serves
        seen, taught = _unit(_moved(field, move)[flat.INSIDE]), _unit(template)
        error = ((seen - taught) ** 2).reshape(template.shape).sum(2) / 2
        worst = cv2.blur(error, (PATCH, PATCH)).max() * error.size
        outline = cv2.perspectiveTransform(flat.OUTLINE[None], move)[0]
        unlike, aligned = float(error.sum()), _moved(card, move)
        distance = unlike + INK_WEIGHT * float(1 - _ink(aligned) @ self._inks[index])
        return Match(index, unlike, float(worst), distance, aligned, outline)
