"""Until a card lands, nothing tells an untaught face from a back. So each pile is watched as the discards."""

import math
from collections.abc import Mapping

import numpy as np

from cocotaki.referee.observations import Drew, Laid, Opened, TakenBack, likely
from cocotaki.vision.cards import quads
from cocotaki.vision.open_deck import OpenDeck
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.table.layout import ON_THE_PILE, Layout, Search, find_layout
from cocotaki.vision.watcher import Seen, Watcher

SURE_LANDING = 0.9


class Rivals:
    """What they see is held back until one of them is borne out, but for the news that there are piles."""

    def __init__(self, deck: OpenDeck, seats: Mapping[str, float], on_trial: bool) -> None:
        """A taught deck that is `on_trial` may not be the one on the table."""
        self._deck, self._on_trial = deck, on_trial
        self._held: dict[Watcher, list[Seen]] = {Watcher(each, seats): [] for each in (deck, deck.other_way())}
        self._openings: dict[Watcher, str | None] = {}
        self._places: dict[Watcher, np.ndarray] = {}
        recall = Recall(deck)
        self._search = Search(lambda picture: find_layout(picture.full, recall))
        self._layout: Layout | None = None
        self.is_decided = self._has_told = False

    @property
    def watchers(self) -> list[Watcher]:
        return list(self._held)

    @property
    def settled(self) -> float:
        moves = (seen.at for held in self._held.values() for seen in held if isinstance(seen, Laid | Drew | TakenBack))
        return min(*(watcher.settled for watcher in self._held), *moves, math.inf)

    def observe(self, at: float, picture: Picture) -> list[Seen]:
        had_piles = self._has_told
        if (layout := self._search.see(at, picture)) and self._is_better(layout):
            self._start_from(layout)
        for watcher, held in self._held.items():
            for seen in watcher.observe(at, picture):
                if isinstance(seen, Opened):
                    if watcher in self._openings:
                        held.clear()  # what it took for the pile was a heap that was being dealt
                    self._openings[watcher], self._places[watcher] = likely(seen.faces), _place(watcher)
                held.append(seen)
        if (winner := next(filter(self._is_borne_out, self._held), None)) is None:
            self._has_told |= bool(self._openings)
            return [Opened(round(at, 2), {})] if self._has_told and not had_piles else []
        held = self._held[winner]
        self._held, self.is_decided = {winner: []}, True
        opening, pictures = self._openings[winner], self._deck.pictures
        if self._on_trial:
            piles = (corners for corners in winner.piles if corners is not None)
            self._deck.settle(
                self._is_taught(opening) or any(self._deck.was_taught(picture.full, each) for each in piles)
            )
        for back in [name for name in self._openings.values() if name and name != opening and name in pictures]:
            self._deck.learn_back(pictures[back])
        return held

    def _is_better(self, new: Layout) -> bool:
        if (old := self._layout) is None:
            return True
        reach = ON_THE_PILE * quads.height(new.discard.corners)
        is_same = all(min(math.dist(pile, other) for other in _middles(old)) < reach for pile in _middles(new))
        return not is_same and new.doubt < old.doubt

    def _start_from(self, layout: Layout) -> None:
        """During the deal every heap passes for a pile, and a watcher would hold on to the first."""
        if self._layout:
            for watcher, held in self._held.items():
                watcher.look_afresh(anywhere=True)
                held.clear()
            self._openings.clear()
            self._places.clear()
        self._layout = layout

    def _is_borne_out(self, watcher: Watcher) -> bool:
        if watcher not in self._openings or self._is_taught(self._openings[watcher]):
            return watcher in self._openings
        if min(self._places, key=lambda each: math.dist(self._places[each], _place(watcher))) is not watcher:
            return False  # it has seen a card land on the other pile
        landed = (seen for seen in self._held[watcher] if isinstance(seen, Laid) and seen.sure > SURE_LANDING)
        names = {name for seen in landed if (name := likely(seen.faces))}
        # On a heap that is being dealt, back lands on back, and glare can make one look new.
        may_be_a_heap = self._openings[watcher] in names or (self._layout is not None and self._layout.draw is None)
        return len(names - set(self._openings.values())) > may_be_a_heap

    def _is_taught(self, face: str | None) -> bool:
        return face is not None and face not in self._deck.pictures


def _place(watcher: Watcher) -> np.ndarray:
    return np.zeros(2) if (top := watcher.piles[0]) is None else top.mean(0)


def _middles(layout: Layout) -> list[np.ndarray]:
    return [pile.corners.mean(0) for pile in (layout.discard, layout.draw) if pile]
