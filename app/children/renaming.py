"""Gives a child another name. Seats and voices know a child by name, so they must follow; logs know his id."""

from typing import Any

from cocotaki.app.children.takes import speakers_by_file
from cocotaki.app.storage.children import player_name
from cocotaki.app.storage.settings import Settings
from cocotaki.audio.voices import rename_speaker
from cocotaki.referee.cards import plain_name
from cocotaki.referee.wording.messages import Refusal


def rename(settings: Settings, old: str, typed: str) -> dict[str, Any]:
    """Moves the stored takes to the new name, and returns the changes for the settings. The caller holds the lock."""
    if (child := settings.child(old)) is None:
        raise Refusal("shelf.gone")
    new = player_name(typed)
    was, now = plain_name(old), plain_name(new)
    # A spelling for the voice would go on saying the old name.
    renamed = child.model_copy(update={"name": new, "is_new": False, "said_as": child.said_as if was == now else ""})
    if new.casefold() != child.name.casefold():
        renamed = renamed.model_copy(update={"former": tuple(dict.fromkeys([*child.former, child.name]))})
    if settings.child(new) not in (None, child):
        raise Refusal("terms.name-taken", player=new)
    seats = [player.model_dump(include={"name", "seat", "helper"}) for player in settings.players]
    changes = {
        "players": [seat | {"name": new} if seat["name"] == child.name else seat for seat in seats],
        "children": [renamed if each == child else each for each in settings.children],
    }
    if was != now:
        files = {path: speakers for path, speakers in speakers_by_file().items() if was in speakers}
        # Two children's takes under one name could never be parted again.
        if any(now in speakers for speakers in files.values()):
            raise Refusal("terms.name-taken", player=new)
        for path in files:
            rename_speaker(path, was, now)
    return changes
