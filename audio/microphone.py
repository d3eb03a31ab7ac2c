"""A live microphone as one unbroken stream that keeps in step with the monotonic clock."""

import contextlib
import queue
import time
from collections import deque
from typing import Self

import numpy as np
import soxr

from cocotaki.audio import RATE, Samples
from cocotaki.audio.devices import Device

# Sound that is this late has been lost, not delayed.
_STALL_SECONDS = 1.0
_SLACK_SECONDS = 0.1
_CONTINUE = 0  # pyaudio.paContinue


class Pacer:
    """Keeps the count of samples in step with the clock, through drift, overflows and a stalled device.

    It goes by arrival times, since many drivers give zero or nonsense for their own timestamps.
    """

    def __init__(self, started: float) -> None:
        self._started = started
        self._count = 0
        self._last_arrival = started
        self._lags: deque[tuple[float, float]] = deque()

    def pace(self, samples: Samples, arrived: float) -> Samples:
        self._last_arrival = arrived
        self._lags.append((arrived, self._lag(arrived) - len(samples) / RATE))
        # A late block is often followed by a burst that makes up for it, so only a lag that lasts is a loss.
        if arrived - self._lags[0][0] >= _STALL_SECONDS / 2:
            lasting = min(lag for _, lag in self._lags)
            self._lags.clear()
            if lasting > _SLACK_SECONDS:
                samples = np.pad(samples, (round(lasting * RATE), 0))
            elif lasting < -_SLACK_SECONDS and len(samples) > 1:
                # The device's clock runs fast. Playing one block 5% quicker loses nothing.
                places = np.linspace(0, len(samples) - 1, round(len(samples) * 0.95))
                samples = np.interp(places, np.arange(len(samples)), samples).astype(np.float32)
        self._count += len(samples)
        return samples

    def fill(self, now: float) -> Samples:
        """Silence in place of a device that has stopped, so that the listener can report it."""
        stalled = now - self._last_arrival > _STALL_SECONDS
        silence = np.zeros(max(0, round((self._lag(now) - _STALL_SECONDS) * RATE)) if stalled else 0, np.float32)
        if len(silence):
            self._count += len(silence)
            self._lags.clear()
        return silence

    def _lag(self, now: float) -> float:
        return now - self._started - self._count / RATE


class Microphone:
    """A context manager. `device` is part of a microphone's name; `started` is the monotonic time of sample 0."""

    def __init__(self, device: str | None = None) -> None:
        self._name = device
        self._blocks: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
        self.started = 0.0

    def __enter__(self) -> Self:
        self._device = Device("input", self._name, stream_callback=self._arrive)
        self.started = time.monotonic()
        self._resampler = soxr.ResampleStream(self._device.rate, RATE, 1)
        self._pacer = Pacer(self.started)
        return self

    def __exit__(self, *_: object) -> None:
        self._device.close()

    def _arrive(self, data: bytes, *_: object) -> tuple[None, int]:
        self._blocks.put((data, time.monotonic()))
        return None, _CONTINUE

    def read(self, timeout: float) -> Samples:
        """All that has arrived since the last call, after waiting up to `timeout` seconds for the first of it."""
        pieces = []
        with contextlib.suppress(queue.Empty):
            while True:
                data, arrived = self._blocks.get(timeout=0 if pieces else max(0, timeout))
                mono = np.frombuffer(data, np.int16).reshape(-1, self._device.channels).mean(axis=1, dtype=np.float32)
                pieces.append(self._pacer.pace(self._resampler.resample_chunk(mono / 32768), arrived))
        return np.concatenate(pieces) if pieces else self._pacer.fill(time.monotonic())
