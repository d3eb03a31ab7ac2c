"""The `cocotaki` command."""

import io
import os
import sys

import typer

from cocotaki.app import (
    deck_commands,
    doctor,
    edition_commands,
    game_commands,
    page_command,
    record_commands,
    voice_commands,
)
from cocotaki.referee.errors import InputError

BAD_INPUT = 2


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def benchmarks() -> typer.Typer:
    """Imported only when one may be wanted, so that the other commands start at once."""
    if sys.argv[1:2] != ["bench"]:
        return group("Measure the referee.")
    from cocotaki.app.bench.commands import commands

    return commands


# Plain help appears in half the time, and plain errors are not wrapped in the middle of a file's name.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(page_command.open_pages)
for command in (game_commands.demo, game_commands.play, record_commands.log, record_commands.judge):
    app.command()(command)
app.command()(deck_commands.see)
app.command()(voice_commands.hear)
app.command()(doctor.doctor)
app.command()(edition_commands.editions)
app.command()(edition_commands.fetch_voice)

deck, voices = group("Teach your cards, or print ours."), group("Teach your calls.")
deck.command("learn")(deck_commands.learn_deck)
deck.command("print")(edition_commands.print_deck)
voices.command("learn")(voice_commands.learn_voices)
for name, commands in (("deck", deck), ("voices", voices), ("bench", benchmarks())):
    app.add_typer(commands, name=name)


def main() -> None:
    # Small pictures and matrices gain nothing from more threads, and idle ones spin. Set before numpy and OpenCV load.
    for variable, value in (
        ("OPENBLAS_NUM_THREADS", "1"),
        ("OPENCV_FOR_THREADS_NUM", "1"),
        ("OPENCV_LOG_LEVEL", "OFF"),
        ("OPENCV_FFMPEG_LOGLEVEL", "-8"),
    ):
        os.environ.setdefault(variable, value)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal that cannot show a name must not end the game
    try:
        app()
    except InputError as error:
        typer.echo(f"cocotaki: {error}", err=True)
        sys.exit(BAD_INPUT)
    except OSError as error:
        if error.filename is None:
            raise
        typer.echo(f"cocotaki: {error.filename}: {error.strerror}", err=True)
        sys.exit(BAD_INPUT)
    except ImportError as error:
        if not str(error).startswith(("libGL", "libgthread", "libglib")):
            raise
        sys.exit(f"cocotaki: {error}. On Debian or Ubuntu, run: sudo apt-get install libgl1 libglib2.0-0")
