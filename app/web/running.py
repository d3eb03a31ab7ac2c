"""The game that is on the table page: live or simulated, with its clips and corrections."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from cocotaki.app.devices.rig import Shot
from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.dialogue.telling import Teller
from cocotaki.app.evening.evening import WIN_STAYS, Sequel
from cocotaki.app.evening.live import LiveGame
from cocotaki.app.evening.paced_demo import PacedDemo
from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.setup.framing import outlines, still_there
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.board import Board
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.records import Amended, Ended, Ordered, Record, Struck
from cocotaki.vision.deck import Deck

Show = Callable[[Record], None]
Roster = list[dict[str, Any]]  # as `players` in the settings


def nameable_faces(deck: Deck, edition: Edition, animals: Sequence[str] | None) -> list[str]:
    """What people can say that a card was. A card of the box that was never taught is the likeliest to be asked."""
    cards = {*deck.faces, *map(Card.parse, faces_of(animals or edition.animals, edition.wild))}
    ranked = sorted(cards, key=lambda card: (card.colour is None, card.animal, card.colour))
    return [str(card) for card in ranked if card.animal != BACK]


class RunningGame:
    def __init__(self, start: Callable[[Show], LiveGame | PacedDemo], settings: Settings, deck: Deck) -> None:
        self._board = Board()
        self._game = start(self._board.note)
        self.table, self.simulated = self._game.table, isinstance(self._game, PacedDemo)
        edition = self.table.referee.header.game.edition
        self._faces = nameable_faces(deck, edition, None if self.simulated else settings.animals)
        self._pointed = None if self.simulated else settings
        self._remembered = True  # the piles were dragged before this game
        listed, players = [each.name for each in settings.players], self.table.referee.header.game.players
        self._board.remember(self.table.earlier, listed if set(listed) == set(players) and not self.simulated else ())
        self._undecided_at = time.monotonic()
        self.shot: Shot | None = None
        # Whoever leaves and comes back keeps his own choices, such as his level.
        self._known = {player.name: player.model_dump() for player in settings.players}
        self._roster = self._seated()
        self.table.keep_clips(settings)

    @property
    def clips_failure(self) -> str | None:
        return self.table.clips_failure

    @property
    def sequel(self) -> Sequel | None:
        """What is to follow, once this game should be finished."""
        if isinstance(self._game, LiveGame):
            return self._game.hands_free.sequel
        return "podium" if self.table.over and time.monotonic() > self._undecided_at + WIN_STAYS else None

    def step(self) -> None:
        step = self._game.step()
        if not self.table.over:
            self._undecided_at = time.monotonic()
        self.shot = step.shot or self.shot
        if self._pointed and self.shot:
            self._point(self._pointed, self.shot.picture)

    def point_at_piles(self, settings: Settings) -> None:
        self._pointed, self._remembered = settings, False

    def correct(self, correction: Correction) -> str | None:
        """Returns a sentence that says what it did, unless the page shows that by itself."""
        items = correction.inputs(self.table, self._game.now)
        for item in items:
            self.table.take(item)
        if not any(isinstance(item, Amended | Ordered) for item in items):
            return None
        return Teller(self.table.referee.history, self.table.messages).latest()

    def answer(self, yes: bool, question: str) -> None:
        """To a question that was asked aloud. A late tap must not answer the next one."""
        if isinstance(self._game, LiveGame) and question == self._game.hands_free.conversation.asking:
            self._game.hands_free.conversation.answer(yes)

    def take_back(self, correction: Amended | Struck) -> None:
        self.table.take(Amended(self._game.now, correction.at, void=True, event=correction.id, via="undo"))

    def replay(self, event: int) -> Future[bytes | None] | None:
        """The picture and sound of an event that was ruled on."""
        at = max((verdict.at for verdict in self.table.referee.verdicts if verdict.event == event), default=None)
        return self.table.clips.replay(at) if self.table.clips and at is not None else None

    def clips_written(self) -> Future[None] | None:
        return self.table.clips.written() if self.table.clips else None

    def changed_roster(self) -> Roster | None:
        """Who sits where, once after each change, so that the next deal is for the people who are there."""
        before, self._roster = self._roster, self._seated()
        return None if self.simulated or self._roster == before else self._roster

    def give_up(self) -> None:
        """People end the game on purpose."""
        if not self.table.over:
            self.table.take(Ended(self._game.now))

    def finish(self) -> None:
        self._game.finish()

    def view(self) -> dict[str, Any]:
        edition = self.table.referee.header.game.edition
        return {
            **self._board.view(self.table, self._game.now),
            "piles": outlines(self.table.watcher.piles, self.shot.picture if self.shot else None),
            "asking": self._game.hands_free.conversation.asking if isinstance(self._game, LiveGame) else None,
            "faces": self._faces,
            "troubles": self.table.troubles.present,
            "symbols": edition.symbols,
            "parades": edition.parades,
        }

    def _seated(self) -> Roster:
        seated, playing = self.table.seats, self.table.referee.standing.hands
        # The list keeps its first name when another player starts.
        names = list(playing)
        start = next((names.index(name) for name in self._known if name in playing), 0)
        return [
            self._known.get(name, {"name": name}) | {"seat": seated.seats.get(name), "helper": seated.helpers.get(name)}
            for name in (*names[start:], *names[:start])
        ]

    def _point(self, settings: Settings, picture: np.ndarray) -> None:
        self._pointed, (height, width) = None, picture.shape[:2]
        discard, draw = (place and (place[0] * width, place[1] * height) for place in (settings.discard, settings.draw))
        if self._remembered and (discard or draw):
            discard, draw = still_there(picture, discard, draw)
        if discard or draw:
            self.table.watcher.point_at(discard, draw)
