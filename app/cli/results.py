"""What the terminal says when a game is over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from cocotaki.app.cli import terminal

if TYPE_CHECKING:
    from cocotaki.app.evening.film_games import FilmedTable
    from cocotaki.app.evening.table import Table


def conclude(table: Table, as_json: bool, further: Sequence[FilmedTable] = ()) -> None:
    """`further` are the later games of the same film. Without any, the JSON object has no field for them."""
    for number, each in enumerate([table, *further], 1):
        _warn_of_losses(each)
        if not as_json:
            heading = f"{each.messages.text('film.game', number=number)}: " if further else ""
            typer.echo(heading + each.messages.standing(each.referee.standing))
            typer.echo(each.messages.text("told.session", session=each.session))
    if as_json:
        games = [
            each.referee.outcome.as_json() | _about(each) | {"starts_at": round(each.starts_at, 2)} for each in further
        ]
        terminal.print_json(table.referee.outcome, **_about(table), **({"further_games": games} if games else {}))


def _about(table: Table) -> dict[str, object]:
    return {"session": table.session, "simulated": table.referee.header.simulated}


def _warn_of_losses(table: Table) -> None:
    if not table.opened:
        terminal.warn(table.messages.text("told.no-pile"))
    if table.unsaved:
        terminal.warn(table.messages.text("told.unsaved", cause=table.unsaved))
    if table.clips_failure:
        terminal.warn(table.messages.text("told.no-clip", cause=table.clips_failure))
