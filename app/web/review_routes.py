"""Routes for past games."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse

from cocotaki.app.game.corrections import Correction
from cocotaki.app.game.resuming import unfinished_session
from cocotaki.app.review import summary
from cocotaki.app.review.spreadsheet import spreadsheet
from cocotaki.app.storage import clips, home
from cocotaki.app.storage.settings import Refusal
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost
from cocotaki.app.web.report import MEDIA_TYPES, review_file, review_part
from cocotaki.referee.errors import FileError
from cocotaki.referee.messages import Messages
from cocotaki.referee.session import Session, is_running
from cocotaki.referee.transcript import typed_game

router = APIRouter(prefix="/api/games")


@router.get("")
def list_games() -> list[dict[str, Any]]:
    """The newest first."""
    paths = sorted(home.sessions_folder().glob("[!.]*.jsonl"), key=lambda path: path.stem, reverse=True)
    unfinished = unfinished_session()
    return [_summary(path, path.stat().st_size) | {"resumable": path.stem == unfinished} for path in paths]


@router.get("/{name}")
def show_game(host: TheHost, name: str) -> HTMLResponse:
    return HTMLResponse(review_part(*_open(host, name)))


@router.get("/{name}/clips/{file}")
def clip(name: str, file: str) -> FileResponse:
    if (path := clips.stored(home.session_path(name).stem).get(file)) is None:
        raise HTTPException(404)
    return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])


@router.get("/{name}/export/{kind}")
def export(host: TheHost, name: str, kind: Literal["html", "html-clips", "csv", "txt"]) -> Response:
    name, session, messages = _open(host, name)
    if kind == "csv":
        data = spreadsheet(session, messages)
    elif kind == "txt":
        data = typed_game(session).encode()
    else:
        data = review_file(name, session, messages, with_clips=kind == "html-clips").encode()
    file = quote(f"cocotaki-{name}.{kind.removesuffix('-clips')}")
    headers = {"content-disposition": f"attachment; filename*=utf-8''{file}"}
    return Response(data, headers=headers, media_type="application/octet-stream")


@router.post("/{name}/overrule")
def overrule(host: TheHost, name: str, at: Annotated[float, Body(embed=True, allow_inf_nan=False)]) -> None:
    path = home.session_path(name)

    def strike() -> None:
        if _is_on_table(host, path) and not host.running().table.over:
            host.running().correct(Correction(kind="overrule", target=at))
        else:
            _close(host, path)
            if not summary.overrule(path, at):
                raise Refusal("error.gone")

    host.do(strike)


@router.post("/{name}/delete")
def delete(host: TheHost, name: str) -> None:
    path = home.session_path(name)
    host.do(lambda: _close(host, path))
    if is_running(path):
        raise Refusal("error.playing")  # in another copy of the program
    clips.delete(path.stem)  # first, so that no clip can outlive the game that leads to it
    try:
        path.unlink()
    except OSError as error:
        raise FileError(path, f"cannot be deleted: {error.strerror}") from error


def _is_on_table(host: Host, path: Path) -> bool:
    return host.game is not None and host.game.table.session == path.stem


def _close(host: Host, path: Path) -> None:
    if _is_on_table(host, path):
        host.free()


def _open(host: Host, name: str) -> tuple[str, Session, Messages]:
    path = home.session_path(name)
    session = Session.read(path)
    return path.stem, session, Messages(session.header.game.edition, host.settings.language)


@lru_cache(2000)
def _summary(path: Path, size: int) -> dict[str, Any]:
    """A log only grows, so its `size` tells whether it must be read again."""
    try:
        session = Session.read(path)
    except FileError as error:
        return {"name": path.stem, "error": str(error)}
    header, result = session.header, session.outcome.as_json()
    return {
        "name": path.stem,
        "started": header.started,
        "players": list(summary.hands_over_time(session)),
        "simulated": header.simulated,
        "winner": result["winner"],
        "plays": len(result["plays"]),
        "fines": len(result["fines"]),
    }
