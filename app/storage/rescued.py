"""Games that a full disk has driven into a folder for temporary files. They come home as soon as there is room."""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.common.errors import FileError
from cocotaki.common.files import MAX_TEXT_BYTES, read_bytes, temporary_folders, write_atomically


def keep(name: str, log: bytes) -> Path | None:
    """None if there is no room there either."""
    for place in temporary_folders():
        with suppress(OSError):
            folder = Path(tempfile.mkdtemp(prefix=_prefix(), dir=place))
            with suppress(FileError):
                write_atomically(folder / name, log)
                return folder / name
            folder.rmdir()
    return None


def folders() -> list[Path]:
    """Those of this data folder. Other accounts can put anything beside them."""
    found = []
    for folder in (folder for place in temporary_folders() for folder in place.glob(f"{_prefix()}*")):
        with suppress(OSError):
            if not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.getuid()):
                found.append(folder)
    return found


def bring_home() -> bool:
    """Whether all of them are home now."""
    all_home = True
    for file in _files():
        try:
            _store(file.stem, read_bytes(file, MAX_TEXT_BYTES))
            home.erase([file.parent])
        except (FileError, OSError):
            all_home = False
    return all_home


def discard(log: Path) -> None:
    """The rest of a game whose beginning is deleted."""
    for file in _files():
        if file.name == log.name and read_bytes(file, MAX_TEXT_BYTES).startswith(_stored(log)):
            home.erase([file.parent])


def _store(name: str, whole: bytes) -> None:
    """In place of its own beginning. A log that has gone another way since then stays, and this one lies beside it."""
    from cocotaki.referee.session import held  # slow to import, and few starts find such a game

    for attempt in count(1):
        path = home.sessions_folder() / (f"{name}.jsonl" if attempt == 1 else f"{name}-{attempt}.jsonl")
        with held(path):
            if (stored := _stored(path)).startswith(whole):
                return
            if whole.startswith(stored):
                write_atomically(path, whole)
                return


def _stored(log: Path) -> bytes:
    """Up to its last whole line."""
    return b"".join(read_bytes(log, MAX_TEXT_BYTES).rpartition(b"\n")[:2]) if log.exists() else b""


def _files() -> list[Path]:
    return [file for folder in folders() for file in folder.glob("*.jsonl")]


def _prefix() -> str:
    return f"cocotaki-{hashlib.sha256(os.fsencode(os.path.realpath(home.folder()))).hexdigest()[:12]}-"
