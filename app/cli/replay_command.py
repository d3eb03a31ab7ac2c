"""`cocotaki replay`: a file from "This was wrong" as a test case."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, LanguageCode
from cocotaki.referee.wording.messages import ENGLISH, Messages

STILL_WRONG = 1


def replay(
    report: Annotated[Path, typer.Argument(help='A file that "This was wrong" saved.')],
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Referee a reported game again. The exit status is 1 while the reported ruling is still given."""
    from cocotaki.app.review import replaying

    result = replaying.replay(report)
    cover, messages = result.cover, Messages(result.session.header.game.edition, language)
    if as_json:
        reported = [{"at": verdict.at, **asdict(verdict.ruling)} for verdict in result.disputed]
        then = result.session.outcome.as_json()
        more = {"note": cover.note, "reported": reported, "still_wrong": result.still_wrong, "card": result.card}
        terminal.print_json(result.outcome, **more, then=then)
    else:
        if cover.note:
            note = "".join(letter if letter.isprintable() else " " for letter in cover.note)
            typer.echo(messages.text("wrong.said", note=note))
        typer.echo(messages.text("wrong.now"))
        for verdict in result.outcome.verdicts:
            terminal.tell(messages, verdict)
        typer.echo(messages.standing(result.outcome.standing))
        if result.card:
            typer.echo(messages.text("wrong.card", card=messages.card(result.card)))
        if result.disputed:
            typer.echo(messages.text("wrong.then"))
            for verdict in result.disputed:
                terminal.tell(messages, verdict)
            typer.echo(messages.text("wrong.still" if result.still_wrong else "wrong.mended"))
    raise typer.Exit(STILL_WRONG if result.still_wrong else 0)
