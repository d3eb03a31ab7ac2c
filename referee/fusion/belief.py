"""The posterior over games: it takes each sight, sound and order in turn, and rules on nothing.

Nothing else changes the hypotheses.
"""

import math
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace

from cocotaki.referee.acts import Join, Leave, Penalise, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import fines, gaps, lessons
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.calls import Calls
from cocotaki.referee.fusion.cards import Context, Landing
from cocotaki.referee.fusion.draws import SAME_PICKUP, Reach
from cocotaki.referee.fusion.hypothesis import (
    NEGLIGIBLE,
    UNKNOWN,
    Debt,
    Fault,
    Hypothesis,
    Moment,
    claim_shares,
    count_shares,
    merged,
    probability,
)
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import LOST, MUDDLED, STILL_HOLDS, Thresholds
from cocotaki.referee.fusion.senses import Awaited, Senses, overlap
from cocotaki.referee.observations import Blind, Drew, Heard, Laid, Opened, TakenBack, likely
from cocotaki.referee.records import Header, Standing
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import State

# Seconds for which sounds are kept before the last move, and at most.
BEFORE_THE_MOVE, MEMORY = 6.0, 30.0
LAST_CARD_FINED = 15.0  # seconds after which a winner at the draw pile is dealing, and pays no fine
SLOWEST_PICKUP = 15.0  # seconds between two reaches for one fine
WAIVED_FOR = 15.0  # seconds after which a reach is no longer for a fine that was taken back
MISCOUNTED = {-1: 0.22, 1: 0.22}  # how far off a count is that was stored as unsure


