"""The table of phases, and evenings in which anything happens in any order."""

import os
import tempfile
from contextlib import suppress
from typing import get_args
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from observed import drew, heard, laid
from talk import EVENING, FILM, ONE_GAME, PLAYERS, Talk

from cocotaki.app.evening import events as e
from cocotaki.app.evening.phases import Evening, Phase, step
from cocotaki.app.evening.resuming import unfinished_session
from cocotaki.app.evening.score import Score
from cocotaki.app.storage import home
from cocotaki.common import locks
from cocotaki.referee.acts import SetHand
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Blind, Laid, Opened
from cocotaki.referee.records import Ordered, Standing
from cocotaki.referee.rulings import Win
from cocotaki.referee.session import Session, is_running

STOPPED, PLAYING, PAUSED, WON, WAITING, PODIUM = Phase
HANDS, ONE_MORE = {"Ann": 5, "Ben": 5}, e.Query("evening.one-more")
NO_WINNER, ANN_WINS = Standing(HANDS, "blue cow", "Ann"), Standing(HANDS, "blue cow", None, "Ann")
EVENINGS = [
    Evening(STOPPED),
    Evening(PLAYING, standing=NO_WINNER, played=True),
    Evening(PAUSED, standing=NO_WINNER, played=True, holds=frozenset({e.Hold.TAP})),
    Evening(WON, standing=ANN_WINS, played=True),
    Evening(WAITING, standing=ANN_WINS, played=True, asking=ONE_MORE),
    Evening(PODIUM),
]
# fmt: off
LEADS_TO = [
    #                                   STOPPED  PLAYING  PAUSED   WON      WAITING  PODIUM
    (e.Play(EVENING),                   PLAYING, PLAYING, PAUSED,  PLAYING, PLAYING, PLAYING),
    (e.Ruled((), ANN_WINS, True),       STOPPED, WON,     WON,     WON,     WAITING, PODIUM),
    (e.Ruled((), NO_WINNER, True),      STOPPED, PLAYING, PAUSED,  PLAYING, PLAYING, PODIUM),
    (e.Gathered(0),                     STOPPED, PAUSED,  PAUSED,  WAITING, WAITING, PODIUM),
    (e.Dealt("red cat", same=False),    STOPPED, PLAYING, PAUSED,  PLAYING, PLAYING, PODIUM),
    (e.Dealt("blue cow", same=True),    STOPPED, PLAYING, PAUSED,  WON,     WAITING, PODIUM),
    (e.Pause(e.Hold.WAIT, 0),           STOPPED, PAUSED,  PAUSED,  WON,     WAITING, PODIUM),
    (e.GoOn(),                          STOPPED, PLAYING, PLAYING, WON,     WAITING, PODIUM),
    (e.Answer(ONE_MORE, False),         STOPPED, PLAYING, PAUSED,  WON,     PODIUM,  PODIUM),
    (e.Lost(frozenset({"camera"})),     STOPPED, PLAYING, PAUSED,  WON,     WAITING, PODIUM),
    (e.Tick(1000),                      STOPPED, PLAYING, PAUSED,  WAITING, PODIUM,  PODIUM),
    (e.EndGame(),                       STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, PODIUM),
    (e.EndEvening(),                    PODIUM,  PLAYING, PAUSED,  PODIUM,  PODIUM,  PODIUM),
    (e.CutOff(),                        STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, PODIUM),
    (e.Fault("game", True, False),      STOPPED, PLAYING, PLAYING, STOPPED, STOPPED, PODIUM),
    (e.Fault("game", True, True),       STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, PODIUM),
    (e.Fault("game", False, False),     STOPPED, PAUSED,  PAUSED,  STOPPED, STOPPED, PODIUM),
]
# fmt: on


@pytest.mark.parametrize("row", LEADS_TO, ids=lambda row: type(row[0]).__name__)
def test_where_each_event_leads_from_each_phase(row):
    event, *phases = row
    for before, phase in zip(EVENINGS, phases, strict=True):
        after, effects = step(before, event)
        opened = sum(isinstance(each, e.Start) - isinstance(each, e.Close) for each in effects)
        assert (after.phase, after.is_open - before.is_open) == (phase, opened), before.phase


def test_the_table_leaves_no_event_out():
    assert {type(row[0]) for row in LEADS_TO} == set(get_args(e.Event))


PLAYER = st.sampled_from(PLAYERS)
FACES = st.sampled_from(["blue cow", "red cow", "green cat", "yellow sheep"])
is_open = precondition(lambda self: self.talk.loop.game)
WINS = []


