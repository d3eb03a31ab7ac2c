"""The stored takes of each child's voice, in the sets of voices and in the calls from games."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from cocotaki.app.storage.stores import Store
from cocotaki.audio.hearing import cache
from cocotaki.audio.voices import Take, read_takes, write_takes
from cocotaki.referee.cards import plain_name
from cocotaki.referee.errors import InputError


def speakers_by_file() -> dict[Path, set[str]]:
    """Of every file that can be read."""
    found = {}
    for path in (path for store in (Store.VOICES, Store.PLAYED) for path in store.path.glob("[!.]*.npz")):
        with suppress(InputError):
            found[path] = {plain_name(speaker) for _, speaker, _ in read_takes(path)}
    return found


def erase_takes(speakers: Collection[str]) -> None:
    """With what the models made of them. The caller holds the lock."""
    for path, own in speakers_by_file().items():
        if own.intersection(speakers):
            heard = cache.recall(path)
            kept = (take for take in read_takes(path) if plain_name(take[1]) not in speakers)
            others = [Take(call, who, sound, heard.get(cache.key_of(sound), ())) for call, who, sound in kept]
            cache.beside(path).unlink(missing_ok=True)  # a full disk would leave it as it is
            write_takes(path, others)
