"""Joins what was seen, heard and ordered, in order of time, into verdicts."""

import bisect
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace

from cocotaki.referee.acts import Accuse, Join, Leave, Penalise, Say, SetHand, check_order
from cocotaki.referee.cards import LAST_CARD, TALK, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.fusion import branching
from cocotaki.referee.fusion.agreement import Agreement, agree
from cocotaki.referee.fusion.announcements import Announcements
from cocotaki.referee.fusion.blindness import Blindness
from cocotaki.referee.fusion.calls import Calls
from cocotaki.referee.fusion.debts import Debts
from cocotaki.referee.fusion.quiet import Unaccused, awaiting_accusation
from cocotaki.referee.fusion.readings import (
    COMMON,
    MARGIN,
    RARE,
    UNKNOWN,
    UNUSUAL,
    Branch,
    Miscount,
    Reading,
    after,
    distinct,
    options,
)
from cocotaki.referee.fusion.suspicions import Suspicion, Suspicions
from cocotaki.referee.fusion.timeline import POSSIBLE, Landing, NotYet, Timeline
from cocotaki.referee.fusion.unseen_moves import Pace, Pause
from cocotaki.referee.observations import Blind, Clear, Deaf, Drew, Heard, Laid, Observation, Opened, TakenBack
from cocotaki.referee.records import Announced, Clock, Evidence, Header, Ordered, Paused, Standing, Verdict
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Reminder, Ruling, Unclear, Win
from cocotaki.referee.state import State

# All in seconds.
REMIND_AFTER = 15.0
ANSWER_WITHIN = 15.0
STANDSTILL = 1.0  # after the window for "last card", before a win is asked about
RIGHT_AFTER = 1.6
SAME_SPEECH = 6.0  # under Red Alert, one sentence with pauses is one offence


@dataclass(frozen=True, slots=True)
class Timer:
    at: float
    ring: Callable[[], None]


Event = Opened | Laid | TakenBack | Drew | Blind | Heard | Ordered | Paused | Timer


