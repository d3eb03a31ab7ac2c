"""The game that is on the table page: live or simulated, with its clips and corrections."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cocotaki.app.devices.rig import Shot
from cocotaki.app.game.board import Board
from cocotaki.app.game.corrections import Correction
from cocotaki.app.game.live import LiveGame
from cocotaki.app.game.paced_demo import PacedDemo
from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.setup.framing import outlines, still_there
from cocotaki.app.storage.clips import ClipRecorder
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.records import Record
from cocotaki.vision.deck import Deck

# Seconds in which a win can be undone. Then the camera and the microphone go off.
WIN_STAYS = 300.0

Show = Callable[[Record], None]


def nameable_faces(deck: Deck, edition: Edition, animals: Sequence[str] | None) -> list[str]:
    """What people can say that a card was. A card of the box that was never taught is the likeliest to be asked."""
    cards = {*deck.faces, *map(Card.parse, faces_of(animals or edition.animals, edition.wild))}
    ranked = sorted(cards, key=lambda card: (card.colour is None, card.animal, card.colour))
    return [str(card) for card in ranked if card.animal != BACK]


class RunningGame:
    def __init__(self, start: Callable[[Show], LiveGame | PacedDemo], settings: Settings, deck: Deck) -> None:
        self._board = Board()
        self._clips: ClipRecorder | None = None
        self._game = start(self._note)
        self.table, self.simulated = self._game.table, isinstance(self._game, PacedDemo)
        edition = self.table.referee.header.game.edition
        self._faces = nameable_faces(deck, edition, None if self.simulated else settings.animals)
        self._pointed = None if self.simulated else settings
        self._remembered = True  # the piles were dragged before this game
        self._board.remember(self.table.earlier)
        self._undecided_at = time.monotonic()
        self.shot: Shot | None = None
        if settings.clips != "off":
            windows, limit = self.table.referee.header.windows, settings.clip_megabytes * 1_000_000
            self._clips = ClipRecorder(self.table.session, deck, windows, settings.clips == "table", limit)

    @property
    def clips_failure(self) -> str | None:
        return self._clips.failure if self._clips else None

    @property
    def long_over(self) -> bool:
        return self.table.over and time.monotonic() > self._undecided_at + WIN_STAYS

    def step(self) -> None:
        step = self._game.step()
        if not self.table.over:
            self._undecided_at = time.monotonic()
        self.shot = step.shot or self.shot
        if self._pointed and self.shot:
            self._point(self._pointed, self.shot.picture)
        if self._clips:
            # What people do during a pause is no part of the game.
            if not self.table.paused:
                self._clips.hear(step.samples_at, step.samples)
            if step.shot and not self.table.paused:
                self._clips.see(step.shot.at, step.shot.picture, *self.table.watcher.piles)
            self._clips.cut_until(np.inf if self.table.over else self._game.now)

    def point_at_piles(self, settings: Settings) -> None:
        self._pointed, self._remembered = settings, False

    def correct(self, correction: Correction) -> None:
        for item in correction.inputs(self.table, self._game.now):
            self.table.take(item)

    def finish(self) -> None:
        try:
            self._game.finish()
        finally:
            if self._clips:
                self._clips.close()

    def view(self) -> dict[str, Any]:
        edition = self.table.referee.header.game.edition
        return {
            **self._board.view(self.table, self._game.now),
            "piles": outlines(self.table.watcher.piles, self.shot.picture if self.shot else None),
            "faces": self._faces,
            "symbols": edition.symbols,
            "parades": edition.parades,
        }

    def _point(self, settings: Settings, picture: np.ndarray) -> None:
        self._pointed, (height, width) = None, picture.shape[:2]
        discard, draw = (place and (place[0] * width, place[1] * height) for place in (settings.discard, settings.draw))
        if self._remembered and (discard or draw):
            discard, draw = still_there(picture, discard, draw)
        if discard or draw:
            self.table.watcher.point_at(discard, draw)

    def _note(self, record: Record) -> None:
        self._board.note(record)
        if self._clips:
            self._clips.note(record)
