"""Locks between copies of the program. The system frees one when its holder dies, however that happens."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

# Seconds. `is_held` takes a lock for a moment, which must not look like an owner.
GLANCE = 0.1


def take(path: Path, patience: float = GLANCE) -> BaseFileLock | None:
    """None if another holds it. Any thread may release it. Raises OSError if its file cannot be made."""
    from filelock import FileLock, Timeout  # slow to import, and `judge` has no use for it

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        return None
    return lock


def is_held(path: Path) -> bool:
    """Asking creates nothing, so it works on a full disk and in a folder that is read-only."""
    try:
        if not path.exists():
            return False
        lock = take(path)
    except OSError:
        return False
    if lock:
        lock.release()
    return lock is None
