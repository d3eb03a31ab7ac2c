"""The posterior over games: it takes each sight, sound and order in turn, and rules on nothing."""

import math
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import replace

from cocotaki.referee.acts import Join, Leave, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import NOISE, TALK, Card
from cocotaki.referee.fusion import gaps
from cocotaki.referee.fusion.calls import Calls
from cocotaki.referee.fusion.cards import Landing
from cocotaki.referee.fusion.draws import SAME_PICKUP, Reach
from cocotaki.referee.fusion.hypothesis import (
    NEGLIGIBLE,
    UNKNOWN,
    Debt,
    Hypothesis,
    Moment,
    count_shares,
    merged,
    probability,
)
from cocotaki.referee.fusion.model import MUDDLED, STILL_HOLDS, Rates, TableModel
from cocotaki.referee.fusion.senses import Senses, overlap
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Header, Standing
from cocotaki.referee.state import State

# Seconds for which sounds are kept before the last move, and at most.
BEFORE_THE_MOVE, MEMORY = 6.0, 30.0
LAST_CARD_FINED = 15.0  # seconds after which a winner at the draw pile is dealing, and pays no fine
SLOWEST_PICKUP = 15.0  # seconds between two reaches for one fine
WAIVED_FOR = 15.0  # seconds after which a reach is no longer for a fine that was taken back


