"""Frames in, observations out: the eyes of the referee."""

from collections.abc import Mapping

import numpy as np

from cocotaki.referee.observations import Drew, Laid, Odds, Opened, Sight, TakenBack
from cocotaki.vision.cards import quads
from cocotaki.vision.cards.detector import find_near
from cocotaki.vision.deck import Deck, NamedCard
from cocotaki.vision.picture import Picture
from cocotaki.vision.seeing import see
from cocotaki.vision.table.discards import PILE_RADIUS, DiscardWatch, Finding
from cocotaki.vision.table.draws import DrawWatch, Touch
from cocotaki.vision.table.layout import draw_pile, find_layout
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.motion import Glimpse, Motion
from cocotaki.vision.table.pile import Change
from cocotaki.vision.table.seats import Reach, reaches, seat_odds

# Seconds. Arms are followed at about 15 frames a second.
FRAME_GAP = 0.055
SEARCH_GAP, DRAW_SEARCH_GAP = 0.5, 3.0
LONGEST_WAIT = 2.5  # an observation is never dated further back than this
ARM_BEFORE, ARM_AFTER, TOSS_BEFORE = 0.2, 0.2, 0.7
UNTOUCHED = 0.6  # the odds that a card was laid although no arm was seen


class Watcher:
    def __init__(self, deck: Deck, seats: Mapping[str, float], radius: float = PILE_RADIUS) -> None:
        """`seats` are bearings from the discard pile. A card counts within `radius` card heights of the last one."""
        self._deck, self._seats, self._radius = deck, dict(seats), radius
        self._discard_hint: np.ndarray | None = None
        self._draw_hint: np.ndarray | None = None
        self._table: _Table | None = None
        self._frame_at = self._searched_at = -np.inf
        self._searched: np.ndarray | None = None
        self.settled = 0.0  # everything before this time has been reported

    @property
    def piles(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The corners of the top card and of the draw pile, as far as they are found."""
        return (self._table.discards.pile.top.corners, self._table.draw_corners) if self._table else (None, None)

    def reseat(self, seats: Mapping[str, float]) -> None:
        self._seats.clear()
        self._seats.update(seats)

    def point_at(self, discard: tuple[float, float] | None, draw: tuple[float, float] | None) -> None:
        """Find the piles afresh, near these pixels."""
        self._discard_hint, self._draw_hint = (None if point is None else np.array(point) for point in (discard, draw))
        self._table = self._searched = None

    def wants(self, at: float) -> bool:
        """Whether a frame at this time would be used; others need not even be converted."""
        return at - self._frame_at >= FRAME_GAP

    def see(self, at: float, picture: Picture | np.ndarray) -> list[Sight]:
        if not self.wants(at):
            return []
        self._frame_at = at
        picture = Picture.of(picture) if isinstance(picture, np.ndarray) else picture
        if self._table is None or self._table.size != picture.size:
            self.settled = at
            return self._search(at, picture.full)
        sights = self._table.see(at, picture, self.settled)
        waiting = min(self._table.busy_since(), default=at)
        self.settled = max(self.settled, waiting, at - LONGEST_WAIT)
        return sights

    def _search(self, at: float, picture: np.ndarray) -> list[Sight]:
        """Look for the piles, but not again in a picture that has not changed."""
        sample = np.ascontiguousarray(picture[::8, ::8])
        same = (
            self._searched is not None
            and self._searched.shape == sample.shape
            and (difference(sample, self._searched) > 30).mean() < 0.002
        )
        if at - self._searched_at < (10 if same else 1) * SEARCH_GAP:
            return []
        self._searched_at, self._searched = at, sample
        if (layout := find_layout(picture, self._deck, self._discard_hint)) is None:
            return []
        self._table = _Table(self._deck, self._seats, picture, layout.discard, self._radius)
        draw = layout.draw
        if (hint := self._draw_hint) is not None and (
            draw is None or np.linalg.norm(draw.mean(0) - hint) > quads.height(draw) / 2
        ):
            draw = (layout.discard.corners - layout.discard.corners.mean(0) + hint).astype(np.float32)
        self._table.place_draw_pile(draw)
        return [Opened(round(at, 2), _calibrated(layout.discard.naming.faces))]


class _Table:
    """The watching of a table whose piles have been found."""

    def __init__(
        self, deck: Deck, seats: Mapping[str, float], picture: np.ndarray, top: NamedCard, radius: float
    ) -> None:
        self.size, self._deck, self._seats = picture.shape[1::-1], deck, seats
        self._motion = Motion(picture, quads.height(top.corners))
        self.discards = DiscardWatch(self._motion, deck, picture, top, radius)
        self.draw_corners: np.ndarray | None = None
        self._draws: DrawWatch | None = None
        self._draw_look = self._motion.rest.copy()
        self._draw_checked_at, self._draw_misses = 0.0, 0

    def busy_since(self) -> list[float]:
        watches = (self.discards, self._draws)
        return [watch.busy_since for watch in watches if watch and watch.busy_since is not None]

    def place_draw_pile(self, corners: np.ndarray | None) -> None:
        self._draw_look = self._motion.rest.copy()
        self._draw_misses = self._draw_misses + 1 if corners is None else 0
        if corners is not None:
            self.draw_corners, self._draws = corners, DrawWatch(self._motion, self._motion.small(corners))

    def see(self, at: float, picture: Picture, earliest: float) -> list[Sight]:
        glimpse = self._motion.see(at, picture)
        if self._motion.upset(glimpse):
            if glimpse.moving.mean() < 0.02:
                self._motion.accept(glimpse, np.ones_like(glimpse.changed))
                self._motion.history.clear()
                self.discards.start_afresh()
            return []
        sights: list[Sight] = []
        named = self.discards.pile.top.naming.name
        if self._draws and (touch := self._draws.see(glimpse, self._pile_centre)):
            sights.append(self._drew(touch, self._draws, earliest))
        if finding := self.discards.see(glimpse, picture):
            sights += self._report(finding, earliest)
            top = self.discards.pile.top.naming
            if finding.news.change is Change.NONE and top.name and not named:
                sights.append(Opened(round(at, 2), _calibrated(top.faces)))
        self._motion.settle(glimpse, self.discards.zone & self.discards.unexplained)
        self._follow_draw_pile(glimpse, picture)
        return sights

    @property
    def _pile_centre(self) -> np.ndarray:
        return self._motion.small(self.discards.pile.top.corners).mean(0)

    def _odds(self, arms: list[Reach], target: np.ndarray) -> Odds:
        return seat_odds(arms, target, self._pile_centre, self._motion.card_height, self._seats)

    def _drew(self, touch: Touch, draws: DrawWatch, earliest: float) -> Drew:
        seats = self._odds(touch.reaches, draws.corners.mean(0))
        return Drew(
            round(max(touch.at, earliest), 2), _rounded({name: odds * touch.odds for name, odds in seats.items()})
        )

    def _report(self, finding: Finding, earliest: float) -> list[Sight]:
        news, at = finding.news, round(max(finding.at, earliest), 2)
        faces = _calibrated(finding.card.naming.faces)
        if news.change is Change.NONE:
            return []
        if news.change is Change.REBUILT:
            return [Opened(at, faces)]
        arms = reaches(self._motion.between(finding.at - ARM_BEFORE, finding.at + ARM_AFTER), finding.place)
        if not arms or arms[0].strength < 0.3:
            arms = reaches(self._motion.between(finding.at - TOSS_BEFORE, finding.at + ARM_AFTER), finding.place)
        seats = self._odds(arms, finding.place)
        if news.change is Change.TAKEN_BACK:
            return [TakenBack(at, seats)] * news.count
        sure = news.sure * max(UNTOUCHED, min(1, sum(seats.values())))
        return [Laid(at, faces, seats, round(sure, 2), news.several, round(news.beneath, 2))]

    def _follow_draw_pile(self, glimpse: Glimpse, picture: Picture) -> None:
        """Find the draw pile again, in a calm moment, when the table has changed where it lay."""
        if self.busy_since() or glimpse.at - self._draw_checked_at < DRAW_SEARCH_GAP * self._draw_misses + 0.5:
            return
        top = self.discards.pile.top.corners
        cards: list[NamedCard] = []
        if self._draws and self.draw_corners is not None and not self._draw_misses:
            place = quads.mask(quads.grown(self._draws.corners, 0.1), glimpse.changed.shape)
            if (
                glimpse.changed[place].any()
                or (difference(self._motion.rest, self._draw_look)[place] > 30).mean() < 0.15
            ):
                return
            near = find_near(picture.full, self.draw_corners.mean(0), quads.height(top))
            cards = [self._deck.read(picture.full, card.corners) for card in near]
        elif glimpse.moving.mean() < 0.002:
            cards = see(picture.full, self._deck)
        else:
            return
        self._draw_checked_at = glimpse.at
        self.place_draw_pile(draw_pile(cards, top))


def _calibrated(faces: Odds) -> Odds:
    """Naming is too modest: measured, a face that it gives 0.9 is right nearly every time. Squaring mends that."""
    total = sum(odds**2 for odds in faces.values()) + (1 - sum(faces.values())) ** 2
    return _rounded({face: min(odds**2 / total, 0.999) for face, odds in faces.items()})


def _rounded(odds: Odds) -> Odds:
    return {name: round(share, 3) for name, share in odds.items() if share >= 0.005}
