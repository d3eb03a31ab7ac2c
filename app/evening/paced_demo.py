"""The demo at the speed of a real game, stepped like a live one."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cocotaki.app.devices.rig import Rig, Shot
from cocotaki.app.evening.demo import FRAME_RATE, stage_game
from cocotaki.app.evening.live import POLL, Step
from cocotaki.app.evening.table import Table
from cocotaki.audio import RATE
from cocotaki.referee.records import Announced, Record

SAMPLES_A_FRAME = RATE // FRAME_RATE
WOODEN_TABLE = 3  # a seed


class PacedDemo:
    """On a slow computer the simulated players slow down, so the game is always the same."""

    def __init__(self, rig: Rig, language: str, show: Callable[[Record], None]) -> None:
        def show_and_say(record: Record) -> None:
            show(record)
            if isinstance(record, Announced):
                rig.say(record.text)

        setup, self._film = stage_game(seed=WOODEN_TABLE, lead_in=3)
        self.table = Table(replace(setup, header=replace(setup.header, language=language)), show_and_say)
        self._sound, self._played, self._due = self._film.sound(), 0, 0.0

    @property
    def now(self) -> float:
        return round(self._played / RATE, 3)

    def step(self) -> Step:
        at, wait = self.now, self._due - time.monotonic()
        halted = self.table.paused or self.table.over
        if halted or wait > POLL:
            time.sleep(POLL)
            self.table.tick(at, blind=halted)
            return Step(None, np.zeros(0, np.float32), at)
        time.sleep(max(0, wait))
        self._due = time.monotonic() + 1 / FRAME_RATE
        # The room goes on humming after the last card, so that corrections are still ruled on.
        start = self._played if self._played + SAMPLES_A_FRAME <= len(self._sound) else self._played % RATE
        samples, picture = self._sound[start : start + SAMPLES_A_FRAME], self._film.stage.frame(at)
        self._played += SAMPLES_A_FRAME
        self.table.hear(samples)
        self.table.see(at, picture)
        self.table.tick(at)
        return Step(Shot(at, picture), samples, at)

    def finish(self) -> None:
        self.table.finish(self.now)
