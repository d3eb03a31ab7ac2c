"""The built-in deck's animals, drawn from ellipses, polygons and lines on a 100 by 100 grid."""

import cv2
import numpy as np

from cocotaki.datasets.drawing.paint import Ink

OUTLINE: Ink = (45, 35, 40)
WHITE: Ink = (252, 252, 252)
PINK: Ink = (185, 170, 250)
Point = tuple[float, float]


class Pen:
    """Draws outlined shapes. Each one is mirrored about the middle, unless `both` is off."""

    def __init__(self, scale: int) -> None:
        """`scale` is pixels to a step of the grid."""
        self._scale, self._width = scale, round(1.6 * scale)
        self.sprite = np.zeros((100 * scale, 100 * scale, 4), np.uint8)
        self.sprite[..., :3] = OUTLINE

    def oval(self, centre: Point, radii: Point, ink: Ink, lean: int = 0, both: bool = True, edge: bool = True) -> None:
        scaled = np.round(np.array([centre, radii]) * self._scale).astype(int).tolist()
        self.shape((cv2.ellipse2Poly(*scaled, lean, 0, 360, 4) / self._scale).tolist(), ink, both, edge)

    def shape(self, points: list[Point], ink: Ink, both: bool = True, edge: bool = True) -> None:
        for path in self._paths(points, both):
            cv2.fillPoly(self.sprite, [path], (*ink, 255), cv2.LINE_AA)
            if edge:
                cv2.polylines(self.sprite, [path], True, (*OUTLINE, 255), self._width, cv2.LINE_AA)

    def line(self, points: list[Point], both: bool = True) -> None:
        cv2.polylines(self.sprite, self._paths(points, both), False, (*OUTLINE, 255), self._width, cv2.LINE_AA)

    def eyes(self, x: float, y: float, size: float = 4, both: bool = True) -> None:
        self.oval((x, y), (size, size * 1.15), OUTLINE, both=both)
        self.oval((x + size / 4, y - size / 3), (size / 2.6, size / 2.6), WHITE, both=both, edge=False)

    def smile(self, y: float, half_width: float, depth: float) -> None:
        self.line([(50 + half_width * t, y + depth * (1 - t * t)) for t in np.linspace(-1, 1, 15)], both=False)

    def ring(self, centre: Point, radius: float, puff: float, count: int, ink: Ink) -> None:
        for turn in np.linspace(0, 2 * np.pi, count, endpoint=False):
            self.oval(
                (centre[0] + radius * np.sin(turn), centre[1] - radius * np.cos(turn)), (puff, puff), ink, both=False
            )
        self.oval(centre, (radius + puff / 3,) * 2, ink, edge=False)

    def _paths(self, points: list[Point], both: bool) -> list[np.ndarray]:
        path = np.array(points)
        paths = [path, path * (-1, 1) + (100, 0)] if both else [path]
        return [np.round(each * self._scale).astype(np.int32) for each in paths]


def cow(pen: Pen) -> None:
    pen.shape([(30, 28), (21, 18), (23, 5), (30, 16), (40, 22)], (170, 225, 245))
    pen.oval((15, 37), (13, 7), WHITE, -15)
    pen.oval((50, 49), (27, 31), WHITE)
    pen.oval((35, 38), (10, 13), (110, 105, 110), 25, both=False, edge=False)
    pen.oval((50, 73), (30, 19), PINK)
    pen.oval((39, 69), (3, 4), OUTLINE)
    pen.eyes(38, 43)
    pen.smile(80, 11, 4)


def dog(pen: Pen) -> None:
    pen.oval((50, 48), (30, 33), (120, 180, 228))
    pen.oval((17, 48), (12, 29), (50, 85, 140), 14)
    pen.oval((50, 81), (7, 11), (130, 110, 240))
    pen.oval((41, 67), (12, 10), WHITE)
    pen.oval((50, 58), (8, 5), OUTLINE)
    pen.eyes(38, 41)


def cat(pen: Pen) -> None:
    fur = (80, 165, 248)
    pen.shape([(15, 48), (15, 9), (45, 30)], fur)
    pen.shape([(21, 36), (20, 19), (35, 30)], PINK, edge=False)
    pen.oval((50, 57), (38, 30), fur)
    pen.line([(44, 29), (45, 38)])
    pen.eyes(35, 52, 5)
    pen.shape([(45, 61), (55, 61), (50, 67)], PINK)
    pen.line([(50, 67), (47, 73), (42, 74), (39, 71)])
    for y in (58, 67, 76):
        pen.line([(28, 66 + (y - 67) / 3), (3, y)])


