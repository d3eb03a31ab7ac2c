"""Finds the passages of a stream that stand out from the room's own noise.

Energy decides, not a speech detector: those miss a third of all animal imitations.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples

# Hearing works in frames of 40 ms.
FRAME = 640
FRAME_SECONDS = FRAME / RATE

LOUD_DB = 4.5  # above the floor
AUDIBLE_DB = LOUD_DB / 2  # a softer frame is no part of an utterance
ONSET_DB = 7.0  # a softer sound is not named
_FAINT_FRAMES = 4  # such a sound must be audible for this long on end, which steady noise never is
# The level of a call's syllable at which half of all calls go unnamed. `bench hearing` measures it.
_NAMING_LIMIT_DB, _SYLLABLE_FRAMES = 5.9, 3
_CLIP_PEAK_DB = 16.0
_PAUSE_FRAMES = 13  # ends a passage; "Hello... Your Majesty" pauses for less
# A short sound may be over once it has stayed this far below its peak for this many frames. Its echo lasts longer.
_FALLEN_DB, _SHORT_PAUSE_FRAMES = 20.0, 9
_SHORT_FRAMES = 60
_ECHO_FALL_DB = 2.0  # a frame, even in a bare room
_MARGIN_FRAMES = 4
MAX_FRAMES = 110
# A sound that goes on is looked into this often, once it is this long. Some of what was told stays as context.
_LOOK_EVERY, _LOOK_FROM, _CONTEXT_FRAMES = 12, 48, 12
_FLOOR_FRAMES = 200
_FIRST_FLOOR_FRAMES = 25
_REVIVAL_FRAMES = 50
_BAND_EDGES = (np.array([125, 400, 800, 1400, 2400, 4000, 7000]) * FRAME // RATE).astype(int)
_WINDOW = np.hanning(FRAME) / np.sqrt(FRAME * np.sum(np.hanning(FRAME) ** 2) / 2)
_LOWEST_FLOOR = 1e-9
# One step of 16-bit sound. The quietest room is louder, even after compression.
_DEAD_RMS = 3e-5


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of sound with a quiet margin. `levels` holds each frame's decibels above the floor."""

    start: int  # frames
    samples: Samples
    levels: NDArray[np.float32]
    told: int = 0  # this many of its first frames have been reported already

    def is_same(self, other: "Passage") -> bool:
        return (self.start, self.told) == (other.start, other.told) and np.array_equal(self.samples, other.samples)


def seconds(frames: int) -> float:
    return int(frames) * FRAME / RATE


def frames_of(samples: Samples) -> Samples:
    return np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME)


def is_dead(frame: Samples) -> bool:
    return bool(frame.std() < _DEAD_RMS)


def _bands(frames: Samples) -> NDArray:
    return np.add.reduceat(np.abs(np.fft.rfft(frames * _WINDOW)) ** 2, _BAND_EDGES, axis=-1)[..., :-1]


def _floor_of(bands: NDArray) -> NDArray:
    # A band of steady noise averages about 1.4 times its 15th percentile.
    return np.maximum(1.4 * np.percentile(bands, 15, axis=0), _LOWEST_FLOOR)


def _level(bands: NDArray, floor: NDArray) -> NDArray:
    return 10 * np.log10((bands / floor).mean(axis=-1) + 1e-3)


def margin_of(levels: NDArray) -> float:
    """As `Heard.margin`, from the levels of an utterance's frames. The room's own share of them does not count."""
    held, limit = np.sort(levels)[-_SYLLABLE_FRAMES:].min(), _NAMING_LIMIT_DB
    return round(float(10 * np.log10(max(10 ** (held / 10) - 1, 0.1) / (10 ** (limit / 10) - 1))), 1)


def passages_of(samples: Samples) -> list[Passage]:
    """The passages of a whole clip, which may be cut so close that it has no quiet part to take a floor from."""
    frames = frames_of(samples)
    bands = _bands(frames)
    alive = frames.std(axis=1) >= _DEAD_RMS
    if not alive.any():
        return []
    levels = _level(bands, _floor_of(bands[alive]))
    if levels.max() < LOUD_DB:
        return []
    levels += max(0, _CLIP_PEAK_DB - levels.max())
    cutter = _Cutter()
    found = [cutter.push(frame, level) for frame, level in zip(frames, levels, strict=True)]
    return [passage for passage in [*found, cutter.flush()] if passage]


