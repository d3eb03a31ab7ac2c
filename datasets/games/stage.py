"""A simulated table on which arms lay, draw and fidget. Schedule the gestures in order of time, then ask for frames."""

import bisect
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing import hands, lens, people, tables
from cocotaki.datasets.drawing.arms import arm_corners, heading, random_arm
from cocotaki.datasets.drawing.paint import paste, rectangle, to_bytes
from cocotaki.datasets.drawing.people import bearing_of
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.sitters import Sitter
from cocotaki.datasets.games.webcam import WOBBLE_PIXELS, Webcam
from cocotaki.referee.cards import BACK, PAUSE_MARKER

# In card heights from the discard pile.
SHOULDER, HAND_OFFSET, RESTING = 6.0, 0.75, 1.75
# Seconds.
APPROACH, HOLD, RETREAT = 0.45, 0.12, 0.4
SHUTTER, DEALING = 1 / 60, 0.4
# How far a landing card shoves the one beneath, in card heights: about 3 mm.
SLIDE = 0.035
FAR_SHARE = 0.12
THROWN_FROM, FLIGHT = (1.15, 1.85), (0.15, 0.3)  # card heights, or 10 to 16 cm, and seconds
ROW = 4  # cards that a child keeps face up
HIDDEN = 0.99  # the size of a card that lies squarely under another, so that no rim of it is blended in


@dataclass(frozen=True)
class Thing:
    sprite: np.ndarray
    centre: np.ndarray
    degrees: float
    size: float = 1  # in card heights


