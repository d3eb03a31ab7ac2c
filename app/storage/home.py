"""Where the product keeps things: decks, voices, sessions and its own voice, all under one folder."""

from __future__ import annotations

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from cocotaki.app.storage.labels import titled
from cocotaki.common.files import own_path
from cocotaki.referee.errors import FileError, InputError

if TYPE_CHECKING:
    from cocotaki.audio.voices import Voices
    from cocotaki.vision.deck import Deck

MAX_NAME = 60
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def folder() -> Path:
    return own_path(os.environ.get("COCOTAKI_HOME") or str(user_data_path("cocotaki", appauthor=False)))


def speech_folder() -> Path:
    return folder() / "speech"


def sessions_folder() -> Path:
    return folder() / "sessions"


def clips_folder() -> Path:
    return folder() / "clips"


def films_folder() -> Path:
    """Copies of videos, while the pages work on them."""
    return folder() / "video-copies"


def editions_folder() -> Path:
    """A family's own editions."""
    return folder() / "editions"


def settings_path() -> Path:
    return folder() / "settings.json"


def deck_names() -> list[str]:
    return sorted(path.stem for path in (folder() / "decks").glob("*.npz"))


def deck_path(name: str) -> Path:
    """`name` is that of the file, or the title on its label; so too for voices."""
    return titled(folder() / "decks", name) or folder() / "decks" / f"{_file_name(name)}.npz"


def voices_path(name: str) -> Path:
    return titled(folder() / "voices", name) or folder() / "voices" / f"{_file_name(name)}.npz"


def stored_deck(name: str) -> Path:
    return _existing(deck_path(name), "deck")


def session_path(name: str) -> Path:
    return _existing(sessions_folder() / f"{_file_name(name)}.jsonl", "session")


def load_deck(name: str | None) -> Deck:
    from cocotaki.datasets.deck.builtin import Look, sprites
    from cocotaki.vision.deck import Deck

    if name is not None:
        return Deck.load(stored_deck(name))
    return Deck.from_artwork(sprites(), [sprites(look) for look in Look if look is not Look.FIRST])


def load_voices(name: str | None) -> Voices:
    from cocotaki.audio.voices import Voices

    return Voices.builtin() if name is None else Voices.load(_existing(voices_path(name), "set of voices"))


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
