"""Judges a recording with all that came after each move. Nobody at that table heard a referee.

This is a second pass. It knows what the first has learnt of the table, and is a fixed-lag smoother besides: it rules on
a move only when later cards, calls and pickups have had their say.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from cocotaki.referee.acts import Penalise
from cocotaki.referee.fusion import fines, rivals
from cocotaki.referee.fusion.cases import Case, outcome_of
from cocotaki.referee.fusion.hypothesis import Fault, Hypothesis, Moment, probability
from cocotaki.referee.fusion.judge import Judge, is_put_right
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.voice import Likelihoods, Voice
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.rulings import Fine

# A move waits for so many seconds, or for so many others.
LAG_SECONDS, LAG_MOVES = 30.0, 6


class Hindsight(TableModel):
    """The rates are those of the whole game, and each voice is as both its earlier and its later cards show it."""

    def __init__(self, learnt: TableModel, heard_well: Iterable[str]) -> None:
        super().__init__(learnt.rates, heard_well)
        self._learnt = learnt
        self._until: dict[str, float] = defaultdict(lambda: -math.inf)
        self._smoothed: dict[str, Voice] = {}

    def voice(self, player: str) -> Voice:
        if player not in self._smoothed:
            later = [each for at, each in self._learnt.loudness[player] if at > self._until[player]]
            kinds = super().voice(player).before(later[1:]).kinds  # the next is the one that is being judged
            self._smoothed[player] = replace(self._learnt.voice(player), kinds=kinds)
        return self._smoothed[player]

    def learn(self, name: str, happened: float, chances: float = 1.0) -> None:
        """It has been counted once."""

    def note_voice(self, at: float, player: str, loudness: Likelihoods, delay: float | None = None) -> None:
        super().note_voice(at, player, loudness)
        self._until[player] = at
        self._smoothed.pop(player, None)


class HindsightJudge(Judge):
    """Its fines change no hand: only cards that were seen to be picked up do."""

    def open(self, moment: Moment, seen: Laid | Drew | None = None) -> Case:
        for earlier in (case for case in self.cases[-1:] if not case.closed):
            self._belief.pool_slips(earlier.moment, moment)
        self.cases.append(Case(moment, moment.at + LAG_SECONDS, seen))
        return self.cases[-1]

    def open_speech(self, moment: Moment, now: float) -> None:
        self.open(moment)

    def urge(self, player: str, moment: Moment, now: float) -> None:
        pass

    def hand_over(self) -> None:
        pass

    def review(self, now: float) -> float:
        for place, case in enumerate(reversed(self.cases)):
            case.deadline = min(case.deadline, now) if place >= LAG_MOVES else case.deadline
        for case in (case for case in self.cases if not case.closed):
            self._note_if_plain(case)
            if now >= case.deadline:
                self._decide(case, now)
        return min((case.deadline for case in self.cases if not case.closed), default=math.inf)

    def settle(self, now: float) -> None:
        for case in (case for case in self.cases if not case.closed):
            self._decide(case, now)

    def _note_if_plain(self, case: Case) -> None:
        """What the act itself shows is the referee's fine, even if the table then gives one too."""
        hypotheses = self._belief.hypotheses
        if probability(hypotheses, lambda each: is_put_right(each, case.moment)) < 0.5:
            case.plain = self._culprit(hypotheses, case.moment) is not None

    def _decide(self, case: Case, now: float) -> None:
        moment, hypotheses = case.moment, [_as_uncovered(each, case.moment) for each in self._belief.hypotheses]
        case.closed = True
        if not any(isinstance(ruling, Fine) for ruling in outcome_of(hypotheses[0], moment)[0]):
            self._reporter.tell(case, hypotheses, now + LAG_SECONDS, force=True)
        if moment.event in self._pardoned:
            return
        if (fault := self._culprit(hypotheses, moment)) is None or fault.covers:
            self._doubt(case, hypotheses)
            return
        blamed = next(each for each in hypotheses if each.fault(moment) == fault)
        penalty = Penalise(str(fault.player), fault.mistake, may_warn=True)
        fine = fines.fined(blamed, moment, penalty, now, self._belief.model.rates)[0]
        why = rivals.evidence(hypotheses, moment, fault)
        by_table = not case.plain and any(note.pays_for == moment for note in blamed.notes)
        self._told.suspect(fault.player, moment.at)
        self._told.rule(moment, fine, replace(why, by_table=by_table))


def _as_uncovered(hypothesis: Hypothesis, moment: Moment) -> Hypothesis:
    """With the mistake that the table has fined on record again. A card that it sent back hid no other."""
    if (note := hypothesis.note(moment)) is None:
        return hypothesis
    for ruling in (ruling for each in hypothesis.notes if each.pays_for == moment for ruling in each.rulings):
        if isinstance(ruling, Fine):  # the table was there, so no veto stands
            return hypothesis.noting(replace(note, fault=Fault(ruling.player, ruling.mistake)))
    if note.fault and is_put_right(hypothesis, moment):
        return hypothesis.noting(replace(note, fault=replace(note.fault, covers=False)))
    return hypothesis
