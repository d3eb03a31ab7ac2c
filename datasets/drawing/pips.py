"""White cards with a few small pips. On a pile of them the top card's edge hardly shows, and only its print tells."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing import figures
from cocotaki.datasets.drawing.art import HEIGHT
from cocotaki.datasets.drawing.paint import paste, rectangle, rounded_mask

# Rows of pips in the two outer columns and in the middle one, from -1 at the top to 1 at the bottom.
OUTER = ((), (), (-1, 1), (-1, 0, 1), (-1, -0.33, 0.33, 1))
MIDDLE = ((), (0,), (-1, 1), (-1, 0, 1), (-0.5,), (-0.6, 0.6))


def pip_cards(rng: Generator, count: int) -> list[np.ndarray]:
    width, size, rim = int(HEIGHT * rng.uniform(0.62, 0.74)), rng.uniform(26, 40), rng.choice([1, 1, 0.9, 0.75])
    cards = []
    for _ in range(count):
        ink = (25, 20, 25) if rng.random() < 0.5 else (45, 35, 205)
        pip = figures.random_figure(rng, ink, figures.PIP)
        index = figures.random_figure(rng, ink, figures.GLYPH)
        card = np.full((HEIGHT, width, 3), 245, np.uint8)
        outer, middle = OUTER[rng.integers(len(OUTER))], MIDDLE[rng.integers(len(MIDDLE))]
        places = [(x, y) for x in (-1, 1) for y in outer] + [(0, y) for y in middle]
        for x, y in places or [(0, 0)]:
            paste(card, pip, rectangle((width * (0.5 + 0.21 * x), HEIGHT * (0.5 + 0.3 * y)), size, size * 1.15, 0))
        for _ in range(2):
            paste(card, index, rectangle((13, 20), 22, 26, 0))
            paste(card, pip, rectangle((13, 42), 16, 18, 0))
            card = cv2.rotate(card, cv2.ROTATE_180)
        card[rounded_mask(width, HEIGHT, 8, 1) < 128] = 245 * rim
        cards.append(np.dstack([card, rounded_mask(width, HEIGHT, 8)]))
    return cards
