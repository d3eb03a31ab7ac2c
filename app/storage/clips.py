"""A few seconds of picture and sound around each ruling, and a thumbnail of each card. See docs/pages.md."""

import io
import shutil
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from cocotaki.app.storage import home
from cocotaki.app.storage.clip_cap import CLIP, THUMBNAIL, Room, files_of, make_room, moment_name
from cocotaki.audio import RATE
from cocotaki.common.files import write_atomically
from cocotaki.common.supervision import log
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Record, Verdict, Windows
from cocotaki.referee.rulings import Reminder
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.deck import Deck

# Seconds.
FRAME_GAP, REMEMBERED, MARGIN = 0.08, 40.0, 0.5
PILE_SIZE, WHOLE_WIDTH = (480, 360), 640
AROUND_PILES = 0.45  # card heights
# Clips leave this many bytes of the disk free, so that the log can always be written.
RESERVE = 200_000_000
# The tag of a clip that holds the time of its first frame. MP4 keeps only tags with well-known names.
BEGINS = "comment"

Timed = list[tuple[float, np.ndarray]]  # frames or samples, each with its time


def stored(session: str) -> dict[str, Path]:
    """A game's clips and thumbnails, by file name."""
    return {path.name: path for path in files_of(home.clips_folder() / session)}


def films(session: str) -> dict[str, Path]:
    """A game's clips alone, by the names of their moments."""
    return {path.stem: path for path in stored(session).values() if path.suffix == CLIP}


def beginning(tags: Mapping[str, str], moment: float, windows: Windows) -> float:
    """When a clip begins on the game's clock. One without the tag began at the usual time, or with the game."""
    with suppress(KeyError, ValueError):
        return float(tags[BEGINS])
    return max(0, moment - windows.call_before - MARGIN)


def delete(session: str) -> None:
    folder = home.clips_folder() / session
    try:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    except OSError as error:
        raise FileError(folder, f"cannot be deleted: {error.strerror}") from error


class ClipRecorder:
    """Remembers the last seconds, and encodes on a thread of its own. No failure here reaches the game."""

    def __init__(
        self, session: str, deck: Deck, windows: Windows, whole_picture: bool, limit: int, keeps: bool = True
    ) -> None:
        """Unless it `keeps` clips, nothing reaches the disk, and the last seconds serve only for `replay`."""
        self._deck, self.keeps = deck, keeps
        self._folder, self._whole_picture, self._limit = home.clips_folder() / session, whole_picture, limit
        self._before, self._after = windows.call_before + MARGIN, windows.last_card_after + MARGIN
        self._frames: deque[tuple[float, np.ndarray]] = deque()
        self._sounds: deque[tuple[float, np.ndarray]] = deque()
        self._wanted: set[float] = set()
        self._cut: set[float] = set()
        self._view: np.ndarray | None = None
        self._encoder = ThreadPoolExecutor(1, "clips")
        self.failure: str | None = None  # why no more clips are kept
        self.room: Room = "ample"

    def note(self, record: Record) -> None:
        if isinstance(record, Verdict) and not isinstance(record.ruling, Reminder):
            self.want(record.at)

    def want(self, moment: float) -> None:
        """Keep a clip of it, whether or not anything is ruled about it."""
        if self.keeps and not self.failure and moment not in self._cut:
            self._wanted.add(moment)

    def keep_photo(self, moment: float, card: np.ndarray | None) -> None:
        """`card` is flattened, as the eyes read it."""
        if self.keeps and card is not None:
            self._in_background(self._keep_thumbnail, moment, card)

    def see(self, at: float, picture: np.ndarray, top: np.ndarray | None, draw: np.ndarray | None) -> None:
        """`top` and `draw` are the piles' corners."""
        due = not self._frames or at >= self._frames[-1][0] + FRAME_GAP
        if due and (frame := self._framed(picture, top, draw)) is not None:
            _remember(self._frames, at, jpeg(frame))
        self.cut_until(at)

    def hear(self, at: float, samples: np.ndarray) -> None:
        if len(samples):
            _remember(self._sounds, at, samples)

    def cut_until(self, now: float) -> None:
        """Encode every clip whose last second has passed."""
        for moment in sorted(moment for moment in self._wanted if moment + self._after + MARGIN <= now):
            self._wanted.remove(moment)
            self._cut.add(moment)
            if len(frames := self._frames_around(moment)) > 1:
                self._in_background(self._encode, moment, frames, list(self._sounds))

    def replay(self, moment: float) -> Future[bytes | None]:
        """The clip of a moment without waiting for its end: the kept one, or else what is still remembered."""
        return self._encoder.submit(self._replay, moment, self._frames_around(moment), list(self._sounds))

    def written(self) -> Future[None]:
        """Done when every clip that has been cut is on the disk."""
        return self._encoder.submit(lambda: None)

    def close(self) -> None:
        self.cut_until(np.inf)
        self._encoder.shutdown()

    def _in_background(self, work: Callable[..., None], *arguments: object) -> None:
        def guarded() -> None:
            try:
                work(*arguments)
            except Exception as fault:  # a future would swallow it
                log.exception("A clip could not be made.")
                self.failure = str(fault) or type(fault).__name__

        self._encoder.submit(guarded)

    def _frames_around(self, moment: float) -> Timed:
        return [(at, frame) for at, frame in self._frames if moment - self._before <= at <= moment + self._after]

    def _replay(self, moment: float, frames: Timed, sounds: Timed) -> bytes | None:
        with suppress(OSError):
            return (self._folder / (moment_name(moment) + CLIP)).read_bytes()
        with suppress(av.FFmpegError, ValueError):
            return encoded(frames, _track(sounds, frames[0][0], frames[-1][0])) if len(frames) > 1 else None
        return None

    def _framed(self, picture: np.ndarray, top: np.ndarray | None, draw: np.ndarray | None) -> np.ndarray | None:
        if self._whole_picture:
            height = round(WHOLE_WIDTH * len(picture) / picture.shape[1] / 2) * 2
            return cv2.resize(picture, (WHOLE_WIDTH, height), interpolation=cv2.INTER_LINEAR)
        if top is None:
            return None
        corners = top if draw is None else np.vstack([top, draw])
        shown = None if self._view is None else cv2.transform(corners[None], self._view)[0]
        # The view stands still until a pile leaves it, or every card would make the clip jump.
        if shown is None or (shown < 0).any() or (shown > PILE_SIZE).any():
            low, high = corners.min(0), corners.max(0)
            zoom = (PILE_SIZE / (high - low + 2 * AROUND_PILES * quads.height(top))).min()
            self._view = np.column_stack([np.eye(2) * zoom, np.array(PILE_SIZE) / 2 - zoom * (low + high) / 2])
        return cv2.warpAffine(picture, self._view, PILE_SIZE)

    def _keep_thumbnail(self, moment: float, card: np.ndarray) -> None:
        """Cards land either way up; the taught face tells which is right."""
        matches = self._deck.matches(cv2.resize(card, flat.SIZE, interpolation=cv2.INTER_AREA))
        is_upright = all(match.outline[0, 1] < match.outline[2, 1] for match in matches[:1])
        upright = card if is_upright else cv2.rotate(card, cv2.ROTATE_180)
        self._keep(moment_name(moment) + THUMBNAIL, jpeg(upright).tobytes())

    def _encode(self, moment: float, frames: Timed, sounds: Timed) -> None:
        self._keep(moment_name(moment) + CLIP, encoded(frames, _track(sounds, frames[0][0], frames[-1][0])))

    def _keep(self, name: str, data: bytes) -> None:
        if self.failure:
            return
        try:
            if shutil.disk_usage(home.folder()).free < RESERVE + len(data):
                raise FileError(home.clips_folder(), "the disk is almost full")
            if name.endswith(CLIP):
                self.room = make_room(len(data), self._limit)
            if self.room != "full":
                write_atomically(self._folder / name, data)
        except (FileError, OSError) as error:
            self.failure = str(error)


