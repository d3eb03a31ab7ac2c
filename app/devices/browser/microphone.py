"""The sound that a browser sends, as one unbroken stream in which each sample lies where it was captured."""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import soxr

from cocotaki.app.devices.browser.camera import OPENING
from cocotaki.audio import RATE, Samples
from cocotaki.audio.channels import Downmix

# Seconds.
LOST_AFTER = 3.0
PATIENCE = 10.0  # the browser keeps what it cannot send, and rulings wait this long for it
IN_TRANSIT = 0.5  # silence stays this far behind the clock, or it would take the place of the first sound to return
# A stamp that is off by less than the first is noise, up to the second it is drift, and beyond that sound was lost.
SLACK, BREAK = 0.05, 0.25
STRETCH = 0.02  # of a block's length, to make up for drift


@dataclass(frozen=True, slots=True)
class Block:
    first: int  # how many samples the browser captured before these; it sends again what was not acknowledged
    until: float  # when the last one was captured
    rate: int
    samples: np.ndarray  # 16 bits, a column for each channel


class _Converter:
    def __init__(self, block: Block) -> None:
        self.form, self._count = (block.rate, block.samples.shape[1]), block.first
        self._downmix, self._resampler = Downmix(*self.form), soxr.ResampleStream(block.rate, RATE, 1)

    def convert(self, block: Block) -> tuple[float, Samples]:
        """What is new in the block, in mono at RATE, and the time at which that begins."""
        new = block.samples[max(0, self._count - block.first) :]
        self._count = max(self._count, block.first + len(block.samples))
        samples = self._resampler.resample_chunk(self._downmix.mono(new.astype(np.float32) / 32768))
        return block.until - (len(samples) + self._resampler.delay()) / RATE, samples


class BrowserMicrophone:
    def __init__(self, title: str, clock: Callable[[], float]) -> None:
        self._title, self._clock = title, clock
        self.wanted = False
        self._opened_at, self._arrived = 0.0, -math.inf
        self._converter: _Converter | None = None
        self._pieces: deque[tuple[float, Samples]] = deque()
        self._lock = threading.Lock()

    def want(self, wanted: bool) -> None:
        if wanted != self.wanted:
            with self._lock:
                self.wanted, self._opened_at, self._arrived, self._converter = wanted, self._clock(), -math.inf, None
                self._pieces.clear()

    def take(self, block: Block) -> None:
        with self._lock:
            if not self.wanted or block.until > self._clock() + LOST_AFTER:
                return
            if self._converter is None or self._converter.form != (block.rate, block.samples.shape[1]):
                self._converter = _Converter(block)
            at, samples = self._converter.convert(block)
            self._arrived = self._clock()
            if len(samples):
                self._pieces.append((at, samples))

    def stop(self) -> None:
        """The browser has stopped capturing, so nothing more is on its way."""
        with self._lock:
            self._converter = None

    def read(self, since: float) -> Samples:
        """The stream from `since` on, as far as it is known. Silence stands in for sound that will not come."""
        stream = np.zeros(0, np.float32)
        with self._lock:
            while self._pieces:
                at, samples = self._pieces.popleft()
                stream = np.concatenate([stream, _fitted(samples, at - since - len(stream) / RATE)])
            if len(stream) or self._flows(PATIENCE):
                return stream
            return np.zeros(max(0, round((self._clock() - IN_TRANSIT - since) * RATE)), np.float32)

    @property
    def working(self) -> bool:
        return self._flows(LOST_AFTER)

    @property
    def fault(self) -> str | None:
        if self.working or (self._arrived < self._opened_at and self._clock() - self._opened_at < OPENING):
            return None
        return f"{self._title} sends no sound: is its page open and in front?"

    def _flows(self, seconds: float) -> bool:
        return self._converter is not None and self._clock() - self._arrived < seconds


def _fitted(samples: Samples, gap: float) -> Samples:
    """`gap` is the time from the stream's end to the first of these samples."""
    if abs(gap) > BREAK:
        return np.pad(samples, (round(gap * RATE), 0)) if gap > 0 else samples[round(-gap * RATE) :]
    if abs(gap) <= SLACK:
        return samples
    places = np.linspace(0, len(samples) - 1, round(len(samples) * (1 + math.copysign(STRETCH, gap))))
    return np.interp(places, np.arange(len(samples)), samples).astype(np.float32)
