"""`cocotaki play --learn NAME`: the game teaches a deck and voices."""

from cocotaki.app.cli import terminal
from cocotaki.app.evening.table import Table
from cocotaki.app.storage import home, sheets
from cocotaki.app.storage.learnt import Schooling, deck_to_play
from cocotaki.app.storage.shelves import BOXES, VOICES, Shelf
from cocotaki.app.storage.stores import changing
from cocotaki.referee.cards import BACK
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import LIVE, Header
from cocotaki.vision.deck import Deck


def start_from(name: str, deck: str | None, voices: str | None) -> tuple[str | None, str | None]:
    """The deck and the voices to play with. Others that are given are copied to `name`, and stay as they are."""
    copies = [(shelf, other) for shelf, other in ((BOXES, deck), (VOICES, voices)) if _must_copy(shelf, other, name)]
    with changing():
        for shelf, other in copies:
            shelf.copy(shelf.path(str(other)), shelf.path(name))
    return name if BOXES.path(name).is_file() else None, name if VOICES.path(name).is_file() else None


def _must_copy(shelf: Shelf, other: str | None, name: str) -> bool:
    if other is None or shelf.path(other) == shelf.path(name):
        return False
    if shelf.path(name).exists():
        raise InputError(f"--learn goes on with what '{name}' holds: leave out --{shelf.setting}, or choose a new name")
    if not shelf.path(other).is_file():
        raise InputError(f"--{shelf.setting}: nothing is stored as '{other}'")
    return True


def schooled(header: Header, learn: str | None) -> tuple[Deck, Schooling | None]:
    """A recording changes nothing that is stored, unless it is asked to."""
    has_sheet = header.deck is not None and sheets.beside(home.deck_path(header.deck)).is_file()
    if not learn:
        return deck_to_play(header.deck, header.voices, header.deck if has_sheet and header.source == LIVE else None)
    deck, schooling = deck_to_play(header.deck, learn, learn) if header.deck else (Deck([]), None)
    sheet = schooling.sheet if schooling else sheets.Sheet(notes=sheets.Notes(voices=learn))
    return deck, Schooling(sheet, learn, keeps_sounds=True)


def tell_what_was_learnt(table: Table, name: str) -> None:
    path = home.deck_path(name)
    if not path.is_file():
        terminal.warn(table.messages.text("lesson.nothing-learnt", name=name))
        return
    sheet = sheets.Sheet.load(path) or sheets.Sheet()
    faces = {str(card) for card in Deck.load(path).faces} - {BACK}
    doubts = sum(sheet.believed(key) is None for key in sheet.pictures)
    terminal.warn(table.messages.text("lesson.learnt", name=name, faces=len(faces), doubts=doubts))
