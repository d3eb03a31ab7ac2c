"""A live microphone as one unbroken stream that keeps in step with the clock."""

import contextlib
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Self

import numpy as np
import soxr

from cocotaki.audio import RATE, Samples
from cocotaki.audio.channels import Downmix
from cocotaki.audio.devices.portaudio import Device
from cocotaki.common.supervision import Worker
from cocotaki.referee.errors import DeviceError

USUAL = ""

# Sound that is this late has been lost, not delayed.
_STALL_SECONDS = 1.0
_SLACK_SECONDS = 0.1
_AHEAD_SECONDS = 0.3
_WATCH_SECONDS, _LOST_SECONDS, _RETRY_SECONDS = 0.1, 3.0, 2.0
_CONTINUE = 0  # pyaudio.paContinue

_Converter = Callable[[bytes], Samples]


class Pacer:
    """Keeps the count of samples in step with the clock, through drift, overflows and a stalled device.

    It goes by arrival times, since many drivers give zero or nonsense for their own timestamps.
    """

    def __init__(self, started: float) -> None:
        self._started = started
        self._count = 0
        self._last_arrival = -math.inf
        self._lags: deque[tuple[float, float]] = deque()

    def pace(self, samples: Samples, arrived: float) -> Samples:
        lag, gap = self._lag(arrived) - len(samples) / RATE, arrived - self._last_arrival
        self._last_arrival = arrived
        if gap > 2 * _STALL_SECONDS:
            # The first sound after a break must not be dated before it.
            self._lags.clear()
            samples = np.pad(samples, (max(0, round(lag * RATE)), 0))
            self._count += len(samples)
            return samples
        if lag < -_AHEAD_SECONDS:
            return samples[:0]  # a backlog from a break that has already been passed on as silence
        self._lags.append((arrived, lag))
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

    def fill(self, now: float, patience: float = _STALL_SECONDS) -> Samples:
        """Silence in place of a device that has stopped, so that the listener can report it."""
        stalled = now - self._last_arrival > patience
        silence = np.zeros(max(0, round((self._lag(now) - patience) * RATE)) if stalled else 0, np.float32)
        if len(silence):
            self._count += len(silence)
            self._lags.clear()
        return silence

    def _lag(self, now: float) -> float:
        return now - self._started - self._count / RATE


class Microphone:
    """A context manager that reconnects by itself, and gives silence for as long as it has no device.

    `device` is part of a microphone's name, USUAL for the system's choice, or None for no microphone; it may be
    changed at any time. `started` is the time of sample 0. `before_retry` must close every other sound device,
    since PortAudio finds one that was plugged in only when it starts afresh.
    """

    def __init__(
        self,
        device: str | None = USUAL,
        clock: Callable[[], float] = time.monotonic,
        before_retry: Callable[[], None] = lambda: None,
    ) -> None:
        self.device, self._clock, self._before_retry = device, clock, before_retry
        self.started = self._arrived = 0.0
        self._connected: str | None = None
        self._failed: tuple[str, str] | None = None
        self._blocks: queue.SimpleQueue[tuple[_Converter, bytes, float]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._keeper = Worker("microphone", self._keep_open, self._closing, self.fail)

    def __enter__(self) -> Self:
        self.started = self._clock()
        self._pacer = Pacer(self.started)
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._keeper.stop()

    @property
    def working(self) -> bool:
        return self.device is not None and self._connected == self.device

    @property
    def fault(self) -> str | None:
        """Why the device gives nothing. None while it works, and while it is first being opened."""
        failed = self._failed
        return failed[1] if failed and failed[0] == self.device and not self.working else None

    def fail(self, cause: str) -> None:
        """Count the device as lost until its next sound, since something went wrong with it or with its samples."""
        if (name := self.device) is not None:
            self._connected, self._failed = None, (name, f"the microphone has failed ({cause})")

    def read(self, timeout: float) -> Samples:
        """All that has arrived since the last call, after waiting up to `timeout` seconds for the first of it."""
        pieces: list[Samples] = []
        with contextlib.suppress(queue.Empty):
            while True:
                convert, data, arrived = self._blocks.get(timeout=0 if pieces else max(0, timeout))
                pieces.append(self._pacer.pace(convert(data), arrived))
        if pieces:
            return np.concatenate(pieces)
        return self._pacer.fill(self._clock(), _STALL_SECONDS if self.working else _SLACK_SECONDS)

    def _keep_open(self) -> None:
        while not self._closing.is_set():
            if (name := self.device) is None:
                self._closing.wait(_WATCH_SECONDS)
                continue
            try:
                self._stream(name)
            except DeviceError as error:
                self._failed = name, str(error)
                if not self._closing.wait(_RETRY_SECONDS):
                    self._before_retry()

    def _stream(self, name: str) -> None:
        convert: _Converter | None = None

        def arrive(data: bytes, *_: object) -> tuple[None, int]:
            if convert:
                self._arrived, self._connected, self._failed = self._clock(), name, None
                self._blocks.put((convert, data, self._arrived))
            return None, _CONTINUE

        device = Device("input", name or None, stream_callback=arrive)
        try:
            convert = _converter(device.rate, device.channels)
            # Counted in turns of this loop, since a process that was held up has not lost its microphone.
            missed, seen = 0, self._arrived
            while self.device == name and not self._closing.wait(_WATCH_SECONDS):
                missed, seen = (missed + 1 if seen == self._arrived else 0), self._arrived
                if missed * _WATCH_SECONDS > _LOST_SECONDS:
                    raise DeviceError(f"the microphone '{device.name}' has stopped: is it unplugged?")
        finally:
            convert = self._connected = None
            device.close()


def _converter(rate: int, channels: int) -> _Converter:
    resampler, downmix = soxr.ResampleStream(rate, RATE, 1), Downmix(rate, channels)
    return lambda data: resampler.resample_chunk(
        downmix.mono(np.frombuffer(data, np.int16).reshape(-1, channels).astype(np.float32) / 32768)
    )
