"""A video that was dropped on the page, from its first look to its last game. The work has a thread of its own."""

import secrets
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from cocotaki.app.children.identity import Introducer
from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.game import OpenGame
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.review import catalogue, unjudged
from cocotaki.app.setup import boxes
from cocotaki.app.setup.film_survey import Survey, survey
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.video_copies import VideoCopy
from cocotaki.app.web.causes import without_folders
from cocotaki.common.supervision import describe, log
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.records import source_of
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, Refusal
from cocotaki.vision.watcher import FRAME_GAP

Stage = Literal["kept", "looking", "asking", "refereeing", "done", "failed"]


class _Cancelled(Exception):
    pass


class FilmJob:
    """It owns `copy`, and erases it when the work ends, fails or is cancelled. Nothing happens before `look`."""

    def __init__(self, copy: VideoCopy, settings: Settings) -> None:
        self._copy, self._path, self._name, self._box = copy, copy.path, copy.name, settings.deck
        self._cancelled = threading.Event()
        self._thread: threading.Thread | None = None
        self.stage: Stage = "kept"
        self.id = secrets.token_hex(8)  # a page's answers hold only for one look at the film
        self._at = 0.0  # the share of the film that has been read
        self._failure: Exception | None = None
        self._games: list[str] = []  # their sessions
        self._notes: list[str] = []  # keys of sentences
        self.survey: Survey | None = None
        self._learnt: str | None = None  # the box that has its new cards
        self._is_handed_in = False

    @property
    def busy(self) -> bool:
        return self.stage in ("looking", "refereeing")

    def look(self, box: str | None) -> None:
        self._box, self.id = box, secrets.token_hex(8)
        self._begin("looking", self._look)

    def use_box(self, box: str | None) -> None:
        """People often think of choosing their box only when they are asked who played."""
        if self.stage == "asking" and box != self._box:
            self.look(box)

    def view(self, messages: Messages) -> dict[str, Any]:
        survey = self.survey
        return {
            "id": self.id,
            "name": self._name,
            "stage": self.stage,
            "percent": round(100 * self._at),
            "pile": survey and survey.pile,
            "box": self._learnt,
            "games": list(self._listed(messages)),
            "notes": list(dict.fromkeys(self._notes)),
            "failure": self._failure and without_folders(self._explained(self._failure, messages), messages),
        }

    def referee(self, settings: Settings) -> None:
        if self.stage != "asking" or self.survey is None:
            raise Refusal("error.no-lesson")
        box = self._box if self.survey.box_fits else None
        self._begin("refereeing", partial(self._referee, settings.changed({"deck": box})))

    def hand_in(self) -> str | None:
        """The box that has its new cards, once, when its work is over."""
        if self.busy or self._is_handed_in or not self._learnt:
            return None
        self._is_handed_in = True
        return self._learnt

    def cancel(self) -> None:
        """Games that were refereed to their end are kept."""
        self._stop()
        self._copy.erase()

    def put_by(self) -> None:
        """The copy stays for the next start, unless its work is done."""
        self._stop()
        self._copy.release()

    def _listed(self, messages: Messages) -> Iterator[dict[str, Any]]:
        """From the logs as they are now, since people correct and delete games while this page stays."""
        for number, game in enumerate(map(catalogue.listed, list(self._games)), 1):
            if game:
                row = {"session": game.name, "number": number, "winner": game.winner, "plays": game.plays}
                yield row | {"fines": game.fines, "unjudged": unjudged.told(game.unjudged, messages)}

    def _stop(self) -> None:
        self._cancelled.set()
        if self._thread:
            self._thread.join()

    def _begin(self, stage: Stage, work: Callable[[], Stage]) -> None:
        self.stage, self._at = stage, 0.0
        self._thread = threading.Thread(target=self._guarded, args=(work,), name="film", daemon=True)
        self._thread.start()

    def _guarded(self, work: Callable[[], Stage]) -> None:
        stage: Stage = "failed"
        try:
            stage = work()
        except _Cancelled:
            stage = "kept"
        except Exception as fault:
            if not isinstance(fault, InputError):
                log.exception("A video could not be refereed.")
            self._failure = fault
        try:
            if stage in ("done", "failed"):
                self._copy.erase()
        finally:
            self.stage = stage

    def _explained(self, failure: Exception, messages: Messages) -> str:
        if isinstance(failure, Refusal):
            return failure.told(messages)
        cause = str(failure).replace(str(self._path), self._name)
        if isinstance(failure, FileError) and cause.startswith(self._name):
            return messages.text("film.unreadable", cause=cause)
        return cause if isinstance(failure, InputError) else messages.text("error.unexpected", cause=describe(failure))

    def _read(self, recording: Recording) -> Iterator[Frame | np.ndarray]:
        for item in recording:
            if self._cancelled.is_set():
                raise _Cancelled
            if isinstance(item, Frame) and recording.seconds:
                self._at = min(1, item.at / recording.seconds)
            yield item

    def _look(self) -> Stage:
        frames = (item for item in self._read(Recording(self._path)) if isinstance(item, Frame))
        self.survey = survey(frames, home.load_deck(self._box))
        if self.survey is None:
            raise Refusal("film.no-cards")
        return "asking"

    def _referee(self, settings: Settings) -> Stage:
        setup = Setup.of(settings)
        header = replace(setup.header, source=source_of(self._name), quiet=False)
        setup = replace(setup, header=header, starter_known=False, hindsight=True)
        recording, in_hand = Recording(self._path, least_gap=FRAME_GAP), list[Table]()

        def begin(game: OpenGame) -> None:
            game.table.keep_clips(settings)
            Introducer(game.table.log).introduce(header.game.players, settings)
            in_hand[:] = [game.table]

        def close(game: OpenGame) -> None:
            if (box := game.table.referee.header.learns_as) and home.deck_path(box).is_file():
                boxes.remember(settings, box)
                self._learnt = box
            if not self._keep(in_hand.pop()):
                game.table.discard()  # a deal after which nobody played

        try:
            referee_film(setup, self._read(recording), recording.has_sound, series=True, begun=begin, closed=close)
        finally:
            for table in in_hand:  # broken off
                table.discard()
        self._notes += ["told.damaged"] * recording.damaged + ["spoken.no-sound"] * (not recording.has_sound)
        self._notes += [] if self._games else ["told.no-pile"]
        return "done"

    def _keep(self, table: Table) -> bool:
        was_played = bool(Session.read(table.log.path).outcome.as_json()["plays"])
        self._notes += [f"trouble.{cause}" for cause in table.troubles.met]
        self._notes += ["film.no-clips"] * bool(table.clips_failure) + (
            [table.clips_warning] if table.clips_warning else []
        )
        self._games += [table.session] * was_played
        return was_played
