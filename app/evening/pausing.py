"""The printed card that pauses the game while it lies in view."""

import math

import numpy as np

from cocotaki.app.dialogue.conversation import Conversation
from cocotaki.app.evening.table import Table
from cocotaki.vision.cards import quads
from cocotaki.vision.pause_card import find_pause_card

# Seconds. The watcher takes longer than one gap to report a card that it cannot name, so this one is never a play.
LOOK_GAP = 0.3
GONE_AFTER = 2.0  # an arm may pass over it
# In card heights, from the middle of a pile.
IN_THE_WAY = 1.6


class PauseCard:
    def __init__(self, table: Table, conversation: Conversation) -> None:
        self._table, self._conversation = table, conversation
        self._looked_at = self._seen_at = -math.inf
        self._in_view = self._has_paused = self._at_piles = False

    @property
    def hides_piles(self) -> bool:
        """Whether the watcher should look away. Once people have gone on, the card is just a thing on the table."""
        return self._in_view and self._at_piles and self._table.paused

    def see(self, at: float, picture: np.ndarray) -> None:
        if at < self._looked_at + LOOK_GAP:
            return
        table, self._looked_at = self._table, at
        self._has_paused &= table.paused
        if (corners := find_pause_card(picture)) is not None:
            if not (self._in_view or table.paused or table.over):
                self._conversation.pause(True, at - LOOK_GAP)
                self._has_paused = True
            piles = (pile for pile in table.watcher.piles if pile is not None)
            self._in_view, self._seen_at = True, at
            self._at_piles = any(math.dist(corners.mean(0), p.mean(0)) < IN_THE_WAY * quads.height(p) for p in piles)
        elif self._in_view and at > self._seen_at + GONE_AFTER:
            self._in_view = False
            if self._has_paused:
                self._conversation.pause(False)
