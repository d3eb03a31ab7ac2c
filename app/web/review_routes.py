"""Routes for past games."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from cocotaki.app.children.identity import Register
from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.game import OpenGame
from cocotaki.app.evening.resuming import unfinished_session
from cocotaki.app.review import catalogue, overruling, rejudging, settling, unjudged
from cocotaki.app.review.catalogue import Listed
from cocotaki.app.review.searching import Search
from cocotaki.app.review.spreadsheet import spreadsheet
from cocotaki.app.review.summary import Place
from cocotaki.app.storage import clips, home, unsaved
from cocotaki.app.storage.animals import ANIMALS
from cocotaki.app.web.causes import without_folders
from cocotaki.app.web.children_routes import keep_badges
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost
from cocotaki.app.web.report import MEDIA_TYPES, review_file, review_part
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.records import LIVE, Amended, Input, Record, Struck, Verdict
from cocotaki.referee.session import Session, is_running
from cocotaki.referee.wording.messages import Messages, Refusal

router = APIRouter(prefix="/api/games")


Shelf = Literal["all", "played", "unfinished", "videos", "demos"]
SHELVES: dict[Shelf, Callable[[Listed], bool]] = {
    "all": lambda game: True,
    "played": lambda game: not game.simulated,
    "unfinished": lambda game: game.cut_off,
    "videos": lambda game: _video(game) is not None,
    "demos": lambda game: game.simulated,
}


@router.get("")
def list_games(
    host: TheHost,
    show: Shelf = "all",
    find: str = "",
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=0, le=10**9)] = 10**9,
) -> JSONResponse:
    """The newest first."""
    with closing(catalogue.games(_finder(host, find) if find else None)) as games:
        matching = filter(SHELVES[show], games)
        return JSONResponse(list(_rows(host, islice(matching, skip, skip + limit))))


@router.get("/latest/unfinished")
def offered_game(host: TheHost) -> dict[str, Any] | None:
    name = unfinished_session()
    return next(_rows(host, (game for game in catalogue.games() if game.name == name))) if name else None


@router.get("/unsaved/{number}")
def unsaved_game(host: TheHost, number: int) -> Response:
    """The log of one of the view's `unsaved_games`, which go by number since two may still have one name."""
    logs = dict(enumerate(host.do(lambda: [(log.path.name, log.whole) for log in host.unsaved_logs()])))
    if number not in logs:
        raise HTTPException(404)
    return _download(*logs[number])


@router.get("/{name}")
def show_game(host: TheHost, name: str) -> HTMLResponse:
    name, session, messages = _open(host, name)
    return HTMLResponse(review_part(name, session, messages, running=is_running(home.session_path(name))))


@router.get("/{name}/clips/{file}")
def clip(name: str, file: str) -> FileResponse:
    if (path := clips.stored(home.session_path(name).stem).get(file)) is None:
        raise HTTPException(404)
    return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])


@router.get("/{name}/export/{kind}")
def export(host: TheHost, name: str, kind: Literal["html", "html-clips", "csv", "txt", "mp4"]) -> Response:
    name, session, messages = _open(host, name)
    if kind == "mp4":
        from cocotaki.app.review.reel import reel  # only now, since its typesetting is slow to import

        return _download(f"cocotaki-{name}.mp4", reel(name, session, messages), MEDIA_TYPES[clips.CLIP])
    if kind == "csv":
        data = spreadsheet(session, messages)
    elif kind == "txt":
        data = typed_game(session).encode()
    else:
        data = review_file(name, session, messages, with_clips=kind == "html-clips").encode()
    return _download(f"cocotaki-{name}.{kind.removesuffix('-clips')}", data)


@router.post("/{name}/overrule")
def overrule(host: TheHost, name: str, place: Place) -> None:
    def fines(session: Session) -> list[Verdict]:
        if not (found := next((moment.fines for moment in place.among(session) if moment.fines), None)):
            raise Refusal("error.gone")
        return found

    def in_play(game: OpenGame, session: Session) -> list[Input]:
        return Correction(kind="overrule", event=fines(session)[0].event, target=place.at).inputs(game.table, game.now)

    _change(host, name, in_play, lambda session: overruling.overrule(session, fines(session)))


