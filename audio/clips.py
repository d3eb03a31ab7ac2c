"""Sound files, and the `CALL__SPEAKER__TAKE` names that label them."""

from pathlib import Path

import av
import numpy as np
import soxr

from cocotaki.audio import RATE, Samples
from cocotaki.referee.cards import plain_name
from cocotaki.referee.errors import FileError

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a")
MAX_SECONDS = 600
# The speaker of takes that the whole table shares.
TABLE = "table"


def read_clip(path: Path) -> Samples:
    """The sound of a file at any rate, depth and number of channels."""
    if not path.is_file():
        raise FileError(path, "this is a folder, not a file" if path.is_dir() else "there is no such file")
    try:
        # An open file, because FFmpeg would read a name with a colon in it as a network address.
        with path.open("rb") as file, av.open(file, "r", metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise FileError(path, "this file has no sound")
            samples = _decode(container, path)
    except av.FFmpegError as error:
        raise FileError(path, "this is not a sound file, or it is damaged") from error
    except OSError as error:
        cause = error.strerror if isinstance(error, PermissionError) else None
        raise FileError(path, cause or "this is not a sound file, or it is damaged") from error
    if not len(samples):
        raise FileError(path, "this file has no sound")
    return samples


def _decode(container: av.container.InputContainer, path: Path) -> Samples:
    to_float = av.AudioResampler(format="flt")
    pieces, seconds, rate = [np.zeros(0, np.float32)], 0.0, RATE
    for frame in container.decode(audio=0):
        rate = frame.sample_rate
        seconds += frame.samples / rate
        if seconds > MAX_SECONDS:
            raise FileError(path, f"the clip is longer than {MAX_SECONDS // 60} minutes")
        for packed in to_float.resample(frame):
            pieces.append(packed.to_ndarray().reshape(packed.samples, -1).mean(axis=1))
    return resample(np.nan_to_num(np.concatenate(pieces), posinf=0, neginf=0), rate)


def resample(samples: Samples, rate: float, to: float = RATE) -> Samples:
    samples = np.ascontiguousarray(samples, np.float32)
    return samples if rate == to else soxr.resample(samples, rate, to)


def call_and_speaker(path: Path) -> tuple[str, str]:
    """Read a name such as `last-card__ben__2.wav`. A name with no speaker belongs to the table."""
    call, *rest = (plain_name(part) for part in path.stem.split("__"))
    if not call or not rest:
        raise FileError(path, "name each clip CALL__SPEAKER__TAKE, such as cow__ann__1.wav")
    return call, rest[0] if rest[0] and not (len(rest) == 1 and rest[0].isdigit()) else TABLE
