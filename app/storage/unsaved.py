"""Games that ended while their logs could not be written. They wait in this process's memory until there is room.

Each keeps its lock meanwhile, so that nobody resumes or adds to the part that is on the disk.
"""

import threading
from pathlib import Path

from cocotaki.referee.session import SessionWriter, is_running

_waiting: list[SessionWriter] = []
_lock = threading.Lock()  # a video's games end on a thread of their own


def close(log: SessionWriter) -> None:
    """At once if all of it can be written, and otherwise at a later `retry`."""
    with _lock:
        _waiting.append(log)
    retry()


def waiting() -> list[SessionWriter]:
    return list(_waiting)


def is_played_elsewhere(path: Path) -> bool:
    """Ask when no game is open here. One that waits must not keep people from making room."""
    return all(log.path != path for log in waiting()) and is_running(path)


def retry() -> None:
    with _lock:
        for log in waiting():
            log.append([])
            if not log.trouble:
                _let_go(log)


def give_up(path: Path | None = None) -> None:
    """On the game with this log, or on all."""
    with _lock:
        for log in waiting():
            if path in (None, log.path):
                _let_go(log)


def _let_go(log: SessionWriter) -> None:
    _waiting.remove(log)
    log.close()
