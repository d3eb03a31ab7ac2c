"""An error as the pages tell it. Phones and screenshots have no use for this computer's folders and its user's name."""

import os
import re
from pathlib import Path

from cocotaki.app.storage import home
from cocotaki.common.files import temporary_folders
from cocotaki.referee.wording.messages import Messages, Refusal

PROGRAM = Path(__file__).parents[2]


def told(error: Exception, messages: Messages) -> str:
    return without_folders(error.told(messages) if isinstance(error, Refusal) else str(error), messages)


def without_folders(text: str, messages: Messages) -> str:
    """A file keeps its place within the data folder, as in `decks/ours.npz`."""
    data = home.folder()
    folders = {data, data.absolute(), PROGRAM, *temporary_folders(), Path(os.path.expanduser("~"))}  # noqa: PTH111
    # The system's own errors double each backslash.
    spellings = {each for folder in folders if folder.name for each in (str(folder), repr(str(folder))[1:-1])}
    any_folder = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    text = re.sub(rf"(?<![\w/\\]){re.escape(str(data))}(?=[:'\")]|$)", messages.text("data.the-folder"), text)
    return re.sub(rf"(?<![\w/\\])(?:{any_folder})[/\\]+", "", text).encode(errors="replace").decode()
