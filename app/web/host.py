"""The one thread that owns the devices, the set-up and the game. Requests queue their work for it."""

import queue
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, Self, TypeVar

from cocotaki.app.devices.browser.choosing import microphone_for, speaker_for
from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.devices.rig import Rig, Shot, webcams
from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.evening import Evening, Sequel
from cocotaki.app.evening.live import POLL, LiveGame
from cocotaki.app.evening.paced_demo import PacedDemo
from cocotaki.app.evening.podium import farewell, podium
from cocotaki.app.evening.rebuilding import Faults
from cocotaki.app.evening.resuming import resumed_setup
from cocotaki.app.evening.table import Setup
from cocotaki.app.setup import boxes
from cocotaki.app.setup.choices import choices
from cocotaki.app.setup.preparing import Preparing
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.film_job import FilmJob
from cocotaki.app.web.running import RunningGame
from cocotaki.common.files import MAX_TEXT_BYTES, read_bytes, write_atomically
from cocotaki.common.supervision import describe, log, supervise
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.state import MIN_PLAYERS
from cocotaki.referee.wording.messages import Messages, Refusal

Result = TypeVar("Result")
# Seconds. Outside a game, the camera and the microphone are on only this long after a set-up page has called in.
ATTENDED_FOR = 10.0
IDLE_POLL, AFTER_FAULT = 0.1, 1.0
ADDRESS = re.compile(r"(https?|rtsp)://\S+", re.IGNORECASE)


