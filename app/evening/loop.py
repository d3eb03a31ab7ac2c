"""The one loop that runs an evening: it turns what a source brings into events, and carries out the effects."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.dialogue.lines import Explained
from cocotaki.app.evening import phases
from cocotaki.app.evening.events import (
    Ask,
    Close,
    Count,
    CutOff,
    Effect,
    Event,
    Fault,
    GoOn,
    Hold,
    Log,
    Pause,
    Play,
    Podium,
    Refuse,
    Say,
    Start,
    Tick,
)
from cocotaki.app.evening.game import OpenGame, Plan, nothing
from cocotaki.app.evening.resuming import resumed_setup
from cocotaki.app.evening.score import Score
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Paused
from cocotaki.referee.wording.messages import Refusal

# So many faults in so many seconds will not go away, and the game is left to be resumed by hand.
MOST_FAULTS, WITHIN = 3, 60.0


class Loop:
    """It belongs to one thread. Call `play`, and then `step` until no game is open. People act between steps."""

    def __init__(self, score: Score | None = None, podium: Callable[[Score], None] = nothing) -> None:
        """`podium` gets the score of an evening that ends, if a game has been played."""
        self.evening = phases.Evening()
        self.game: OpenGame | None = None
        self.score, self._podium = score or Score(), podium
        self._heard_well: tuple[str, ...] = ()  # in the evening's latest game
        self._explained: Explained = frozenset()
        self._faults: deque[float] = deque(maxlen=MOST_FAULTS)

    def play(self, plan: Plan, resumes: str | None = None) -> None:
        self._apply(Play(plan.terms, resumes), plan)
        self._settle()

    def step(self) -> None:
        """Judge all new sound and the newest picture. The evening sees each ruling before it is announced."""
        if (game := self.game) is None:
            return
        if (beat := game.plan.source.read()) is None:
            game.table.finish(game.now)  # the last cards of a film are often thrown in
            self.tell(CutOff())
            return
        for stage in (lambda: game.perceive(beat, self.evening), game.rule, game.converse):
            if self.game is game:
                stage()
                self._settle()

    def run(self) -> None:
        """To the end, where nobody is there to act. A fault closes the game as a crash would."""
        try:
            while self.game:
                self.step()
        except BaseException:
            self.recover(lasting=True)
            raise

    def tell(self, event: Event) -> None:
        self._settle()
        self._apply(event)
        self._settle()

    def running(self) -> OpenGame:
        if self.game is None:
            raise Refusal("error.no-game")
        return self.game

    def correct(self, correction: Correction) -> Future[str | None]:
        """The result says what it did, once it has taken effect."""
        game = self.running()
        done = game.decide(*correction.inputs(game.table, game.now))
        replay = None if correction.event is None else Hold.REPLAY
        if correction.kind == "pause":
            self.tell(Pause(replay or Hold.TAP, game.now))
        elif correction.kind == "go":
            self.tell(GoOn(replay))
        self._settle()
        return done

    def answer(self, yes: bool, question: str) -> None:
        """To a question that was asked aloud. A late tap must not answer the next one."""
        if question == (game := self.running()).asking:
            game.answer(yes)
            self._settle()

    def recover(self, lasting: bool = False) -> bool:
        """Call it after an unforeseen fault. Returns whether a game goes on."""
        if game := self.game:
            self._faults.append(now := time.monotonic())
            lasting |= len(self._faults) == MOST_FAULTS and now - self._faults[0] <= WITHIN
            self._apply(Fault(game.table.session, not game.table.unsaved, lasting))
            self._settle()
        return self.game is not None

    def _settle(self) -> None:
        """Until the open game has no more news, and the evening knows what time it is."""
        while game := self.game:
            self._apply(Tick(game.now))
            for event in game.news() if self.game is game else ():
                self._apply(event)
                if self.game is not game:
                    break
            if self.game is game:
                game.speak_up()
                return

    def _apply(self, event: Event, plan: Plan | None = None) -> None:
        previous = self.game
        plan = plan or (previous.plan if previous else None)
        self.evening, effects = phases.step(self.evening, event)
        try:
            for effect in effects:
                self._perform(effect, plan, previous)
        finally:
            if self.game is None and self.evening.is_open:  # it could not be started
                self.evening = phases.step(self.evening, CutOff())[0]

    def _perform(self, effect: Effect, plan: Plan | None, previous: OpenGame | None) -> None:
        match effect, self.game:
            case Refuse(key), _:
                raise Refusal(key)
            case Start(), None if plan:
                self._start(plan, effect, previous)
            case Podium(), None:
                if self.score.games:
                    self._podium(self.score)
                self.score.end()
                self._heard_well = ()
            case Close(how), OpenGame() as game:
                self.game = None
                game.close(how)
                self._heard_well, self._explained = game.table.referee.heard_well, game.table.announcer.manner.explained
                if game.plan.terms.scored and how != "replaced":
                    self.score.note(game.table)
                if how in ("ended", "cut off"):
                    game.plan.closed(game)
            case Log(item), OpenGame() as game:
                if not isinstance(item, Paused) or item.paused != game.table.paused:
                    game.table.take_own(item)
            case Say(key), OpenGame() as game:
                game.say(game.table.messages.text(key))
            case Ask(query), OpenGame() as game:
                game.ask(query)
            case Count(), OpenGame() as game:
                self.score.note(game.table)
                if (wins := self.score.wins.get(game.table.referee.standing.winner or "", 0)) > 1:
                    game.say(game.table.messages.text("evening.nth-win", wins=game.table.messages.number(wins)))
            case _:
                raise AssertionError(f"{effect} cannot be done {'with' if self.game else 'without'} an open game")

    def _start(self, plan: Plan, start: Start, previous: OpenGame | None) -> None:
        if start.resumes:
            setup = resumed_setup(start.resumes)
        elif start.replaces and previous:
            setup = replace(previous.setup, resumes=None, begins_at=plan.source.position - previous.zero)
        else:
            setup = self.score.seat(plan.setup()) if plan.terms.scored else plan.setup()
            setup = replace(setup, header=replace(setup.header, heard_well=setup.header.heard_well or self._heard_well))
            setup = replace(setup, explained=self._explained if self.score.games else frozenset())
        if previous and not start.resumes and setup.seats == previous.setup.seats:  # they may have moved in that game
            seated, known = previous.table.seats, setup.seats_known or previous.table.has_seats
            setup = replace(setup, seats=seated.seats, helpers=seated.helpers, seats_known=known)
        self.game = game = OpenGame(plan, replace(setup, begins_at=setup.begins_at + start.unseen))
        if previous and setup.seats == previous.table.seats.seats:
            game.table.watcher.go_on_from(previous.table.watcher)
        plan.begun(game)
        if start.opening:
            # If the watcher finds another card on top, the referee then knows that it has missed a move.
            game.table.take(Opened(round(game.table.began - start.unseen, 2), {start.opening: 1.0}))
        if start.unseen:
            game.table.miss(game.table.began - start.unseen, game.table.began)
        if game.table.paused:
            self._apply(Pause(Hold.RESTART, game.now))
