"""Sound devices as people know them: each one once, under its whole name, spelt right."""

import locale
from contextlib import suppress
from typing import Any

Info = dict[str, Any]  # as PyAudio describes a device

_MME_LETTERS = 31  # Windows' oldest sound interface cuts names to this length


def spelt_right(name: str | bytes) -> str:
    """PortAudio's names are UTF-8, but PyAudio tries the system's code page first, and gives bytes if both fail."""
    if isinstance(name, bytes):
        return name.decode(errors="ignore")
    with suppress(UnicodeError):
        return name.encode(locale.getpreferredencoding(False)).decode()
    return name


def each_once(devices: list[Info], wasapi: int) -> list[Info]:
    """Windows lists a device under up to four host APIs, beside entries that are no device at all.

    WASAPI has exactly the real ones, with whole names. Each is still opened through the first API that can tell it
    from the others, since MME and DirectSound take any sample rate and work from any thread.
    """
    names = list(dict.fromkeys(info["name"] for info in devices if info["hostApi"] == wasapi))

    def whole(name: str) -> str | None:
        if len(name) != _MME_LETTERS:
            return name
        longer = [each for each in names if each.startswith(name)]
        return longer[0] if len(longer) == 1 else None

    def entry(name: str) -> Info:
        own = (info for info in devices if whole(info["name"]) == name or info["name"] == name)
        return next(own) | {"name": name}

    return [entry(name) for name in names] or devices