class Belief:
    def __init__(self, header: Header, rates: Rates, pardoned: Container[int | None], start: Standing | None) -> None:
        self._header, self._pardoned = header, pardoned
        self.model = TableModel(rates)
        self.senses = Senses(header, self.model)
        self.calls = Calls(header, self.model, self.senses)
        self.hypotheses = [Hypothesis(_resumed(header, start) if start else State.deal(header.game, UNKNOWN))]
        self.moved_at = 0.0  # the latest move that was seen
        self.interrupted = True  # since then, so that a long gap tells nothing
        self._mover: str | None = None
        self._forgotten_at = self._vouched_until = 0.0

    @property
    def state(self) -> State:
        return self.hypotheses[0].state

    def standing(self, state: State, sure: float) -> Standing:
        """This state, with the counts and the turn marked that are less likely than `sure`."""
        if state.winner:
            return Standing.of(state)
        hands = (name for name in state.game.players if count_shares(self.hypotheses, name)[state.hand(name)] < sure)
        aware = [each for each in self.hypotheses if not each.unaware_of] or self.hypotheses
        turn = probability(aware, lambda each: each.state.next == state.next) * (1 - aware[0].adrift)
        return replace(Standing.of(state), unsure_hands=tuple(hands), unsure_turn=turn < sure)

    def branch(self, over: Callable[[Hypothesis], Iterable[Hypothesis]]) -> None:
        self.hypotheses = merged([branch for each in self.hypotheses for branch in over(each)] or self.hypotheses)

    def as_of(self, now: float, follows_up: float | None = None) -> list[Hypothesis]:
        """Play stops after a win, and often after a mistake, so the time since the last move is evidence of both."""
        if self.interrupted or overlap(self.senses.blind, self.moved_at, now) > gaps.ONE_MOVE / 2:
            return self.hypotheses

        def weighed(each: Hypothesis) -> Hypothesis:
            fresh = [note.moment.at for note in each.notes if note.fault and note.moment.at >= self.moved_at]
            if not fresh and not self._just_won(each):
                return each
            factor = self.model.stop(now - min(fresh, default=self.moved_at), follows_up or 1)
            return each.times(factor if follows_up else max(1.0, factor))

        return [weighed(each) for each in self.hypotheses]

    def perhaps_over(self, now: float) -> list[Hypothesis]:
        """A long standstill is evidence that the game has been won, even with a card that nobody saw."""
        gap = gaps.Gap(max(self.moved_at, self._vouched_until), now, self.senses, self.model, careful=False)
        watched = now - self.moved_at - overlap([*self.senses.blind, *self.senses.pauses], self.moved_at, now)
        stop, end = self.model.stop(watched), self.model.end(watched)
        unseen = [won.times(stop * end) for each in self.hypotheses for won in gap.won(each)]
        return [each.times(end) if self._just_won(each) else each for each in self.as_of(now)] + unseen

    def _just_won(self, hypothesis: Hypothesis) -> bool:
        return bool(hypothesis.state.winner) and any(laid.moment.at >= self.moved_at for laid in hypothesis.pile[-1:])

    def explaining(self, seen: Laid | Drew, invited: Collection[str], fines_known: bool) -> list[Hypothesis]:
        """The posterior after this sight. It is not adopted yet."""
        rates, state = self.model.rates, self.state
        sight: Landing | Reach
        if isinstance(seen, Laid):
            sight, before = Landing(seen, state, self.calls, rates, invited), self.as_of(seen.at, rates.late_pickup)
        else:
            sight = Reach(seen, state, rates, self._pardoned)
            before = self.as_of(seen.at, 1) if sight.sure > 0.5 else self.hypotheses
        before = [each for each in before if not (fines_known and _has_heeded(each))] or before
        over = [won.times(rates.for_second_place) for each in before for won in each.passed_over(seen.seats)]
        branches = [branch for each in (*before, *over) for branch in sight.no_move(each)]
        total = sum(each.weight for each in branches)
        if isinstance(sight, Reach) and seen.at < self.moved_at + LAST_CARD_FINED:
            won = (each for each in before if each.state.winner and sight.is_by(each.state.winner))
            branches += [
                paid for each in won for paid in sight.fined_by_table(each.times(sight.sure), str(each.state.winner), 0)
            ]
        playing = [
            self._still_playing(each) if each.state.winner else self._passed_on(each, seen.at) for each in before
        ]
        bases = [base for each in playing for base in sight.bases(each)]
        for base in bases:
            branches += (found := list(sight.moves(base, total * NEGLIGIBLE, unseen=False)))
            total += sum(each.weight for each in found)
        gap, floor = self._gap(seen), total * NEGLIGIBLE
        for filled in (each for base in bases for each in gap.filled(base, floor / sight.most)):
            branches += sight.moves(filled, floor, unseen=True)
        return merged(branches) if any(each.weight for each in branches) else self.hypotheses

    def adopt(self, seen: Laid | Drew, hypotheses: list[Hypothesis]) -> None:
        moment, gap = Moment(seen.at, seen.id), self._gap(seen)
        self.hypotheses = [
            each._replace(gone_out=None) if each.gone_out and each.mover(moment) == each.gone_out else each
            for each in hypotheses
        ]
        if not overlap(self.senses.blind, self.moved_at, seen.at):
            unseen = probability(hypotheses, lambda each: (note := each.note(moment)) and note.unseen)
            self.model.learn("unseen_near" if gap.near > 0.5 else "unseen", unseen)
        if isinstance(seen, Laid):
            self.model.learn("stack", self.model.rates.neat_stack * max(seen.several, seen.beneath))
        if probability(hypotheses, lambda each: each.note(moment) or any(d.since == seen.at for d in each.debts)) > 0.5:
            mover = max(seen.seats, key=seen.seats.__getitem__, default=None)
            if mover:
                mistaken = probability(hypotheses, lambda each: each.mover(moment) not in (mover, None))
                self.model.learn("neighbours_arm", mistaken)
            if mover != self._mover and not self.interrupted:
                self.model.note_gap(seen.at - self.moved_at)
            self.moved_at, self._mover, self.interrupted = seen.at, mover, False

    def in_pause(self, seen: Laid | Drew) -> None:
        """The pile is followed and fines are paid. Only a winning card is a move."""
        if isinstance(seen, Drew):
            self.branch(Reach(seen, self.state, self.model.rates, self._pardoned).in_pause)
            return
        moment, explained = Moment(seen.at, seen.id), self.explaining(seen, (), True)
        won = [each for each in explained if each.state.winner and (note := each.note(moment)) and note.rulings]
        won = [each for each in won if not any(n.fault and n.fault.mistake.forbids_card for n in each.notes)]
        self.branch(lambda each: gaps.read_afresh(each, seen.faces, self.model.rates))
        if (share := sum(each.weight for each in won)) > 0.5:
            self.hypotheses, self.moved_at = merged([*won, *(h.times(1 - share) for h in self.hypotheses)]), seen.at

    def obey(self, order: SetHand | SetTop | SetTurn | Join | Leave, at: float) -> None:
        """What people say is certain, and so it is also evidence for the hypotheses that agreed."""
        self.branch(lambda each: self._obeying(each, order))
        if isinstance(order, SetHand):
            self.vouch(at)

    def vouch(self, until: float) -> None:
        """People have made sure that no unseen card won the game before this."""
        self._vouched_until = max(self._vouched_until, until)

    def _obeying(
        self, hypothesis: Hypothesis, order: SetHand | SetTop | SetTurn | Join | Leave
    ) -> Iterator[Hypothesis]:
        state, surprise = hypothesis.state, self.model.rates.miscount
        if isinstance(order, SetHand):
            player, debt = order.player, hypothesis.debt(order.player)
            agrees = hypothesis.counts(player).get(order.cards, 0) + surprise
            counted = hypothesis.owing(player, debt and debt._replace(lapsed=True)).counting(
                player, {order.cards: agrees}
            )
            if state.winner and (state.winner == player) != bool(order.cards):
                yield counted
            else:
                yield counted.unwon({order.cards: 1} if state.winner == player else STILL_HOLDS).after(order)
            return
        obeyed = (self._still_playing(hypothesis) if state.winner else hypothesis).after(order)
        match order:
            case SetTop():
                yield obeyed._replace(lying=None)
            case SetTurn():
                yield obeyed._replace(adrift=0, unaware_of=None)
            case _:  # what is remembered of the last moves names the old players
                debts = tuple(debt for debt in obeyed.debts if debt.player in obeyed.state.game.players)
                spreads = tuple(spread for spread in obeyed.spreads if spread[0] != order.player)
                yield obeyed._replace(notes=(), pile=(), lying=None, debts=debts, spreads=spreads)

    def forget(self, now: float, open_moments: Collection[Moment]) -> None:
        """What is forgotten can no longer change, so the rates learn from it."""
        before = max(self.moved_at - BEFORE_THE_MOVE, now - MEMORY)
        gone = self.senses.forget(before)
        if gone or before > self._forgotten_at + MEMORY:
            seconds, self._forgotten_at = min(MEMORY, max(0.0, before - self._forgotten_at)), before
            self.model.learn("chatter", sum(h.calls.get(TALK, 0) + h.calls.get(NOISE, 0) for h in gone), seconds)
            strays = sum(each.weight * self.senses.strayed(h, each.claims) for h in gone for each in self.hypotheses)
            self.model.learn("stray_call", strays / self.senses.call_count, seconds)
        starts = {heard.at for heard in gone}

        def trimmed(each: Hypothesis) -> Hypothesis:
            return each._replace(
                notes=tuple(note for note in each.notes if note.moment in open_moments),
                claims=frozenset(claim for claim in each.claims if claim[0] not in starts) if starts else each.claims,
                debts=tuple(debt for debt in each.debts if now < debt.since + _lasts(debt)),
            )

        self.hypotheses = [trimmed(each) for each in self.hypotheses]

    def _gap(self, seen: Laid | Drew) -> gaps.Gap:
        careful = any(self._header.is_careful(player) for player, odds in seen.seats.items() if odds > 0.5)
        return gaps.Gap(self.moved_at, seen.at, self.senses, self.model, careful)

    def _passed_on(self, hypothesis: Hypothesis, now: float) -> Hypothesis:
        """If play stopped after a mistake, the table may have fined it and passed the turn on."""
        faults = (note.moment.at for note in hypothesis.notes if note.fault and note.moment.at >= self.moved_at)
        stopped = any(self.model.stop(now - at) > 1 for at in faults)
        return hypothesis._replace(adrift=max(hypothesis.adrift, MUDDLED)) if stopped else hypothesis

    def _still_playing(self, won: Hypothesis) -> Hypothesis:
        """The winner's count was wrong."""
        playing = won.unwon(STILL_HOLDS)._replace(adrift=MUDDLED, gone_out=won.state.winner)
        return playing.times(self.model.rates.miscount)


def _lasts(debt: Debt) -> float:
    if debt.reaches:
        return SLOWEST_PICKUP if debt.is_begun else SAME_PICKUP
    return WAIVED_FOR if debt.waived else math.inf


def _has_heeded(hypothesis: Hypothesis) -> bool:
    """Whether it has play going on unaware of a fine that has been paid."""
    debt = hypothesis.debt(hypothesis.unaware_of or "")
    return hypothesis.unaware_of is not None and (debt is None or debt.reaches > 0)


def _resumed(header: Header, start: Standing) -> State:
    players = tuple(start.hands)
    due, by_round = start.next or players[0], header.game.edition.parade_lasts == "one round"
    return State(
        replace(header.game, players=players),
        tuple(start.hands.values()),
        Card.parse(start.top) if start.top else UNKNOWN,
        due,
        direction=1 if start.clockwise else -1,
        parade=0 if by_round else start.parade,
        parade_round=frozenset([due] if by_round and start.parade else []),
    )
