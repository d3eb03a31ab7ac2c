"""What a picture is looked at for: the moves, the pause card, and whether the cards are being dealt again."""

import math
from collections.abc import Callable, Iterator

from cocotaki.app.evening.dealing import FreshDeal
from cocotaki.app.evening.events import Event, GoOn, Hold, Pause
from cocotaki.app.evening.phases import Evening, Phase
from cocotaki.app.evening.sources import BLIND_AFTER
from cocotaki.app.evening.table import Table
from cocotaki.vision.cards import quads
from cocotaki.vision.pause_card import find_pause_card
from cocotaki.vision.picture import Picture

# Seconds.
HOLE = 1.5  # a move can hide between frames that are this far apart
NEAR_SEARCH = 6.0  # the piles are looked for this long where they were, and then anywhere
CARD_GAP = 0.3  # the watcher takes longer to report a card that it cannot name, so the pause card is never a play
GONE_AFTER = 2.0  # an arm may pass over the pause card
# In card heights, from the middle of a pile.
IN_THE_WAY = 1.6


class Lookout:
    def __init__(self, table: Table, clock: Callable[[], float]) -> None:
        self._table, self._clock = table, clock
        self.deals = FreshDeal(table.eyes.deck, table.eyes.name_of)
        self.is_watching = True  # if not, no ruling waits for a picture
        self._seen_at = self._found_at = clock()
        self._searching_since: float | None = clock() if table.earlier else None
        self._search_widens_at = math.inf
        self._card_sought_at = -math.inf
        self._card_seen_at: float | None = None
        self._card_at_piles = False

    def see(self, at: float, picture: Picture, may_have_skipped: bool, evening: Evening) -> list[Event]:
        events = list(self._pause_card(at, picture))
        # Once people have gone on, the pause card is just a thing on the table.
        hidden = self._card_at_piles and Hold.CARD in evening.holds
        leaning = self.is_watching and self._table.watcher.sees_a_head
        if self._table.opened and not (hidden or leaning):
            events += self.deals.see(at, picture, self._table.watcher.piles, is_over=not evening.in_play)
        self.is_watching = not hidden and evening.phase is not Phase.WAITING
        if self.is_watching:
            self._watch(at, picture, may_have_skipped)
        return events

    def lose_camera(self) -> None:
        if self.is_watching:
            self._table.miss(self._seen_at, self._clock())
        self.is_watching = False

    def _watch(self, at: float, picture: Picture, may_have_skipped: bool) -> None:
        table, watcher = self._table, self._table.watcher
        # Whether the camera, sleep or a slow machine made it.
        hole = at - max(self._seen_at, self._found_at) if may_have_skipped else 0
        if hole > HOLE:
            table.miss(self._seen_at, at)
        if hole > BLIND_AFTER and watcher.piles[0] is not None:
            # Many cards may have come, so the pile is read afresh, not as one more play.
            watcher.look_afresh()
            self._searching_since, self._search_widens_at = at, at + NEAR_SEARCH
        elif at > self._search_widens_at:
            watcher.look_afresh(anywhere=True)
            self._search_widens_at = math.inf
        self._seen_at, searching = at, watcher.piles[0] is None
        table.see(at, picture)
        if searching and watcher.piles[0] is not None:
            # The search is slow, and the first one loads the models. Before "Let's play", that hides no move.
            self._found_at = self._clock()
            if self._searching_since is not None:
                table.miss(self._searching_since, min(self._found_at, at + HOLE))
            self._searching_since, self._search_widens_at = None, math.inf

    def _pause_card(self, at: float, picture: Picture) -> Iterator[Event]:
        if at < self._card_sought_at + CARD_GAP:
            return
        self._card_sought_at = at
        if (corners := find_pause_card(picture.full)) is not None:
            if self._card_seen_at is None:
                yield Pause(Hold.CARD, at - CARD_GAP)
            piles = (pile for pile in self._table.watcher.piles if pile is not None)
            self._card_seen_at, middle = at, corners.mean(0)
            self._card_at_piles = any(math.dist(middle, p.mean(0)) < IN_THE_WAY * quads.height(p) for p in piles)
        elif self._card_seen_at is not None and at > self._card_seen_at + GONE_AFTER:
            self._card_seen_at = None
            yield GoOn(Hold.CARD)