class AnyEvening(RuleBasedStateMachine):
    @initialize(hand=st.sampled_from([1, 2, 3]), terms=st.sampled_from([EVENING, EVENING, FILM, ONE_GAME]))
    def deal(self, hand, terms):
        self.home = tempfile.TemporaryDirectory()
        self.environment = patch.dict(os.environ, COCOTAKI_HOME=self.home.name)
        self.environment.start()
        self.talk = Talk(hand=hand, terms=terms)

    def watch(self, *inputs, wait=3):
        """As the lookout does, it shows the referee nothing while a deal is awaited."""
        self.talk.give(*(inputs if self.talk.phase != WAITING else ()), wait=wait)

    @is_open
    @rule(turns=st.integers(1, 3))
    def play_well(self, turns):
        for _ in range(turns if self.talk.loop.evening.in_play else 0):
            standing, at = self.talk.table.referee.standing, self.talk.now + 1
            if player := standing.next:
                card = standing.top if standing.top not in (None, "green cat") else "blue cat"
                call, is_last = rulebook().call_for(Card.parse(card)), standing.hands[player] == 2
                calls = [heard(at, call)] * bool(call) + [heard(at + 1, "last card")] * is_last
                self.watch(laid(at, player, card), *calls)

    @is_open
    @rule(cards=st.lists(st.tuples(PLAYER, FACES), min_size=1, max_size=3))
    def throw_cards(self, cards):
        self.watch(*(laid(self.talk.now + 1 + 2 * n, *card) for n, card in enumerate(cards)))

    @is_open
    @rule(player=PLAYER)
    def draw(self, player):
        self.watch(drew(self.talk.now + 1, player))

    @is_open
    @rule(word=st.sampled_from(["yes", "no", "no", "wait", "go on", "referee"]))
    def speak(self, word):
        self.talk.say(word)

    @is_open
    @rule(kind=st.sampled_from(["pause", "go", "undo", "redo", "count"]), player=PLAYER, count=st.integers(0, 2))
    def tap(self, kind, player, count):
        with suppress(InputError):
            assert self.talk.correct(kind, player=player, count=count, wait=10).done.done()

    @is_open
    @rule(device=st.sampled_from(["camera", "microphone"]))
    def lose(self, device):
        self.talk.source.lost, since = frozenset({device}), self.talk.now
        self.talk.give(wait=10)
        self.talk.source.lost = frozenset()
        self.watch(*[Blind(since, self.talk.now)] * (device == "camera"), wait=1)

    @is_open
    @rule(seconds=st.sampled_from([5, 30, 30, 310]))
    def rest(self, seconds):
        winner = self.talk.give(wait=20).winner  # a sure win may still be on its way
        assert self.talk.give(wait=seconds).winner == winner

    @is_open
    @rule(opening=st.none() | FACES)
    def gather(self, opening):
        self.talk.tell(e.Gathered(self.talk.now)).give(wait=2)
        if opening and self.talk.loop.game:
            self.talk.tell(e.Dealt(opening, opening == self.talk.table.referee.standing.top)).give(wait=1)

    @is_open
    @rule(how=st.sampled_from(["new game", "end the evening", "fault", "restart"]))
    def break_off(self, how):
        loop = self.talk.loop
        if how == "fault":
            loop.recover()
        elif how == "restart":
            loop.tell(e.CutOff())
            self.talk.loop = type(loop)(Score.recall())
        else:
            with suppress(InputError):
                loop.tell(e.EndGame() if how == "new game" else e.EndEvening())

    @rule(resumes=st.booleans())
    def press_play(self, resumes):
        talk = self.talk
        was_in_play, name = talk.loop.evening.in_play, unfinished_session() if resumes else None
        try:
            talk.loop.play(talk.plan, name)
        except InputError:
            assert was_in_play
        else:
            talk.give(Opened(talk.now, {"blue cow": 1}))

    @invariant()
    def one_game_is_open_at_most_and_its_phase_is_true(self):
        evening, game = self.talk.loop.evening, self.talk.loop.game
        running = [path.stem for path in self.sessions() if is_running(path)]
        assert running == ([game.table.session] if evening.is_open else [])
        if game:
            assert game.table.paused == bool(evening.holds)
            assert game.table.referee.standing.winner == evening.standing.winner
            assert (evening.phase == WON) <= bool(evening.standing.winner) <= (not evening.in_play)
            assert not evening.in_play or (evening.phase == PAUSED) == bool(evening.holds)
            assert bool(evening.asking) <= bool(game.asking)

    @invariant()
    def every_win_has_its_evidence(self):
        for path in self.sessions()[-2:]:
            session = Session.read(path)
            for win in (each for each in session.outcome.verdicts if isinstance(each.ruling, Win)):
                player = win.ruling.player
                cause = next(record for record in session.records if getattr(record, "id", None) == win.event)
                WINS.append(type(cause))
                if isinstance(cause, Ordered):
                    assert cause.order == SetHand(player, 0)
                    continue
                before = session.records[: session.records.index(cause)]
                shown = [record for record in before if isinstance(record, Standing)][-1]
                assert isinstance(cause, Laid) and cause.seats == {player: 1}
                was_corrected = any(record.kind == "amended" for record in session.records)
                # A "1?" can also mean that his previous card may have been the last already.
                has_laid = any(isinstance(record, Laid) and record.seats == cause.seats for record in before)
                assert player not in shown.unsure_hands or (has_laid and shown.hands[player] == 1) or was_corrected

    def sessions(self):
        logs = (home.sessions_folder() / f"{game.table.session}.jsonl" for game in self.talk.games)
        return [path for path in dict.fromkeys(logs) if path.exists()]

    def teardown(self):
        """Whatever has happened, Go on or Play leads to a game in which a card is ruled on."""
        if not hasattr(self, "talk"):
            return
        try:
            talk = self.talk
            if not talk.tell(e.GoOn()).give(wait=20).loop.evening.in_play:
                talk.loop.play(talk.plan)
            talk.tell(e.GoOn()).give(Opened(talk.now, {"red dog": 1}))
            player = talk.table.referee.standing.next
            talk.correct("count", player=player, count=5).correct("turn", player=player)
            talk.give(laid(talk.now + 1, player, "red cat"), wait=10)
            assert (talk.phase, talk.table.referee.standing.top) == (PLAYING, "red cat")
            talk.tell(e.CutOff())
        finally:
            self.environment.stop()
            self.home.cleanup()


def test_no_order_of_events_invents_a_winner_opens_two_games_or_leaves_no_way_on(monkeypatch):
    take = locks.take
    monkeypatch.setattr(locks, "take", lambda path, patience=0: take(path, 0))  # no other copy holds one for a moment
    examples = int(os.environ.get("EVENINGS", 80))
    run_state_machine_as_test(AnyEvening, settings=settings(max_examples=examples, stateful_step_count=16))
    assert set(WINS) == {Laid, Ordered}
