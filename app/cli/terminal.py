"""How games look in the terminal. Names and other users' text are never read as markup."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.review import summary, unjudged
from cocotaki.referee.edition import rulebook
from cocotaki.referee.records import Announced, Outcome, Record, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Win
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import ENGLISH, Messages, clock

if TYPE_CHECKING:
    from cocotaki.app.evening.game import OpenGame
    from cocotaki.app.evening.table import Table

COLOURS = {Fine: typer.colors.RED, Doubt: typer.colors.YELLOW, Win: typer.colors.GREEN}


def warn(text: str) -> None:
    typer.echo(text, err=True)


def warn_of_guess(file: Path, encoding: str, language: str = ENGLISH) -> None:
    warn(Messages(rulebook(), language).text("told.guessed", file=file, encoding=encoding))


def tell(messages: Messages, record: Record, when: Callable[[float], str] = clock) -> None:
    if isinstance(record, Verdict):
        _print(typer.style(f"{when(record.at)}  {messages.told(record)}", fg=COLOURS.get(type(record.ruling))))
    elif isinstance(record, Announced):
        _print(typer.style(f"{when(record.at)}  {messages.text('told.said', text=record.text)}", fg=typer.colors.CYAN))


def tell_unjudged(messages: Messages, session: Session) -> None:
    if told := unjudged.told(unjudged.tally(summary.moments(session)), messages):
        typer.echo(told)


def print_json(outcome: Outcome, **more: object) -> None:
    typer.echo(json.dumps({**outcome.as_json(), **more}))


def _print(styled: str) -> None:
    # Through rich, which keeps a running progress bar below the text.
    from rich import get_console
    from rich.text import Text

    get_console().print(Text.from_ansi(styled), soft_wrap=True)


@contextmanager
def progress_bar(label: str, total: float | None, beside_json: bool) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes how much is done."""
    from rich import get_console
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True) if beside_json else get_console()
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


def conclude(table: Table, as_json: bool, further: Sequence[OpenGame] = ()) -> None:
    """`further` are the later games of the same film. Without any, the JSON object has no field for them."""
    for number, each in enumerate([table, *(game.table for game in further)], 1):
        _warn_of_losses(each)
        if not as_json:
            heading = f"{each.messages.text('film.game', number=number)}: " if further else ""
            typer.echo(heading + each.messages.standing(each.referee.standing))
            if not each.unsaved:
                tell_unjudged(each.messages, Session.salvage(each.log.path))
            typer.echo(each.messages.text("told.session", session=each.session))
    if as_json:
        games = [
            game.table.referee.outcome.as_json() | _about(game.table) | {"starts_at": round(game.zero, 2)}
            for game in further
        ]
        terminal.print_json(table.referee.outcome, **_about(table), **({"further_games": games} if games else {}))


def _about(table: Table) -> dict[str, object]:
    return {"session": table.session, "simulated": table.referee.header.simulated}


def _warn_of_losses(table: Table) -> None:
    if not table.opened:
        terminal.warn(table.messages.text("told.no-pile"))
    if table.unsaved:
        terminal.warn(table.messages.text("error.unsaved"))
    if table.clips_warning:
        terminal.warn(table.messages.text(table.clips_warning))
    if table.clips_failure:
        terminal.warn(table.messages.text("told.no-clip", cause=table.clips_failure))
