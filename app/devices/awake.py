"""Keeps the computer and its screen on while nobody touches it."""

import threading
from concurrent.futures import Future


class Awake:
    """From when it is made until `release`. `held` will say whether the system agreed."""

    def __init__(self) -> None:
        self.held: Future[bool] = Future()
        self._released = threading.Event()
        # A thread of its own: the desktop can be slow to answer, and Windows ties the request to a thread.
        self._holder = threading.Thread(target=self._hold, name="awake", daemon=True)
        self._holder.start()

    def release(self) -> None:
        self._released.set()
        self._holder.join(2)

    def _hold(self) -> None:
        try:
            from wakepy import keep

            with keep.presenting(on_fail="pass") as mode:
                self.held.set_result(bool(mode.active))
                self._released.wait()
        finally:
            if not self.held.done():
                self.held.set_result(False)
