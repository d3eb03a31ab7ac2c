"""Turns probabilities into verdicts: when to stop the table, whom to fine, and what to look into first."""

import math
from collections.abc import Container
from functools import partial

from cocotaki.referee.acts import Penalise
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import rivals
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.cases import Case, Reporter
from cocotaki.referee.fusion.hypothesis import Fault, Hypothesis, Moment, faults, probability
from cocotaki.referee.fusion.looks import Looks
from cocotaki.referee.fusion.model import CAREFUL, Thresholds
from cocotaki.referee.fusion.senses import Span, Unjudged, overlap
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Header
from cocotaki.referee.rulings import Doubt, Drawn, Overlooked, Played, Returned, Unclear

# Seconds.
LONGEST_WAIT = 7.0  # for a mistake to become clear; at most tables it is two usual gaps
SAID_AGAIN = 12.0  # a child who is asked to speak up, or is told the call that he owed, answers by making it
REVISED_WITHIN = 25.0
CASES_KEPT = 4
MOST_URGED = 2  # times that one child is asked to speak up in a game


class Judge:
    def __init__(
        self,
        header: Header,
        belief: Belief,
        told: Announcements,
        pardoned: Container[int | None],
        thresholds: Thresholds | None,
    ) -> None:
        self._header, self._belief, self._told, self._pardoned = header, belief, told, pardoned
        self._fixed, self.thresholds = thresholds, thresholds or Thresholds()
        self._reporter = Reporter(told, pardoned, self.thresholds)
        self._looks = Looks(belief, told, self.thresholds, header)
        self.cases: list[Case] = []
        self._foreseen: dict[Moment, Case] = {}  # moves whose evidence is not complete

    def open(self, moment: Moment, seen: Laid | Drew | None = None) -> Case:
        for earlier in (case for case in self.cases[-1:] if not (case.closed or case.looking or case.cued_at)):
            self._belief.pool_slips(earlier.moment, moment)
        self.cases.append(self._foreseen.pop(moment, self._case(moment, seen)))
        return self.cases[-1]

    def open_speech(self, moment: Moment, now: float) -> None:
        """Nothing that comes later tells who spoke."""
        self.open(moment).deadline = now

    def foresee(self, moment: Moment, seen: Laid | Drew, hypotheses: list[Hypothesis], in_turn: bool) -> bool:
        """A look at a move while calls may still come. Returns whether it has been told.

        A plain one is told, if all before it have been and it is therefore `in_turn`. A plain mistake brings the cue.
        """
        case = self._foreseen.setdefault(moment, self._case(moment, seen))
        is_plain = probability(hypotheses, partial(_is_plainly_lawful, moment=moment)) >= self.thresholds.sure
        if in_turn and not case.stack and (is_plain or case.told is not None):
            self._reporter.tell(case, hypotheses, moment.at)
        fault = self._culprit(hypotheses, moment, self.thresholds.look)
        if fault and not self._header.quiet and self._looks.is_worth_it(fault, hypotheses, moment):
            self._told.expect_lift(moment, str(fault.player))  # some lift it at the sound of the cue
            self._cue(case)
        elif self._culprit(hypotheses, moment, self.thresholds.cue):
            self._cue(case)
        return in_turn and case.told is not None

    def may_cue(self, moment: Moment, hypotheses: list[Hypothesis]) -> bool:
        """Whether the mere passing of time could bring the cue for this move."""
        suspected = self._culprit(hypotheses, moment, self.thresholds.suspect)
        return suspected is not None and self._foreseen[moment].cued_at is None

    def is_plainly_forbidden(self, moment: Moment, hypotheses: list[Hypothesis]) -> bool:
        """If so, no call can change the ruling."""
        fault = self._culprit(hypotheses, moment, self.thresholds.at_once)
        return fault is not None and fault.mistake.forbids_card and not fault.covers

    def is_told(self, moment: Moment) -> bool:
        return moment in self._foreseen and self._foreseen[moment].told is not None

    def urge(self, player: str, moment: Moment, now: float) -> None:
        """This card came too softly."""
        may_urge = not self._header.quiet and self._belief.model.urged[player] < MOST_URGED
        if may_urge and moment.event not in self._pardoned:
            self._told.signal("louder", moment, player)
            self._belief.model.note_urging(player)
            self._expect_call(moment, now)

    def stop_waiting(self, player: str | None, now: float) -> None:
        """He reaches for the draw pile, and so has nothing more to show."""
        for case in (case for case in self.cases if case.looking and not case.closed):
            if self._belief.hypotheses[0].mover(case.moment) == player:
                case.lifted, case.looks_until = True, now
                self._weigh(case, now)

    def give_up_looking(self, now: float) -> None:
        """What is shown in a pause is not weighed, so the card stays a doubt."""
        for case in (case for case in self.cases if case.looking and not case.closed):
            self._close(case, now)

    def hand_over(self) -> None:
        """The players have begun to put it right, so any fine is theirs."""
        for case in (case for case in self.cases if not case.closed):
            if probability(self._belief.hypotheses, partial(is_put_right, moment=case.moment)) > 0.5:
                case.closed, case.cued_at = True, None

    def review(self, now: float) -> float:
        """Rule on what has become clear. Returns when to look again, should nothing happen."""
        again = math.inf
        for case in self.cases:
            if not case.closed:
                again = min(again, self._weigh(case, now))
            if case.closed or self._header.quiet or not self._may_go_back(case):
                again = min(again, self._reporter.tell(case, self._belief.hypotheses, now))
        return again

    def forget(self, now: float) -> None:
        recent = [case for case in self.cases[-CASES_KEPT:] if now < case.moment.at + REVISED_WITHIN]
        self.cases = [case for case in self.cases if not case.closed or now <= case.deadline or case in recent]
        self._belief.forget(now, {case.moment for case in self.cases})

    def settle(self, now: float) -> None:
        """Tell every move as it now seems, and fine none of them."""
        for case in self.cases:
            case.closed, case.cued_at = True, None
            self._reporter.tell(case, self._belief.hypotheses, now, force=True)

    def _expect_call(self, moment: Moment, now: float) -> None:
        """The referee has spoken of the call for this card, and must not fine whoever then makes it."""
        if call := next((note.why.call for each in self._belief.hypotheses if (note := each.note(moment))), None):
            self._belief.senses.unjudged.append(Unjudged(now, now + SAID_AGAIN, call))

    def _case(self, moment: Moment, seen: Laid | Drew | None) -> Case:
        wait = max(self._header.windows.last_card_after, min(2 * self._belief.model.pace, LONGEST_WAIT))
        return Case(moment, round(moment.at + wait, 3), seen)

    def _may_go_back(self, case: Case) -> bool:
        found = faults(self._belief.hypotheses, case.moment)
        return sum(share for fault, share in found.items() if fault.mistake.forbids_card) > 1 - self.thresholds.report

    def _culprit(self, hypotheses: list[Hypothesis], moment: Moment, least: float | None = None) -> Fault | None:
        """The mistake at this moment, if no veto stands against it and it is this likely; by default, for a fine."""
        sights = (case.seen for case in (*self.cases, *self._foreseen.values()) if case.moment == moment)
        if any(isinstance(seen, Laid) and seen.seats_guessed for seen in sights):
            return None
        found = faults(hypotheses, moment)
        if (fault := next((each for each in found if not each.veto), None)) is None or fault.player is None:
            return None
        his = {each: share for each, share in found.items() if each.player == fault.player}
        vetoed = sum(share for each, share in his.items() if each.veto)
        thresholds = self._fixed or (CAREFUL if self._header.is_careful(fault.player) else self.thresholds)
        return fault if sum(his.values()) >= max(least or thresholds.fine, 2 * vetoed) else None

    def _weigh(self, case: Case, now: float) -> float:
        moment, hypotheses = case.moment, self._belief.hypotheses
        found = faults(hypotheses, moment)
        if sum(found.values()) > self.thresholds.suspect:
            self._told.suspect(next(iter(found)).player, moment.at)
        if suspect := self._culprit(hypotheses, moment, self.thresholds.ask):
            weighty = (each for each, share in found.items() if share > 1 - self.thresholds.fine)
            if now < (ripe := max(each.ripe for each in (suspect, *weighty))):
                return ripe
            if self._looks.is_worth_it(suspect, hypotheses, moment):
                self._looks.ask(case, str(suspect.player), moment.event in self._pardoned)
        if self._looks.goes_on(case, now):
            return case.looks_until
        hypotheses = self._belief.hypotheses
        if (fault := self._culprit(hypotheses, moment)) and not self._looks.leaves_it_open(case, fault):
            self._fine(case, fault, now)
            return math.inf
        self._release(case)
        if now < case.deadline:
            return case.deadline
        self._close(case, now)
        return math.inf

    def _close(self, case: Case, now: float) -> None:
        case.closed, case.cued_at, case.deadline = True, None, min(case.deadline, now)
        self._reporter.tell(case, self._belief.hypotheses, now)
        self._doubt(case, self._belief.hypotheses)

    def _cue(self, case: Case) -> None:
        if case.cued_at is None and not self._header.quiet and case.moment.event not in self._pardoned:
            case.cued_at = self._told.now
            self._told.signal("stop", case.moment)

    def _release(self, case: Case) -> None:
        was_held, case.cued_at = case.cued_at is not None, None
        if was_held and all(each.cued_at is None for each in (*self.cases, *self._foreseen.values())):
            self._told.signal("play-on", case.moment)

    def _doubt(self, case: Case, hypotheses: list[Hypothesis]) -> None:
        senses, moment, found = self._belief.senses, case.moment, faults(hypotheses, case.moment)
        if sum(found.values()) <= (self.thresholds.suspect if case.accused else self.thresholds.doubt):
            return
        fault = next(iter(found))
        why = rivals.evidence(hypotheses, moment, fault)
        about = fault.veto or (Unclear.STACK if fault.covers else rivals.UNCLEAR[why.rival])
        no_ears = (Span(deaf.at, deaf.until) for deaf in senses.deaf if deaf.cause != "own-voice")
        window = senses.window(moment.at, fault.player or "")
        unheard = not fault.mistake.forbids_card and overlap([*senses.pauses, *no_ears], *window)
        if not (unheard or case.doubted or moment.event in self._pardoned):
            case.doubted = True
            has_spoken = case.accused or moment in self._told.signalled
            matters = not has_spoken and (about is not Unclear.SOUND or self._costs(fault))
            self._told.doubt(moment, Doubt(about, fault.player, fault.mistake, card=why.card), why, matters)

    def _costs(self, fault: Fault) -> bool:
        return fault.player is not None and self._belief.state.game.cost(fault.player, fault.mistake) > 0

    def _fine(self, case: Case, fault: Fault, now: float) -> None:
        belief, moment, player = self._belief, case.moment, str(fault.player)
        why, penalty = rivals.evidence(belief.hypotheses, moment, fault), Penalise(player, fault.mistake, may_warn=True)
        self._cue(case)
        cued_at, case.cued_at, case.closed = case.cued_at, None, True
        if moment.event in self._pardoned:
            belief.waive(moment, penalty, now)
        elif self._header.quiet:
            self._reporter.tell(case, belief.hypotheses, now, force=True)
            self._told.overlooked[player] = moment, fault.mistake, why
            self._told.rule(moment, Overlooked(player, fault.mistake), why)
        else:
            if fault.mistake in (Mistake.NO_SOUND, Mistake.WRONG_SOUND, Mistake.NO_GREETING):
                self._expect_call(moment, self._told.now)
            fine = belief.charge(moment, penalty, fault)
            self._reporter.tell(case, belief.hypotheses, now, force=True)
            self._told.fine(moment, fine, why, cued_at)


def is_put_right(hypothesis: Hypothesis, moment: Moment) -> bool:
    """Whether the table has sent the card back, or has had its fine picked up."""
    later = (ruling for note in hypothesis.notes if note.moment > moment for ruling in note.rulings)
    on_the_pile = next((ruling for ruling in later if isinstance(ruling, Played | Returned)), None)
    returned = on_the_pile == Returned(hypothesis.mover(moment) or "")
    return returned or any(each.pays_for == moment for each in hypothesis.notes)


def _is_plainly_lawful(hypothesis: Hypothesis, moment: Moment) -> bool:
    """A draw, or a card whose call has come. A winning card waits for all its evidence."""
    if (note := hypothesis.note(moment)) is None or note.fault or note.pays_for or hypothesis.state.winner:
        return False
    return any(isinstance(each, Drawn) or (isinstance(each, Played) and note.why.heard) for each in note.rulings)
