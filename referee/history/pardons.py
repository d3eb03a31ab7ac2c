"""The events that may bring no fine when a game is worked out again, and from which input on."""

from collections.abc import Iterator
from dataclasses import dataclass
from sys import maxsize

Events = frozenset[int | None]


@dataclass(frozen=True, slots=True)
class Past:
    """The events up to the id `last`, with exceptions. That stays small however long the game is."""

    last: int = 0
    but: Events = frozenset()

    def __contains__(self, event: object) -> bool:
        return isinstance(event, int) and event <= self.last and event not in self.but

    def without(self, events: Events) -> "Past":
        return Past(self.last, self.but | events)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Pardon:
    """It holds from the place `since` among the inputs. What was ruled before that, under `before`, stays as it was."""

    since: int
    events: Past
    waived: Events = frozenset()  # by people
    before: "Pardon | None" = None
    leaves: Past | None = None  # these events are left to `before`, which also goes on pardoning

    def __contains__(self, event: object) -> bool:
        pardon: Pardon | None = self
        while pardon and isinstance(event, int):
            if event in pardon.waived or (event in pardon.events and event not in (pardon.leaves or ())):
                return True
            pardon = pardon.before if pardon.leaves and event <= pardon.leaves.last else None
        return False

    def followed_by(self, since: int, events: Past, waived: Events) -> "Pardon":
        """Another takes over at this place, instead of all that began there or later."""
        return Pardon(since, events, waived, self._at(since - 1))

    def along(self, start: int, end: int) -> Iterator["Pardon"]:
        """The pardon that holds at each of these places."""
        pardons = [self]
        for place in reversed(range(start, end)):
            pardons.append(pardons[-1]._at(place))
        return reversed(pardons[1:])

    def _at(self, place: int) -> "Pardon":
        pardon = self
        while pardon.before and pardon.since > place:
            pardon = pardon.before
        return pardon


NOBODY = Pardon(-1, Past())


def parting(one: Pardon, other: Pardon) -> int:
    """The first place at which the two, with those before them, may differ."""
    place = maxsize
    while one is not other:
        one, other = (one, other) if one.since >= other.since else (other, one)
        place, one = one.since, one.before or NOBODY
    return place
