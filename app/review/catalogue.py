"""The list of stored games. What it shows of each is kept in an index, so a log is read only when it has changed."""

import json
import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from cocotaki.app.review import summary, unjudged
from cocotaki.app.storage import clips, home, rescued, unsaved
from cocotaki.common.files import write_atomically
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import LIVE, Identity, identities
from cocotaki.referee.session import Session, is_running

# The index only saves time: one that is missing, damaged or of another version is made afresh.
INDEX, FORMAT = ".index.json", 3
# Seconds. A log that has lain untouched for longer is not asked for its lock, which would take too long for them all.
MAY_BE_RUNNING = 24 * 3600


@dataclass(frozen=True)
class Listed:
    name: str
    size: int
    changed_ns: int
    started: str = ""
    source: str = ""
    simulated: bool = False
    players: list[str] = field(default_factory=list)
    dealt_to: list[str] = field(default_factory=list)  # without those who joined
    introduced: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by player, as JSON
    winner: str | None = None
    plays: int = 0
    fines: int = 0
    unjudged: dict[str, int] = field(default_factory=dict)  # moments, by the cause
    ended: bool = False
    error: str | None = None  # the log is damaged; the other fields tell what could still be read

    @property
    def identities(self) -> dict[str, Identity]:
        return {player: Identity(**own) for player, own in self.introduced.items()}

    @property
    def running(self) -> bool:
        recent = time.time() - self.changed_ns / 1e9 < MAY_BE_RUNNING
        return recent and not self.winner and is_running(home.sessions_folder() / f"{self.name}.jsonl")

    @property
    def cut_off(self) -> bool:
        return self.source == LIVE and not (self.winner or self.ended or self.error)

    @property
    def resumable(self) -> bool:
        return self.cut_off and not self.running


def games(fits: Callable[[Listed], bool] | None = None) -> Generator[Listed, None, None]:
    """The newest first. A log is read only when its turn comes, so a first page does not wait for the others.

    `fits` may go only by who played, when, and from which source.
    """
    folder = home.sessions_folder()
    index, names = _load(folder / INDEX), _names(folder)
    changed = False
    try:
        for name in names:
            try:
                status = os.stat(f"{folder}/{name}.jsonl")  # noqa: PTH116 (a Path for each takes as long as all the rest)
            except OSError:
                continue  # deleted meanwhile
            game = index.get(name)
            if game is None or (game.size, game.changed_ns) != (status.st_size, status.st_mtime_ns):
                path = folder / f"{name}.jsonl"
                if fits and not _may_fit(path, fits):
                    continue
                game = index[name] = _read(path, status.st_size, status.st_mtime_ns)
                changed = True
            if fits is None or fits(game):
                yield game
    finally:
        if changed:
            _save(folder / INDEX, (index[name] for name in names if name in index))


def listed(name: str) -> Listed | None:
    """As it is now, or None once it has been deleted. It is cheap enough to ask at every turn of a loop."""
    path = home.sessions_folder() / f"{name}.jsonl"
    try:
        status = path.stat()
    except OSError:
        return None
    return _read_once(path, status.st_size, status.st_mtime_ns)


def delete(log: Path) -> None:
    """Nothing of the game stays behind, not even its players' names in the index."""
    unsaved.give_up(log)
    rescued.discard(log)
    clips.delete(log.stem)  # first, so that no clip can outlive the game that leads to it
    try:
        log.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(log, f"cannot be deleted: {error.strerror}") from error
    home.erase([home.tally_path(log.stem)])
    index = _load(path := home.sessions_folder() / INDEX)
    if index.pop(log.stem, None):
        _save(path, index.values())


def _names(folder: Path) -> list[str]:
    files = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    return sorted((file[:-6] for file in files if file.endswith(".jsonl") and file[0] != "."), reverse=True)


def _load(path: Path) -> dict[str, Listed]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            return {game["name"]: Listed(**game) for game in stored["games"]}
    return {}


def _save(path: Path, rows: Iterable[Listed]) -> None:
    with suppress(FileError):
        write_atomically(path, json.dumps({"format": FORMAT, "games": list(map(vars, rows))}).encode())


def _may_fit(path: Path, fits: Callable[[Listed], bool]) -> bool:
    """From the lines that name the players alone, which takes a small part of the time that `_read` does."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        first, _, rest = path.read_bytes().partition(b"\n")
        header = json.loads(first)
        players = [*header["game"]["players"], *(join["order"]["player"] for join in _lines_with(b'"join"', rest))]
        introduced = {name: own for line in _lines_with(b'"introduced"', rest) for name, own in line["players"].items()}
        source, simulated = header["source"], header.get("simulated", False)
        return fits(Listed(path.stem, 0, 0, header["started"], source, simulated, players, introduced=introduced))
    return True


def _lines_with(word: bytes, lines: bytes) -> list[Any]:
    return [json.loads(line) for line in lines.splitlines() if word in line] if word in lines else []


def _read(path: Path, size: int, changed_ns: int) -> Listed:
    file, error = (path.stem, size, changed_ns), None
    try:
        session = Session.read(path)
    except FileError as damage:
        error = str(damage)
        try:
            session = Session.salvage(path)
        except FileError:
            return Listed(*file, error=error)
    header, result = session.header, session.outcome.as_json()
    return Listed(
        *file,
        started=header.started,
        source=header.source,
        simulated=header.simulated,
        players=summary.players(session),
        dealt_to=list(header.game.players),
        introduced={player: asdict(own) for player, own in identities(session.records).items()},
        winner=result["winner"],
        plays=len(result["plays"]),
        fines=len(result["fines"]),
        unjudged=unjudged.tally(summary.moments(session)),
        ended=session.ended,
        error=error,
    )


_read_once = lru_cache(256)(_read)
