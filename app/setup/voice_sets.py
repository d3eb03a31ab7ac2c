"""The sets of voices as the sound step shows them."""

from contextlib import suppress
from typing import Any

from cocotaki.app.storage.labels import Label
from cocotaki.app.storage.shelves import VOICES
from cocotaki.audio.voices import Voices, read_takes
from cocotaki.referee.cards import NOISE, TALK, WORDS
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import ENGLISH, Messages

PICTURES = ("rooster", "cow", "dog", "cat", "sheep", "frog", "donkey", "lion", "pig", "duck", "horse", "bird")


def listed(messages: Messages) -> list[dict[str, Any]]:
    """A damaged set has no takes, and can still be deleted."""
    tiles = []
    for place, path in enumerate(VOICES.paths()):
        picture = Label.of(path).picture or PICTURES[place % len(PICTURES)]
        tile: dict[str, Any] = {"name": path.stem, "title": VOICES.title(path, messages), "takes": []}
        with suppress(InputError, OSError):
            tile["takes"] = [{"call": call, "speaker": speaker} for call, speaker, _ in read_takes(path)]
            tile["saved"] = path.stat().st_mtime
        tiles.append(tile | {"picture": picture})
    return tiles


def unknown(wanted: list[str], taught: set[str], language: str) -> list[str]:
    """The built-in calls serve only while no call is taught, and they and the built-in words are English."""
    known = set(taught)
    if language == ENGLISH:
        known |= {*WORDS, *(() if taught - {TALK, NOISE, *WORDS} else Voices.builtin().calls)}
    return [call for call in wanted if call not in known]
