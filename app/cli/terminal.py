"""How games look in the terminal. Names and other users' text are never read as markup."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from cocotaki.referee.outcome import Outcome
from cocotaki.referee.records import Announced, Record, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Win
from cocotaki.referee.wording.messages import Messages, clock

COLOURS = {Fine: typer.colors.RED, Doubt: typer.colors.YELLOW, Win: typer.colors.GREEN}


def warn(text: str) -> None:
    typer.echo(text, err=True)


def tell(messages: Messages, record: Record, when: Callable[[float], str] = clock) -> None:
    if isinstance(record, Verdict):
        _print(typer.style(f"{when(record.at)}  {messages.told(record)}", fg=COLOURS.get(type(record.ruling))))
    elif isinstance(record, Announced):
        _print(typer.style(f"{when(record.at)}  {messages.text('told.said', text=record.text)}", fg=typer.colors.CYAN))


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
