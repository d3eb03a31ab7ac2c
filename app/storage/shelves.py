"""Boxes of cards and sets of voices as things that a family keeps: listed, named and thrown away."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.app.storage.labels import Label, relabel
from cocotaki.app.storage.stores import changing
from cocotaki.referee.cards import plain_name
from cocotaki.referee.wording.messages import Messages, Refusal

LONGEST_TITLE = 40


@dataclass(frozen=True)
class Shelf:
    setting: str  # the key that chooses one
    path: Callable[[str], Path]
    usual_name: str
    usual_title: str  # the key of that name's translation

    @property
    def folder(self) -> Path:
        return self.path(self.usual_name).parent

    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.npz"))

    def find(self, name: str) -> Path:
        if not (path := self.path(name)).is_file():
            raise Refusal("shelf.gone")
        return path

    def add(self, save: Callable[[Path], None]) -> str:
        """Save a new one under a name that no copy of the program has used, and return that name."""
        names = (self.usual_name if number == 1 else f"{self.usual_name} {number}" for number in count(1))
        with changing():
            save(self.path(name := next(name for name in names if not self.path(name).exists())))
        return name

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

    def files(self, path: Path) -> list[Path]:
        """What was taught, what was worked out from it, and its label."""
        return [path, path.with_name(f"{path.name}.heard"), path.with_suffix(".json")]


BOXES = Shelf("deck", home.deck_path, "our cards", "deck.ours")
VOICES = Shelf("voices", home.voices_path, "our voices", "sounds.ours")
