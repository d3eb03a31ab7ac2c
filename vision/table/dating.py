"""When a card landed. It is read only later, once a hand or a head has let it show."""

from dataclasses import dataclass

import numpy as np

from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import AFTER, COMING, Hands, has_stopped
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.owners import Owners
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.pile import SeenCard
from cocotaki.vision.table.scene import Scene
from cocotaki.vision.table.top_view import FINGERTIP, SLIVER, area, outside

# Seconds between two cards that are laid one by one, at the least. Less takes a card that bounces for two.
QUICKEST = 0.25


@dataclass
class Dating:
    scene: Scene
    hands: Hands
    owners: Owners
    config: SightConfig
    since: float = 0.0  # when the pile last lay as it was known
    read_at: float = -np.inf  # when a card last came or went
    hidden_at: float | None = None  # when something came over the pile, since it was last read

    def landed_at(self, card: SeenCard, palette: Palette) -> float:
        shown = self._shown_at(card)
        if not self.was_hidden(shown):
            return shown
        start = max(self.since, self.read_at + QUICKEST)
        hidden = [frame for frame in self.scene.history if start <= frame.at < shown]
        return (self.owners.arrival(card.corners, palette, hidden) if hidden else None) or shown

    def was_hidden(self, at: float) -> bool:
        return self.hidden_at is not None and self.hidden_at <= at

    def older_changes(self, card: SeenCard) -> np.ndarray:
        """What is not part of the table at rest, but looked as it does now before the pile began to change."""
        scene = self.scene
        earlier = next((frame.picture for frame in reversed(scene.history) if frame.at < self.since), card.before)
        return scene.differs(card.after, card.before) & ~scene.differs(card.after, earlier)

    def touches(self, card: SeenCard) -> list[float]:
        """When fingertips were on the card's place."""
        poses = [pose for hand in self.hands.recent for pose in hand.between(self.since, np.inf)]
        return [pose.at for pose in poses if outside(pose.arm.tip, card.corners) < FINGERTIP]

    def awaited_since(self, top: SeenCard, at: float, offered_at: float | None) -> float:
        """When a card may have come that is still hidden. If nothing is, `at`."""
        if self.hidden_at is None:
            return at
        start = max(self.since, at - self.config.longest_cover)
        visits = (time - AFTER for _, time in self.owners.visits(top.corners, start, at))
        return max(min(visits, default=at) if offered_at is None else offered_at, start)

    def unseen_from(self, top: SeenCard, at: float) -> float | None:
        """Since when a card may have come unread before `at`: the pile was hidden, or a hand stopped on it and left."""
        if self.was_hidden(at):
            return self.since
        for hand in self.hands.recent:
            poses = hand.between(max(self.since, self.read_at + COMING), at - AFTER)
            on_pile = [outside(pose.arm.tip, top.corners) < 0 for pose in poses]
            for index in range(1, len(poses)):
                stopped = on_pile[index] and has_stopped(poses[index - 1], poses[index], self.config)
                if stopped and not all(on_pile[index:]):
                    return poses[index - 1].at
        return None

    def _shown_at(self, card: SeenCard) -> float:
        """The time since which most of what is new in the card's place has looked as it does now."""
        scene = self.scene
        new = scene.view.mask(card.corners) & scene.differs(card.after, card.before)
        past = [frame for frame in scene.history if frame.at > self.read_at and frame.at >= self.since]
        for frame in past if area(new) > SLIVER else ():
            if np.median(difference(frame.picture, card.after)[new] / scene.limit[new]) < 1.5:
                return frame.at
        return max(min(self.touches(card), default=scene.history[-1].at), self.read_at)
