"""Keeps the clips within the family's limit. Only those of lawful moves are ever dropped for it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from cocotaki.app.storage import home

CLIP, THUMBNAIL, REPORTED = ".mp4", ".jpg", ".reported"
# People are warned when the clips that must stay take this share of the limit.
SCARCE = 0.8
# The lines that can hold a fine, a doubt or a correction. Reading hundreds of logs whole would stall a game.
MAY_DISPUTE = re.compile(rb'"(?:mistake|about|target)"')

Room = Literal["ample", "scarce", "full"]


def moment_name(at: float) -> str:
    return str(round(at * 1000))


def files_of(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[0-9]*") if path.suffix in (CLIP, THUMBNAIL)]


def keep_reported(session: str, moments: Iterable[float]) -> None:
    """An empty file marks each, so that two copies of the program need no lock."""
    with suppress(OSError):  # a report can be made from a folder that is read-only or full
        for at in moments:
            (folder := home.clips_folder() / session).mkdir(parents=True, exist_ok=True)
            (folder / (moment_name(at) + REPORTED)).touch()


def make_room(size: int, limit: int) -> Room:
    """For a further `size` bytes, by dropping the oldest lawful moves. If that is not enough, the room is full."""
    found = []
    for path in (path for folder in home.clips_folder().glob("*") for path in files_of(folder)):
        with suppress(OSError):  # another running copy may have dropped it
            status = path.stat()
            found.append((status.st_mtime, status.st_size, path))
    total = sum(each for _, each, _ in found) + size
    if total <= SCARCE * limit:
        return "ample"
    staying = {folder: _staying(folder) for folder in {path.parent for *_, path in found}}
    lawful = [(at, each, path) for at, each, path in found if path.stem.partition("-")[0] not in staying[path.parent]]
    is_scarce = total - sum(each for _, each, _ in lawful) > SCARCE * limit
    for _, each, path in sorted(lawful):
        if total <= limit:
            break
        with suppress(OSError):  # Windows holds on to a clip that is being played
            path.unlink()
            total -= each
    return "full" if total > limit else "scarce" if is_scarce else "ample"


def _staying(folder: Path) -> set[str]:
    moments, log = {path.stem for path in folder.glob(f"*{REPORTED}")}, home.sessions_folder() / f"{folder.name}.jsonl"
    with suppress(FileNotFoundError):
        moments |= _disputed(log, log.stat().st_size)
    return moments


@lru_cache(4096)
def _disputed(log: Path, size: int) -> frozenset[str]:
    """The moments with a fine or a doubt, even one that was lifted since, and those that people corrected."""
    moments = set()
    for line in filter(MAY_DISPUTE.search, log.read_bytes().splitlines()):
        with suppress(ValueError, TypeError, OverflowError, RecursionError):  # a damaged line
            match json.loads(line):
                case {"target": float(at) | int(at)} | {
                    "at": float(at) | int(at),
                    "ruling": {"kind": "fine" | "doubt"},
                }:
                    moments.add(moment_name(at))
    return frozenset(moments)
