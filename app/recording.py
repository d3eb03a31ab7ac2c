"""Pictures and sound from a video file, on the file's own clock."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
import numpy as np

from cocotaki.audio import RATE
from cocotaki.referee.errors import FileError

# A hole of more than this many seconds in the sound track is filled with silence.
HOLE = 0.1


@dataclass(frozen=True, slots=True)
class Frame:
    at: float
    picture: Callable[[], np.ndarray]  # converting costs as much as decoding, and most frames are skipped


class Recording:
    def __init__(self, path: Path, mirrored: bool = False) -> None:
        self._path, self._mirrored = path, mirrored
        if not path.is_file():
            raise FileError(path, "there is no such file")
        with self._open() as container:
            if not container.streams.video:
                raise FileError(path, "this file has no picture")
            self.has_sound = bool(container.streams.audio)
            self.seconds = container.duration / av.time_base if container.duration else None
        self.damaged = False

    def __iter__(self) -> Iterator[Frame | np.ndarray]:
        """Frames and mono samples at RATE, in the file's order."""
        with self._open() as container:
            start = (container.start_time or 0) / av.time_base
            rate = float(container.streams.video[0].average_rate or 30)
            resampler = av.AudioResampler("flt", "mono", RATE)
            latest, sounded = -1 / rate, 0
            for frame in self._decode(container):
                if isinstance(frame, av.VideoFrame):
                    latest = latest + 1 / rate if frame.time is None else max(latest, frame.time - start)
                    yield Frame(latest, partial(_upright, frame, self._mirrored))
                    continue
                hole = 0 if frame.time is None else round((frame.time - start) * RATE) - sounded
                pieces = [np.zeros(hole, np.float32)] if HOLE * RATE < hole < 3600 * RATE else []
                for samples in pieces + [piece.to_ndarray()[0] for piece in resampler.resample(frame)]:
                    sounded += len(samples)
                    yield samples
            if latest < 0:
                raise FileError(self._path, "no picture in this file can be decoded")

    def _decode(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame | av.AudioFrame]:
        """A recording that is damaged or cut short is read as far as it goes."""
        try:
            for packet in container.demux(container.streams.video[0], *container.streams.audio[:1]):
                try:
                    yield from (f for f in packet.decode() if isinstance(f, av.VideoFrame | av.AudioFrame))
                except av.InvalidDataError:
                    self.damaged = True
        except av.FFmpegError:
            self.damaged = True

    def _open(self) -> av.container.InputContainer:
        try:
            return av.open(str(self._path.resolve()), metadata_errors="ignore")
        except av.FFmpegError as error:
            raise FileError(self._path, f"this is not a video that can be read ({error.strerror})") from error


def _upright(frame: av.VideoFrame, mirrored: bool) -> np.ndarray:
    picture = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
    return np.ascontiguousarray(picture[:, ::-1] if mirrored else picture)
