"""Routes for the sheet of cards that games have met, on which a grown-up confirms them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from cocotaki.app.review import rejudging
from cocotaki.app.setup import boxes, confirming
from cocotaki.app.setup.confirming import Answer
from cocotaki.app.storage import home, learnt
from cocotaki.app.storage.learnt import Settled
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.sheets import Sheet
from cocotaki.app.storage.shelves import BOXES
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost, jpeg
from cocotaki.referee.wording.messages import Refusal

Box = Annotated[str, Body(embed=True, max_length=200)]

router = APIRouter(prefix="/api/sheet")


@router.post("")
def show(host: TheHost, box: Box) -> dict[str, Any]:
    """It first keeps what an open game has learnt."""

    def look() -> dict[str, Any]:
        host.keep_learnt(box)
        return confirming.shown(Sheet.load(BOXES.find(box)) or Sheet(), _terms(host, box).chosen_edition())

    return host.do(look)


@router.get("/picture")
def picture(host: TheHost, box: str, key: str) -> Response:
    pupil = host.pupil_of(box)
    found = pupil.sheet.pictures.get(key) if pupil else None
    return jpeg((Sheet.load(home.deck_path(box)) or Sheet()).pictures.get(key) if found is None else found)


@router.post("/confirm")
def confirm(host: TheHost, box: Box, answers: Annotated[dict[str, Answer], Body(max_length=200)]) -> None:
    def keep() -> tuple[Sheet, Settled]:
        if host.film and host.film.busy:
            raise Refusal("film.busy")
        terms = _terms(host, box)
        settled = confirming.faces_from(answers, edition := terms.chosen_edition())
        sheet = learnt.confirm(box, settled, edition)
        if answers and not sheet.pictures.keys() & settled.keys():
            raise Refusal("new-cards.done-elsewhere")
        settled = {key: face for key, face in settled.items() if key in sheet.pictures}
        if pupil := host.pupil_of(box):
            pupil.tell(settled)
        animals = confirming.describe(box, terms)
        host.change({"animals": animals} if terms is host.settings else {})
        return sheet, settled

    rejudging.name_pictures(*host.do(keep))  # which takes seconds, and must not hold up a game


def _terms(host: Host, box: str) -> Settings:
    """The settings with which this box is played."""
    if host.settings.deck and home.deck_path(host.settings.deck) == home.deck_path(box):
        return host.settings
    return host.settings.changed(boxes.completed(host.settings, {"deck": box}))
