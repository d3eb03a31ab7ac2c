"""The referee as a function of its inputs: the same inputs always give the same records."""

from collections.abc import Iterable
from dataclasses import replace

from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.events import Numbering
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.observations import Drew, Laid, Opened, TakenBack
from cocotaki.referee.outcome import Outcome
from cocotaki.referee.records import (
    Amended,
    Answered,
    Clock,
    Header,
    Input,
    Ordered,
    Record,
    Seated,
    Standing,
    Struck,
    Verdict,
    Withdrawn,
)
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played

# Seconds between the cards of a stack, so that they have an order. They share the id of the stack.
STACKED = 0.001


class Referee:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.verdicts: list[Verdict] = []
        self._inputs: list[Input] = []
        self._numbered = Numbering()
        self._fusion = Fusion(header)
        self._amendments: list[Amended] = []
        self.standing = Standing.of(self._fusion.state)

    @classmethod
    def replay(cls, header: Header, records: Iterable[Record]) -> "Referee":
        """Rebuild a referee from the inputs in a session log."""
        referee = cls(header)
        for record in records:
            if isinstance(record, Input):
                referee.take(record)
        return referee

    @property
    def deciding(self) -> bool:
        return self._fusion.deciding

    @property
    def outcome(self) -> Outcome:
        return Outcome.of(self.verdicts, self.standing)

    def take(self, item: Input) -> list[Record]:
        """Take one input and return what belongs in the log: the input, with its id, and all that follows from it."""
        item = self._numbered(item)
        news: list[Record] = []
        if isinstance(item, Amended):
            news = self._recompute(item)
        elif isinstance(item, Struck):
            struck = [v for v in self.verdicts if item.concerns(v.event, v.at) and isinstance(v.ruling, Fine)]
            self.verdicts = [verdict for verdict in self.verdicts if verdict not in struck]
            news += [Withdrawn(item.at, verdict) for verdict in struck]
        elif isinstance(item, Clock):
            settled = self._fusion.settled
            verdicts = self._fusion.advance(item)
            if self._fusion.settled == settled:
                return []  # a tick that decided nothing is not needed for a replay
            self.verdicts += verdicts
            news += verdicts
            self._inputs.append(item)
        elif not isinstance(item, Answered | Seated):
            self._fusion.add(item)
            self._inputs.append(item)
        standing = Standing.of(self._fusion.state)
        if standing != self.standing:
            self.standing = standing
            news.append(standing)
        return [item, *news]

    def undo(self, now: float) -> Amended:
        """The correction that takes back the latest decision: a fine first, then the move or order behind it."""
        orders = [(item.at, item.id) for item in self._inputs if isinstance(item, Ordered) and self._amended(item)]
        moves = [(v.at, v.event) for v in self.verdicts if isinstance(v.ruling, Fine | Played | Drawn)]
        if not moves and not orders:
            raise IllegalActError("there is nothing to undo")
        at, event = max([*moves, *orders], key=lambda decision: (decision[0], decision[1] or 0))
        fined = any(v.event == event and isinstance(v.ruling, Fine) for v in self.verdicts)
        if fined and (at, event) not in orders:
            return Amended(now, at, no_fine=True, event=event)
        return Amended(now, at, void=True, event=event)

    def _pardoned(self, amendment: Amended) -> set[int | None]:
        """The events that may bring no fine: one that people let off, and all past ones that brought none."""
        ruled_until = max((verdict.at for verdict in self.verdicts), default=0)
        events = [item for item in self._inputs if not isinstance(item, Clock)]
        past = {event.id for event in events if event.at <= ruled_until}
        fined = {verdict.event for verdict in self.verdicts if isinstance(verdict.ruling, Fine | Overlooked)}
        amended = {event.id for event in events if amendment.concerns(event.id, event.at)}
        return (past - fined) | amended if amendment.no_fine or amendment.void else past - fined - amended

    def _recompute(self, amendment: Amended) -> list[Record]:
        """Referee the game again with the correction. It brings no new fine for any other past move."""
        self._amendments.append(amendment)
        self._fusion = Fusion(self.header, self._pardoned(amendment))
        verdicts: list[Verdict] = []
        for item in (amended for given in self._inputs for amended in self._amended(given)):
            if isinstance(item, Clock):
                verdicts += self._fusion.advance(item)
            elif not isinstance(item, Amended | Struck | Answered | Seated):
                self._fusion.add(item)
        # A pardoned move raises no doubt the second time, but its doubt stays on record.
        doubts = {v for v in self.verdicts if isinstance(v.ruling, Doubt) and not amendment.concerns(v.event, v.at)}
        before, now = set(self.verdicts), set(verdicts) | doubts
        withdrawn = [Withdrawn(amendment.at, verdict) for verdict in self.verdicts if verdict not in now]
        added = [verdict for verdict in verdicts if verdict not in before]
        self.verdicts = [verdict for verdict in self.verdicts if verdict in now] + added
        return [*withdrawn, *added]

    def _amended(self, item: Input) -> list[Input]:
        if not isinstance(item, Opened | Laid | Drew | TakenBack | Ordered):
            return [item]
        count = 1
        for amendment in self._amendments:
            if not amendment.concerns(item.id, item.at):
                continue
            if amendment.void:
                return []
            if amendment.card and isinstance(item, Opened | Laid):
                item = replace(item, faces={amendment.card: 1.0})
            if amendment.player and isinstance(item, Laid | Drew):
                item = replace(item, seats={amendment.player: 1.0})
            if amendment.count and isinstance(item, Laid):
                item, count = replace(item, several=False, sure=1.0), amendment.count
        return [*(replace(item, at=round(item.at - STACKED * under, 3)) for under in range(1, count)), item]
