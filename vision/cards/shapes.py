"""Compares the drawings on two cards, whatever their colours and the light.

A drawing is described by the direction and strength of its edges. Colour, shadow and glare change the two sides of
an edge, but hardly its direction.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from cocotaki.vision.cards import flat
from cocotaki.vision.cards.ranks import percentile

# Aligning is dear. It is done for at most so many templates, whose rough fit is this share of the best one's, and for
# so many other animals however they fit.
MOST_ALIGNED, CONTENDS, RIVALS = 6, 0.85, 2
# Rough comparisons try these zooms and pixel shifts, since corners are never exact.
ZOOMS, SHIFTS = (0.93, 1, 1.07), (-2.5, 0, 2.5)
ALIGN_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 2e-3)
PATCH = 20
# A deck of no more cards than this does not show what they have in common.
FEW = 5
JITTER = np.ones((5, 5), np.uint8)  # how far one border may lie from itself in two photos
COMMON = 0.5  # an edge that so many of the cards have is part of their frame
# The least weight of a pixel. The frame counts for more in aligning, where a small drawing alone would slip.
LEAST_WEIGHT, LEAST_IN_ALIGNING = 0.1, 0.4
ADD = np.ones((1, 3), np.float32)  # sums three channels
# Edges alone cannot tell a filled shape from its outline, so where the ink lies counts a little too.
INK_WEIGHT = 0.4
# From a thumbnail of the inside of a card to the flattened card.
THUMBNAIL = np.array([[4, 0, flat.INSIDE[1].start + 2], [0, 4, flat.INSIDE[0].start + 2], [0, 0, 1]], np.float32)


def edges(card: np.ndarray) -> np.ndarray:
    """For each pixel: the edge as a vector at twice its angle, so that its sign is lost, and its strength."""
    smooth = cv2.GaussianBlur(np.sqrt(card.astype(np.float32)), (0, 0), 0.9)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    xx, yy, xy = (cv2.transform(product, ADD) for product in (across * across, down * down, across * down))
    energy = xx + yy + 1e-6
    strength = np.sqrt(energy)
    # Weak edges count nearly as much as strong ones, down to the level of the card's own grain.
    knee = 0.5 * percentile(strength[flat.INSIDE], 90) + 0.3
    weight = energy / (energy + knee**2)
    field = cv2.merge([(xx - yy) / energy * weight, 2 * xy / energy * weight, weight])
    return cv2.GaussianBlur(field, (0, 0), 0.8)


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.vdot(values, weights) / (weights.sum() + 1e-6))


def _unit(field: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """With the mean strength taken out, and weighted."""
    vector = cv2.subtract(field, (0, 0, _mean(field[..., 2], weights), 0)) * cv2.merge([weights] * 3)
    return vector / np.float32(cv2.norm(vector) + 1e-6)


def _telling(fields: list[np.ndarray]) -> np.ndarray:
    """A weight for each pixel. A border that all cards have tells none from another, and nor does their blank paper."""
    if len(fields) <= FEW:
        return flat.ALL_VISIBLE
    mean = cv2.blur(np.mean(fields, 0), JITTER.shape)
    agreement = np.linalg.norm(mean[..., :2], axis=2) / (mean[..., 2] + 0.05)  # of the edges' directions
    common = np.mean([cv2.dilate(field[..., 2], JITTER) for field in fields], 0) * agreement**2
    varies = cv2.GaussianBlur(np.linalg.norm(np.std(fields, 0), axis=2), (0, 0), 3)
    weights = (1 - common / COMMON).clip(0) * varies
    return cv2.blur((weights / (weights.max() + 1e-6)).clip(LEAST_WEIGHT).astype(np.float32), (3, 3))


def _thumbnails(field: np.ndarray, moves: list[np.ndarray]) -> np.ndarray:
    smooth, flags = cv2.blur(field, (4, 4)), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.array([cv2.warpAffine(smooth, move @ THUMBNAIL, (15, 23), flags=flags) for move in moves])


def _rough(field: np.ndarray, moves: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """A thumbnail of the field after each move, as a row of unit length. `weights` are a thumbnail too."""
    small = _thumbnails(field, moves)
    small[..., 2] -= (small[..., 2] * weights).sum((1, 2), keepdims=True) / weights.sum()
    rows = (small * weights[..., None]).reshape(len(moves), -1)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


def _ink(card: np.ndarray) -> np.ndarray:
    """Where a card is less white than nearby, whatever the ink's colour. So a lamp's veil is no part of it."""
    pixels = cv2.GaussianBlur(card[flat.INSIDE].astype(np.float32), (7, 7), 1.5)
    blue, green, red = (colour / (colour.max() + 1) for colour in cv2.split(pixels))
    ink = np.minimum(np.minimum(blue, green), red)
    return ink - cv2.blur(ink, (PATCH + 1, PATCH + 1))


def _correlation(first: np.ndarray, second: np.ndarray, visible: np.ndarray) -> float:
    one, two = ((each - _mean(each, visible)) * visible for each in (first, second))
    return float(np.vdot(one, two) / (np.linalg.norm(one) * np.linalg.norm(two) + 1e-6))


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
    return cv2.warpPerspective(picture, move, flat.SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)


MOVES = _moves()


@dataclass(frozen=True, slots=True)
class Match:
    index: int  # of the template
    unlike: float  # 0 for the same drawing, about 1 for an unrelated one
    worst_patch: float  # the same for the patch that fits worst, which shows a covered part or a look-alike
    distance: float  # the same where cards differ, and how differently the ink lies: this ranks the templates
    aligned: np.ndarray  # the card, laid exactly over the template
    visible: np.ndarray  # 1 where `aligned` shows the card, and 0 where fingers or the picture's edge hide it
    outline: np.ndarray  # where the template's corners fall in the flattened card


class View(NamedTuple):
    card: np.ndarray
    field: np.ndarray
    visible: np.ndarray


def _both_ways(card: np.ndarray, visible: np.ndarray) -> list[View]:
    upright = View(card, edges(card) * visible[..., None], visible)
    return [upright, View(*(cv2.flip(picture, -1) for picture in upright))]


class Shapes:
    def __init__(self, templates: list[np.ndarray]) -> None:
        self._fields = [edges(template) for template in templates]
        self._inks = [_ink(template) for template in templates]
        self._telling = _telling(self._fields)
        self._weights = _thumbnails(self._telling, [np.eye(2, 3)])[0]
        self._rough = np.array([_rough(field, [np.eye(2, 3)], self._weights)[0] for field in self._fields])

    def match(self, card: np.ndarray, drawings: list[str], visible: np.ndarray = flat.ALL_VISIBLE) -> list[Match]:
        """The likeliest templates, the best first. `drawings` says which templates show the same animal."""
        views = _both_ways(card, visible)
        moved = np.concatenate([_rough(view.field, MOVES, self._weights) for view in views])
        scores = (self._rough @ moved.T).reshape(2 * len(self._rough), len(MOVES))
        fits = scores.max(1)
        matches: list[Match] = []
        tried: Counter[tuple[str, int]] = Counter()
        for row in np.argsort(-fits).tolist():
            index, turned = divmod(row, 2)
            animals = {drawings[match.index] for match in matches}
            if len(matches) >= MOST_ALIGNED or (matches and fits[row] < CONTENDS * fits.max()):
                if len(animals) > RIVALS:
                    break
                if drawings[index] in animals:
                    continue
            # An animal's four colours must not crowd out its rivals.
            tried[drawings[index], turned] += 1
            if tried[drawings[index], turned] <= 2:
                match = self._align(index, views[turned], MOVES[scores[row].argmax()])
                matches.append(replace(match, outline=flat.OUTLINE[[0, 2]].sum(0) - match.outline) if turned else match)
        return sorted(matches, key=lambda match: match.distance)

    def rematch(self, card: np.ndarray, indexes: list[int], visible: np.ndarray = flat.ALL_VISIBLE) -> Match:
        """The card, laid over the likeliest of these templates."""
        views = _both_ways(card, visible)
        scores = np.array([_rough(view.field, MOVES, self._weights) @ self._rough[indexes].T for view in views])
        turned, move, choice = np.unravel_index(scores.argmax(), scores.shape)
        return self._align(indexes[choice], views[turned], MOVES[move])

    def _align(self, index: int, view: View, move: np.ndarray) -> Match:
        template = self._fields[index][flat.INSIDE]
        inset = np.array([[1, 0, flat.INSIDE[1].start], [0, 1, flat.INSIDE[0].start], [0, 0, 1]], np.float32)
        move = np.vstack([move, np.array([[0, 0, 1]], np.float32)])
        try:
            weights = self._telling.clip(LEAST_IN_ALIGNING)
            strengths = template[..., 2] * weights[flat.INSIDE], view.field[..., 2] * weights
            shown = None if view.visible.min() > 0.5 else (view.visible > 0.5).view(np.uint8)
            _, found = cv2.findTransformECC(*strengths, move @ inset, cv2.MOTION_HOMOGRAPHY, ALIGN_STOP, shown, 3)
            exact = found @ np.linalg.inv(inset)
            if np.abs(cv2.perspectiveTransform(flat.OUTLINE[None], exact) - flat.OUTLINE).max() < 1.25 * flat.MARGIN:
                move = exact
        except cv2.error:
            pass  # it does not converge on an unrelated drawing, and the rough fit then serves
        aligned, field, visible = (_moved(picture, move) for picture in view)
        inside = visible[flat.INSIDE]
        seen, taught = _unit(field[flat.INSIDE], inside), _unit(template, inside)
        error = cv2.transform((seen - taught) ** 2, ADD / 2)
        worst = cv2.blur(error, (PATCH, PATCH)).max() * inside.sum()
        outline = cv2.perspectiveTransform(flat.OUTLINE[None], move)[0]
        unlike = float(error.sum())
        telling = inside * self._telling[flat.INSIDE]
        distance = 1 - float(np.vdot(_unit(field[flat.INSIDE], telling), _unit(template, telling)))
        distance += INK_WEIGHT * (1 - _correlation(_ink(aligned), self._inks[index], telling))
        return Match(index, unlike, float(worst), distance, aligned, visible, outline)


class Evidence(NamedTuple):
    """Each of these speaks against the template, the more so the larger it is."""

    unlike: float  # the edges differ
    rivalry: float  # another animal fits nearly as well: the ratio of the two distances
    worst_patch: float  # the edges differ in one place
    stray_ink: float  # a mark that only one of the two has
    hidden: float  # the share of the card that does not show


# For each kind of evidence, the value at which it halves the odds, and how gradually. `bench naming --fit` gives both.
# Stray ink keeps a steeper edge than was fitted: the drawn look-alikes are often fainter than printed ones. Rivalry is
# steeper and later, since nearly a third of the cards in that fit were never taught, and in a game hardly any is.
LIMITS = Evidence(unlike=0.56, rivalry=0.76, worst_patch=1.44, stray_ink=0.55, hidden=0.66)
SOFTNESS = Evidence(unlike=0.026, rivalry=0.06, worst_patch=0.15, stray_ink=0.04, hidden=0.093)
RIVAL_WINS = (
    0.3  # when another animal fits nearly as well, it is that one so often, and not a card that was never taught
)


def passes(evidence: np.ndarray, limits: np.ndarray, softness: np.ndarray) -> np.ndarray:
    """The odds of passing each test. Where nothing at all speaks against a template, it passes."""
    return (1 + np.exp(-limits / softness)) / (1 + np.exp(np.clip((evidence.clip(0) - limits) / softness, -30, 30)))


def drawing_odds(evidence: Evidence) -> tuple[float, float]:
    """Of the template's animal and of its rival. A noisy AND: it must fit everywhere, and far better than others."""
    passed = Evidence(*passes(np.array(evidence), np.array(LIMITS), np.array(SOFTNESS)).tolist())
    fits = math.prod(passed._replace(rivalry=1))
    return fits * passed.rivalry, fits * (1 - passed.rivalry) * RIVAL_WINS