def _remember(ring: deque[tuple[float, np.ndarray]], at: float, item: np.ndarray) -> None:
    ring.append((at, item))
    while ring[0][0] < at - REMEMBERED:
        ring.popleft()


def jpeg(picture: np.ndarray) -> np.ndarray:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]


def _track(sounds: Timed, start: float, end: float) -> np.ndarray:
    """The sound between two times, with silence where there was none."""
    track = np.zeros(round((end - start) * RATE), np.float32)
    for at, samples in sounds:
        offset = round((at - start) * RATE)
        part = samples[max(0, -offset) : max(0, len(track) - offset)]
        track[max(0, offset) :][: len(part)] = part
    return track


def encoded(frames: Timed, track: np.ndarray) -> bytes:
    """H.264 and AAC, the one pair that every phone plays."""
    buffer, millisecond = io.BytesIO(), Fraction(1, 1000)
    with av.open(buffer, "w", format="mp4") as container:
        container.metadata[BEGINS] = f"{frames[0][0]:.3f}"
        video = container.add_stream("libx264", rate=12, options={"preset": "ultrafast", "crf": "28", "threads": "1"})
        assert isinstance(video, av.VideoStream)
        video.codec_context.height, video.codec_context.width = cv2.imdecode(frames[0][1], cv2.IMREAD_COLOR).shape[:2]
        video.codec_context.pix_fmt, video.codec_context.time_base = "yuv420p", millisecond
        audio = container.add_stream("aac", rate=RATE, layout="mono", bit_rate=32_000)
        assert isinstance(audio, av.AudioStream)
        for at, picture in frames:
            frame = av.VideoFrame.from_ndarray(cv2.imdecode(picture, cv2.IMREAD_COLOR), format="bgr24")
            frame.pts, frame.time_base = round((at - frames[0][0]) * 1000), millisecond
            container.mux(video.encode(frame))
        sound = av.AudioFrame.from_ndarray(track[None], format="fltp", layout="mono")
        sound.pts, sound.sample_rate = 0, RATE
        container.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])
    return buffer.getvalue()
