"""What may have happened unseen: a move between two others, many in a break, or a card taken back."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cocotaki.referee.acts import Draw, Penalise, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.fusion import fines
from cocotaki.referee.fusion.cards import face_shares, shows_beneath, unseen_card
from cocotaki.referee.fusion.hypothesis import UNKNOWN, Hypothesis, Moment, Note
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import ANIMALS, LOST, MUDDLED, SILENT, UNSEEN_CHANGE, Rates
from cocotaki.referee.fusion.senses import Candidate, Senses, overlap
from cocotaki.referee.fusion.sounds import animal_calls, named
from cocotaki.referee.observations import Odds, TakenBack, likely
from cocotaki.referee.rulings import Returned

# In fewer seconds than this, only the player due can have moved.
ONE_MOVE = 3.0
QUICKEST_DRAW = 1.2  # seconds


class Gap:
    """The time between two moves that were seen."""

    def __init__(self, start: float, end: float, senses: Senses, model: TableModel, careful: bool) -> None:
        self._rates, self._senses, self._end = model.rates, senses, end
        self._seconds = max(1.0, end - start)
        blind = overlap(senses.blind, start, end)
        blind = min(1.0, blind / model.pace) if blind < ONE_MOVE else 0  # a longer break has been allowed for

        # A hand near the piles accounts for a long gap as well as a move would, so only a short one is evidence.
        unseen = max(model.rates.unseen_in_calm, model.rates.unseen_near * senses.hand_near(start, end))
        self._turn = (unseen + blind) * model.room(end - start)
        self.draws_unseen = overlap(senses.no_draw_pile, start, end) > 0
        self._draw = max(self._turn, model.rates.unseen_if_careful * careful, self.draws_unseen)
        self._most_draws = max(1, round((end - start) / QUICKEST_DRAW)) if self.draws_unseen else 1
        self._model = model
        self._card = (unseen + blind) * model.room(end - start + model.pace / 2)  # a run of cards is quicker
        self._strays = [
            (heard, call)
            for heard in senses.sounds
            for call in animal_calls(heard)[:1]
            if start < heard.at < end and named(heard, call) > 0.3
        ]

    def filled(self, hypothesis: Hypothesis, floor: float) -> Iterator[Hypothesis]:
        """With a move in the gap, or several draws. Those that would weigh less than `floor` are left out."""
        rates, least, drawn = self._rates, floor / hypothesis.weight, hypothesis
        for _ in range(self._most_draws):
            share = self._draw * (rates.draws_in_parade if drawn.state.parade else rates.draws)
            if drawn.weight * share <= floor:
                break
            yield (drawn := drawn.after(Draw(drawn.state.next), share))
        for note in hypothesis.notes[-1:]:
            if note.fault and note.fault.player and (share := self._turn * rates.noticed) > least:
                penalty = Penalise(note.fault.player, note.fault.mistake)
                paid = fines.fined(hypothesis.times(share), note.moment, penalty, self._end, rates)[1][0]
                yield paid.owing(note.fault.player, None)
        for start, player, card, share in self._cards(hypothesis):
            if share > least:
                yield from unseen_card(start.times(share), player, card)

    def won(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """With somebody's last card in the gap."""
        for start, player, card, share in () if hypothesis.state.winner else self._cards(hypothesis):
            yield from unseen_card(start.times(share), player, card, last=True)

    def _cards(self, hypothesis: Hypothesis) -> Iterator[tuple[Hypothesis, str, Card, float]]:
        """A card that asks for a call needs one that no other card claims, unless that went unheard too."""
        rates, state = self._rates, hypothesis.state
        edition, turn = state.game.edition, state.turn
        opens, goes_on = self._turn * (1 - rates.draws), self._card * rates.goes_on
        deaf = overlap(self._senses.deaf, self._end - self._seconds, self._end) / self._seconds
        unheard = min(1.0, rates.unheard + self._model.voice(state.next).lost + deaf)
        quiet = SILENT + (1 - SILENT) * unheard
        colour = edition.silent_colour if unheard < 0.5 else None
        yield hypothesis, state.next, UNKNOWN, opens * quiet
        for animal in dict.fromkeys((edition.skips, edition.parades, edition.reverses, edition.wild)):
            if animal:
                yield hypothesis, state.next, Card(None, animal), opens * quiet / ANIMALS
        if turn:
            yield hypothesis, turn.player, Card(colour, turn.animal), goes_on * quiet
        for heard, call in self._strays:
            ratio = self._senses.ratio(heard, call, hypothesis.claims, 1 / self._seconds, 1 / self._seconds)
            called = hypothesis.claiming(Candidate(heard, call, 1))
            animal = next((Card.parse(name).animal for name, each in edition.calls.items() if each == call), call)
            yield called, state.next, Card(None, animal), self._card * (1 - rates.draws) * ratio / ANIMALS
            if turn:
                share = 1 if turn.animal in (animal, edition.wild) else rates.misnamed
                yield called, turn.player, Card(None, animal if share == 1 else turn.animal), goes_on * ratio * share


