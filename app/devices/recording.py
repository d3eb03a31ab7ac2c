"""Pictures and sound from a video file, on the file's own clock."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from cocotaki.audio import RATE
from cocotaki.audio.channels import Downmix
from cocotaki.common.files import require_file
from cocotaki.common.media import open_media
from cocotaki.referee.errors import FileError
from cocotaki.vision import hdr
from cocotaki.vision.picture import AMPLE, Picture, Size

MAX_HOURS, MAX_SIDE = 6, 8192
# Pixels. A larger picture is scaled down as it is converted: its cards are read no better, and everything costs more.
USEFUL_SIDE = 1920
# Most frames are looked at only in small, and these are quicker to halve before they are converted.
PLANAR = ("yuv420p", "yuvj420p")
# Seconds. A longer hole in the sound track is filled with silence; a picture that ends earlier was cut short.
HOLE, EARLY_END = 0.1, 3.0
# FFmpeg shows photos, and even text files, as video.
NOT_VIDEO = ("image2", "_pipe", "tty")


@dataclass(frozen=True, slots=True)
class Frame:
    at: float
    picture: Callable[[], np.ndarray]  # converting costs as much as decoding, and most frames are skipped
    after_damage: bool = False  # frames before it may have been lost
    lazy: Picture | None = None  # the same, where a small copy can be had without the whole


class Recording:
    def __init__(self, path: Path, mirrored: bool = False, least_gap: float = 0) -> None:
        """A frame that comes within `least_gap` seconds of the one before may be left out."""
        self._path, self._mirrored, self._least_gap = path, mirrored, least_gap
        require_file(path)
        with self._open() as container:
            video, audio = self._streams(container)
            self.has_sound = audio is not None
            self.seconds = container.duration / av.time_base if container.duration else None
            self._picture_seconds = float(video.duration * video.time_base) if video.duration and video.time_base else 0
            if max(video.width, video.height) > MAX_SIDE:
                raise FileError(path, f"the picture is more than {MAX_SIDE} pixels wide or high")
        if (self.seconds or 0) > MAX_HOURS * 3600:
            raise FileError(path, f"the recording is longer than {MAX_HOURS} hours")
        self.damaged = False

    def __iter__(self) -> Iterator[Frame | np.ndarray]:
        """Frames and mono samples at RATE, in the file's order."""
        with self._open() as container:
            video, audio = self._streams(container)
            start, gap = (container.start_time or 0) / av.time_base, 1 / float(video.average_rate or 30)
            converter = _Converter(float(video.sample_aspect_ratio or 1), self._mirrored, video.codec_context.color_trc)
            track, latest = _Track(), -gap
            for frame in self._decode(container, [video, audio] if audio else [video], gap):
                at = None if frame.time is None or frame.time - start > MAX_HOURS * 3600 else frame.time - start
                if isinstance(frame, av.AudioFrame):
                    yield from track.samples(frame, at)
                    continue
                self.damaged |= frame.is_corrupt
                latest = latest + gap if at is None else max(latest, at, 0)
                picture = converter.picture(frame)
                yield Frame(latest, partial(getattr, picture, "full"), self.damaged, picture)
            if latest < 0:
                raise FileError(self._path, "no picture in this file can be decoded")
            self.damaged |= latest < self._picture_seconds - EARLY_END

    def _streams(self, container: av.container.InputContainer) -> tuple[av.VideoStream, av.AudioStream | None]:
        """The first that can be decoded. Phones add tracks that cannot, and music files carry a cover."""
        videos = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        if container.format.name.endswith(NOT_VIDEO) or not videos:
            raise FileError(self._path, "this file has no moving picture")
        if (video := next((stream for stream in videos if stream.codec_context), None)) is None:
            raise FileError(self._path, "the picture's format is unknown; save the video as H.264")
        return video, next((stream for stream in container.streams.audio if stream.codec_context), None)

    def _decode(
        self, container: av.container.InputContainer, streams: list[av.VideoStream | av.AudioStream], gap: float
    ) -> Iterator[av.VideoFrame | av.AudioFrame]:
        """A recording that is damaged or cut short is read as far as it goes."""
        video, thinning = streams[0], _Thinning(max(1, math.ceil(self._least_gap / gap)), gap)
        try:
            for packet in container.demux(*streams):
                if packet.stream is video and packet.pts is not None and packet.time_base:
                    is_spare = thinning.is_spare(float(packet.pts * packet.time_base))
                    video.codec_context.skip_frame = "NONREF" if is_spare else "DEFAULT"
                try:
                    yield from (f for f in packet.decode() if isinstance(f, av.VideoFrame | av.AudioFrame))
                except av.FFmpegError:
                    self.damaged = True
        except av.FFmpegError:
            self.damaged = True

    def _open(self) -> av.container.InputContainer:
        try:
            return open_media(str(self._path.resolve()))
        except av.FFmpegError as error:
            cause = "this is not a video, or it was cut short before its index was written"
            raise FileError(self._path, str(error.strerror) if isinstance(error, PermissionError) else cause) from error


