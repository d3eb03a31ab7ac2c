"""Referees a live game from a camera and a microphone, and speaks."""

import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress

import numpy as np

from cocotaki.app import home
from cocotaki.app.announcer import Line
from cocotaki.app.orders import parse_order
from cocotaki.app.table import Setup, Table
from cocotaki.audio import RATE
from cocotaki.audio.microphone import Microphone
from cocotaki.audio.speaker import Speaker
from cocotaki.referee.errors import DeviceError, InputError
from cocotaki.referee.records import Record
from cocotaki.vision.camera import Camera

# Seconds.
POLL, BLIND_AFTER = 0.02, 3.0


class LiveGame:
    """Devices run on threads of their own and only fill queues; all judging happens on the caller's thread."""

    def __init__(self, setup: Setup, show: Callable[[Record], None], warn: Callable[[str], None]) -> None:
        self._setup, self._show, self._warn = setup, show, warn
        self._speaker: Speaker | None = None
        self._microphone: Microphone | None = None
        self._unspoken: deque[Line] = deque()
        self._speech: queue.SimpleQueue[tuple[float, np.ndarray]] = queue.SimpleQueue()
        self._typed: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._seen_at, self._blind = 0.0, False

    def run(self, camera_source: str, microphone: str | None, aloud: bool) -> Table:
        """Referee until somebody wins, or until `quit` or Ctrl-C."""
        with ExitStack() as devices:
            camera = devices.enter_context(Camera(camera_source))
            if aloud:
                self._open_speaker(devices)
            table = Table(self._setup, self._show, self._speak if self._speaker else None)
            self._open_microphone(devices, microphone)
            self._began = self._microphone.started if self._microphone else time.monotonic()
            if self._microphone is None:
                table.stop_hearing(0)
            if self._speaker:
                self._speaker.prepare(table.messages.likely_sentences(self._setup.header.game.players))
            self._warn(table.messages.text("told.looking"))
            self._warn(table.messages.text("told.orders"))
            threading.Thread(target=_read_keyboard, args=(self._typed,), name="keyboard", daemon=True).start()
            with suppress(KeyboardInterrupt):
                while not table.over and self._obey(table):
                    self._listen(table)
                    self._watch(table, camera)
                    table.tick(self._now)
                if self._speaker and table.over:
                    self._speaker.wait()
            table.finish(self._now)
            self._note_speech(table)
        return table

    @property
    def _now(self) -> float:
        return round(time.monotonic() - self._began, 3)

    def _open_speaker(self, devices: ExitStack) -> None:
        try:
            speaker = Speaker(home.speech_folder(), lambda at, samples: self._speech.put((at, samples)))
            self._speaker = devices.enter_context(speaker)
        except DeviceError as error:
            self._warn(f"Fines will be written, not spoken: {error}")

    def _open_microphone(self, devices: ExitStack, name: str | None) -> None:
        try:
            self._microphone = devices.enter_context(Microphone(name))
        except DeviceError as error:
            if name is not None:
                raise
            self._warn(f"Only the cards will be judged: {error}")

    def _speak(self, line: Line) -> None:
        if self._speaker:
            self._unspoken.append(line)
            self._speaker.say(line.text)

    def _listen(self, table: Table) -> None:
        if self._microphone:
            samples = self._microphone.read(POLL)
            # The listener must know of the referee's voice before it gets the samples that hold it.
            self._note_speech(table)
            table.hear(samples)
        else:
            time.sleep(POLL)
            self._note_speech(table)

    def _note_speech(self, table: Table) -> None:
        while not self._speech.empty():
            started, samples = self._speech.get()
            table.listener.own_voice(started - self._began, samples)
            table.take(self._unspoken.popleft().announced(started - self._began, len(samples) / RATE))
        if self._speaker and self._speaker.note:
            self._warn(self._speaker.note)
            self._speaker.note = None

    def _watch(self, table: Table, camera: Camera) -> None:
        if frame := camera.take():
            self._seen_at, self._blind = max(0, frame[0] - self._began), False
            table.see(self._seen_at, frame[1])
        elif not self._blind and self._now - self._seen_at > BLIND_AFTER:
            self._blind = True
            table.say(Line(table.messages.text("spoken.no-picture")), self._now)

    def _obey(self, table: Table) -> bool:
        """Carry out what was typed. False means stop."""
        while not self._typed.empty():
            line = self._typed.get()
            if line.lower() == "quit":
                return False
            try:
                table.take(parse_order(line, table.referee, self._now))
                table.tick(self._now)
            except InputError as error:
                self._warn(
                    f"{error}. {table.messages.text('told.orders')}"
                    if line
                    else table.messages.standing(table.referee.standing)
                )
        return True


def _read_keyboard(typed: queue.SimpleQueue[str]) -> None:
    # The raw stream: a thread that holds the buffered one's lock makes Python abort on exit.
    with suppress(OSError, ValueError, AttributeError):
        for line in sys.stdin.buffer.raw:  # type: ignore[union-attr]
            typed.put(line.decode(errors="replace").strip())
