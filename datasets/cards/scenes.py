"""Training pictures: cards, piles, clutter and people at a table, with the corners of each card and every hand."""

from dataclasses import dataclass, field
from enum import Enum, auto

import cv2
import numpy as np

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.cards.stock import Stock
from cocotaki.datasets.drawing import lens, people, tables
from cocotaki.datasets.drawing.arms import heading
from cocotaki.datasets.drawing.paint import paste, random_ink, rectangle

# A card is on top when other things leave this much of it free, and this much of it is in the picture.
SHOWING, IN_PICTURE = 0.95, 0.6
# Fingers may hide this much of it.
UNDER_FINGERS = 0.45
STEEPEST = 48  # degrees from straight down
LAYOUTS = {"single": 0.28, "heap": 0.3, "deep": 0.18, "tidy": 0.06, "backs": 0.1, "row": 0.08}


class Kind(Enum):
    CARD = auto()
    DECOY = auto()  # clutter, a head, or a card in a fan
    ARM = auto()


@dataclass(frozen=True)
class Layer:
    kind: Kind
    sprite: np.ndarray
    corners: np.ndarray
    lift: float = 1  # how long its shadow is
    smear: np.ndarray | None = None


@dataclass(frozen=True)
class HandLabel:
    points: np.ndarray  # the palm, the fingertips and the elbow
    carries: bool  # a single card
    fan: bool


@dataclass(frozen=True)
class Scene:
    picture: np.ndarray
    cards: np.ndarray  # corners of the cards on top, (n, 4, 2)
    others: np.ndarray  # corners of covered cards and of decoys
    arms: np.ndarray  # 255 where skin or a sleeve shows
    hands: list[HandLabel] = field(default_factory=list)


@dataclass(frozen=True)
class Framing:
    side: int  # of the picture, in pixels
    heights: tuple[float, float]  # of the smallest and the largest cards
    arms: tuple[int, ...]  # how many there may be; each is as likely
    close_ups: float  # the share of pictures that one card fills


FOR_CARDS = Framing(192, (36, 154), (0, 0, 0, 1, 1, 2), 0.06)
FOR_HANDS = Framing(160, (19, 48), (0, 1, 1, 2, 2, 3, 4), 0)


