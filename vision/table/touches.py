"""Notices each hand that touches the pile, and the seat that it comes from. Set-up finds the seats with it."""

import numpy as np

from cocotaki.vision.picture import Picture
from cocotaki.vision.table.arms import ArmFinder
from cocotaki.vision.table.chords import Middle
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import AFTER, COMING, Hand, Hands
from cocotaki.vision.table.reach import Reach
from cocotaki.vision.table.scene import Scene
from cocotaki.vision.table.seats import Seating
from cocotaki.vision.table.top_view import FINGERTIP, TopView, outside


class Touches:
    def __init__(self, picture: np.ndarray, pile: np.ndarray) -> None:
        """`pile` is the outline of the top card in this picture."""
        config, first = SightConfig(), Picture.of(picture)
        self._view = TopView(first.size, [pile])
        self._scene = Scene(self._view, first, config)
        self._hands, self._arms = Hands(self._scene, config), ArmFinder(self._scene)
        self._pile = self._view.from_picture(pile)
        self._middle = Middle(self._view, [self._pile.mean(0)], config.reach)
        self._touches: dict[Hand, tuple[float, float]] = {}  # when each began, and was last seen
        self._seating = Seating()
        self._counted: set[Hand] = set()

    def see(self, at: float, picture: np.ndarray) -> float | None:
        """Once for each touch, its seat's bearing from the pile."""
        frame = self._scene.see(at, Picture.of(picture))
        self._hands.see(frame, self._arms.find(frame, self._middle))
        self._scene.settle(frame, self._hands.cover, np.zeros_like(frame.solid))
        for hand in self._hands.reaching:
            if outside(hand.arm.tip, self._pile) < FINGERTIP:
                self._touches[hand] = self._touches.get(hand, (at, at))[0], at
        for hand, (began, latest) in list(self._touches.items()):
            if hand not in self._counted and (at > latest + AFTER or at > began + COMING):
                self._counted.add(hand)
                if hand.poses:
                    pile = self._pile.mean(0)
                    reach = Reach.of(hand, (began + latest) / 2, self._view, pile, pile)
                    self._seating.learn(reach)
                    return self._seating.bearing(reach)
            elif at > latest + AFTER:
                del self._touches[hand]
                self._counted.discard(hand)
        return None
