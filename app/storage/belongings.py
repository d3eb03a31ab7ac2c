"""All that is stored of a family, in parts that can be erased. Downloaded voices and house rules are nobody's data."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from cocotaki.app.storage import home
from cocotaki.app.storage.diagnostics import log_path
from cocotaki.app.storage.shelves import BOXES, VOICES

Part = Literal["voices", "clips", "games", "players", "boxes", "films", "faults"]


def places(part: Part) -> list[Path]:
    """Only places of our own making: the data folder may be one that holds other things too."""
    match part:
        case "voices":
            return [VOICES.folder]
        case "boxes":
            return [BOXES.folder]
        case "clips":
            return [home.clips_folder()]
        case "films":
            return [home.films_folder()]
        case "games":
            return [home.sessions_folder()]
        case "players":
            return [home.settings_path(), *home.folder().glob("settings-unreadable-*.json")]
        case "faults":
            return list(home.folder().glob(f"{log_path().name}*"))


def size_of(paths: Iterable[Path]) -> int:
    """In bytes."""
    size = 0
    for file in (file for path in paths for file in (path, *path.rglob("*"))):
        with suppress(OSError):  # a running game drops old clips meanwhile
            size += file.stat().st_size if file.is_file() else 0
    return size
