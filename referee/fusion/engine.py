"""Puts what was seen, heard and ordered in order of time, and hands each on once its evidence is complete."""

import bisect
import math
from collections.abc import Callable, Container
from dataclasses import dataclass

from cocotaki.referee.acts import Accuse, Join, Leave, Penalise, SetHand, check_order
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.fusion import gaps, vetoes
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.belief import Belief
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, count_shares, probability, shares
from cocotaki.referee.fusion.judge import Judge
from cocotaki.referee.fusion.model import Prior
from cocotaki.referee.fusion.senses import SHORTEST_CALL, Span, animal_calls, named, overlap
from cocotaki.referee.fusion.wins import Wins
from cocotaki.referee.observations import Blind, Clear, Deaf, Drew, Heard, Laid, Observation, Opened, TakenBack
from cocotaki.referee.records import Announced, Clock, Header, Ordered, Paused, Standing, Verdict, Withdrawn
from cocotaki.referee.rules import continues_turn, forbidden
from cocotaki.referee.rulings import Played, Reminder
from cocotaki.referee.state import State

# Seconds.
REMIND_AFTER = 15.0
SAME_SPEECH = 6.0  # under Red Alert, one sentence with pauses is one offence


@dataclass(frozen=True, slots=True)
class Timer:
    at: float
    ring: Callable[[], None]


Event = Opened | Laid | TakenBack | Drew | Blind | Ordered | Paused | Timer


