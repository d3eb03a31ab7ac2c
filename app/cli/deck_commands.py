"""`cocotaki deck learn` and `cocotaki see`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, DeckName, LanguageCode
from cocotaki.app.cli.teaching import NewNames, announce_new, family_names
from cocotaki.app.storage import home
from cocotaki.app.storage.labels import relabel
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import ENGLISH, Messages


def learn_deck(
    name: Annotated[str, typer.Argument(help="What to call this deck.")],
    photos: Annotated[Path, typer.Option(help="A folder with one photo a face, such as blue-dog.jpg and back.jpg.")],
    language: LanguageCode = ENGLISH,
    new: NewNames = None,
) -> None:
    """Teach the referee the faces of your cards."""
    from cocotaki.vision import teaching

    path, messages, names = home.deck_path(name), Messages(rulebook(), language), family_names(new)
    deck, warnings = teaching.learn_deck(photos, names)
    deck.save(path)
    relabel(path, edition=None, animals=None)  # they are worked out again from these cards
    announce_new((card.animal for card in deck.faces), names, messages)
    for warning in warnings:
        terminal.warn(messages.text("lesson.warning", warning=warning))
    typer.echo(messages.text("lesson.deck", name=name, faces=len(deck.faces), photos=len(deck.takes)))


def see(
    images: Annotated[list[str], typer.Argument(help="Photos.")],
    deck: DeckName = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Find and name the uncovered cards in each photo."""
    from cocotaki.vision import seeing
    from cocotaki.vision.photos import read_photo

    known, messages = home.load_deck(deck), Messages(rulebook(), language)
    # Nothing is printed until every photo has been read, so that a bad one leaves no half answer.
    results = [seeing.see(read_photo(Path(image)), known) for image in images]
    for image, cards in zip(images, results, strict=True):
        if as_json:
            fields = [
                {
                    "card": card.naming.name,
                    "confidence": round(card.naming.confidence, 3),
                    "animal_confidence": round(card.naming.animal_confidence, 3),
                    "colour_confidence": round(card.naming.colour_confidence, 3),
                    "corners": card.corners.round().astype(int).tolist(),
                }
                for card in cards
            ]
            typer.echo(json.dumps({"file": image, "cards": fields}))
        else:
            names = [
                f"{messages.card(c.naming.name)} ({c.naming.confidence:.0%})"
                if c.naming.name
                else messages.text("lesson.unsure-card")
                for c in cards
            ]
            typer.echo(f"{image}: {'; '.join(names) or messages.text('lesson.no-card')}")
