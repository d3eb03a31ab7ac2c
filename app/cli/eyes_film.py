"""Writes a film of what the eyes believe, for finding out why a move was missed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from cocotaki.referee.errors import FileError

MILLISECOND = Fraction(1, 1000)


@contextmanager
def filming(path: Path) -> Iterator[Callable[[float, np.ndarray], None]]:
    """Gives the function that adds a picture, at its time in the game, to a new MP4 file."""
    try:
        file = path.open("xb")
    except FileExistsError as error:
        raise FileError(path, "this file exists already; choose another name") from error
    except OSError as error:
        raise FileError(path, str(error.strerror)) from error
    with file, av.open(file, "w", format="mp4") as film:
        stream = film.add_stream("h264", rate=30, options={"preset": "ultrafast", "crf": "26"})
        stream.codec_context.time_base = MILLISECOND

        def add(at: float, picture: np.ndarray) -> None:
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = round(at / MILLISECOND), MILLISECOND
            film.mux(stream.encode(frame))

        try:
            yield add
        finally:
            if stream.codec_context.is_open:
                film.mux(stream.encode())
