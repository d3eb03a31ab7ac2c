"""The settings as the set-up page shows them: each choice, with what follows from it."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.setup.seating import order_of
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.datasets.deck.builtin import CARDS
from cocotaki.referee.cards import BACK
from cocotaki.referee.edition import largest_hand
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError
from cocotaki.referee.messages import Messages, languages

USUAL_ANIMALS = ("pig", "duck", "horse", "bird")


def choices(settings: Settings) -> dict[str, Any]:
    """Raises InputError if the chosen edition or deck cannot be read."""
    edition = settings.chosen_edition()
    messages, animals = Messages(edition, settings.language), settings.animals or edition.animals
    taught = set(map(str, home.load_deck(settings.deck).faces if settings.deck else CARDS))
    if edition.symbols and not settings.deck:
        taught.clear()  # the built-in cards look nothing like those that stand in
    editions = {}
    for name in edition_files(home.editions_folder()):
        editions[name] = name  # choosing a faulty one tells what is wrong with it
        with suppress(FileError):
            editions[name] = messages.title(load_edition(name, home.editions_folder()))
    return {
        "languages": [asdict(language) for language in languages()],
        "editions": editions,
        "options": list(edition.options),
        "symbols": edition.symbols,
        "fine": edition.fine,
        "hand": edition.hand,
        "largest_hand": max(1, largest_hand(edition.deck_size, max(1, len(settings.players)))),
        "box": edition.deck_size,
        "animals": animals,
        "offered_animals": list(dict.fromkeys([*edition.animals, *USUAL_ANIMALS, *animals])),
        "decks": home.deck_names(),
        "untaught": [face for face in faces_of(animals, edition.wild) if face not in {*taught, BACK}],
        "seats": settings.seats,
        "helpers": settings.helpers,
        "order": order_of(list(settings.seats.values())),
    }
