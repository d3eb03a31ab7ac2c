"""One connection to a webcam or a network stream. Whatever goes wrong with it is a DeviceError."""

import io
import sys
import threading
from collections.abc import Callable
from typing import Protocol

import av
import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras
from PIL import JpegImagePlugin

from cocotaki.common.media import open_media
from cocotaki.referee.errors import DeviceError

WIDTH, HEIGHT = 1280, 720
SCHEMES = ("http://", "https://", "rtsp://")
MOST_PIXELS = 50_000_000  # beyond any stream; a damaged header can ask for gigabytes
# Seconds.
OPEN_TIMEOUT, READ_TIMEOUT = 8.0, 4.0


class Capture(Protocol):
    def read(self) -> tuple[float, np.ndarray]:
        """Wait for a frame. Its time, and its picture in BGR at whatever size the camera gives."""

    def close(self) -> None: ...


def webcams() -> dict[str, int]:
    """This computer's webcams: each one's number by its name, which unlike the number survives a restart."""
    found: dict[str, int] = {}
    for camera in sorted(enumerate_cameras(_backend()), key=lambda camera: camera.index):
        found[f"{camera.name} ({camera.index})" if camera.name in found else camera.name] = camera.index
    return found


def name_at(source: str) -> str | None:
    """The name of the webcam that a number stands for just now. None for any other source."""
    if not _is_number(source):
        return None
    return next((name for name, number in webcams().items() if number == int(source)), None)


def open_capture(source: str, clock: Callable[[], float], exact: bool = False) -> Capture:
    """With `exact`, the source is a webcam's whole name, and one whose name merely holds it will not do."""
    return _Stream(source, clock) if "://" in source else _Webcam(source, _number_of(source, exact), clock)


def _is_number(source: str) -> bool:
    return source.isdecimal() and len(source) < 4


def _backend() -> int:
    # Windows' default back end can take half a minute to open a webcam.
    return {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


def _number_of(source: str, exact: bool) -> int:
    """Looked up at every connection, since a camera that is plugged in again can get another number."""
    if _is_number(source) and not exact:
        return int(source)
    known = webcams()
    if source in known:
        return known[source]
    if not exact and (matching := [name for name in known if source.casefold() in name.casefold()]):
        return known[min(matching, key=len)]
    choices = f"there are: {', '.join(map(repr, known))}" if known else "none was found: plug one in"
    raise DeviceError(f"no camera is called '{source}'; {choices}")


class _Webcam:
    def __init__(self, source: str, number: int, clock: Callable[[], float]) -> None:
        self._source, self._clock = source, clock
        self._capture = cv2.VideoCapture(number, _backend())
        if not self._capture.isOpened():
            raise DeviceError(
                f"camera {source} cannot be opened: plug it in, close other programs that use it, "
                "and allow this one in the system's privacy settings"
            )
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT)
        # Uncompressed, most USB webcams manage only 10 frames a second at this size.
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))

    def read(self) -> tuple[float, np.ndarray]:
        try:
            delivered, picture = self._capture.read()
        except cv2.error:  # a frame cut short by a pulled plug
            delivered = False
        if not delivered:
            raise DeviceError(f"camera {self._source} sends no picture: is it unplugged, or used by another program?")
        return self._clock(), picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)

    def close(self) -> None:
        self._capture.release()


class _Stream:
    """Drained by a thread that does as little as it can, so that no backlog builds up on a slow machine."""

    def __init__(self, url: str, clock: Callable[[], float]) -> None:
        self._url, self._clock = url, clock
        if not url.lower().startswith(SCHEMES):
            raise DeviceError(f"camera {url}: an address must begin with one of {', '.join(SCHEMES)}")
        # Left to itself, FFmpeg holds back the first seconds to measure the frame rate.
        options = {"fpsprobesize": "0", "analyzeduration": "100000", "rtsp_transport": "tcp"}
        try:
            container = open_media(url, options=options, timeout=(OPEN_TIMEOUT, READ_TIMEOUT))
        except (av.FFmpegError, OSError) as error:
            raise DeviceError(f"camera {url} cannot be opened ({error.strerror}): is the address right?") from error
        if not container.streams.video:
            container.close()
            raise DeviceError(f"camera {url} sends no picture: is the address right?")
        self._newest: tuple[float, bytes | av.VideoFrame] | None = None
        self._ended = False
        self._fault: Exception | None = None
        self._changed = threading.Condition()
        self._drainer = threading.Thread(target=self._drain, args=(container,), name="stream", daemon=True)
        self._drainer.start()

    def read(self) -> tuple[float, np.ndarray]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest is not None or self._ended)
                newest, self._newest = self._newest, None
            if newest is None:
                raise self._fault or DeviceError(
                    f"camera {self._url} has stopped: is its app open, and on the same network?"
                )
            at, frame = newest
            if not isinstance(frame, bytes):
                return at, frame.to_ndarray(format="bgr24")
            if (picture := from_jpeg(frame)) is not None:
                return at, picture

    def close(self) -> None:
        self._ended = True
        self._drainer.join(1)

    def _drain(self, container: av.container.InputContainer) -> None:
        stream = container.streams.video[0]
        try:
            for packet in container.demux(stream):
                if self._ended or not packet.size:
                    break
                for frame in [bytes(packet)] if stream.codec_context.name == "mjpeg" else _decoded(packet):
                    with self._changed:
                        self._newest = self._clock(), frame
                        self._changed.notify()
        except (av.FFmpegError, OSError):
            pass  # `read` reports it
        except Exception as fault:
            self._fault = fault  # `read` raises it, in the thread that is supervised
        finally:
            container.close()
            with self._changed:
                self._ended = True
                self._changed.notify()


def from_jpeg(data: bytes) -> np.ndarray | None:
    """None for a damaged frame, which is not worth the connection."""
    try:
        width, height = JpegImagePlugin.JpegImageFile(io.BytesIO(data)).size
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if width * height <= MOST_PIXELS else None
    except (SyntaxError, OSError, cv2.error):  # the first is Pillow's word for a bad header
        return None


def _decoded(packet: av.Packet) -> list[av.VideoFrame]:
    try:
        return [frame for frame in packet.decode() if isinstance(frame, av.VideoFrame)]
    except av.InvalidDataError:  # as when joining a stream between key frames
        return []
