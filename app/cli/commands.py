"""Every command under its name, and bare `cocotaki`. The server is imported late, so that the others start at once."""

from typing import Annotated

import typer

from cocotaki.app.cli import (
    doctor,
    edition_commands,
    game_commands,
    record_commands,
    teaching,
)


def open_pages(
    context: typer.Context,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on this network in, by a QR code.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The pages' port; 0 is any free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the pages' address.")] = False,
) -> None:
    """A referee for the card game Cocotaki: it watches the table, listens, and speaks the fines.

    Without a command, it opens its pages in your browser.
    """
    if context.invoked_subcommand is None:
        from cocotaki.app.web.server import serve

        serve(port, lan, browser=not no_browser)
    elif lan or port is not None or no_browser:
        context.fail("--lan, --port and --no-browser belong to the pages: give them without a command.")


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def bench(context: typer.Context) -> None:
    """Measure the referee."""
    from cocotaki.app.bench.commands import commands  # slow to import, and playing has no use for it

    commands(context.args, prog_name=context.command_path)


# Plain help appears in half the time, and plain errors are not wrapped in the middle of a file's name.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(open_pages)
for command in (game_commands.demo, game_commands.play, record_commands.log, record_commands.judge):
    app.command()(command)
app.command()(record_commands.replay)
app.command()(teaching.see)
app.command()(teaching.hear)
app.command()(doctor.doctor)
app.command()(edition_commands.editions)
app.command()(edition_commands.fetch_voice)
app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(bench)

deck, voices = group("Teach your cards, or print ours."), group("Teach your calls.")
deck.command("learn")(teaching.learn_deck)
deck.command("print")(edition_commands.print_deck)
voices.command("learn")(teaching.learn_voices)
app.add_typer(deck, name="deck")
app.add_typer(voices, name="voices")
