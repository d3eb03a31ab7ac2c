"""Reads the archives that hold decks, voices and reports, without trusting the sizes that they declare."""

import math
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from cocotaki.common.errors import FileError, InputError
from cocotaki.common.files import require_within

# What zipfile and NumPy raise between them for a file that is cut short or scrambled.
DAMAGE = (ValueError, KeyError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)
# The other methods are unpacked all at once, whatever size they declare.
IN_STEPS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def open_archive(path: Path, limit: int, damaged: str) -> Iterator[zipfile.ZipFile]:
    """`limit` is in bytes, unpacked. Damage, also inside the block, is a FileError with the cause `damaged`."""
    require_within(path, limit)
    try:
        file = path.open("rb")
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if any(member.compress_type not in IN_STEPS for member in archive.infolist()):
                raise FileError(path, damaged)
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise FileError(path, f"it would unpack to more than {limit // 1_000_000} MB")
            yield archive
    except InputError:
        raise
    except DAMAGE as error:
        raise FileError(path, damaged) from error


def read_member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > limit:
        raise FileError(str(archive.filename), f"its {name} is larger than {limit // 1_000_000} MB")
    with archive.open(member) as file:
        return file.read(member.file_size)  # without a size, all that is packed would be unpacked first


def read_arrays(path: Path, limit: int, damaged: str, only: Collection[str] = ()) -> dict[str, np.ndarray]:
    """The arrays of an .npz file by name: all, or `only` some."""
    with open_archive(path, limit, damaged) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        return {name: _array(archive, members[name]) for name in only or members}


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    """NumPy sets memory aside for what the header declares, before it reads any of it."""
    with archive.open(member) as file:
        first = np.lib.format.read_magic(file) == (1, 0)
        shape, _, kind = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
        # A billion empty rows take no room in the file, but an age to walk through.
        if math.prod(max(1, side) for side in shape) * max(1, kind.itemsize) > member.file_size and shape[:1] != (0,):
            raise ValueError(f"{member.filename} declares more than it holds")
        file.seek(0)
        return np.lib.format.read_array(file)
