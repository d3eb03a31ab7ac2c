"""All that the referee was given in a game, kept so that fusion alone can be measured on it again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from cocotaki.app.devices.recording import Frame
from cocotaki.app.dialogue.lines import Line
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.table import Setup, Table
from cocotaki.common.files import files_in, read_text, write_atomically
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Announced, Clock, Header, Input, Record


@dataclass(frozen=True)
class Tape:
    header: Header
    inputs: list[Annotated[Input, Field(discriminator="kind")]]
    truth: dict[str, Any]  # as `cocotaki play --json` would print it; see `Script.as_json` for a simulated game
    # The players heard the referee, so the inputs hold its announcements too, and what came of their answers.
    listened: bool = False


class TapingTable(Table):
    """Unlike a session, a tape holds every tick."""

    def __init__(self, setup: Setup, show: Callable[[Record], None], speak: Callable[[Line], None] | None) -> None:
        self.records: list[Record] = []
        self._inputs: list[Input] = []
        self._listened = speak is not None

        def note(record: Record) -> None:
            self.records.append(record)
            if isinstance(record, Input) and not isinstance(record, Clock):
                self._inputs.append(record)
            show(record)

        super().__init__(setup, note, speak)

    def take(self, item: Input) -> None:
        if isinstance(item, Clock):
            self._inputs.append(item)
        super().take(item)

    def tape(self, truth: dict[str, Any]) -> Tape:
        """If nobody listened, the announcements are left out: whoever referees it again makes his own."""
        inputs = [item for item in self._inputs if self._listened or not isinstance(item, Announced)]
        return Tape(self.referee.header, inputs, truth, self._listened)


def record_tape(setup: Setup, film: Iterable[Frame | np.ndarray], has_sound: bool, truth: dict[str, Any]) -> Tape:
    (game,) = referee_film(setup, film, has_sound, table=TapingTable)
    return cast(TapingTable, game.table).tape(truth)


def kept(folder: Path | None, name: str, record: Callable[[], Tape]) -> Tape:
    """The tape of this name in the folder. If there is none, it is recorded and put there."""
    if folder is None:
        return record()
    path = folder / f"{name}.json"
    if not path.exists():
        write_tape(path, record())
    return read_tape(path)


def write_tape(path: Path, tape: Tape) -> None:
    write_atomically(path, TypeAdapter(Tape).dump_json(tape))


def read_tapes(folder: Path) -> dict[str, Tape]:
    if not (paths := files_in(folder, {".json"})):
        raise FileError(folder, "there are no tapes here; `bench films` and `bench tournament` keep them with --tapes")
    return {path.stem: read_tape(path) for path in paths}


def read_tape(path: Path) -> Tape:
    try:
        return TypeAdapter(Tape).validate_json(read_text(path))
    except ValidationError as error:
        raise FileError(path, f"this is not a tape of observations ({error.errors()[0]['msg']})") from error
