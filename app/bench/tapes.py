"""All that eyes and ears reported of a game, kept so that fusion alone can be measured on it again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.table import Setup, Table
from cocotaki.common.files import read_text, write_atomically
from cocotaki.referee.errors import FileError
from cocotaki.referee.observations import Observation
from cocotaki.referee.records import Clock, Header, Input


@dataclass(frozen=True)
class Tape:
    header: Header
    inputs: list[Annotated[Observation | Clock, Field(discriminator="kind")]]
    truth: dict[str, Any]  # as `cocotaki play --json` would print it; a simulated game adds its "deeds"


class _TapingTable(Table):
    """Unlike a session, a tape holds every tick, and nothing but what eyes and ears reported."""

    @cached_property
    def taped(self) -> list[Observation | Clock]:
        return []

    def take(self, item: Input) -> None:
        if isinstance(item, Observation | Clock):
            self.taped.append(item)
        super().take(item)


def record_tape(setup: Setup, film: Iterable[Frame | np.ndarray], has_sound: bool, truth: dict[str, Any]) -> Tape:
    (game,) = referee_film(setup, film, has_sound, table=_TapingTable)
    return Tape(game.table.referee.header, cast(_TapingTable, game.table).taped, truth)


def kept(folder: Path | None, name: str, record: Callable[[], Tape]) -> Tape:
    """The tape of this name in the folder. If there is none, it is recorded and put there."""
    if folder is None:
        return record()
    path = folder / f"{name}.json"
    if not path.exists():
        write_atomically(path, TypeAdapter(Tape).dump_json(record()))
    return read_tape(path)


def read_tape(path: Path) -> Tape:
    try:
        return TypeAdapter(Tape).validate_json(read_text(path))
    except ValidationError as error:
        raise FileError(path, f"this is not a tape of observations ({error.errors()[0]['msg']})") from error
