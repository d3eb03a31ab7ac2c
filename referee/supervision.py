"""What a worker does about a fault that nobody foresaw: log it, tell its owner, and start again."""

import logging
import threading
from collections.abc import Callable

RESTART_SECONDS = 1.0

log = logging.getLogger("cocotaki")


def describe(fault: BaseException) -> str:
    """One line for people. Many errors say nothing without their type, and OpenCV's run over several lines."""
    return " ".join(f"{type(fault).__name__}: {fault}".split()).removesuffix(":")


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
