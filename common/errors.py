"""The ways in which input can be wrong. Each message is written for the person who gave the input."""

from pathlib import Path

LONGEST_CAUSE = 500


class InputError(ValueError):
    """A value, file or device that cannot be used. The command line prints it and exits with status 2."""


class FileError(InputError):
    """A file or folder that cannot be used."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        if len(cause) > LONGEST_CAUSE:  # it may quote a line of any length
            cause = f"{cause[: LONGEST_CAUSE // 2]}…{cause[-LONGEST_CAUSE // 2 :]}"
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


class NewerFormatError(FileError):
    """A stored file that a later release wrote."""

    def __init__(self, path: Path | str, found: int, known: int) -> None:
        super().__init__(path, f"it has format version {found} and this release reads up to {known}; update Cocotaki")


class DeviceError(InputError):
    """A camera, microphone or speaker that cannot be opened."""