@dataclass(frozen=True)
class Gesture:
    """A point that moves through `path`. The arm of `seat` may lead to it, and it may carry things for a while."""

    path: list[tuple[float, np.ndarray]]
    seat: int | None
    shoulder: np.ndarray
    carried: Sequence[tuple[float, float, Thing]] = ()

    def place(self, at: float) -> np.ndarray:
        first, second, share = self._leg(at)
        return first + (second - first) * (1 - np.cos(np.pi * share)) / 2

    def rise(self, at: float) -> float:
        """Pixels above the table. A hand moves in arcs, and the longer ones are higher."""
        first, second, share = self._leg(at)
        return float(np.linalg.norm(second - first) * np.sin(np.pi * share) / 3)

    def _leg(self, at: float) -> tuple[np.ndarray, np.ndarray, float]:
        later = min(bisect.bisect_right([time for time, _ in self.path], at), len(self.path) - 1)
        (start, first), (end, second) = self.path[later - 1], self.path[later]
        return first, second, (at - start) / (end - start)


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
        nuisances: Nuisances = TIDY,
    ) -> None:
        # Nuisances have their own random numbers, so that the same game is played with and without them.
        self.nuisances, self._luck = nuisances, rng.spawn(1)[0]
        self._rng, self._sprites, self.seats, self.size, self._height = rng, sprites, seats, size, card_height
        tilt = tilt if nuisances.tilt is None else nuisances.tilt
        self._view = lens.tilt(*size, tilt, rng.uniform(0, 360), 8 * card_height)
        self._table = tables.random_table(rng, *size)
        self._webcam = Webcam(rng, size, card_height, nuisances)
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
        jointed = nuisances.people or nuisances.elbows or nuisances.hand_photos
        self._sitters = [self._sitter(bearing) for bearing in seats] if jointed else []
        self._fans_from = -np.inf
        self._rows = self._laid_out() if nuisances.rows else {}
        self._glare = self._mirrored_lamp() if nuisances.glare else None
        self._drawn: tuple[int, np.ndarray] | None = None
        self._show(-1)

    def deal(self, at: float, seat: int, rounds: int) -> float:
        """Deal to everyone, and then turn up the opening card. Schedule it first. Returns when it is over."""
        shoulder = self._pile + heading(self.seats[seat]) * SHOULDER * self._height
        deck, opening = self._backs[-1], self._discards.pop()
        self._layers = []
        self._show(-1)
        path, carried = [(at - APPROACH, shoulder)], []
        for bearing in list(self.seats) * rounds:
            place = self._pile + (heading(bearing) * 2.7 + self._luck.normal(0, 0.12, 2)) * self._height
            self._others.append(Thing(deck.sprite, place, bearing + self._luck.normal(0, 20)))
            path += [(at, deck.centre), (at + DEALING / 2, place)]
            carried.append((at, at + DEALING / 2, self._others[-1]))
            self._show(at + DEALING / 2)
            at += DEALING
        lands = at + APPROACH
        path += [(at, deck.centre), (lands, opening.centre), (lands + HOLD, opening.centre), (lands + 0.6, shoulder)]
        self._act(Gesture(path, seat, shoulder, [*carried, (at, lands, opening)]))
        self._discards, self._others, self._fans_from = [opening], [], lands
        self._show(lands)
        return lands + 0.6

    def lay(self, at: float, seat: int, *faces: str, gap: float = 0.7) -> None:
        self.lay_run(seat, [(at + index * gap, [face]) for index, face in enumerate(faces)])

    def lay_run(self, seat: int, landings: Sequence[tuple[float, Sequence[str]]], square: Sequence[float] = ()) -> None:
        """Lay cards, or stacks of them, one after the other; the hand stays in view between them.

        A stack that lands at one of the times `square` shows no edge of its lower cards.
        """
        path, carried = [], []
        shoulder = self._shoulder(seat)
        for index, (lands, faces) in enumerate(landings):
            card, picked = self._played(faces[-1]), lands - (0.27 if index else APPROACH)
            path += [(picked, self._toward(shoulder, RESTING) if index else shoulder), (lands, card.centre)]
            path += [(lands + HOLD, card.centre), (lands + HOLD + 0.2, self._toward(shoulder, RESTING))]
            fanned = [
                replace(self._landed(face), degrees=card.degrees + self._rng.normal(0, 25)) for face in faces[:-1]
            ]
            if lands in square:
                fanned = [replace(card, sprite=each.sprite, size=HIDDEN) for each in fanned]
            carried += [(picked, lands, each) for each in (*fanned, card)]
            self._land(lands, shoulder, *fanned, card)
        if self.nuisances.linger:
            path[-2] = (path[-2][0] + self._luck.uniform(0, 0.6), path[-2][1])
        path[-1] = (path[-2][0] + RETREAT, shoulder)
        self._act(Gesture(path, seat, shoulder, carried))

    def toss(self, at: float, seat: int, face: str, reach: float = 2.4, flight: float = 0.3) -> None:
        """The card leaves the hand so many card heights from the pile, and flies for so many seconds."""
        card, shoulder = self._played(face), self._shoulder(seat)
        release, leaves = self._toward(shoulder, reach), at - flight
        self._act(Gesture([(leaves, release), (at, card.centre)], None, shoulder, [(leaves, at, card)]))
        path = [(leaves - 0.3, shoulder), (leaves, release), (leaves + RETREAT, shoulder)]
        self._act(Gesture(path, seat, shoulder, [(leaves - 0.3, leaves, card)]))
        self._land(at, shoulder, card)

    def throw(self, at: float, seat: int, face: str) -> None:
        self.toss(at, seat, face, self._luck.uniform(*THROWN_FROM), self._luck.uniform(*FLIGHT))

    def happens(self, odds: float) -> bool:
        """By the nuisances' own luck."""
        return bool(self._luck.random() < odds)

    def lean_over(self, at: float, seat: int, seconds: float) -> None:
        """A head comes between the camera and the pile."""
        luck, shoulder = self._luck, self._shoulder(seat)
        bust = people.random_head(luck, hands.random_skin(luck), people.random_cloth(luck))
        head, over = Thing(bust, shoulder, self.seats[seat] + 180, 5), self._toward(shoulder, 0.7)
        path = [(at - 0.6, shoulder), (at, over), (at + seconds, over + 4), (at + seconds + 0.6, shoulder)]
        self._act(Gesture(path, None, shoulder, [(path[0][0], path[-1][0], head)]))

    def bend_round(self, degrees: float) -> None:
        """The arm of the latest gesture comes round something, and so from this much further clockwise."""
        gesture = self._gestures[-1]
        way = gesture.shoulder - self._pile
        shoulder = self._pile + heading(bearing_of(way) + degrees) * np.linalg.norm(way)
        path = [(at, shoulder if place is gesture.shoulder else place) for at, place in gesture.path]
        self._gestures[-1] = replace(gesture, path=path, shoulder=shoulder)

    def draw(self, at: float, seat: int, hold: float = 0.25) -> None:
        self._reach(at, seat, self._backs[-1].centre, hold, leaves_with=self._backs[-1])
        if row := self._rows.get(seat):
            place = int(self._luck.integers(ROW))
            row[place] = replace(row[place], sprite=self._sprites[self._any_face(self._luck)])
            self._show(at + hold + RETREAT)

    def dither(self, at: float, seat: int, hold: float = 0.25) -> None:
        """Put a hand on the draw pile, and take nothing."""
        self._reach(at, seat, self._backs[-1].centre, hold)

    def pull(self, at: float, seat: int, cards: int, gap: float = 0.5) -> None:
        """Pull cards off the draw pile one by one, with the hand staying near."""
        shoulder, top = self._shoulder(seat), self._backs[-1]
        aside = top.centre + heading(bearing_of(shoulder - top.centre)) * 1.3 * self._height
        path, carried = [(at - APPROACH, shoulder)], []
        for stops in (at + gap * index for index in range(cards)):
            path += [(stops, top.centre), (stops + 0.3 * gap, top.centre), (stops + 0.65 * gap, aside)]
            carried.append((stops + 0.3 * gap, stops + 0.7 * gap, top))
        path[-1] = (path[-2][0] + RETREAT, shoulder)
        self._act(Gesture(path, seat, shoulder, [*carried[:-1], (path[-2][0], path[-1][0], top)]))

    def take_back(self, at: float, seat: int, cards: int = 1) -> None:
        card, self._discards = self._discards[-1], self._discards[:-cards]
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
        self._act(Gesture(path, seat, shoulder, [(path[0][0], path[-1][0], card)]))

    def wave(self, at: float, seat: int) -> None:
        """Pass an empty hand over both piles."""
        shoulder, across = self._shoulder(seat), self._backs[-1].centre - self._pile
        path = [
            (at - APPROACH, shoulder),
            (at, self._pile - across),
            (at + 0.6, self._pile + 2 * across),
            (at + 1, shoulder),
        ]
        self._act(Gesture(path, seat, shoulder))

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
        self._act(Gesture(path, seat, shoulder, held))

    def leave_at_edge(self, at: float, seat: int, face: str) -> None:
        shoulder = self._shoulder(seat)
        self._others.append(replace(self._landed(face), centre=self._toward(shoulder, self._to_edge(shoulder) - 0.55)))
        self._show(at)

    def switch_light(self, at: float) -> None:
        self._webcam.lamps.append((at, self._rng.choice([0.6, 1.2]) * self._rng.uniform(0.9, 1.1, 3)))

    def lean_in(self, at: float, seat: int, seconds: float = 2.5) -> None:
        """Somebody's soft shadow sweeps over the table."""
        self._webcam.shadows.append((at, at + seconds, self._toward(self._shoulder(seat), 1.2)))

    def refocus(self, at: float, seconds: float = 1.2) -> None:
        self._webcam.blurs.append((at, at + seconds))

    def bump(self, at: float) -> None:
        self._webcam.bumps.append((at, heading(self._rng.uniform(0, 360)) * self._height * self._rng.uniform(0.1, 0.4)))

    def turn(self, at: float, degrees: float) -> None:
        """The picture turns clockwise, as that of a phone which lies flat may."""
        self._webcam.turns.append((at, degrees))

    def wobble(self, at: float, seconds: float, pixels: float = WOBBLE_PIXELS) -> None:
        self._webcam.wobbles.append((at, at + seconds, pixels))

    def frame(self, at: float) -> np.ndarray:
        picture = self._still_life(at).copy()
        if self._glare is not None:
            cv2.add(picture, cv2.multiply(~picture, self._glare, scale=1 / 255), picture)
        gestures = [gesture for gesture in self._gestures if gesture.path[0][0] <= at < gesture.path[-1][0]]
        tips = {gesture.seat: gesture.place(at) for gesture in gestures}
        in_view = self._sitters if self.nuisances.people else []
        for seat, sitter in enumerate(in_view):
            sitter.paint_hands(picture, at, at >= self._fans_from, seat in tips)
        for gesture in gestures:
            self._paint_gesture(picture, gesture, at)
        for seat, sitter in enumerate(in_view):
            reach = float(np.linalg.norm(tips.get(seat, sitter.rest) - sitter.rest))
            sitter.paint_head(picture, at, 0.25 * reach / self._height)
        return self._webcam.frame(picture, at)

    def teaching_photo(self, face: str) -> np.ndarray:
        """The middle of the table, with one card on it."""
        picture = self._table.copy()
        self._paint(picture, self._landed(face))
        picture = self._webcam.photo(picture)
        left, top = (np.array(self.size) / 2 - 1.15 * self._height).astype(int)
        return picture[top:-top, left:-left]

    def any_face(self) -> str:
        return self._any_face(self._rng)

    def _any_face(self, rng: Generator) -> str:
        return str(rng.choice([face for face in self._sprites if face != BACK]))

    def _laid_out(self) -> dict[int, list[Thing]]:
        """For two seats, a row of cards, a cup and a plate."""
        luck, rows = self._luck, {}
        for seat in luck.choice(len(self.seats), 2, replace=False).tolist():
            bearing = self.seats[seat]
            out, along = heading(bearing), heading(bearing + 90) * 0.74 * self._height
            by_the_draw_pile = max(0.0, float(out @ (self._draw_pile - self._pile)))
            middle = self._pile + out * (luck.uniform(1.9, 2.4) * self._height + 0.6 * by_the_draw_pile)
            rows[seat] = [
                Thing(self._sprites[self._any_face(luck)], middle + along * (place - 1.5), bearing + luck.normal(0, 4))
                for place in range(ROW)
            ]
            dishes = (tables.cup(luck), 2.9, 0.8), (tables.plate(luck), -3.6, 1.6)
            rows[seat] += [Thing(sprite, middle + along * place + out * 20, 0, size) for sprite, place, size in dishes]
        return rows

    def _mirrored_lamp(self) -> np.ndarray:
        """The share of white in each pixel."""
        luck, (width, height) = self._luck, self.size
        spot = cv2.perspectiveTransform((self._pile + luck.normal(0, 0.15, 2) * self._height)[None, None], self._view)
        apart = np.hypot(*(np.mgrid[:height, :width][::-1] - spot[0, 0, :, None, None])) / self._height
        veil = 255 * luck.uniform(0.45, 0.9) * np.exp(-((apart / luck.uniform(0.25, 0.5)) ** 2))
        return cv2.cvtColor(to_bytes(veil), cv2.COLOR_GRAY2BGR)

    def _landed(self, face: str) -> Thing:
        place = self._pile + self._rng.normal(0, 0.09, 2).clip(-0.2, 0.2) * self._height
        return Thing(self._sprites[face], place, self._rng.uniform(0, 360))

    def _played(self, face: str) -> Thing:
        card = self._landed(face)
        if not self.nuisances.far or self._luck.random() > FAR_SHARE:
            return card
        away = bearing_of(self._pile - self._draw_pile) + self._luck.uniform(-100, 100)
        return replace(card, centre=self._pile + heading(away) * self._luck.uniform(0.6, 1.25) * self._height)

    def _land(self, at: float, shoulder: np.ndarray, *cards: Thing) -> None:
        if self.nuisances.slide:
            push = heading(bearing_of(self._pile - shoulder))
            for depth, card in enumerate(self._discards[:-7:-1], 1):
                if np.linalg.norm(card.centre - cards[-1].centre) < 0.8 * self._height:
                    grip = 0.8 ** (depth - 1)
                    shove = (push + self._luck.normal(0, 0.5, 2)) * grip * SLIDE * self._height
                    degrees = card.degrees + self._luck.normal(0, 2 * grip)
                    self._discards[-depth] = replace(card, centre=card.centre + shove, degrees=degrees)
        self._discards += cards
        self._show(at)

    def _sitter(self, bearing: float) -> Sitter:
        edge = self._to_edge(self._pile + heading(bearing))
        place = self._pile + heading(bearing) * np.clip(edge - self._luck.uniform(0, 1), 3.1, 3.8) * self._height
        camera = self._view, self.size, 3 * self._shadow
        return Sitter(self._luck, self.nuisances, place, bearing, self._sprites[BACK], self._height, camera)

    def _act(self, gesture: Gesture) -> None:
        """A player who is in view moves the hand from where it rests, and not from beyond the picture."""
        if self.nuisances.people and gesture.seat is not None:
            sitter = self._sitters[gesture.seat]
            path = [(at, sitter.rest if place is gesture.shoulder else place) for at, place in gesture.path]
            gesture = replace(gesture, path=path, shoulder=sitter.shoulder)
        self._gestures.append(gesture)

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
        self._act(Gesture(path, seat, shoulder, [(a, b, thing) for a, b, thing in spans if thing]))

    def _touch_pile(self, at: float, seat: int) -> None:
        self._reach(at, seat, self._discards[-1].centre, 0.4)
        self._show(at + 0.2)

    def _show(self, at: float, *on_top: Thing) -> None:
        rows = [thing for row in self._rows.values() for thing in row] if self._discards else []
        self._layers.append((at, [*rows, *self._others, *self._backs, *self._discards, *on_top]))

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
        rise = min(gesture.rise(at) / self._height, 1.5) if self.nuisances.height else 0
        zoom, smear = 1 + 0.15 * rise, None
        if self.nuisances.blur:
            smear = gesture.place(at + SHUTTER) - place
        for start, end, thing in gesture.carried:
            if start <= at < end:
                self._paint(picture, replace(thing, centre=place, size=thing.size * zoom), 3 + 4 * rise, smear)
        if gesture.seat is None:
            return
        bearing = bearing_of(gesture.shoulder - place + 0.1 * (gesture.shoulder - self._pile))
        if self._sitters:
            pose = self._sitters[gesture.seat].reach(
                place + heading(bearing) * 0.15 * self._height, gesture.shoulder, zoom
            )
            self._paste(picture, *pose.upper, 0, 0)
            self._paste(picture, *pose.fore, 4 + 4 * rise, 0.25, smear)
        else:
            corners = arm_corners(place + heading(bearing) * 0.05 * self._height, bearing, self._height * zoom)
            self._paste(picture, self._arms[gesture.seat], corners, 4 + 4 * rise, 0.25, smear)

    def _paint(self, picture: np.ndarray, thing: Thing, lift: float = 1, smear: np.ndarray | None = None) -> None:
        height = self._height * thing.size
        corners = rectangle(thing.centre, height * thing.sprite.shape[1] / len(thing.sprite), height, thing.degrees)
        self._paste(picture, thing.sprite, corners, lift, 0.35, smear)

    def _paste(
        self,
        picture: np.ndarray,
        sprite: np.ndarray,
        corners: np.ndarray,
        lift: float,
        darkness: float,
        smear: np.ndarray | None = None,
    ) -> None:
        outline = cv2.perspectiveTransform(corners[None], self._view)[0]
        paste(picture, sprite, outline, (*(lift * self._shadow), darkness), smear=smear)


