"""Reading files as people save them, and writing them so that a crash loses nothing."""

import codecs
import errno
import json
import locale
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from cocotaki.common.errors import FileError

MAX_TEXT_BYTES = 50_000_000
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# With the number of the process that writes it, which earlier releases left out.
DRAFT = re.compile(r"\.draft-(?:(\d{1,9})-)?\w{8}")


def own_path(text: str) -> Path:
    """A path that people wrote. `~` is their home; `~name` stays as it is where there is no such user."""
    if "\0" in text:
        raise FileError(text.replace("\0", " "), "this cannot be a file's name")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises instead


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


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.is_dir():
            raise FileError(path, "this is a folder, not a file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
    if len(data) > limit:
        raise FileError(path, f"the file is larger than {limit // 1_000_000} MB")
    return data


def read_text(path: Path, torn: bool = False) -> str:
    """The text of a file in UTF-8, UTF-16 or the Windows code page, with accents in one form.

    With `torn`, a crash may have cut the file in the middle of a letter or padded it with zeros.
    """
    data = read_bytes(path, MAX_TEXT_BYTES)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", locale.getencoding(), "cp1252"]
    for encoding in encodings:
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(data, final=not torn)
        except UnicodeDecodeError:
            continue
        text = text.rstrip("\0") if torn else text
        if "\0" not in text:
            return unicodedata.normalize("NFC", text)
    raise FileError(path, "this is not a text file")


def read_json(path: Path) -> object:
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"this is not JSON: {error.msg}", error.lineno) from error
    except RecursionError as error:
        raise FileError(path, "this is nested too deeply") from error
    except ValueError as error:  # Python's limit on digits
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
