"""Runs a command with a simulated room in place of the sound card, and notes when things are shown and spoken.

The data folder holds the room's sound track, the time at which it began, and the notes. See `live`.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before numpy loads

import numpy as np

from cocotaki.app import cli
from cocotaki.app.cli import terminal
from cocotaki.app.storage import home
from cocotaki.audio import RATE
from cocotaki.audio.devices import portaudio

BLOCK = RATE // 25
ECHO_GAIN, ROOM_NOISE = 0.4, 0.002


def note(kind: str) -> None:
    with (home.folder() / "events.jsonl").open("a") as events:
        events.write(json.dumps([time.monotonic(), kind]) + "\n")


class RoomDevice:
    """Stands in for `Device` and its stream. The microphone hears the track, and whatever the speaker plays."""

    name, rate, channels = "simulated", RATE, 1
    _echo = bytearray()

    def __init__(self, *_: object, stream_callback: Callable[[bytes], object] | None = None, **__: object) -> None:
        self.stream, self._closed, self._plays_until = self, False, 0.0
        if stream_callback:
            threading.Thread(target=self._record, args=(stream_callback,), daemon=True).start()

    def start_stream(self) -> None:
        self._plays_until = 0

    def write(self, data: bytes) -> None:
        if not self._plays_until:
            note("voice")
            self._plays_until = time.monotonic()
        self._echo.extend(data)
        time.sleep(max(0, self._plays_until - time.monotonic()))
        self._plays_until += len(data) / 2 / RATE

    def stop_stream(self) -> None:
        time.sleep(max(0, self._plays_until - time.monotonic()))

    def close(self) -> None:
        self._closed = True

    def _record(self, deliver: Callable[[bytes], object]) -> None:
        track, began = np.load(home.folder() / "sound.npy", mmap_mode="r"), home.folder() / "began"
        rng, due, place = np.random.default_rng(0), time.monotonic(), None
        while not self._closed:
            if place is None and began.exists():
                place = max(0, round((due - float(began.read_text())) * RATE))
            due += BLOCK / RATE
            time.sleep(max(0, due - time.monotonic()))
            if place is not None and place + BLOCK <= len(track):
                block, place = track[place : place + BLOCK] * 32767, place + BLOCK
            else:
                block = rng.normal(0, ROOM_NOISE * 32767, BLOCK)
            echo = np.frombuffer(bytes(self._echo[: 2 * BLOCK]), np.int16)
            del self._echo[: 2 * len(echo)]
            block[: len(echo)] += ECHO_GAIN * echo
            deliver(block.clip(-32767, 32767).astype(np.int16).tobytes())


def main() -> None:
    speech_folder = Path(sys.argv.pop(1))
    stand_ins: list[tuple[Any, str, Any]] = [
        (portaudio, "Device", RoomDevice),
        (home, "speech_folder", lambda: speech_folder),
        (terminal, "tell", lambda messages, record: note(record.kind)),
    ]
    for module, name, stand_in in stand_ins:
        setattr(module, name, stand_in)
    cli.main()


if __name__ == "__main__":
    main()
