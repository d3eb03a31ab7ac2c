"""Small painting tools shared by the renderers. Pictures are BGR; sprites are BGRA."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

Ink = tuple[int, int, int]


def random_ink(rng: Generator, saturation: tuple[int, int] = (0, 255), value: tuple[int, int] = (20, 255)) -> Ink:
    hsv = np.array([[[rng.integers(180), rng.integers(*saturation), rng.integers(*value)]]], np.uint8)
    blue, green, red = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0].tolist()
    return blue, green, red


def mix(first: Ink, second: Ink, share: float) -> Ink:
    blue, green, red = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return blue, green, red


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return np.clip(picture, 0, 255).astype(np.uint8)


def clouds(rng: Generator, width: int, height: int, across: int, down: int | None = None) -> np.ndarray:
    """Smooth noise of about unit strength, with `across` by `down` bumps."""
    coarse = rng.standard_normal((max(2, down or across), max(2, across)), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def rounded_mask(width: int, height: int, radius: int, inset: int = 0) -> np.ndarray:
    mask = np.zeros((height, width), np.uint8)
    left, top, right, bottom = inset, inset, width - 1 - inset, height - 1 - inset
    for x in (left + radius, right - radius):
        for y in (top + radius, bottom - radius):
            cv2.circle(mask, (x, y), radius, 255, -1, cv2.LINE_AA)
    mask[top + radius : bottom - radius + 1, left : right + 1] = 255
    mask[top : bottom + 1, left + radius : right - radius + 1] = 255
    return mask


def rectangle(centre: np.ndarray | tuple[float, float], width: float, height: float, degrees: float) -> np.ndarray:
    """Corners clockwise from the top left of a rectangle turned clockwise."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    upright = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    return (upright @ np.array([[cos, sin], [-sin, cos]]) + centre).astype(np.float32)


def smeared(picture: np.ndarray, way: np.ndarray) -> np.ndarray:
    """Motion blur. Each pass doubles the number of exposures that are averaged."""
    step = way / 2
    while np.abs(step).max() >= 1:
        x, y = np.round(step).astype(int).tolist()
        wide, tall = abs(x), abs(y)
        padded = cv2.copyMakeBorder(
            picture, tall // 2, (tall + 1) // 2, wide // 2, (wide + 1) // 2, cv2.BORDER_REPLICATE
        )
        first, second = (padded[max(s * y, 0) :, max(s * x, 0) :][: len(picture), : picture.shape[1]] for s in (1, -1))
        picture, step = cv2.addWeighted(first, 0.5, second, 0.5, 0), step / 2
    return picture


def paste(
    picture: np.ndarray,
    sprite: np.ndarray,
    corners: np.ndarray,
    shadow: Sequence[float] = (0, 0, 0),
    owners: np.ndarray | None = None,
    owner: int = 0,
    light: float = 1,
    smear: np.ndarray | None = None,
) -> None:
    """Lay a sprite onto `corners`, with a shadow of (right, down, darkness), and mark its pixels in `owners`.

    `smear` is how many pixels it moves, right and down, while the shutter is open.
    """
    reach = int(max(abs(shadow[0]), abs(shadow[1])) * 2 + 3)
    margin = reach + (0 if smear is None else int(np.abs(smear).max() / 2))
    left, top = np.maximum(np.floor(corners.min(0)).astype(int) - margin, 0)
    right, bottom = np.minimum(np.ceil(corners.max(0)).astype(int) + margin, picture.shape[1::-1])
    if right <= left or bottom <= top:
        return
    while np.linalg.norm(corners[3] - corners[0]) < 0.55 * len(sprite):  # the warp alone would alias
        sprite = cv2.resize(sprite, (max(1, sprite.shape[1] // 2), len(sprite) // 2))
    height, width = sprite.shape[:2]
    source = rectangle(((width - 1) / 2, (height - 1) / 2), width, height, 0)
    warp = cv2.getPerspectiveTransform(source, (corners - (left, top)).astype(np.float32))
    size = (right - left, bottom - top)
    # Only the alpha channel fades at the edge, or every sprite would get a dark rim.
    colour = cv2.cvtColor(cv2.warpPerspective(sprite, warp, size, borderMode=cv2.BORDER_REPLICATE), cv2.COLOR_BGRA2BGR)
    alpha = cv2.warpPerspective(cv2.extractChannel(sprite, 3), warp, size).astype(np.float32) / 255
    if smear is not None:
        colour, alpha = smeared(colour, smear), smeared(alpha, smear)
    below = picture[top:bottom, left:right]
    if shadow[2]:
        moved = cv2.warpAffine(alpha, np.array([[1, 0, shadow[0]], [0, 1, shadow[1]]], np.float32), size)
        dark = shadow[2] * cv2.blur(moved, (reach | 1, reach | 1))
        below[:] = cv2.blendLinear(below, np.zeros_like(below), 1 - dark, dark)
    below[:] = cv2.blendLinear(below, cv2.convertScaleAbs(colour, alpha=light), 1 - alpha, alpha)
    if owners is not None:
        owners[top:bottom, left:right][alpha > 0.35] = owner  # a clear sleeve is part of its card
