"""Puts what was seen, heard and ordered in order of time, and hands each on once its evidence is complete."""

import bisect
import math
from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile

from cocotaki.referee.acts import Accuse, Join, Leave, Penalise, Protest, SetHand, check_order
from cocotaki.referee.cards import LAST_CARD
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.fusion import lessons, vetoes
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.appeals import Appeals
from cocotaki.referee.fusion.belief import Belief, standing
from cocotaki.referee.fusion.hindsight import Hindsight, HindsightJudge
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, shares
from cocotaki.referee.fusion.judge import SAID_AGAIN, Judge
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import Prior
from cocotaki.referee.fusion.senses import Unjudged, overlap
from cocotaki.referee.fusion.sounds import SHORTEST_CALL, named
from cocotaki.referee.fusion.wins import Wins
from cocotaki.referee.observations import (
    Blind,
    Clear,
    Deaf,
    DrawPile,
    Drew,
    Heard,
    Laid,
    Observation,
    Opened,
    TakenBack,
    likely,
)
from cocotaki.referee.records import Announced, Clock, Header, Ordered, Paused, Signal, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Reminder
from cocotaki.referee.state import State

# Seconds.
REMIND_AFTER = 15.0
SAME_SPEECH = 6.0  # under Red Alert, one sentence with pauses is one offence
LOOK_AGAIN = 0.15  # at a card whose call has not come


@dataclass(frozen=True, slots=True)
class LastCardDue:
    at: float
    card: Moment


@dataclass(frozen=True, slots=True)
class SoundOver:
    """No card can claim this sound any more."""

    at: float
    heard: Heard


@dataclass(frozen=True, slots=True)
class PickupDue:
    at: float
    player: str
    since: float


Timer = LastCardDue | SoundOver | PickupDue
Event = Opened | Laid | TakenBack | Drew | Blind | Ordered | Paused | Timer


