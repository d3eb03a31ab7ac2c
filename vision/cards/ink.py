"""Finds ink that one card has and another lacks, when both lie exactly over each other.

A 3 and an 8 have nearly all their edges in common. What tells them apart is one small patch of ink.
"""

import cv2
import numpy as np

from cocotaki.vision.cards import flat
from cocotaki.vision.cards.ranks import by_colour, percentile

# Pixels. Light varies over larger areas than LIGHT, and the smallest telling mark is MARK wide.
LIGHT, MARK = 31, 3
# Of a card's brightness. A yellow cat on yellow has less, and then every shadow would count as a mark.
LEAST_CONTRAST = 0.6
# Less takes the brighter end of an unevenly lit card for glare, and more takes a faint reflection for a mark.
WHITER = 1.15
HALO = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
BLURS = (0.5, 1.0, 1.6)
# The border is left out, where the table or the card beneath shows when the outline is a little off.
FACE = np.s_[flat.MARGIN + 6 : -flat.MARGIN - 6, flat.MARGIN + 6 : -flat.MARGIN - 6]


def stray_ink(card: np.ndarray, template: np.ndarray, visible: np.ndarray) -> float:
    """The strongest mark that only one of them has, as a share of the card's contrast. `visible` weighs each pixel."""
    weight = (visible * ~glare(card, template))[FACE]
    if weight.sum() < LIGHT:
        return 1
    seen, taught = ([_softened(picture, blur) for blur in BLURS] for picture in (card, template))
    # Whichever is the sharper is blurred to match the other.
    pairs = [(seen[0], each) for each in taught] + [(each, taught[0]) for each in seen[1:]]
    own, other = max(pairs, key=lambda pair: _likeness(*pair))
    expected = _in_the_light_of(own, other, cv2.merge([weight] * 3))
    near = np.ones((3, 3), np.uint8)
    # An edge may be a pixel off, so a mark counts only if neither card has its like close by.
    lacking = np.maximum(own - cv2.dilate(expected, near), cv2.erode(expected, near) - own)
    extra = np.maximum(expected - cv2.dilate(own, near), cv2.erode(own, near) - expected)
    marks = np.max(cv2.split(np.maximum(lacking, extra).clip(0)), axis=0) * weight
    shown = own[weight > 0.5 * weight.max()]
    dark, bright = by_colour(shown, 2), by_colour(shown, 98)
    contrast = max((bright - dark).max(), LEAST_CONTRAST * bright.max())
    return float(cv2.blur(marks, (MARK, MARK)).max() / (contrast + 5))


def glare(card: np.ndarray, template: np.ndarray) -> np.ndarray:
    """Where a lamp is mirrored in either, with its halo. What is that white in both is their print."""
    one, two = _whiter_than_paper(card), _whiter_than_paper(template)
    return cv2.dilate((one & ~cv2.dilate(two, HALO)) | (two & ~cv2.dilate(one, HALO)), HALO).view(bool)


def _whiter_than_paper(card: np.ndarray) -> np.ndarray:
    """Ink can only darken it."""
    inside, spots = card[flat.INSIDE], np.zeros(card.shape[:2], np.uint8)
    colours = np.array(cv2.split(inside))
    spots[flat.INSIDE] = colours.min(0) > WHITER * percentile(colours.max(0), 90)
    return spots


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    one, two = (cv2.subtract(each, cv2.mean(each)) for each in (first, second))
    return float(np.vdot(one, two) / (cv2.norm(one) * cv2.norm(two) + 1e-6))


def _softened(card: np.ndarray, blur: float) -> np.ndarray:
    return cv2.GaussianBlur(card.astype(np.float32), (0, 0), blur)[FACE]


def _in_the_light_of(card: np.ndarray, template: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The template with the card's shadows, glare and tint: a guided filter (He, Sun and Tang, 2010)."""
    total = cv2.blur(weight, (LIGHT, LIGHT)) + 1e-4

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values * weight, (LIGHT, LIGHT)) / total

    seen, taught = mean(card), mean(template)
    gain = ((mean(card * template) - seen * taught) / (mean(template * template) - taught**2 + 30)).clip(0)
    return seen + gain * (template - taught)
