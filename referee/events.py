"""The ids of a game's inputs. Two things can happen in the same hundredth of a second, so a time names neither."""

from dataclasses import dataclass, field, replace
from typing import TypeVar


@dataclass(frozen=True, slots=True)
class Event:
    """Any input but a tick of the clock. The referee gives it its `id`: 1 for a game's first, 2 for the next."""

    id: int | None = field(default=None, compare=False, kw_only=True)


Item = TypeVar("Item")


class Numbering:
    """Numbers events in the order of the log, which also gives the lines of a version 1 log their ids."""

    def __init__(self, latest: int = 0) -> None:
        self._latest = latest

    def __call__(self, item: Item) -> Item:
        if not isinstance(item, Event):
            return item
        if item.id is not None and item.id > self._latest:
            self._latest = item.id
            return item
        self._latest += 1
        return replace(item, id=self._latest)
