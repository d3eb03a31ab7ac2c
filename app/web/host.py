"""The one thread that owns the devices, the set-up and the game. Requests queue their work for it."""

import queue
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from cocotaki.app.children.choosing import updated
from cocotaki.app.children.identity import Introducer, under_todays_names
from cocotaki.app.devices.browser.choosing import microphone_for, speaker_for
from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.devices.rig import POLL, Rig, webcams
from cocotaki.app.evening.demo import PacedFilm, sounded_out, stage_game
from cocotaki.app.evening.events import CutOff, EndEvening, EndGame, Hold, Pause, Terms
from cocotaki.app.evening.game import OpenGame, Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.phases import Phase
from cocotaki.app.evening.podium import farewell, podium
from cocotaki.app.evening.pupil import Pupil
from cocotaki.app.evening.score import Score
from cocotaki.app.evening.sources import Live
from cocotaki.app.evening.table import Setup
from cocotaki.app.setup import boxes
from cocotaki.app.setup.choices import choices
from cocotaki.app.setup.preparing import Preparing
from cocotaki.app.storage import home, rescued, stores, unsaved, video_copies
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.settings_file import SettingsFile
from cocotaki.app.storage.stores import Store
from cocotaki.app.web.causes import told, without_folders
from cocotaki.app.web.film_job import FilmJob
from cocotaki.app.web.table_page import TablePage
from cocotaki.common.supervision import describe, log, supervise
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.records import Record
from cocotaki.referee.session import SessionWriter
from cocotaki.referee.state import MIN_PLAYERS
from cocotaki.referee.wording.messages import Messages, Refusal

Result = TypeVar("Result")
Changes = Mapping[str, Any]
# Seconds. Outside a game, the camera and the microphone are on only this long after a set-up page has called in.
ATTENDED_FOR = 10.0
IDLE_POLL, DISK_POLL, AFTER_FAULT = 0.1, 1.0, 1.0
WOODEN_TABLE = 3  # the demo's seed
ADDRESS = re.compile(r"(https?|rtsp)://\S+", re.IGNORECASE)


