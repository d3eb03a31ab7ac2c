"""Lets a second start find the pages that are already being served, since two copies would fight over the camera."""

import time
from contextlib import suppress
from typing import Self

from filelock import FileLock, Timeout

from cocotaki.app.storage import home
from cocotaki.common.files import write_atomically
from cocotaki.referee.errors import FileError

# Seconds for which a copy that is just starting, or just stopping, is waited for.
PATIENCE = 60.0


class Claim:
    """A context manager for being the copy that serves this data folder. `rival` is the address of one that does.

    The system frees the lock when its holder dies, so an address that a crash left behind is never believed.
    """

    def __init__(self) -> None:
        self.rival: str | None = None
        self._lock, self._address = FileLock(home.folder() / "pages.lock"), home.folder() / "pages.url"

    def __enter__(self) -> Self:
        deadline = time.monotonic() + PATIENCE
        with suppress(OSError):  # the pages also work without a folder to write in
            while not (self._lock.is_locked or self.rival) and time.monotonic() < deadline:
                try:
                    self._lock.acquire(timeout=0.2)
                except Timeout:
                    with suppress(FileNotFoundError):
                        self.rival = self._address.read_text("utf-8")
        self.withdraw()
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw()
        self._lock.release()

    def announce(self, url: str) -> None:
        if self._lock.is_locked:
            with suppress(FileError):
                write_atomically(self._address, url.encode())  # readable by this user alone, as a token must be

    def withdraw(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._address.unlink()
