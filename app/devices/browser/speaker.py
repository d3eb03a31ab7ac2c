"""Speech through a browser's loudspeaker."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from cocotaki.audio import RATE, Samples
from cocotaki.referee.errors import DeviceError

# Seconds.
LOST_AFTER, LONGEST_WAIT, POLL = 3.0, 6.0, 0.02


@dataclass(slots=True)
class _Utterance:
    number: int
    samples: Samples
    beginning: Callable[[], None]
    begun: threading.Event = field(default_factory=threading.Event)


class BrowserSpeaker:
    """An `Outlet`. The browser fetches an utterance, says that it has it, and only then is told to play it.

    The listener must know when the referee speaks, or its voice would be taken for a child's. This way a slow download
    does not come between that moment and the sound.
    """

    def __init__(self, title: str, clock: Callable[[], float]) -> None:
        self._title, self._clock = title, clock
        self.wanted = False
        self.hushed = False  # what the browser was last told to play has been cut short
        self._able_at = self._wanted_at = -math.inf
        self._waiting: _Utterance | None = None
        self._numbers = count(1)
        self._lock = threading.Lock()

    def want(self, wanted: bool) -> None:
        if wanted != self.wanted:
            self.wanted, self._wanted_at = wanted, time.monotonic()

    @property
    def able(self) -> bool:
        return self._clock() - self._able_at < LOST_AFTER

    @property
    def offered(self) -> int | None:
        """The number of the utterance that the browser should fetch."""
        return utterance.number if (utterance := self._waiting) else None

    def fetch(self, number: int) -> bytes:
        """16-bit samples at RATE; none if the utterance is no longer on offer."""
        utterance = self._waiting
        if utterance is None or utterance.number != number:
            return b""
        return (utterance.samples.clip(-1, 1) * 32767).astype("<i2").tobytes()

    def note(self, able: bool, fetched: int | None = None) -> bool:
        """Take the browser's news. True if it is to play now what it has fetched."""
        self._able_at = self._clock() if able else -math.inf
        with self._lock:
            utterance = self._waiting
            if not able or utterance is None or utterance.number != fetched:
                return False
            self._waiting, self.hushed = None, False
            utterance.beginning()
            utterance.begun.set()
            return True

    def open(self) -> None:
        """A page needs a moment to learn that it is wanted."""
        while not self.able:
            if time.monotonic() > self._wanted_at + LOST_AFTER or not self.wanted:
                raise DeviceError(f"{self._title} cannot speak: is its page open and in front?")
            time.sleep(POLL)

    def play(self, samples: Samples, beginning: Callable[[], None], cut_short: threading.Event) -> int:
        utterance = self._waiting = _Utterance(next(self._numbers), samples, beginning)
        deadline = self._clock() + LONGEST_WAIT
        while not (utterance.begun.wait(POLL) or cut_short.is_set()) and self._clock() < deadline:
            pass
        with self._lock:
            self._waiting = None
        if not utterance.begun.is_set():
            if cut_short.is_set():
                return 0
            raise DeviceError(f"{self._title} has stopped speaking: is its page open and in front?")
        began = time.monotonic()
        self.hushed = cut_short.wait(len(samples) / RATE)
        return min(len(samples), round((time.monotonic() - began) * RATE)) if self.hushed else len(samples)

    def release(self) -> None:
        pass