class _Track:
    """Keeps the count of samples on the file's clock."""

    def __init__(self) -> None:
        self._count, self._form = 0, ("", "", 0)

    def samples(self, frame: av.AudioFrame, at: float | None) -> Iterator[np.ndarray]:
        channels = frame.layout.nb_channels
        if (form := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._form:
            self._form, self._resampler = form, av.AudioResampler("flt", rate=RATE)
            self._downmix = Downmix(RATE, channels)
        hole = 0 if at is None else round(at * RATE) - self._count
        silence = (np.zeros(min(RATE, hole - done), np.float32) for done in range(0, hole * (hole > HOLE * RATE), RATE))
        pieces = [
            self._downmix.mono(each.to_ndarray().reshape(-1, channels)) for each in self._resampler.resample(frame)
        ]
        # Sound that runs ahead of its timestamps would drift away from the picture.
        for samples in chain(silence, pieces if hole > -2 * HOLE * RATE else ()):
            self._count += len(samples)
            yield samples


class _Converter:
    """Gives frames upright, with square pixels and ordinary colours."""

    def __init__(self, stretch: float, mirrored: bool, transfer: int) -> None:
        self._stretch, self._mirrored, self._transfer = min(max(stretch, 0.5), 2), mirrored, transfer
        # One for each size, since setting one up costs more than using it.
        self._reformatters = defaultdict[tuple[str, Size], VideoReformatter](VideoReformatter)

    def picture(self, frame: av.VideoFrame) -> Picture:
        turns, scale = round(frame.rotation / 90), min(1, USEFUL_SIDE / max(frame.width, frame.height))
        width, height = round(frame.width * self._stretch * scale), round(frame.height * scale)

        def convert(source: av.VideoFrame, method: str, size: Size) -> np.ndarray:
            reformatter = self._reformatters[method, size]
            wide, high = size[::-1] if turns % 2 else size
            pixels = np.rot90(
                reformatter.reformat(source, wide, high, "bgr24", interpolation=method).to_ndarray(), turns
            )
            return hdr.ordinary(np.ascontiguousarray(pixels[:, ::-1] if self._mirrored else pixels), self._transfer)

        def reduced(least: Size) -> np.ndarray | None:
            if scale < 1 or hdr.is_hdr(self._transfer):
                return convert(frame, "POINT", (2 * least[0], 2 * least[1]))
            if frame.format.name not in PLANAR or size[0] / 2 < AMPLE * least[0]:
                return None
            if not halves:
                halves.append(convert(_halved(frame), "BILINEAR", (size[0] // 4 * 2, size[1] // 4 * 2)))
            return halves[0]

        size, halves = (height, width) if turns % 2 else (width, height), list[np.ndarray]()
        return Picture(size, partial(convert, frame, "BILINEAR", size), reduced)


def _halved(frame: av.VideoFrame) -> av.VideoFrame:
    """Plane by plane, which takes a tenth of the time of FFmpeg's scaling."""
    half = av.VideoFrame(frame.width // 4 * 2, frame.height // 4 * 2, frame.format.name)
    half.colorspace, half.color_range = frame.colorspace, frame.color_range
    for planes in zip(frame.planes, half.planes, strict=True):
        old, new = (
            np.frombuffer(memoryview(each), np.uint8).reshape(each.height, -1)[:, : each.width] for each in planes
        )
        cv2.resize(old, new.shape[::-1], new)
    return half


class _Thinning:
    """Tells the frames that nobody would look at, so that those on which no other depends need not be decoded."""

    def __init__(self, step: int, gap: float) -> None:
        """One frame in `step` is wanted, and they come `gap` seconds apart."""
        self._step, self._gap, self._earlier, self._latest = step, gap, 0.0, 0.0

    def is_spare(self, at: float) -> bool:
        """Ask in the file's order, in which a later frame comes before those that lead up to it."""
        if at >= self._latest:
            self._earlier, self._latest = self._latest, at
        span, place = (round((time - self._earlier) / self._gap) for time in (self._latest, at))
        return span % self._step == 0 and place % self._step != 0
