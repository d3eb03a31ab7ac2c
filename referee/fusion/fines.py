"""What a fine does to a hypothesis, whoever gives it. The rules decide its cost."""

from dataclasses import replace

from cocotaki.referee.acts import Penalise, SetHand, SetTurn
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.hypothesis import Debt, Hypothesis, Moment, Note
from cocotaki.referee.fusion.model import STILL_HOLDS, Rates
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine, Played
from cocotaki.referee.state import State


def fined(
    hypothesis: Hypothesis, moment: Moment, penalty: Penalise, now: float, rates: Rates
) -> tuple[Fine, list[Hypothesis]]:
    """The fine for the move at `moment`, and the ways in which play may go on after it."""
    player, note = penalty.player, hypothesis.note(moment)
    winner = hypothesis.state.winner
    going_on = heeding = hypothesis.unwon(None if winner == player else STILL_HOLDS) if winner else hypothesis
    is_latest = not any(each.rulings and each.moment.at > moment.at for each in hypothesis.notes)
    if (
        sent_back := penalty.mistake.forbids_card
        and hypothesis.has_on_top(moment)
        and hypothesis.pile[-1].player == player
    ):
        heeding = heeding.without_top()._replace(lying=None if hypothesis.lifted else hypothesis.pile[-1])
    state, rulings = step(_turn_closed(heeding.state) if sent_back else heeding.state, penalty)
    fine = next(ruling for ruling in rulings if isinstance(ruling, Fine))
    if note:
        note = replace(_sent_back(note) if sent_back else note, fault=None)

    def charged(each: Hypothesis, after: State, share: float, unaware: bool) -> Hypothesis:
        held = each.state.hand(player) + fine.cards + fine.parade
        after = replace(after, fined=state.fined, warned=state.warned).with_hand(player, held)
        after = after if held else step(after, SetHand(player, 0))[0]  # a fine that costs nothing stops no win
        each = each._replace(state=after, weight=each.weight * share, unaware_of=player if unaware else None)
        return owing(each.noting(note) if note else each, fine, now)

    ways = [(heeding, state), (going_on, going_on.state)]
    if going_on.state.hand(player) + fine.cards == 0 or (sent_back and hypothesis.lifted):
        ways = ways[:1]
    first, *others = ways if is_latest else ways[::-1]
    if sent_back:
        others.append((heeding, replace(heeding.state, parade=state.parade)))
    if penalty.mistake is Mistake.OUT_OF_TURN and state.game.edition.reverses and others:
        # The referee may have missed a reversal, and must not fine the whole table in turn.
        others.append((going_on, replace(going_on.state, direction=-going_on.state.direction)))
    branches = [charged(*way, rates.plays_on / len(others), is_latest) for way in others]
    return fine, [charged(*first, 1 - rates.plays_on, False), *branches]


def _sent_back(note: Note) -> Note:
    return replace(note, rulings=tuple(replace(each, stays=False) for each in note.rulings if isinstance(each, Played)))


def _turn_closed(state: State) -> State:
    """A forbidden card closes the turn before it, as any other play does."""
    if state.turn is None:
        return state
    return step(state, SetTurn(state.next))[0]


def owing(hypothesis: Hypothesis, fine: Fine, now: float) -> Hypothesis:
    earlier = hypothesis.debt(fine.player)
    cards = fine.cards + fine.parade + (earlier.cards if earlier and earlier.is_due else 0)
    return hypothesis.owing(fine.player, Debt(fine.player, cards, now) if cards else None)


def waived(hypothesis: Hypothesis, moment: Moment, penalty: Penalise, now: float, rates: Rates) -> Hypothesis:
    """People have ruled the fine out, but he may have picked up its cards before they did."""
    fine, note = fined(hypothesis, moment, penalty, now, rates)[0], hypothesis.note(moment)
    if note and penalty.mistake.forbids_card and hypothesis.lifted and hypothesis.has_on_top(moment):
        hypothesis, note = hypothesis.without_top(), _sent_back(note)  # it is in his hand all the same
    hypothesis = hypothesis.noting(replace(note, fault=None)) if note else hypothesis
    unpaid = (debt := hypothesis.debt(fine.player)) and not debt.reaches
    cards = fine.cards + fine.parade
    return (
        hypothesis if unpaid or not cards else hypothesis.owing(fine.player, Debt(fine.player, cards, now, waived=True))
    )
