"""Writes a film of what the eyes believe, for finding out why a move was missed."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from cocotaki.referee.errors import FileError
from cocotaki.vision.watcher import Watcher

MILLISECOND = Fraction(1, 1000)


@contextmanager
def filming(watcher: Watcher, path: Path) -> Iterator[None]:
    """Each frame that the watcher uses meanwhile goes into an MP4 file, on the game's clock."""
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

        watcher.show_beliefs(add)
        try:
            yield
        finally:
            watcher.show_beliefs(None)
            if stream.codec_context.is_open:
                film.mux(stream.encode())