class Gate:
    """Takes a stream frame by frame. The floor of each band follows the quietest part of the last eight seconds."""

    def __init__(self) -> None:
        self._cutter = _Cutter()
        self._history: deque[NDArray] = deque(maxlen=_FLOOR_FRAMES)
        self._floor = np.full(len(_BAND_EDGES) - 1, _LOWEST_FLOOR)
        self._waiting: list[tuple[Samples, NDArray]] = []
        self._count = 0
        self._revives_at = 0

    @property
    def settled(self) -> float:
        """No utterance still to come starts before this time."""
        return self._cutter.settled

    @property
    def pausing(self) -> Passage | None:
        """What `flush` would give, at the one frame at which a short sound may first be over."""
        return self._cutter.pausing

    @property
    def running(self) -> Passage | None:
        """Every half second, all that there is so far of a long sound. A tune or a television never pauses."""
        return self._cutter.running

    def mark_told(self, until: float) -> None:
        """The `running` passage has been reported up to this time."""
        self._cutter.mark_told(round(until / FRAME_SECONDS))

    def push(self, frame: Samples, is_room: bool = True) -> list[Passage]:
        """A frame from which an echo was taken no longer `is_room` as it sounds, and leaves the floor as it is."""
        bands = _bands(frame)
        self._waiting.append((frame, bands))
        if not is_room:
            return self._release()
        self._count += 1
        self._history.append(bands)
        if is_dead(frame):
            self._revives_at = self._count + _REVIVAL_FRAMES
        elif self._count == self._revives_at:
            # The microphone is back for good, so forget the silence, which no room could match.
            self._history = deque(list(self._history)[-_REVIVAL_FRAMES:], _FLOOR_FRAMES)
        # The stream may open with a call, so its first second waits for a floor.
        return self._release() if self._count >= _FIRST_FLOOR_FRAMES else []

    def skip(self) -> list[Passage]:
        """Let a frame go by unheard, and leave the floor as it is."""
        passages = self.flush()
        self._cutter.push(np.zeros(FRAME, np.float32), 0)
        return passages

    def flush(self) -> list[Passage]:
        return [passage for passage in [*self._release(), self._cutter.flush()] if passage]

    def _release(self) -> list[Passage]:
        if self._history and self._waiting and (self._count % 5 == 0 or len(self._waiting) > 1):
            self._floor = _floor_of(np.array(self._history))
        found = [self._cutter.push(frame, float(_level(bands, self._floor))) for frame, bands in self._waiting]
        self._waiting.clear()
        return [passage for passage in found if passage]


def _faint(levels: list[float]) -> list[int]:
    """The frames at which a sound has been audible for long enough to be more than the room."""
    ends = range(_FAINT_FRAMES - 1, len(levels))
    return [end for end in ends if min(levels[end + 1 - _FAINT_FRAMES : end + 1]) > AUDIBLE_DB]


class _Cutter:
    """Groups frames into passages by their levels."""

    def __init__(self) -> None:
        self._start = 0
        self._frames: list[Samples] = []
        self._levels: list[float] = []
        self.pausing: Passage | None = None
        self._paused_after, self._told = -1, 0
        self._echo = 0.0  # the most that can be left of a passage that was ended early

    @property
    def settled(self) -> float:
        audible = (index for index, level in enumerate(self._levels, self._start) if level > AUDIBLE_DB)
        return seconds(next((index for index in audible if index >= self._told), self._start + len(self._levels)))

    @property
    def running(self) -> Passage | None:
        is_long = len(self._frames) >= _LOOK_FROM or self._told > self._start
        is_due = is_long and (self._start + len(self._frames)) % _LOOK_EVERY == 0
        return self._passage(len(self._frames)) if is_due else None

    def mark_told(self, frame: int) -> None:
        self._told = max(self._told, frame)
        self._drop(max(0, self._told - _CONTEXT_FRAMES - self._start))

    def push(self, frame: Samples, level: float) -> Passage | None:
        self._frames.append(frame)
        self._echo -= _ECHO_FALL_DB
        self._levels.append(level if level > self._echo else min(level, 0))
        loud, self.pausing = self._loud(), None
        if not loud:
            self._drop(max(0, len(self._frames) - _MARGIN_FRAMES))
        elif len(self._frames) - loud[-1] > _PAUSE_FRAMES:
            return self.flush()
        elif len(self._frames) >= MAX_FRAMES:
            # Talk that goes on is cut in its deepest lull, to keep both the delay and the encoder's work bounded.
            lulls = np.convolve(self._levels, np.ones(5), "same")[MAX_FRAMES // 2 : -_PAUSE_FRAMES]
            return self._take(MAX_FRAMES // 2 + int(lulls.argmin()))
        elif len(self._frames) <= _SHORT_FRAMES:
            self._note_pause()
        return None

    def flush(self) -> Passage | None:
        if self.pausing:
            self.pausing, self._echo = None, self._levels[-1] + 2 * _ECHO_FALL_DB
        return self._take(self._end()) if self._loud() else None

    def _note_pause(self) -> None:
        levels = np.array(self._levels)
        last = max(index for index in self._loud() if levels[index] > levels.max() - _FALLEN_DB)
        # A new sound may be beginning, unless the room is quiet or the echo is still dying.
        is_dying = levels[-1] <= LOUD_DB or levels[-1] < levels[last + 1 : -1].min(initial=np.inf)
        if len(levels) - last > _SHORT_PAUSE_FRAMES and is_dying and self._start + last != self._paused_after:
            self._paused_after, self.pausing = self._start + last, self._passage(self._end())

    def _end(self) -> int:
        return min(self._loud()[-1] + 1 + _MARGIN_FRAMES, len(self._frames))

    def _loud(self) -> list[int]:
        loud = [index for index, level in enumerate(self._levels) if level > LOUD_DB]
        return loud if max(self._levels, default=0) > ONSET_DB else sorted({*loud, *_faint(self._levels)})

    def _passage(self, count: int) -> Passage | None:
        levels = np.array(self._levels[:count], np.float32)
        stands_out = levels.max() > ONSET_DB or _faint(self._levels[:count])
        told = max(0, self._told - self._start)
        return Passage(self._start, np.concatenate(self._frames[:count]), levels, told) if stands_out else None

    def _take(self, count: int) -> Passage | None:
        passage = self._passage(count)
        self._drop(count)
        return passage

    def _drop(self, count: int) -> None:
        self._start += count
        del self._frames[:count], self._levels[:count]
