"""The bodies of the players around a simulated table."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing import hands, people
from cocotaki.datasets.drawing.arms import heading
from cocotaki.datasets.drawing.paint import paste, rectangle
from cocotaki.datasets.drawing.people import Piece, Pose
from cocotaki.datasets.games.nuisances import Nuisances

# Pixels by which a cutout may move without showing the edge at which it was cut.
MARGIN = 96


class Cutout:
    """Pieces painted once, with their shadows, which can then be laid on every frame at little cost."""

    def __init__(self, pieces: Iterable[Piece], view: np.ndarray, size: tuple[int, int], shadow: np.ndarray) -> None:
        on_black, on_white = (np.full((size[1] + 2 * MARGIN, size[0] + 2 * MARGIN, 3), v, np.uint8) for v in (0, 255))
        for sprite, corners in pieces:
            for canvas in (on_black, on_white):
                paste(canvas, sprite, cv2.perspectiveTransform(corners[None], view)[0] + MARGIN, (*shadow, 0.25))
        clear = cv2.subtract(on_white, on_black)
        x, y, width, height = cv2.boundingRect((clear[..., 0] < 253).view(np.uint8))
        self._colour, self._clear = (layer[y : y + height, x : x + width].copy() for layer in (on_black, clear))
        self._corner = np.array([x, y]) - MARGIN

    def lay_on(self, picture: np.ndarray, offset: np.ndarray) -> None:
        x, y = self._corner + np.round(offset).astype(int)
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + self._clear.shape[1], picture.shape[1]), min(y + len(self._clear), len(picture))
        if right > left and bottom > top:
            below, part = picture[top:bottom, left:right], np.s_[top - y : bottom - y, left - x : right - x]
            below[:] = cv2.add(cv2.multiply(below, self._clear[part], scale=1 / 255), self._colour[part])


class Sitter:
    """One hand holds a fan. The other plays, and rests in between."""

    def __init__(
        self,
        rng: Generator,
        nuisances: Nuisances,
        place: np.ndarray,
        bearing: float,
        back: np.ndarray,
        card_height: float,
        camera: tuple[np.ndarray, tuple[int, int], np.ndarray],
    ) -> None:
        """`place` is where the fan is held. `camera` is the view, the picture's size and the way shadows fall."""
        self._nuisances, self._height, self._camera = nuisances, card_height, camera
        self.place, self._bearing = place, bearing
        skin, cloth = hands.random_skin(rng), people.random_cloth(rng)
        photos = hands.photographed_hands(nuisances.hand_photos) if nuisances.hand_photos else None
        hand = photos[rng.integers(len(photos))] if photos else hands.modelled_hand(rng)
        self._limb = people.random_limb(rng, hand.in_tone(skin), cloth)
        self._head = people.random_head(rng, skin, cloth)
        self._radius, self._side = rng.uniform(0.27, 0.4) * card_height, rng.choice([-1, 1], p=[0.85, 0.15])
        self._out, self._aside = heading(bearing) * card_height, heading(bearing + 90) * self._side * card_height
        self.rest = place + 0.8 * self._aside + 0.25 * self._out
        self.shoulder = place + 3.3 * self._out + 1.4 * self._aside
        self._fan = people.fan([back] * rng.integers(4, 8), place, bearing + 180, card_height, rng.uniform(12, 22))
        self._rhythm = rng.uniform(0.4, 1.6, (3, 2))

    def reach(self, tip: np.ndarray, shoulder: np.ndarray, zoom: float) -> Pose:
        """The playing arm, with its fingertips at `tip`."""
        way = shoulder - tip
        bend = np.clip(50 - 5 * np.linalg.norm(way) / self._height, 10, 35) if self._nuisances.elbows else 0
        bearing = people.bearing_of(way) + self._side * bend
        length = max(float(np.linalg.norm(way)), 13 * self._radius)
        shoulder = tip + heading(people.bearing_of(way)) * length
        return self._limb.posed(tip, bearing, shoulder, self._radius * zoom)

    def paint_hands(self, picture: np.ndarray, at: float, has_fan: bool, playing: bool) -> None:
        if has_fan:
            self._holding.lay_on(picture, self._sway(at, 0))
        if not playing:
            self._resting.lay_on(picture, self._sway(at, 1) / 2)

    def paint_head(self, picture: np.ndarray, at: float, lean: float) -> None:
        """`lean` is how many card heights the head has come forward."""
        self._bust.lay_on(picture, self._sway(at, 2) - (lean * self._out).clip(-0.8 * MARGIN, 0.8 * MARGIN))

    def _sway(self, at: float, part: int) -> np.ndarray:
        return 0.08 * self._height * np.sin(self._rhythm[part] * at) * np.sin(0.37 * self._rhythm[part, ::-1] * at)

    @cached_property
    def _holding(self) -> Cutout:
        shoulder = self.shoulder - 2.8 * self._aside + 1.5 * self._out
        arm = self._limb.mirrored().posed(self.place, self._bearing - 40 * self._side, shoulder, self._radius)
        return Cutout([*self._fan, arm.upper, arm.fore], *self._camera)

    @cached_property
    def _resting(self) -> Cutout:
        arm = self.reach(self.rest, self.shoulder, 1)
        return Cutout([arm.upper, arm.fore], *self._camera)

    @cached_property
    def _bust(self) -> Cutout:
        corners = rectangle(self.place + 3 * self._out, 4.4 * self._height, 3.3 * self._height, self._bearing + 180)
        return Cutout([(self._head, corners)], *self._camera)
