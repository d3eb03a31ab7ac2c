"""The inputs whose meaning may still change, and the telling of what each one was."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace

from cocotaki.referee.fusion import vetoes
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, Note, shares
from cocotaki.referee.fusion.model import Thresholds
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Evidence, Verdict
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Ruling, Unclear

NEXT_REACH = 1.6  # seconds; a fine by the table is told only once somebody else has had time to reach too
SUSPECTED = 0.1

Outcome = tuple[tuple[Ruling, ...], Moment | None]


@dataclass
class Case:
    moment: Moment
    deadline: float
    seen: Laid | Drew | None = None
    told: list[Verdict] | None = None
    outcome: Outcome | None = None
    cued_at: float | None = None  # while the table waits for the referee
    looks_until: float = 0.0  # set once its card has been asked off the pile
    looking: bool = False
    lifted: bool = False
    closed: bool = False  # the referee will give no fine for it now
    doubted: bool = False
    accused: bool = False
    plain: bool = False  # in hindsight: the act itself showed a mistake

    @property
    def stack(self) -> bool:
        return isinstance(self.seen, Laid) and self.seen.several


def outcome_of(hypothesis: Hypothesis, moment: Moment) -> Outcome:
    return (note.rulings, note.pays_for) if (note := hypothesis.note(moment)) else ((), None)


class Reporter:
    def __init__(self, told: Announcements, pardoned: Container[int | None], thresholds: Thresholds) -> None:
        self._told, self._pardoned, self._thresholds = told, pardoned, thresholds

    def tell(self, case: Case, hypotheses: list[Hypothesis], now: float, force: bool = False) -> float:
        """Tell what the input was once that is clear or its time is up, and again if it turns out otherwise.

        Returns when to look again.
        """
        moment = case.moment
        if case.told is not None and outcome_of(hypotheses[0], moment) == case.outcome:
            return math.inf
        outcome, share = _likeliest(hypotheses, moment)
        rulings, pays_for = outcome
        if pays_for and now < moment.at + NEXT_REACH:
            return moment.at + NEXT_REACH
        is_clear = share >= (self._thresholds.fine if pays_for else self._thresholds.report)
        if case.told is not None and (outcome == case.outcome or not (is_clear or force)):
            return math.inf
        if not (is_clear or force) and now < case.deadline:
            return case.deadline
        self._told.withdraw(case.told or [])
        case.told, case.outcome = [], outcome if is_clear or not pays_for else None
        note = next(each.note(moment) or Note(moment) for each in hypotheses if outcome_of(each, moment) == outcome)
        why = replace(note.why, probability=round(share, 3))
        if case.outcome:
            case.told = [self._rule(pays_for, moment, ruling, why) for ruling in rulings]
            self._ask_about_card(case, hypotheses[0], why)
        return math.inf

    def _rule(self, pays_for: Moment | None, moment: Moment, ruling: Ruling, why: Evidence) -> Verdict:
        if not (pays_for and isinstance(ruling, Fine)):
            return self._told.rule(moment, ruling, why)
        self._told.suspect(ruling.player, pays_for.at)
        self._told.overlooked.pop(ruling.player, None)
        return self._told.rule(pays_for, ruling, why)

    def _ask_about_card(self, case: Case, likeliest: Hypothesis, why: Evidence) -> None:
        for play in (verdict.ruling for verdict in case.told or () if isinstance(verdict.ruling, Played)):
            if why.call and not vetoes.was_plainly_called(why.heard, why.call):
                self._told.suspect(play.player, case.moment.at)
            is_unread = play.card is None and not (isinstance(case.seen, Laid) and case.seen.is_new)
            if (case.stack or is_unread) and not case.doubted and case.moment.event not in self._pardoned:
                case.doubted, about = True, Unclear.STACK if case.stack else Unclear.CARD
                matters = case.stack or likeliest.has_on_top(case.moment)
                self._told.doubt(case.moment, Doubt(about, play.player, card=play.card), why, matters)


def _likeliest(hypotheses: list[Hypothesis], moment: Moment) -> tuple[Outcome, float]:
    """A fine by the table is as likely as all its reasons together. One that the referee suspected goes on record."""
    outcomes = shares(hypotheses, lambda each: outcome_of(each, moment))
    likeliest = next(iter(outcomes))
    his = [each for each in outcomes if _payer(each) and _payer(each) == _payer(likeliest)] or [likeliest]
    suspected = (each for each in his if outcomes[each] > SUSPECTED and any(isinstance(r, Fine) for r in each[0]))
    return next(suspected, likeliest), sum(outcomes[each] for each in his)


def _payer(outcome: Outcome) -> str | None:
    rulings, pays_for = outcome
    return rulings[0].player if pays_for and isinstance(rulings[0], Fine | Drawn) else None
