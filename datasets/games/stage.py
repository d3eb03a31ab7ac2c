"""A simulated table on which arms lay, draw and fidget. Schedule the gestures in order of time, then ask for frames."""

import bisect
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing import lens, tables
from cocotaki.datasets.drawing.arms import arm_corners, heading, random_arm
from cocotaki.datasets.drawing.paint import clouds, paste, rectangle, to_bytes
from cocotaki.referee.cards import BACK

# In card heights from the discard pile.
SHOULDER, HAND_OFFSET, RESTING = 6.0, 0.75, 1.75
# Seconds.
APPROACH, HOLD, RETREAT = 0.45, 0.12, 0.4


@dataclass(frozen=True)
class Thing:
    sprite: np.ndarray
    centre: np.ndarray
    degrees: float
    size: float = 1  # in card heights


@dataclass(frozen=True)
class Gesture:
    """A point that moves through `path`. An arm may lead to it, and it may carry things for spans of time."""

    path: list[tuple[float, np.ndarray]]
    arm: np.ndarray | None
    shoulder: np.ndarray
    carried: Sequence[tuple[float, float, Thing]] = ()

    def place(self, at: float) -> np.ndarray:
        later = min(bisect.bisect_right([time for time, _ in self.path], at), len(self.path) - 1)
        (start, first), (end, second) = self.path[later - 1], self.path[later]
        return first + (second - first) * (1 - np.cos(np.pi * (at - start) / (end - start))) / 2


