"""Every error that a caller of the referee can meet. Each message is written for the person who gave the input."""

from cocotaki.common.errors import DeviceError, FileError, InputError, NewerFormatError

__all__ = ["DeviceError", "FileError", "IllegalActError", "InputError", "NewerFormatError"]


class IllegalActError(InputError):
    """An act that has no meaning in this game, such as a play after the win."""
