"""A session on disk: one JSON record a line, only ever appended to. See docs/formats.md."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count, dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from cocotaki.common import locks
from cocotaki.common.files import MAX_TEXT_BYTES, NO_ROOM, read_bytes, write_atomically
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.observations import Laid, Numbering, Opened
from cocotaki.referee.records import (
    FORMAT,
    Amended,
    Ended,
    Header,
    Named,
    Outcome,
    Reconsidered,
    Record,
    Seated,
    Standing,
    Verdict,
    Withdrawn,
    following,
)
from cocotaki.referee.rulings import Played

if TYPE_CHECKING:
    from filelock import BaseFileLock

MOST_SECONDS = 10**10  # enough for a program that counts from 1970
_TIMES = ("at", "until", "target", "seen", "heard", "in_step", "told_at")


@cache
def _codec() -> TypeAdapter[Record]:
    return TypeAdapter(Annotated[Record, Field(discriminator="kind")], config=ConfigDict(allow_inf_nan=False))


def lines_of(records: Sequence[Record]) -> bytes:
    return b"".join(_codec().dump_json(record) + b"\n" for record in records)


def binding(records: Sequence[Record]) -> list[Record]:
    """Without the rulings that hindsight replaced, which nobody was told and nobody took back."""
    since = max((number for number, each in enumerate(records, 1) if isinstance(each, Reconsidered)), default=0)
    return list(dropwhile(lambda record: since and isinstance(record, Withdrawn), records[since:]))


def append_afterwards(path: Path, more: Callable[["Session"], Sequence[Record]]) -> "Session":
    """Add to a session that is not running, all or nothing, and give it as it was. Nobody else can add meanwhile."""
    with closing(SessionWriter.reopen(path)) as log:
        if lines := lines_of(more(before := Session.read(path))):
            if len(log.whole) + len(lines) > MAX_TEXT_BYTES:
                raise FileError(path, "this game's log is too long to take another change")
            write_atomically(path, log.whole + lines)
        return before


def rewrite(
    path: Path, concerns: Callable[[str], bool], change: Callable[[Record], Record], added: Sequence[Record]
) -> None:
    """For erasing. It changes the lines that it `concerns`, or drops them if damaged. The `added` follow the header."""
    with held(path):
        before, lines = _text_of(path).split("\n"), []
        for line in before:
            if not concerns(line):
                lines.append(line)
            elif record := _record_or_none(line):
                encoded, changed = lines_of([record]), lines_of([change(record)])
                lines.append(line if changed == encoded else changed.decode().rstrip("\n"))
        lines[1:1] = (lines_of([record]).decode().rstrip("\n") for record in added)
        if lines != before:
            write_atomically(path, "\n".join(lines).encode(errors="surrogateescape"))


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Nobody starts or resumes a session under this name meanwhile."""
    if (lock := _lock(path)) is None:
        raise FileError(path, "this game is still running")
    try:
        yield
    finally:
        lock.release()


def is_running(path: Path) -> bool:
    """Whether this or another copy of the program is writing the session."""
    return locks.is_held(_lock_path(path))


def _lock_path(path: Path) -> Path:
    return path.parent / ".locks" / path.stem


def _lock(path: Path) -> "BaseFileLock | None":
    """None if it is taken."""
    try:
        return locks.take(_lock_path(path))
    except OSError as error:
        raise FileError(path.parent, f"cannot hold a session: {error.strerror}") from error


