"""What a family has written on a box of cards or a set of voices. It lies beside it, as NAME.json.

Sessions and settings refer to the file's name, so renaming changes only the label.
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cocotaki.app.storage.stores import changing
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition import Animal
from cocotaki.referee.errors import FileError


class Label(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    title: str = ""
    picture: str = ""  # a face of the box, or an animal for voices
    # What a box is played with, as in the settings. Without an edition, nothing is known of these.
    edition: str | None = None
    animals: Annotated[tuple[Animal, ...], Field(min_length=1, max_length=30)] | None = None
    hand: Annotated[int, Field(ge=1, le=99)] | None = None
    box: Annotated[int, Field(ge=15, le=999)] | None = None
    # Whether it was the chosen box when the family last put such cards away. None if they never have.
    in_use: bool | None = None

    @classmethod
    def of(cls, taught: Path) -> "Label":
        """A label that is missing or unreadable must not cost the family what it has taught."""
        with suppress(FileError, ValidationError):
            return cls.model_validate(read_json(taught.with_suffix(".json")))
        return cls()


def relabel(taught: Path, **changes: object) -> None:
    with changing():
        old = Label.of(taught)
        if (new := old.model_copy(update=changes)) != old:
            write_atomically(taught.with_suffix(".json"), (new.model_dump_json(indent=2) + "\n").encode())


def titled(folder: Path, title: str) -> Path | None:
    wanted = plain_name(title)
    return next((path for path in folder.glob("*.npz") if wanted and plain_name(Label.of(path).title) == wanted), None)
