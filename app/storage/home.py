"""Where the product keeps things: decks, voices, sessions and its own voice, all under one folder."""

from __future__ import annotations

import re
import shutil
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cocotaki.app.storage.labels import titled
from cocotaki.app.storage.stores import Store
from cocotaki.app.storage.stores import folder as folder
from cocotaki.referee.errors import FileError, InputError

if TYPE_CHECKING:
    from cocotaki.audio.voices import Voices
    from cocotaki.vision.deck import Deck

MAX_NAME = 60
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def speech_folder() -> Path:
    return Store.SPEECH.path


def sessions_folder() -> Path:
    return Store.SESSIONS.path


def clips_folder() -> Path:
    return Store.CLIPS.path


def tally_path(session: str) -> Path:
    return Store.TALLIES.path / f"{session}.json"


def films_folder() -> Path:
    """Copies of videos, while the pages work on them."""
    return Store.FILMS.path


def editions_folder() -> Path:
    """A family's own editions."""
    return Store.EDITIONS.path


def settings_path() -> Path:
    return Store.SETTINGS.path


def deck_names() -> list[str]:
    return sorted(path.stem for path in Store.DECKS.path.glob("*.npz"))


def deck_path(name: str) -> Path:
    """`name` is that of the file, or the title on its label; so too for voices."""
    return titled(Store.DECKS.path, name) or Store.DECKS.path / f"{_file_name(name)}.npz"


def voices_path(name: str) -> Path:
    return titled(Store.VOICES.path, name) or Store.VOICES.path / f"{_file_name(name)}.npz"


def played_path(voices: Path | None) -> Path:
    """Of the calls that games have taught, with the set of voices at this path or with none."""
    return Store.PLAYED.path / (f"with {voices.name}" if voices else "built-in.npz")


def unnamed_path(box: Path) -> Path:
    """Of the calls that came with the cards on the sheet of the box at this path."""
    return Store.PLAYED.path / f"unnamed {box.name}"


def stored_deck(name: str) -> Path:
    return _existing(deck_path(name), "deck")


def session_path(name: str) -> Path:
    return _existing(sessions_folder() / f"{_file_name(name)}.jsonl", "session")


def has_session(name: str) -> bool:
    return (sessions_folder() / f"{name}.jsonl").is_file()


def load_deck(name: str | None) -> Deck:
    from cocotaki.datasets.deck.builtin import Look, sprites
    from cocotaki.vision.deck import Deck

    if name is not None:
        return Deck.load(stored_deck(name))
    return Deck.from_artwork(sprites(), [sprites(look) for look in Look if look is not Look.FIRST])


def load_voices(name: str | None) -> Voices:
    """A set that only games have taught consists of their calls."""
    from cocotaki.app.storage.played_calls import recall
    from cocotaki.audio.played import PlayedCalls
    from cocotaki.audio.voices import Voices

    if name is None:
        return Voices.builtin()
    voices = Voices.load(_existing(voices_path(name), "set of voices"))
    return voices if voices.takes else PlayedCalls(voices, recall(name)).voices


def erase(paths: Iterable[Path]) -> None:
    """Files, and folders with all that they hold. A link goes, and not what it leads to."""
    for path in paths:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise FileError(path, f"cannot be erased: {error.strerror}") from error


def _file_name(name: str) -> str:
    """The name as every file system takes it: in lower case, and unable to lead out of its folder."""
    plain = unicodedata.normalize("NFC", name).strip().lower()
    if not 0 < len(plain) <= MAX_NAME or len(plain.encode(errors="replace")) > 200:
        raise InputError(f"'{name}' cannot be a name: use 1 to {MAX_NAME} letters")
    if re.search(r'^\.|[\\/:*?"<>|]', plain) or not plain.isprintable() or WINDOWS_DEVICES.fullmatch(plain):
        raise InputError(f"'{name}' cannot be a name: it must do as a file name, without a leading dot or \\/:*?\"<>|")
    return plain


def _existing(path: Path, what: str) -> Path:
    if not path.is_file():
        known = sorted(other.stem for other in path.parent.glob(f"*{path.suffix}"))[-10:]
        hint = f"there are: {', '.join(known)}" if known else "there is none yet"
        raise InputError(f"no {what} named '{path.stem}' in {path.parent} ({hint})")
    return path
