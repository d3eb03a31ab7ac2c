"""Finds and reads edition files: the shipped ones, and a family's own. See docs/editions.md."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cocotaki.common.files import Guessed, files_in, own_path, read_text
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition import DEFAULT, SHIPPED, Edition, Mistake, Windows
from cocotaki.referee.errors import FileError, InputError, NewerFormatError

FORMAT = 1
# Far beyond any real edition. The TOML reader's time grows with the square of a key's parts, and ours with that of
# the options.
_MOST_LETTERS, _MOST_DOTS, _MOST_DIGITS, _MOST_OPTIONS = 100_000, 50, 30, 50
_RULE_KEYS = [key for key in Edition.model_fields if key not in ("format", "name", "title", "options")]
_TABLE_KEYS = {"fines": list(map(str, Mistake)), "windows": [field.name for field in fields(Windows)]}
_MOST_BYTES = 1_000_000


def edition_files(own_folder: Path | None = None) -> dict[str, Path]:
    """By name: the default, the other shipped editions, then the family's own, which cannot replace a shipped one."""
    found = {DEFAULT: SHIPPED / f"{DEFAULT}.toml"}
    for folder in (SHIPPED, own_folder):
        for path in files_in(folder, [".toml"]) if folder and folder.is_dir() else ():
            found.setdefault(path.stem.lower(), path)
    return found


def load_edition(name_or_path: str, own_folder: Path | None = None, guessed: Guessed | None = None) -> Edition:
    known = edition_files(own_folder)
    if path := known.get(name_or_path.strip().lower()):
        return _read(path, guessed)
    if (path := own_path(name_or_path)).suffix or len(path.parts) > 1:
        return _read(path, guessed)
    raise InputError(f"there is no edition '{name_or_path}': give a .toml file, or one of {', '.join(known)}")


def _read(path: Path, guessed: Guessed | None = None) -> Edition:
    text = path.read_text("utf-8") if path.parent == SHIPPED else read_text(path, _MOST_BYTES, guessed)
    text = re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")
    _check_size(path, text)
    try:
        written = _parse(text)
    except (ValueError, RecursionError) as error:
        raise FileError(path, f'this is not TOML: {error}. A line looks like: skips = "frog"') from error
    with _blaming(path, text):
        keys = _tidy(written, ["format", "based_on", "title", "options", *_RULE_KEYS])
        version, base = keys.pop("format", FORMAT), keys.pop("based_on", None)
        if not str(version).isdecimal():
            raise InputError(f"'format' must be {FORMAT}")
        if int(version) > FORMAT:
            raise NewerFormatError(path, int(version), FORMAT)
        if isinstance(options := keys.get("options"), dict) and len(options) > _MOST_OPTIONS:
            raise InputError(f"'options' has more than {_MOST_OPTIONS} entries")
        keys = {"title": "", **keys, "name": path.stem.lower()}
        edition = Edition.model_validate(keys) if base is None else _base(str(base)).changed(keys)
        for option in edition.options:
            edition.with_options([option])
        return edition


def _check_size(path: Path, text: str) -> None:
    if len(text) > _MOST_LETTERS:
        raise FileError(path, f"an edition has {_MOST_LETTERS:,} characters at most")
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#"):
            continue
        if line.count(".") > _MOST_DOTS:
            raise FileError(path, f"the line has more than {_MOST_DOTS} dots", number)
        if re.search(rf"\d[\da-fA-Fxo_]{{{_MOST_DIGITS}}}", line):
            raise FileError(path, f"a number has more than {_MOST_DIGITS} digits", number)


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(re.sub("[“”„]", '"', text))  # some editors curl quotes unasked


def _base(name: str) -> Edition:
    if plain_name(name) not in (shipped := edition_files()):
        raise InputError(f"'based_on' must be one of {', '.join(shipped)}, not '{name}'")
    return _read(shipped[plain_name(name)])


def _tidy(table: dict[str, Any], allowed: list[str]) -> dict[str, Any]:
    """The table with each key in its one spelling. Raises InputError for a key that means nothing."""
    spellings, tidy = {plain_name(key): key for key in allowed}, {}
    for written, value in table.items():
        key = spellings.get(plain_name(written))
        if key is None:
            close = get_close_matches(written.lower(), allowed, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"here you can use {', '.join(allowed)}"
            raise InputError(f"'{written}' is not a key; {hint}")
        if key in tidy:
            raise InputError(f"'{written}' is given twice")
        if key in _TABLE_KEYS and isinstance(value, dict):
            value = _tidy(value, _TABLE_KEYS[key])
        elif key == "options" and isinstance(value, dict):
            value = {
                plain_name(name).replace(" ", "-"): _tidy(changes, _RULE_KEYS) if isinstance(changes, dict) else changes
                for name, changes in value.items()
            }
        tidy[key] = value
    return tidy


@contextmanager
def _blaming(path: Path, text: str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except (InputError, ValidationError) as error:
        cause = _cause(error) if isinstance(error, ValidationError) else str(error)
        raise FileError(path, cause, _line_of(cause, text)) from error


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    keys = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    if first["type"] == "missing":
        return f"'{keys[-1]}' is missing; give it, or start the file with based_on = \"{DEFAULT}\""
    if first["type"] == "value_error":
        return first["msg"].removeprefix("Value error, ")
    wanted = first["msg"].removeprefix("Input ").replace("valid tuple", "list in [brackets]")
    return f"'{keys[-1]}' {wanted.replace('valid dictionary', 'table')}, not {first['input']!r}"


def _line_of(cause: str, text: str) -> int | None:
    """Each cause starts with the word at fault in quotes. If only one line holds that word, it is the line."""
    word = plain_name(cause.partition("'")[2].partition("'")[0])
    holds = re.compile(rf"(?<!\w)(?<!\w ){re.escape(word)}(?! ?\w)")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if holds.search(plain_name(line.split("#")[0]))]
    return lines[0] if len(lines) == 1 else None
