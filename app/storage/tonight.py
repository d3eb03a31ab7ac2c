"""The names of the sessions that make up the evening under way. Losing them loses only the score."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.errors import InputError

FORMAT = 1


def load(since: float) -> list[str]:
    """Nothing, if the list was last written before this time of day, in seconds since the epoch."""
    with suppress(OSError, InputError):
        match read_json(_path()):
            case {"format": version, "sessions": list(names)} if version == FORMAT and _path().stat().st_mtime >= since:
                return list(map(str, names))
    return []


def save(sessions: Sequence[str]) -> None:
    """A full disk must not stop the evening."""
    with suppress(InputError):
        if sessions:
            write_atomically(_path(), json.dumps({"format": FORMAT, "sessions": sessions}).encode())
        else:
            home.erase([_path()])


def _path() -> Path:
    return home.sessions_folder() / ".evening.json"
