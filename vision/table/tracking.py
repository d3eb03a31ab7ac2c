"""A table whose piles have been found: its hands and its two piles, followed from frame to frame.

While nothing stirs near the piles, frames are only glanced at.
"""

from collections import deque
from collections.abc import Iterator, Mapping

import cv2
import numpy as np

from cocotaki.referee.observations import Blind, Drew, Laid, Odds, Opened, Sight, TakenBack
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.table.arms import ArmFinder
from cocotaki.vision.table.chords import INNER_RIM, Middle
from cocotaki.vision.table.config import MEMORY, SightConfig
from cocotaki.vision.table.discards import DiscardWatch, PileEvent, PileState
from cocotaki.vision.table.draw_pile import DrawPileWatch
from cocotaki.vision.table.draws import DrawWatch
from cocotaki.vision.table.hands import Hands
from cocotaki.vision.table.layout import USUAL_GAP, Layout
from cocotaki.vision.table.owners import Owners
from cocotaki.vision.table.pile import SHOVE, Change
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.reading import Reader
from cocotaki.vision.table.scene import Frame, Scene
from cocotaki.vision.table.spans import Visibility
from cocotaki.vision.table.stops import Stops
from cocotaki.vision.table.top_view import SLIVER, TopView, apart, area

CELLS = 8  # of a thumbnail, to a card's height. Fewer is quicker, and misses a thin arm
# Seconds between the frames that are examined anyway, to keep up with the light and the players. Shorter costs time.
UPKEEP = 0.7
# So many of the frames that were passed over are examined after all when a hand comes, to see where it set out.
# More tells its seat better, and costs time.
LEAD_IN = 3

# The probability that a new card on the pile was played, although no hand was seen to bring it. If not, it is an
# older one that was overlooked. It had just been played in 18 of 20 simulated cases.
UNBROUGHT = 0.9
SEVERAL = 0.8  # a likelier card beneath is reported as a stack, for which nobody is fined
# Card heights from the piles' middles within which a hand ends the calm. More sees it come sooner, and costs time.
NEAR = 1.0
DIGITS = 6  # of a probability: a fine can rest on odds of one in thousands


class Trigger:
    def __init__(self, view: TopView, size: tuple[int, int], least_difference: int) -> None:
        self._view, self._least = view, least_difference
        self._scale = min(1.0, CELLS / view.card_height)
        self._size = max(1, round(size[0] * self._scale)), max(1, round(size[1] * self._scale))
        self._calm: np.ndarray | None = None
        self._calm_at, self._watched = 0.0, np.zeros(self._size[::-1], np.uint8)
        self._flicker = False
        self._passed: deque[tuple[float, Picture]] = deque(maxlen=LEAD_IN)

    def arm(self, at: float, picture: Picture, ends: np.ndarray, reach: float, flicker: bool) -> None:
        """This frame is calm. Watch for a change within `reach` card heights of a line in the top view."""
        self._flicker = flicker
        self._calm, self._calm_at = picture.shrunk(self._size), at
        start, end = np.round(self._view.to_picture(ends) * self._scale).astype(int).tolist()
        width = round(2 * reach * self._view.card_height * self._scale)
        self._watched = cv2.line(np.zeros_like(self._watched), start, end, 1, max(1, width))

    def disarm(self) -> None:
        self._calm = None

    def frames(self, at: float, picture: Picture) -> list[tuple[float, Picture]]:
        """The frames to examine now."""
        lead_in = []
        if self._calm is not None:
            if self._stirred(self._calm, picture.shrunk(self._size)):
                lead_in = list(self._passed)
            elif at < self._calm_at + UPKEEP:
                self._passed.append((at, picture))
                return []
        self._calm = None
        self._passed.clear()
        return [*lead_in, (at, picture)]

    def _stirred(self, then: np.ndarray, now: np.ndarray) -> bool:
        if self._flicker:
            now = _without_bands(now, then)
        exposure = np.divide(np.add(cv2.mean(then, self._watched), 1), np.add(cv2.mean(now, self._watched), 1))
        now = cv2.multiply(now, tuple(exposure))
        return bool(cv2.norm(now, then, cv2.NORM_INF, self._watched) > self._least)


