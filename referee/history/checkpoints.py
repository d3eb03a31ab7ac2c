"""Fusion with all that it has been given, and copies of it along the way, so that the past can be changed cheaply."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping
from copy import copy, deepcopy
from typing import NamedTuple

from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.fusion.hindsight import LAG_SECONDS
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.history.amending import Correction, Happening
from cocotaki.referee.history.pardons import NOBODY, Pardon, parting
from cocotaki.referee.observations import Deaf, Laid
from cocotaki.referee.records import Clock, Header, Ordered, Signal, Standing, Verdict, Withdrawn, following

EVERY = 12  # inputs between two checkpoints
DENSITY = 8  # one that is left lies within about 2 / DENSITY of any distance back

News = list[Verdict | Withdrawn | Signal]


class Checkpoint(NamedTuple):
    fusion: Fusion
    verdicts: list[Verdict]


class _InForce:
    """What every copy of fusion asks whether an event is pardoned."""

    pardon = NOBODY

    def __contains__(self, event: object) -> bool:
        return event in self.pardon


class Timeline:
    """Its fusion is always as if it had taken every input from the start, each as it is now read and under the pardon
    of its place. So which checkpoints are kept changes the cost of a correction, and never a verdict.
    """

    def __init__(self, header: Header, start: Standing | None) -> None:
        self._header, self._start = header, start
        self.inputs: list[Happening | Clock] = []  # an input's place is its index here
        self._places: dict[int | None, int] = {}
        self._latest: list[float] = []  # for each place, the time of the latest event so far
        self._readings: dict[int, list[Happening]] = {}  # of the inputs that people have corrected
        self._in_force, self.pardon = _InForce(), NOBODY
        self._is_first_pass = True  # fusion has taken every input, as at a live table
        self._checkpoints: dict[int, Checkpoint] = {}  # by how many inputs it has taken
        self.verdicts: list[Verdict] = []  # as fusion has them
        self._begin()

    def take(self, item: Happening | Clock) -> News | None:
        """None for a tick that decided nothing, which is not kept."""
        settled = self.fusion.settled
        news = self._give(item)
        if isinstance(item, Clock) and self.fusion.settled == settled and not news:
            return None
        self._append(item)
        self._keep(len(self.inputs))
        return news

    def hold(self, item: Happening | Clock) -> None:
        """Keep an input for `reconsider`, and spare the work of judging it before then."""
        self._append(item)
        self._is_first_pass = False

    def holds(self, event: int | None) -> bool:
        return event in self._places

    def events_since(self, at: float) -> dict[int, Happening]:
        """By their places. Events are not reported in order of time."""
        first = bisect_left(self._latest, at)
        later = enumerate(self.inputs[first:], first)
        return {place: item for place, item in later if not isinstance(item, Clock) and item.at >= at}

    def concerned(self, correction: Correction) -> dict[int, Happening]:
        """The inputs that it is about, by their places."""
        if isinstance(correction, Ordered) or correction.event is not None:
            place = self._places.get(correction.id if isinstance(correction, Ordered) else correction.event)
            return {} if place is None or isinstance(item := self.inputs[place], Clock) else {place: item}
        since = self.events_since(correction.target)
        return {place: item for place, item in since.items() if item.at == correction.target}

    def rework(self, readings: Mapping[int, list[Happening]], pardon: Pardon) -> None:
        """Read the inputs at these places anew, and go on under this pardon and those before it."""
        changed = min(parting(self.pardon, pardon), *readings, len(self.inputs))
        self._readings |= readings
        self._checkpoints = {place: each for place, each in self._checkpoints.items() if place <= changed}
        start, self.pardon = max(self._checkpoints), pardon
        self.fusion, self.verdicts = self._copy(self._checkpoints[start].fusion), self._checkpoints[start].verdicts
        for place, in_force in enumerate(pardon.along(start, len(self.inputs)), start):
            given, self._in_force.pardon = self.inputs[place], in_force
            if not (items := self._readings.get(place, [given])) and isinstance(given, Laid):
                self.fusion.deny(given)
            for item in items:
                self._give(item)
            self._keep(place + 1)
        self._in_force.pardon = pardon
        if self._knowing:
            self._conclude()

    def reconsider(self, readings: Mapping[int, list[Happening]], pardon: Pardon) -> None:
        """Begin again in hindsight, knowing what a first pass over these same readings has learnt.

        They replace all others, so the result does not depend on how people came to them.
        """
        is_learnt = self._is_first_pass and self.pardon is NOBODY and not readings
        self._readings, self._is_first_pass = dict(readings), False
        if not is_learnt:
            self._begin()
            self.rework({}, pardon)
        self._begin(self.fusion.model)
        self.rework({}, pardon)

    def _conclude(self) -> None:
        """Hindsight rules later than the first pass did, so no stored tick may be late enough for the last moves."""
        last = next((item for item in reversed(self.inputs) if isinstance(item, Clock)), Clock(0, 0, 0))
        now = max([last.at, *self._latest[-1:]])
        end = max(last.seen, last.heard, now) + LAG_SECONDS
        self._give(Deaf(last.heard, end, "ended"))
        self._give(Clock(last.at, end, end))

    def _append(self, item: Happening | Clock) -> None:
        latest = self._latest[-1] if self._latest else -math.inf
        if not isinstance(item, Clock):
            self._places[item.id], latest = len(self.inputs), max(latest, item.at)
        self.inputs.append(item)
        self._latest.append(latest)

    def _begin(self, knowing: TableModel | None = None) -> None:
        self._knowing = knowing
        self.fusion = Fusion(self._header, self._in_force, self._start, knowing)
        self._checkpoints = {0: Checkpoint(self._copy(self.fusion), [])}

    def _give(self, item: Happening | Clock) -> News:
        if not isinstance(item, Clock):
            self.fusion.add(item)
            return []
        if news := self.fusion.advance(item):
            self.verdicts = following(self.verdicts, news)
        return news

    def _keep(self, place: int) -> None:
        end = len(self.inputs)
        if _is_kept(place, end):
            self._checkpoints = {at: each for at, each in self._checkpoints.items() if _is_kept(at, end)}
            self._checkpoints[place] = Checkpoint(self._copy(self.fusion), self.verdicts)

    def _copy(self, fusion: Fusion) -> Fusion:
        memo: dict[int, object] = {id(each): each for each in (self._in_force, self._knowing)}
        _share_values(fusion, memo, set())
        return deepcopy(fusion, memo)


def _is_kept(place: int, end: int) -> bool:
    """Every second checkpoint goes each time that their distance from the end doubles."""
    number, between = divmod(place, EVERY)
    return not place or (not between and end - place < DENSITY * EVERY * (number & -number))


def _share_values(part: object, memo: dict[int, object], seen: set[int]) -> None:
    """Tell `deepcopy` to share the values within this part. Tuples and frozen dataclasses hold nothing that changes."""
    if id(part) in memo or id(part) in seen:
        return
    seen.add(id(part))
    if _is_value(type(part)):
        memo[id(part)] = part
        return
    if isinstance(part, dict | list | set | deque):
        items = [*part, *part.values()] if isinstance(part, dict) else [*part]
        if all(map(_is_value, set(map(type, items)))):
            memo[id(part)] = copy(part)  # in one go, since some hold an item for each card of the game
            return
    else:
        items = [*getattr(part, "__dict__", {}).values()]
    for item in items:
        _share_values(item, memo, seen)


def _is_value(kind: type) -> bool:
    frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return frozen or issubclass(kind, tuple | frozenset | str | int | float | None)
