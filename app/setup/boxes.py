"""A box of cards and the edition, animals and hand size that it is played with are chosen together."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.storage import home, sheets
from cocotaki.app.storage.labels import Label
from cocotaki.app.storage.settings import MOST_ANIMALS, Settings
from cocotaki.app.storage.shelves import BOXES, relabel
from cocotaki.common.archives import read_arrays
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import DEFAULT, Edition, rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.names import Names
from cocotaki.vision.deck import MAX_BYTES

REMEMBERED = ("edition", "animals", "hand", "box")
DAMAGED = "this deck is damaged; teach it again"


def faces_in(path: Path) -> list[str]:
    """Without the work of preparing the deck for reading cards."""
    return list(dict.fromkeys(map(str, read_arrays(path, MAX_BYTES, DAMAGED, ["names"])["names"].flat)))


def photos_in(path: Path) -> dict[str, np.ndarray]:
    stored = read_arrays(path, MAX_BYTES, DAMAGED, ["names", "pictures"])
    return dict(zip(map(str, stored["names"].flat), stored["pictures"], strict=False))


def suits_built_in(edition: Edition) -> bool:
    """Whether its cards are the built-in ones, and not another game's or another publisher's."""
    return _same_cards(edition, rulebook())


def put_away(before: Settings, now: Settings) -> None:
    """Mark the box that was played with, so that going back to its edition brings back just that one, or none."""
    if before.deck != now.deck:
        remember(before)  # one that an earlier release taught has no label yet
    with suppress(InputError):  # the edition's file has gone
        if before.edition != now.edition and not _same_cards(left := _edition(before.edition), _edition(now.edition)):
            for path, _ in _boxes_for(left, before):
                relabel(path, in_use=path.stem == before.deck)


def remember(settings: Settings, deck: str | None = None) -> None:
    """Write on the chosen box, or on `deck`, how it is played."""
    if (name := deck or settings.deck) and (path := home.deck_path(name)).is_file():
        relabel(path, **{key: getattr(settings, key) for key in REMEMBERED})


def learns_as(settings: Settings) -> str | None:
    """The box that gets a game's new cards: the chosen one unless it is whole, or else a new one."""
    if settings.deck is None:
        return BOXES.unused_name()
    path, edition = home.stored_deck(settings.deck), settings.chosen_edition()
    is_whole = {*faces_in(path), BACK} >= set(faces_of(settings.animals or edition.animals, edition.wild))
    return None if is_whole and not sheets.beside(path).is_file() else settings.deck


def adopted(settings: Settings, box: str) -> dict[str, str]:
    """The changes that choose a box which a game has made, and its voices, for a family that has chosen none."""
    if not (path := home.deck_path(box)).is_file() or settings.deck not in (None, box):
        return {}
    remember(settings, box)
    voices = settings.voices or (sheets.Sheet.load(path) or sheets.Sheet()).notes.voices
    return {"deck": box} | ({"voices": voices} if voices and home.voices_path(voices).is_file() else {})


def completed(settings: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """`changes`, with all that follows from another box or edition. What is given wins."""
    changes, wanted = dict(changes), settings.changed({k: changes[k] for k in ("deck", "edition") if k in changes})
    if wanted.deck and wanted.deck != settings.deck:
        path = BOXES.find(wanted.deck)
        changes = _terms(path, settings) | changes | {"deck": path.stem}
    elif wanted.edition != settings.edition and "deck" not in changes:
        changes = _box_for(wanted.edition, settings) | changes
    elif wanted.deck != settings.deck and "edition" not in changes:
        # Back to the built-in cards, which stand in for nothing.
        edition = DEFAULT if _edition(settings.edition).symbols else settings.edition
        changes = {"edition": edition, "animals": None, "box": None} | changes
    elif isinstance(animals := changes.get("animals"), list):
        names = Names.of(_edition(wanted.edition), own=settings.animals or ())
        changes["animals"] = list(dict.fromkeys(names.animal(str(animal)) for animal in animals))
    return changes


def listed(settings: Settings, messages: Messages) -> list[dict[str, Any]]:
    """Every box as its tile shows it. A damaged one has no count, and can still be deleted."""
    tiles = []
    for path in BOXES.paths():
        tile: dict[str, Any] = {"name": path.stem, "title": BOXES.title(path, messages), "faces": []}
        with suppress(InputError, OSError):
            faces = faces_in(path)
            terms = settings.model_dump() if path.stem == settings.deck else _terms(path, settings)
            edition, picture = _edition(terms["edition"]), Label.of(path).picture
            wanted = {*faces_of(terms["animals"] or edition.animals, edition.wild), *faces}
            tile |= {"faces": faces, "all": len(wanted), "edition": edition.name, "saved": path.stat().st_mtime}
            tile["picture"] = picture if picture in faces else min(faces, key=BACK.__eq__, default=None)
            tile |= {"unconfirmed": len(sheet.pictures)} if (sheet := sheets.Sheet.load(path)) else {}
        tiles.append(tile)
    return tiles


def _edition(name: str) -> Edition:
    return load_edition(name, home.editions_folder())


def _same_cards(one: Edition, other: Edition) -> bool:
    """House rules change how a box is played, and not what is in it."""
    animals, others = set(one.animals), set(other.animals)
    return one.symbols == other.symbols and (animals <= others or others <= animals)


def _box_for(edition: str, settings: Settings) -> dict[str, Any]:
    """The chosen box if it can be played so, else the one last used for such cards, else none."""
    wanted = _edition(edition)
    if _same_cards(wanted, _edition(settings.edition)):
        return {key: getattr(settings, key) for key in REMEMBERED} if settings.deck else {}
    for path, terms in _boxes_for(wanted, settings):
        is_whole = {*faces_in(path), BACK} >= set(faces_of(terms["animals"] or wanted.animals, wanted.wild))
        if is_whole if (in_use := Label.of(path).in_use) is None else in_use:
            return terms | {"deck": path.stem}
    return {"deck": None}


def _boxes_for(edition: Edition, settings: Settings) -> list[tuple[Path, dict[str, Any]]]:
    """The readable ones that hold its cards, with their terms, the latest first."""
    found = []
    for path in sorted(BOXES.paths(), key=lambda path: path.stat().st_mtime, reverse=True):
        with suppress(InputError):
            if faces_in(path) and _same_cards(edition, _edition((terms := _terms(path, settings))["edition"])):
                found.append((path, terms))
    return found


def _terms(path: Path, settings: Settings) -> dict[str, Any]:
    """From the label. For a box without one, from the animals that it holds."""
    label = Label.of(path)
    if label.edition in edition_files(home.editions_folder()):
        return {key: getattr(label, key) for key in REMEMBERED}
    cards = map(Card.parse, faces_in(path))
    animals = list(dict.fromkeys(card.animal for card in cards if card.colour and card.animal.isalpha()))
    usual = DEFAULT if _edition(settings.edition).symbols else settings.edition
    edition = next((name for name in (usual, *edition_files()) if set(_edition(name).animals) == set(animals)), usual)
    return {"edition": edition, "animals": animals[:MOST_ANIMALS] or None, "hand": settings.hand, "box": None}
