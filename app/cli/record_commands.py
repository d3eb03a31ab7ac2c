"""`cocotaki judge`, `log` and `replay`: games that are already written down."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, EditionName, LanguageCode
from cocotaki.app.review import catalogue, unjudged
from cocotaki.app.storage import home
from cocotaki.common.files import read_text
from cocotaki.referee import typed
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import ENGLISH, Messages

STILL_WRONG = 1


def judge(
    game: Annotated[Path, typer.Argument(help="A typed game.")],
    edition_name: EditionName = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Referee a typed game."""
    guessed = partial(terminal.warn_of_guess, language=language)
    text = read_text(game, guessed=guessed)
    edition = load_edition(edition_name, home.editions_folder(), guessed) if edition_name else None
    outcome = typed.judge(text, game, edition, announce=terminal.warn)
    if as_json:
        terminal.print_json(outcome)
        return
    messages = Messages(typed.read_game(text, game, edition)[0].game.edition, language)
    for verdict in outcome.verdicts:
        terminal.tell(messages, verdict, when=lambda line: f"{line:4.0f}")
    typer.echo(messages.standing(outcome.standing))


def log(
    session: Annotated[str | None, typer.Argument(help="The session to retell; without it, all are listed.")] = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
    as_typed: Annotated[bool, typer.Option("--typed", help="Print the session as a typed game, for judge.")] = False,
) -> None:
    """List past games, or retell one."""
    if as_typed and (session is None or as_json):
        raise InputError("--typed needs a session, and does not go with --json")
    if session is None:
        _list_sessions(as_json, language)
        return
    path = home.session_path(session)
    if as_json:
        stored = Session.read(path)
        terminal.print_json(stored.outcome, session=path.stem, simulated=stored.header.simulated)
    elif as_typed:
        typer.echo(typed_game(Session.read(path)).encode(), nl=False)  # UTF-8, whatever the terminal takes
    else:
        _retell(stored := Session.salvage(path), language)
        if stored.damaged:
            Session.read(path)  # raises, and names the first damaged line


def _retell(stored: Session, language: str) -> None:
    messages = Messages(stored.header.game.edition, language)
    if stored.header.simulated:
        typer.echo(messages.text("told.simulated"))
    for verdict in stored.outcome.verdicts:
        terminal.tell(messages, verdict)
    typer.echo(messages.standing(stored.outcome.standing))
    terminal.tell_unjudged(messages, stored)


def _list_sessions(as_json: bool, language: str) -> None:
    messages, rows = Messages(rulebook(), language), []
    for game in reversed(list(catalogue.games())):
        if game.error:
            terminal.warn(game.error)
            continue
        facts = {key: getattr(game, key) for key in ("started", "source", "plays", "fines", "winner", "unjudged")}
        rows.append({"session": game.name, "players": game.dealt_to, **facts})
    if as_json:
        typer.echo(json.dumps(rows))
        return
    for row in rows:
        ending = messages.text("told.win", player=row["winner"]) if row["winner"] else ""
        listed = messages.text("told.listed", **{**row, "players": ", ".join(row["players"])})
        typer.echo(" ".join(filter(None, (listed, ending, unjudged.told(row["unjudged"], messages)))))
    if not rows:
        typer.echo(messages.text("told.no-sessions"))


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
