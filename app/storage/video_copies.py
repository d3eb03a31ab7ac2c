"""Copies of videos. Each has a folder of its own, which the copy of the program that works on it holds locked."""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.app.storage.stores import changing
from cocotaki.common import locks
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.errors import FileError

FORMAT = 1
LOCK, ABOUT = "lock", "about.json"


class VideoCopy:
    def __init__(self, folder: Path, name: str) -> None:
        """`name` is what the family calls the file."""
        self.name, self.path, self._folder = name, folder / "video", folder
        self._lock = locks.take(folder / LOCK)

    @classmethod
    def new(cls, name: str) -> "VideoCopy":
        with changing():  # or another start could take the folder for an abandoned one, before it is locked
            return cls(home.films_folder() / secrets.token_hex(8), name)

    def complete(self) -> None:
        """All of the video is there, so from now on it outlasts a restart."""
        write_atomically(self._folder / ABOUT, json.dumps({"format": FORMAT, "name": self.name}).encode())

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def erase(self) -> None:
        home.erase([self._folder / ABOUT, self.path])
        self.release()  # Windows cannot delete a lock that is held
        with suppress(FileError):  # another start may be clearing it away too
            home.erase([self._folder])


def is_any_in_use() -> bool:
    return any(locks.is_held(folder / LOCK) for folder in home.films_folder().glob("*"))


def take_over() -> VideoCopy | None:
    """A whole copy that an earlier run has left, if there is one. Those that were broken off are cleared away."""
    found = None
    with suppress(FileError), changing():
        for folder in home.films_folder().glob("*"):
            with suppress(FileError, OSError):
                if locks.is_held(folder / LOCK):
                    continue
                match read_json(folder / ABOUT) if (folder / ABOUT).is_file() else None:
                    case None:
                        home.erase([folder])
                    case {"format": version, "name": str(name)} if version == FORMAT:
                        found = found or VideoCopy(folder, name)
    return found
