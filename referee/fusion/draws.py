"""How a hypothesis branches over a reach for the draw pile: a draw, a fine being paid, or nothing."""

from collections.abc import Container, Iterator

from cocotaki.referee.acts import Draw, Penalise, SetTurn
from cocotaki.referee.cards import GREETING
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import fines
from cocotaki.referee.fusion.cards import seat_shares
from cocotaki.referee.fusion.hypothesis import Debt, Hypothesis, Moment, Note
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import MUDDLED
from cocotaki.referee.observations import Drew
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Drawn
from cocotaki.referee.state import State

# Seconds.
SAME_PICKUP = 6.0  # reaches this close together may be one picking-up
ON_THE_WAY_BACK = 1.0  # an arm at the draw pile sooner than this after its card pays no fine


class Reach:
    """One `Drew`, and the ways in which a hypothesis can explain it."""

    most = 1.0  # no hypothesis can gain more than this factor

    def __init__(
        self, seen: Drew, state: State, model: TableModel, pardoned: Container[int | None], invited: Container[str] = ()
    ) -> None:
        self._model, self._invited = model, invited
        self._seen, self._rates, self._pardoned, self._moment = seen, model.rates, pardoned, Moment(seen.at, seen.id)
        # What the seats lack of 1 is doubt about the draw itself, as older logs have it.
        given = sum(seen.seats.values())
        self.sure = seen.sure * (min(1.0, given) or 0.5)
        seats = seat_shares({name: odds / given for name, odds in seen.seats.items() if odds}, state)
        self._seats = {name: share * self.sure for name, share in seats.items()}

    def by_the_winner(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The table has fined his last card."""
        if (winner := hypothesis.state.winner) and self._seats.get(winner, 0) > self.sure / 2:
            yield from self.fined_by_table(hypothesis.times(self.sure), winner, 0)

    def no_move(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        rates, state = self._rates, hypothesis.state
        if state.winner:
            tidying = rates.tidies * rates.draws / len(state.hands)
            yield from hypothesis.after_win(self._seats, tidying, rates.draws)
            return
        # The eyes cannot tell what an arm does on its way back from the pile.
        passing = sum(self._seats.get(laid.player, 0) for laid in hypothesis.pile[-1:] if self._soon_after(laid.moment))
        yield hypothesis.times((1 - self.sure + passing) * rates.idle_reach)

    def bases(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        yield hypothesis

    def moves(self, hypothesis: Hypothesis, floor: float, unseen: bool) -> Iterator[Hypothesis]:
        for player, share in self._seats.items():
            if (start := hypothesis.times(share)).weight < floor:
                continue
            if start.state.is_due(player):
                yield self._drawn(start, player, unseen)
            elif player in self._invited:
                yield self._drawn(start.after(SetTurn(player), self._rates.plays_on), player, unseen)
            if unseen:
                continue
            owes = (debt := start.debt(player)) and debt.is_due
            if not (start.state.is_due(player) or owes):
                yield self._drawn(start, player)
            if not start.state.is_due(player) or start.adrift > self._rates.out_of_step:
                yield from (self._drawn(each, player) for each in start.turned_to(player, self._rates.out_of_step))
            yield from self.paying(start, player)
            yield from self.fined_by_table(start, player, floor)

    def in_pause(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """It pays a fine if one is due. Otherwise he may have drawn, which nobody is told."""
        player = max(self._seats, key=self._seats.__getitem__)
        paid = list(self.paying(hypothesis, player))
        drew = 0 if paid or hypothesis.state.winner else self._rates.draws_in_pause * self.sure
        yield from paid
        yield hypothesis.times(1 - self.sure if paid else 1 - drew)
        if drew:
            yield hypothesis.after(Draw(player), drew)._replace(adrift=max(hypothesis.adrift, MUDDLED))

    def paying(self, hypothesis: Hypothesis, player: str) -> Iterator[Hypothesis]:
        if (debt := hypothesis.debt(player)) is None:
            return
        rates, waited = self._rates, self._seen.at - debt.since
        if debt.reaches:
            again, slow = (rates.another_reach, rates.slow_reach) if debt.is_begun else (rates.reach_too_many, 0)
            prior = max(slow, again * min(1.0, 2 * (1 - waited / SAME_PICKUP)))
        else:
            prior = rates.late_pickup / 4 if debt.lapsed and not debt.reminded else 1 - rates.late_pickup
            prior *= 1 - rates.unpaid
        if debt.reaches == debt.cards:
            hypothesis = self._perhaps_fined(hypothesis._replace(adrift=max(hypothesis.adrift, MUDDLED)), player)
        if debt.lapsed:
            counts = hypothesis.counts(player)
            hypothesis = hypothesis.counting(player, {n: p for n, p in counts.items() if n > max(counts) - debt.cards})
        if prior > 0:
            paid = Debt(player, debt.cards, self._seen.at, debt.reaches + 1)
            yield hypothesis.owing(player, paid).times(prior * self._takes(debt.cards))

    def fined_by_table(self, hypothesis: Hypothesis, player: str, floor: float) -> Iterator[Hypothesis]:
        """Where the referee knows of no mistake, it records the cards, and puts no guess in the child's record."""
        for moment, mistake, prior in self._grounds(hypothesis, player):
            if hypothesis.weight * prior < floor or self._soon_after(moment):
                continue
            penalty, start = Penalise(player, mistake), hypothesis.times(prior)
            if moment.event in self._pardoned:
                branches = [fines.waived(start, moment, penalty, self._seen.at, self._rates)]
            else:
                fine, branches = fines.fined(start, moment, penalty, self._seen.at, self._rates)
                told = fine if start.fault(moment) else Drawn(player, fine.cards + fine.parade, in_turn=False)
                note = Note(self._moment, (told,), pays_for=moment, why=Evidence(by_table=True))
                branches = [each.noting(note)._replace(unaware_of=None) for each in branches]
            yield from (paid for each in branches for paid in self.paying(each, player))

    def _grounds(self, hypothesis: Hypothesis, player: str) -> Iterator[tuple[Moment, Mistake, float]]:
        """What the table may be fining him for."""
        rates, state = self._rates, hypothesis.state
        for note in hypothesis.notes:
            if note.fault and note.fault.player in (player, None):
                moved_on = any(each.is_a_move and each.moment > note.moment for each in hypothesis.notes)
                prior = rates.noticed * (rates.late_pickup if moved_on else self._stop(note.moment))
                yield note.moment, note.fault.mistake, prior / (1 if note.fault.player else len(state.hands))
        his = [laid for laid in reversed(hypothesis.pile) if laid.player == player and hypothesis.note(laid.moment)]
        if not his or ((debt := hypothesis.debt(player)) and debt.since > his[0].moment.at):
            return
        late = self._stop(his[0].moment) if his[0] == hypothesis.pile[-1] else rates.late_pickup
        owed = state.game.edition.call_for(his[0].card)
        guess = {None: Mistake.SOUND_ON_SILENT, GREETING: Mistake.NO_GREETING}.get(owed, Mistake.NO_SOUND)
        yield his[0].moment, Mistake.NO_LAST_CARD if state.hand(player) == 1 else guess, rates.unexplained_fine * late

    def _drawn(self, hypothesis: Hypothesis, player: str, unseen: bool = False) -> Hypothesis:
        rates, before = self._rates, hypothesis.state
        state, rulings = step(before, Draw(player))
        drawn = next(ruling for ruling in rulings if isinstance(ruling, Drawn))
        parading = before.parade or player in before.parade_round
        prior = (rates.draws_in_parade if parading else rates.draws) if drawn.in_turn else rates.stray_draw
        if not ((debt := hypothesis.debt(player)) and not debt.reaches):
            hypothesis = hypothesis.owing(player, Debt(player, drawn.cards, self._seen.at, reaches=1))
        if drawn.in_turn:
            hypothesis = hypothesis._replace(unaware_of=None, adrift=hypothesis.adrift / 2)
        noted = hypothesis._replace(state=state).noting(Note(self._moment, (drawn,), unseen=unseen))
        return (noted if drawn.in_turn else self._perhaps_fined(noted, player)).times(prior * self._takes(drawn.cards))

    def _perhaps_fined(self, hypothesis: Hypothesis, player: str) -> Hypothesis:
        more = hypothesis.state.game.cost(player, Mistake.NO_SOUND) - 1
        return hypothesis.blurred(player, {more: self._rates.hidden_fine}) if more > 0 else hypothesis

    def _takes(self, cards: int) -> float:
        """The likelihood of the number of cards that were seen to go, if he has so many to take."""
        if (seen := self._seen.cards or cards) == cards:
            return 1.0
        return self._rates.another_reach if seen < cards else self._rates.miscounted_reach

    def _stop(self, moment: Moment) -> float:
        """A stop tells that the table has fined somebody. The referee's own fines never go by it."""
        return self._model.stop(self._seen.at - moment.at)

    def _soon_after(self, moment: Moment) -> bool:
        return self._seen.at - moment.at < ON_THE_WAY_BACK
