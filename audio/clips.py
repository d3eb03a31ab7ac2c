"""Sound files, and the `CALL__SPEAKER__TAKE` names that label them."""

from itertools import groupby
from pathlib import Path

import av
import numpy as np
import soxr

from cocotaki.audio import RATE, Samples
from cocotaki.audio.channels import Downmix
from cocotaki.common.files import bare_stem, require_file
from cocotaki.common.media import open_media
from cocotaki.referee.cards import plain_name
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.wording.names import Names, without_copy_marks

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".aif", ".aiff", ".amr", ".caf", ".webm", ".wma")
MAX_SECONDS = 600
# The speaker of takes that the whole table shares.
TABLE = "table"


def read_clip(path: Path) -> Samples:
    """The sound of a file at any rate, depth and number of channels."""
    require_file(path)
    try:
        # An open file, because FFmpeg would read a name with a colon in it as a network address.
        with path.open("rb") as file, open_media(file) as container:
            if not (container.streams.audio and container.streams.audio[0].codec_context):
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
    parts, seconds = [np.zeros(0, np.float32)], 0.0
    # Files that were joined end to end can change their rate and channels midway.
    for (rate, channels, *_), frames in groupby(
        container.decode(audio=0), lambda f: (f.sample_rate, f.layout.nb_channels, f.layout.name, f.format.name)
    ):
        to_float, pieces = av.AudioResampler(format="flt"), [np.zeros(0, np.float32)]
        downmix = Downmix(rate, channels)
        for frame in frames:
            seconds += frame.samples / rate
            if seconds > MAX_SECONDS:
                raise FileError(path, f"the clip is longer than {MAX_SECONDS // 60} minutes")
            pieces += [downmix.mono(packed.to_ndarray().reshape(-1, channels)) for packed in to_float.resample(frame)]
        parts.append(resample(np.concatenate(pieces), rate))
    return np.concatenate(parts)


def resample(samples: Samples, rate: float, to: float = RATE) -> Samples:
    samples = np.ascontiguousarray(samples, np.float32)
    return samples if rate == to else soxr.resample(samples, rate, to)


def call_and_speaker(path: Path, names: Names | None = None) -> tuple[str, str]:
    """Read a name such as `last-card__ben__2.wav`. A name with no speaker belongs to the table."""
    call, *rest = (plain_name(part) for part in without_copy_marks(bare_stem(path, SUFFIXES)).split("__"))
    if not call or not rest:
        raise FileError(path, "name each clip CALL__SPEAKER__TAKE, such as cow__ann__1.wav")
    try:
        call = (names or Names()).call(call)
    except InputError as error:
        raise FileError(path, str(error)) from error
    return call, rest[0] if rest[0] and not (len(rest) == 1 and rest[0].isdigit()) else TABLE
