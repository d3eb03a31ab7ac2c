"""What people ask of the referee: a fine that they give by hand, and an accusation."""

from collections.abc import Container
from dataclasses import replace

from cocotaki.referee.acts import Accuse, Penalise, Protest
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.announcements import ACCUSE_WITHIN, Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, faults, probability, shares
from cocotaki.referee.fusion.judge import Judge
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Doubt, Played, Unclear


class Appeals:
    def __init__(self, belief: Belief, judge: Judge, told: Announcements, pardoned: Container[int | None]) -> None:
        self._belief, self._judge, self._told, self._pardoned = belief, judge, told, pardoned

    def penalise(self, moment: Moment, penalty: Penalise) -> None:
        """If that mistake was suspected, the people have answered the question."""
        belief, blamed = self._belief, (penalty.player, None)

        def suspected(each: Hypothesis) -> Moment | None:
            notes = (note for note in reversed(each.notes) if note.fault and note.fault.player in blamed)
            return next((note.moment for note in notes if note.fault and note.fault.mistake is penalty.mistake), None)

        if moment.event in self._pardoned:
            belief.waive(moment, penalty, moment.at)
            return
        about = next((each for each in shares(belief.hypotheses, suspected) if each), moment)
        belief.confirm(lambda each: about in (moment, suspected(each)))
        covered = [laid.moment for laid in belief.hypotheses[0].pile if laid.player == penalty.player][-1:]
        if about == moment and penalty.mistake.is_of_a_card and covered:
            moved_on = any(note.rulings and note.moment > covered[0] for note in belief.hypotheses[0].notes)
            about = covered[0] if moved_on else moment  # so that the turn does not go back
        fine = belief.charge(about, penalty)
        for case in (case for case in self._judge.cases if case.moment == about):
            case.closed, case.cued_at = True, None
        self._told.fine(moment, fine, Evidence(by_table=True))

    def must_wait(self, accusation: Accuse | Protest) -> bool:
        """Whether a move of the accused may yet bring a fine."""
        accused, hypotheses, least = accusation.accused, self._belief.hypotheses, self._judge.thresholds.suspect
        on_last_card = probability(hypotheses, lambda each: 1 in each.counts(accused)) > least
        for case in (case for case in reversed(self._judge.cases) if not case.closed):
            his = any(isinstance(v.ruling, Played) and v.ruling.player == accused for v in case.told or ())
            blamed = sum(share for f, share in faults(hypotheses, case.moment).items() if f.player in (accused, None))
            if blamed > least or (his and on_last_card) or case.told is None:
                case.accused = True
                return True
        return False

    def accuse(self, moment: Moment, accusation: Accuse | Protest) -> None:
        belief, told, thresholds, accused = self._belief, self._told, self._judge.thresholds, accusation.accused
        when, mistake, why = told.overlooked.get(accused, (None, Mistake.FALSE_ACCUSATION, Evidence()))
        if when and (moment.at < when.at + ACCUSE_WITHIN or told.is_suspected(accused)):
            told.fine(when, belief.charge(when, Penalise(accused, mistake, may_warn=True)), why)
            return
        # Who accuses makes no difference to whether it is false.
        act = accusation if isinstance(accusation, Accuse) else Accuse(belief.state.after(accused), accused)
        false = probability(belief.hypotheses, lambda each: step(each.unwon({1: 1}).state, act)[1])
        if false <= thresholds.suspect:
            return
        may_mean_another = isinstance(accusation, Protest) and told.may_be_protested(moment.at)
        if false < thresholds.fine or told.is_suspected(accused) or may_mean_another:
            told.rule(moment, Doubt(Unclear.ACCUSATION, accused))
        elif isinstance(accusation, Protest):
            told.rule(moment, Doubt(Unclear.ACCUSER, None, Mistake.FALSE_ACCUSATION))
        elif moment.event not in self._pardoned:
            fine = belief.charge(moment, Penalise(accusation.player, Mistake.FALSE_ACCUSATION, may_warn=True))
            told.fine(moment, replace(fine, accused=accused), Evidence(probability=round(false, 3)))
