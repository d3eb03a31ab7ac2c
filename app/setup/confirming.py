"""The sheet of new cards as a grown-up sees it, and what follows from their word."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from pydantic import BaseModel

from cocotaki.app.setup import boxes
from cocotaki.app.setup.choices import USUAL_ANIMALS
from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.storage import home, sheets
from cocotaki.app.storage.labels import relabel
from cocotaki.app.storage.learnt import Settled
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.sheets import Sheet
from cocotaki.referee.cards import BACK, Card, Colour
from cocotaki.referee.edition import Edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.amending import corrections_in
from cocotaki.referee.observations import Odds
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Refusal
from cocotaki.referee.wording.names import Names


class Answer(BaseModel):
    animal: str | None = None  # as people have written it. Without one, the picture is left out
    colour: Colour | None = None


def shown(sheet: Sheet, edition: Edition) -> dict[str, Any]:
    """A row for each drawing, those in doubt first. Each has the animals that it may be, the likeliest first."""
    faces, rows = sheet.notes.faces | {key: {face: 1.0} for key, face in _named_in_games(sheet).items()}, []
    for keys in [*sheet.notes.drawings, *([key] for key in faces if sheet.believed(key) == BACK)]:
        surest = max((faces[key] for key in keys), key=lambda odds: max(odds.values(), default=0))
        animals, named = Counter[str](), sheets.believed(surest)
        for key in keys:
            animals.update(_by(faces[key], "animal"))
        row = {"animal": named and Card.parse(named).animal, "likely": [name for name, _ in animals.most_common()]}
        colours = {key: max(odds := _by(faces[key], "colour"), key=odds.__getitem__, default=None) for key in keys}
        rows.append(row | {"pictures": [{"key": key, "colour": colour} for key, colour in colours.items()]})
    return {
        "rows": sorted(rows, key=lambda row: row["animal"] is not None),
        "animals": list(dict.fromkeys([*edition.animals, *USUAL_ANIMALS])),
        "colourless": [*filter(None, [edition.wild]), BACK],
    }


def _named_in_games(sheet: Sheet) -> dict[str, str]:
    """At the table or in the review, so that nobody has to name a card twice."""
    faces: dict[str, str] = {}
    for session, sightings in groupby(sheet.notes.sightings, lambda each: each.session):
        with suppress(InputError):  # it has been deleted
            faces |= sheets.corrected(sightings, corrections_in(Session.read(home.session_path(session)).records))
    return {key: face for key, face in faces.items() if key in sheet.pictures}


def _by(faces: Odds, part: str) -> dict[Any, float]:
    odds = defaultdict[Any, float](float)
    for face, share in faces.items():
        if value := getattr(Card.parse(face), part):
            odds[value] += share
    return odds


def faces_from(answers: Mapping[str, Answer], edition: Edition) -> Settled:
    names = Names.of(edition)

    def face(answer: Answer) -> str | None:
        if answer.animal is None:
            return None
        if (animal := names.animal(answer.animal)) in (edition.wild, BACK):
            return animal
        if not animal.isalpha():
            raise Refusal("error.animal")
        if answer.colour is None:
            raise Refusal("naming.needs-colour", written=answer.animal)
        return str(Card(answer.colour, animal))

    return {key: face(answer) for key, answer in answers.items()}


def describe(box: str, terms: Settings) -> tuple[str, ...] | None:
    """Write its animals on the box, and return them. One that is whole has nothing more to learn."""
    path, edition = home.deck_path(box), terms.chosen_edition()
    faces, listed = boxes.faces_in(path), terms.animals or edition.animals
    own = list(dict.fromkeys(card.animal for card in map(Card.parse, faces) if card.colour and card.animal.isalpha()))
    # With as many animals as are listed, a listed one that has not turned up is not in this box.
    animals = tuple(own if len(own) >= len(listed) else dict.fromkeys([*listed, *own]))
    kept = terms.animals if set(animals) == set(listed) else terms.changed({"animals": animals}).animals
    relabel(path, animals=kept)
    if set(faces) >= set(faces_of(animals, edition.wild)) and not (Sheet.load(path) or Sheet()).pictures:
        home.erase([sheets.beside(path)])
    return kept
