"""Boxes of cards and sets of voices as things that a family keeps: listed, named and thrown away."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cocotaki.app.storage import home, sheets
from cocotaki.app.storage.labels import Label, relabel
from cocotaki.app.storage.stores import changing
from cocotaki.audio.hearing import cache
from cocotaki.common.files import write_atomically
from cocotaki.referee.cards import plain_name
from cocotaki.referee.wording.messages import Messages, Refusal

LONGEST_TITLE = 40
_STEM = 30  # letters of a name that leave room for more


@dataclass(frozen=True)
class Shelf:
    setting: str  # the key that chooses one
    path: Callable[[str], Path]
    usual_name: str
    usual_title: str  # the key of that name's translation
    grown: Callable[[Path], list[Path]] = lambda _: []  # the files that games add to one

    @property
    def folder(self) -> Path:
        return self.path(self.usual_name).parent

    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.npz"))

    def find(self, name: str) -> Path:
        if not (path := self.path(name)).is_file():
            raise Refusal("shelf.gone")
        return path

    def unused_name(self, stem: str | None = None) -> str:
        stem = stem or self.usual_name
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        return next(name for name in names if not self.path(name).exists())

    def title(self, path: Path, messages: Messages) -> str:
        usual = re.fullmatch(rf"{self.usual_name}( \d+)?", path.stem)
        return Label.of(path).title or (messages.text(self.usual_title) + (usual[1] or "") if usual else path.stem)

    def rename(self, name: str, title: str, messages: Messages) -> None:
        path, title = self.find(name), " ".join(title.split())
        if not 0 < len(title) <= LONGEST_TITLE or not title.isprintable():
            raise Refusal("shelf.bad-name", longest=LONGEST_TITLE)
        taken = {each for other in self.paths() if other != path for each in (other.stem, self.title(other, messages))}
        if plain_name(title) in map(plain_name, taken):
            raise Refusal("shelf.taken", name=title)
        relabel(path, title=title)

    def set_aside(self, path: Path) -> str:
        """Copy what was taught and its label to a new name, which is returned, before it is written over."""
        with changing():
            copy = self.path(name := self.unused_name(f"{path.stem[:_STEM]} before"))
            self.copy(path, copy)
        relabel(copy, **dict(Label.of(path)) | {"title": ""})
        return name

    def copy(self, path: Path, to: Path) -> None:
        """All but the label, since two must not bear one title. The caller holds the lock."""
        for old, new in reversed(list(zip([path, *self.grown(path)], [to, *self.grown(to)], strict=True))):
            if old.is_file():
                write_atomically(new, old.read_bytes())

    def files(self, path: Path) -> list[Path]:
        """What was taught, what games have added, what was worked out from these, and its label."""
        stored = [path, *self.grown(path)]
        return [*stored, *map(cache.beside, stored), path.with_suffix(".json")]


class Slot:
    """Where a lesson saves what it has taught. Make it before loading what is there.

    A new thing gets its `name` when it is first saved. So does one that another copy of the program has changed
    meanwhile, and the family then has both.
    """

    def __init__(self, shelf: Shelf, name: str | None = None) -> None:
        self._shelf, self.name = shelf, name
        self._known = self._digest()

    def save(self, write: Callable[[Path], None]) -> str:
        with changing():
            name = self.name if self.name and self._digest() in (None, self._known) else self._shelf.unused_name()
            write(self._shelf.path(name))
            self.name = name
            self._known = self._digest()
        return name

    def empty(self) -> None:
        with changing():
            if self.name and self._digest() == self._known:
                home.erase(self._shelf.files(self._shelf.path(self.name)))

    @property
    def is_filled(self) -> bool:
        return bool(self.name and self._shelf.path(self.name).is_file())

    def _digest(self) -> bytes | None:
        with suppress(OSError):
            return hashlib.sha256(self._shelf.path(self.name).read_bytes()).digest() if self.name else None
        return None


BOXES = Shelf(
    "deck", home.deck_path, "our cards", "deck.ours", lambda path: [sheets.beside(path), home.unnamed_path(path)]
)
VOICES = Shelf("voices", home.voices_path, "our voices", "sounds.ours", lambda path: [home.played_path(path)])
