"""The last chance for games that are only in memory when a command ends."""

import sys
from contextlib import suppress
from pathlib import Path

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.storage import home, rescued, unsaved
from cocotaki.common.files import own_path, write_atomically
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.session import SessionWriter
from cocotaki.referee.wording.messages import Messages


def rescue_unsaved_games() -> None:
    unsaved.retry()
    for log in unsaved.waiting():
        from cocotaki.app.storage.settings import stored_language  # slow to import, and most commands end here

        with suppress(OSError):  # a terminal that has been closed must not cost the next game
            _rescue(log, Messages(rulebook(), stored_language()))
        unsaved.give_up(log.path)


def _rescue(log: SessionWriter, messages: Messages) -> None:
    """Where nobody answers, the folder for temporary files is tried, which is often on another disk."""
    with suppress(typer.Abort, OSError):
        while log.trouble and sys.stdin and sys.stdin.isatty():
            question = messages.text("told.where-to-save", session=log.path.stem, cause=log.trouble)
            folder = typer.prompt(question, "", prompt_suffix=" ", show_default=False, err=True).strip().strip("\"'")
            unsaved.retry()
            if log.trouble and folder and _save_in(own_path(folder), log, messages):
                return
    if log.trouble:
        file = rescued.keep(log.path.name, log.whole)
        terminal.warn(messages.text("told.rescued" if file else "told.unsaved", file=file, cause=log.trouble))


def _save_in(folder: Path, log: SessionWriter, messages: Messages) -> bool:
    try:
        write_atomically(file := folder / log.path.name, log.whole)
    except InputError as error:
        terminal.warn(str(error))
        return False
    terminal.warn(messages.text("told.saved-elsewhere", file=file, folder=home.sessions_folder()))
    return True
