"""Options that several commands share."""

from typing import Annotated

import typer

from cocotaki.referee.wording.messages import find_language

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
DeckName = Annotated[str | None, typer.Option("--deck", help="A taught deck; without it, the built-in one.")]
EditionName = Annotated[
    str | None, typer.Option("--edition", help="A name from `cocotaki editions`, or a .toml file of house rules.")
]
LanguageCode = Annotated[
    str,
    typer.Option(
        "--language",
        envvar="COCOTAKI_LANGUAGE",
        callback=lambda name: find_language(name).code,
        help="What the referee speaks and writes: en, de or he.",
    ),
]
