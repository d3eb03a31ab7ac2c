"""Keeps what a game has taught as a box and a set of voices, and takes a grown-up's word on it."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from cocotaki.app.storage import home, played_calls
from cocotaki.app.storage.labels import Label, relabel
from cocotaki.app.storage.sheets import Sheet, key_of
from cocotaki.app.storage.shelves import VOICES
from cocotaki.app.storage.stores import changing
from cocotaki.audio.hearing import cache
from cocotaki.audio.played import listened_to
from cocotaki.audio.voices import Take, read_takes, write_takes
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.errors import InputError
from cocotaki.vision.deck import Deck

MOST_SOUNDS = 200  # that wait for the names of their cards

Settled = dict[str, str | None]  # by the key of a picture: its face, or None if it is no card


@dataclass(frozen=True)
class Schooling:
    """How a game learns the cards that its deck does not know."""

    sheet: Sheet = field(default_factory=Sheet)  # from earlier games
    box: str | None = None  # under which it is kept, if it is
    on_trial: bool = False  # the deck is the built-in one, which may not be the one on the table
    keeps_sounds: bool = False  # even if no clips are kept


def deck_to_play(box: str | None, voices: str | None, learns_as: str | None) -> tuple[Deck, Schooling | None]:
    """What is sure of a box, or the built-in deck. It goes on learning if it has a sheet, or a name to be kept as."""
    with changing() if box else nullcontext():
        deck, sheet = home.load_deck(box), Sheet.load(home.deck_path(box)) if box else None
    if not (sheet or learns_as):
        return deck, None
    sheet = sheet or Sheet()
    if sheet.pictures:
        deck = Deck([take for take in deck.takes if key_of(take[1]) not in sheet.pictures])
    notes = replace(sheet.notes, voices=voices or sheet.notes.voices or VOICES.unused_name())
    return deck, Schooling(replace(sheet, notes=notes), learns_as, on_trial=box is None)


def keep(schooling: Schooling, sheet: Sheet, told: Settled, sounds: Iterable[Take], edition: Edition) -> None:
    """After a game, in which people have `told` what some pictures show. The `sounds` have keys for their calls."""
    if not (schooling.box and sheet.pictures):
        return
    path = home.deck_path(schooling.box)
    with changing():
        stored, takes = Sheet.load(path) or Sheet(), _takes(path)
        # A grown-up may have gone through the sheet during the game.
        faces = {key_of(picture): face for face, picture in takes}
        gone = {key: faces.get(key) for key in schooling.sheet.pictures.keys() - stored.pictures.keys()}
        takes = [take for take in takes if key_of(take[1]) not in stored.pictures]
        _write(path, takes, sheet, told | gone, sounds, edition)
    if path.is_file() and Label.of(path).edition is None:
        relabel(path, edition=edition.name)


def confirm(box: str, settled: Settled, edition: Edition) -> Sheet:
    """Returns the sheet as it was. A picture that is no longer on it is passed over."""
    path = home.stored_deck(box)
    with changing():
        sheet = Sheet.load(path) or Sheet()
        if settled := {key: face for key, face in settled.items() if key in sheet.pictures}:
            _write(path, _takes(path), sheet, settled, (), edition)
    return sheet


def _takes(path: Path) -> list[tuple[str, np.ndarray]]:
    return Deck.load(path).takes if path.is_file() else []


def _write(
    path: Path,
    takes: list[tuple[str, np.ndarray]],
    sheet: Sheet,
    settled: Settled,
    sounds: Iterable[Take],
    edition: Edition,
) -> None:
    """In this order, a crash leaves no guess in the box that passes for confirmed."""
    takes = [take for take in takes if key_of(take[1]) not in sheet.pictures]
    faces = {key: settled.get(key, sheet.believed(key)) for key in sheet.pictures}
    # A face that the box has needs no second look by a grown-up.
    known = {face for face, _ in takes} | set(settled.values())
    again = {key: face for key, face in faces.items() if face and face in known and key not in settled}
    takes += [(face, sheet.pictures[key]) for key, face in faces.items() if face and key not in again]
    if not takes:
        return
    sheet.save(path)
    Deck(takes).save(path)
    (left := sheet.without(settled | again)).save(path)
    if sheet.notes.voices:
        _name_sounds(path, sheet.notes.voices, list(sounds), faces, left, edition)


def _name_sounds(
    box: Path, voices: str, new: list[Take], faces: Mapping[str, str | None], left: Sheet, edition: Edition
) -> None:
    """Each is kept as the call of its card, instead of whatever it was kept as before."""
    path, waiting = home.unnamed_path(box), []
    with suppress(InputError):  # there is none, or it has been erased
        waiting = list(listened_to(read_takes(path), cache.recall(path)))
    sounds = [*waiting, *new][-MOST_SOUNDS:]
    calls = {key: edition.call_for(Card.parse(face)) for key, face in faces.items() if face and face != BACK}
    if not home.voices_path(voices).is_file():
        write_takes(home.voices_path(voices), [])
    named = [replace(take, call=call) for take in sounds if (call := calls.get(take.call))]
    played_calls.replace(voices, sounds, named)
    if sounds := [take for take in sounds if take.call in left.pictures]:
        write_takes(path, sounds)
    else:
        home.erase([path, cache.beside(path)])
