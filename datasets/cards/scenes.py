"""Training pictures for the detector: cards, piles, clutter and hands on a table, with the corners of each card."""

from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.drawing import lens, tables
from cocotaki.datasets.drawing.arms import arm_corners, heading, random_arm
from cocotaki.datasets.drawing.art import INKS, Design
from cocotaki.datasets.drawing.paint import mix, paste, random_ink, rectangle

# A card counts as uncovered when this much of what is in the picture shows, and this much is in the picture.
SHOWING, IN_PICTURE = 0.95, 0.6
# Drawing decks, arms and tables costs more than composing a scene, so a stock is kept and slowly renewed.
STOCK, RENEWAL = 120, 0.07


@dataclass(frozen=True)
class Scene:
    picture: np.ndarray
    cards: np.ndarray  # corners of the uncovered cards, (n, 4, 2)
    others: np.ndarray  # corners of covered cards and of clutter


class SceneMaker:
    def __init__(self, seed: int, side: int, real: RealParts | None = None) -> None:
        self.rng, self.side, self.real = np.random.default_rng(seed), side, real
        self.decks: list[list[np.ndarray]] = []
        self.arms: list[np.ndarray] = []

    def scene(self) -> Scene:
        rng, side = self.rng, self.side
        if self.real and self.real.photos and rng.random() < 0.1:
            return self._real_photo(*self.real.photos[rng.integers(len(self.real.photos))])
        self._renew_stock()
        real_table = self.real and rng.random() < 0.45
        picture = self.real.table(rng, side) if self.real and real_table else tables.random_table(rng, side, side)
        deck = self.decks[rng.integers(len(self.decks))]
        height = side * float(np.exp(rng.uniform(np.log(0.2), np.log(0.8))))
        view = lens.tilt(side, side, 35 * rng.random() ** 2, rng.uniform(0, 360), side * rng.uniform(2, 5))
        cards: list[tuple[np.ndarray, np.ndarray, float]]
        if rng.random() < 0.06:
            height = side * rng.uniform(0.8, 1)
            cards = [(deck[rng.integers(len(deck))], np.full(2, side / 2), rng.integers(4) * 90 + rng.normal(0, 3))]
        else:
            cards = self._layout(deck, height)

        things = [(*self._clutter(height), False) for _ in range(rng.choice([0, 0, 1, 2, 3]))]
        for sprite, centre, degrees in cards:
            things.append((sprite, rectangle(centre, height * sprite.shape[1] / len(sprite), height, degrees), True))
        if rng.random() < 0.08:
            things.append((*self._clutter(height * 0.6), False))
        shadow = (*(rng.normal(0, 0.008, 2) * height), rng.uniform(0.1, 0.55))
        owners = np.zeros((side, side), np.uint8)
        outlines = [cv2.perspectiveTransform(corners[None], view)[0] for _, corners, _ in things]
        for number, ((sprite, _, _), outline) in enumerate(zip(things, outlines, strict=True), 1):
            paste(picture, sprite, outline, shadow, owners, number, rng.uniform(0.93, 1.02))
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
            bearing = rng.uniform(0, 360)
            aim = cards[-1][1] if cards and rng.random() < 0.5 else rng.uniform(0, side, 2)
            corners = arm_corners(aim + heading(bearing) * height * rng.uniform(-0.3, 0.9), bearing, height * 0.9)
            arm_shadow = (shadow[0] * 4, shadow[1] * 4, shadow[2] * 0.7)
            paste(picture, self.arms[rng.integers(len(self.arms))], corners, arm_shadow, owners, 255)

        showing = np.bincount(owners.ravel(), minlength=256)[1:]
        uncovered = np.array(
            [
                thing[2] and self._uncovered(outline, n)
                for thing, outline, n in zip(things, outlines, showing, strict=False)
            ],
            bool,
        )
        stacked = np.array(outlines, np.float32).reshape(-1, 4, 2)
        # What shows of a covered card often has a card's shape, and must be refused too.
        remnants = [
            cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero((owners == index + 1).view(np.uint8))))
            for index in np.flatnonzero(~uncovered)[-3:]
            if things[index][2]
            and 0.25 < showing[index] / cv2.contourArea(stacked[index]) < 0.75
            and self._share_inside(stacked[index]) > 0.95
        ]
        others = np.array([*stacked[~uncovered], *remnants], np.float32).reshape(-1, 4, 2)
        return Scene(self._padded(lens.photograph(rng, picture), stacked[uncovered]), stacked[uncovered], others)

    def _padded(self, picture: np.ndarray, cards: np.ndarray) -> np.ndarray:
        """The detector pads a picture with grey, so some scenes get a grey band where no card lies."""
        if self.rng.random() < 0.2:
            view = picture if self.rng.random() < 0.5 else picture.transpose(1, 0, 2)
            reach = cards[..., int(view is picture)].ravel()
            band = int(self.rng.integers(4, 32))
            view[: int(np.clip(reach.min(initial=band), 0, band))] = 114
            view[int(np.clip(reach.max(initial=0), self.side - band, self.side)) :] = 114
        return picture

    def _share_inside(self, outline: np.ndarray) -> float:
        frame = rectangle(((self.side - 1) / 2,) * 2, self.side, self.side, 0)
        return cv2.intersectConvexConvex(outline, frame)[0] / cv2.contourArea(outline)

    def _uncovered(self, outline: np.ndarray, showing: int) -> bool:
        inside = self._share_inside(outline)
        return inside >= IN_PICTURE and showing >= SHOWING * inside * cv2.contourArea(outline)

    def _layout(self, deck: list[np.ndarray], height: float) -> list[tuple[np.ndarray, np.ndarray, float]]:
        """Cards as (sprite, centre, degrees), the lowest first."""
        rng, cards = self.rng, []
        room = int(np.clip((self.side / height) ** 2 / 2.2, 1, 7))
        for group in range(0 if rng.random() < 0.04 else rng.integers(1, room + 2)):
            centre = self.side * (rng.uniform(0.25, 0.75, 2) if group == 0 else rng.uniform(0, 1, 2))
            degrees = rng.uniform(0, 360) if rng.random() < 0.7 else rng.integers(4) * 90 + rng.normal(0, 5)
            kind = rng.choice(["single", "heap", "tidy", "backs", "row"], p=[0.36, 0.38, 0.08, 0.1, 0.08])
            scatter, twist = (rng.uniform(0.05, 0.25), rng.uniform(10, 80)) if kind == "heap" else (0.012, 1.5)
            step = heading(degrees + 90) * height * rng.uniform(0.2, 0.9) * (kind == "row")
            count = {"single": 1, "heap": int(rng.integers(2, 11)), "row": int(rng.integers(2, 4))}.get(str(kind), 4)
            for n in range(count):
                sprite = deck[0 if kind == "backs" else rng.integers(len(deck))]
                place = centre + step * n + rng.normal(0, scatter, 2) * height
                cards.append((sprite, place, degrees + rng.normal(0, twist)))
        return cards

    def _clutter(self, height: float) -> tuple[np.ndarray, np.ndarray]:
        sprite, size = tables.clutter(self.rng), height * self.rng.uniform(0.5, 2)
        centre = self.rng.uniform(0, self.side, 2)
        return sprite, rectangle(centre, size * sprite.shape[1] / len(sprite), size, self.rng.uniform(0, 360))

    def _renew_stock(self) -> None:
        rng = self.rng
        if len(self.decks) >= 10 and rng.random() > RENEWAL:
            return
        design = Design.random(rng)
        if self.real and rng.random() < 0.2:
            faces = [self.real.faces[n] for n in rng.integers(len(self.real.faces), size=6)]
            back = cv2.resize(design.back(), faces[0].shape[1::-1])
        else:
            inks = [mix(ink, random_ink(rng), rng.uniform(0, 0.4)) for ink in INKS.values()]
            inks += [inks[rng.integers(4)], (25, 25, 25) if design.ground == design.paper else random_ink(rng)]
            faces, back = [design.face(ink, number) for number, ink in enumerate(inks)], design.back()
        self.decks = [*self.decks[-STOCK:], [back, *faces]]
        self.arms = [*self.arms[-STOCK:], random_arm(rng)]

    def _real_photo(self, picture: np.ndarray, cards: np.ndarray, covered: np.ndarray) -> Scene:
        rng, side = self.rng, self.side
        every = np.concatenate([cards, covered])
        chosen = every[rng.integers(len(every))]
        scale = side * rng.uniform(0.22, 0.75) / np.linalg.norm(chosen[3] - chosen[0])
        centre = chosen.mean(0) + rng.normal(0, 0.22, 2) * side / scale
        if rng.random() < 0.25:
            centre = rng.uniform(0.2, 0.8, 2) * picture.shape[1::-1]
        move = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), scale)
        move[:, 2] += side / 2 - centre
        smooth = cv2.GaussianBlur(picture, (0, 0), 0.35 / scale) if scale < 0.8 else picture
        moved = cv2.warpAffine(smooth, move, (side, side), borderValue=random_ink(rng, (0, 100)))
        outlines = cv2.transform(every, move)
        inside = np.array([self._share_inside(outline) >= IN_PICTURE for outline in outlines])
        inside[len(cards) :] = False
        return Scene(lens.photograph(rng, moved), outlines[inside], outlines[~inside])
