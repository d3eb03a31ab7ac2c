"""Routes for what is happening now: the set-up and the running game."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from fastapi import APIRouter, Body, Depends, Response, WebSocket, WebSocketDisconnect
from starlette.requests import HTTPConnection

from cocotaki.app.devices.rig import microphones, webcams
from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.setup.card_teaching import CardTeaching
from cocotaki.app.storage.animals import ANIMALS
from cocotaki.app.storage.children import MAX_NAME
from cocotaki.app.web.host import Host
from cocotaki.datasets.deck.printing import deck_pdf
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import DeviceError
from cocotaki.referee.wording.messages import find_language

PICTURE_WIDTH = 960
PUSH_GAP = 0.04  # seconds

router = APIRouter(prefix="/api")


async def _host(connection: HTTPConnection) -> Host:
    return connection.app.state.host


TheHost = Annotated[Host, Depends(_host)]


@router.websocket("/view")
async def push_view(socket: WebSocket, host: TheHost) -> None:
    """Sends the parts of the view that have changed. Any message from the page says that the set-up is open on it."""
    await socket.accept()
    sent: dict[str, Any] = {}
    with suppress(WebSocketDisconnect):
        while True:
            if news := {key: part for key, part in host.view.items() if key not in sent or sent[key] != part}:
                sent |= news
                await socket.send_json(news)
            with suppress(TimeoutError):
                if (await asyncio.wait_for(socket.receive(), PUSH_GAP))["type"] == "websocket.disconnect":
                    return
                host.attend()


@router.get("/words")
def words(host: TheHost) -> dict[str, Any]:
    language = find_language(host.settings.language)
    return {
        "code": language.code,
        "direction": language.direction,
        "sentences": host.messages.catalogue(),
        "animals": ANIMALS,
        "mistakes": list(Mistake),
    }


@router.get("/picture")
def picture(host: TheHost) -> Response:
    return jpeg(host.picture())


@router.get("/devices")
def devices() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {"cameras": list(webcams()), "microphones": []}
    with suppress(DeviceError):  # the microphone's status says why
        found["microphones"] = list(microphones())
    return found


@router.post("/settings")
def change_settings(
    host: TheHost, changes: Annotated[dict[str, Any], Body()], revision: int | None = None
) -> dict[str, Any]:
    """Changes that were worked out from an earlier `revision` are not saved, since they would undo what came since."""
    saved, view = host.do(lambda: host.change(changes, revision)), host.view
    return {"saved": saved} | {key: view[key] for key in ("settings", "choices", "revision")}


@router.post("/notice/close")
def close_notice(host: TheHost) -> None:
    host.do(lambda: setattr(host, "notice", None))


@router.post("/speaker/test")
def test_speaker(host: TheHost) -> None:
    host.rig.say(host.messages.text("camera.test-sentence"))


@router.post("/speaker/name")
def say_name(host: TheHost, name: Annotated[str, Body(embed=True, max_length=MAX_NAME)]) -> None:
    host.do(lambda: host.rig.say(host.messages.text("spoken.turn", player=name)))


@router.get("/deck.pdf")
def printable_deck(host: TheHost, paper: str, low_ink: bool = False) -> Response:
    return Response(deck_pdf(paper, low_ink=low_ink, language=host.settings.language), media_type="application/pdf")


@router.post("/lessons/{kind}")
def start_lesson(host: TheHost, kind: Literal["seats", "cards", "more-cards", "sounds", "practice"]) -> None:
    def start() -> None:
        preparing = host.free()
        if kind in ("cards", "more-cards"):
            preparing.teach_cards(afresh=kind == "cards")
        else:
            host.require_players()
            {"seats": preparing.find_seats, "sounds": preparing.warm_up, "practice": preparing.practise}[kind]()

    host.do(start)


@router.post("/lesson/{move}")
def steer_lesson(host: TheHost, move: str, face: Annotated[str | None, Body(embed=True, max_length=60)] = None) -> None:
    host.do(lambda: host.preparing.steer(move, face))


@router.get("/lesson/photo")
def taught_photo(host: TheHost, face: str) -> Response:
    lesson = host.preparing.lesson
    return jpeg(dict(lesson.cards.takes).get(face) if isinstance(lesson, CardTeaching) else None)


@router.post("/game/correct")
def correct(host: TheHost, correction: Correction) -> dict[str, str | None]:
    """It answers when the correction has taken effect."""
    said = host.do(lambda: host.loop.correct(correction)).result()
    return {"said": host.do(lambda: said)}  # by when the view shows it too


@router.post("/game/answer")
def answer(host: TheHost, yes: Annotated[bool, Body()], question: Annotated[str, Body(max_length=300)]) -> None:
    host.do(lambda: host.loop.answer(yes, question))


@router.post("/game/request")
def request(host: TheHost, what: Annotated[Literal["whose turn", "again", "help"], Body(embed=True)]) -> None:
    host.do(lambda: host.loop.running().request(what))


@router.post("/evening/end")
def end_evening(host: TheHost) -> None:
    host.do(host.end_evening)


@router.get("/game/replay/{event}")
def replay(host: TheHost, event: int) -> Response:
    encoding = host.do(lambda: host.page and host.page.replay(event))
    clip = encoding.result() if encoding else None
    return Response(clip, media_type="video/mp4") if clip else Response(status_code=204)


@router.post("/game/resume")
def resume(host: TheHost, name: Annotated[str, Body(embed=True)]) -> None:
    host.do(lambda: host.start_game(resumes=name))


@router.post("/game/{move}")
def start_or_end(host: TheHost, move: Literal["start", "demo", "end", "give-way"]) -> None:
    jobs: dict[str, Callable[[], object]] = {
        "start": host.start_game,
        "demo": host.start_demo,
        "end": host.end_game,
        "give-way": host.free,
    }
    host.do(jobs[move])


def jpeg(picture: np.ndarray | None) -> Response:
    if picture is None:
        return Response(status_code=204)
    if picture.shape[1] > PICTURE_WIDTH:
        picture = cv2.resize(picture, (PICTURE_WIDTH, round(PICTURE_WIDTH * len(picture) / picture.shape[1])))
    return Response(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes(), media_type="image/jpeg")
