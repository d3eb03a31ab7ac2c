"""Routes for a video that is dropped on the page."""

import secrets
import shutil
from pathlib import Path
from typing import Annotated, BinaryIO

import cv2
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from cocotaki.app.storage import home
from cocotaki.app.storage.clips import RESERVE
from cocotaki.app.storage.settings import Bearing, PlayerName
from cocotaki.app.web.film_job import FilmJob
from cocotaki.app.web.host import Host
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
    faces: dict[int, str] = {}  # by group


@router.post("")
async def receive(host: TheHost, request: Request, name: Annotated[str, Query(min_length=1, max_length=255)]) -> None:
    """The body is the file itself. It goes straight to the disk, under a name of our own."""
    path = home.films_folder() / secrets.token_hex(8)
    await run_in_threadpool(host.do, host.free)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _require_room(path, int(request.headers.get("content-length", 0)))
        with path.open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(_append, path, file, chunk)
        await run_in_threadpool(host.do, lambda: _begin(host, path, name))
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise FileError(path.parent, str(error.strerror)) from error
        if not isinstance(error, ClientDisconnect):
            raise


@router.get("/picture")
def picture(host: TheHost) -> Response:
    return jpeg(survey.picture if (survey := host.film and host.film.survey) else None)


@router.get("/group/{group}")
def group_picture(host: TheHost, group: int) -> Response:
    groups = survey.groups if (survey := host.film and host.film.survey) else []
    return jpeg(cv2.resize(groups[group][0], None, fx=1.5, fy=1.5) if 0 <= group < len(groups) else None)


@router.post("/referee")
def referee(host: TheHost, answers: Answers) -> None:
    host.do(lambda: _referee(host, answers))


@router.post("/cancel")
def cancel(host: TheHost, film: str | None = None) -> None:
    """`film` is the one that the page showed, since another screen may have begun a new one meanwhile."""
    host.do(lambda: host.drop_film() if host.film and film in (None, host.film.id) else None)


def _require_room(path: Path, size: int) -> None:
    if shutil.disk_usage(path.parent).free < size + RESERVE:
        raise Refusal("film.no-room")


def _append(path: Path, file: BinaryIO, chunk: bytes) -> None:
    _require_room(path, len(chunk))
    file.write(chunk)


def _begin(host: Host, path: Path, name: str) -> None:
    host.free().stop()
    host.drop_film()
    host.film = FilmJob(path, name, host.settings)


def _referee(host: Host, answers: Answers) -> None:
    """The family's own players and seats stay as they are. A child whom the settings know keeps his terms."""
    if host.film is None or host.film.survey is None:
        raise Refusal("error.no-lesson")
    if len(answers.players) < MIN_PLAYERS:
        raise Refusal("error.players")
    groups, faces = range(len(host.film.survey.groups)), host.view["choices"]["faces"]
    if not all(group in groups and face in faces for group, face in answers.faces.items()):
        raise Refusal("error.card")
    first = answers.players[0].seat
    clockwise = sorted(answers.players, key=lambda player: (player.seat - first) % 360)
    players = [player.model_dump() for player in clockwise]
    host.free().stop()
    host.film.referee(host.settings.changed({"players": players, "hand": answers.hand}), answers.faces)
