"""Referees every game in a long film, each as a session of its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.dealing import CHANGED, NEARLY_OUT, SAMPLE, SHUFFLE, Deal, FreshDeal
from cocotaki.app.evening.playback import play_back
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import clips, home
from cocotaki.audio import RATE
from cocotaki.referee.acts import SetTurn
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Input, Ordered, Record
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.light import difference

# When more of the picture than this has changed, the lens is covered or the camera has moved.
SAME_TABLE = 0.4


class FilmedTable(Table):
    """Nobody can be asked who begins, so unless that has been said, it is whoever moves first."""

    def __init__(self, setup: Setup, show: Callable[[Record], None], starts_at: float, starter_known: bool) -> None:
        self.starts_at = starts_at  # the film's time at which this game's clock begins
        self.starter_known, self.laid_cards = starter_known, 0
        super().__init__(setup, show)

    def take(self, item: Input) -> None:
        if isinstance(item, Laid | Drew) and item.seats and not (self.starter_known or self.laid_cards):
            player = max(item.seats, key=item.seats.__getitem__)
            if player != self.referee.standing.next:
                super().take(Ordered(round(item.at - 0.01, 2), SetTurn(player)))
        self.laid_cards += isinstance(item, Laid)
        super().take(item)

    def discard(self) -> None:
        """Leave nothing of a game that has been closed."""
        clips.delete(self.session)
        home.erase([home.session_path(self.session)])


@dataclass
class _BareTable:
    """For how long the table has been in view with no discard pile on it."""

    seconds: float = 0.0
    _in_play: np.ndarray | None = None
    _laid_cards: int = 0
    _gone_for: float = 0.0

    def see(self, picture: Picture, laid_cards: int, gone_for: float) -> None:
        if laid_cards > self._laid_cards and not gone_for:
            self._in_play, self._laid_cards, self.seconds = picture.shrunk(SAMPLE), laid_cards, 0.0
        elif gone_for > self._gone_for and self._in_play is not None:
            in_view = (difference(picture.shrunk(SAMPLE), self._in_play) > CHANGED).mean() < SAME_TABLE
            self.seconds += (gone_for - self._gone_for) * in_view
        self._gone_for = gone_for


class FilmGames:
    def __init__(
        self, setup: Setup, source: Iterable[Frame | np.ndarray], has_sound: bool, starter_known: bool = False
    ) -> None:
        """With `starter_known`, the first game is begun by the first player, and its clock is the film's."""
        self._setup, self._source, self._has_sound = setup, iter(source), has_sound
        self._starter_known = starter_known
        self._samples, self._at = 0, 0.0  # how much of the film has been read
        self._dealt_again = True

    def referee(
        self, begin: Callable[[FilmedTable], None], show: Callable[[Record], None] = lambda record: None
    ) -> Iterator[FilmedTable]:
        """`begin` gets each table before its first frame. It is yielded when its game has ended."""
        while self._dealt_again:
            table, deals = self._next_table(show)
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

    def _next_table(self, show: Callable[[Record], None]) -> tuple[FilmedTable, FreshDeal]:
        """The game's clock starts at its first sample."""
        deals, heard = FreshDeal(self._setup.deck), self._samples / RATE

        def note(record: Record) -> None:
            deals.note(record)
            show(record)

        starts_at = heard if abs(heard - self._at) < 2 else self._at  # the sound may have ended
        table = FilmedTable(self._setup, note, starts_at, self._starter_known)
        self._dealt_again = self._starter_known = False
        return table, deals

    def _until_next_deal(self, table: FilmedTable, deals: FreshDeal) -> Iterator[Frame | np.ndarray]:
        bare = _BareTable()
        for item in self._source:
            if not isinstance(item, Frame):
                self._samples += len(item)
                yield item
                continue
            self._at, at = item.at, item.at - table.starts_at
            picture = item.lazy or Picture.of(item.picture())
            deal = deals.see(at, picture, table.watcher.piles[0]) if table.opened else None
            bare.see(picture, table.laid_cards, deals.gone_for)
            table.cleared = table.over and (table.cleared or deals.shuffled_from is not None)
            if deal and _ends(table, deal, bare):
                self._dealt_again = True
                return
            if at >= 0:
                yield replace(item, at=at, lazy=picture)


def _ends(table: FilmedTable, deal: Deal, bare: _BareTable) -> bool:
    """Otherwise the discards have only been shuffled into a new draw pile, or play went on behind a covered lens."""
    if not table.laid_cards:
        return deal.sure and not table.starter_known
    win_was_missed = min(table.referee.standing.hands.values()) <= NEARLY_OUT and bare.seconds >= SHUFFLE / 2
    return table.over or win_was_missed
