"""Notices that the cards have been gathered, shuffled and dealt again, for a live evening and for a long film."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class Deal:
    at: float  # since when the opening card has lain there
    gathered_at: float  # when the old pile was first missed
    # If not, the old game may be going on: the discards were shuffled into a new draw pile, or had been covered up.
    sure: bool
    opening: str  # the first card that was seen there; a quick starter may have covered it since


class FreshDeal:
    """Give it one game's records and frames. It looks only after a win, or while the pile is out of sight."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._won = self._played = False
        self._top: str | None = None
        self._blind_since = self._blind_until = self._looked_at = -np.inf
        self._sample: np.ndarray | None = None
        self._layout: Layout | None = None
        self._gathered: tuple[float, str | None] | None = None  # when, and what had been on top
        self._opening: str | None = None
        self.shuffled_from: float | None = None  # set while the pile has been gone for longer than play explains

    @property
    def gone_for(self) -> float:
        """Seconds for which the discard pile has been missed."""
        return self._looked_at - self._gathered[0] if self._gathered else 0.0

    def note(self, record: Record) -> None:
        match record:
            case Standing():
                self._won, self._top = record.winner is not None, record.top or self._top
            case Laid() if not self._gathered:
                self._played = True
            case Blind(at, until):
                self._blind_since = at if at > self._blind_until + LOOK_GAP else self._blind_since
                self._blind_until = until

    def see(self, at: float, picture: Picture | np.ndarray) -> Deal | None:
        """Reports each deal once, when its opening card lies still beside a draw pile."""
        if not (self._won or at < self._blind_until + ALERT_FOR):
            self._gathered = self.shuffled_from = None
            return None
        if at < self._looked_at + LOOK_GAP:
            return None
        before, since, self._looked_at = self._layout, self._looked_at, at
        now = self._layout = self._look(Picture.of(picture) if isinstance(picture, np.ndarray) else picture)
        self._opening = (self._opening or now.discard.naming.name) if now else None
        if now is None:
            self._miss_pile(at)
        elif self.shuffled_from is None:
            self._gathered = None
        elif self._gathered and before and now.draw is not None and _lies_still(before, now):
            (gathered_at, old_top), self._gathered, self.shuffled_from = self._gathered, None, None
            changed = self._opening != old_top
            if changed or self._won:
                return Deal(since, gathered_at, changed and (self._won or not self._played), str(self._opening))
        return None

    def _miss_pile(self, at: float) -> None:
        """The watcher tells of a blind span only now and then, so the pile may have been gone for a while."""
        still_blind = at < self._blind_until + BLIND_TOLD_WITHIN
        self._gathered = self._gathered or (
            max(self._blind_since, at - BLIND_TOLD_WITHIN) if still_blind else at,
            self._top,
        )
        if at >= self._gathered[0] + SHUFFLE and (self._won or still_blind):
            self.shuffled_from = self._gathered[0]

    def _look(self, picture: Picture) -> Layout | None:
        """The piles, if a card that can be named lies face up. A picture that has not changed is not searched again."""
        sample, old = picture.shrunk((160, 90)), self._sample
        if old is not None and (difference(sample, old) > 30).mean() < 0.002:
            return self._layout
        self._sample, layout = sample, find_layout(picture.full, self._deck)
        return layout if layout and layout.discard.naming.name else None


def _lies_still(before: Layout, now: Layout) -> bool:
    same = before.discard.naming.name == now.discard.naming.name
    return same and quads.shift(before.discard.corners, now.discard.corners) < 0.05
