"""A session on disk: one JSON record a line, only ever appended to. See docs/formats.md."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.files import MAX_TEXT_BYTES, read_bytes, read_text, write_atomically
from cocotaki.referee.outcome import Outcome
from cocotaki.referee.records import FORMAT, Header, Record, Standing, Verdict, Withdrawn


@cache
def _codec() -> TypeAdapter[Record]:
    return TypeAdapter(Annotated[Record, Field(discriminator="kind")])


def _lines(records: Sequence[Record]) -> bytes:
    return b"".join(_codec().dump_json(record) + b"\n" for record in records)


def append_afterwards(path: Path, records: Sequence[Record]) -> None:
    """Add to a finished session, without the unfinished line that a crash may have left."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    write_atomically(path, data[: data.rfind(b"\n") + 1] + _lines(records))


class SessionWriter:
    def __init__(self, folder: Path, name: str, header: Header) -> None:
        """Start the session `name`, or `name`-2 and so on if that is taken."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for attempt in count(1):
                self.path = folder / (f"{name}.jsonl" if attempt == 1 else f"{name}-{attempt}.jsonl")
                try:
                    self.path.touch(exist_ok=False)
                    break
                except FileExistsError:
                    continue
        except OSError as error:
            raise FileError(folder, f"cannot hold a session: {error.strerror}") from error
        self.append([header])

    def append(self, records: Sequence[Record]) -> None:
        """Verdicts are on the disk when this returns, so that none is spoken and then lost."""
        if not records:
            return
        try:
            with self.path.open("ab") as file:
                file.write(_lines(records))
                if any(isinstance(record, Header | Verdict | Withdrawn) for record in records):
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise FileError(self.path, f"cannot be written: {error.strerror}") from error


@dataclass(frozen=True)
class Session:
    header: Header
    records: tuple[Record, ...]

    @classmethod
    def read(cls, path: Path) -> "Session":
        lines = read_text(path, torn=True).split("\n")
        _check_format(path, lines[0])
        records: list[Record] = []
        for number, line in enumerate(lines, 1):
            try:
                records += [_codec().validate_json(line)] if line.strip() else []
            except ValidationError as error:
                # A crash can leave the last line unfinished.
                if number < len(lines) or number == 1:
                    raise FileError(
                        path, f"this is not a session record ({error.errors()[0]['msg']})", number
                    ) from error
        header = records[0]
        if not isinstance(header, Header):
            raise FileError(path, "a session must start with its header", 1)
        return cls(header, tuple(records[1:]))

    @property
    def outcome(self) -> Outcome:
        """The game as it was ruled at the time, whatever today's referee would decide."""
        game = self.header.game
        standing = Standing(dict.fromkeys(game.players, game.hand), None, game.players[0])
        verdicts: list[Verdict] = []
        for record in self.records:
            if isinstance(record, Verdict):
                verdicts.append(record)
            elif isinstance(record, Withdrawn):
                verdicts = [verdict for verdict in verdicts if verdict != record.verdict]
            elif isinstance(record, Standing):
                standing = record
        return Outcome.of(verdicts, standing)


def _check_format(path: Path, first_line: str) -> None:
    try:
        version = int(json.loads(first_line)["format"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise FileError(path, "this is not a session log", 1) from error
    if version > FORMAT:
        raise NewerFormatError(path, version, FORMAT)
