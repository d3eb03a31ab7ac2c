"""The referee as a function of its inputs: the same inputs always give the same records."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.history.amending import (
    Correction,
    Happening,
    amended,
    cancelled_by,
    corrections_in,
    fine_on_record,
    in_force,
)
from cocotaki.referee.history.checkpoints import Timeline
from cocotaki.referee.history.pardons import NOBODY, Events, Pardon, Past
from cocotaki.referee.history.renaming import Renaming
from cocotaki.referee.history.undoing import History, in_reach, redoing, undoing
from cocotaki.referee.observations import Drew, Laid, Numbering
from cocotaki.referee.records import (
    Amended,
    Answered,
    Clock,
    Ended,
    Header,
    Input,
    Named,
    Ordered,
    Outcome,
    Reconsidered,
    Record,
    Seated,
    Standing,
    Struck,
    Verdict,
    Withdrawn,
    following,
)
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played

# Seconds. A sight that is this much older than the latest one, or than a correction, and has no verdict was no move.
RULED_WITHIN = 10.0


@dataclass(frozen=True, slots=True)
class _Before:
    """The game just before a correction, so that undoing it brings back what it changed."""

    corrections: int  # how many had been made
    inputs: int
    fined: Events
    past: Past  # the events that had been ruled on
    pardon: Pardon


class Referee:
    def __init__(
        self, header: Header, earlier: Outcome | None = None, last_id: int = 0, lasting: Iterable[Happening] = ()
    ) -> None:
        """With `earlier`, it goes on from a stored outcome, whose verdicts can no longer be changed.

        `lasting` are the inputs from before then that still hold, such as a pause.
        """
        self.header = header
        self._earlier = earlier.verdicts if earlier else ()
        self.verdicts: list[Verdict] = list(self._earlier)
        # Whoever was heard well in the game before may have grown quiet in the part that is passed over.
        self._timeline = (
            Timeline(replace(header, heard_well=()), earlier.standing) if earlier else Timeline(header, None)
        )
        for item in lasting:
            self._timeline.take(item)
        self._numbered = Numbering(last_id)
        self._corrections: list[Correction] = []
        self._renaming = Renaming()
        self._in_force: list[Correction] = []
        self._before: dict[int | None, _Before] = {}
        self._stood_before: dict[int | None, list[Verdict]] = {}  # those in reach, and those that it was about
        self._struck: list[Verdict] = []  # off the record, but their cards stay dealt
        self._untold: set[Verdict] = set()  # see `stand_by`
        self._fined_at: dict[int | None, float] = {}
        self._ruled_until = 0.0  # by any verdict, even one that has been withdrawn
        self._answered: set[int | None] = set()
        self._history: History | None = None
        self.standing: Standing = self._timeline.fusion.standing

    @classmethod
    def replay(cls, header: Header, records: Iterable[Record]) -> "Referee":
        """Rebuild a referee from the inputs in a session log."""
        referee = cls(header)
        for record in records:
            if isinstance(record, Input):
                referee.take(record)
        return referee

    @classmethod
    def of_recording(cls, header: Header, records: Sequence[Record], stored: Outcome) -> "Referee":
        """A referee whose next input must be `Reconsidered`. Any release may have ruled what that withdraws."""
        referee = cls(header)
        referee.verdicts, referee.standing = list(stored.verdicts), stored.standing
        for item in map(referee._numbered, records):
            referee._renaming.note(item)
            if isinstance(item, Happening | Clock):
                referee._timeline.hold(item)
        referee._in_force = in_force(corrections_in(records))
        return referee

    @property
    def deciding(self) -> bool:
        return self._timeline.fusion.deciding

    @property
    def heard_well(self) -> tuple[str, ...]:
        return self._timeline.fusion.model.heard_well

    @property
    def outcome(self) -> Outcome:
        return Outcome.of(self.verdicts, self.standing)

    @property
    def history(self) -> History:
        if self._history is None:
            verdicts, corrections = in_reach(self._own_verdicts()), tuple(self._corrections)
            unruled = self._unruled(verdicts)
            self._history = History(verdicts, unruled, corrections, self._fined_at, self._answered, self._stood_before)
        return self._history

    def take(self, item: Input) -> list[Record]:
        """Take one input and return what belongs in the log: the input, with its id, and all that follows from it."""
        item, were_in_force = self._numbered(item), self._in_force
        news: list[Record] = []
        self._renaming.note(item)
        if isinstance(item, Correction):
            self._note(item)
        if isinstance(item, Amended):
            news = self._recompute(item, were_in_force)
        elif isinstance(item, Struck):
            struck = [verdict for verdict in self._own_verdicts() if _strikes(item, verdict)]
            self._struck += struck
            news = self._adopt([verdict for verdict in self._own_verdicts() if verdict not in struck], item.at)
        elif isinstance(item, Named):
            news = self._adopt(list(map(self._renaming.news, self._own_verdicts())), item.at)
        elif isinstance(item, Reconsidered):
            news = self._reconsider(item.at)
        elif isinstance(item, Answered):
            self._answered.add(item.event)
        elif not isinstance(item, Seated | Ended):
            if (ruled := self._timeline.take(item)) is None:
                return []  # a tick that decided nothing is not needed for a replay
            if ruled := list(map(self._renaming.news, ruled)):
                news, self.verdicts = [*ruled], following(self.verdicts, ruled)
        self._history = None
        for verdict in (record for record in news if isinstance(record, Verdict)):
            self._ruled_until = max(self._ruled_until, verdict.at)
            if isinstance(verdict.ruling, Fine):
                self._fined_at.setdefault(verdict.event, item.at)
        standing = self._renaming.standing(self._timeline.fusion.standing, self._timeline.verdicts)
        if standing != self.standing:
            self.standing = standing
            news.append(standing)
        return [item, *news]

    def has_taken(self, event: int | None) -> bool:
        """Only then can it be corrected. The events before a stored outcome cannot."""
        return self._timeline.holds(event)

    def has_obeyed(self, order: Ordered) -> bool | None:
        """None while the order waits behind moves that are not ruled on yet. False if it came to nothing."""
        if order.id in (obeyed := self._timeline.fusion.obeyed):
            return obeyed[order.id]
        is_undone = all(each.id != order.id for each in self._in_force)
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

    def stand_by(self, told: Sequence[Verdict]) -> None:
        """Hold to the verdicts that the table was told. No correction brings up others that this referee has found."""
        earlier, self._untold = set(self._earlier), set(self._own_verdicts()).difference(told)
        self.verdicts, self._history = [*self._earlier, *(each for each in told if each not in earlier)], None

    def _own_verdicts(self) -> list[Verdict]:
        return self.verdicts[len(self._earlier) :]

    def _unruled(self, latest: list[Verdict]) -> list[Laid | Drew]:
        if not self.deciding:
            return []
        since = max((v.at for v in latest if isinstance(v.ruling, Played | Drawn)), default=-1)
        events = self._timeline.events_since(since).values()
        sights = [item for item in events if isinstance(item, Laid | Drew) and item.at > since]
        recent = (sight for sight in sights if sight.at > sights[-1].at - RULED_WITHIN)
        readings = (each for sight in recent for each in amended(sight, self._in_force)[-1:])
        return [each for each in readings if isinstance(each, Laid | Drew)]

    def _note(self, correction: Correction) -> None:
        timeline, stood = self._timeline, [*self._own_verdicts(), *self._struck]
        ruled_until = max(self._ruled_until, correction.at - RULED_WITHIN)
        unruled = frozenset(each.id for each in timeline.events_since(ruled_until).values() if each.at > ruled_until)
        past = Past((correction.id or 0) - 1, unruled)
        made, inputs = len(self._corrections), len(timeline.inputs)
        self._before[correction.id] = _Before(made, inputs, _fined(stood), past, timeline.pardon)
        latest = in_reach(stood)
        if not isinstance(correction, Ordered) and correction.target < min((v.at for v in latest), default=0):
            latest = [*(v for v in stood if correction.concerns(v.event, v.at)), *latest]
        self._stood_before[correction.id] = latest
        self._corrections.append(correction)
        self._in_force = in_force(self._corrections)

    def _waived(self) -> Events:
        """What people let off stays so, whatever else they correct. Version 1 had no such rule, and no ids."""
        return frozenset(each.event for each in self._in_force if isinstance(each, Amended) and each.no_fine) - {None}

    def _recompute(self, amendment: Amended, were_in_force: list[Correction]) -> list[Record]:
        """Referee the game again from the first input that the correction concerns.

        All that was ruled before that input stays, and there is no new fine for any other past move.
        """
        timeline, now, kept = self._timeline, self._before[amendment.id], self._in_force
        same = {each.id for each in were_in_force} & {each.id for each in kept}
        changed = (each for each in (*were_in_force, *kept) if each.id not in same)
        concerned = {place: item for each in changed for place, item in timeline.concerned(each).items()}
        readings = {place: amended(item, kept) for place, item in concerned.items()}
        # A pardoned move raises no doubt the second time, but its doubt stays on record.
        doubts = [v for v in _doubts(self._own_verdicts()) if not amendment.concerns(v.event, v.at)]
        if cancelled := cancelled_by(amendment, self._corrections):
            doubts += _doubts(self._stood_before[cancelled.id])
            self._rule_without(self._before[cancelled.id], now, readings)
        else:
            events, waived = frozenset(item.id for item in concerned.values()), self._waived()
            waived |= events if amendment.no_fine or amendment.void else frozenset()
            pardoned = now.past.without(now.fined | events)
            timeline.rework(readings, now.pardon.followed_by(min(readings, default=now.inputs), pardoned, waived))
        verdicts = self._told_now(self._on_record(), amendment.at)
        raised = set(_doubts(verdicts))
        return self._adopt([*verdicts, *(v for v in dict.fromkeys(doubts) if v not in raised)], amendment.at)

    def _reconsider(self, at: float) -> list[Record]:
        """All verdicts are replaced, so that none claims to have been told."""
        events = self._timeline.events_since(-math.inf)
        readings = {place: self._renaming.readings(item, self._in_force) for place, item in events.items()}
        changed = {place: items for place, items in readings.items() if items != [events[place]]}
        self._timeline.reconsider(changed, NOBODY.followed_by(0, Past(), self._waived()))
        self._untold = set()
        kept = self._on_record()
        # A struck fine is told and withdrawn once more, so that people can still put it back.
        return [*self._adopt([], at), *self._adopt([*kept, *self._struck], at), *self._adopt(kept, at)]

    def _on_record(self) -> list[Verdict]:
        verdicts = list(map(self._renaming.news, self._timeline.verdicts))
        for said in (each for each in self._in_force if isinstance(each, Amended) and each.mistake):
            if not any(isinstance(each.ruling, Fine) and said.concerns(each.event, each.at) for each in verdicts):
                verdicts.append(fine_on_record(said, self.header))
        strikes = [each for each in self._in_force if isinstance(each, Struck)]
        self._struck = [verdict for each in strikes for verdict in verdicts if _strikes(each, verdict)]
        return _without(verdicts, {*self._struck, *self._untold})

    def _told_now(self, verdicts: list[Verdict], now: float) -> list[Verdict]:
        """A fine that a correction brings to light had no cue, though working the game out again gives it one."""
        return [replace(v, told_at=now) if v.told_at and v.event not in self._fined_at else v for v in verdicts]

    def _rule_without(self, then: _Before, now: _Before, readings: dict[int, list[Happening]]) -> None:
        """The fines that the cancelled correction lifted come back, and no others. `then` is from just before it."""
        just_after = self._before[self._corrections[then.corrections + 1].id]  # when people next corrected something
        fined = now.fined | (then.fined - just_after.fined)
        timeline, pardoned, waived = self._timeline, now.past.without(fined), self._waived()
        were_in_force = in_force(self._corrections[: then.corrections])
        if [each.id for each in were_in_force] == [each.id for each in self._in_force]:
            # All is as it was before that correction, so the same readings of old moves are open again.
            timeline.rework(readings, Pardon(then.inputs, pardoned, waived, then.pardon, leaves=then.past))
            if not any(event in pardoned for event in _fined(timeline.verdicts)):
                return
        timeline.rework(readings, now.pardon.followed_by(min(readings, default=now.inputs), pardoned, waived))

    def _adopt(self, verdicts: list[Verdict], at: float) -> list[Record]:
        """Make these the referee's own verdicts, and return the difference for the log."""
        own = self._own_verdicts()
        # Most are the very same objects, which need no comparing.
        same = set(map(id, own)).intersection(map(id, verdicts))
        times = {verdict.at for verdict in (*own, *verdicts) if id(verdict) not in same}
        before, now = ({verdict for verdict in each if verdict.at in times} for each in (own, verdicts))
        gone, added = before - now, _among(verdicts, now - before)
        self.verdicts = [*self._earlier, *_without(own, gone), *added]
        return [*(Withdrawn(at, verdict) for verdict in _among(own, gone)), *added]


def _among(verdicts: list[Verdict], few: set[Verdict]) -> list[Verdict]:
    times = {verdict.at for verdict in few}  # which are much quicker to look up
    return [verdict for verdict in verdicts if verdict.at in times and verdict in few]


def _without(verdicts: list[Verdict], few: set[Verdict]) -> list[Verdict]:
    times = {verdict.at for verdict in few}
    return [verdict for verdict in verdicts if verdict.at not in times or verdict not in few]


def _fined(verdicts: Iterable[Verdict]) -> Events:
    return frozenset(verdict.event for verdict in verdicts if type(verdict.ruling) in (Fine, Overlooked))


def _doubts(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if isinstance(verdict.ruling, Doubt)]


def _strikes(struck: Struck, verdict: Verdict) -> bool:
    return isinstance(verdict.ruling, Fine) and struck.concerns(verdict.event, verdict.at)