def sheep(pen: Pen) -> None:
    face = (175, 200, 230)
    pen.ring((50, 50), 34, 12, 11, WHITE)
    pen.oval((23, 51), (13, 6), face, -20)
    pen.oval((50, 58), (19, 25), face)
    pen.oval((40, 34), (9, 8), WHITE)
    pen.oval((50, 32), (9, 9), WHITE)
    pen.eyes(41, 54, 3.2)
    pen.line([(46, 65), (50, 69), (50, 75), (46, 76), (43, 73)])


def frog(pen: Pen) -> None:
    skin = (80, 200, 125)
    pen.oval((25, 84), (15, 7), skin, 10)
    pen.oval((50, 58), (45, 26), skin)
    pen.oval((28, 32), (16, 16), skin)
    pen.oval((28, 32), (10, 10), WHITE)
    pen.eyes(29, 33, 4.5)
    pen.oval((16, 60), (5, 4), PINK, edge=False)
    pen.oval((45, 52), (1, 1), OUTLINE)
    pen.smile(60, 27, 13)


def donkey(pen: Pen) -> None:
    coat = (165, 155, 155)
    pen.oval((31, 22), (8, 21), coat, -20)
    pen.oval((31, 22), (3, 13), PINK, -20, edge=False)
    pen.oval((50, 60), (21, 30), coat)
    pen.shape([(50, 41), (41, 36), (44, 24), (50, 29)], OUTLINE)
    pen.oval((50, 80), (21, 16), (225, 232, 238))
    pen.oval((42, 76), (2, 3), OUTLINE)
    pen.eyes(41, 53, 3.5)
    pen.shape([(44, 85), (50, 85), (50, 92), (45, 92)], WHITE)


def rooster(pen: Pen) -> None:
    comb, beak = (60, 60, 230), (50, 195, 250)
    for x, y, lean, ink in ((22, 38, 70, (140, 130, 30)), (14, 50, 45, (170, 90, 60)), (14, 63, 15, (140, 130, 30))):
        pen.oval((x + 3, y), (17, 7), ink, lean, both=False)
    for x in (45, 58):
        pen.line([(x, 78), (x, 95), (x + 7, 95)], both=False)
    for x, y in ((61, 13), (69, 9), (77, 13), (81, 43)):
        pen.oval((x, y), (5, 7), comb, both=False)
    pen.shape([(82, 24), (97, 31), (82, 37)], beak, both=False)
    pen.oval((51, 62), (29, 21), (70, 130, 210), both=False)
    pen.oval((69, 36), (14, 22), WHITE, both=False)
    pen.oval((45, 63), (15, 9), beak, 15, both=False)
    pen.eyes(73, 27, 2.6, both=False)


def lion(pen: Pen) -> None:
    fur = (95, 205, 250)
    pen.ring((50, 55), 34, 9, 16, (35, 105, 190))
    pen.oval((29, 35), (7, 7), fur)
    pen.oval((50, 57), (26, 26), fur)
    pen.shape([(35, 27), (32, 4), (42, 14), (50, 2), (58, 14), (68, 4), (65, 27)], (30, 225, 255), both=False)
    pen.oval((43, 69), (8, 7), WHITE)
    pen.shape([(44, 59), (56, 59), (50, 66)], OUTLINE)
    pen.eyes(39, 50, 3.4)


def butterfly(pen: Pen) -> None:
    pen.oval((31, 70), (19, 14), (200, 130, 245), -45)
    pen.oval((26, 37), (26, 19), (225, 110, 160), 45)
    pen.oval((23, 34), (8, 8), (90, 225, 255))
    pen.oval((29, 72), (5, 5), WHITE)
    pen.line([(48, 28), (44, 13), (39, 8)])
    pen.oval((50, 58), (5, 25), (90, 80, 110))
    pen.oval((50, 31), (7, 7), (90, 80, 110))


ANIMALS = {draw.__name__: draw for draw in (cow, dog, cat, sheep, frog, donkey, rooster, lion, butterfly)}


def portrait(animal: str, scale: int = 5) -> np.ndarray:
    pen = Pen(scale)
    ANIMALS[animal](pen)
    return pen.sprite
