"""The settings as the set-up page shows them: each choice, with what follows from it."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from cocotaki.app.setup import boxes
from cocotaki.app.setup.deck_lesson import faces_of
from cocotaki.app.setup.seating import order_of
from cocotaki.app.setup.warm_up import calls_of
from cocotaki.app.storage import home
from cocotaki.app.storage.animals import ANIMALS
from cocotaki.app.storage.children import Child
from cocotaki.app.storage.labels import Label
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.shelves import VOICES
from cocotaki.audio.voices import Voices, read_takes
from cocotaki.datasets.deck.builtin import CARDS
from cocotaki.referee.cards import BACK, NOISE, TALK, WORDS
from cocotaki.referee.edition import Edition, largest_hand
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.wording.messages import ENGLISH, Messages, languages
from cocotaki.referee.wording.names import Names

# The levels have taken its place on the pages. None is as kind in every way, so a family that plays it keeps it.
GENTLE = "gentle"
USUAL_ANIMALS = ("pig", "duck", "horse", "bird")

VOICE_PICTURES = ("rooster", "cow", "dog", "cat", "sheep", "frog", "donkey", "lion", "pig", "duck", "horse", "bird")


def choices(settings: Settings) -> dict[str, Any]:
    """Raises InputError if the chosen edition or deck cannot be read."""
    edition = settings.chosen_edition()
    messages, animals = Messages(edition, settings.language), settings.animals or edition.animals
    editions = {}
    for name in edition_files(home.editions_folder()):
        editions[name] = name  # choosing a faulty one tells what is wrong with it
        with suppress(FileError):
            editions[name] = messages.title(load_edition(name, home.editions_folder()))
    return {
        "languages": [asdict(language) for language in languages()],
        "editions": {name: title for name, title in editions.items() if name != GENTLE or name == settings.edition},
        "options": list(edition.options),
        "symbols": edition.symbols,
        "fine": edition.fine,
        "hand": edition.hand,
        "hands": settings.hands(edition),
        "largest_hand": max(1, largest_hand(edition.deck_size, max(1, len(settings.players)))),
        "box": edition.deck_size,
        "animals": animals,
        "offered_animals": list(dict.fromkeys([*edition.animals, *USUAL_ANIMALS, *animals])),
        "new_animals": list(filter(Names().is_new, animals)),
        **_cards(settings, edition, messages),
        **_sounds(settings, edition, messages),
        "child_animals": _animals(settings),
        "child_terms": {child.name: _terms(settings, child, edition) for child in settings.children},
        "seats": settings.seats,
        "guessed_seats": settings.guessed_seats,
        "helpers": settings.helpers,
        "order": order_of(list(settings.seats.values())),
    }


def _animals(settings: Settings) -> dict[str, str]:
    """By name, and by earlier names too, which a resumed game keeps."""
    former = {name: ANIMALS[child.animal] for child in settings.children for name in child.former}
    return former | {child.name: ANIMALS[child.animal] for child in settings.children}


def _terms(settings: Settings, child: Child, edition: Edition) -> dict[str, Any]:
    own = settings.handicap_of(child, edition)
    return {"level": own.level, "hand": own.hand or edition.hand, "limit": own.limit}


def _cards(settings: Settings, edition: Edition, messages: Messages) -> dict[str, Any]:
    faces = faces_of(settings.animals or edition.animals, edition.wild)
    # Another publisher's dog looks nothing like ours.
    suits = boxes.suits_built_in(load_edition(settings.edition, home.editions_folder()))
    built_in = map(str, CARDS) if suits else ()
    taught = {BACK, *(boxes.faces_in(home.stored_deck(settings.deck)) if settings.deck else built_in)}
    return {
        "decks": home.deck_names(),
        "boxes": boxes.listed(settings, messages),
        "built_in": suits,
        "faces": faces,
        "untaught": [face for face in faces if face not in taught],
    }


def _sounds(settings: Settings, edition: Edition, messages: Messages) -> dict[str, Any]:
    sets = voice_sets(messages)
    taught = {take["call"] for each in sets if each["name"] == settings.voices for take in each["takes"]}
    calls = calls_of(edition, settings.animals or edition.animals)
    return {
        "voice_sets": [each | {"lacks": len({*calls} - {take["call"] for take in each["takes"]})} for each in sets],
        "voice_pictures": VOICE_PICTURES,
        "unheard": unheard_calls(calls, taught, settings.language),
        "unheard_words": unheard_calls(list(WORDS), taught, settings.language),
    }


def voice_sets(messages: Messages) -> list[dict[str, Any]]:
    """A damaged set has no takes, and can still be deleted."""
    tiles = []
    for place, path in enumerate(VOICES.paths()):
        picture = Label.of(path).picture or VOICE_PICTURES[place % len(VOICE_PICTURES)]
        tile: dict[str, Any] = {"name": path.stem, "title": VOICES.title(path, messages), "takes": []}
        with suppress(InputError, OSError):
            tile["takes"] = [{"call": call, "speaker": speaker} for call, speaker, _ in read_takes(path)]
            tile["saved"] = path.stat().st_mtime
        tiles.append(tile | {"picture": picture})
    return tiles


def unheard_calls(wanted: list[str], taught: set[str], language: str) -> list[str]:
    """The built-in calls serve only while no call is taught, and they and the built-in words are English."""
    known = set(taught)
    if language == ENGLISH:
        known |= {*WORDS, *(() if taught - {TALK, NOISE, *WORDS} else Voices.builtin().calls)}
    return [call for call in wanted if call not in known]