class Host:
    """A context manager. Any thread may read it, and call `attend` and `picture`; all else goes through `do`."""

    def __init__(self, copy: str = "") -> None:
        """`copy` tells it from others that run beside it, and is the same after a restart."""
        self.notice: str | None = None  # stays on every page until people close it
        self.revision = 0  # of the settings, so that a page can tell whether it has seen the latest
        self.rig = Rig()
        self._file, self._disk_due = SettingsFile(), 0.0
        self._all_home = False  # the games that an earlier run has rescued
        self._take_settings(Settings())
        self._load_settings()
        if cause := stores.why_unwritable():
            self.notice = self.messages.text("error.read-only", cause=cause)
        self.preparing = Preparing(self.rig, self.settings, self.change)
        self.film: FilmJob | None = None
        self._copy = copy
        self.loop = Loop(self._recall_score(), self._show_podium)
        self._introducer: Introducer | None = None  # of the open game, unless it is a demo
        self._page: TablePage | None = None
        self._next_chosen = False  # people have picked other players since the open game began
        self._podium: list[dict[str, Any]] = []  # of the last evening
        self._podium_games: list[str] = []
        self.view: dict[str, Any] = {}
        self._attended_until = 0.0
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=supervise, args=(self._run, self._closing, self._show_fault), name="host", daemon=True
        )
        self._publish()

    def __enter__(self) -> Self:
        self.take_over_film()
        self._publish()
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

    @property
    def page(self) -> TablePage | None:
        return self._page if self.loop.game else None

    def unsaved_logs(self) -> list[SessionWriter]:
        """That of the open game comes last."""
        return unsaved.waiting() + ([game.table.log] if (game := self.loop.game) and game.table.unsaved else [])

    def picture(self) -> np.ndarray | None:
        if (page := self.page) and page.simulated:
            return page.picture
        return shot.picture if (shot := self.rig.frame()) else None

    def change(self, changes: Changes | Callable[[Settings], Changes], revision: int | None = None) -> bool:
        """A function gets the latest settings, under the lock. False if they have moved on from that `revision`."""
        with stores.changing():
            self._follow_other_copies()
            if revision not in (None, self.revision):
                return False
            changes = changes(self.settings) if callable(changes) else changes
            before, settings = self.settings, self.settings.changed(boxes.completed(self.settings, changes))
            camera = settings.camera
            if camera != before.camera and not (ADDRESS.fullmatch(camera) or camera in ("0", PAGE, PHONE, *webcams())):
                raise Refusal("error.camera", name=camera)
            if settings.mirrored != before.mirrored:
                self.free()  # in mid-game, every arm would come from somebody else's seat
            self._use(settings)
            self._store_settings()
        try:
            boxes.put_away(before, settings)
            boxes.remember(settings)
        except FileError as error:
            self.notice = str(error)
        return True

    def forget_choices(self, everything: bool) -> None:
        """The players, or all that can tell of the family. They leave the disk even if it has no room for the rest."""
        with stores.changing():
            self._follow_other_copies()
            settings = self.settings
            self._use(
                settings.impersonal() if everything else settings.changed({"players": [], "children": [], "groups": []})
            )
            self.notice = None  # it may name a file or a child
            home.erase(place for place in Store.SETTINGS.places() if not place.is_dir())
            self._store_settings()

    def require_players(self) -> None:
        if len(self.settings.players) < MIN_PLAYERS:
            raise Refusal("error.players")

    def free(self) -> Preparing:
        """The set-up, once no game is in its way. A demo gives way, and so does a game that is over."""
        if self.loop.evening.in_play and self._is_live:
            raise Refusal("error.playing")
        if self.film and self.film.busy:
            raise Refusal("film.busy")
        self.end_game()
        return self.preparing

    def take_over_film(self) -> None:
        """One that an earlier run has left. Several copies of the program may have left one each."""
        if copy := video_copies.take_over():
            self.film = FilmJob(copy, self.settings)
            self.notice = self.notice or self.messages.text("film.still-here", name=copy.name)

    def drop_film(self) -> None:
        film, self.film = self.film, None
        if film:
            film.cancel()

    def pupil_of(self, box: str) -> Pupil | None:
        """That of the open game, if it is learning this box."""
        game = self.loop.game
        return game.table.eyes.pupil if game and game.table.referee.header.learns_as == box else None

    def keep_learnt(self, box: str) -> None:
        if self.loop.game and self.pupil_of(box):
            self.loop.game.table.keep_learnt()
            self._adopt(box)

    def start_game(self, resumes: str | None = None) -> None:
        self._follow_other_copies()
        if resumes is None:
            self.require_players()
        self.free().stop()
        self._switch_devices(watching=True, speaking=True)
        plan = Plan(Live(self.rig), self._next_setup, begun=self._begin, show=self._note, closed=self._close)
        self.loop.play(plan, resumes)

    def start_demo(self) -> None:
        sound_out = sounded_out(self.rig)

        def show_and_say(record: Record) -> None:
            self._note(record)
            sound_out(record)

        self.free().stop()
        self.rig.use_voice(self.settings.language)
        setup, film = stage_game(seed=WOODEN_TABLE, lead_in=3)
        setup = replace(setup, header=replace(setup.header, language=self.settings.language))
        source = PacedFilm(film, lambda: self.loop.evening.phase is Phase.PLAYING)
        self.loop.play(Plan(source, lambda: setup, Terms(attended=False), self._begin, show_and_say))

    def end_game(self) -> None:
        self.loop.tell(EndGame())
        self._page = None

    def end_evening(self) -> None:
        """The camera and the microphone go off, and the next game starts a new score."""
        self.free()
        self.loop.tell(EndEvening())

    def give_up_unsaved(self) -> None:
        self.loop.tell(CutOff())
        unsaved.give_up()

    def forget_evening(self) -> None:
        self.loop.score.end()
        self._podium = []

    @property
    def _is_live(self) -> bool:
        return self.page is not None and not self.page.simulated

    def _next_setup(self) -> Setup:
        self.require_players()
        settings = self.settings
        self.loop.score.rotates = settings.rotate_starter
        return replace(Setup.of(settings), seats_known=settings.knows_seats)

    def _adopt(self, box: str | None) -> None:
        if box:
            self.change(boxes.adopted(self.settings, box))

    def _begin(self, game: OpenGame) -> None:
        self._page, self._podium, self._next_chosen = TablePage(game, self.settings), [], False
        self._introducer = Introducer(game.table.log, game.table.earlier) if self._is_live else None
        self._introduce()

    def _introduce(self) -> None:
        """Whoever has played is remembered from then on."""
        if (game := self.loop.game) and self._introducer:
            children = self._introducer.introduce(game.table.referee.standing.hands, self.settings)
            if new := {child.id: dict[str, Any]() for child in children if child.is_new}:
                self.change(partial(updated, by_id=new))

    def _recall_score(self) -> Score:
        return Score.recall(copy=self._copy, retold=partial(under_todays_names, settings=self.settings))

    def _close(self, game: OpenGame) -> None:
        self._adopt(game.table.referee.header.learns_as)
        if game.table.earlier and not game.table.unsaved:
            self.loop.score = self._recall_score()  # a resumed game may know the children by other names

    def _note(self, record: Record) -> None:
        if self.page:
            self.page.note(record)

    def _show_podium(self, score: Score) -> None:
        self._podium = [asdict(place) for place in podium(score, self.messages)]
        self._podium_games = score.sessions
        for sentence in farewell(score, self.messages):
            self.rig.say(sentence)

    def _follow_roster(self) -> None:
        if self.page and self._introducer and (roster := self.page.changed_roster()):
            today = partial(self._introducer.name_today, settings=self.settings)  # a resumed game can be old
            players = [seat | {"name": name} for seat in roster if (name := today(seat["name"]))]
            if not self._next_chosen:
                with suppress(InputError):  # a game from the terminal can have names that the pages do not take
                    self.change({"players": players})
                self._next_chosen = False
            self._introduce()

    def _take_settings(self, settings: Settings) -> None:
        self._choices = choices(settings)
        self.settings, self.messages = settings, Messages(settings.chosen_edition(), settings.language)
        self.revision += 1
        self._shown_settings = settings.shown()
        self.rig.use_delivery(settings.delivery)

    def _use(self, settings: Settings) -> None:
        before = self.settings
        self._take_settings(settings)
        if (game := self.loop.game) and settings.camera != before.camera:
            self.loop.tell(Pause(Hold.CAMERA, game.now))  # until people have checked the seats in the new picture
        self._next_chosen |= list(settings.seats) != list(before.seats)
        self.preparing.follow(settings)
        if self.page and (settings.discard, settings.draw) != (before.discard, before.draw):
            self.page.point_at_piles(settings)
        names = {child.id: child.name for child in settings.children}
        remembered = (child for child in before.children if child.id in names or not child.is_new)
        if not game and any(names.get(child.id) != child.name for child in remembered):
            self.loop.score, self._podium = self._recall_score(), []  # somebody has been renamed or erased

    def _store_settings(self) -> None:
        try:
            self._file.store(self.settings)
        except FileError as error:
            self.notice = self.messages.text("error.not-stored", cause=error)

    def _follow_other_copies(self) -> None:
        """A game keeps its own camera and players. What the family says about clips holds at once."""
        keys = ("clips", "clip_megabytes", "children", "groups") if self.loop.game else Settings.model_fields
        if (settings := self._file.followed(self.settings, keys)) != self.settings:
            self._use(settings)

    def _keep_up_with_the_disk(self) -> None:
        if time.monotonic() < self._disk_due:
            return
        self._disk_due = time.monotonic() + DISK_POLL
        unsaved.retry()
        self._all_home = self._all_home or rescued.bring_home()
        self._forget_erased_games()
        with stores.changing() if self._file.is_behind else nullcontext():
            self._follow_other_copies()
            if self._file.is_behind:
                with suppress(FileError):  # people were told when they made the change
                    self._file.store(self.settings)

    def _forget_erased_games(self) -> None:
        """Another copy may have erased them, and the children's names must not stay on this one's pages."""
        if not (self.loop.game or unsaved.waiting()):
            self.loop.score.drop_erased()
            if not any(map(home.has_session, self._podium_games)):
                self._podium = []

    def _load_settings(self) -> None:
        try:
            settings = self._file.load()
        except NewerFormatError:
            raise
        except FileError as error:
            kept = self._file.set_aside()
            self._take_settings(Settings(clips="off"))  # the family may have switched them off
            if kept:
                with suppress(FileError), stores.changing():
                    self._file.store(self.settings)
            key = "error.settings" if kept else "error.not-stored"
            self.notice = self.messages.text(key, cause=error, kept=kept and kept.name)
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
                self._work(*self._jobs.get(timeout=0 if self.page else POLL if attended else IDLE_POLL))
            self._survive(partial(self._step, attended))
        self._survive(lambda: self.loop.tell(CutOff()))
        self._survive(self.preparing.stop)
        if self.film:
            self._survive(self.film.put_by)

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
        self._keep_up_with_the_disk()
        if self.film:
            self.film.use_box(self.settings.deck)
            self._adopt(self.film.hand_in())
        is_open = self.loop.evening.is_open
        self._switch_devices(watching=self._is_live or (attended and not is_open), speaking=attended or is_open)
        if self.page:
            self.page.step()
            self.loop.step()
            self._follow_roster()
        else:
            self.preparing.step(attended)
        self._publish()

    def _survive(self, work: Callable[[], None]) -> None:
        """A fault is shown, and the pages go on working."""
        try:
            work()
        except Exception as fault:
            self._recover(fault)
            self._closing.wait(0 if self.page else AFTER_FAULT)

    def _recover(self, fault: Exception) -> None:
        expected = isinstance(fault, InputError)
        cause = told(fault, self.messages) if expected else describe(fault)
        game, in_play = self.loop.game, self.loop.evening.in_play and self._is_live
        if game or not (expected or cause in (self.notice or "")):
            log.error("The host has met a fault.", exc_info=fault)
        self._show(cause if expected else self.messages.text("error.unexpected", cause=cause))
        try:
            self.loop.recover()
        except Exception:
            log.exception("The game could not be rebuilt.")
        if in_play and self.loop.game is not game:
            self._show(self.messages.text("error.rebuilt" if self.loop.game else "error.given-up", cause=cause))
            self._publish()

    def _show_fault(self, cause: str) -> None:
        self._show(self.messages.text("error.unexpected", cause=cause))

    def _show(self, notice: str) -> None:
        self.notice = notice
        self.view = self.view | {"notice": without_folders(notice, self.messages)}

    def _switch_devices(self, watching: bool, speaking: bool) -> None:
        settings, rig = self.settings, self.rig
        rig.mirrored = settings.mirrored
        rig.use_camera(settings.camera if watching else None)
        rig.use_microphone(microphone_for(settings.microphone) if watching else None)
        rig.use_speaker(speaker_for(settings.speaker, rig))
        if speaking:  # and it then stays, since a voice is slow to load
            rig.use_voice(game.table.referee.header.language if (game := self.loop.game) else settings.language)

    def _publish(self) -> None:
        game, page = self.loop.game, self.page
        failure, warning = (game.table.clips_failure, game.table.clips_warning) if game else (None, None)
        waiting = [each.path.stem for each in self.unsaved_logs()]
        shown = partial(without_folders, messages=self.messages)
        self.view = {
            "settings": self._shown_settings,
            "choices": self._choices,
            "revision": self.revision,
            "notice": self.notice and shown(self.notice),
            "clips": self.messages.text("table.no-clips", cause=shown(failure))
            if failure
            else warning and self.messages.text(warning),
            "unsaved": self.messages.text("error.unsaved") if waiting else None,
            "unsaved_games": waiting,
            "streams": {
                stream: asdict(status) | {"cause": status.cause and shown(status.cause)}
                for stream, status in self.rig.status.items()
            },
            "stations": {name: station.view() for name, station in self.rig.stations.items()},
            "level": 0 if game else round(self.rig.level**0.5, 1),
            "preparing": None if game else self.preparing.view(),
            "film": self.film and self.film.view(self.messages),
            "game": page and page.view(self.loop.evening),
            "score": list(self.loop.score.wins.items()),
            "podium": self._podium,
        }
