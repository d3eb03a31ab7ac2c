"""The referee's voice through the loudspeaker, without ever holding up the game."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.devices import Device
from cocotaki.audio.speech import Synthesiser, sentences_of
from cocotaki.referee.errors import DeviceError

_PAUSE = np.zeros(RATE // 8, np.float32)
_CACHED_SENTENCES = 512


class Speaker:
    """A context manager; leaving it cuts speech short, so `wait` first to hear the end.

    `on_start` is called on the speaker's thread with the monotonic time and the samples about to be played.
    `note` is for the parent: it says that the voice is the system's, or why something could not be spoken.
    """

    def __init__(self, voice_folder: Path, on_start: Callable[[float, Samples], None]) -> None:
        synthesiser = Synthesiser(voice_folder)
        self.note = synthesiser.note
        self._synthesise = lru_cache(_CACHED_SENTENCES)(synthesiser.synthesise)
        self._on_start = on_start
        self._to_say: queue.Queue[str] = queue.Queue()
        self._to_prepare: deque[str] = deque()
        self._closing = threading.Event()
        self._worker = threading.Thread(target=self._work, name="speaker", daemon=True)

    def __enter__(self) -> Self:
        self._device = Device("output", start=False)
        self._worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._worker.join()
        self._device.close()

    def say(self, text: str) -> None:
        self._to_say.put(text)

    def prepare(self, sentences: Iterable[str]) -> None:
        """Synthesise these whenever there is nothing to say, so that they start at once when needed."""
        self._to_prepare.extend(sentence for text in sentences for sentence in sentences_of(text))

    def wait(self) -> None:
        while self._to_say.unfinished_tasks and self._worker.is_alive():
            time.sleep(0.02)

    def _work(self) -> None:
        while not self._closing.is_set():
            try:
                self._take_turn()
            except (DeviceError, OSError) as error:
                self.note = f"The referee could not speak: {error}"

    def _take_turn(self) -> None:
        try:
            text = self._to_say.get(timeout=0 if self._to_prepare else 0.05)
        except queue.Empty:
            if self._to_prepare:
                self._synthesise(self._to_prepare.popleft())
            return
        try:
            if parts := [part for sentence in sentences_of(text) for part in (self._synthesise(sentence), _PAUSE)]:
                self._play(np.concatenate(parts))
        finally:
            self._to_say.task_done()

    def _play(self, samples: Samples) -> None:
        device = self._device
        frames = (resample(samples, RATE, device.rate).clip(-1, 1) * 32767).astype(np.int16)
        block = device.rate // 10
        device.stream.start_stream()
        self._on_start(time.monotonic(), samples)
        for start in range(0, len(frames), block):
            if self._closing.is_set():
                break
            device.stream.write(frames[start : start + block].repeat(device.channels).tobytes())
        # Stopping plays out the buffer, and a stream left running dry makes ALSA print underruns.
        device.stream.stop_stream()
