"""All that eyes and ears reported of a game, kept so that fusion alone can be measured on it again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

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


class TapingTable(Table):
    """Unlike a session, a tape holds every tick, and goes on to the end whoever seems to have won."""

    def __init__(self, setup: Setup) -> None:
        self._taped: list[Observation | Clock] = []
        super().__init__(setup, lambda record: None)

    @property
    def finished(self) -> bool:
        return False

    def take(self, item: Input) -> None:
        if isinstance(item, Observation | Clock):
            self._taped.append(item)
        super().take(item)

    def tape(self, truth: dict[str, Any]) -> Tape:
        return Tape(self.referee.header, self._taped, truth)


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
