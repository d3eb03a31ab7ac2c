"""Where speech comes out."""

import threading
from collections.abc import Callable
from typing import Protocol

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.audio.devices.portaudio import Device

_CLOSING_SECONDS = 5.0


class Outlet(Protocol):
    """Its methods raise DeviceError or OSError when it cannot sound."""

    def open(self) -> object: ...

    def play(self, samples: Samples, beginning: Callable[[], None], cut_short: threading.Event) -> int:
        """Call `beginning` just before the first sound, and return after the last, with the count of samples played."""

    def release(self) -> None:
        """Close the device until there is something to say."""


class SoundCard:
    """The system's usual loudspeaker."""

    def __init__(self) -> None:
        self._device: Device | None = None
        self._lock = threading.RLock()

    def open(self) -> Device:
        with self._lock:
            self._device = self._device or Device("output", start=False)
            return self._device

    def play(self, samples: Samples, beginning: Callable[[], None], cut_short: threading.Event) -> int:
        with self._lock:
            device = self.open()
            frames = (resample(samples, RATE, device.rate).clip(-1, 1) * 32767).astype(np.int16)
            block = device.rate // 25
            device.stream.start_stream()
            beginning()
            written = 0
            while written < len(frames) and not cut_short.is_set():
                device.stream.write(frames[written : written + block].repeat(device.channels).tobytes())
                written += block
            # Stopping plays out the buffer, and a stream left running dry makes ALSA print underruns.
            device.stream.stop_stream()
            return len(samples) if written >= len(frames) else written * RATE // device.rate

    def release(self) -> None:
        """A driver that hangs must not hold up the caller."""
        if not self._lock.acquire(timeout=_CLOSING_SECONDS):
            return
        try:
            device, self._device = self._device, None
            if device:
                device.close()
        finally:
            self._lock.release()