class Belief:
    def __init__(
        self,
        header: Header,
        model: TableModel,
        told: Announcements,
        pardoned: Container[int | None],
        start: Standing | None,
    ) -> None:
        self._header, self.model, self._told, self._pardoned = header, model, told, pardoned
        self.senses = Senses(header, model)
        self._calls = Calls(header, model, self.senses)
        first = _resumed(header, start) if start else Hypothesis(State.deal(header.game, UNKNOWN))
        self._hypotheses = [first._replace(stack=model.rates.stack)]
        self.moved_at = 0.0  # the latest move that was seen
        self._interrupted = True  # since then, so that a long gap tells nothing
        self._mover: str | None = None
        self._forgotten_at = self._vouched_until = 0.0

    @property
    def hypotheses(self) -> list[Hypothesis]:
        return self._hypotheses

    @property
    def state(self) -> State:
        return self._hypotheses[0].state

    def ahead(self, sights: Sequence[Laid | Drew], seen_until: float) -> list[list[Hypothesis]]:
        """The posterior after each of these sights, on the evidence so far. None is adopted."""
        accounts, since, awaited, claimed = [self._hypotheses], self.moved_at, self.senses.awaited, self.senses.claimed
        for place, seen in enumerate(sights, 1):
            next_card = next((each.at for each in sights[place:] if isinstance(each, Laid)), seen_until)
            accounts.append(self._after(accounts[-1], seen, since, next_card))
            since = seen.at if _is_a_move(accounts[-1], seen) else since
        self.senses.awaited, self.senses.claimed = awaited, claimed
        return accounts[1:]

    def perhaps_over(self, now: float) -> list[Hypothesis]:
        """A long standstill is evidence that the game has been won, even with a card that nobody saw."""
        gap = gaps.Gap(max(self.moved_at, self._vouched_until), now, self.senses, self.model, careful=False)
        watched = now - self.moved_at - overlap([*self.senses.blind, *self.senses.pauses], self.moved_at, now)
        still = self.model.standstill(watched)
        seen = (each.times(still) if _just_won(each, self.moved_at) else each for each in self._hypotheses)
        return [*seen, *(won.times(still) for each in self._hypotheses for won in gap.won(each))]

    def see(self, seen: Laid | Drew, next_card: float) -> None:
        """No other card has landed before `next_card`."""
        before, moment = self._hypotheses, Moment(seen.at, seen.id)
        self._hypotheses = [
            each._replace(gone_out=None) if each.gone_out and each.mover(moment) == each.gone_out else each
            for each in self._after(before, seen, self.moved_at, next_card)
        ]
        self.senses.claimed = claim_shares(self._hypotheses)
        lessons.of_move(self.model, self.senses, seen, self.moved_at, self._hypotheses)
        lessons.of_debts(self.model, self.senses, before[0], self._hypotheses[0])
        if _is_a_move(self._hypotheses, seen):
            mover = max(seen.seats, key=seen.seats.__getitem__, default=None)
            if mover != self._mover and not self._interrupted:
                self.model.note_gap(seen.at - self.moved_at)
            self.moved_at, self._mover, self._interrupted = seen.at, mover, False

    def in_pause(self, seen: Laid | Drew) -> None:
        """The pile is followed and fines are paid. Only a winning card is a move."""
        if isinstance(seen, Drew):
            self._branch(Reach(seen, self.state, self.model, self._pardoned).in_pause)
            return
        moment, explained = Moment(seen.at, seen.id), self.ahead([seen], math.inf)[0]
        won = [each for each in explained if each.state.winner and (note := each.note(moment)) and note.rulings]
        won = [each for each in won if not any(n.fault and n.fault.mistake.forbids_card for n in each.notes)]
        self._branch(lambda each: gaps.read_afresh(each, seen.faces, self.model.rates))
        if (share := sum(each.weight for each in won)) > 0.5:
            self._hypotheses, self.moved_at = merged([*won, *(h.times(1 - share) for h in self._hypotheses)]), seen.at

    def open(self, seen: Opened, is_first: bool) -> None:
        self._branch(lambda each: gaps.read_afresh(each, seen.faces, self.model.rates))
        self.moved_at, self._interrupted = seen.at if is_first else self.moved_at, True

    def miss(self, blind: Blind) -> None:
        self._branch(lambda each: [self._calls.after_blindness(each)])
        if (so_far := overlap(self.senses.blind, self.moved_at, blind.until)) >= gaps.ONE_MOVE:
            now = blind.until - blind.at
            seconds = max(so_far, now) if so_far - now < gaps.ONE_MOVE else now  # else the rest has been allowed for
            self._branch(lambda each: gaps.after_break(each, seconds, self.model.pace))

    def take_back(self, seen: TakenBack) -> None:
        self._hypotheses, self._interrupted = self._rested(self._hypotheses, self.moved_at, seen.at), True
        self._branch(lambda each: gaps.taken_back(each, seen, self.model.rates, self._told.lifts))

    def pool_slips(self, earlier: Moment, later: Moment) -> None:
        self._branch(lambda each: [self._calls.pooled(each, earlier, later)])

    def remind(self, player: str) -> None:
        """He is told once more to pick up his fine."""
        self._branch(lambda h: [h.owing(player, debt._replace(reminded=True)) if (debt := h.debt(player)) else h])

    def see_no_second_card(self) -> None:
        """He has had time to show that he lifted two."""
        hides = 1 - self.model.rates.shows_both
        self._branch(lambda h: [h.times(hides) if h.lifted and h.lifted == h.pile[-1].under else h])

    def last_card(self, moment: Moment, player: str, thresholds: Thresholds) -> None:
        """The window for "last card" is over. It is owed only if a count of one is sure."""
        counts = count_shares(self._hypotheses, player)
        counted = counts[1] >= thresholds.sure and counts[0] < thresholds.gone_out
        self._branch(lambda each: self._calls.last_card(each, moment, player, counted))

    def await_no_card(self, heard: Heard) -> None:
        """It is too late for any further card to claim this sound."""
        if heard.at in self.senses.awaited:
            rest = {at: gain for at, gain in self.senses.awaited.items() if at != heard.at}
            self._hypotheses = merged(self._awaiting(self._hypotheses, rest))

    def red_alert(self, heard: Heard) -> None:
        self._branch(lambda each: self._calls.red_alert(each, heard))

    def interrupt(self) -> None:
        self._interrupted = True

    def confirm(self, holds: Callable[[Hypothesis], bool]) -> None:
        """People say that this is so."""
        self._branch(lambda each: [each] * holds(each))

    def charge(self, moment: Moment, penalty: Penalise, fault: Fault | None = None) -> Fine:
        """Everybody hears a fine, so it falls in every hypothesis, deserved or not."""
        now, rates = self._told.now, self.model.rates
        results = [(each, *fines.fined(each, moment, penalty, now, rates)) for each in self._hypotheses]
        self._hypotheses, self._interrupted = merged(b for _, _, branches in results for b in branches), True
        return next(fine for each, fine, _ in results if fault is None or each.fault(moment) == fault)

    def waive(self, moment: Moment, penalty: Penalise, now: float) -> None:
        """People have ruled this fine out."""
        if penalty.mistake in (Mistake.NO_SOUND, Mistake.NO_GREETING) and self._hypotheses[0].fault(moment):
            lessons.of_lost_call(self.model, moment.at, penalty.player)
        self._branch(lambda each: [fines.waived(each, moment, penalty, now, self.model.rates)])
        self._interrupted = True

    def obey(self, order: SetHand | SetTop | SetTurn | Join | Leave, at: float) -> None:
        """What people say is certain, and so it is also evidence for the hypotheses that agreed."""
        self._branch(lambda each: self._obeying(each, order))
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
                yield obeyed._replace(lying=None, lifted=None)
            case SetTurn():
                yield obeyed._replace(adrift=0, unaware_of=None)
            case _:  # what is remembered of the last moves names the old players
                debts = tuple(debt for debt in obeyed.debts if debt.player in obeyed.state.game.players)
                spreads = tuple(spread for spread in obeyed.spreads if spread[0] != order.player)
                yield obeyed._replace(notes=(), pile=(), lying=None, lifted=None, debts=debts, spreads=spreads)

    def forget(self, now: float, open_moments: Collection[Moment]) -> None:
        """What is forgotten can no longer change, so the rates learn from it."""
        before = max(self.moved_at - BEFORE_THE_MOVE, now - MEMORY)
        gone = [heard for heard in self.senses.sounds if heard.until < before]
        if gone or before > self._forgotten_at + MEMORY:
            seconds, self._forgotten_at = min(MEMORY, max(0.0, before - self._forgotten_at)), before
            lessons.of_strays(self.model, self.senses, gone, seconds, self._hypotheses)
        self.senses.forget(before)
        starts = {heard.at for heard in gone}

        def trimmed(each: Hypothesis) -> Hypothesis:
            return each._replace(
                notes=tuple(note for note in each.notes if note.moment in open_moments),
                claims=frozenset(claim for claim in each.claims if claim[0] not in starts) if starts else each.claims,
                debts=tuple(debt for debt in each.debts if now < debt.since + _lasts(debt)),
            )

        self._hypotheses = [trimmed(each) for each in self._hypotheses]

    def _branch(self, over: Callable[[Hypothesis], Iterable[Hypothesis]]) -> None:
        self._hypotheses = merged([branch for each in self._hypotheses for branch in over(each)] or self._hypotheses)

    def _after(
        self, hypotheses: list[Hypothesis], seen: Laid | Drew, since: float, next_card: float
    ) -> list[Hypothesis]:
        self.senses.claimed = claim_shares(hypotheses)
        return merged(self._explaining(self._awaiting(hypotheses, self.senses.awaiting(next_card)), seen, since))

    def _awaiting(self, hypotheses: list[Hypothesis], awaited: Awaited) -> list[Hypothesis]:
        """A call is worth less to the card that claims it while a later card may have the better claim.

        Otherwise the account in which it is that later card's would be pruned before its card is weighed.
        """
        old, self.senses.awaited = self.senses.awaited, awaited
        return [h.times(math.prod(old.get(at, 1) / awaited.get(at, 1) for at, _ in h.claims)) for h in hypotheses]

    def _explaining(self, hypotheses: list[Hypothesis], seen: Laid | Drew, since: float) -> list[Hypothesis]:
        """Every account of this sight. The move before it came at `since`."""
        rates, state, told = self.model.rates, hypotheses[0].state, self._told
        careful = any(self._header.is_careful(player) for player, odds in seen.seats.items() if odds > 0.5)
        gap = gaps.Gap(since, seen.at, self.senses, self.model, careful)
        sight: Landing | Reach
        if isinstance(seen, Laid):
            face = likely(seen.faces)
            lifting = told.lifts, told.lifter(seen.at, face), told.may_come_back(seen.at, face)
            sight = Landing(seen, state, self._calls, rates, Context(told.invited(seen.at), *lifting, gap.draws_unseen))
        else:
            sight = Reach(seen, state, self.model, self._pardoned, told.invited(seen.at))
        before = self._rested(hypotheses, since, seen.at) if seen.sure > 0.5 else hypotheses
        before = [each for each in before if not (told.fines_known(seen.at) and _has_heeded(each))] or before
        over = [won.times(rates.for_second_place) for each in before for won in each.passed_over(seen.seats)]
        branches = [branch for each in (*before, *over) for branch in sight.no_move(each)]
        total = sum(each.weight for each in branches)
        if isinstance(sight, Reach) and seen.at < since + LAST_CARD_FINED:
            branches += (paid for each in before for paid in sight.by_the_winner(each))
        playing = (self._still_playing(h) if h.state.winner else self._passed_on(h, since, seen.at) for h in before)
        bases = [base for each in playing for base in sight.bases(each)]
        for base in bases:
            branches += (found := list(sight.moves(base, total * NEGLIGIBLE, unseen=False)))
            total += sum(each.weight for each in found)
        floor = total * NEGLIGIBLE
        for filled in (each for base in bases for each in gap.filled(base, floor / sight.most)):
            branches += sight.moves(filled, floor, unseen=True)
        return branches if any(each.weight for each in branches) else hypotheses

    def _rested(self, hypotheses: list[Hypothesis], since: float, now: float) -> list[Hypothesis]:
        """Play stops after a win. Whether it stops after a mistake says nothing for or against that mistake."""
        if self._interrupted or overlap(self.senses.blind, since, now) > gaps.ONE_MOVE / 2:
            return hypotheses
        still = self.model.standstill(now - since)
        return [each.times(still) if _just_won(each, since) else each for each in hypotheses]

    def _passed_on(self, hypothesis: Hypothesis, since: float, now: float) -> Hypothesis:
        """If play stopped after a mistake, the table may have fined it and passed the turn on."""
        faults = (note.moment.at for note in hypothesis.notes if note.fault and note.moment.at >= since)
        stopped = any(self.model.long(now - at) > 0.5 for at in faults)
        return hypothesis._replace(adrift=max(hypothesis.adrift, MUDDLED)) if stopped else hypothesis

    def _still_playing(self, won: Hypothesis) -> Hypothesis:
        """The winner's count was wrong."""
        playing = won.unwon(STILL_HOLDS)._replace(adrift=MUDDLED, gone_out=won.state.winner)
        return playing.times(self.model.rates.miscount)