class Host:
    """A context manager. Any thread may read it, and call `attend` and `shot`; all else goes through `do`."""

    def __init__(self) -> None:
        self.notice: str | None = None  # stays on every page until people close it
        self.revision = 0  # of the settings, so that a page can tell whether it has seen the latest
        self.rig = Rig()
        self._take_settings(Settings())
        self._load_settings()
        self.preparing = Preparing(self.rig, self.settings, self.change)
        self.game: RunningGame | None = None
        self.film: FilmJob | None = None
        self._evening = Evening()
        self._evening.recall()
        self._podium: list[dict[str, Any]] = []  # of the last evening, until the next game
        self.view: dict[str, Any] = {}
        self._attended_until = 0.0
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._faults = Faults()
        self._thread = threading.Thread(
            target=supervise, args=(self._run, self._closing, self._show_fault), name="host", daemon=True
        )
        self._publish()

    def __enter__(self) -> Self:
        with suppress(FileError):
            home.erase([home.films_folder()])  # what a crash left behind
        self.rig.__enter__()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self.rig.__exit__()

    def do(self, job: Callable[[], Result]) -> Result:
        """When this returns, `view` shows what the job did."""
        done: Future[Result] = Future()
        self._jobs.put((job, done))
        return done.result()

    def attend(self) -> None:
        self._attended_until = time.monotonic() + ATTENDED_FOR

    def shot(self) -> Shot | None:
        game = self.game
        return game.shot if game and game.simulated else self.rig.frame()

    def change(self, changes: Mapping[str, Any]) -> None:
        before, settings = self.settings, self.settings.changed(boxes.completed(self.settings, changes))
        camera = settings.camera
        if camera != self.settings.camera and not (
            ADDRESS.fullmatch(camera) or camera in ("0", PAGE, PHONE, *webcams())
        ):
            raise Refusal("error.camera", name=camera)
        if settings.mirrored != self.settings.mirrored:
            self.free()  # in mid-game, every arm would come from somebody else's seat
        moved_piles = (settings.discard, settings.draw) != (self.settings.discard, self.settings.draw)
        moved_camera = camera != self.settings.camera
        self._take_settings(settings)
        if self.game and moved_camera:
            self.game.correct(Correction(kind="pause"))  # until people have checked the seats in the new picture
        self.preparing.follow(settings)
        if self.game and moved_piles:
            self.game.point_at_piles(settings)
        try:
            settings.save(home.settings_path())
            if before.deck != settings.deck:
                boxes.remember(before)  # one that an earlier release taught has no label yet
            boxes.remember(settings)
        except FileError as error:
            self.notice = str(error)  # the choice still holds for this evening

    def require_players(self) -> None:
        if len(self.settings.players) < MIN_PLAYERS:
            raise Refusal("error.players")

    def free(self) -> Preparing:
        """The set-up, once no game is in its way. A demo or a won game gives way."""
        if self.game and not (self.game.simulated or self.game.table.over):
            raise Refusal("error.playing")
        if self.film and self.film.busy:
            raise Refusal("film.busy")
        self.end_game()
        return self.preparing

    def drop_film(self) -> None:
        film, self.film = self.film, None
        if film:
            film.cancel()

    def running(self) -> RunningGame:
        if self.game is None:
            raise Refusal("error.no-game")
        return self.game

    def start_game(self) -> None:
        self.require_players()
        settings = self.settings
        deck, voices = home.load_deck(settings.deck), home.load_voices(settings.voices)
        self.free()
        setup = Setup(settings.header(), deck, voices, settings.seats, settings.helpers)
        self._evening.rotates = settings.rotate_starter
        self._evening.admit(setup.header.game.players)
        self._start_live(self._evening.next_setup(setup))

    def resume_game(self, name: str) -> None:
        self._start_live(resumed_setup(name))

    def start_demo(self) -> None:
        self.free().stop()
        self.rig.use_voice(self.settings.language)
        self.game = RunningGame(
            partial(PacedDemo, self.rig, self.settings.language), self.settings, home.load_deck(None)
        )

    def end_game(self) -> None:
        game, self.game = self.game, None
        if game:
            game.finish()

    def give_up_game(self) -> None:
        if self.game:
            self.game.give_up()
        self.end_game()

    def end_evening(self) -> None:
        """The camera and the microphone go off, and the next game starts a new score."""
        demo = self.game is not None and self.game.simulated
        self.free()
        if self._evening.games and not demo:
            self._podium = [asdict(place) for place in podium(self._evening, self.messages)]
            for sentence in farewell(self._evening, self.messages):
                self.rig.say(sentence)
            self._evening.end()

    def forget_evening(self) -> None:
        self._evening.end()
        self._podium = []

    def _go_on_to(self, sequel: Sequel) -> None:
        if sequel == "podium":
            self.end_evening()
            return
        self.end_game()
        self.start_game()

    def _follow_roster(self, game: RunningGame) -> None:
        if roster := game.changed_roster():
            with suppress(InputError):  # a game from the terminal can have names that the pages do not take
                self.change({"players": roster})

    def _start_live(self, setup: Setup) -> None:
        self.free().stop()
        self._switch_devices(watching=True, speaking=True)
        self._podium = []
        self.game = RunningGame(partial(LiveGame, self.rig, setup, evening=self._evening), self.settings, setup.deck)

    def _take_settings(self, settings: Settings) -> None:
        self._choices = choices(settings)
        self.settings, self.messages = settings, Messages(settings.chosen_edition(), settings.language)
        self.revision += 1
        self._shown_settings = settings.model_dump(mode="json")
        self.rig.use_delivery(settings.delivery)

    def _load_settings(self) -> None:
        path = home.settings_path()
        try:
            settings = Settings.load(path)
        except NewerFormatError:
            raise
        except FileError as error:
            kept = path.with_name(f"settings-unreadable-{time.strftime('%Y-%m-%d-%H%M%S')}.json")
            write_atomically(kept, read_bytes(path, MAX_TEXT_BYTES))
            self.settings.save(path)
            self.notice = Messages(rulebook()).text("error.settings", cause=error, kept=kept.name)
            return
        # A deck or an edition that has gone must not cost the family its other choices.
        with suppress(InputError):  # a name that no file can have is explained below
            if settings.deck and not home.deck_path(settings.deck).is_file():
                self.notice = Messages(rulebook(), settings.language).text("error.box-gone", name=settings.deck)
        for fallback in ({}, {"deck": None}, {"edition": rulebook().name}, {"deck": None, "edition": rulebook().name}):
            try:
                self._take_settings(settings.changed(fallback))
                return
            except InputError as error:
                self.notice = self.notice or str(error)

    def _run(self) -> None:
        while not self._closing.is_set():
            attended = time.monotonic() < self._attended_until
            with suppress(queue.Empty):
                self._work(*self._jobs.get(timeout=0 if self.game else POLL if attended else IDLE_POLL))
            self._survive(partial(self._step, attended))
        self._survive(self.end_game)
        self._survive(self.preparing.stop)
        self._survive(self.drop_film)

    def _work(self, job: Callable[[], Any], done: Future[Any]) -> None:
        try:
            result = job()
            self._publish()
        except InputError as error:
            done.set_exception(error)
        except Exception as fault:
            try:
                self._recover(fault)
            finally:
                done.set_exception(fault)
        else:
            done.set_result(result)

    def _step(self, attended: bool) -> None:
        if self.film:
            self.film.use_box(self.settings.deck)
        if self.game and (sequel := self.game.sequel):
            self._go_on_to(sequel)
        live = self.game is not None and not self.game.simulated
        self._switch_devices(watching=live or (attended and not self.game), speaking=attended or self.game is not None)
        if self.game:
            self.game.step()
            self._follow_roster(self.game)
        else:
            self.preparing.step(attended)
        self._publish()

    def _survive(self, work: Callable[[], None]) -> None:
        """A fault is shown, and the pages go on working."""
        try:
            work()
        except Exception as fault:
            self._recover(fault)
            self._closing.wait(0 if self.game else AFTER_FAULT)

    def _recover(self, fault: Exception) -> None:
        expected = isinstance(fault, InputError)
        cause = str(fault) if expected else describe(fault)
        if self.game or not (expected or cause in (self.notice or "")):
            log.error("The host has met a fault.", exc_info=fault)
        self._show(cause if expected else self.messages.text("error.unexpected", cause=cause))
        if self.game:
            self._rebuild(self.game, cause)

    def _rebuild(self, game: RunningGame, cause: str) -> None:
        """The game goes on from its log. A demo or a won game just ends."""
        table = game.table
        if table.unsaved and not table.paused:
            game.correct(Correction(kind="pause"))  # the log is behind, so people must check what is in memory
            return
        worth_resuming = self._faults.give_up(table)
        try:
            self.end_game()
            if game.simulated or table.over:
                return
            if worth_resuming:
                self.resume_game(table.session)
        except Exception:
            log.exception("The game could not be rebuilt.")
        self._show(self.messages.text("error.rebuilt" if self.game else "error.given-up", cause=cause))
        self._publish()

    def _show_fault(self, cause: str) -> None:
        self._show(self.messages.text("error.unexpected", cause=cause))

    def _show(self, notice: str) -> None:
        self.notice = notice
        self.view = self.view | {"notice": notice}

    def _switch_devices(self, watching: bool, speaking: bool) -> None:
        settings, rig = self.settings, self.rig
        rig.mirrored = settings.mirrored
        rig.use_camera(settings.camera if watching else None)
        rig.use_microphone(microphone_for(settings.microphone) if watching else None)
        rig.use_speaker(speaker_for(settings.speaker, rig))
        if speaking:  # and it then stays, since a voice is slow to load
            rig.use_voice(self.game.table.referee.header.language if self.game else settings.language)

    def _publish(self) -> None:
        game, failure = self.game, self.game.clips_failure if self.game else None
        self.view = {
            "settings": self._shown_settings,
            "choices": self._choices,
            "revision": self.revision,
            "notice": self.notice,
            "clips": failure and self.messages.text("table.no-clips", cause=failure),
            "unsaved": game and game.table.unsaved and self.messages.text("spoken.unsaved"),
            "streams": {stream: asdict(status) for stream, status in self.rig.status.items()},
            "stations": {name: station.view() for name, station in self.rig.stations.items()},
            "level": 0 if game else round(self.rig.level**0.5, 1),
            "preparing": None if game else self.preparing.view(),
            "film": self.film and self.film.view(self.messages),
            "game": game.view() if game else None,
            "score": list(self._evening.score.items()),
            "podium": self._podium,
        }
