"""The data folder, and every store in it. What is not declared here is not ours, and is never touched."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

from cocotaki.common import locks
from cocotaki.common.errors import FileError
from cocotaki.common.files import DRAFT, is_abandoned_draft, own_path

# The parts that the page "Your data" shows, and erases one by one.
Part = Literal["voices", "played", "clips", "games", "players", "boxes", "films", "faults"]

LOCK_PATIENCE = 10.0  # seconds


def folder() -> Path:
    if chosen := os.environ.get("COCOTAKI_HOME"):
        return own_path(chosen)
    usual = user_data_path("cocotaki", appauthor=False)
    return _past_the_store(usual) if sys.platform == "win32" else usual


def _past_the_store(usual: Path) -> Path:
    """Where the folder really is. The Microsoft Store's Python keeps it in a place of its own, and hides that.

    Any other Python must look for it there, or a family that changes its Python would lose all that it has taught.
    """
    if usual.exists():
        return Path(os.path.realpath(usual))
    hidden = usual.parent.glob(f"Packages/PythonSoftwareFoundation.Python.*/LocalCache/Local/{usual.name}")
    return max(hidden, key=lambda path: path.stat().st_mtime, default=usual)


class Store(Enum):
    """A name in the data folder, what it is erased with, and a pattern for any further files of its own."""

    DECKS = "decks", "boxes"
    VOICES = "voices", "voices"
    PLAYED = "played-calls", "played"
    SESSIONS = "sessions", "games"
    TALLIES = "tallies", "games"
    CLIPS = "clips", "clips"
    FILMS = "video-copies", "films"
    SETTINGS = "settings.json", "players", "settings-unreadable-*.json"
    FAULTS = "diagnostics.log", "faults", "diagnostics.log.*"
    CERTIFICATE = "certificate.pem", "everything"
    PHONE = "phone.json", "everything"
    EDITIONS = "editions", "everything"
    # These hold nothing that the program has learnt of a family.
    SPEECH = "speech", None
    TOKEN = "pages.token", None
    ADDRESS = "pages.url", None
    SERVING_LOCK = "pages.lock", None
    CHANGE_LOCK = "changes.lock", None

    def __init__(self, file: str, erased_with: Part | Literal["everything"] | None, more: str = "") -> None:
        self._file, self.erased_with, self._more = file, erased_with, more

    @property
    def path(self) -> Path:
        return folder() / self._file

    def places(self) -> list[Path]:
        return [self.path, *(folder().glob(self._more) if self._more else ())]


@contextmanager
def changing() -> Iterator[None]:
    """No other copy of the program changes a shared file meanwhile. It cannot be nested.

    Where the lock's file cannot be made, the change itself fails, and says why.
    """
    lock = None
    with suppress(OSError):
        if (lock := locks.take(Store.CHANGE_LOCK.path, LOCK_PATIENCE)) is None:
            raise FileError(Store.CHANGE_LOCK.path, "another copy of the program does not let go of it")
    try:
        yield
    finally:
        if lock:
            lock.release()


def why_unwritable() -> str | None:
    try:
        folder().mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder()).close()
    except OSError as error:
        return error.strerror or str(error)
    return None


def clear_drafts() -> None:
    """Those that a crash left behind. They can hold anything that was being saved."""
    with suppress(OSError):
        within = [store.path.rglob(".draft-*") for store in Store if store.path.is_dir()]
        for draft in (draft for drafts in (folder().glob(".draft-*"), *within) for draft in drafts):
            with suppress(OSError):
                if is_abandoned_draft(draft):
                    draft.unlink()


def keep_private() -> None:
    """All that this process makes from now on is for its owner alone, and so is what was stored before.

    A data folder that holds other things too keeps its own rights.
    """
    os.umask(0o077)
    with suppress(OSError):
        ours, found = {place for store in Store for place in store.places()}, set(folder().iterdir())
        is_all_ours = all(path in ours or DRAFT.fullmatch(path.name) for path in found)
        for path in (found & ours) | ({folder()} if is_all_ours else set()):
            with suppress(OSError):
                if not path.is_symlink() and (mode := path.stat().st_mode) & 0o077:
                    path.chmod(mode & 0o700)