class Stage:
    def __init__(
        self,
        rng: Generator,
        sprites: Mapping[str, np.ndarray],
        seats: Sequence[float],
        start: str,
        size: tuple[int, int] = (960, 540),
        card_height: float = 100,
        tilt: float = 0,
    ) -> None:
        self._rng, self._sprites, self.seats, self.size, self._height = rng, sprites, seats, size, card_height
        self._view = lens.tilt(*size, tilt, rng.uniform(0, 360), 8 * card_height)
        self._table = tables.random_table(rng, *size)
        self._light = cv2.cvtColor(to_bytes(225 + 12 * clouds(rng, *size, 3)), cv2.COLOR_GRAY2BGR)
        self._grain = [rng.normal(0, 2, (size[1], size[0], 3)).astype(np.int16) for _ in range(5)]
        self._arms = [random_arm(rng) for _ in seats]
        self._shadow = rng.normal(0, 0.012, 2) * card_height
        side = heading(rng.choice([90, 270]) + rng.normal(0, 15))
        self._pile = np.array(size) / 2 + rng.normal(0, 0.12, 2) * card_height
        self._draw_pile = self._pile + side * card_height * rng.uniform(1.45, 1.8)
        degrees = rng.normal(0, 8)
        self._backs = [Thing(sprites[BACK], self._draw_pile + rng.normal(0, 1, 2), degrees) for _ in range(3)]
        self._discards = [self._landed(start)]
        self._others: list[Thing] = []
        self._layers: list[tuple[float, list[Thing]]] = []
        self._gestures: list[Gesture] = []
        self._lamps, self._bumps = [(0.0, np.ones(3))], [(0.0, np.zeros(2))]
        self._blurs: list[tuple[float, float]] = []
        self._leans: list[tuple[float, float, np.ndarray]] = []
        self._drawn: tuple[int, np.ndarray] | None = None
        self._show(-1)

    def lay(self, at: float, seat: int, *faces: str, gap: float = 0.7) -> None:
        self.lay_run(seat, [(at + index * gap, [face]) for index, face in enumerate(faces)])

    def lay_run(self, seat: int, landings: Sequence[tuple[float, Sequence[str]]]) -> None:
        """Lay cards, or stacks of them, one after the other; the hand stays in view between them."""
        path, carried = [], []
        shoulder = self._shoulder(seat)
        for index, (lands, faces) in enumerate(landings):
            card, picked = self._landed(faces[-1]), lands - (0.27 if index else APPROACH)
            path += [(picked, self._toward(shoulder, RESTING) if index else shoulder), (lands, card.centre)]
            path += [(lands + HOLD, card.centre), (lands + HOLD + 0.2, self._toward(shoulder, RESTING))]
            fanned = [
                replace(self._landed(face), degrees=card.degrees + self._rng.normal(0, 25)) for face in faces[:-1]
            ]
            carried += [(picked, lands, each) for each in (*fanned, card)]
            self._discards += [*fanned, card]
            self._show(lands)
        path[-1] = (path[-2][0] + RETREAT, shoulder)
        self._gestures.append(Gesture(path, self._arms[seat], shoulder, carried))

    def toss(self, at: float, seat: int, face: str) -> None:
        card, shoulder = self._landed(face), self._shoulder(seat)
        release = self._toward(shoulder, 2.4)
        self._gestures.append(Gesture([(at - 0.3, release), (at, card.centre)], None, shoulder, [(at - 0.3, at, card)]))
        path = [(at - 0.6, shoulder), (at - 0.3, release), (at + 0.1, shoulder)]
        self._gestures.append(Gesture(path, self._arms[seat], shoulder, [(at - 0.6, at - 0.3, card)]))
        self._discards.append(card)
        self._show(at)

    def draw(self, at: float, seat: int) -> None:
        self._reach(at, seat, self._backs[-1].centre, 0.25, leaves_with=self._backs[-1])

    def take_back(self, at: float, seat: int) -> None:
        card = self._discards.pop()
        self._reach(at, seat, card.centre, HOLD, leaves_with=card)
        self._show(at + HOLD)

    def nudge(self, at: float, seat: int) -> None:
        """Push the top card a little."""
        top = self._discards[-1]
        push = heading(self._rng.uniform(0, 360)) * self._height * self._rng.uniform(0.06, 0.2)
        self._discards[-1] = replace(top, centre=top.centre + push, degrees=top.degrees + self._rng.normal(0, 8))
        self._touch_pile(at, seat)

    def tidy(self, at: float, seat: int) -> None:
        degrees = self._discards[-1].degrees + self._rng.normal(0, 15)
        self._discards = [Thing(c.sprite, self._pile + self._rng.normal(0, 1.2, 2), degrees) for c in self._discards]
        self._touch_pile(at, seat)

    def reshuffle(self, at: float, seat: int) -> None:
        """Take away every discard but the top one."""
        self._discards = self._discards[-1:]
        self.nudge(at, seat)

    def drift(self, at: float, seat: int) -> None:
        """Shove both piles along the table."""
        inward = (np.array(self.size) / 2 - self._pile) / self._height + heading(self._rng.uniform(0, 360)) * 0.4
        push = inward / np.linalg.norm(inward) * self._height * 0.4
        self._pile = self._pile + push
        self._discards, self._backs = (
            [replace(c, centre=c.centre + push) for c in p] for p in (self._discards, self._backs)
        )
        self._touch_pile(at, seat)

    def hover(self, at: float, seat: int, face: str, seconds: float = 1.5) -> None:
        """Hold a card over the pile, and think better of it."""
        shoulder = self._shoulder(seat)
        over = self._toward(shoulder, 0.3)
        path = [(at - APPROACH, shoulder), (at, over), (at + seconds, over + 3), (at + seconds + RETREAT, shoulder)]
        card = replace(self._landed(face), size=1.08)
        self._gestures.append(Gesture(path, self._arms[seat], shoulder, [(path[0][0], path[-1][0], card)]))

    def wave(self, at: float, seat: int) -> None:
        """Pass an empty hand over both piles."""
        shoulder, across = self._shoulder(seat), self._backs[-1].centre - self._pile
        path = [
            (at - APPROACH, shoulder),
            (at, self._pile - across),
            (at + 0.6, self._pile + 2 * across),
            (at + 1, shoulder),
        ]
        self._gestures.append(Gesture(path, self._arms[seat], shoulder))

    def cup(self, at: float, seat: int, seconds: float = 2.5) -> None:
        """Stand a cup on the pile for a while."""
        cup = Thing(tables.cup(self._rng), self._discards[-1].centre, 0, 0.8)
        self._reach(at, seat, cup.centre, HOLD, comes_with=cup)
        self._reach(at + seconds, seat, cup.centre, HOLD, leaves_with=cup)
        self._show(at, cup)
        self._show(at + seconds + HOLD)

    def rest_arm(self, at: float, seat: int, seconds: float, face: str | None = None) -> None:
        """Leave the other arm lying in view, perhaps with a card in it."""
        shoulder = self._shoulder(seat)
        place = self._toward(shoulder, self._to_edge(shoulder) - 0.45)
        path = [(at - APPROACH, shoulder), (at, place), (at + seconds, place + 2), (at + seconds + RETREAT, shoulder)]
        held = [(path[0][0], path[-1][0], self._landed(face))] if face else []
        self._gestures.append(Gesture(path, self._arms[seat], shoulder, held))

    def leave_at_edge(self, at: float, seat: int, face: str) -> None:
        shoulder = self._shoulder(seat)
        self._others.append(replace(self._landed(face), centre=self._toward(shoulder, self._to_edge(shoulder) - 0.55)))
        self._show(at)

    def switch_light(self, at: float) -> None:
        self._lamps.append((at, self._rng.choice([0.6, 1.2]) * self._rng.uniform(0.9, 1.1, 3)))

    def lean_in(self, at: float, seat: int, seconds: float = 2.5) -> None:
        """Somebody's soft shadow sweeps over the table."""
        self._leans.append((at, at + seconds, self._toward(self._shoulder(seat), 1.2)))

    def refocus(self, at: float, seconds: float = 1.2) -> None:
        self._blurs.append((at, at + seconds))

    def bump(self, at: float) -> None:
        self._bumps.append((at, heading(self._rng.uniform(0, 360)) * self._height * self._rng.uniform(0.1, 0.4)))

    def frame(self, at: float) -> np.ndarray:
        picture = self._still_life(at).copy()
        for gesture in self._gestures:
            if gesture.path[0][0] <= at < gesture.path[-1][0]:
                self._paint_gesture(picture, gesture, at)
        offset, lamp = ([value for time, value in changes if time <= at][-1] for changes in (self._bumps, self._lamps))
        if offset.any():
            picture = cv2.warpAffine(
                picture, np.column_stack([np.eye(2), offset]), self.size, borderMode=cv2.BORDER_REFLECT
            )
        for start, end, centre in self._leans:
            if start < at < end:
                y, x = np.indices(picture.shape[:2], np.float32)
                depth = 0.4 * np.sin(np.pi * (at - start) / (end - start))
                shade = 1 - depth * np.exp(-((np.hypot(x - centre[0], y - centre[1]) / (2 * self._height)) ** 2))
                picture = to_bytes(picture * shade[..., None])
        for start, end in self._blurs:
            if start < at < end:
                picture = cv2.GaussianBlur(
                    picture, (0, 0), 0.1 + self._height / 25 * np.sin(np.pi * (at - start) / (end - start))
                )
        picture = cv2.multiply(picture, self._light, scale=1 / 255)
        if len(self._lamps) > 1:
            picture = cv2.transform(picture, np.diag(lamp))
        return cv2.add(picture, self._grain[round(at * 30) % len(self._grain)], dtype=cv2.CV_8U)

    def teaching_photo(self, face: str) -> np.ndarray:
        """The middle of the table, with one card on it."""
        picture = self._table.copy()
        self._paint(picture, self._landed(face))
        picture = cv2.add(cv2.multiply(picture, self._light, scale=1 / 255), self._grain[0], dtype=cv2.CV_8U)
        left, top = (np.array(self.size) / 2 - 1.15 * self._height).astype(int)
        return picture[top:-top, left:-left]

    def any_face(self) -> str:
        return str(self._rng.choice([face for face in self._sprites if face != BACK]))

    def _landed(self, face: str) -> Thing:
        place = self._pile + self._rng.normal(0, 0.09, 2).clip(-0.2, 0.2) * self._height
        return Thing(self._sprites[face], place, self._rng.uniform(0, 360))

    def _shoulder(self, seat: int) -> np.ndarray:
        aside = heading(self.seats[seat] + 90) * self._rng.choice([-1, 1]) * HAND_OFFSET * self._rng.uniform(0.6, 1.2)
        return self._pile + (heading(self.seats[seat]) * SHOULDER + aside) * self._height

    def _toward(self, shoulder: np.ndarray, card_heights: float) -> np.ndarray:
        way = shoulder - self._pile
        return self._pile + way / np.linalg.norm(way) * card_heights * self._height

    def _to_edge(self, shoulder: np.ndarray) -> float:
        way = np.abs(self._toward(shoulder, 1) - self._pile) + 1e-6
        return min(float((np.array(self.size) / 2 / way).min()), 4.5)

    def _reach(
        self,
        at: float,
        seat: int,
        place: np.ndarray,
        hold: float,
        comes_with: Thing | None = None,
        leaves_with: Thing | None = None,
    ) -> None:
        shoulder = self._shoulder(seat)
        path = [(at - APPROACH, shoulder), (at, place), (at + hold, place), (at + hold + RETREAT, shoulder)]
        spans = ((at - APPROACH, at, comes_with), (at + hold, at + hold + RETREAT, leaves_with))
        self._gestures.append(
            Gesture(path, self._arms[seat], shoulder, [(a, b, thing) for a, b, thing in spans if thing])
        )

    def _touch_pile(self, at: float, seat: int) -> None:
        self._reach(at, seat, self._discards[-1].centre, 0.4)
        self._show(at + 0.2)

    def _show(self, at: float, *on_top: Thing) -> None:
        self._layers.append((at, [*self._others, *self._backs, *self._discards, *on_top]))

    def _still_life(self, at: float) -> np.ndarray:
        index = bisect.bisect_right(self._layers, at, key=lambda layer: layer[0]) - 1
        if self._drawn is None or self._drawn[0] != index:
            things, shown = self._layers[index][1], self._layers[self._drawn[0]][1] if self._drawn else []
            only_added = len(things) >= len(shown) and all(map(operator.is_, shown, things))
            picture, done = (self._drawn[1], len(shown)) if self._drawn and only_added else (self._table.copy(), 0)
            for thing in things[done:]:
                self._paint(picture, thing)
            self._drawn = index, picture
        return self._drawn[1]

    def _paint_gesture(self, picture: np.ndarray, gesture: Gesture, at: float) -> None:
        place = gesture.place(at)
        for start, end, thing in gesture.carried:
            if start <= at < end:
                self._paint(picture, replace(thing, centre=place), lift=3)
        if gesture.arm is not None:
            way = gesture.shoulder - place + 0.1 * (gesture.shoulder - self._pile)
            bearing = float(np.degrees(np.arctan2(way[0], -way[1])))
            corners = arm_corners(place + heading(bearing) * 0.05 * self._height, bearing, self._height)
            paste(
                picture,
                gesture.arm,
                cv2.perspectiveTransform(corners[None], self._view)[0],
                (*(4 * self._shadow), 0.25),
            )

    def _paint(self, picture: np.ndarray, thing: Thing, lift: float = 1) -> None:
        height = self._height * thing.size
        corners = rectangle(thing.centre, height * thing.sprite.shape[1] / len(thing.sprite), height, thing.degrees)
        paste(
            picture,
            thing.sprite,
            cv2.perspectiveTransform(corners[None], self._view)[0],
            (*(lift * self._shadow), 0.35),
        )
