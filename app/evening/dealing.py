"""Notices that the cards have been gathered, shuffled and dealt again, for a live evening and for a long film."""

from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.referee.observations import Blind, Laid
from cocotaki.referee.records import Record, Standing
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.layout import Layout, find_layout
from cocotaki.vision.table.light import difference

# Seconds.
LOOK_GAP = 1.0
SHUFFLE = 5.0  # no card lies face up for at least this long; an arm hides the pile for less
ALERT_FOR = 5.0  # after the watcher has lost sight of the pile
BLIND_TOLD_WITHIN = 2.5
# A game whose win was missed ends with somebody holding no more than this, by the referee's count.
NEARLY_OUT = 2
SAMPLE = (160, 90)  # pixels
CHANGED = 30  # grey levels


@dataclass(frozen=True, slots=True)
class Deal:
    at: float  # since when the opening card has lain there
    gathered_at: float  # when the old pile was first missed
    # If not, the old game may be going on: the discards were shuffled into a new draw pile, or had been covered up.
    sure: bool
    opening: str  # the first card that was seen there; a quick starter may have covered it since


class _TopCard:
    """Tells cheaply whether the place of the top card has changed, though no card has been laid."""

    def __init__(self) -> None:
        self._known: np.ndarray | None = None
        self._mask = np.zeros(SAMPLE[::-1], np.uint8)
        self._changes = 0

    def forget(self) -> None:
        self._known, self._changes = None, 0

    def has_changed(self, picture: Picture, corners: np.ndarray) -> bool:
        """True from the second look in a row that finds it so, since an arm may pass over it."""
        sample = picture.shrunk(SAMPLE)
        if self._known is None:
            self._known, self._mask[:] = sample, 0
            cv2.fillConvexPoly(self._mask, (corners * SAMPLE / picture.size).round().astype(np.int32), (1,))
        inside = self._mask > 0
        changed = (difference(sample, self._known)[inside] > CHANGED).sum() > inside.sum() / 3
        self._changes = self._changes + 1 if changed else 0
        return self._changes > 1


class FreshDeal:
    """Give it one game's records and frames. It searches only after a win, or while the pile seems to be gone."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._won = self._played = False
        self._top: str | None = None
        self._blind_since = self._blind_until = self._looked_at = -np.inf
        self._sample: np.ndarray | None = None
        self._layout: Layout | None = None
        self._gathered: tuple[float, str | None] | None = None  # when, and what had been on top
        self._opening: str | None = None
        self._top_card, self._vanished = _TopCard(), False
        self.shuffled_from: float | None = None  # set while the pile has been gone for longer than play explains

    @property
    def gone_for(self) -> float:
        """Seconds for which the discard pile has been missed."""
        return self._looked_at - self._gathered[0] if self._gathered else 0.0

    def note(self, record: Record) -> None:
        match record:
            case Standing():
                self._won, self._top = record.winner is not None, record.top or self._top
            case Laid(_, faces) if self.shuffled_from is None:
                self._played |= not self._gathered
                if faces:
                    self._top_card.forget()
                    self._vanished = False
            case Blind(at, until):
                self._blind_since = at if at > self._blind_until + LOOK_GAP else self._blind_since
                self._blind_until = until

    def see(self, at: float, picture: Picture | np.ndarray, top: np.ndarray | None = None) -> Deal | None:
        """Reports each deal once, when its opening card lies still beside a draw pile.

        `top` are the corners at which the watcher has the top card. It does not always notice that this has gone.
        """
        if at < self._looked_at + LOOK_GAP:
            return None
        before, since, self._looked_at = self._layout, self._looked_at, at
        picture = Picture.of(picture) if isinstance(picture, np.ndarray) else picture
        if top is not None and not self._vanished and self._top_card.has_changed(picture, top):
            self._vanished = not self._lies_at(picture, top)
            self._top_card.forget()
        if not (self._won or self._vanished or at < self._blind_until + ALERT_FOR):
            self._gathered = self.shuffled_from = self._layout = self._sample = None
            return None
        now = self._layout = self._look(picture)
        self._opening = (self._opening or now.discard.naming.name) if now else None
        if now is None:
            self._miss_pile(at)
        elif self.shuffled_from is None:
            self._gathered, self._vanished = None, False
        elif self._gathered and before and now.draw is not None and _lies_still(before, now):
            (gathered_at, old_top), self._gathered, self.shuffled_from = self._gathered, None, None
            self._vanished, changed = False, self._opening != old_top
            if changed or self._won:
                return Deal(since, gathered_at, changed and (self._won or not self._played), str(self._opening))
        return None

    def _miss_pile(self, at: float) -> None:
        """The watcher tells of a blind span only now and then, so the pile may have been gone for a while."""
        still_blind = at < self._blind_until + BLIND_TOLD_WITHIN
        since = max(self._blind_since, at - BLIND_TOLD_WITHIN) if still_blind else at - self._vanished * 2 * LOOK_GAP
        self._gathered = self._gathered or (since, self._top)
        if at >= self._gathered[0] + SHUFFLE and (self._won or still_blind or self._vanished):
            self.shuffled_from = self._gathered[0]

    def _lies_at(self, picture: Picture, top: np.ndarray) -> bool:
        """A card that cannot be named will do."""
        layout = find_layout(picture.full, self._deck, top.mean(0))
        return layout is not None and quads.shift(layout.discard.corners, top) < 1

    def _look(self, picture: Picture) -> Layout | None:
        """The piles, if a card that can be named lies face up. A picture that has not changed is not searched again."""
        sample, old = picture.shrunk(SAMPLE), self._sample
        if old is not None and (difference(sample, old) > CHANGED).mean() < 0.002:
            return self._layout
        self._sample, layout = sample, find_layout(picture.full, self._deck)
        return layout if layout and layout.discard.naming.name else None


def _lies_still(before: Layout, now: Layout) -> bool:
    same = before.discard.naming.name == now.discard.naming.name
    return same and quads.shift(before.discard.corners, now.discard.corners) < 0.05
