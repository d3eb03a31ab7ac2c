"""Reading files as people save them, and writing them so that a crash loses nothing."""

import errno
import json
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from cocotaki.common.errors import FileError

MAX_TEXT_BYTES, MAX_JSON_BYTES = 50_000_000, 1_000_000
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# With the number of the process that writes it, which earlier releases left out.
DRAFT = re.compile(r"\.draft-(?:(\d{1,9})-)?\w{8}")

Guessed = Callable[[Path, str], None]  # a file, and the code page in which it was read


def own_path(text: str) -> Path:
    """A path that people wrote. `~` is their home; `~name` stays as it is where there is no such user."""
    if "\0" in text:
        raise FileError(text.replace("\0", " "), "this cannot be a file's name")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises instead


def temporary_folders() -> list[Path]:
    """The likeliest first. `tempfile.gettempdir` would try to write in each, and fail on a full disk."""
    named = (tempfile.tempdir, *map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), "/tmp", "/var/tmp")
    return list(dict.fromkeys(Path(name) for name in named if name and os.access(name, os.R_OK)))


def require_file(path: Path) -> None:
    try:
        if path.is_dir():
            raise FileError(path, "this is a folder, not a file")
        if not path.is_file():
            raise FileError(path, "there is no such file")
        if not path.stat().st_size:
            raise FileError(path, "the file is empty")
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def require_within(path: Path, limit: int) -> None:
    """By the size that the system tells, before anything is read."""
    try:
        if path.is_dir():
            raise FileError(path, "this is a folder, not a file")
        if path.stat().st_size > limit:
            raise _too_large(path, limit)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def read_bytes(path: Path, limit: int) -> bytes:
    require_within(path, limit)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)  # a pipe tells no size
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
    if len(data) > limit:
        raise _too_large(path, limit)
    return data


def _too_large(path: Path, limit: int) -> FileError:
    return FileError(path, f"the file is larger than {limit // 1_000_000} MB")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES, guessed: Guessed | None = None) -> str:
    """What people have typed, in whatever encoding their editor saved it, with accents in one form.

    A few short names can fit several code pages, so `guessed` is told whenever one is taken.
    """
    import chardet  # slow to import, and only such files need it

    data = read_bytes(path, limit)
    with suppress(UnicodeDecodeError):
        # No editor saves in these two, and they would find other letters in plain ASCII.
        found = chardet.detect(data, max_bytes=limit, compat_names=False, exclude_encodings=("utf-7", "hz"))
        if encoding := found["encoding"]:
            text = data.decode(encoding)
            if guessed and not (encoding.startswith("utf") or text.isascii()):
                guessed(path, encoding)
            return unicodedata.normalize("NFC", text)
    raise FileError(path, "this is not a text file")


def read_json(path: Path) -> object:
    """JSON is UTF-8 or UTF-16. A guess at a code page would garble the few names among its English keys."""
    data = read_bytes(path, MAX_JSON_BYTES)
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise FileError(path, f"this is not JSON: {error.msg}", error.lineno) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, "this is not UTF-8; save the file as UTF-8", line) from error
    except RecursionError as error:
        raise FileError(path, "this is nested too deeply") from error
    except ValueError as error:  # Python's limit on digits
        text = data.decode(json.detect_encoding(data), "replace")
        longest = max(re.findall(r"\d+", text), key=len)
        line = text.partition(longest)[0].count("\n") + 1
        raise FileError(path, f"a number has {len(longest):,} digits", line) from error


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files of a folder that end in one of `suffixes`, in any letter case, without hidden ones."""
    try:
        found = sorted(folder.iterdir())
    except OSError as error:
        raise FileError(folder, error.strerror or str(error)) from error
    return [path for path in found if path.suffix.lower() in suffixes and not path.name.startswith(".")]


def bare_stem(path: Path, suffixes: Collection[str]) -> str:
    """Windows hides endings, so people type a second one: `dog.jpg.jpg`."""
    while Path(path.stem).suffix.lower() in suffixes:
        path = Path(path.stem)
    return path.stem


def write_atomically(path: Path, data: bytes) -> None:
    """Afterwards `path` holds either all of `data` or what it held before."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".draft-{os.getpid()}-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            _replace(Path(draft), path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error


def is_abandoned_draft(path: Path) -> bool:
    """Whether a crash left it behind in the middle of `write_atomically`."""
    if (draft := DRAFT.fullmatch(path.name)) is None:
        return False
    import psutil  # slow to import, and seldom needed

    return not (draft[1] and psutil.pid_exists(int(draft[1])))


def _replace(draft: Path, path: Path) -> None:
    # Windows refuses while another copy of the program, or a virus scanner, is reading the file.
    for _ in range(10):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.05)
    draft.replace(path)
