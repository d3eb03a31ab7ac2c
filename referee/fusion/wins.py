"""The ruling that a hand is empty. It needs a card that was seen to empty a sure count, or people's word."""

import math

from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, count_shares, probability, shares
from cocotaki.referee.fusion.judge import Judge
from cocotaki.referee.records import Evidence, Verdict
from cocotaki.referee.rulings import Doubt, Unclear, Win

# Seconds.
STANDSTILL = 1.0  # after the window for "last card", before a win is asked about
LONG_STANDSTILL = 10.0  # after that, by when play would have gone on even after a fine


class Wins:
    """A rest or a tidied table makes a win likelier, but that only ever brings a question."""

    def __init__(self, belief: Belief, judge: Judge, told: Announcements, last_card_after: float) -> None:
        self._belief, self._judge, self._told = belief, judge, told
        self._standstill = last_card_after + STANDSTILL
        self.winner: str | None = None
        self._verdict: list[Verdict] = []
        self._counted: set[str] = set()  # whose count was sure when the latest card landed
        self._seen_out: set[str] = set()  # whose latest card was seen to empty a sure count
        self._asked_at = -math.inf

    def expect(self) -> None:
        """Call it just before a card is adopted. A count that is shown with a question mark must be asked about."""
        self._counted = set(filter(self._is_counted, self._belief.state.game.players))

    def see(self, moment: Moment) -> None:
        """Weigh the latest card with its calls. Nothing that is seen after it can make its count sure."""
        hypotheses = self._belief.hypotheses
        if player := next(iter(shares(hypotheses, lambda each: each.mover(moment)))):
            self._seen_out.discard(player)
            is_out = probability(hypotheses, lambda each: each.state.winner == player) >= self._judge.thresholds.sure
            if is_out and player in self._counted:
                self._seen_out.add(player)

    def review(self, now: float, order: Moment | None = None) -> float:
        """Returns when to look again, should nothing happen. `order` is people's word that a hand is empty."""
        hypotheses, thresholds = self._belief.hypotheses, self._judge.thresholds
        winner, share = _likeliest_winner(hypotheses)
        if self.winner:
            if probability(hypotheses, lambda each: each.state.winner == self.winner) > 1 - thresholds.fine:
                return math.inf
            self._told.withdraw(self._verdict)
            self._judge.settle(now)
            self.winner = None
        stopped_at = self._belief.moved_at + self._standstill
        if winner and share >= thresholds.sure and (order or winner in self._seen_out):
            # A last card that may be a mistake wins only when neither the referee nor the table has fined it.
            faultless = probability(hypotheses, lambda each: each.state.winner == winner and not _is_faulty(each))
            stands_at = stopped_at + LONG_STANDSTILL * (faultless < 1 - thresholds.doubt)
            if order or faultless >= thresholds.sure or now >= stands_at:
                return self._declare(winner, share, now, order)
            return stands_at
        return stopped_at if now < stopped_at else self._at_standstill(now, stopped_at)

    def _is_counted(self, player: str) -> bool:
        """Whether his hand was empty already does not matter, since laying a card shows that it was not."""
        held = [share for count, share in count_shares(self._belief.hypotheses, player).items() if count]
        return max(held, default=0) >= self._judge.thresholds.report * sum(held)

    def _at_standstill(self, now: float, stopped_at: float) -> float:
        if self._asked_at >= stopped_at or now > self._told.now:  # the end of a recording is no standstill
            return math.inf
        if any(case.looking and not case.closed for case in self._judge.cases):
            return math.inf  # the table is waiting for the referee. When the look ends, this is reviewed again
        hypotheses = self._belief.perhaps_over(now)
        winner, share = _likeliest_winner(hypotheses)
        if not winner or share <= 0.5:
            return stopped_at + LONG_STANDSTILL if now < stopped_at + LONG_STANDSTILL else math.inf
        self._asked_at, self._told.question_until = now, 0
        moment, card = self._last_card(hypotheses, winner)
        why = Evidence(probability=round(share, 3))
        self._told.doubt(moment, Doubt(Unclear.WIN, winner, card=card), why, matters=True)
        return math.inf

    def _last_card(self, hypotheses: list[Hypothesis], winner: str) -> tuple[Moment, str | None]:
        won = next(each for each in hypotheses if each.state.winner == winner)
        if won.pile and (laid := won.pile[-1]).player == winner:
            return laid.moment, note.why.card if (note := won.note(laid.moment)) else None
        return Moment(self._belief.moved_at, None), None

    def _declare(self, winner: str, share: float, now: float, order: Moment | None) -> float:
        """The rival hypotheses stay, in case play goes on."""
        hypotheses, self.winner = self._belief.hypotheses, winner
        self._belief.interrupt()
        self._seen_out.add(winner)
        self._judge.settle(now)
        moment = order or self._last_card(hypotheses, winner)[0]
        self._verdict = [self._told.rule(moment, Win(winner), Evidence(probability=round(share, 3)))]
        return math.inf


def _likeliest_winner(hypotheses: list[Hypothesis]) -> tuple[str | None, float]:
    return next((pair for pair in shares(hypotheses, lambda each: each.state.winner).items() if pair[0]), (None, 0.0))


def _is_faulty(hypothesis: Hypothesis) -> bool:
    return any(note.fault for laid in hypothesis.pile[-1:] if (note := hypothesis.note(laid.moment)))
