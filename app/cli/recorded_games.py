"""`cocotaki play --video`: every game in a recording, told in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from cocotaki.app.cli import terminal
from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.game import OpenGame, nothing
from cocotaki.app.evening.table import Setup
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Record
from cocotaki.referee.wording.messages import Messages, clock
from cocotaki.vision.watcher import FRAME_GAP

MILLISECOND = Fraction(1, 1000)


def referee_recording(
    setup: Setup,
    video: Path,
    silent: bool,
    equip: Callable[[OpenGame], None],
    mirrored: bool = False,
    eyes_film: Path | None = None,
) -> list[OpenGame]:
    """The first game, whatever happened in it, and each further one in which a card was played."""
    recording, begun = Recording(video, mirrored, FRAME_GAP), list[OpenGame]()
    messages = Messages(setup.header.game.edition, setup.header.language)

    def tell(record: Record) -> None:
        if begun and not silent:
            terminal.tell(messages, record, lambda at: clock(begun[-1].zero + at))

    def tell_all(game: OpenGame) -> None:
        for verdict in game.table.referee.outcome.verdicts:
            tell(verdict)

    with (
        filming(eyes_film) if eyes_film else nullcontext() as film,
        terminal.progress_bar("Refereeing", recording.seconds, beside_json=silent) as progress,
    ):

        def begin(game: OpenGame) -> None:
            begun[:] = [game]
            equip(game)
            if film:
                game.table.watcher.show_beliefs(lambda at, picture: film(game.zero + at, picture))

        items = _reading(recording, progress)
        show, closed = (nothing, tell_all) if setup.hindsight else (tell, nothing)
        games = referee_film(setup, items, recording.has_sound, series=True, begun=begin, show=show, closed=closed)
    for game in games[1:]:
        if not game.table.referee.outcome.as_json()["plays"]:
            games.remove(game)
            game.table.discard()
    if recording.damaged:
        terminal.warn(f"{video}: {messages.text('told.damaged')}")
    if silent and not recording.has_sound:
        terminal.warn(f"{video}: {messages.text('spoken.no-sound')}")
    return games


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