@router.post("/{name}/restore")
def restore(host: TheHost, name: str, place: Place) -> None:
    def lifted(session: Session) -> tuple[Amended | Struck, list[Verdict]]:
        fines = next((list(moment.overruled) for moment in place.among(session) if moment.overruled), None)
        if not fines or (lifter := overruling.lifter(session, fines[0])) is None:
            raise Refusal("error.gone")
        return lifter, fines

    def in_play(game: OpenGame, session: Session) -> list[Input]:
        lifter = lifted(session)[0]
        return [Amended(game.now, lifter.at, void=True, event=lifter.id, via="undo")]

    _change(host, name, in_play, lambda session: overruling.restore(session, *lifted(session)))


@router.post("/{name}/settle")
def settle(host: TheHost, name: str, word: settling.Word) -> dict[str, str]:
    """It answers when the game has been judged again, with what came of it."""

    def in_play(game: OpenGame, session: Session) -> list[Input]:
        inputs = word.inputs(session, game.now, at_the_table=True)
        if not settling.reaches(game.table.referee, word, session):
            raise Refusal("review.out-of-reach")
        return inputs

    before, after = _change(host, name, in_play, lambda session: settling.settle(session, word))
    return {"said": settling.outcome(before, after, _messages(host, after))}


@router.post("/{name}/delete")
def delete(host: TheHost, name: str) -> None:
    path = home.session_path(name)
    host.do(lambda: _close(host, path))
    if unsaved.is_played_elsewhere(path):
        raise Refusal("error.playing")  # in another copy of the program
    keep_badges(host)
    catalogue.delete(path)


def _download(file: str, data: bytes, media_type: str = "application/octet-stream") -> Response:
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(file)}"}
    return Response(data, headers=headers, media_type=media_type)


def _on_table(host: Host, path: Path) -> OpenGame | None:
    return game if (game := host.loop.game) and game.table.session == path.stem else None


def _close(host: Host, path: Path) -> None:
    if _on_table(host, path):
        host.free()


def _in_play(host: Host, path: Path) -> OpenGame | None:
    """The game, if it is being played. One that is over leaves the table, so that its log can be added to."""
    if not host.loop.evening.in_play:
        _close(host, path)
    return _on_table(host, path)


def _change(
    host: Host,
    name: str,
    in_play: Callable[[OpenGame, Session], Sequence[Input]],
    stored: Callable[[Session], Sequence[Record]],
) -> tuple[Session, Session]:
    """Gives the game before and after. A stored one can take seconds, so it is kept off the thread of live play."""
    path = home.session_path(name)

    def decide() -> tuple[Session, Future[str | None]] | None:
        if (game := _in_play(host, path)) is None:
            return None
        before = Session.read(path)
        return before, game.decide(*in_play(game, before))

    if (decided := host.do(decide)) is None:
        return rejudging.change(path, stored)
    before, done = decided
    done.result()
    return before, Session.read(path)


def _open(host: Host, name: str) -> tuple[str, Session, Messages]:
    path = home.session_path(name)
    # Just after the win, its clip is still being encoded.
    if written := host.do(lambda: (game := _on_table(host, path)) and game.table.clips and game.table.clips.written()):
        written.result()
    session = Session.salvage(path)
    return path.stem, session, _messages(host, session)


def _messages(host: Host, session: Session) -> Messages:
    return Messages(session.header.game.edition, host.settings.language)


def _video(game: Listed) -> str | None:
    return None if game.simulated or game.source in ("", LIVE) else game.source.removeprefix("./")


def _finder(host: Host, typed: str) -> Callable[[Listed], bool]:
    """A child is found by the name that he had in a game, and by the one that he has now."""
    search, register = Search(typed, host.messages), Register(host.settings)

    def fits(game: Listed) -> bool:
        today = (child.name for child in register.children_of(game.players, game.identities, game.simulated).values())
        return search.finds(" ".join([*game.players, *today, "" if game.source == LIVE else game.source]), game.started)

    return fits


def _rows(host: Host, games: Iterable[Listed]) -> Iterator[dict[str, Any]]:
    register = Register(host.settings)
    for game in games:
        animals = register.animals(game.players, game.identities, game.simulated)
        yield _row(game, host.messages) | {"animals": {player: ANIMALS[own] for player, own in animals.items()}}


def _row(game: Listed, messages: Messages) -> dict[str, Any]:
    running = game.running
    row = {key: getattr(game, key) for key in ("name", "started", "players", "simulated", "winner", "plays", "fines")}
    row |= {"video": _video(game), "ended": game.ended, "running": running, "resumable": game.cut_off and not running}
    row["unjudged"] = unjudged.told(game.unjudged, messages)
    return row | {"error": without_folders(game.error, messages)} if game.error else row
