"""`cocotaki play --video`: every game in a recording, told in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from cocotaki.app.cli import terminal
from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.app.evening.film_games import FilmedTable, FilmGames
from cocotaki.app.evening.table import Setup, Table
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Record
from cocotaki.referee.wording.messages import clock

MILLISECOND = Fraction(1, 1000)


def referee_recording(
    setup: Setup,
    video: Path,
    silent: bool,
    equip: Callable[[Table], None],
    mirrored: bool = False,
    eyes_film: Path | None = None,
) -> list[FilmedTable]:
    """The first game, whatever happened in it, and each further one in which a card was played."""
    recording, tables = Recording(video, mirrored), list[FilmedTable]()

    def tell(record: Record) -> None:
        if tables and not silent:
            terminal.tell(tables[-1].messages, record, lambda at: clock(tables[-1].starts_at + at))

    with (
        filming(eyes_film) if eyes_film else nullcontext() as film,
        terminal.progress_bar("Refereeing", recording.seconds, beside_json=silent) as progress,
    ):

        def begin(table: FilmedTable) -> None:
            tables.append(table)
            equip(table)
            if film:
                table.watcher.show_beliefs(lambda at, picture: film(table.starts_at + at, picture))

        games = FilmGames(setup, _reading(recording, progress), recording.has_sound, starter_known=True)
        for table in games.referee(begin, tell):
            if len(tables) > 1 and not table.referee.outcome.as_json()["plays"]:
                tables.pop().discard()
    if recording.damaged:
        terminal.warn(f"{video}: {tables[0].messages.text('told.damaged')}")
    if silent and not recording.has_sound:
        terminal.warn(f"{video}: {tables[0].messages.text('spoken.no-sound')}")
    return tables


def _reading(recording: Recording, progress: Callable[[float], None]) -> Iterator[Frame | np.ndarray]:
    for item in recording:
        if isinstance(item, Frame):
            progress(item.at)
        yield item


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
