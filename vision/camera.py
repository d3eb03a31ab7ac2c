"""A live camera that reconnects by itself. It is read without pause and only the newest frame is kept."""

import contextlib
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from cocotaki.common.supervision import Worker
from cocotaki.referee.errors import DeviceError
from cocotaki.vision import macos
from cocotaki.vision.capture import Capture, name_at, open_capture

# Seconds.
RETRY, LOST_AFTER = 1.0, 3.0
# A camera has shown sensor noise once this many frames in a row changed in this share of their pixels.
NOISY_FRAMES, NOISY_SHARE = 30, 0.25
BLANK_RANGE = 6


@dataclass(frozen=True, slots=True)
class Shot:
    at: float
    picture: np.ndarray  # BGR; shared between readers, so copy it before drawing on it


class Staleness:
    """Tells frames that show nothing of the present: a closed shutter, or a driver that repeats its last frame.

    Virtual cameras and compressed streams repeat a still scene exactly, so only a camera with noise can be frozen.
    """

    def __init__(self) -> None:
        self._sample = np.zeros(0)
        self._noisy = 0

    def fault(self, picture: np.ndarray) -> str | None:
        before, sample = self._sample, picture[::16, ::16].copy()
        self._sample = sample
        if np.ptp(sample, axis=(0, 1)).max() < BLANK_RANGE:
            return "shows a blank picture: open its shutter, and switch on a light"
        changed = (sample != before).any(axis=2).mean() if sample.shape == before.shape else 1
        if self._noisy >= NOISY_FRAMES:
            return None if changed else "has frozen: unplug it, and plug it in again"
        if changed:
            self._noisy = self._noisy + 1 if changed > NOISY_SHARE else 0
        return None


class Camera:
    """A context manager. `source` is a webcam's name or number, or a stream's URL. Entering it waits for nothing.

    A number is only a place in a list. Once it has opened, that webcam is held by its name, so that the laptop's own
    camera cannot move up into its place when it drops out.
    """

    def __init__(self, source: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.source, self._clock = source, clock
        self.newest: Shot | None = None
        self.awaits_permission = False  # the system is asking people, who may take their time
        self._name: str | None = None
        self._fault: str | None = None
        self._opened_at: float | None = None
        self._staleness = Staleness()
        self._closing = threading.Event()
        self._reader = Worker("camera", self._keep_reading, self._closing, self._fail)

    def __enter__(self) -> Self:
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.stop()

    @property
    def working(self) -> bool:
        return self.newest is not None and self._clock() - self.newest.at < LOST_AFTER

    @property
    def fault(self) -> str | None:
        """Why there is no picture. None while there is one, and while the camera is first being opened."""
        if self.working:
            return None
        silent = self.newest is not None or (self._opened_at is not None and self._clock() - self._opened_at > 10)
        fault = self._fault or (f"camera {self.source} sends no picture" if silent else None)
        return fault and re.sub(r"://[^/\s]*@", "://", fault)  # an address may hold a password

    def _fail(self, cause: str) -> None:
        self._fault = f"camera {self.source} has failed ({cause})"

    def _keep_reading(self) -> None:
        while "://" not in self.source and macos.awaits_permission():
            self.awaits_permission = True
            if self._closing.wait(RETRY):
                return
        self.awaits_permission = False
        while not self._closing.is_set():
            try:
                name = self._name or name_at(self.source)
                with contextlib.closing(open_capture(name or self.source, self._clock, exact=bool(name))) as capture:
                    self._name = name
                    self._read(capture)
            except (DeviceError, OSError) as error:  # the list of webcams can change while it is read
                self._fault = str(error)
            self._closing.wait(RETRY)

    def _read(self, capture: Capture) -> None:
        good_at = self._opened_at = self._clock()
        while not self._closing.is_set():
            at, picture = capture.read()
            if (fault := self._staleness.fault(picture)) is None:
                self.newest, self._fault, good_at = Shot(at, picture), None, at
            elif at - good_at > LOST_AFTER:  # webcams start with a few black frames
                raise DeviceError(f"camera {self.source} {fault}")
