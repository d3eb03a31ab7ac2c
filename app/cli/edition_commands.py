"""`cocotaki editions`, `deck print` and `fetch-voice`: fitting the game to the house."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import LanguageCode
from cocotaki.app.storage import home
from cocotaki.common.files import write_atomically
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.wording.messages import ENGLISH, Messages, find_language


def editions(language: LanguageCode = ENGLISH) -> None:
    """List the editions, each with its options for --rules."""
    for name in edition_files(home.editions_folder()):
        try:
            edition = load_edition(name, home.editions_folder(), partial(terminal.warn_of_guess, language=language))
        except InputError as error:
            terminal.warn(str(error))
            continue
        messages = Messages(edition, language)
        sentences = messages.catalogue()
        typer.echo(f"{name}: {messages.title(edition)}")
        for option in edition.options:
            typer.echo(f"  --rules {option:15} {sentences.get(f'option.{option}-hint', '')}".rstrip())
        for animal, symbol in edition.symbols.items():
            typer.echo(f"  {symbol:>2} = {messages.name(animal)}")
    typer.echo(Messages(rulebook(), language).text("told.own-editions", folder=home.editions_folder()))


def print_deck(
    file: Annotated[Path, typer.Argument(help="The PDF to write.")] = Path("cocotaki-cards.pdf"),
    paper: Annotated[str, typer.Option(help="a4 or letter.")] = "a4",
    backs: Annotated[bool, typer.Option(help="Follow each page with a page of backs.")] = True,
    low_ink: Annotated[bool, typer.Option("--low-ink", help="White cards with a coloured frame.")] = False,
    language: LanguageCode = ENGLISH,
) -> None:
    """Make a PDF of the built-in cards, which the referee knows without teaching, and of the rules."""
    from cocotaki.datasets.deck.printing import deck_pdf

    if file.suffix.lower() != ".pdf":
        raise FileError(file, "the name must end in .pdf")
    write_atomically(file, deck_pdf(paper, backs, low_ink, language))
    text = Messages(rulebook(), language).text
    typer.echo(text("told.printed", file=file))
    if backs:
        typer.echo(text("told.two-sided"))


def fetch_voice(language: Annotated[str, typer.Argument(help="The voice's language.")] = ENGLISH) -> None:
    """Download the referee's natural voice, once. Nothing else uses the internet."""
    from cocotaki.audio.speaking import speech

    speech.fetch_voice(home.speech_folder(), find_language(language).piper)
