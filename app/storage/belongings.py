"""All that is stored of a family, in parts that can be erased. Downloaded voices are nobody's data."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cocotaki.app.storage import rescued
from cocotaki.app.storage.stores import Store


def places(part: str) -> list[Path]:
    """Only places of our own making: the data folder may be one that holds other things too."""
    own = [place for store in Store if store.erased_with == part for place in store.places()]
    return own + (rescued.folders() if part == Store.SESSIONS.erased_with else [])


def size_of(paths: Iterable[Path]) -> int:
    """In bytes."""
    size = 0
    for file in (file for path in paths for file in (path, *path.rglob("*"))):
        with suppress(OSError):  # a running game drops old clips meanwhile
            size += file.stat().st_size if file.is_file() else 0
    return size
