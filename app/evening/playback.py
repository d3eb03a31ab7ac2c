"""Referees a source that is not live, as fast as it can be read."""

from collections.abc import Iterable

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.table import HOLE, Table
from cocotaki.audio import RATE

# A sound track that lags the picture by this many seconds has ended.
SOUND_LAG = 30.0
# Sound is passed on in pieces of this many seconds, since each costs about the same whatever its length.
SOUND_BATCH = 0.15


def play_back(table: Table, source: Iterable[Frame | np.ndarray], has_sound: bool) -> None:
    now = heard = 0.0
    waiting: list[np.ndarray] = []

    def listen(least: float) -> None:
        if sum(map(len, waiting)) > least * RATE:
            table.hear(np.concatenate(waiting))
            waiting.clear()

    for item in source:
        if table.finished:
            break
        if not isinstance(item, Frame):
            waiting.append(item)
            heard += len(item) / RATE
            continue
        if item.after_damage and item.at - now > HOLE:
            table.miss(now, item.at)
        now = item.at
        listen(SOUND_BATCH)
        if not has_sound or now > heard + SOUND_LAG:
            listen(0)
            table.stop_hearing(heard)
        if table.watcher.wants(now):
            table.see(now, item.lazy or item.picture())
            table.tick(now)
    listen(0)
    table.stop_hearing(heard, cause_for_warning=False)
    table.finish(now)
