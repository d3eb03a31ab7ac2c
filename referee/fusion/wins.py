"""When a game is won: at once if that is sure, after a question if it is not, and no longer if play goes on."""

import math

from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, probability, shares
from cocotaki.referee.fusion.judge import Judge
from cocotaki.referee.fusion.minutes import Minutes
from cocotaki.referee.records import Evidence, Verdict
from cocotaki.referee.rulings import Doubt, Unclear, Win

# Seconds.
STANDSTILL = 1.0  # after the window for "last card", before a win is asked about
ANSWER_WITHIN = 15.0


class Wins:
    def __init__(self, belief: Belief, judge: Judge, minutes: Minutes, last_card_after: float) -> None:
        self._belief, self._judge, self._minutes, self._standstill = (
            belief,
            judge,
            minutes,
            last_card_after + STANDSTILL,
        )
        self.winner: str | None = None
        self._verdict: list[Verdict] = []
        self._asked: Moment | None = None

    def review(self, now: float, order: Moment | None = None) -> float:
        """Returns when to look again, should nothing happen. `order` is what people have just said, if anything."""
        belief, thresholds = self._belief, self._judge.thresholds
        if self.winner:
            if self._share(self.winner) > 1 - thresholds.fine:
                return math.inf
            self._minutes.withdraw(self._verdict)
            self._judge.settle(now)
            self.winner = None
        winner = next((each for each in shares(belief.hypotheses, lambda each: each.state.winner) if each), None)
        if winner is None:
            return math.inf
        won = next(each for each in belief.hypotheses if each.state.winner == winner)
        moment = order or next((laid.moment for laid in won.pile[-1:]), Moment(belief.moved_at, None))
        faultless = probability(belief.hypotheses, lambda each: each.state.winner == winner and not _is_faulty(each))
        stopped_at = belief.moved_at + self._standstill
        sure = self._share(winner) >= thresholds.sure
        if faultless >= thresholds.sure or (
            sure and (order or (now >= stopped_at and faultless > 1 - thresholds.doubt))
        ):
            self._declare(winner, moment, now)
        elif now < stopped_at:
            return stopped_at
        elif self._asked == moment and now >= stopped_at + ANSWER_WITHIN:
            self._declare(winner, moment, now)  # nobody has answered or played on, so the empty hand wins
        elif (share := probability(belief.as_of(now), lambda each: each.state.winner == winner)) > 0.5:
            if self._asked != moment:
                self._asked, self._minutes.question_until = moment, 0
                card = next((note.why.card for note in won.notes if note.moment == moment), None)
                doubt, why = Doubt(Unclear.WIN, winner, card=card), Evidence(probability=round(share, 3))
                self._minutes.doubt(moment, doubt, why, matters=True)
            return stopped_at + ANSWER_WITHIN
        return math.inf

    def _share(self, player: str) -> float:
        return probability(self._belief.hypotheses, lambda each: each.state.winner == player)

    def _declare(self, winner: str, moment: Moment, now: float) -> None:
        """The rival hypotheses stay, as unlikely as a sure win allows, in case play goes on."""
        share, sure = self._share(winner), self._judge.thresholds.sure
        self._belief.branch(
            lambda each: [each if each.state.winner == winner else each.times(min(1, share * (1 - sure)))]
        )
        self._belief.interrupted, self.winner = True, winner
        self._judge.settle(now)
        self._verdict = [self._minutes.rule(moment, Win(winner), Evidence(probability=round(share, 3)))]


def _is_faulty(hypothesis: Hypothesis) -> bool:
    return any(note.fault for laid in hypothesis.pile[-1:] if (note := hypothesis.note(laid.moment)))
