"""A card may hide another that explains it. The referee then has it lifted, and looks."""

from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.announcements import ACCUSE_WITHIN, Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.cases import Case
from cocotaki.referee.fusion.hypothesis import Fault, Hypothesis, Moment, probability
from cocotaki.referee.fusion.model import Thresholds
from cocotaki.referee.records import LIVE, Header

# Seconds.
TIME_TO_LIFT, AFTER_THE_WORDS = 9.0, 4.0  # the request may have to wait for other words
TIME_TO_SHOW = 5.0  # a child who has lifted two cards for one shows that by then


class Looks:
    def __init__(self, belief: Belief, told: Announcements, thresholds: Thresholds, header: Header) -> None:
        self._belief, self._told, self._thresholds, self._quiet = belief, told, thresholds, header.quiet
        self._is_heard = header.source in ("", LIVE)  # nobody in a recording lifts a card when asked

    def is_worth_it(self, fault: Fault, hypotheses: list[Hypothesis], moment: Moment) -> bool:
        """For a card that does not fit it always is. A call on a silent card may be that of a card beneath."""
        if (
            fault.mistake is not Mistake.SOUND_ON_SILENT
            or self._quiet
            or not (self._is_heard and self._told.said_until)
        ):
            return fault.covers

        def hides_one(each: Hypothesis) -> bool:
            return any(laid.moment == moment and laid.under for laid in each.pile) and not each.fault(moment)

        return probability(hypotheses, hides_one) > self._thresholds.hidden

    def leaves_it_open(self, case: Case, fault: Fault) -> bool:
        """Whether a hidden card may still explain it, now that there is nothing more to see."""
        hypotheses, moment = self._belief.hypotheses, case.moment
        if not case.lifted:
            return self.is_worth_it(fault, hypotheses, moment)
        # He may have lifted a pair, and be laying it again.
        note = hypotheses[0].note(moment)
        laid = Card.parse(note.why.card) if note and note.why.card else None
        since = (each.card for each in hypotheses[0].pile if each.moment > moment and each.player == fault.player)
        return fault.covers or any(laid and card != laid and card.animal == laid.animal for card in since)

    def ask(self, case: Case, player: str, pardoned: bool) -> None:
        """A quiet referee waits for an accusation. A child who has been quicker than the words is not asked."""
        told, moment = self._told, case.moment
        if case.looks_until or not _is_on_top(self._belief.hypotheses, moment):
            return
        if self._quiet and not case.accused:
            case.deadline = moment.at + ACCUSE_WITHIN
            return
        told.expect_lift(moment, player)  # also if people have ruled since, for he may have it in his hand
        case.looks_until, case.looking = told.now + TIME_TO_LIFT, True
        self._belief.interrupt()  # the table that waits for the referee has not stopped for a win
        if told.touched_at <= moment.at and not pardoned:
            case.cued_at = case.cued_at or told.now
            told.signal("top-card", moment, player)

    def goes_on(self, case: Case, now: float) -> bool:
        """Whether there is still something to be seen of this card."""
        moment, hypotheses = case.moment, self._belief.hypotheses
        if not case.looking:
            return False
        if not case.lifted and probability(hypotheses, lambda each: each.lifted) > 0.5:
            case.lifted, case.looks_until = True, now + TIME_TO_SHOW
        elif not case.lifted and self._told.said_until < moment.at + 2 * TIME_TO_LIFT:
            case.looks_until = max(case.looks_until, self._told.said_until + AFTER_THE_WORDS)
        if probability(hypotheses, lambda each: each.lifted and not each.fault(moment)) >= self._thresholds.report:
            case.cued_at = None
            self._told.signal("both-stand", moment)
        elif now < case.looks_until and _is_on_top(hypotheses, moment):
            return True
        else:
            self._belief.see_no_second_card()
        case.looking = False
        return False


def _is_on_top(hypotheses: list[Hypothesis], moment: Moment) -> bool:
    return probability(hypotheses, lambda each: each.has_on_top(moment)) > 0.5
