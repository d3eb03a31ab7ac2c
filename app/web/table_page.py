"""The open game as the table page and the settings know it."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from cocotaki.app.dialogue.requests import help_shown
from cocotaki.app.evening.events import Hold
from cocotaki.app.evening.game import OpenGame
from cocotaki.app.evening.phases import Evening, Phase
from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.setup.framing import outlines, still_there
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.board import Board
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import Edition
from cocotaki.vision.deck import Deck

Roster = list[dict[str, Any]]  # as `players` in the settings


def nameable_faces(deck: Deck, edition: Edition, animals: Sequence[str] | None) -> list[str]:
    """What people can say that a card was. A card of the box that was never taught is the likeliest to be asked."""
    cards = {*deck.faces, *map(Card.parse, faces_of(animals or edition.animals, edition.wild))}
    ranked = sorted(cards, key=lambda card: (card.colour is None, card.animal, card.colour))
    return [str(card) for card in ranked if card.animal != BACK]


class TablePage:
    def __init__(self, game: OpenGame, settings: Settings) -> None:
        self._game, self._table, self._board = game, game.table, Board()
        header = self._table.referee.header
        self.simulated = header.simulated
        self._faces = nameable_faces(game.setup.deck, header.game.edition, None if self.simulated else settings.animals)
        self._pointed = None if self.simulated else settings
        self._remembered = True  # the piles were dragged before this game
        self._listed = [each.name for each in settings.players]
        are_playing = set(self._listed) == set(header.game.players) and not self.simulated
        self._board.remember(self._table.earlier, self._listed if are_playing else ())
        self._roster = self._seated()
        self.note = self._board.note
        self._table.keep_clips(settings)

    @property
    def picture(self) -> np.ndarray | None:
        return picture.full if (picture := self._game.picture) else None

    def step(self) -> None:
        if self._pointed and (picture := self.picture) is not None:
            self._point(self._pointed, picture)

    def point_at_piles(self, settings: Settings) -> None:
        self._pointed, self._remembered = settings, False

    def replay(self, event: int) -> Future[bytes | None] | None:
        """The picture and sound of an event that was ruled on."""
        at = max((verdict.at for verdict in self._table.referee.verdicts if verdict.event == event), default=None)
        return self._table.clips.replay(at) if self._table.clips and at is not None else None

    def changed_roster(self) -> Roster | None:
        """Who sits where, once after each change, so that the next deal is for the people who are there."""
        before, self._roster = self._roster, self._seated()
        return None if self.simulated or self._roster == before else self._roster

    def view(self, evening: Evening) -> dict[str, Any]:
        table, game = self._table, self._table.referee.header.game
        edition, helps = game.edition, self._game.now < table.announcer.requests.helps_until
        board, finder = self._board.view(table, self._game.now), table.eyes.finder
        is_given_up = evening.phase is Phase.WAITING and not evening.standing.winner
        if evening.asking or is_given_up:
            board["question"] = None  # a tap on Yes must answer what people have just heard
        if is_given_up:
            board |= {"undo": None, "redo": None}  # Go on takes that back
        return {
            **board,
            "phase": evening.phase,
            "hold": next((hold for hold in Hold if hold in evening.holds), None),
            "piles": outlines(table.watcher.piles, self.picture),
            "asking": self._game.asking,
            "speaking": self._game.is_speaking,
            "help": help_shown(game, table.referee.standing, self._faces) if helps else None,
            "faces": self._faces,
            "met": self._met(),
            "seats_found": None if not (finder and finder.seats) else "likely" if finder.is_sure else "guessed",
            "troubles": table.troubles.present,
            "symbols": edition.symbols,
            "parades": edition.parades,
        }

    def _met(self) -> dict[str, Any] | None:
        pupil, box = self._table.eyes.pupil, self._table.referee.header.learns_as
        if not (pupil and box and ((cards := pupil.unconfirmed) or self._table.eyes.is_learning)):
            return None
        return {"box": box, "cards": list(cards.items())}

    def _seated(self) -> Roster:
        seated, names = self._table.seats, list(self._table.referee.standing.hands)
        seats = seated.seats if self._table.has_seats else {}
        # The list keeps its first name when another player starts.
        start = next((names.index(name) for name in self._listed if name in names), 0)
        return [
            {"name": name, "seat": seats.get(name), "helper": seated.helpers.get(name)}
            for name in (*names[start:], *names[:start])
        ]

    def _point(self, settings: Settings, picture: np.ndarray) -> None:
        self._pointed, (height, width) = None, picture.shape[:2]
        discard, draw = (place and (place[0] * width, place[1] * height) for place in (settings.discard, settings.draw))
        if self._remembered and (discard or draw):
            discard, draw = still_there(picture, discard, draw)
        if discard or draw:
            self._table.point_at(self._game.now, discard, draw, sure=not self._remembered)
