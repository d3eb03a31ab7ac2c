"""What `deck learn` and `voices learn` share: how the names of their files are read."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.storage import home
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.names import Names

NewNames = Annotated[
    list[str] | None, typer.Option("--new", help="A name to take as it is written, though it looks like another.")
]


def family_names(new: list[str] | None) -> Names:
    """Whatever any edition names is known, the family's own editions too."""
    editions = []
    for name in edition_files(home.editions_folder()):
        with suppress(InputError):
            editions.append(load_edition(name, home.editions_folder()))
    return Names.of(*editions, own=new or ())


def announce_new(read: Iterable[str], names: Names, messages: Messages) -> None:
    for name in sorted(filter(names.is_new, set(read))):
        terminal.warn(messages.text("naming.new", name=name))
