"""Routes for a video that is dropped on the page."""

import os
import shutil
from pathlib import Path
from typing import Annotated, BinaryIO

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from cocotaki.app.children.choosing import remembering
from cocotaki.app.storage import home
from cocotaki.app.storage.children import PlayerName
from cocotaki.app.storage.clips import RESERVE
from cocotaki.app.storage.settings import Bearing
from cocotaki.app.storage.video_copies import VideoCopy
from cocotaki.app.web.film_job import FilmJob
from cocotaki.app.web.host import Host
from cocotaki.app.web.limits import VIDEO_BYTES
from cocotaki.app.web.live_routes import TheHost, jpeg
from cocotaki.referee.errors import FileError
from cocotaki.referee.state import MIN_PLAYERS
from cocotaki.referee.wording.messages import Refusal

router = APIRouter(prefix="/api/film")


class Seat(BaseModel):
    name: PlayerName
    seat: Bearing


class Answers(BaseModel):
    players: list[Seat]
    hand: int


@router.post("", max_body_size=VIDEO_BYTES)
async def receive(host: TheHost, request: Request, name: Annotated[str, Query(min_length=1, max_length=255)]) -> None:
    """The body is the file itself. It goes straight to the disk, under a name of our own."""
    await run_in_threadpool(host.do, host.free)
    try:
        copy = await run_in_threadpool(VideoCopy.new, name)
        try:
            await _copy(request, copy)
            await run_in_threadpool(host.do, lambda: _begin(host, copy))
        except BaseException:
            copy.erase()
            raise
    except OSError as error:
        raise FileError(home.films_folder(), str(error.strerror)) from error
    except ClientDisconnect:
        pass


@router.post("/look")
def look(host: TheHost) -> None:
    """Go on with a video that was kept over a restart."""

    def begin() -> None:
        if host.film is None or host.film.stage != "kept":
            raise Refusal("error.no-lesson")
        host.free().stop()
        host.film.look(host.settings.deck)

    host.do(begin)


@router.get("/picture")
def picture(host: TheHost) -> Response:
    return jpeg(survey.picture if (survey := host.film and host.film.survey) else None)


@router.post("/referee")
def referee(host: TheHost, answers: Answers) -> None:
    host.do(lambda: _referee(host, answers))


@router.post("/cancel")
def cancel(host: TheHost, film: str | None = None) -> None:
    """`film` is the one that the page showed, since another screen may have begun a new one meanwhile."""

    def drop() -> None:
        if host.film and film in (None, host.film.id):
            host.drop_film()
            host.take_over_film()

    host.do(drop)


async def _copy(request: Request, copy: VideoCopy) -> None:
    _require_room(copy.path, int(request.headers.get("content-length", 0)))
    with copy.path.open("wb") as file:
        async for chunk in request.stream():
            await run_in_threadpool(_append, copy.path, file, chunk)
        file.flush()
        await run_in_threadpool(os.fsync, file.fileno())
    copy.complete()


def _require_room(path: Path, size: int) -> None:
    if shutil.disk_usage(path.parent).free < size + RESERVE:
        raise Refusal("film.no-room")


def _append(path: Path, file: BinaryIO, chunk: bytes) -> None:
    _require_room(path, len(chunk))
    file.write(chunk)


def _begin(host: Host, copy: VideoCopy) -> None:
    host.free().stop()
    host.drop_film()
    host.film = FilmJob(copy, host.settings)
    host.film.look(host.settings.deck)


def _referee(host: Host, answers: Answers) -> None:
    """The family's own players and seats stay as they are. Each child keeps his terms, and a new one is remembered."""
    if host.film is None or host.film.survey is None:
        raise Refusal("error.no-lesson")
    if len(answers.players) < MIN_PLAYERS:
        raise Refusal("error.players")
    first = answers.players[0].seat
    clockwise = sorted(answers.players, key=lambda player: (player.seat - first) % 360)
    players = [player.model_dump() for player in clockwise]
    host.free().stop()
    table = {"players": players, "hand": answers.hand}
    host.change(lambda settings: remembering(settings, table))
    host.film.referee(host.settings.changed(table))
