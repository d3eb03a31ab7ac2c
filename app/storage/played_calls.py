"""Keeps the calls that live games have taught, beside each set of voices, for the games to come."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.app.storage.stores import Store, changing
from cocotaki.audio.hearing import cache
from cocotaki.audio.played import PlayedCalls, listened_to
from cocotaki.audio.voices import Take, Voices, read_takes, write_takes
from cocotaki.referee.errors import InputError, NewerFormatError


def recall(voices: str | None) -> list[Take]:
    """A game needs none of them, so a file that cannot be read stops nothing."""
    with suppress(InputError):
        return _stored(_path(voices))
    return []


def keep(voices: str | None, taught: Voices, new: Iterable[Take]) -> None:
    """They join what is stored by now, which another copy of the program may have changed."""
    if not (made := list(listened_to((take.call, take.speaker, take.samples) for take in new))):
        return
    with suppress(InputError, OSError), changing():
        if voices is None or home.voices_path(voices).is_file():
            write_takes(_path(voices), PlayedCalls(taught, [*_stored(_path(voices)), *made]).takes)


def replace(voices: str, old: Iterable[Take], new: Iterable[Take]) -> None:
    """The caller holds the lock."""
    path, keys = _path(voices), {cache.key_of(take.samples) for take in old}
    others = [take for take in _stored(path) if cache.key_of(take.samples) not in keys]
    write_takes(path, PlayedCalls(Voices.load(home.voices_path(voices)), [*others, *new]).takes)


def by_child() -> Counter[str]:
    """How many are stored of each."""
    counts = Counter[str]()
    for path in Store.PLAYED.path.glob("[!.]*.npz"):
        with suppress(InputError):
            counts.update(speaker for _, speaker, _ in read_takes(path))
    return counts


def _path(voices: str | None) -> Path:
    return home.played_path(home.voices_path(voices) if voices else None)


def _stored(path: Path) -> list[Take]:
    """What a later release has stored is not written over, but a damaged file is."""
    try:
        return list(listened_to(read_takes(path), cache.recall(path)))
    except NewerFormatError:
        raise
    except InputError:
        return []
