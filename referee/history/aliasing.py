"""A log's records with other names for its players."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

Value = TypeVar("Value")

# A child may be called Cat. Any other field is searched for names, so a new one cannot give them away.
NO_PLAYERS = frozenset(
    {"kind", "via", "cause", "language", "source", "rules", "faces", "card", "top", "call", "calls", "present", "words"}
    | {"what", "deck", "voices", "learns_as", "id", "animal"}
)


def aliased(value: Value, aliases: Mapping[str, str], speaker: Callable[[str], str | None] = str) -> Value:
    """`value` is a record, or anything that is made of records. A `speaker` is spelt as the voices know him."""

    def renamed(part: Any, field: str = "") -> Any:
        if field in NO_PLAYERS:
            return part
        if type(part) is str:
            return speaker(part) if field == "speaker" else aliases.get(part, part)
        if isinstance(part, dict):
            return {renamed(key): renamed(each) for key, each in part.items()}
        if isinstance(part, tuple | list | frozenset):
            return type(part)(map(renamed, part))
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{each.name: renamed(getattr(part, each.name), each.name) for each in fields(part)})
        return part

    return renamed(value)