class Fusion:
    def __init__(self, header: Header, pardoned: Container[int | None] = (), start: Standing | None = None) -> None:
        """`pardoned` holds the ids of the events for which people have ruled out a fine."""
        self._game, self._windows, self._pardoned_events = header.game, header.windows, pardoned
        self._event_at: dict[float, int | None] = {}
        self._readings = [Reading(State.deal(header.game, UNKNOWN))]
        self._timeline = Timeline(header)
        self._calls, self._debts = Calls(header, self._timeline), Debts()
        self._pace, self._careful = Pace(), header.careful
        self._quiet, self._unaccused = header.quiet, Unaccused()
        self._blindness = Blindness()
        self._queue: list[Event] = []
        self._awaited: NotYet | None = None  # nothing can be ruled before this, unless there is news
        self._verdicts: list[Verdict] = []
        self._announcements, self._suspicions = Announcements(), Suspicions()
        self._latest_play: dict[str, float] = {}
        self._taken_back_at = self._speech_until = 0.0
        self._paused = False
        self._win_asked: State | None = None
        self.settled = 0  # how many events have been dealt with

    @property
    def state(self) -> State:
        """The best reading. A win counts only once no reading disputes it."""
        return next((r.state for r in self._readings if not r.state.winner), self._readings[0].state)

    @property
    def standing(self) -> Standing:
        return Standing.of(self.state)

    @property
    def _players(self) -> tuple[str, ...]:
        return self.state.game.players

    @property
    def deciding(self) -> bool:
        """Whether a move has been seen that is not ruled on yet."""
        return any(isinstance(event, Laid | Drew) for event in self._queue)

    def add(self, item: Observation | Announced | Ordered | Paused) -> None:
        if isinstance(item, Clear):
            return
        self._awaited = None
        if isinstance(item, Announced):
            self._announcements.add(item)
            return
        if isinstance(item, Heard | Deaf | Blind):
            self._timeline.add(item)
        elif isinstance(item, Laid):
            faces = [face for face, _ in options(item.faces)]
            self._timeline.add(
                Landing(item.at, () if None in faces else tuple(Card.parse(str(face)) for face in faces))
            )
        if isinstance(item, Heard) and item.calls.get(LAST_CARD, 0) > 1 - POSSIBLE:
            self._enqueue(Timer(item.until, lambda: self._called_last_card(item)))
        if not isinstance(item, Deaf) and (not isinstance(item, Heard) or self._game.edition.red_alert):
            self._enqueue(item)

    def advance(self, clock: Clock) -> list[Verdict]:
        """Rule on every event whose evidence is complete."""
        self._timeline.clock = clock
        if self._awaited and (clock.seen < self._awaited.seen or clock.heard < self._awaited.heard):
            return []
        self._awaited = None
        while self._queue and not self.state.winner:
            event = self._queue[0]
            if event.at > (min(clock.seen, clock.heard) if isinstance(event, Timer) else clock.seen):
                break
            del self._queue[0]
            try:
                self._handle(event)
            except NotYet as awaited:
                self._awaited = awaited
                self._queue.insert(0, event)
                break
            self.settled += 1
            self._timeline.forget_before(event.at)
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def _enqueue(self, event: Event) -> None:
        bisect.insort(self._queue, event, key=lambda queued: queued.at)

    def _pardoned(self, at: float) -> bool:
        return self._event_at.get(at) in self._pardoned_events

    def _handle(self, event: Event) -> None:
        if not isinstance(event, Timer):
            self._event_at[event.at] = event.id
        if isinstance(event, Laid | Drew):
            event = replace(event, seats={name: odds for name, odds in event.seats.items() if name in self._players})
        match event:
            case Paused(_, paused):
                self._paused = paused
            case Ordered():
                self._order(event)
            case Opened() | Laid() if self._paused or isinstance(event, Opened):
                self._settle(event.at, [b for r in self._playing(event.at) for b in branching.opened(r, event)])
            case _ if self._paused:
                pass
            case Blind(at):
                self._readings = self._blindness.missed(event, self._playing(at))
                self._suspicions.doubtful.update(self._blindness.uncounted)
            case Laid():
                self._laid(event)
            case TakenBack(at):
                self._taken_back_at = at
                self._settle(at, [b for r in self._playing(at) for b in branching.taken_back(r)])
            case Drew():
                self._drew(event)
            case Heard():
                self._red_alert(event)
            case Timer(_, ring):
                ring()
        if isinstance(event, Opened | Laid | TakenBack | Drew):
            seats = {} if isinstance(event, Opened) else event.seats
            self._pace.note(event.at, max(seats, key=seats.__getitem__, default=None))

    def _pause(self, move: Laid | Drew) -> Pause:
        roomy = self._careful or self._pace.roomy(move.at)
        return Pause(roomy, self._calls.stray_call(self._pace.moved_at, move.at, roomy or isinstance(move, Drew)))

    def _playing(self, at: float) -> list[Reading]:
        """The readings in which somebody could still act at this time."""
        alive = [reading for reading in self._readings if not reading.state.winner]
        told = self._announcements.fines_known(at)
        return [r for r in alive if not (r.unheeded and told and not self._debts.unpaid(r.unheeded))] or alive

    def _settle(
        self, at: float, branches: Iterable[Branch], why: Evidence | None = None, asked: bool = False
    ) -> tuple[Ruling, ...]:
        """With `asked`, people want a ruling, so even a quiet referee fines."""
        branches = list(branches)
        agreement = agree(branches, self._pardoned(at))
        if agreement.fine and self._quiet and not asked:
            agreement = self._overlook(at, branches, replace(agreement, why=why or agreement.why), agreement.fine)
        self._readings = agreement.readings
        for ruling in agreement.rulings:
            if not isinstance(ruling, Win):
                self._rule(at, ruling, why or agreement.why)
        if suspected := agreement.suspected:
            self._suspicions.add(Suspicion(at, suspected.player, suspected.mistake, slight=True))
        if agreement.fine:
            self._charge(agreement.fine)
        elif self._pardoned(at) and (waived := min(branches, key=lambda branch: branch.cost).fine):
            # He may have picked the cards up before the fine was taken back.
            self._debts.charge(waived.player, waived.cards, at)
            self._suspicions.doubtful.add(waived.player)  # whoever accuses him of it is not wrong
        self._check_win(at)
        return agreement.rulings

    def _overlook(self, at: float, branches: list[Branch], fined: Agreement, fine: Fine) -> Agreement:
        passed = agree(branches, pardon=True)
        readings = awaiting_accusation(passed.readings)
        self._unaccused.note(at, fined, fine, readings)
        self._suspicions.add(Suspicion(at, fine.player, fine.mistake))
        return Agreement(readings, (*passed.rulings, Overlooked(fine.player, fine.mistake)), fined.why)

    def _rule(self, at: float, ruling: Ruling, why: Evidence | None = None) -> None:
        self._verdicts.append(Verdict(at, ruling, why or Evidence(), event=self._event_at.get(at)))
        self._suspicions.note(at, ruling, self._players)
        if isinstance(ruling, Played | Drawn):
            self._unaccused.moved(ruling.player, at)

    def _charge(self, fine: Fine) -> None:
        now = self._timeline.clock.at
        self._unaccused.forget(fine.player)
        self._announcements.expect_fine(now)
        if fine.cards + fine.parade:
            self._debts.charge(fine.player, fine.cards + fine.parade, now)
            self._enqueue(Timer(now + REMIND_AFTER, lambda: self._remind(fine.player, now)))

    def _remind(self, player: str, since: float) -> None:
        debt, at = self._debts.unpaid(player), since + REMIND_AFTER
        if debt is None or debt.since != since or at > self._timeline.clock.at or player not in self._players:
            return
        debt.reminded = True
        self._rule(at, Reminder(player, debt.cards))
        self._readings = [reading.allowing(Miscount(COMMON, player, -debt.cards)) for reading in self._readings]

    def _laid(self, seen: Laid) -> None:
        at, invited = seen.at, self._announcements.invited(seen.at)
        readings = self._blindness.before_move(self._playing(at), seen)
        branches = [b for r in readings for b in branching.laid(r, seen, self._calls, invited, self._pause(seen))]
        rulings = self._settle(at, branches)
        play = next((ruling for ruling in rulings if isinstance(ruling, Played)), None)
        if play is None:
            return
        self._announcements.played(play.player, at)
        if not any(isinstance(ruling, Doubt) for ruling in rulings) and (seen.several or play.card is None):
            self._rule(at, Doubt(Unclear.STACK if seen.several else Unclear.CARD, play.player))
        self._latest_play[play.player] = at
        self._blindness.played(play, self.state)
        if play.stays and any(reading.state.hand(play.player) == 1 for reading in self._recounted(play.player)):
            self._enqueue(Timer(at + self._windows.last_card_after, lambda: self._last_card(play.player, seen)))

    def _recounted(self, player: str) -> list[Reading]:
        return [each for reading in self._readings for each in reading.recounted(player)]

    def _called_last_card(self, heard: Heard) -> None:
        """If nobody was thought to be down to one card, whoever just played may be."""
        near = {name: at for name, at in self._latest_play.items() if heard.at - at < self._windows.last_card_after}
        counts = {name: self.state.hand(name) for name in near if name in self._players}
        if counts and 1 not in counts.values() and not self._paused:
            player = min(counts, key=lambda name: abs(heard.at - near[name]))
            self._readings = [r.allowing(Miscount(UNUSUAL, player, 1 - r.state.hand(player))) for r in self._readings]

    def _last_card(self, player: str, seen: Laid) -> None:
        at, deadline = seen.at, seen.at + self._windows.last_card_after
        if self._latest_play[player] != at or player not in self._players or self._red_alert_between(at, deadline):
            return
        said, readings = self._calls.last_card(at, player), self._recounted(player)
        if LAST_CARD in said.words:
            if not self._others_on_last_card(player, at):
                # The call is also evidence of how many cards he holds.
                self._blindness.counted(player, at)
                self._readings = distinct(r.costing(0 if r.state.hand(player) == 1 else MARGIN) for r in readings)
            return
        if self._suspicions.hangs_over(player, at):
            # The table may fine him for the card itself, and then no call is owed. Or the card was not his.
            self._readings = [reading.allowing(Miscount(UNUSUAL, player, 1)) for reading in self._readings]
            return
        forgot = Penalise(player, Mistake.NO_LAST_CARD, may_warn=True)
        # A second call may have been for a card that lies hidden under this one.
        uncounted = player in self._blindness.uncounted or seen.several or self._calls.twice(at)
        unclear = Unclear.HAND if uncounted else None if said.sure else Unclear.SOUND
        branches = [
            replace(after(r, forgot), unclear=unclear)
            if r.state.hand(player) == 1 and not r.state.winner
            else Branch(r)
            for r in readings
        ]
        self._settle(at, branches, Evidence(call=LAST_CARD, heard=said.heard))

    def _others_on_last_card(self, player: str, at: float) -> bool:
        """Whether a call of "last card" about this time is better explained by somebody else's hand."""
        window = self._windows.last_card_after
        near = [name for name in self._players if abs(self._latest_play.get(name, -window) - at) < window]
        return self.state.hand(player) != 1 and any(self.state.hand(name) == 1 for name in near)

    def _red_alert_between(self, start: float, end: float) -> bool:
        is_silent = self._game.edition.is_silent
        landings = self._timeline.cards_between(start, end)
        maybe_silent = any(not landing.cards or any(map(is_silent, landing.cards)) for landing in landings)
        return self._game.edition.red_alert and maybe_silent

    def _drew(self, seen: Drew) -> None:
        player = max(seen.seats, key=seen.seats.__getitem__, default=None)
        if player and seen.seats[player] > 1 - POSSIBLE and self._follow_table_fine(player, seen.at):
            return
        readings = self._blindness.before_move(self._playing(seen.at), seen)
        branches = [b for r in readings for b in branching.drew(r, seen, self._debts, self._pause(seen))]
        drawn = [ruling for ruling in self._settle(seen.at, branches) if isinstance(ruling, Drawn)]
        if drawn:
            self._debts.reach(drawn[0].player, drawn[0].cards, seen.at)
        elif owing := [name for name, _ in options(seen.seats) if name and self._debts.open_at(name, seen.at)]:
            self._debts.reach(max(owing, key=seen.seats.__getitem__), 1, seen.at)

    def _follow_table_fine(self, player: str, at: float) -> bool:
        """A suspect who picks up cards out of turn has been fined by the table."""
        suspicion, readings = self._suspicions.latest(player, at), self._playing(at)
        if suspicion is None or self._debts.open_at(player, at):
            return False
        when = suspicion.at
        if self._pardoned(when) or self._latest_play.get(player, when) > when:
            return False
        sent_back = suspicion.mistake.forbids_card and self._latest_play.get(player) == when < self._taken_back_at
        if not sent_back and any(r.state.is_due(player) for r in distinct(readings) if r.cost <= COMMON):
            return False
        contested = suspicion.player is None and self._another_reaches(player, at)
        self._suspicions.drop(suspicion)
        if contested:
            return False
        fined = [after(r, Penalise(player, suspicion.mistake)) for r in readings]
        self._settle(when, fined, Evidence(by_table=True), asked=True)
        self._debts.reach(player, 1, at)
        return True

    def _another_reaches(self, player: str, at: float) -> bool:
        """Whether somebody else goes to the draw pile right after him, so that either may be paying. Raises NotYet."""
        self._timeline.wait_for(seen=at + RIGHT_AFTER)
        reaches = (event for event in self._queue if isinstance(event, Drew) and event.at < at + RIGHT_AFTER)
        return any(reach.seats.get(player, 0) < POSSIBLE for reach in reaches)

    def _red_alert(self, heard: Heard) -> None:
        readings = self._playing(heard.at)
        if heard.at < self._speech_until or not all(r.state.red_alert and not r.forbidden for r in readings):
            return
        if not self._calls.is_free_speech(heard):
            return
        self._speech_until = heard.until + SAME_SPEECH
        speaker, recent = self._calls.speaker(heard), readings[0].recent
        if speaker is None and recent and heard.calls.get(LAST_CARD, 0) > 1 - POSSIBLE:
            just_played = heard.at - recent[-1].at < self._windows.last_card_after
            speaker = recent[-1].player if just_played and self.state.hand(recent[-1].player) == 1 else None
        why = Evidence(top=str(self.state.top), heard=(heard,))
        if speaker is None or speaker not in self._players:
            self._rule(heard.at, Doubt(Unclear.SPEAKER, None, Mistake.SPOKE_IN_RED_ALERT), why)
            # The table knows who spoke, and may fine him without a word to the referee.
            fined = [after(readings[0], Say(name, frozenset({TALK})), cost=RARE).reading for name in self._players]
            self._readings = distinct([*readings, *fined])
        else:
            self._settle(heard.at, [after(r, Say(speaker, frozenset({TALK}))) for r in readings], why)

    def _order(self, ordered: Ordered) -> None:
        at, order = ordered.at, ordered.order
        try:
            check_order(order, self._players)
        except IllegalActError:
            return  # a correction has changed who plays
        if isinstance(order, Accuse):
            deadline = self._latest_play.get(order.accused, -1e9) + self._windows.last_card_after
            if at < deadline and self.state.hand(order.accused) == 1:
                self._enqueue(replace(ordered, at=deadline))
                return
            if upheld := self._unaccused.uphold(order.accused, at, self._readings):
                self._suspicions.clear(order.accused)
                self._settle(upheld.at, upheld.branches, upheld.why, asked=True)
                return
            if order.accused in self._suspicions.doubtful:
                self._rule(at, Doubt(Unclear.ACCUSATION, order.accused))
                return
        readings = self._playing(at)
        if isinstance(order, Join | Leave):
            # What is remembered of the last cards names the old players.
            readings = [Reading(reading.state, reading.cost) for reading in readings]
        if isinstance(order, SetHand):
            self._blindness.counted(order.player, at)
            readings = [reading.counted(order.player) for reading in readings]
        branches = [after(reading, order) for reading in readings]
        self._settle(at, branches, Evidence(by_table=not isinstance(order, Accuse)), asked=True)

    def _check_win(self, at: float) -> None:
        winners = [reading for reading in self._readings if reading.state.winner]
        # A question that has been asked gets its time for an answer.
        asking = any(reading.state == self._win_asked for reading in winners)
        if all(r.state.winner or (r.cost >= RARE and not asking) for r in self._readings):
            self._readings = winners
            self._rule(at, Win(str(winners[0].state.winner)))
        elif winners and self._win_asked != winners[0].state:
            won = self._win_asked = winners[0].state
            # A call of "last card" or the next move would answer the question.
            asked_at = at + self._windows.last_card_after + STANDSTILL
            self._enqueue(Timer(asked_at, lambda: self._ask_win(at, won, asked_at)))

    def _ask_win(self, at: float, won: State, asked_at: float) -> None:
        if any(reading.state == won and reading.cost <= UNUSUAL for reading in self._readings):
            self._rule(at, Doubt(Unclear.WIN, won.winner))
            self._enqueue(Timer(asked_at + ANSWER_WITHIN, lambda: self._concede(at, won)))

    def _concede(self, at: float, won: State) -> None:
        """If nobody has answered or played on, the empty hand wins."""
        if any(reading.state == won for reading in self._readings):
            self._readings = [Reading(won)]
            self._check_win(at)
