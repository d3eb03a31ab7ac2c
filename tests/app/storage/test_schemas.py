"""Stored files are written from classes, so a rename in the code would change a format unnoticed.

After a change that old files survive, `python tests/app/storage/test_schemas.py` renews the pins. Their diff then shows
what the change means for stored files, and whether the format needs a new version.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter

from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.sheets import Notes
from cocotaki.audio.voices import Voices
from cocotaki.referee.edition import Edition
from cocotaki.referee.records import Record
from cocotaki.vision.deck import Deck

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROSE = ("title", "description")


def without_prose(schema):
    if isinstance(schema, dict):
        return {
            key: without_prose(part) for key, part in schema.items() if key not in PROSE or not isinstance(part, str)
        }
    return [without_prose(part) for part in schema] if isinstance(schema, list) else schema


def fields(kind, but=()):
    """A line for each field of each class that `kind` is made of."""
    schema = without_prose(TypeAdapter(kind).json_schema(mode="validation"))
    for name, part in sorted({**schema.pop("$defs", {}), "": schema}.items()):
        if name in but:
            continue
        if "properties" not in part:
            yield f"{name}: {json.dumps(part, sort_keys=True)}"
        for key, value in sorted(part.get("properties", {}).items()):
            need = "" if key in part.get("required", ()) else "?"
            yield f"{name}.{key}{need}: {json.dumps(value, sort_keys=True).replace('#/$defs/', '')}"


def arrays(kind, old):
    """What an archive holds when it is saved today."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(FIXTURES / "version-1" / old, folder))
        kind.load(path).save(path)
        with np.load(path) as stored:
            for name, array in sorted(stored.items()):
                holds = "text" if array.dtype.kind == "U" else array.dtype
                yield f"{name}: {holds} {array.item() if name in ('format', 'version') else array.shape[1:]}"


FORMATS = {
    "session": lambda: fields(Record, but=("Edition", "Windows", "Colour", "")),
    "sheet": lambda: fields(Notes),
    "edition": lambda: fields(Edition),
    "settings": lambda: fields(Settings),
    "deck": lambda: arrays(Deck, "decks/ours.npz"),
    "voices": lambda: arrays(Voices, "voices/ours.npz"),
}


def pin(name):
    return FIXTURES / "schemas" / f"{name}.txt"


@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_format_is_as_pinned(name):
    assert list(FORMATS[name]()) == pin(name).read_text("utf-8").splitlines()


if __name__ == "__main__":
    for name, lines in FORMATS.items():
        pin(name).write_text("".join(f"{line}\n" for line in lines()), "utf-8")
