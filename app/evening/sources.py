"""Where an evening's pictures and sound come from: live devices, or a film that is read as fast as it can be."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cocotaki.app.devices.awake import Awake
from cocotaki.app.devices.recording import Frame
from cocotaki.app.devices.rig import POLL, Rig, Spoken, Tap
from cocotaki.audio import RATE, Samples
from cocotaki.audio.tunes import Tune
from cocotaki.vision.picture import Picture
from cocotaki.vision.watcher import FRAME_GAP

# Seconds.
BLIND_AFTER = 3.0
SOUND_LAG = 30.0  # a sound track that lags the picture by this much has ended
INTERLEAVED = 1.0  # a file may hold the sound of a moment this far behind its picture
NO_SOUND = np.zeros(0, np.float32)

Voice = Callable[[str, bool], Future[Spoken]]  # the words, and whether they give way


@dataclass(frozen=True, slots=True)
class Beat:
    """All that is new, on the source's clock. The samples of successive beats join without a gap."""

    samples: Samples
    picture: Picture | None = None  # about 15 beats a second have one
    taken_at: float = 0.0
    may_have_skipped: bool = True  # if not, a long wait for this picture means that nothing changed
    lost: frozenset[str] = frozenset()  # devices
    sound_has_ended: bool = False


class Source(Protocol):
    @property
    def now(self) -> float: ...

    @property
    def position(self) -> float:
        """The time of the next sample, at which a game's clock can start."""

    @property
    def voice(self) -> Voice | None:
        """None if the microphone cannot hear the referee, whose lines then get their usual length."""

    def open(self, likely_lines: Iterable[str]) -> None:
        """A game begins."""

    def cue(self, tune: Tune) -> Future[Spoken] | None:
        """Sound it at once. None if the microphone cannot hear it."""

    def hush(self) -> None:
        """Drop the words that give way."""

    def read(self) -> Beat | None:
        """None at the end. It waits for a fiftieth of a second at most."""

    def close(self) -> None: ...


class Live:
    """However seldom it is read, only frames are skipped, never sound. The rig stays open."""

    _tap: Tap
    _awake: Awake

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.voice: Voice | None = rig.say
        self.position = self._shown_at = 0.0
        self._deaf = False

    @property
    def now(self) -> float:
        return self._rig.now

    def open(self, likely_lines: Iterable[str]) -> None:
        self._rig.prepare(list(likely_lines))
        self._tap, self._awake = self._rig.listen(), Awake()
        self.position, self._shown_at, self._deaf = self._tap.started, self.now, False

    def cue(self, tune: Tune) -> Future[Spoken]:
        return self._rig.cue(tune)

    def hush(self) -> None:
        self._rig.hush()

    def read(self) -> Beat:
        samples = self._tap.read(POLL)
        self.position += len(samples) / RATE
        shot = self._rig.frame(after=self._shown_at)
        shot = shot if shot and shot.at >= self._shown_at + FRAME_GAP else None
        self._shown_at = shot.at if shot else self._shown_at
        microphone = self._rig.status["microphone"].state
        self._deaf = microphone == "lost" or (self._deaf and microphone != "on")
        missing = {"camera": not shot and self.now > self._shown_at + BLIND_AFTER, "microphone": self._deaf}
        lost = frozenset(device for device, is_lost in missing.items() if is_lost)
        return Beat(samples, Picture.of(shot.picture) if shot else None, self._shown_at, lost=lost)

    def close(self) -> None:
        self._tap.close()
        self._awake.release()


class Recorded:
    """Each picture comes with the sound up to its own moment, as at a live table, whatever the file's order."""

    voice = None

    def __init__(self, items: Iterable[Frame | np.ndarray], has_sound: bool = True) -> None:
        self._items, self._has_sound = iter(items), has_sound
        self._frames: deque[Frame] = deque()
        self._waiting: deque[np.ndarray] = deque()
        self._read, self._passed_on, self._shown_at = 0, 0, -math.inf
        self.now = 0.0

    @property
    def position(self) -> float:
        return self._passed_on / RATE if self._has_sound else self.now

    def open(self, likely_lines: Iterable[str]) -> None:
        pass

    def cue(self, tune: Tune) -> None:
        pass

    def hush(self) -> None:
        pass

    def read(self) -> Beat | None:
        while not self._is_due() and (item := next(self._items, None)) is not None:
            if not isinstance(item, Frame):
                self._waiting.append(item)
                self._read += len(item)
            elif item.at - self._shown_at >= FRAME_GAP:
                self._shown_at = item.at
                self._frames.append(item)
        if not self._frames:
            return Beat(self._sound(self._read)) if self._waiting else None
        frame = self._frames.popleft()
        self.now = frame.at
        samples, picture = self._sound(round(frame.at * RATE)), frame.lazy or Picture.of(frame.picture())
        self._has_sound &= self.now <= self.position + SOUND_LAG
        return Beat(samples, picture, self.now, frame.after_damage, sound_has_ended=not self._has_sound)

    def close(self) -> None:
        pass

    def _is_due(self) -> bool:
        if not self._frames:
            return False
        at = self._frames[0].at
        return not self._has_sound or self._read >= round(at * RATE) or self._shown_at > at + INTERLEAVED

    def _sound(self, until: int) -> Samples:
        pieces = [NO_SOUND]
        while self._waiting and (wanted := until - self._passed_on) > 0:
            piece = self._waiting.popleft()
            if len(piece) > wanted:
                self._waiting.appendleft(piece[wanted:])
            pieces.append(piece[:wanted])
            self._passed_on += len(pieces[-1])
        return np.concatenate(pieces)
