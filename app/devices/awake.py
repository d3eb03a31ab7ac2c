"""Keeps the computer and its screen on while nobody touches it."""

import threading
from concurrent.futures import Future

from cocotaki.common.supervision import supervise


class Awake:
    """From when it is made until `release`. `held` will say whether the system agreed."""

    def __init__(self) -> None:
        self.held: Future[bool] = Future()
        self._released = threading.Event()
        # A thread of its own: the desktop can be slow to answer, and Windows ties the request to a thread.
        self._holder = threading.Thread(
            target=supervise,
            args=(self._hold, self._released, lambda _: self._settle(False)),
            name="awake",
            daemon=True,
        )
        self._holder.start()

    def release(self) -> None:
        self._released.set()
        self._holder.join(2)

    def _hold(self) -> None:
        from wakepy import keep

        with keep.presenting(on_fail="pass") as mode:
            self._settle(bool(mode.active))
            self._released.wait()

    def _settle(self, held: bool) -> None:
        if not self.held.done():
            self.held.set_result(held)