class SessionWriter:
    """Holds its session against other writers until `close`."""

    path: Path
    _whole: bytearray
    trouble: str | None  # why records are waiting in memory
    _lock: "BaseFileLock | None"

    def __init__(self, folder: Path, name: str, header: Header) -> None:
        """Start the session `name`, or `name`-2 and so on if that is taken. On a full disk it starts in memory."""
        names = (f"{name}.jsonl" if attempt == 1 else f"{name}-{attempt}.jsonl" for attempt in count(1))
        self._free_paths = (folder / each for each in names if not (folder / each).exists())
        self._hold(next(self._free_paths), None, lines_of([header]))
        self._is_made = False
        try:
            self._create()
        except FileError as error:
            if getattr(error.__cause__, "errno", None) not in NO_ROOM:
                self._let_go()
                raise
            self.trouble = str(error)

    def _create(self) -> None:
        """Another writer may have taken the name since."""
        self._lock = self._lock or _lock(self.path)
        while not self._lock or self.path.exists():
            self._let_go()
            self.path = next(self._free_paths)
            self._lock = _lock(self.path)
        write_atomically(self.path, self.whole)
        self._is_made, self._written = True, len(self._whole)

    @classmethod
    def reopen(cls, path: Path) -> "SessionWriter":
        """Go on with a session, without the unfinished line that a crash may have left."""
        if (lock := _lock(path)) is None:
            raise FileError(path, "this game is still running")
        try:
            whole, _, last = _text_of(path).rpartition("\n")
            lines = (f"{part}\n" for part in (whole, last if _is_record(last) else "") if part)
            mended = "".join(lines).encode(errors="surrogateescape")
            if mended != read_bytes(path, MAX_TEXT_BYTES):
                write_atomically(path, mended)
        except FileError:
            lock.release()
            raise
        writer = cls.__new__(cls)
        writer._hold(path, lock, mended)
        return writer

    def _hold(self, path: Path, lock: "BaseFileLock | None", lines: bytes) -> None:
        self.path, self._lock, self._is_made = path, lock, True
        self._whole, self._written, self._must_sync = bytearray(lines), len(lines), False
        self.trouble = None

    @property
    def whole(self) -> bytes:
        """The file as it should be, with what is still waiting in memory."""
        return bytes(self._whole)

    def append(self, records: Sequence[Record]) -> None:
        """Verdicts are on the disk when this returns, so that none is spoken and then lost.

        A full disk does not stop the game: the records wait in memory, and every later call tries again.
        """
        self._whole += lines_of(records)
        self._must_sync |= any(isinstance(record, Verdict | Withdrawn) for record in records)
        if self._written == len(self._whole) and not self.trouble:
            return
        try:
            if not self._is_made:
                self._create()
            with self.path.open("r+b", buffering=0) as file:
                file.seek(0, os.SEEK_END)
                while self._written < len(self._whole):
                    self._written += file.write(self._whole[self._written :])
                if self._must_sync:
                    os.fsync(file.fileno())
            self.trouble, self._must_sync = None, False
        except OSError as error:
            self.trouble = f"{self.path}: {error.strerror}"
        except FileError as error:
            self.trouble = str(error)

    def close(self) -> None:
        """If `trouble` is set afterwards, the end of the game is only in `whole`."""
        self.append([])
        self._let_go()

    def _let_go(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None


def _text_of(path: Path) -> str:
    """A crash may have cut it in the middle of a letter or padded it with zeros. A bad byte spoils only its line."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    try:
        return data.decode(json.detect_encoding(data), "surrogateescape").rstrip("\0")
    except UnicodeDecodeError as error:
        raise FileError(path, "this is not a session log", 1) from error


def _record_or_none(line: str) -> Record | None:
    try:
        return _checked(_codec().validate_json(line))
    except (ValidationError, InputError):
        return None


def _is_record(line: str) -> bool:
    try:
        _codec().validate_json(line)
    except ValidationError:
        return False
    return True


@dataclass(frozen=True)
class Session:
    header: Header
    records: tuple[Record, ...]
    damaged: tuple[int, ...] = field(default=(), kw_only=True)  # the lines that `salvage` passed over

    @classmethod
    def read(cls, path: Path) -> "Session":
        lines = _text_of(path).split("\n")
        _check_format(path, lines[0])
        records: list[Record] = []
        numbered = Numbering()
        for number, line in enumerate(lines, 1):
            try:
                records += [numbered(_checked(_codec().validate_json(line)))] if line.strip() else []
            except InputError as error:
                raise FileError(path, str(error), number) from error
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

    @classmethod
    def salvage(cls, path: Path) -> "Session":
        """Like `read`, but damaged lines are passed over. Only the header must be whole."""
        try:
            return cls.read(path)
        except NewerFormatError:
            raise
        except FileError:
            lines = _text_of(path).split("\n")
            header, *records = map(_record_or_none, lines)
            if not isinstance(header, Header):
                raise
        damaged = [number for number, record in enumerate(records, 2) if record is None and lines[number - 1].strip()]
        return cls(header, tuple(map(Numbering(), filter(None, records))), damaged=tuple(damaged))

    @property
    def ended(self) -> bool:
        """Whether people ended the game on purpose. Resuming it seats them again."""
        return isinstance(next((r for r in reversed(self.records) if isinstance(r, Ended | Seated)), None), Ended)

    @property
    def in_hindsight(self) -> bool:
        return any(isinstance(record, Reconsidered) for record in self.records)

    @property
    def outcome(self) -> Outcome:
        """The game as it was ruled at the time, whatever today's referee would decide."""
        game = self.header.game
        standings = (record for record in reversed(self.records) if isinstance(record, Standing))
        return Outcome.of(following([], self.records), next(standings, Standing(game.hands, None, game.players[0])))


def _checked(record: Record) -> Record:
    """Cards are stored as text, which the types alone would let be any text. So too, a time could be any number."""
    for name in _TIMES:
        if abs(getattr(record, name, None) or 0) > MOST_SECONDS:
            raise InputError(f"'{name}' is more than {MOST_SECONDS:,} seconds")
    cards: Iterable[str | None] = ()
    match record:
        case Opened(faces=faces) | Laid(faces=faces):
            cards = faces
        case Named(faces=named):
            cards = [face for faces in named.values() for face in faces]
        case Verdict(_, ruling, why):
            for heard in why.heard:
                _checked(heard)
            cards = why.top, why.card, ruling.card if isinstance(ruling, Played) else None
        case Standing(top=card) | Amended(card=card):
            cards = (card,)
        case Withdrawn(_, verdict):
            _checked(verdict)
    for card in cards:
        if card is not None:
            Card.parse(card)
    return record


def _check_format(path: Path, first_line: str) -> None:
    try:
        version = int(json.loads(first_line)["format"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise FileError(path, "this is not a session log", 1) from error
    if version > FORMAT:
        raise NewerFormatError(path, version, FORMAT)