class SceneMaker:
    def __init__(self, seed: int, framing: Framing, real: RealParts | None = None) -> None:
        self.rng, self.framing, self.side, self.real = np.random.default_rng(seed), framing, framing.side, real
        self._stock = Stock(self.rng, real)

    def scene(self) -> Scene:
        rng, side = self.rng, self.side
        height = float(np.exp(rng.uniform(*np.log(self.framing.heights))))
        if self.real and self.real.photos and rng.random() < 0.1:
            return self._real_photo(height, *self.real.photos[rng.integers(len(self.real.photos))])
        deck = self._stock.deck()
        if rng.random() < self.framing.close_ups:
            height, degrees = side * rng.uniform(0.8, 1), rng.integers(4) * 90 + rng.normal(0, 3)
            cards = [self._card(deck[rng.integers(len(deck))], np.full(2, side / 2), height, degrees)]
        else:
            cards = self._layout(deck, height)
        layers = [*(self._clutter(height) for _ in range(rng.choice([0, 0, 1, 2, 3]))), *cards]
        if rng.random() < 0.06:
            layers.append(self._clutter(height * 0.5))
        hands = []
        for _ in range(rng.choice(self.framing.arms)):
            aim = cards[-1].corners.mean(0) if cards and rng.random() < 0.5 else rng.uniform(0, side, 2)
            parts, hand = self._arm(deck, aim, height)
            hands.append((hand, range(len(layers) + 1, len(layers) + len(parts) + 1)))
            layers += parts
        if rng.random() < 0.12:
            centre = side / 2 + heading(bearing := rng.uniform(0, 360)) * (side * rng.uniform(0.3, 0.6) + height)
            layers.append(
                Layer(Kind.DECOY, self._stock.head(), rectangle(centre, 4 * height, 3 * height, bearing + 180))
            )
        return self._compose(layers, hands, height)

    def _compose(self, layers: list[Layer], hands: list[tuple[HandLabel, range]], height: float) -> Scene:
        """Each hand comes with the numbers of its layers, which count from 1."""
        rng, side, picture = self.rng, self.side, self._table()
        view = lens.tilt(side, side, STEEPEST * rng.random() ** 1.7, rng.uniform(0, 360), side * rng.uniform(3, 6))
        outlines = np.array([cv2.perspectiveTransform(layer.corners[None], view)[0] for layer in layers], np.float32)
        outlines = outlines.reshape(-1, 4, 2)
        fall, darkness, unevenness = rng.normal(0, 0.008, 2) * height, rng.uniform(0.03, 0.55), rng.uniform(0, 0.08)
        owners, without_arms = np.zeros((2, side, side), np.uint8)
        for number, (layer, outline) in enumerate(zip(layers, outlines, strict=True), 1):
            shadow, light = (*(layer.lift * fall), darkness), 1.02 - unevenness * rng.random()
            paste(picture, layer.sprite, outline, shadow, owners, number, light, layer.smear)
            if layer.kind is not Kind.ARM:
                without_arms[owners == number] = number
        free, showing = (np.bincount(each.ravel(), minlength=256)[1:] for each in (without_arms, owners))
        kinds = np.array([layer.kind for layer in layers])
        on_top = np.array(
            [kind is Kind.CARD and self._on_top(outlines[n], free[n], showing[n]) for n, kind in enumerate(kinds)], bool
        )
        # What shows of a covered card often has a card's shape, and must be refused too.
        remnants = [
            cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero((owners == index + 1).view(np.uint8))))
            for index in np.flatnonzero(~on_top & (kinds == Kind.CARD))[-3:]
            if 0.25 < showing[index] / cv2.contourArea(outlines[index]) < 0.75
            and self._share_inside(outlines[index]) > 0.95
        ]
        others = np.array([*outlines[~on_top & (kinds != Kind.ARM)], *remnants], np.float32).reshape(-1, 4, 2)
        arms = np.isin(owners, np.flatnonzero(kinds == Kind.ARM) + 1).view(np.uint8) * 255
        seen = []
        for hand, numbers in hands:
            points = cv2.perspectiveTransform(hand.points[None], view)[0]
            x, y = np.round([points[0], points[:2].mean(0)]).clip(0, side - 1).astype(int).T
            if np.isin(owners[y, x], numbers).any():
                seen.append(HandLabel(points, hand.carries, hand.fan))
        picture = lens.photograph(rng, picture)
        if rng.random() < 0.3:
            picture = lens.stream(rng, picture, min(2.5, max(1, height / 36)))
        return Scene(
            picture if hands else self._padded(picture, outlines[on_top]), outlines[on_top], others, arms, seen
        )

    def _table(self) -> np.ndarray:
        rng, side = self.rng, self.side
        top = self.real.table(rng, side) if self.real and rng.random() < 0.45 else tables.random_table(rng, side, side)
        return cv2.convertScaleAbs(top, alpha=rng.uniform(0, 0.25)) if rng.random() < 0.1 else top

    def _padded(self, picture: np.ndarray, cards: np.ndarray) -> np.ndarray:
        """The detector pads a picture with grey, so some scenes get a grey band where no card lies."""
        if self.rng.random() < 0.3:
            view = picture if self.rng.random() < 0.5 else picture.transpose(1, 0, 2)
            reach = cards[..., int(view is picture)].ravel()
            band = int(self.rng.integers(4, 32))
            view[: int(np.clip(reach.min(initial=band), 0, band))] = 114
            view[int(np.clip(reach.max(initial=0), self.side - band, self.side)) :] = 114
        return picture

    def _share_inside(self, outline: np.ndarray) -> float:
        frame = rectangle(((self.side - 1) / 2,) * 2, self.side, self.side, 0)
        return cv2.intersectConvexConvex(outline, frame)[0] / cv2.contourArea(outline)

    def _on_top(self, outline: np.ndarray, free: int, showing: int) -> bool:
        inside = self._share_inside(outline)
        whole = inside * cv2.contourArea(outline)
        return inside >= IN_PICTURE and free >= SHOWING * whole and showing >= (1 - UNDER_FINGERS) * whole

    def _card(self, sprite: np.ndarray, centre: np.ndarray, height: float, degrees: float) -> Layer:
        return Layer(Kind.CARD, sprite, rectangle(centre, height * sprite.shape[1] / len(sprite), height, degrees))

    def _layout(self, deck: list[np.ndarray], height: float) -> list[Layer]:
        """The cards on the table, the lowest first."""
        rng, cards = self.rng, []
        room = int(np.clip((self.side / height) ** 2 / 2.6, 1, 5))
        for group in range(0 if rng.random() < 0.06 else rng.integers(1, room + 2)):
            centre = self.side * (rng.uniform(0.25, 0.75, 2) if group == 0 else rng.uniform(0, 1, 2))
            degrees = rng.uniform(0, 360) if rng.random() < 0.7 else rng.integers(4) * 90 + rng.normal(0, 5)
            kind, step = rng.choice(list(LAYOUTS), p=list(LAYOUTS.values())), np.zeros(2)
            count, scatter, twist = 1, 0.01, 1.5
            if kind == "heap":
                count, scatter, twist = int(rng.integers(2, 10)), rng.uniform(0.05, 0.25), rng.uniform(10, 80)
            elif kind == "deep":
                count, scatter, twist = int(rng.integers(4, 16)), rng.uniform(0.02, 0.1), rng.uniform(3, 30)
            elif kind == "row":
                count, step = int(rng.integers(2, 5)), heading(degrees + 90) * rng.uniform(0.12, 0.9)
            elif kind != "single":  # a squared stack, of which a tilted camera sees the side
                count, step = 5, heading(rng.uniform(0, 360)) * rng.uniform(0, 0.03)
            for n in range(count):
                sprite = deck[0 if kind == "backs" else rng.integers(kind == "deep", len(deck))]
                place = centre + (step * n + rng.normal(0, scatter, 2)) * height
                cards.append(self._card(sprite, place, height, degrees + rng.normal(0, twist)))
        return cards

    def _clutter(self, height: float) -> Layer:
        sprite = self._stock.clutter()
        size = height * self.rng.uniform(0.5, 2) * max(1, len(sprite) / 190)
        centre, width = self.rng.uniform(0, self.side, 2), size * sprite.shape[1] / len(sprite)
        return Layer(Kind.DECOY, sprite, rectangle(centre, width, size, self.rng.uniform(0, 360)))

    def _arm(self, deck: list[np.ndarray], aim: np.ndarray, height: float) -> tuple[list[Layer], HandLabel]:
        """An arm that reaches for `aim`, with an empty hand, a card or a fan."""
        rng, bearing = self.rng, self.rng.uniform(0, 360)
        limb = self._stock.limb() if rng.random() < 0.5 else self._stock.limb().mirrored()
        tip = aim + (heading(bearing) * rng.uniform(-0.3, 0.8) + rng.normal(0, 0.15, 2)) * height
        radius, holds = height * rng.uniform(0.22, 0.64), rng.choice(["nothing", "card", "fan"], p=[0.5, 0.3, 0.2])
        shoulder = tip + heading(bearing) * 10 * radius + heading(bearing + rng.normal(0, 40)) * 9 * radius
        pose = limb.posed(tip, bearing, shoulder, radius)
        smear = None
        if holds != "fan" and rng.random() < 0.4:
            smear = heading(bearing + rng.normal(0, 40)) * height * rng.exponential(0.1)
        lift = rng.uniform(2, 7)
        layers = [Layer(Kind.ARM, *pose.upper, 0), Layer(Kind.ARM, *pose.fore, lift, smear)]
        faces = [deck[n] for n in rng.integers(len(deck), size=9) * (rng.random() < 0.6)]
        forward = bearing + 180 + rng.normal(0, 35)
        if holds == "card":
            centre = tip + heading(forward) * height * rng.uniform(0, 0.42)
            degrees = rng.choice([forward, rng.uniform(0, 360)])
            card = self._card(faces[0], centre, height * rng.uniform(1, 1.25), degrees)
            layers.insert(0, Layer(Kind.CARD, card.sprite, card.corners, lift, smear))
        elif holds == "fan":
            thumb_on_top, count = rng.random() < 0.5, rng.integers(3, 10)
            grip = (tip + pose.palm) / 2 if thumb_on_top else tip + heading(bearing) * rng.uniform(0, 0.3) * height
            step = rng.uniform(9, 24) * rng.choice([-1, 1])
            fan = [Layer(Kind.DECOY, *card, 2) for card in people.fan(faces[:count], grip, forward, height, step)]
            thumb = Layer(
                Kind.ARM, limb.thumb, rectangle(grip, 0.65 * radius, 2.2 * radius, forward + rng.normal(0, 25))
            )
            layers = [*layers, *fan, thumb] if thumb_on_top else [*fan, *layers]
        return layers, HandLabel(np.array([pose.palm, tip, pose.elbow], np.float32), holds == "card", holds == "fan")

    def _real_photo(self, height: float, picture: np.ndarray, cards: np.ndarray, covered: np.ndarray) -> Scene:
        rng, side = self.rng, self.side
        every = np.concatenate([cards, covered])
        chosen = every[rng.integers(len(every))]
        scale = height / np.linalg.norm(chosen[3] - chosen[0])
        centre = chosen.mean(0) + rng.normal(0, 0.22, 2) * side / scale
        if rng.random() < 0.35:
            centre = rng.uniform(0.1, 0.9, 2) * picture.shape[1::-1]
        while scale < 0.6:
            picture, every, centre, scale = cv2.pyrDown(picture), every / 2, centre / 2, scale * 2
        move = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), float(scale))
        move[:, 2] += side / 2 - centre
        moved = cv2.warpAffine(picture, move, (side, side), borderValue=random_ink(rng, (0, 100)))
        outlines = cv2.transform(every, move)
        inside = np.array([self._share_inside(outline) >= IN_PICTURE for outline in outlines])
        inside[len(cards) :] = False
        no_arms = np.zeros((side, side), np.uint8)
        return Scene(lens.photograph(rng, moved), outlines[inside], outlines[~inside], no_arms)
