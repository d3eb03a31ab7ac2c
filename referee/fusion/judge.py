"""Turns probabilities into verdicts: what to tell, whom to fine, and when to ask."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial

from cocotaki.referee.acts import Accuse, Penalise
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import fines, rivals, vetoes
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.hypothesis import Fault, Hypothesis, Moment, Note, merged, probability, shares
from cocotaki.referee.fusion.model import CAREFUL, Thresholds
from cocotaki.referee.fusion.senses import Span, overlap
from cocotaki.referee.records import Evidence, Header, Verdict
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Doubt, Fine, Overlooked, Played, Ruling, Unclear

# Seconds.
LONGEST_WAIT = 7.0  # for a mistake to become clear; at most tables it is two usual gaps
NEXT_REACH = 1.6  # a fine by the table is told only once somebody else has had time to reach too
REVISED_WITHIN = 25.0
ACCUSE_WITHIN = 20.0  # reaching for the button takes a while, so a mistake outlives its player's next move
CASES_KEPT = 4


@dataclass
class Case:
    """An input whose meaning may still change."""

    moment: Moment
    deadline: float
    stack: bool = False
    told: list[Verdict] | None = None
    outcome: object = None
    closed: bool = False  # the referee will give no fine for it now
    doubted: bool = False
    accused: bool = False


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
        self.cases: list[Case] = []
        self._overlooked: dict[str, tuple[Moment, Mistake, Evidence]] = {}

    def open(self, moment: Moment, stack: bool = False) -> Case:
        wait = max(self._header.windows.last_card_after, min(2 * self._belief.model.pace, LONGEST_WAIT))
        self.cases.append(Case(moment, round(moment.at + wait, 3), stack))
        return self.cases[-1]

    def hand_over(self) -> None:
        """The players have begun to put it right, so any fine is theirs."""
        for case in self.cases:
            case.closed |= probability(self._belief.hypotheses, partial(_is_put_right, moment=case.moment)) > 0.5

    def review(self, now: float) -> float:
        """Rule on what has become clear. Returns when to look again, should nothing happen."""
        again = math.inf
        for case in self.cases:
            if not case.closed:
                again = min(again, self._weigh(case, now))
            again = min(again, self._tell(case, now))
        return again

    def forget(self, now: float) -> None:
        recent = [case for case in self.cases[-CASES_KEPT:] if now < case.moment.at + REVISED_WITHIN]
        self.cases = [case for case in self.cases if now <= case.deadline or case in recent]
        self._belief.forget(now, {case.moment for case in self.cases})

    def settle(self, now: float) -> None:
        """Tell every move as it now seems, and fine none of them."""
        for case in self.cases:
            case.closed = True
            self._tell(case, now, force=True)

    def fine_now(self, hypotheses: list[Hypothesis], moment: Moment) -> Fault | None:
        """The mistake at this moment, if it is likely enough and no veto stands against it."""
        faults = _faults(hypotheses, moment)
        if (fault := next((each for each in faults if not each.veto), None)) is None or fault.player is None:
            return None
        his = {each: share for each, share in faults.items() if each.player == fault.player}
        vetoed = sum(share for each, share in his.items() if each.veto)
        thresholds = self._fixed or (CAREFUL if self._header.is_careful(fault.player) else self.thresholds)
        return fault if sum(his.values()) >= max(thresholds.fine, 2 * vetoed) else None

    def _weigh(self, case: Case, now: float) -> float:
        # The end of a recording is no stop in play.
        moment, hypotheses = case.moment, self._belief.as_of(min(now, self._told.now))
        faults = _faults(hypotheses, moment)
        total, suspect = sum(faults.values()), next(iter(faults), None)
        if suspect and total > self.thresholds.suspect:
            self._told.suspect(suspect.player, moment.at)
        if fault := self.fine_now(hypotheses, moment):
            if now < (
                ripe := max(
                    each.ripe for each, share in faults.items() if share > 1 - self.thresholds.fine or each == fault
                )
            ):
                return ripe
            self._belief.hypotheses, case.closed = merged(hypotheses), True
            self._fine(case, fault, now)
            return math.inf
        if now < case.deadline:
            return min(case.deadline, now + 0.4) if total > self.thresholds.doubt else case.deadline
        case.closed = True
        self._tell(case, now)
        if suspect and total > (self.thresholds.suspect if case.accused else self.thresholds.doubt):
            self._doubt(case, suspect, hypotheses)
        return math.inf

    def _doubt(self, case: Case, fault: Fault, hypotheses: list[Hypothesis]) -> None:
        senses, moment = self._belief.senses, case.moment
        why = rivals.evidence(hypotheses, moment, fault)
        about = fault.veto or rivals.UNCLEAR[why.rival]
        unwitnessed = [
            *senses.pauses,
            *(Span(deaf.at, deaf.until) for deaf in senses.deaf if deaf.cause != "own-voice"),
        ]
        unheard = not fault.mistake.forbids_card and overlap(unwitnessed, *senses.window(moment.at))
        if not (unheard or case.doubted or moment.event in self._pardoned):
            case.doubted = True
            matters = not case.accused and (about is not Unclear.SOUND or self._costs(fault))
            self._told.doubt(moment, Doubt(about, fault.player, fault.mistake, card=why.card), why, matters)

    def _costs(self, fault: Fault) -> bool:
        return fault.player is not None and self._belief.state.game.cost(fault.player, fault.mistake) > 0

    def _fine(self, case: Case, fault: Fault, now: float) -> None:
        belief, moment, player = self._belief, case.moment, str(fault.player)
        why, penalty = rivals.evidence(belief.hypotheses, moment, fault), Penalise(player, fault.mistake, may_warn=True)
        self._told.suspect(player, moment.at)
        if moment.event in self._pardoned:
            belief.branch(lambda each: [fines.waived(each, moment, penalty, now, belief.model.rates)])
            belief.interrupted = True
            if fault.mistake in (Mistake.NO_SOUND, Mistake.NO_GREETING):
                belief.model.learn("unheard", 1)
        elif self._header.quiet:
            self._tell(case, now, force=True)
            self._overlooked[player] = moment, fault.mistake, why
            self._told.rule(moment, Overlooked(player, fault.mistake), why)
        else:
            fine = self._charge(moment, penalty, fault)
            self._tell(case, now, force=True)
            self._told.fine(moment, fine, why)

    def _charge(self, moment: Moment, penalty: Penalise, fault: Fault | None = None) -> Fine:
        """Everybody hears a fine, so it falls in every hypothesis, deserved or not."""
        belief, now = self._belief, self._told.now
        results = [(each, *fines.fined(each, moment, penalty, now, belief.model.rates)) for each in belief.hypotheses]
        belief.hypotheses, belief.interrupted = merged(b for _, _, branches in results for b in branches), True
        self._overlooked.pop(penalty.player, None)
        return next(fine for each, fine, _ in results if fault is None or _fault(each, moment) == fault)

    def penalise(self, moment: Moment, penalty: Penalise) -> None:
        """A fine by hand. If that mistake was suspected, the people have answered the question."""
        belief, blamed = self._belief, (penalty.player, None)

        def suspected(each: Hypothesis) -> Moment | None:
            notes = (note for note in reversed(each.notes) if note.fault and note.fault.player in blamed)
            return next((note.moment for note in notes if note.fault and note.fault.mistake is penalty.mistake), None)

        if moment.event in self._pardoned:
            belief.branch(lambda each: [fines.waived(each, moment, penalty, moment.at, belief.model.rates)])
            return
        about = next((each for each in shares(belief.hypotheses, suspected) if each), moment)
        belief.branch(lambda each: [each] if about in (moment, suspected(each)) else [])
        covered = [laid.moment for laid in belief.hypotheses[0].pile if laid.player == penalty.player][-1:]
        if about == moment and penalty.mistake.is_of_a_card and covered:
            moved_on = any(note.rulings and note.moment > covered[0] for note in belief.hypotheses[0].notes)
            about = covered[0] if moved_on else moment  # so that the turn does not go back
        fine = self._charge(about, penalty)
        for case in self.cases:
            case.closed |= case.moment == about
        self._told.fine(moment, fine, Evidence(by_table=True))

    def awaits(self, accusation: Accuse) -> float | None:
        """The time until which an accusation must wait, if a move of the accused may yet bring a fine."""
        accused, hypotheses = accusation.accused, self._belief.hypotheses
        on_last_card = probability(hypotheses, lambda each: 1 in each.counts(accused)) > self.thresholds.suspect
        for case in (case for case in reversed(self.cases) if not case.closed):
            his = any(isinstance(v.ruling, Played) and v.ruling.player == accused for v in case.told or ())
            blamed = sum(share for f, share in _faults(hypotheses, case.moment).items() if f.player in (accused, None))
            if blamed > self.thresholds.suspect or (his and on_last_card) or case.told is None:
                case.accused = True
                return case.deadline
        return None

    def accuse(self, moment: Moment, accusation: Accuse) -> None:
        belief, accused = self._belief, accusation.accused
        when, mistake, why = self._overlooked.get(accused, (None, Mistake.FALSE_ACCUSATION, Evidence()))
        if when and (moment.at < when.at + ACCUSE_WITHIN or self._told.is_suspected(accused)):
            self._told.fine(when, self._charge(when, Penalise(accused, mistake, may_warn=True)), why)
            return
        false = probability(belief.hypotheses, lambda each: step(each.unwon({1: 1}).state, accusation)[1])
        if false > self.thresholds.suspect and (false < self.thresholds.fine or self._told.is_suspected(accused)):
            self._told.rule(moment, Doubt(Unclear.ACCUSATION, accused))
        elif false > self.thresholds.suspect and moment.event not in self._pardoned:
            fine = self._charge(moment, Penalise(accusation.player, Mistake.FALSE_ACCUSATION, may_warn=True))
            self._told.fine(moment, replace(fine, accused=accused), Evidence(probability=round(false, 3)))

    def _tell(self, case: Case, now: float, force: bool = False) -> float:
        """Tell what the input was once that is clear or its time is up, and again if it turns out otherwise."""
        belief, moment, report = self._belief, case.moment, self.thresholds.report
        if case.told is not None and _outcome(belief.hypotheses[0], moment) == case.outcome:
            return math.inf
        outcome, share = next(iter(shares(belief.hypotheses, lambda each: _outcome(each, moment)).items()))
        rulings, pays_for = outcome
        if pays_for and now < moment.at + NEXT_REACH:
            return moment.at + NEXT_REACH
        if case.told is not None and (outcome == case.outcome or (share < report and not force)):
            return math.inf
        forbidden = probability(belief.hypotheses, lambda h: (f := _fault(h, moment)) and f.mistake.forbids_card)
        unclear = share < report or (forbidden > 1 - report and not case.closed)
        if unclear and now < case.deadline and not force:
            return case.deadline
        self._told.withdraw(case.told or [])
        case.told, case.outcome = [], None if pays_for and share < report else outcome
        note = next(
            each.note(moment) or Note(moment) for each in belief.hypotheses if _outcome(each, moment) == outcome
        )
        why = replace(note.why, probability=round(share, 3))
        if not pays_for:
            case.told = [self._told.rule(moment, ruling, why) for ruling in rulings]
            self._ask_about_card(case, why)
        elif share >= report and isinstance(fine := rulings[0], Fine):
            belief.branch(lambda each: [each] if _outcome(each, moment) == outcome else [])
            self._told.rule(pays_for, fine, why)
            self._told.suspect(fine.player, pays_for.at)
            self._overlooked.pop(fine.player, None)
        return math.inf

    def _ask_about_card(self, case: Case, why: Evidence) -> None:
        for play in (verdict.ruling for verdict in case.told or () if isinstance(verdict.ruling, Played)):
            if why.call and not vetoes.was_plainly_called(why.heard, why.call):
                self._told.suspect(play.player, case.moment.at)
            if (case.stack or play.card is None) and not case.doubted and case.moment.event not in self._pardoned:
                case.doubted, about = True, Unclear.STACK if case.stack else Unclear.CARD
                on_top = any(laid.moment == case.moment for laid in self._belief.hypotheses[0].pile[-1:])
                self._told.doubt(case.moment, Doubt(about, play.player, card=play.card), why, case.stack or on_top)


def _is_put_right(hypothesis: Hypothesis, moment: Moment) -> bool:
    note = hypothesis.note(moment)
    played = note and any(isinstance(ruling, Played) for ruling in note.rulings)
    returned = played and all(laid.moment < moment for laid in hypothesis.pile[-1:])
    return bool(returned) or any(each.pays_for == moment for each in hypothesis.notes)


def _fault(hypothesis: Hypothesis, moment: Moment) -> Fault | None:
    return note.fault if (note := hypothesis.note(moment)) else None


def _faults(hypotheses: list[Hypothesis], moment: Moment) -> dict[Fault, float]:
    return {fault: share for fault, share in shares(hypotheses, lambda each: _fault(each, moment)).items() if fault}


def _outcome(hypothesis: Hypothesis, moment: Moment) -> tuple[tuple[Ruling, ...], Moment | None]:
    return (note.rulings, note.pays_for) if (note := hypothesis.note(moment)) else ((), None)
