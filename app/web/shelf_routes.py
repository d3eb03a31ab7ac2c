"""Routes for the boxes of cards and the sets of voices that a family keeps."""

import io
import wave
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from fastapi import APIRouter, Body, HTTPException, Response

from cocotaki.app.setup import boxes
from cocotaki.app.setup.sound_teaching import Wanted
from cocotaki.app.storage import home
from cocotaki.app.storage.shelves import BOXES, VOICES, Shelf, relabel
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost
from cocotaki.audio import RATE
from cocotaki.audio.voices import read_takes

Kind = Literal["boxes", "voices"]
Text = Annotated[str, Body(embed=True, max_length=200)]
SHELVES = {"boxes": BOXES, "voices": VOICES}

router = APIRouter(prefix="/api/shelves")


@router.post("/{kind}/label")
def label(
    host: TheHost,
    kind: Kind,
    name: Text,
    title: Annotated[str | None, Body()] = None,
    picture: Annotated[str | None, Body(max_length=200)] = None,
) -> None:
    def write() -> None:
        if title is not None:
            SHELVES[kind].rename(name, title, host.messages)
        if picture is not None:
            relabel(SHELVES[kind].find(name), picture=picture)
        host.change({})

    host.do(write)


@router.post("/{kind}/delete")
def delete(host: TheHost, kind: Kind, name: Text) -> None:
    host.do(lambda: throw_away(host, SHELVES[kind], SHELVES[kind].find(name)))


@router.get("/boxes/photo")
def photo(name: str, face: str) -> Response:
    path = BOXES.find(name)
    if (picture := _photos(path, path.stat().st_mtime_ns).get(face)) is None:
        raise HTTPException(404)
    return Response(cv2.imencode(".jpg", picture)[1].tobytes(), media_type="image/jpeg")


@router.post("/boxes/redo")
def redo_card(host: TheHost, face: Text) -> None:
    host.do(lambda: host.free().teach_cards(afresh=False, only=[face]))


@router.get("/voices/take")
def take(name: str, number: int) -> Response:
    takes, buffer = read_takes(VOICES.find(name)), io.BytesIO()
    if not 0 <= number < len(takes):
        raise HTTPException(404)
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((takes[number][2] * 32767).astype("<i2").tobytes())
    return Response(buffer.getvalue(), media_type="audio/wav")


@router.post("/voices/teach")
def teach_voices(
    host: TheHost,
    wanted: Annotated[Wanted, Body()],
    afresh: Annotated[bool, Body()] = False,
    name: Annotated[str | None, Body(max_length=200)] = None,
) -> None:
    def begin() -> None:
        host.require_players()
        host.free().warm_up(afresh, wanted, name)

    host.do(begin)


def throw_away(host: Host, shelf: Shelf, path: Path) -> None:
    """A lesson is stopped first, or it would save the thing again."""
    host.free().stop()
    if (chosen := getattr(host.settings, shelf.setting)) and shelf.path(chosen) == path:
        host.change({shelf.setting: None})
    home.erase(shelf.files(path))
    _photos.cache_clear()
    host.change({})


@lru_cache(4)
def _photos(path: Path, saved: int) -> dict[str, np.ndarray]:
    """A page asks for a box's photos one by one."""
    return boxes.photos_in(path)