def after_break(hypothesis: Hypothesis, seconds: float, pace: float) -> Iterator[Hypothesis]:
    """Play may have gone on for so many seconds with nobody watching."""
    still = math.exp(-seconds / (2 * pace))
    if hypothesis.state.winner:
        yield hypothesis
        return
    yield hypothesis.times(still)
    state = replace(hypothesis.state, top=UNKNOWN, parade=0, parade_round=frozenset())
    lost = hypothesis._replace(state=state, pile=(), lying=None, lifted=None, adrift=LOST).times(1 - still)
    turns = seconds / pace / len(state.hands)
    for player in state.game.players:
        for _ in range(min(math.ceil(turns), 3)):
            lost = lost.blurred(player, {more: share * min(turns, LOST) for more, share in UNSEEN_CHANGE.items()})
    yield lost


def read_afresh(hypothesis: Hypothesis, faces: Odds, rates: Rates) -> Iterator[Hypothesis]:
    """If the top card is not the one believed, somebody has moved."""
    state, (shares, unread) = hypothesis.state, face_shares(faces)
    if state.winner:
        yield hypothesis.under(Moment(0, None), state.winner, faces).times(rates.tidies)
        return
    lying = hypothesis.lying
    for card, share in (*shares.items(), (UNKNOWN, unread)):
        if share and lying and card == lying.card:
            yield hypothesis.times(share * ANIMALS)
        elif share:
            known = state.top.colour and card.colour
            branch = hypothesis._replace(lying=None, lifted=None).after(SetTop(card), share)
            if known and card != state.top:
                branch = branch._replace(pile=(), adrift=max(branch.adrift, LOST / 2)).blurred(
                    state.next, {-1: MUDDLED}
                )
            yield branch.times(1 if not known else ANIMALS if card == state.top else MUDDLED)


def taken_back(hypothesis: Hypothesis, seen: TakenBack, rates: Rates, lifts: Moment | None) -> Iterator[Hypothesis]:
    """`lifts` is the card that its player has been asked to lift."""
    yield hypothesis.times(rates.tidies_one if hypothesis.state.winner else rates.false_take_back)
    if seen.uncovers and hypothesis.has_on_top(lifts) and not hypothesis.lying:
        shares = face_shares(seen.uncovers)[0].items()
        yield from (
            hypothesis.showing(c).times(rates.lifts * p * shows_beneath(hypothesis, c, rates)) for c, p in shares
        )
    else:
        face = likely(seen.uncovers)
        for gone in _without_top(hypothesis, seen, rates, lifts):
            yield gone.after(SetTop(Card.parse(face))) if face and not gone.state.winner else gone


def _without_top(hypothesis: Hypothesis, seen: TakenBack, rates: Rates, lifts: Moment | None) -> Iterator[Hypothesis]:
    state = hypothesis.state
    if hypothesis.lying:
        yield hypothesis._replace(lying=None)
    elif hypothesis.has_on_top(lifts):
        top = hypothesis.pile[-1]
        shown = hypothesis.showing(top.under or top.before.top)
        yield shown.times(rates.lifts * (rates.lifts_both if top.under else 1))
    elif hypothesis.pile and state.winner in (None, hypothesis.pile[-1].player):
        laid = hypothesis.pile[-1]
        sent_back = hypothesis.may_go_back() or ((debt := hypothesis.debt(laid.player)) and debt.waived)
        prior = rates.noticed if sent_back else rates.thing if laid.card == UNKNOWN else rates.takes_back
        prior *= max(seen.seats.get(laid.player, 0), rates.taken_by_another)
        note = Note(Moment(seen.at, seen.id), (Returned(laid.player),))
        returned = hypothesis.without_top().noting(note).times(prior / 3)
        # He may try again, or the table may have moved on.
        yield returned.times(1.01)
        yield from (returned.after(SetTurn(name)) for name in (laid.before.after(laid.player), state.next))
    elif not state.winner:
        yield hypothesis.after(SetTop(UNKNOWN), rates.takes_back)
