"""Options that several commands share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
DeckName = Annotated[str | None, typer.Option("--deck", help="A taught deck; without it, the built-in one.")]