def _without_bands(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """Each row in its earlier light, by its median."""
    old, new = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY).astype(np.float32) + 1 for each in (then, now))
    gains = np.sort(old / new, axis=1)[:, old.shape[1] // 2]
    return cv2.convertScaleAbs(now * gains[:, None, None])


class Tracker:
    def __init__(
        self,
        deck: Recall,
        seats: Mapping[str, float],
        postures: Postures,
        picture: Picture,
        layout: Layout,
        config: SightConfig,
    ) -> None:
        self.size, self._config = picture.size, config
        flat_cards = [layout.discard.corners] + ([] if layout.draw is None else [layout.draw.corners])
        self.view = TopView(picture.size, flat_cards)
        self.scene = Scene(self.view, picture, config)
        self.hands, self._arms = Hands(self.scene, config), ArmFinder(self.scene)
        self.owners, reader = Owners(self.view, self.hands, seats, postures), Reader(self.scene, deck)
        first = reader.placed(picture, layout.discard, self.scene.rest, self.hands.cover)
        self.discards = DiscardWatch(self.scene, self.hands, self.owners, reader, first, config)
        self.draws: DrawWatch | None = None
        self.photos = deque[tuple[Laid, np.ndarray]](maxlen=MEMORY)  # of the latest cards
        self.visibility, self._abandoned = Visibility.BUSY, False
        self.stirred_at: float | None = None  # when a hand came to the piles, while it is there
        self._trigger = Trigger(self.view, picture.size, config.least_difference)
        self.draw_pile = DrawPileWatch(self.scene, deck, layout.draw)
        self._stops = Stops(self.hands, self.owners, config)
        self._place_draw_pile()

    @property
    def piles(self) -> tuple[np.ndarray, np.ndarray | None]:
        """In the camera's picture."""
        draw = self.view.to_picture(self.draws.corners) if self.draws else None
        return self.view.to_picture(self.discards.pile.top.corners), draw

    @property
    def busy_since(self) -> float | None:
        """When the earliest move began that may yet be reported."""
        times = [self.draws.busy_since if self.draws else None]
        times.append(self.discards.since if self.discards.state is PileState.CHANGED else None)
        return min((time for time in times if time is not None), default=None)

    @property
    def is_disturbed(self) -> bool:
        """Whether the picture is not the one that it knows."""
        return self._abandoned or self.scene.disturbed

    @property
    def is_at_rest(self) -> bool:
        """Whether the pile lies as it is known, with no hand near."""
        return self.stirred_at is None and self.discards.state is PileState.KNOWN and not self.is_disturbed

    def abandon(self) -> None:
        """The camera has jumped, so all that it knows lies elsewhere now."""
        self._abandoned, self.visibility = True, Visibility.BLIND

    def is_lost(self, at: float) -> bool:
        """Whether the piles may be elsewhere by now."""
        discards = self.discards
        return self.is_disturbed or discards.state is PileState.UNREADABLE or discards.overdue(at) > 0

    def point_at_draw_pile(self, picture: Picture, pixel: np.ndarray, sure: bool) -> None:
        self.draw_pile.point_at(picture, self.piles[0], pixel, sure)
        self._place_draw_pile()
        self._trigger.disarm()

    def see(self, at: float, picture: Picture, earliest: float) -> list[Sight | Blind]:
        """Nothing is dated before `earliest`."""
        if self._abandoned or picture.size != self.size:
            self.abandon()
            return []
        sights = [sight for frame in self._trigger.frames(at, picture) for sight in self._examine(*frame, earliest)]
        return sorted(sights, key=lambda sight: sight.at)

    def _examine(self, at: float, picture: Picture, earliest: float) -> list[Sight | Blind]:
        frame = self.scene.see(at, picture)
        if self.scene.disturbed:
            self.visibility = Visibility.BLIND
            return []
        self.hands.see(frame, self._arms.find(frame, self.middle))
        sights: list[Sight | Blind] = []
        for event in self.discards.see(frame, picture):
            if event.unseen_from is not None and event.at > earliest:
                sights.append(Blind(round(max(event.unseen_from, earliest), 2), round(event.at, 2)))
            sights += self._report(event, round(max(event.at, earliest), 2))
        sights += self._draws(frame, earliest)
        self._follow_stops()
        self.scene.settle(frame, self.hands.cover, self.discards.unexplained)
        stirring = area((frame.solid | frame.moving) & self._by_the_piles) > 2 * SLIVER
        calm = self.busy_since is None and not stirring
        self.stirred_at = None if calm else self.stirred_at or at
        if calm:
            self._follow_piles(frame, picture)
        if calm and self.discards.state is PileState.KNOWN:
            self._trigger.arm(
                at, picture, self._ends, NEAR if self.draw_pile.in_view else USUAL_GAP, self.scene.flickers(at)
            )
        self.visibility = self._visibility(at, calm)
        return sights

    def _draws(self, frame: Frame, earliest: float) -> Iterator[Drew]:
        discards, pile = self.discards, self.discards.pile
        for draw in self.draws.see(frame, discards) if self.draws else ():
            seats = rounded(self.owners.of_move({draw.hand: 1}, draw.at, pile.centre, draw.place))
            drew = Drew(round(max(draw.at, earliest), 2), seats, sure=round(draw.sure, DIGITS), cards=draw.cards)
            self.draw_pile.note(drew)
            yield drew

    def _report(self, event: PileEvent, at: float) -> list[Sight]:
        explanation, faces = event.explanation, rounded(event.card.naming.faces)
        if explanation.change in (Change.NONE, Change.REBUILT):
            return [Opened(at, faces)]
        seats = rounded(
            self.owners.of_move(
                event.bringers.weights, event.at, self.discards.pile.centre, event.card.centre, event.bringers.flew_from
            )
        )
        if explanation.change is Change.TAKEN_BACK:
            return [TakenBack(at, seats)] * explanation.count
        if explanation.change is Change.UNCOVERED:
            return [TakenBack(at, seats, uncovers=faces)]
        sure = explanation.sure * (1 if event.bringers.came else UNBROUGHT)
        several = explanation.beneath > SEVERAL
        laid = Laid(
            at, faces, seats, round(sure, DIGITS), several, 0 if several else round(explanation.beneath, DIGITS)
        )
        self.photos.append((laid, event.card.photo))
        return [laid]

    def _visibility(self, at: float, calm: bool) -> Visibility:
        discards = self.discards
        unread = discards.state is PileState.CHANGED and (discards.offer is None or discards.is_covered)
        if discards.state is PileState.UNREADABLE or (unread and at - discards.since > self._config.longest_wait):
            return Visibility.BLIND
        return Visibility.CLEAR if calm and self.draw_pile.in_view else Visibility.BUSY

    def _follow_stops(self) -> None:
        discards, top = self.discards, self.discards.pile.top.corners
        if self.draw_pile.in_view or discards.state is PileState.CHANGED:
            return
        if (stop := self._stops.shared(top, discards.landed_at)) and self.draw_pile.suggest(stop, top):
            self._place_draw_pile()

    def _follow_piles(self, frame: Frame, picture: Picture) -> None:
        if apart(self._centre, self.discards.pile.centre) > SHOVE:
            self._place_middle()
        if self.draw_pile.follow(frame, picture, self.piles[0]):
            self._place_draw_pile()

    def _place_draw_pile(self) -> None:
        if (corners := self.draw_pile.corners) is not None:
            self.draws = DrawWatch(self.scene, self.hands, corners, self._config)
            self.discards.keep_off(corners)
        self._place_middle()

    def _place_middle(self) -> None:
        self._centre = self.discards.pile.centre
        piles = [self._centre, self.draws.corners.mean(0)] if self.draws else [self._centre]
        # Until there is a draw pile, hands are followed to wherever it may lie.
        reach = self._config.reach if self.draws else max(self._config.reach, USUAL_GAP / INNER_RIM)
        self.middle = Middle(self.view, piles, reach)
        self._ends = np.array([piles[0], piles[-1]])
        self._by_the_piles = self.view.stroke(piles[0], piles[-1], 2 * NEAR)


def rounded(odds: Odds) -> Odds:
    """Downwards, so that they never add up to more than 1."""
    return {name: int(share * 10**DIGITS) / 10**DIGITS for name, share in odds.items() if share >= 10**-DIGITS}
