"""The frames that a browser sends, evened out."""

import bisect
import threading
from collections import deque
from collections.abc import Callable
from typing import Self

from cocotaki.vision.camera import LOST_AFTER, Shot, Staleness
from cocotaki.vision.capture import from_jpeg

# Seconds.
OPENING = 10.0  # people must first allow the camera
LONGEST_HOLD = 0.6  # more would follow worse Wi-Fi smoothly, but delay every fine
RECENT_FRAMES = 45


class BrowserCamera:
    """Reads like a `Camera`, and is wanted while it is entered.

    Wi-Fi delivers frames in bursts and out of order, and a reader who takes only the newest would lose most of them.
    So this is a jitter buffer: each frame is held back for as long as the slowest of the recent ones took to come.
    """

    awaits_permission = False

    def __init__(self, source: str, title: str, clock: Callable[[], float]) -> None:
        self.source, self._title, self._clock = source, title, clock
        self.wanted, self._opened_at = False, 0.0
        self._held: list[Shot] = []
        self._shown: Shot | None = None
        self._delays: deque[float] = deque(maxlen=RECENT_FRAMES)
        self._staleness = Staleness()
        self._stale: str | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._reset(wanted=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._reset(wanted=False)

    def take(self, at: float, jpeg: bytes) -> None:
        """A frame that is damaged, or too old to tell of the present, is dropped."""
        delay = self._clock() - at
        if not self.wanted or abs(delay) > LOST_AFTER or (picture := from_jpeg(jpeg)) is None:
            return
        with self._lock:
            self._stale = self._staleness.fault(picture)
            if self._stale is None and (self._shown is None or at > self._shown.at):
                self._delays.append(delay)
                bisect.insort(self._held, Shot(at, picture), key=lambda shot: shot.at)
                self._release()

    @property
    def newest(self) -> Shot | None:
        with self._lock:
            self._release()
            return self._shown

    @property
    def working(self) -> bool:
        return (shot := self.newest) is not None and self._clock() - shot.at < LOST_AFTER

    @property
    def fault(self) -> str | None:
        if self.working or (self._shown is None and self._clock() - self._opened_at < OPENING):
            return None
        return f"{self._title} {self._stale or 'sends no picture: is its page open and in front?'}"

    def _release(self) -> None:
        due = self._clock() - min(max([0, *self._delays]), LONGEST_HOLD)
        while self._held and self._held[0].at <= due:
            self._shown = self._held.pop(0)

    def _reset(self, wanted: bool) -> None:
        with self._lock:
            self.wanted, self._opened_at = wanted, self._clock()
            self._held, self._shown, self._staleness, self._stale = [], None, Staleness(), None
            self._delays.clear()
