"""`cocotaki judge` and `cocotaki log`: games that are already written down."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, EditionName, LanguageCode
from cocotaki.app.storage import home
from cocotaki.referee import typed
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError
from cocotaki.referee.files import read_text
from cocotaki.referee.messages import ENGLISH, Messages
from cocotaki.referee.session import Session


def judge(
    game: Annotated[Path, typer.Argument(help="A typed game.")],
    edition_name: EditionName = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Referee a typed game."""
    text, edition = read_text(game), load_edition(edition_name, home.editions_folder()) if edition_name else None
    outcome = typed.judge(text, game, edition)
    if as_json:
        terminal.print_json(outcome)
        return
    messages = Messages(typed.parse_game(text, game, edition)[0].game.edition, language)
    for verdict in outcome.verdicts:
        terminal.tell(messages, verdict, when=lambda line: f"{line:4.0f}")
    typer.echo(messages.standing(outcome.standing))


def log(
    session: Annotated[str | None, typer.Argument(help="The session to retell; without it, all are listed.")] = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """List past games, or retell one."""
    if session is None:
        _list_sessions(as_json, language)
        return
    path = home.session_path(session)
    stored = Session.read(path)
    if as_json:
        terminal.print_json(stored.outcome, session=path.stem, simulated=stored.header.simulated)
        return
    messages = Messages(stored.header.game.edition, language)
    if stored.header.simulated:
        typer.echo(messages.text("told.simulated"))
    for verdict in stored.outcome.verdicts:
        terminal.tell(messages, verdict)
    typer.echo(messages.standing(stored.outcome.standing))


def _list_sessions(as_json: bool, language: str) -> None:
    messages, rows = Messages(rulebook(), language), []
    for path in sorted(home.sessions_folder().glob("*.jsonl"), key=lambda path: path.stem):
        try:
            session = Session.read(path)
        except FileError as error:
            terminal.warn(str(error))
            continue
        header, result = session.header, session.outcome.as_json()
        counts = {"plays": len(result["plays"]), "fines": len(result["fines"]), "winner": result["winner"]}
        rows.append(
            {
                "session": path.stem,
                "started": header.started,
                "source": header.source,
                "players": header.game.players,
                **counts,
            }
        )
    if as_json:
        typer.echo(json.dumps(rows))
        return
    for row in rows:
        ending = messages.text("told.win", player=row["winner"]) if row["winner"] else ""
        typer.echo(f"{messages.text('told.listed', **{**row, 'players': ', '.join(row['players'])})} {ending}".strip())
    if not rows:
        typer.echo(messages.text("told.no-sessions"))
