"""Every command, under its name."""

import typer

from cocotaki.app.cli import (
    deck_commands,
    doctor,
    edition_commands,
    game_commands,
    page_command,
    record_commands,
    replay_command,
    voice_commands,
)


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def bench(context: typer.Context) -> None:
    """Measure the referee."""
    from cocotaki.app.bench.commands import commands  # slow to import, and playing has no use for it

    commands(context.args, prog_name=context.command_path)


# Plain help appears in half the time, and plain errors are not wrapped in the middle of a file's name.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(page_command.open_pages)
for command in (game_commands.demo, game_commands.play, record_commands.log, record_commands.judge):
    app.command()(command)
app.command()(replay_command.replay)
app.command()(deck_commands.see)
app.command()(voice_commands.hear)
app.command()(doctor.doctor)
app.command()(edition_commands.editions)
app.command()(edition_commands.fetch_voice)
app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(bench)

deck, voices = group("Teach your cards, or print ours."), group("Teach your calls.")
deck.command("learn")(deck_commands.learn_deck)
deck.command("print")(edition_commands.print_deck)
voices.command("learn")(voice_commands.learn_voices)
app.add_typer(deck, name="deck")
app.add_typer(voices, name="voices")