class Fusion:
    prior = Prior()

    def __init__(self, header: Header, pardoned: Container[int | None] = (), start: Standing | None = None) -> None:
        """`pardoned` holds the ids of the events for which people have ruled out a fine. `start` replaces the deal."""
        self._header, self._windows, self._told = header, header.windows, Announcements()
        self._belief = Belief(header, self.prior.rates, pardoned, start)
        self._judge = Judge(header, self._belief, self._told, pardoned, self.prior.thresholds)
        self._wins = Wins(self._belief, self._judge, self._told, header.windows.last_card_after)
        self._senses = self._belief.senses
        self._queue: list[Event] = []
        self._tried: set[tuple[Moment, bool]] = set()
        self._now = self._speech_until = 0.0
        self._review_at, self._paused = math.inf, False
        self.settled = 0  # how many steps have been taken; a tick that adds none has changed nothing
        self._standing: tuple[int, Standing] | None = None
        self.obeyed: dict[int | None, bool] = {}  # by the id of each order that has had its turn

    @property
    def state(self) -> State:
        """The likeliest. A win counts only once it has been declared."""
        hypotheses, winner = self._belief.hypotheses, self._wins.winner
        return next((each for each in hypotheses if each.state.winner == winner), hypotheses[0].unwon({1: 1})).state

    @property
    def standing(self) -> Standing:
        if self._standing is None or self._standing[0] != self.settled:
            self._standing = self.settled, self._belief.standing(self.state, self._judge.thresholds.report)
        return self._standing[1]

    @property
    def deciding(self) -> bool:
        """Whether a move has been seen that is not ruled on yet."""
        untold = any(case.told is None for case in self._judge.cases)
        return not self._wins.winner and (untold or any(isinstance(event, Laid | Drew) for event in self._queue))

    def add(self, item: Observation | Announced | Ordered | Paused) -> None:
        if isinstance(item, Announced):
            self._told.announced(item)
        if isinstance(item, Heard | Deaf | Blind | Clear):
            self._senses.add(item)
        if isinstance(item, Heard):
            # Also without Red Alert, since old sounds are forgotten only as events pass.
            self._enqueue(Timer(item.until + self._windows.call_before, lambda: self._spoke(item)))
        if isinstance(item, Paused):
            self._senses.pause(item.at, item.paused)
        if isinstance(item, Opened | Laid | TakenBack | Drew | Blind | Ordered | Paused):
            self._enqueue(item)

    def deny(self, seen: Laid) -> None:
        """People say that this card was never laid, so its call is no sign of a winning card that went unseen."""
        self._belief.vouch(seen.at + self._windows.call_after)

    def advance(self, clock: Clock) -> list[Verdict | Withdrawn]:
        """Rule on every event whose evidence is complete."""
        self._told.now, self._senses.heard_until = clock.at, clock.heard
        while True:
            event = self._queue[0] if self._queue and self._queue[0].at <= self._review_at else None
            at = event.at if event else self._review_at
            if at > (min(clock.seen, clock.heard) if isinstance(event, Timer) else clock.seen):
                break
            if isinstance(event, Laid) and not self._lands(event, clock):
                break
            self._now = max(self._now, at)
            if event:
                self._queue.remove(event)
                self._handle(event)
            self._review(event)
            self.settled += 1
        news, self._told.news = self._told.news, []
        return news

    def _enqueue(self, event: Event) -> None:
        bisect.insort(self._queue, event, key=lambda queued: queued.at)

    def _review(self, event: Event | None) -> None:
        order = Moment(event.at, event.id) if isinstance(event, Ordered) and _empties_a_hand(event) else None
        again = math.inf if self._wins.winner else self._judge.review(self._now)
        self._review_at = max(min(again, self._wins.review(self._now, order)), self._now + 0.001)
        if event:
            self._judge.forget(self._now)
        while self._told.new_fines:
            self._remind(self._told.new_fines.pop().player, self._told.now, self._told.now + REMIND_AFTER)

    def _lands(self, seen: Laid, clock: Clock) -> bool:
        """A card waits for the end of its window, unless it is plainly forbidden or its call has plainly come."""
        belief, moment, ends = self._belief, Moment(seen.at, seen.id), seen.at + self._windows.call_after
        if self._paused:
            self._wins.expect()
            return True
        early = clock.heard < ends
        if early and not self._worth_a_try(seen, moment):
            return False
        after = belief.explaining(seen, self._told.invited(seen.at), self._told.fines_known(seen.at))
        if early:
            fault = self._judge.fine_now(after, moment)
            if fault and probability(after, lambda each: each.may_go_back()) >= self._judge.thresholds.at_once:
                self._senses.unjudged.append(Span(seen.at - SHORTEST_CALL, ends))
            elif probability(after, lambda each: _is_called(each, moment)) < self._judge.thresholds.sure:
                return False
        self._tried.clear()
        self._wins.expect()
        belief.adopt(seen, after)
        return True

    def _worth_a_try(self, seen: Laid, moment: Moment) -> bool:
        if not seen.faces or not seen.seats:
            return False
        card, state = Card.parse(max(seen.faces, key=seen.faces.__getitem__)), self._belief.state
        player, owed = max(seen.seats, key=seen.seats.__getitem__), state.game.edition.call_for(card)
        on_the_beat = (heard for heard in self._senses.sounds if abs(heard.at - seen.at) < 2 * SHORTEST_CALL)
        called = owed is not None and any(named(heard, owed) > 0.5 for heard in on_the_beat)
        wrong = not continues_turn(state, player, card) and forbidden(state, player, card)
        # A call well ahead of a forbidden card may be that of one that matched, which a second call would show.
        ahead = any(animal_calls(h) and SHORTEST_CALL < seen.at - h.at < 2 * SHORTEST_CALL for h in self._senses.sounds)
        # A second call may yet show a card beneath, which matters most when it would empty the hand.
        plain = not ahead if wrong else called and not (seen.several or seen.beneath > 0.05 or state.hand(player) == 2)
        if not plain or (moment, called) in self._tried:
            return False
        self._tried.add((moment, called))
        self.settled += 1
        return True

    def _handle(self, event: Event) -> None:
        belief, rates = self._belief, self._belief.model.rates
        match event:
            case Timer(_, ring):
                ring()
            case Paused(_, paused):
                self._paused, belief.interrupted = paused, True
            case Ordered():
                self._order(event)
            case Opened(at, faces):
                belief.branch(lambda each: gaps.read_afresh(each, faces, rates))
                belief.moved_at, belief.interrupted = (belief.moved_at if self._judge.cases else at), True
            case Blind(at, until) if not self._paused:
                self._told.suspect(None, until)
                if (so_far := overlap(self._senses.blind, belief.moved_at, until)) >= gaps.ONE_MOVE:
                    seconds = so_far if so_far - (until - at) < gaps.ONE_MOVE else until - at
                    belief.branch(lambda each: gaps.after_break(each, max(seconds, until - at), belief.model.pace))
            case TakenBack(at):
                belief.hypotheses, belief.interrupted = belief.as_of(at, 1), True
                belief.branch(lambda each: gaps.taken_back(each, event, rates))
                self._judge.hand_over()
                self._judge.open(Moment(at, event.id))
            case Laid() | Drew():
                self._moved(event)

    def _moved(self, seen: Laid | Drew) -> None:
        belief, moment = self._belief, Moment(seen.at, seen.id)
        if self._paused:
            belief.in_pause(seen)
        elif isinstance(seen, Drew):
            belief.adopt(seen, belief.explaining(seen, (), self._told.fines_known(seen.at)))
        self._judge.hand_over()
        self._judge.open(moment, stack=isinstance(seen, Laid) and seen.several)
        if isinstance(seen, Laid):
            self._wins.see(moment)
            self._enqueue(Timer(seen.at + self._windows.last_card_after, lambda: self._last_card(moment)))

    def _last_card(self, moment: Moment) -> None:
        belief = self._belief
        if player := next(iter(shares(belief.hypotheses, lambda each: each.mover(moment)))):
            sure = count_shares(belief.hypotheses, player)[1] >= self._judge.thresholds.sure
            belief.branch(lambda each: belief.calls.last_card(each, moment, player, sure))
        if [case.moment for case in self._judge.cases[-1:]] == [moment]:
            self._wins.see(moment)

    def _spoke(self, heard: Heard) -> None:
        belief, moment = self._belief, Moment(heard.at, heard.id)
        hushes = self._header.game.edition.red_alert and heard.at >= self._speech_until
        if hushes and vetoes.is_speech(self._senses, heard, belief.moved_at):
            belief.branch(lambda each: belief.calls.red_alert(each, heard))
            if any(each.note(moment) for each in belief.hypotheses):
                self._speech_until = heard.until + SAME_SPEECH
                self._judge.open(moment).deadline = self._now

    def _remind(self, player: str, since: float, at: float) -> None:
        def unpaid(each: Hypothesis) -> int:
            return debt.cards if (debt := each.debt(player)) and debt.since == since and not debt.reaches else 0

        def ring() -> None:
            cards = next(iter(shares(self._belief.hypotheses, unpaid)))
            if cards and at <= self._told.now and not self._wins.winner:
                if self._paused:
                    self._remind(player, since, at + REMIND_AFTER)
                else:
                    self._told.rule(Moment(at, None), Reminder(player, cards))

        self._enqueue(Timer(at, ring))

    def _order(self, ordered: Ordered) -> None:
        order, moment = ordered.order, Moment(ordered.at, ordered.id)
        self.obeyed[ordered.id] = False
        try:
            check_order(order, self.state.game.players)
        except IllegalActError:
            return  # a correction has changed who plays
        self._told.question_until = 0
        self._belief.interrupted |= not isinstance(order, Accuse)
        if self._wins.winner and not isinstance(order, SetHand):
            return
        self.obeyed[ordered.id] = True
        match order:
            case Accuse() if (until := self._judge.awaits(order)) is not None:
                del self.obeyed[ordered.id]
                self._enqueue(Timer(until + 0.01, lambda: self._order(ordered)))
            case Accuse():
                self._judge.accuse(moment, order)
            case Penalise():
                self._judge.penalise(moment, order)
            case _:
                if isinstance(order, Join | Leave):
                    self._judge.settle(self._now)
                    self._judge.cases.clear()
                self._belief.obey(order, ordered.at)


def _empties_a_hand(ordered: Ordered) -> bool:
    return isinstance(ordered.order, SetHand) and not ordered.order.cards


def _is_called(hypothesis: Hypothesis, moment: Moment) -> bool:
    note = hypothesis.note(moment)
    return bool(note and not note.fault and note.why.heard and any(isinstance(r, Played) for r in note.rulings))
