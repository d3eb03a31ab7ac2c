"""What a worker does about a fault that nobody foresaw: log it, tell its owner, and start again."""

import logging
import threading
from collections.abc import Callable

RESTART_SECONDS, CLOSING_SECONDS = 1.0, 3.0

log = logging.getLogger("cocotaki")


def describe(fault: BaseException) -> str:
    """One line for people. Many errors say nothing without their type, and OpenCV's run over several lines."""
    return " ".join(f"{type(fault).__name__}: {fault}".split()).removesuffix(":")


class Worker:
    """A supervised thread that belongs to a device."""

    def __init__(
        self, name: str, work: Callable[[], None], closing: threading.Event, show: Callable[[str], None]
    ) -> None:
        self._closing = closing
        self._thread = threading.Thread(target=supervise, args=(work, closing, show), name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A driver that hangs is not waited for."""
        self._closing.set()
        self._thread.join(CLOSING_SECONDS)


def supervise(work: Callable[[], None], closing: threading.Event, show: Callable[[str], None]) -> None:
    """Run `work` until it returns, or until it fails while `closing` is set. `show` gets each fault in words."""
    logged = None
    while True:
        try:
            work()
            return
        except Exception as fault:
            if (cause := describe(fault)) != logged:  # a fault that repeats must not push its own cause out of the log
                log.exception("The worker '%s' failed, and starts again.", threading.current_thread().name)
                logged = cause
            show(cause)
        if closing.wait(RESTART_SECONDS):
            return
