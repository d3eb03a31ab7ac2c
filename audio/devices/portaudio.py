"""PortAudio, opened without its chatter and with errors that a parent can act on."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any, Literal

from cocotaki.referee.errors import DeviceError

Direction = Literal["input", "output"]
_NOUNS = {"input": "microphone", "output": "speaker"}
# PortAudio's set-up is not thread-safe, and neither is swapping standard error.
_LOCK = threading.RLock()
_INT16 = 8  # pyaudio.paInt16


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """ALSA and JACK print a screenful to standard error, from C, while PortAudio looks for devices."""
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

        return pyaudio.PyAudio()
    except ImportError as error:
        raise DeviceError(
            f"the {_NOUNS[direction]} needs PyAudio: install PortAudio, then `pip install '.[live]'`"
        ) from error
    except OSError as error:
        raise DeviceError(f"the sound system does not start ({error}): check the sound settings") from error


def _listed(system: Any, direction: Direction) -> list[dict[str, Any]]:
    devices = [system.get_device_info_by_index(index) for index in range(system.get_device_count())]
    return [info for info in devices if info[f"max{direction.title()}Channels"] > 0]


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

    def _find(self, direction: Direction, name: str | None) -> dict[str, Any]:
        devices = _listed(self._system, direction)
        if not devices:
            raise DeviceError(f"no {_NOUNS[direction]} was found: plug one in, or choose one in the sound settings")
        if name is None:
            try:
                return getattr(self._system, f"get_default_{direction}_device_info")()
            except OSError:
                return devices[0]
        if matching := [info for info in devices if name.casefold() in info["name"].casefold()]:
            return min(matching, key=lambda info: len(info["name"]))
        names = ", ".join(f"'{info['name']}'" for info in devices)
        raise DeviceError(f"no {_NOUNS[direction]} is called '{name}'; there are: {names}")

    def close(self) -> None:
        with _quietly():
            with contextlib.suppress(OSError):  # it may have been unplugged
                self.stream.close()
            self._system.terminate()
