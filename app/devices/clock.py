"""The one clock of a live table."""

import threading
import time

# Seconds. Long enough that neither the picture nor the sound is taken to have gone on through it.
NAP = 5.0


class LiveClock:
    """Seconds since it was made. It must be read several times a second, and any longer break counts as NAP.

    While a laptop sleeps, the monotonic clock stops on Linux and macOS but runs on under Windows. Either way the
    streams must show a hole, and it must not be hours long.
    """

    def __init__(self) -> None:
        self._now, self._steady, self._wall = 0.0, time.monotonic(), time.time()
        self._lock = threading.Lock()

    def __call__(self) -> float:
        with self._lock:
            steady, wall = time.monotonic(), time.time()
            passed = steady - self._steady
            self._now += NAP if max(passed, wall - self._wall) > NAP else passed
            self._steady, self._wall = steady, wall
            return self._now
