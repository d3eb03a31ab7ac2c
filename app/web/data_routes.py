"""Routes for the page that shows what is stored of the children, and erases it."""

from typing import Any, Literal, get_args

from fastapi import APIRouter, Request

from cocotaki.app.storage import home, played_calls, stores, unsaved, video_copies
from cocotaki.app.storage.belongings import places, size_of
from cocotaki.app.storage.shelves import Shelf
from cocotaki.app.storage.stores import Part
from cocotaki.app.web.children_routes import erase_children, keep_badges
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost
from cocotaki.app.web.shelf_routes import SHELVES, throw_away
from cocotaki.referee.wording.messages import Refusal

router = APIRouter(prefix="/api/data")


@router.get("")
def stored(host: TheHost) -> dict[str, Any]:
    def things(shelf: Shelf) -> list[dict[str, Any]]:
        return [
            {"name": path.stem, "title": shelf.title(path, host.messages), "bytes": size_of(shelf.files(path))}
            for path in shelf.paths()
        ]

    parts: dict[str, dict[str, Any]] = {part: {"bytes": size_of(places(part))} for part in get_args(Part)}
    for kind, shelf in SHELVES.items():
        parts[kind]["things"] = things(shelf)
    parts["games"]["count"] = len(list(home.sessions_folder().glob("*.jsonl")))
    parts["clips"]["count"] = len(list(home.clips_folder().glob("*/*.mp4")))
    kept = played_calls.by_child()
    parts["played"] |= {"count": kept.total(), "names": [f"{name}: {count}" for name, count in sorted(kept.items())]}
    children = host.settings.children
    parts["players"] |= {"count": len(children), "names": [child.name for child in children]}
    return {"folder": str(home.folder()).encode(errors="replace").decode(), "parts": parts}


@router.post("/{part}/erase")
def erase(request: Request, host: TheHost, part: Part | Literal["everything"]) -> None:
    # Clips go with their games, since nothing else leads to them, and all of a child's calls go at once.
    together = {
        "everything": (*get_args(Part), "everything"),
        "games": ("clips", "games"),
        "voices": ("played", "voices"),
    }
    parts = together.get(part, (part,))
    if part == "games":
        keep_badges(host)
    host.do(lambda: _erase(host, parts))
    if part == "everything":
        request.app.state.phone.switch(False)  # or it would still get in, until the next start


def _erase(host: Host, parts: tuple[Any, ...]) -> None:
    if "films" in parts:
        host.drop_film()
        if video_copies.is_any_in_use():
            raise Refusal("film.elsewhere")
    host.free().stop()
    if {"clips", "games"} & set(parts) and any(
        map(unsaved.is_played_elsewhere, home.sessions_folder().glob("*.jsonl"))
    ):
        raise Refusal("error.playing")  # in another copy of the program
    if "games" in parts:
        unsaved.give_up()
    elif "players" in parts:
        erase_children(host, host.settings.children)
    for part in parts:
        if shelf := SHELVES.get(part):
            for path in shelf.paths():
                throw_away(host, shelf, path)
        if part not in ("players", "everything"):
            home.erase(places(part))
    stores.clear_drafts()
    if {"games", "players"} & set(parts):
        host.forget_evening()
    if "players" in parts:
        host.forget_choices(everything="everything" in parts)
    if "everything" in parts:
        home.erase(places("everything"))  # last, since the settings may have named one of the family's editions
        host.change({})  # which lists the editions afresh
