"""PortAudio without its chatter: each device once, under the name that people know, and errors that say what to do."""

import contextlib
import locale
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from cocotaki.audio.devices.probe import crash_of
from cocotaki.referee.errors import DeviceError

Info = dict[str, Any]  # as PyAudio describes a device

_MME_LETTERS = 31  # Windows' oldest sound interface cuts names to this length

Direction = Literal["input", "output"]
_NOUNS = {"input": "microphone", "output": "speaker"}
# PortAudio's set-up is not thread-safe, and neither is swapping standard error.
_LOCK = threading.RLock()
_INT16, _WASAPI = 8, 13  # pyaudio.paInt16 and paWASAPI
_PROBE_SECONDS = 20  # a missing device is retried far more often than a child process is worth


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


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """ALSA and JACK print a screenful to standard error, from C, while PortAudio looks for devices."""
    if sys.platform != "linux":  # on Windows, swapping standard error would close the console's handle under Typer
        with _LOCK:
            yield
        return
    with _LOCK, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        sys.stderr.flush()
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def microphones() -> list[str]:
    """The names of this computer's microphones. While any device is open, one plugged in since is not among them."""
    with _quietly():
        try:
            system = _start("input")
        except DeviceError:
            return []
        try:
            return list(dict.fromkeys(info["name"] for info in _listed(system, "input")))
        finally:
            system.terminate()


def _start(direction: Direction) -> Any:
    try:
        import pyaudio

        if crash := _crash_on_starting(int(time.monotonic() // _PROBE_SECONDS)):
            raise DeviceError(f"the sound system does not start ({crash}): check the sound settings")
        return pyaudio.PyAudio()
    except ImportError as error:
        raise DeviceError(
            f"the {_NOUNS[direction]} needs PyAudio and PortAudio: the set-up installs them, or says what is missing"
        ) from error
    except OSError as error:
        raise DeviceError(f"the sound system does not start ({error}): check the sound settings") from error


@lru_cache(maxsize=1)
def _crash_on_starting(period: int) -> str | None:
    """PortAudio aborts the process on some broken sound settings. The answer holds for one `period` of time."""
    return crash_of("import pyaudio; pyaudio.PyAudio().terminate()")


def _listed(system: Any, direction: Direction) -> list[Info]:
    every = [_respelt(system.get_device_info_by_index(index)) for index in range(system.get_device_count())]
    devices = [info for info in every if info[f"max{direction.title()}Channels"] > 0]
    if sys.platform == "win32":
        with contextlib.suppress(OSError):  # a PortAudio that was built without WASAPI
            return each_once(devices, system.get_host_api_info_by_type(_WASAPI)["index"])
    return devices


def _respelt(info: Info) -> Info:
    return info | {"name": spelt_right(info["name"])}


class Device:
    """One open PyAudio stream of 16-bit samples, at a `rate` and number of `channels` that the hardware accepts.

    `name` is part of a device's name, since its index changes between boots; None is the system's choice.
    """

    def __init__(self, direction: Direction, name: str | None = None, **options: Any) -> None:
        with _quietly():
            self._system = _start(direction)
            try:
                self._open(direction, name, {"format": _INT16, **options})
            except BaseException:
                self._system.terminate()
                raise

    def _open(self, direction: Direction, name: str | None, options: dict[str, Any]) -> None:
        info = self._find(direction, name)
        options |= {direction: True, f"{direction}_device_index": info["index"]}
        self.name, refusal = str(info["name"]), None
        for self.rate in dict.fromkeys([int(info["defaultSampleRate"]), 48_000, 44_100, 16_000]):
            for self.channels in dict.fromkeys([1, 2, info[f"max{direction.title()}Channels"]]):
                try:
                    self.stream = self._system.open(
                        rate=self.rate, channels=self.channels, frames_per_buffer=self.rate // 25, **options
                    )
                    return
                except (OSError, ValueError) as error:
                    refusal = error
        raise DeviceError(
            f"the {_NOUNS[direction]} '{info['name']}' cannot be opened ({refusal}): "
            "close other programs that use it, and check that this one is allowed to"
        )

    def _find(self, direction: Direction, name: str | None) -> Info:
        devices = _listed(self._system, direction)
        if not devices:
            raise DeviceError(f"no {_NOUNS[direction]} was found: plug one in, or choose one in the sound settings")
        if name is None:
            try:
                return _respelt(getattr(self._system, f"get_default_{direction}_device_info")())
            except OSError:
                return devices[0]
        wanted = spelt_right(name).casefold()  # settings may hold a name as PyAudio garbled it
        if matching := [info for info in devices if wanted in info["name"].casefold()]:
            return min(matching, key=lambda info: len(info["name"]))
        names = ", ".join(f"'{info['name']}'" for info in devices)
        raise DeviceError(f"no {_NOUNS[direction]} is called '{name}'; there are: {names}")

    def close(self) -> None:
        with _quietly():
            with contextlib.suppress(OSError):  # it may have been unplugged
                self.stream.close()
            self._system.terminate()
