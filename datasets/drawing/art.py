"""Made-up card designs, so that the detector learns "a card" and not one publisher's look.

On a pile of white cards with a few small pips, the top card's edge hardly shows, and only its print tells.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing import figures
from cocotaki.datasets.drawing.paint import Ink, clouds, mix, paste, random_ink, rectangle, rounded_mask, to_bytes
from cocotaki.referee.cards import Colour

HEIGHT = 200
INKS = {
    Colour.RED: (45, 40, 210),
    Colour.YELLOW: (30, 205, 240),
    Colour.GREEN: (70, 160, 50),
    Colour.BLUE: (200, 105, 25),
}

# Rows of pips in the two outer columns and in the middle one, from -1 at the top to 1 at the bottom.
OUTER = ((), (), (-1, 1), (-1, 0, 1), (-1, -0.33, 0.33, 1))
MIDDLE = ((), (0,), (-1, 1), (-1, 0, 1), (-0.5,), (-0.6, 0.6))


@dataclass(frozen=True)
class Design:
    """What the cards of one deck have in common."""

    width: int
    radius: int
    paper: Ink
    border: int
    border_ink: Ink | None  # None: the card's colour
    ground: Ink | None  # None: the card's colour
    panel: str
    figure: int
    figure_size: float
    tinted: bool
    index: bool
    sleeved: bool
    seed: int

    @classmethod
    def random(cls, rng: Generator) -> "Design":
        paper = mix((250, 250, 250), random_ink(rng, value=(150, 255)), rng.uniform(0, 0.18))
        dark = random_ink(rng, value=(10, 60))
        ground = [paper, None, dark][rng.choice(3, p=[0.42, 0.48, 0.1])]
        panel = str(rng.choice(["none", "none", "oval", "disc", "frame", "band"]))
        on_colour = ground is None and panel in ("none", "frame")
        return cls(
            width=int(HEIGHT * rng.uniform(0.58, 0.76)),
            radius=int(rng.integers(2, 15)),
            paper=paper,
            border=0 if rng.random() < 0.18 else int(rng.integers(4, 14)),
            border_ink=[paper, None, dark][rng.choice(3, p=[0.8, 0.1, 0.1])],
            ground=ground,
            panel=panel,
            figure=int(rng.choice(4, p=[0.45, 0.2, 0.2, 0.15])),
            figure_size=rng.uniform(0.55, 0.95),
            tinted=ground is not None or (not on_colour and rng.random() < 0.6),
            index=rng.random() < 0.7,
            sleeved=rng.random() < 0.08,
            seed=int(rng.integers(1 << 30)),
        )

    def face(self, ink: Ink, figure_number: int) -> np.ndarray:
        rng = np.random.default_rng([self.seed, figure_number])
        card = np.full((HEIGHT, self.width, 3), self.ground or ink, np.uint8)
        centre = (self.width // 2, HEIGHT // 2)
        if self.seed % 4 == 0:
            card = to_bytes(card + 14 * clouds(rng, self.width, HEIGHT, 3 + self.seed % 17)[..., None])
        self._draw_panel(card, ink)
        figure = figures.random_figure(rng, ink if self.tinted else None, self.figure)
        side = self.width * self.figure_size
        if self.figure == figures.PIP:
            columns, rows = rng.integers(1, 3), rng.integers(1, 5)
            side = min(side / columns, 130 / rows) * rng.uniform(0.6, 1)
            for x in (np.arange(columns) - (columns - 1) / 2) * self.width * 0.4:
                for y in (np.arange(rows) - (rows - 1) / 2) * 160 / rows:
                    paste(card, figure, rectangle((centre[0] + x, centre[1] + y), side, side, 0))
        else:
            tall = 1.6 if self.figure == figures.ORNAMENT else 1.1
            paste(card, figure, rectangle(centre, side, side * tall, 0))
        if self.index:
            small = figure.copy()
            small[..., :3] = ink if self.ground else self.paper
            edge = self.border + 14
            paste(card, small, rectangle((edge, edge + 2), 22, 26, 0))
            paste(card, small, rectangle((self.width - edge, HEIGHT - edge - 2), 22, 26, 180))
        return self._cut(card, ink)

    def back(self) -> np.ndarray:
        rng = np.random.default_rng(self.seed)
        ink = random_ink(rng, (80, 255), (15, 200))
        card = np.full((HEIGHT, self.width, 3), ink, np.uint8)
        if rng.random() < 0.5:
            step, line = int(rng.integers(6, 24)), mix(ink, self.paper, rng.uniform(0.2, 1))
            for x in range(-HEIGHT, self.width + HEIGHT, step):
                for lean in (-HEIGHT, HEIGHT):
                    cv2.line(card, (x, 0), (x + lean, HEIGHT), line, 1, cv2.LINE_AA)
        if rng.random() < 0.4:
            cv2.ellipse(card, (self.width // 2, 100), (42, 80), 25, 0, 360, random_ink(rng), -1, cv2.LINE_AA)
        if rng.random() < 0.8:
            side = self.width * rng.uniform(0.4, 0.8)
            paste(card, figures.random_figure(rng), rectangle((self.width / 2, HEIGHT / 2), side, side, 0))
        return self._cut(card, ink)

    def _draw_panel(self, card: np.ndarray, ink: Ink) -> None:
        centre, inset = (self.width // 2, HEIGHT // 2), self.border + 3 + self.seed % 13
        fill = self.paper if self.ground is None else mix(ink, self.paper, 0.7)
        if self.panel == "oval":
            line = -1 if self.seed % 3 else 4
            cv2.ellipse(card, centre, (self.width // 2 - 18, 85), 25, 0, 360, self.paper, line, cv2.LINE_AA)
        elif self.panel == "disc":
            cv2.circle(card, centre, self.width // 2 - self.seed % 16, fill, -1, cv2.LINE_AA)
        elif self.panel == "frame":
            line_ink = ink if self.ground else self.paper
            cv2.rectangle(card, (inset, inset), (self.width - inset, HEIGHT - inset), line_ink, 1 + self.seed % 3)
        elif self.panel == "band":
            card[35 + self.seed % 20 : 160] = fill

    def _cut(self, card: np.ndarray, ink: Ink) -> np.ndarray:
        if self.border:
            inside = rounded_mask(self.width, HEIGHT, max(1, self.radius - 3), self.border)
            card[inside < 128] = self.border_ink or ink
        outline = rounded_mask(self.width, HEIGHT, self.radius)
        if self.seed % 5 < 2:  # a worn or printed edge
            rim = rounded_mask(self.width, HEIGHT, self.radius, 1) < 128
            card[rim] = card[rim] * 0.7
        sprite = np.dstack([card, outline])
        if self.sleeved:
            sprite = cv2.copyMakeBorder(sprite, 5, 3, 3, 3, cv2.BORDER_CONSTANT, value=(225, 225, 225, 0))
            sprite[..., 3] = np.maximum(sprite[..., 3], 110)
        return sprite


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
