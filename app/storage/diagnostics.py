"""The diagnostic log: the program's own faults, with their tracebacks. It exists only once there has been one."""

import logging
import re
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from cocotaki.app.storage.stores import Store
from cocotaki.common.supervision import log

MOST_BYTES = 250_000  # in the log, and in the one older file that is kept


def log_path() -> Path:
    return Store.FAULTS.path


class DiagnosticLog(RotatingFileHandler):
    def __init__(self) -> None:
        super().__init__(log_path(), "a", MOST_BYTES, 1, "utf-8", delay=True, errors="backslashreplace")
        self.setFormatter(logging.Formatter("%(asctime)s [%(threadName)s] %(message)s"))

    def format(self, record: logging.LogRecord) -> str:
        # People pass this file on, and an address may hold a camera's password or the pages' token.
        return re.sub(r"(?<=://)[^/\s]*@|(?<=token=)[\w-]+", "", super().format(record))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk is reported where it matters
            Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)
            if self.stream:  # Windows cannot rotate a file that another copy holds open
                self.stream.close()
                self.stream = None  # type: ignore[assignment]


def keep_log() -> None:
    """From now on, the faults of workers, requests and any other thread go into the log."""
    handler, print_fault = DiagnosticLog(), threading.excepthook
    for logger in (log, logging.getLogger("uvicorn.error")):
        logger.addHandler(handler)

    def note_death(death: threading.ExceptHookArgs) -> None:
        log.error("This thread has died.", exc_info=death.exc_value)
        print_fault(death)

    threading.excepthook = note_death
