"""The sheet of a box: the cards that games have met and no grown-up has confirmed. It lies beside it, as NAME.sheet.

The box holds a take of each card whose name is believed, so that it can be used at once. A game goes by the sheet
instead, and so goes on doubting them. A box with a sheet, even an empty one, takes in the new faces of every game.
"""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from cocotaki.common.archives import DAMAGE, read_arrays
from cocotaki.common.files import write_atomically
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.history.amending import Correction, in_force
from cocotaki.referee.observations import Odds
from cocotaki.referee.records import Amended
from cocotaki.vision.deck import MAX_BYTES, STORED_SHAPE

FORMAT = 1
BELIEVED = 0.6  # lower names more cards, and more of them wrongly
DAMAGED = "this sheet of new cards is damaged; delete it, and the next game learns them again"


@dataclass(frozen=True)
class Sighting:
    """One card on the pile."""

    card: str  # the key of a picture on the sheet, or a face of the box
    session: str
    event: int
    calls: Odds | None = None  # for each call, how well the sounds that came with it fit
    follows: bool = False  # it was laid on the card of the sighting before
    skipped: bool | None = None  # whether a player was passed over after it


@dataclass(frozen=True)
class Notes:
    faces: dict[str, Odds] = field(default_factory=dict)  # what each picture may show, by its key
    drawings: list[list[str]] = field(default_factory=list)  # the keys of those that show one animal
    sightings: list[Sighting] = field(default_factory=list)
    hints: dict[str, str] = field(default_factory=dict)  # the faces that people gave some, by correcting a card
    voices: str | None = None  # the set that has the calls which came with them


@dataclass(frozen=True)
class Sheet:
    pictures: dict[str, np.ndarray] = field(default_factory=dict)  # flattened as in a deck, by their keys
    notes: Notes = field(default_factory=Notes)

    @classmethod
    def load(cls, box: Path) -> "Sheet | None":
        if not (path := beside(box)).is_file():
            return None
        stored = read_arrays(path, MAX_BYTES, DAMAGED)
        try:
            if (version := int(stored["format"])) > FORMAT:
                raise NewerFormatError(path, version, FORMAT)
            pictures = {key_of(each): each for each in stored["pictures"].astype(np.uint8).reshape(-1, *STORED_SHAPE)}
            notes = TypeAdapter(Notes).validate_json(str(stored["notes"]))
            if notes.faces.keys() != pictures.keys() or not all(
                key in pictures for row in notes.drawings for key in row
            ):
                raise ValueError("the notes are of other pictures")
            for face in {face for odds in notes.faces.values() for face in odds} | {*notes.hints.values()}:
                Card.parse(face)
            return cls(pictures, notes)
        except NewerFormatError:
            raise
        except DAMAGE as error:
            raise FileError(path, DAMAGED) from error

    def save(self, box: Path) -> None:
        buffer, notes = io.BytesIO(), TypeAdapter(Notes).dump_json(self.notes).decode()
        pictures = np.array(list(self.pictures.values()), np.uint8).reshape(-1, *STORED_SHAPE)
        np.savez_compressed(buffer, format=FORMAT, pictures=pictures, notes=notes)
        write_atomically(beside(box), buffer.getvalue())

    def believed(self, key: str) -> str | None:
        return believed(self.notes.faces[key])

    def without(self, settled: dict[str, str | None]) -> "Sheet":
        """These pictures have got their faces, or were no cards."""
        notes, pictures = self.notes, {key: each for key, each in self.pictures.items() if key not in settled}
        rows = ([key for key in row if key in pictures] for row in notes.drawings)
        sightings, follows = [], True
        for each in notes.sightings if pictures else ():
            if card := settled.get(each.card, each.card):
                sightings.append(replace(each, card=card, follows=each.follows and follows))
            follows = bool(card)
        faces = {key: notes.faces[key] for key in pictures}
        hints = {key: face for key, face in notes.hints.items() if key in pictures}
        return Sheet(pictures, Notes(faces, list(filter(None, rows)), sightings, hints, notes.voices))


def corrected(sightings: Iterable[Sighting], corrections: Sequence[Correction]) -> dict[str, str]:
    """The faces that these corrections give to the cards of one game's sightings."""
    faces = {each.event: each.card for each in in_force(corrections) if isinstance(each, Amended) and each.card}
    return {each.card: faces[each.event] for each in sightings if each.event in faces}


def only_believed(faces: Odds) -> Odds:
    return {face: odds for face, odds in faces.items() if odds >= BELIEVED}


def believed(faces: Odds) -> str | None:
    return next(iter(only_believed(faces)), None)


def key_of(picture: np.ndarray) -> str:
    return hashlib.sha256(picture.tobytes()).hexdigest()[:16]


def beside(box: Path) -> Path:
    return box.with_suffix(".sheet")
