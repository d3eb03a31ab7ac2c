"""Made-up figures for made-up cards: creatures, glyphs, pips and ornaments, as square sprites."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.paint import Ink, mix, random_ink

SIDE = 128
BLACK = (20, 20, 20)


def random_figure(rng: Generator, ink: Ink | None = None, kind: int | None = None) -> np.ndarray:
    """A figure in shades of `ink`, or in colours of its own. The same seed gives the same shape in any ink."""
    own = [random_ink(rng) for _ in range(4)]
    inks = own if ink is None else [ink, mix(ink, BLACK, 0.4), mix(ink, (255, 255, 255), 0.4), ink]
    sprite = np.zeros((SIDE, SIDE, 4), np.uint8)
    sprite[..., :3] = inks[0]
    DRAWERS[rng.integers(len(DRAWERS)) if kind is None else kind](sprite, rng, [(*ink, 255) for ink in inks])
    return sprite


def _creature(sprite: np.ndarray, rng: Generator, inks: list[tuple[int, ...]]) -> None:
    outlined = rng.random() < 0.5
    for part in range(rng.integers(7, 14)):
        spread, largest = (14, 42) if part < 2 else (42, 22)
        centre = (64 + rng.integers(-spread, spread, 2)).tolist()
        axes = rng.integers(largest // 4, largest, 2).tolist()
        angle = int(rng.integers(180))
        cv2.ellipse(sprite, centre, axes, angle, 0, 360, inks[rng.integers(4)], -1, cv2.LINE_AA)
        if outlined:
            cv2.ellipse(sprite, centre, axes, angle, 0, 360, (*BLACK, 255), 2, cv2.LINE_AA)
    x, y = rng.integers(40, 75, 2).tolist()
    for eye in ((x, y), (x + 18, y)):
        cv2.circle(sprite, eye, 6, (255, 255, 255, 255), -1, cv2.LINE_AA)
        cv2.circle(sprite, eye, 3, (*BLACK, 255), -1, cv2.LINE_AA)


def _glyph(sprite: np.ndarray, rng: Generator, inks: list[tuple[int, ...]]) -> None:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    cv2.putText(mask, str(rng.choice(list("0123456789AJKQRS+#&?"))), (22, 108), cv2.FONT_HERSHEY_SIMPLEX, 4, 255, 3)
    mask = cv2.dilate(mask, np.ones((rng.integers(1, 9),) * 2, np.uint8))
    if rng.random() < 0.5:
        sprite[np.roll(mask, (4, 4), (0, 1)) > 127] = (*BLACK, 255)
    sprite[mask > 127] = inks[0]


def _pip(sprite: np.ndarray, rng: Generator, inks: list[tuple[int, ...]]) -> None:
    turn = np.linspace(0, 2 * np.pi, rng.choice([4, 6, 10, 40]), endpoint=False)
    radius = 45 + rng.uniform(0, 17) * np.cos(rng.integers(2, 6) * turn)
    outline = (64 + np.stack([np.sin(turn), -np.cos(turn)], 1) * radius[:, None]).astype(np.int32)
    if rng.random() < 0.8:
        cv2.fillPoly(sprite, [outline], inks[0], cv2.LINE_AA)
    cv2.polylines(sprite, [outline], True, inks[0], 5, cv2.LINE_AA)


def _ornament(sprite: np.ndarray, rng: Generator, inks: list[tuple[int, ...]]) -> None:
    for _ in range(rng.integers(25, 70)):
        points = (rng.integers(10, 118, 2) + rng.integers(-24, 24, (3, 2))).astype(np.int32)
        if rng.random() < 0.5:
            cv2.fillPoly(sprite, [points], inks[rng.integers(4)], cv2.LINE_AA)
        cv2.polylines(sprite, [points], False, (*BLACK, 255), 1, cv2.LINE_AA)
    sprite[SIDE // 2 :] = sprite[: SIDE // 2][::-1, ::-1]


CREATURE, GLYPH, PIP, ORNAMENT = range(4)
DRAWERS = [_creature, _glyph, _pip, _ornament]