def standing(hypotheses: list[Hypothesis], state: State, sure: float) -> Standing:
    """This state, with the counts and the turn marked that are less likely than `sure`."""
    if state.winner:
        return Standing.of(state)
    hands = (name for name in state.game.players if count_shares(hypotheses, name)[state.hand(name)] < sure)
    aware = [each for each in hypotheses if not each.unaware_of] or hypotheses
    turn = probability(aware, lambda each: each.state.next == state.next) * (1 - aware[0].adrift)
    return replace(Standing.of(state), unsure_hands=tuple(hands), unsure_turn=turn < sure)


def _is_a_move(hypotheses: list[Hypothesis], seen: Laid | Drew) -> bool:
    moment = Moment(seen.at, seen.id)
    return probability(hypotheses, lambda each: each.note(moment) or any(d.since == seen.at for d in each.debts)) > 0.5


def _just_won(hypothesis: Hypothesis, since: float) -> bool:
    return bool(hypothesis.state.winner) and any(laid.moment.at >= since for laid in hypothesis.pile[-1:])


def _lasts(debt: Debt) -> float:
    if debt.reaches:
        return SLOWEST_PICKUP if debt.is_begun else SAME_PICKUP
    return WAIVED_FOR if debt.waived else math.inf


def _has_heeded(hypothesis: Hypothesis) -> bool:
    """Whether it has play going on unaware of a fine that has been paid."""
    debt = hypothesis.debt(hypothesis.unaware_of or "")
    return hypothesis.unaware_of is not None and (debt is None or debt.reaches > 0)


def _resumed(header: Header, start: Standing) -> Hypothesis:
    """What was unsure then is unsure still."""
    players = tuple(start.hands)
    due, by_round = start.next or players[0], header.game.edition.parade_lasts == "one round"
    state = State(
        replace(header.game, players=players),
        tuple(start.hands.values()),
        Card.parse(start.top) if start.top else UNKNOWN,
        due,
        direction=1 if start.clockwise else -1,
        parade=0 if by_round else start.parade,
        parade_round=frozenset([due] if by_round and start.parade else []),
    )
    resumed = Hypothesis(state, adrift=LOST * start.unsure_turn)
    for player in start.unsure_hands:
        resumed = resumed.blurred(player, MISCOUNTED)
    return resumed
