"""`cocotaki deck learn` and `cocotaki see`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app import home, terminal
from cocotaki.app.options import AsJson, DeckName


def learn_deck(
    name: Annotated[str, typer.Argument(help="What to call this deck.")],
    photos: Annotated[Path, typer.Option(help="A folder with one photo a face, such as blue-dog.jpg and back.jpg.")],
) -> None:
    """Teach the referee the faces of your cards."""
    from cocotaki.vision import teaching

    path = home.deck_path(name)
    deck, warnings = teaching.learn_deck(photos)
    deck.save(path)
    for warning in warnings:
        terminal.warn(f"Warning: {warning}")
    typer.echo(f"Learned '{name}': {len(deck.faces)} faces from {len(deck.takes)} photos.")


def see(
    images: Annotated[list[str], typer.Argument(help="Photos.")], deck: DeckName = None, as_json: AsJson = False
) -> None:
    """Find and name the uncovered cards in each photo."""
    from cocotaki.vision import seeing
    from cocotaki.vision.photos import read_photo

    known = home.load_deck(deck)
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
                f"{c.naming.name} ({c.naming.confidence:.0%})" if c.naming.name else "a card, not sure which"
                for c in cards
            ]
            typer.echo(f"{image}: {'; '.join(names) or 'no card'}")
