"""The referee as a function of its inputs: the same inputs always give the same records."""

from collections.abc import Iterable
from dataclasses import dataclass

from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.history.amending import Correction, amended, cancelled_by, in_force
from cocotaki.referee.history.undoing import History, redoing, undoing
from cocotaki.referee.observations import Drew, Laid, Numbering
from cocotaki.referee.records import (
    Amended,
    Answered,
    Clock,
    Ended,
    Header,
    Input,
    Ordered,
    Outcome,
    Reconsidered,
    Record,
    Seated,
    Standing,
    Struck,
    Verdict,
    Withdrawn,
)
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played

# Seconds. A sight that is this much older than the latest one and has no verdict was no move.
RULED_WITHIN = 10.0

Events = frozenset[int | None]


@dataclass(frozen=True, slots=True)
class _Before:
    """The game just before a correction, so that undoing it brings back what it changed."""

    in_force: list[int | None]
    verdicts: tuple[Verdict, ...]
    pardoned: Events
    past: Events


class Referee:
    def __init__(self, header: Header, earlier: Outcome | None = None, last_id: int = 0) -> None:
        """With `earlier`, it goes on from a stored outcome, whose verdicts can no longer be changed."""
        self.header = header
        self._earlier = earlier.verdicts if earlier else ()
        self._start = earlier.standing if earlier else None
        self.verdicts: list[Verdict] = list(self._earlier)
        self._inputs: list[Input] = []
        self._numbered = Numbering(last_id)
        self._corrections: list[Correction] = []
        self._before: dict[int | None, _Before] = {}
        self._pardoned: Events = frozenset()
        self._struck: list[Verdict] = []  # off the record, but their cards stay dealt
        self._fined_at: dict[int | None, float] = {}
        self._answered: set[int | None] = set()
        self._knowing: TableModel | None = None  # set for hindsight
        self._fusion = Fusion(header, start=self._start)
        self.standing: Standing = self._fusion.standing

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
    def heard_well(self) -> tuple[str, ...]:
        return self._fusion.model.heard_well

    @property
    def outcome(self) -> Outcome:
        return Outcome.of(self.verdicts, self.standing)

    @property
    def history(self) -> History:
        before = {event: before.verdicts for event, before in self._before.items()}
        corrections = tuple(self._corrections)
        return History(self._own_verdicts(), self._unruled(), corrections, self._fined_at, self._answered, before)

    def take(self, item: Input) -> list[Record]:
        """Take one input and return what belongs in the log: the input, with its id, and all that follows from it."""
        item = self._numbered(item)
        news: list[Record] = []
        if isinstance(item, Correction):
            ids = [each.id for each in in_force(self._corrections)]
            self._before[item.id] = _Before(ids, (*self._own_verdicts(), *self._struck), self._pardoned, self._past())
            self._corrections.append(item)
        if isinstance(item, Amended):
            news = self._recompute(item)
        elif isinstance(item, Struck):
            struck = [verdict for verdict in self._own_verdicts() if _strikes(item, verdict)]
            self._struck += struck
            news = self._adopt([verdict for verdict in self._own_verdicts() if verdict not in struck], item.at)
        elif isinstance(item, Clock):
            settled = self._fusion.settled
            news += self._fusion.advance(item)
            if self._fusion.settled == settled and not news:
                return []  # a tick that decided nothing is not needed for a replay
            self.verdicts = _following(self.verdicts, news)
            self._inputs.append(item)
        elif isinstance(item, Reconsidered):
            news = self._reconsider(item.at)
        elif isinstance(item, Answered):
            self._answered.add(item.event)
        elif not isinstance(item, Seated | Ended):
            self._fusion.add(item)
            self._inputs.append(item)
        for record in news:
            if isinstance(record, Verdict) and isinstance(record.ruling, Fine):
                self._fined_at.setdefault(record.event, item.at)
        if (standing := self._fusion.standing) != self.standing:
            self.standing = standing
            news.append(standing)
        return [item, *news]

    def has_obeyed(self, order: Ordered) -> bool | None:
        """None while the order waits behind moves that are not ruled on yet. False if it came to nothing."""
        if order.id in self._fusion.obeyed:
            return self._fusion.obeyed[order.id]
        is_undone = all(each.id != order.id for each in in_force(self._corrections))
        return False if is_undone else None

    def undo(self, now: float) -> Amended:
        """The correction that takes back the latest decision: a fine first, then the move or order behind it."""
        if not (decisions := self.history.undoable(now)):
            raise IllegalActError("there is nothing to undo")
        return undoing(decisions[0], now)

    def redo(self, now: float) -> Amended:
        if (undo := self.history.redoable(now)) is None:
            raise IllegalActError("there is nothing to redo")
        return redoing(undo, now)

    def _own_verdicts(self) -> list[Verdict]:
        return self.verdicts[len(self._earlier) :]

    def _unruled(self) -> list[Laid | Drew]:
        if not self.deciding:
            return []
        since = max((v.at for v in self.verdicts if isinstance(v.ruling, Played | Drawn)), default=-1)
        sights = [item for item in self._inputs if isinstance(item, Laid | Drew) and item.at > since]
        kept = in_force(self._corrections)
        recent = (sight for sight in sights if sight.at > sights[-1].at - RULED_WITHIN)
        return [each for sight in recent for each in amended(sight, kept)[-1:] if isinstance(each, Laid | Drew)]

    def _past(self) -> Events:
        ruled_until = max((verdict.at for verdict in self.verdicts), default=0)
        return frozenset(item.id for item in self._inputs if not isinstance(item, Clock) and item.at <= ruled_until)

    def _concerned(self, amendment: Amended) -> Events:
        events = (item for item in self._inputs if not isinstance(item, Clock))
        return frozenset(event.id for event in events if amendment.concerns(event.id, event.at))

    def _waived(self, corrections: list[Correction]) -> Events:
        """What people let off stays so, whatever else they correct. Version 1 had no such rule, and no ids."""
        return frozenset(each.event for each in corrections if isinstance(each, Amended) and each.no_fine) - {None}

    def _recompute(self, amendment: Amended) -> list[Record]:
        """Referee the game again with the correction. It brings no new fine for any other past move."""
        now, kept = self._before[amendment.id], in_force(self._corrections)
        # A pardoned move raises no doubt the second time, but its doubt stays on record.
        doubts = [v for v in _doubts(now.verdicts) if not amendment.concerns(v.event, v.at)]
        if cancelled := cancelled_by(amendment, self._corrections):
            doubts += _doubts(self._before[cancelled.id].verdicts)
            verdicts = self._rule_without(cancelled, now, kept)
        else:
            pardoned, concerned = now.past - _fined(now.verdicts), self._concerned(amendment)
            lets_off = amendment.no_fine or amendment.void
            pardoned = pardoned | concerned if lets_off else pardoned - concerned
            verdicts = self._rule_again(pardoned | self._waived(kept), kept)
        strikes = [each for each in kept if isinstance(each, Struck)]
        self._struck = [verdict for verdict in verdicts if any(_strikes(each, verdict) for each in strikes)]
        verdicts = [verdict for verdict in verdicts if verdict not in self._struck]
        return self._adopt([*verdicts, *(v for v in dict.fromkeys(doubts) if v not in verdicts)], amendment.at)

    def _reconsider(self, at: float) -> list[Record]:
        """All verdicts are replaced, so that none claims to have been told."""
        self._knowing, kept = self._knowing or self._fusion.model, in_force(self._corrections)
        return [*self._adopt([], at), *self._adopt(self._rule_again(self._waived(kept), kept), at)]

    def _rule_without(self, cancelled: Correction, now: _Before, kept: list[Correction]) -> list[Verdict]:
        """The fines that the cancelled correction lifted come back, and no others."""
        then = self._before[cancelled.id]
        fined = _fined(now.verdicts) | (_fined(then.verdicts) - _fined(self._just_after(cancelled)))
        pardoned = (now.past - fined) | self._waived(kept)
        if then.in_force == [each.id for each in kept]:
            # All is as it was before that correction, so the same readings of old moves are open again.
            verdicts = self._rule_again((pardoned - then.past) | then.pardoned, kept)
            if _fined(verdicts) & now.past <= fined:
                return verdicts
        return self._rule_again(pardoned, kept)

    def _just_after(self, correction: Correction) -> tuple[Verdict, ...]:
        """The verdicts that stood when people next corrected something."""
        following = next(each for each in self._corrections if (each.id or 0) > (correction.id or 0))
        return self._before[following.id].verdicts

    def _rule_again(self, pardoned: Events, corrections: list[Correction]) -> list[Verdict]:
        self._pardoned = pardoned
        self._fusion = Fusion(self.header, pardoned, self._start, self._knowing)
        news: list[Record] = []
        for given in self._inputs:
            items = amended(given, corrections)
            if isinstance(given, Laid) and not items:
                self._fusion.deny(given)
            for item in items:
                if isinstance(item, Clock):
                    news += self._fusion.advance(item)
                elif not isinstance(item, Amended | Struck | Answered | Seated | Ended | Reconsidered):
                    self._fusion.add(item)
        return _following([], news)

    def _adopt(self, verdicts: list[Verdict], at: float) -> list[Record]:
        """Make these the referee's own verdicts, and return the difference for the log."""
        own = self._own_verdicts()
        before, now = set(own), set(verdicts)
        added = [verdict for verdict in verdicts if verdict not in before]
        self.verdicts = [*self._earlier, *(verdict for verdict in own if verdict in now), *added]
        return [*(Withdrawn(at, verdict) for verdict in own if verdict not in now), *added]


def _following(verdicts: list[Verdict], news: Iterable[Record]) -> list[Verdict]:
    verdicts = list(verdicts)
    for record in news:
        if isinstance(record, Withdrawn):
            verdicts = [verdict for verdict in verdicts if verdict != record.verdict]
        elif isinstance(record, Verdict):
            verdicts.append(record)
    return verdicts


def _fined(verdicts: Iterable[Verdict]) -> Events:
    return frozenset(verdict.event for verdict in verdicts if isinstance(verdict.ruling, Fine | Overlooked))


def _doubts(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if isinstance(verdict.ruling, Doubt)]


def _strikes(struck: Struck, verdict: Verdict) -> bool:
    return isinstance(verdict.ruling, Fine) and struck.concerns(verdict.event, verdict.at)
