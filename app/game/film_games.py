"""Referees every game in a long film, each as a session of its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.app.game.dealing import FreshDeal
from cocotaki.app.game.playback import play_back
from cocotaki.app.game.table import Setup, Table
from cocotaki.audio import RATE
from cocotaki.referee.acts import SetTurn
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Input, Ordered

# A game whose win was missed ends with somebody holding no more than this, by the referee's count.
NEARLY_OUT = 2


class FilmedTable(Table):
    """Nobody can be asked who begins, so it is whoever moves first."""

    _begun = False

    def take(self, item: Input) -> None:
        if isinstance(item, Laid | Drew) and item.seats and not self._begun:
            self._begun = isinstance(item, Laid)
            if (player := max(item.seats, key=item.seats.__getitem__)) != self.referee.standing.next:
                super().take(Ordered(round(item.at - 0.01, 2), SetTurn(player)))
        super().take(item)


class FilmGames:
    def __init__(self, setup: Setup, source: Iterable[Frame | np.ndarray], has_sound: bool) -> None:
        self._setup, self._source, self._has_sound = setup, iter(source), has_sound
        self._samples, self._at = 0, 0.0
        self._dealt_again = True

    def referee(self, begin: Callable[[Table], None]) -> Iterator[Table]:
        """`begin` gets each table before its first frame. It is yielded when its game has ended."""
        while self._dealt_again:
            self._dealt_again, deals = False, FreshDeal(self._setup.deck)
            table = FilmedTable(self._setup, deals.note)
            begin(table)
            game = self._until_next_deal(table, deals)
            try:
                play_back(table, game, self._has_sound)
            except BaseException:
                table.abandon()
                raise
            yield table
            for _ in game:  # after a win, the tidying up and the shuffle
                pass

    def _until_next_deal(self, table: Table, deals: FreshDeal) -> Iterator[Frame | np.ndarray]:
        """The game's clock starts at its first sample."""
        heard = self._samples / RATE
        start = heard if abs(heard - self._at) < 2 else self._at  # the sound may have ended
        for item in self._source:
            if not isinstance(item, Frame):
                self._samples += len(item)
                yield item
                continue
            self._at = item.at
            deal = deals.see(item.at - start, item.lazy or item.picture())
            # Otherwise the discards have only been shuffled into a new draw pile.
            if deal and (deal.sure or min(table.referee.standing.hands.values()) <= NEARLY_OUT):
                self._dealt_again = True
                return
            if item.at >= start:
                yield replace(item, at=item.at - start)