class EveningStage(Stage):
    def gather(self, at: float, seat: int) -> None:
        """Take the discard pile away, to be shuffled out of the camera's sight."""
        top, self._discards = self._discards[-1], []
        self._reach(at, seat, top.centre, HOLD, leaves_with=top)
        self._show(at + HOLD)

    def deal_again(self, at: float, seat: int, rounds: int, face: str) -> float:
        """Like `deal`, after `gather`. Earlier frames can no longer be asked for."""
        self._discards, self._drawn = [self._landed(face)], None
        return self.deal(at, seat, rounds)

    def pause_card(self, at: float, seat: int, seconds: float, on_pile: bool = False) -> None:
        """Leave the pause card on the table for a while."""
        marks = np.array([[255 * (mark == ".") for mark in row] for row in PAUSE_MARKER], np.uint8)
        sheet = np.pad(np.pad(marks, 1), 1, constant_values=255).repeat(16, 0).repeat(16, 1)
        place = self._pile if on_pile else self._pile + 1.1 * (self._pile - self._draw_pile)
        card = Thing(cv2.cvtColor(sheet, cv2.COLOR_GRAY2BGRA), place, self._rng.uniform(0, 360), 1.25)
        self._reach(at, seat, place, HOLD, comes_with=card)
        self._reach(at + seconds, seat, place, HOLD, leaves_with=card)
        self._show(at, card)
        self._show(at + seconds + HOLD)
