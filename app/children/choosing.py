"""What grown-ups choose for one child or for a list of them. Each function gives the changes for the settings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from cocotaki.app.storage.animals import rarest
from cocotaki.app.storage.children import MAX_NAME, Child, Group, PlayerName, numbered, player_name, unnumbered
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.wording.messages import Refusal

Changes = dict[str, Any]
_CELLS = re.compile(r"[,;\t\u060c]")
_NO_NAME = re.compile(r"@|\d{4}")  # a mail address, or a date with its month in words
_LIST_MARK = re.compile(r"^\s*(?:#?\d+\s*[.):\-\u2013]?|[-*\u2022\u00b7\u2013])\s*")


class Newcomer(BaseModel):
    name: PlayerName
    id: Annotated[str, Field(max_length=32)] | None = None  # if he is a child who is remembered already


def child_with(settings: Settings, id_: str) -> Child:
    if child := next((each for each in settings.children if each.id == id_), None):
        return child
    raise Refusal("children.gone")


def updated(settings: Settings, by_id: Mapping[str, Mapping[str, Any]]) -> Changes:
    """A child of whom anything has been said is more than a typed name."""
    return {
        "children": [
            child.model_dump() | {"is_new": False, **by_id[child.id]} if child.id in by_id else child
            for child in settings.children
        ]
    }


def remembering(settings: Settings, table: Changes) -> Changes:
    """Those who play at another `table`, as in a video, are remembered too."""
    there = settings.changed(table)
    ids = [child.id for player in there.players if (child := there.child(player.name))]
    new = (child for child in there.children if not settings.child(child.name))
    return updated(settings.changed({"children": [*settings.children, *new]}), {id_: {} for id_ in ids})


def chosen(settings: Settings, id_: str, choices: Mapping[str, Any]) -> Changes:
    """A level brings its own limit, unless one was set by hand."""
    child, following = child_with(settings, id_), dict[str, Any]()
    if "level" in choices:
        following = {"level_since": _now(), "limit": child.limit or "level"}
    if owner := next((each for each in companions(settings, child) if each.animal == choices.get("animal")), None):
        raise Refusal("children.animal-taken", player=owner.name)
    return updated(settings, {id_: following | dict(choices)})


def not_yet(settings: Settings, id_: str) -> Changes:
    """Only the games from now on can bring the next suggestion."""
    return updated(settings, {child_with(settings, id_).id: {"level_since": _now()}})


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def companions(settings: Settings, child: Child) -> list[Child]:
    """Those who sit at the table with him, or are in one of his groups."""
    table = [each.id for player in settings.players if (each := settings.child(player.name))]
    ids = {id_ for ids in (table, *(group.children for group in settings.groups)) if child.id in ids for id_ in ids}
    return [each for each in settings.children if each.id in ids - {child.id}]


def listed_names(text: str) -> list[str]:
    """One on each line, or all on one line with commas. A heading with a colon, numbers and dates are passed over."""
    lines = [line for line in text.replace("\ufeff", "").splitlines() if line.strip() and line.strip()[-1] != ":"]
    rows = [_CELLS.split(line) for line in lines] if len(lines) != 1 else [[cell] for cell in _CELLS.split(lines[0])]
    names = []
    for row in rows:
        cells = (_LIST_MARK.sub("", cell.strip().strip('"')) for cell in row)
        if words := [
            word for cell in cells if any(map(str.isalpha, cell)) and not _NO_NAME.search(cell) for word in cell.split()
        ]:
            try:
                names.append(player_name(_shortened(words)))
            except Refusal as refusal:
                raise Refusal("children.bad-line", line=" ".join(words)[:60], longest=MAX_NAME) from refusal
    if not names:
        raise Refusal("children.no-names")
    return names


def _shortened(words: Sequence[str]) -> str:
    """Maximilian Schneider-Wolf becomes Maximilian S."""
    whole = " ".join(words)
    return whole if len(whole) <= MAX_NAME or len(words) == 1 else f"{words[0]} {words[-1][0]}."


def proposal(settings: Settings, names: Iterable[str], group: str | None) -> list[dict[str, Any]]:
    """For each name, the remembered child who may be meant. One who is in another group is more likely a namesake."""
    members = set(_group(settings, group).children) if group else set()
    grouped = {id_ for each in settings.groups for id_ in each.children} if group else set()
    free, rows = sorted(settings.children, key=lambda child: child.id not in members), []
    for name in names:
        alike = (each for each in free if name.casefold() in {*map(unnumbered, each.names), each.name.casefold()})
        if child := next(alike, None):
            free.remove(child)
        is_he = child is not None and (child.id in members or child.id not in grouped)
        rows.append({"name": name, "id": child.id if child and is_he else None, "known": child and child.id})
    return rows


def with_newcomers(settings: Settings, newcomers: Sequence[Newcomer], group: str | None) -> Changes:
    """One without an id is another child, even if his name is taken. His animal is one that the group lacks."""
    joined = _group(settings, group) if group else None
    known = {each.id: child_with(settings, each.id) for each in newcomers if each.id}
    mates = [child for child in settings.children if child.id in known or (joined and child.id in joined.children)]
    children, listed = list(settings.children), []
    for each in newcomers:
        if not (child := known.get(each.id or "")):
            taken = {*(mate.animal for mate in mates), *(settings.animals or ())}
            name = numbered(each.name, [other.name for other in children])
            child = Child(name=name, animal=rarest((other.animal for other in children), but=taken))
            children.append(child)
            mates.append(child)
        listed.append(child.name)
    settings = settings.changed({"children": children})
    ids = [child.id for name in listed if (child := settings.child(name))]
    groups = [
        Group(name=each.name, children=(*each.children, *ids)) if each == joined else each for each in settings.groups
    ]
    return updated(settings, {id_: {} for id_ in ids}) | {"groups": groups}


def _group(settings: Settings, name: str) -> Group:
    if group := next((each for each in settings.groups if each.name == name), None):
        return group
    raise Refusal("children.no-group")
