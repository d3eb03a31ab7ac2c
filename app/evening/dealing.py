"""Notices that the cards have been gathered, and that an opening card has been turned up again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.app.evening.events import Dealt, Gathered
from cocotaki.referee.cards import BACK
from cocotaki.referee.observations import Blind, Laid, Opened
from cocotaki.referee.records import Record, Standing
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck
from cocotaki.vision.picture import Picture, Size
from cocotaki.vision.recall import Recall
from cocotaki.vision.seeing import see
from cocotaki.vision.table.layout import Layout, find_layout
from cocotaki.vision.table.light import difference

# Seconds.
LOOK_GAP = 1.0
SHUFFLE = 5.0  # no card lies face up for at least this long; an arm hides the pile for less
ALERT_FOR = 5.0  # after the watcher has lost sight of the pile
BLIND_TOLD_WITHIN = 2.5
BARE = 2.0  # the table is seen without its pile for this long; after a win, nobody can have begun to deal by then
# When more of the picture than this has changed, the lens is covered or the camera has moved.
SAME_TABLE = 0.4
SAMPLE = (160, 90)  # pixels
CHANGED = 30  # grey levels

# The corners of the top card, and of the draw pile. One that was never found, such as a plain one, is not waited for.
Piles = tuple[np.ndarray | None, np.ndarray | None]


class _TopCard:
    """Tells cheaply whether the place of the top card has changed, though no card has been laid."""

    def __init__(self) -> None:
        self._known: np.ndarray | None = None
        self._mask = np.zeros(SAMPLE[::-1], np.uint8)
        self._changes = 0

    def forget(self) -> None:
        self._known, self._changes = None, 0

    def has_changed(self, sample: np.ndarray, corners: np.ndarray, size: Size) -> bool:
        """True from the second look in a row that finds it so, since an arm may pass over it."""
        if self._known is None:
            self._known, self._mask[:] = sample, 0
            cv2.fillConvexPoly(self._mask, (corners * SAMPLE / size).round().astype(np.int32), (1,))
        inside = self._mask > 0
        changed = (difference(sample, self._known)[inside] > CHANGED).sum() > inside.sum() / 3
        self._changes = self._changes + 1 if changed else 0
        return self._changes > 1


@dataclass
class _Absence:
    """A time in which no card that can be named lies face up."""

    since: float
    top: str | None  # before it
    bare_for: float = 0.0  # seconds of it in which the table was in view
    is_long: bool = False  # longer than play explains
    is_told: bool = False


class FreshDeal:
    """Give it one game's records and frames. It searches only when the game is over, or the pile seems to be gone."""

    def __init__(self, deck: Deck, name_of: Callable[[str | None], str | None] = lambda face: face) -> None:
        """`name_of` gives the card that a name from this deck stands for."""
        self._deck, self._name_of = Recall(deck), name_of
        self._top: str | None = None
        self._blind_since = self._blind_until = self._looked_at = -np.inf
        self._sample: np.ndarray | None = None
        self._in_play: np.ndarray | None = None  # the table with its pile
        self._layout: Layout | None = None
        self._absence: _Absence | None = None
        self._opening: str | None = None  # the first card that was seen; a quick starter may have covered it since
        self._top_card, self._vanished = _TopCard(), False

    def note(self, record: Record) -> None:
        match record:
            case Standing():
                self._top = record.top or self._top
            case Laid(_, faces) | Opened(_, faces) if faces and not (self._absence and self._absence.is_long):
                self._top_card.forget()
                self._vanished, self._in_play = False, None
            case Blind(at, until):
                self._blind_since = at if at > self._blind_until + LOOK_GAP else self._blind_since
                self._blind_until = until

    def see(self, at: float, picture: Picture, piles: Piles, is_over: bool) -> Iterator[Gathered | Dealt]:
        """`piles` are where the watcher has them. It does not always notice that they have gone."""
        top, draw = piles
        if at < self._looked_at + LOOK_GAP:
            return
        before, self._looked_at = self._layout, at
        sample = picture.shrunk(SAMPLE)
        self._in_play = sample if self._in_play is None else self._in_play
        if top is not None and not self._vanished and self._top_card.has_changed(sample, top, picture.size):
            self._vanished = not self._lies_at(picture, top)
            self._top_card.forget()
        absence = self._absence
        if not (is_over or self._vanished or at < self._blind_until + ALERT_FOR or (absence and absence.is_told)):
            self._absence = self._layout = self._sample = None
            return
        now = self._layout = self._look(picture, sample, None if top is None else quads.height(top))
        self._opening = (self._opening or now.discard.naming.name) if now else None
        if now is None:
            yield from self._miss_pile(at, _changed(sample, self._in_play) < SAME_TABLE, is_over)
        elif not (absence and absence.is_long):
            self._absence, self._vanished = None, False
        elif before and _lies_still(before, now) and (now.draw is not None or draw is None):
            self._absence, self._vanished = None, False
            yield Dealt(opening := self._name_of(self._opening), opening == absence.top)

    def _miss_pile(self, at: float, in_view: bool, is_over: bool) -> Iterator[Gathered]:
        """The watcher tells of a blind span only now and then, so the pile may have been gone for a while."""
        still_blind = at < self._blind_until + BLIND_TOLD_WITHIN
        since = max(self._blind_since, at - BLIND_TOLD_WITHIN) if still_blind else at - self._vanished * 2 * LOOK_GAP
        absence = self._absence = self._absence or _Absence(since, self._top)
        absence.bare_for += LOOK_GAP * in_view
        absence.is_long |= at >= absence.since + SHUFFLE and (is_over or still_blind or self._vanished)
        if absence.bare_for > BARE and (absence.is_long or is_over) and not absence.is_told:
            absence.is_told = True
            yield Gathered(absence.since)

    def _lies_at(self, picture: Picture, top: np.ndarray) -> bool:
        """A card that cannot be named will do."""
        cards = see(picture.full, self._deck, quads.height(top))
        return any(card.naming.name != BACK and quads.shift(card.corners, top) < 1 for card in cards)

    def _look(self, picture: Picture, sample: np.ndarray, card_height: float | None) -> Layout | None:
        """The piles, if a card that can be named lies face up. A picture that has not changed is not searched again."""
        if self._sample is not None and _changed(sample, self._sample) < 0.002:
            return self._layout
        self._sample, layout = sample, find_layout(picture.full, self._deck, card_height=card_height)
        return layout if layout and layout.discard.naming.name else None


def _changed(sample: np.ndarray, old: np.ndarray) -> float:
    return float((difference(sample, old) > CHANGED).mean())


def _lies_still(before: Layout, now: Layout) -> bool:
    same = before.discard.naming.name == now.discard.naming.name
    return same and quads.shift(before.discard.corners, now.discard.corners) < 0.05
