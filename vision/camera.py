"""A live camera or stream. It is read without pause and only the newest frame is kept, so none is ever stale."""

import sys
import threading
import time
from typing import Self

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from cocotaki.referee.errors import DeviceError

WIDTH, HEIGHT = 1280, 720
TIMEOUT_MS = 8000
RETRY = 1.0


def webcams() -> dict[str, int]:
    """This computer's webcams: each one's number by its name, which unlike the number survives a restart."""
    backend = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
    found: dict[str, int] = {}
    for camera in sorted(enumerate_cameras(backend), key=lambda camera: camera.index):
        found[f"{camera.name} ({camera.index})" if camera.name in found else camera.name] = camera.index
    return found


class Camera:
    """A context manager. `source` is a webcam's name or number, or a stream's URL."""

    def __init__(self, source: str) -> None:
        self._source = source if source.isdecimal() or "://" in source else str(webcams().get(source, source))
        self._newest: tuple[float, np.ndarray] | None = None
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        capture = self._open()
        if not capture.isOpened():
            advice = (
                "Is the address right?"
                if "://" in self._source
                else "Is it plugged in, allowed, and free of other programs?"
            )
            raise DeviceError(f"camera {self._source} cannot be opened. {advice}")
        self._reader = threading.Thread(target=self._read, args=(capture,), name="camera", daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._reader.join(TIMEOUT_MS / 1000)

    def take(self) -> tuple[float, np.ndarray] | None:
        """The newest frame with its monotonic time, if one has come since the last call."""
        with self._lock:
            newest, self._newest = self._newest, None
        return newest

    def _open(self) -> cv2.VideoCapture:
        if not self._source.isdecimal():
            limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
            return cv2.VideoCapture(self._source, cv2.CAP_FFMPEG, limits)
        # Windows' default back end can take half a minute to open a webcam.
        capture = cv2.VideoCapture(int(self._source), cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT)
        # Uncompressed, most USB webcams manage only 10 frames a second at this size.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        return capture

    def _read(self, capture: cv2.VideoCapture) -> None:
        while not self._closing.is_set():
            delivered, picture = capture.read()
            if delivered:
                with self._lock:
                    self._newest = time.monotonic(), picture
            else:
                capture.release()
                if not self._closing.wait(RETRY):
                    capture = self._open()
        capture.release()