class Fusion:
    prior = Prior()

    def __init__(
        self,
        header: Header,
        pardoned: Container[int | None] = (),
        start: Standing | None = None,
        knowing: TableModel | None = None,
    ) -> None:
        """`pardoned` holds the ids of the events for which people have ruled out a fine. `start` replaces the deal.

        `knowing` what an earlier pass learnt of the table, it judges a recording in hindsight.
        """
        self._header, self._windows, self._told = header, header.windows, Announcements()
        self.model = (
            Hindsight(knowing, header.heard_well) if knowing else TableModel(self.prior.rates, header.heard_well)
        )
        self._belief = Belief(header, self.model, self._told, pardoned, start)
        judge = HindsightJudge if knowing else Judge
        self._judge = judge(header, self._belief, self._told, pardoned, self.prior.thresholds)
        self._appeals = Appeals(self._belief, self._judge, self._told, pardoned)
        self._wins = Wins(self._belief, self._judge, self._told, header.windows.last_card_after)
        self._senses, self._is_live = self._belief.senses, knowing is None
        self._queue: list[Event] = []
        self._accusations: list[Ordered] = []  # that wait for a ruling
        self._shown: list[Hypothesis] | None = None  # with the moves that were told before their evidence was complete
        self._now = self._seen_until = self._speech_until = 0.0
        self._review_at = self._look_at = math.inf
        self._paused = False
        self.settled = 0  # how many steps have been taken; a tick that adds none has changed nothing
        self._standing: tuple[int, Standing] | None = None
        self.obeyed: dict[int | None, bool] = {}  # by the id of each order that has had its turn

    @property
    def state(self) -> State:
        """The likeliest. Until a win is declared, its player keeps a card."""
        hypotheses, winner = self._shown or self._belief.hypotheses, self._wins.winner
        declared = (each for each in hypotheses if winner and each.state.winner == winner)
        return next(declared, hypotheses[0].unwon({1: 1})).state

    @property
    def standing(self) -> Standing:
        if self._standing is None or self._standing[0] != self.settled:
            hypotheses = self._shown or self._belief.hypotheses
            self._standing = self.settled, standing(hypotheses, self.state, self._judge.thresholds.report)
        return self._standing[1]

    @property
    def deciding(self) -> bool:
        """Whether a move has been seen that is not ruled on yet, so that the referee should listen and not talk."""
        waiting = (Moment(event.at, event.id) for event in self._queue if isinstance(event, Laid | Drew))
        untold = any(case.told is None or case.cued_at is not None for case in self._judge.cases)
        return not self._wins.winner and (
            untold or not all(map(self._judge.is_told, waiting)) or self._awaits_last_card()
        )

    def add(self, item: Observation | Announced | Ordered | Paused) -> None:
        if isinstance(item, Announced) and self._is_live:
            self._told.announced(item)
            if item.teaches:
                self._senses.unjudged.append(Unjudged(item.at, item.until + SAID_AGAIN, item.teaches))
        if isinstance(item, Heard | Deaf | Blind | Clear | DrawPile):
            self._senses.add(item)
        if isinstance(item, Heard):
            # Also without Red Alert, since old sounds are forgotten only as events pass.
            self._enqueue(SoundOver(item.until + self._windows.call_before, item))
        if isinstance(item, Paused):
            self._senses.pause(item.at, item.paused)
        if isinstance(item, Opened | Laid | TakenBack | Drew | Blind | Ordered | Paused):
            self._enqueue(item)
        if isinstance(item, Laid | TakenBack):
            self._told.touched_at = max(self._told.touched_at, item.at)
        if isinstance(item, Laid):
            self._told.latest_card = Moment(item.at, item.id)
        if isinstance(item, Heard | Laid | Drew):
            self._look_at = -math.inf

    def deny(self, seen: Laid) -> None:
        """People say that this card was never laid, so its call is no sign of a winning card that went unseen."""
        self._belief.vouch(seen.at + self._windows.call_after)

    def advance(self, clock: Clock) -> list[Verdict | Withdrawn | Signal]:
        """Rule on every event whose evidence is complete, and take a look at the moves that wait for theirs."""
        self._told.now, self._seen_until, self._senses.heard_until = clock.at, clock.seen, clock.heard
        while True:
            event = self._queue[0] if self._queue and self._queue[0].at <= self._review_at else None
            if self._is_complete(event, clock):
                self._take(event)
            elif self._is_live and clock.heard >= self._look_at and (forbidden := self._look_ahead(clock)):
                self._senses.unjudged.append(Unjudged(forbidden.at - SHORTEST_CALL, self._window_ends(forbidden)))
                self._take(forbidden)
            else:
                break
        news, self._told.news = self._told.news, []
        return news

    def _awaits_last_card(self) -> bool:
        likeliest = (self._shown or self._belief.hypotheses)[0]
        latest = {laid.player: laid.moment.at for laid in likeliest.pile if likeliest.state.hand(laid.player) == 1}
        for player, at in latest.items():
            window = self._senses.window(at, player, LAST_CARD)
            called = any(named(heard, LAST_CARD) > 0.5 for heard in self._senses.within(window._replace(at=at)))
            if not called and self._senses.heard_until < window.until:
                return True
        return False

    def _enqueue(self, event: Event) -> None:
        bisect.insort(self._queue, event, key=lambda queued: queued.at)

    def _is_complete(self, event: Event | None, clock: Clock) -> bool:
        """Without an event, whether it is time for a review."""
        if (at := event.at if event else self._review_at) > clock.seen:
            return False
        in_step = clock.in_step is None or at < clock.in_step
        if isinstance(event, Laid) and not self._paused:
            return clock.heard >= self._window_ends(event) and in_step
        return (at <= clock.heard and in_step) or not isinstance(event, Timer)

    def _window_ends(self, seen: Laid) -> float:
        return self._senses.window(seen.at, likely(seen.seats) or "").until

    def _take(self, event: Event | None) -> None:
        self._now = max(self._now, event.at if event else self._review_at)
        if event:
            self._queue.remove(event)
            self._handle(event)
        self._review(event)
        self._shown, self._look_at = None, -math.inf
        self.settled += 1

    def _look_ahead(self, clock: Clock) -> Laid | None:
        """Returns the next event if it is a card that is so plainly forbidden that it need not wait for its calls."""
        events = (event for event in self._queue if not isinstance(event, Timer))
        moves = takewhile(lambda event: isinstance(event, Laid | Drew), events)
        sights = [move for move in moves if isinstance(move, Laid | Drew)]
        self._look_at = math.inf
        if not sights or self._paused or self._wins.winner:
            return None
        self.settled += 1
        accounts, in_turn = self._belief.ahead(sights, clock.seen), True
        for seen, hypotheses in zip(sights, accounts, strict=True):
            moment = Moment(seen.at, seen.id)
            if in_turn := self._judge.foresee(moment, seen, hypotheses, in_turn):
                self._shown = hypotheses
            if self._judge.may_cue(moment, hypotheses) or seen.at > clock.seen:
                self._look_at = clock.heard + LOOK_AGAIN
        first = sights[0]
        is_next = isinstance(first, Laid) and first is self._queue[0] and first.at <= min(self._review_at, clock.seen)
        plain = is_next and self._judge.is_plainly_forbidden(Moment(first.at, first.id), accounts[0])
        return first if plain and isinstance(first, Laid) else None

    def _review(self, event: Event | None) -> None:
        order = Moment(event.at, event.id) if isinstance(event, Ordered) and _empties_a_hand(event) else None
        again = math.inf if self._wins.winner else self._judge.review(self._now)
        waiting, self._accusations = self._accusations, []
        for accusation in waiting:
            self._order(accusation)
        self._review_at = max(min(again, self._wins.review(self._now, order)), self._now + 0.001)
        if event:
            self._judge.forget(self._now)
        while self._told.new_fines:
            self._enqueue(PickupDue(self._told.now + REMIND_AFTER, self._told.new_fines.pop().player, self._told.now))

    def _handle(self, event: Event) -> None:
        match event:
            case LastCardDue(_, card):
                self._last_card(card)
            case SoundOver(_, heard):
                self._belief.await_no_card(heard)
                self._spoke(heard)
            case PickupDue():
                self._remind(event)
            case Paused(_, paused):
                self._paused = paused
                self._belief.interrupt()
                self._judge.give_up_looking(self._now)
            case Ordered():
                self._order(event)
            case Opened():
                self._belief.open(event, is_first=not self._judge.cases)
            case Blind(_, until) if not self._paused:
                self._told.suspect(None, until)
                self._belief.miss(event)
            case TakenBack(at):
                self._belief.take_back(event)
                self._judge.hand_over()
                self._judge.open(Moment(at, event.id))
            case Laid() | Drew():
                self._moved(event)

    def _moved(self, seen: Laid | Drew) -> None:
        moment = Moment(seen.at, seen.id)
        if isinstance(seen, Laid):
            self._wins.expect()
        else:
            self._judge.stop_waiting(likely(seen.seats), self._now)
        if self._paused:
            self._belief.in_pause(seen)
        else:
            later = (event.at for event in self._queue if isinstance(event, Laid))
            self._belief.see(seen, min(self._seen_until, next(later, math.inf)))
        self._judge.hand_over()
        self._judge.open(moment, seen)
        if isinstance(seen, Laid):
            self._wins.see(moment)
            self._enqueue(LastCardDue(seen.at + self._windows.last_card_after, moment))
            if soft := lessons.of_voice(self.model, self._senses, moment, self._belief.hypotheses):
                self._judge.urge(soft, moment, self._told.now)

    def _last_card(self, moment: Moment) -> None:
        if player := next(iter(shares(self._belief.hypotheses, lambda each: each.mover(moment)))):
            self._belief.last_card(moment, player, self._judge.thresholds)
        if [case.moment for case in self._judge.cases[-1:]] == [moment]:
            self._wins.see(moment)

    def _spoke(self, heard: Heard) -> None:
        belief, moment = self._belief, Moment(heard.at, heard.id)
        hushes = self._header.game.edition.red_alert and heard.at >= self._speech_until
        if hushes and vetoes.is_speech(self._senses, heard, belief.moved_at):
            belief.red_alert(heard)
            if any(each.note(moment) for each in belief.hypotheses):
                self._speech_until = heard.until + SAME_SPEECH
                self._judge.open_speech(moment, self._now)

    def _remind(self, due: PickupDue) -> None:
        def unpaid(each: Hypothesis) -> int:
            return debt.cards if (debt := each.debt(due.player)) and debt.since == due.since and not debt.reaches else 0

        cards = next(iter(shares(self._belief.hypotheses, unpaid)))
        could_be_seen = not overlap(self._senses.no_draw_pile, due.since, due.at)
        if cards and could_be_seen and due.at <= self._told.now and not self._wins.winner:
            if self._paused:
                self._enqueue(PickupDue(due.at + REMIND_AFTER, due.player, due.since))
            else:
                self._told.rule(Moment(due.at, None), Reminder(due.player, cards))
                self._belief.remind(due.player)

    def _order(self, ordered: Ordered) -> None:
        order, moment = ordered.order, Moment(ordered.at, ordered.id)
        self.obeyed[ordered.id] = False
        try:
            check_order(order, self.state.game.players)
        except IllegalActError:
            return  # a correction has changed who plays
        self._told.question_until = 0
        if not isinstance(order, Accuse | Protest):
            self._belief.interrupt()
        if self._wins.winner and not isinstance(order, SetHand):
            return
        self.obeyed[ordered.id] = True
        match order:
            case Accuse() | Protest() if self._appeals.must_wait(order):
                del self.obeyed[ordered.id]
                self._accusations.append(ordered)
            case Accuse() | Protest():
                self._appeals.accuse(moment, order)
            case Penalise():
                self._appeals.penalise(moment, order)
            case _:
                if isinstance(order, Join | Leave):
                    self._judge.settle(self._now)
                    self._judge.cases.clear()
                self._belief.obey(order, ordered.at)


def _empties_a_hand(ordered: Ordered) -> bool:
    return isinstance(ordered.order, SetHand) and not ordered.order.cards
