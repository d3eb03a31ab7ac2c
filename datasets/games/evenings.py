"""A simulated family that plays game after game, and calls the referee by word of mouth."""

import math
from typing import cast

from cocotaki.datasets.games.family import FINES, REACH, STARTS, TURNS, Family, Steps
from cocotaki.datasets.games.habits import Habits
from cocotaki.datasets.games.players import FreePlayers
from cocotaki.datasets.games.understanding import Blanks
from cocotaki.referee.cards import HELP, REFEREE, WAIT, WHOSE_TURN

EVENING = Habits(slip=0.06, fast=1, fan=0.3, chatter=0.2, haste=0.25, protest=0.04, wait=0.04)
MOST_TURNS = 150
# Seconds.
PATIENCE, LONG_PATIENCE = 25.0, 120.0  # for a game to be started or its win told, and for the evening to be ended
SHUFFLING, DEALING = 6.0, 4.0
RULINGS = (*FINES, "spoken.innocent", "question.accusation", "heeded.well-spotted", "signal.top-card")


class EveningFamily(Family):
    played_until = math.inf
    winners: tuple[str | None, ...] = ()
    _awaited: tuple[str, tuple[str, ...]] | None = None  # what to count, once one of these sentences comes
    _throwing_in = _asked_to_wait = False

    def play_games(self, games: int) -> Steps:
        """It ends early if the referee does not start a game, since nobody taps."""
        self._playing = False
        for number in range(games):
            if number:
                yield from self._deal_again()
            until = self._now + PATIENCE
            while not self._playing:
                if self._now > until:
                    return
                yield from self._listen(self._now + 0.5)
            self._win_told = False
            yield from self.play(MOST_TURNS)
            self._memory.last_winner = self.players.state.winner
            self.winners += (self.players.state.winner,)
        yield from self.await_win(PATIENCE)
        self.played_until = self._now

    def linger(self) -> Steps:
        """Until they are asked whether they want one more game."""
        until = self._now + LONG_PATIENCE
        while not self.counts["evening.one-more"] and self._now < until:
            yield from self._listen(self._now + 1)

    def _after_turn(self) -> Steps:
        if self.players.state.winner or not self.players.latest:
            return
        if self._happens(self.habits.protest):
            yield from self._protest(self.players.latest.player)
        elif self._happens(self.habits.wait):
            yield from self._break()
        elif self._happens(self.habits.request) and not self.players.state.red_alert:
            yield from self._call_out(
                "requests", self.players.state.next, str(self._rng.choice([WHOSE_TURN, HELP])), TURNS
            )

    def _protest(self, accused: str) -> Steps:
        caller = str(self._rng.choice([player for player in self.players.deal.game.players if player != accused]))
        yield from self._call_out("protests", caller, REFEREE, RULINGS)

    def _call_out(self, kind: str, player: str, word: str, answers: tuple[str, ...]) -> Steps:
        self.counts[kind] += 1
        self._awaited, at = (f"{kind} answered", answers), max(self._now, self._moved_at)
        yield from self._listen(self._mouths.say(player, word, at + 1, after=0.6).until + 3)
        self._awaited = None

    def _heed(self, text: str, began: float) -> Steps:
        if self._awaited and self._understood.find(text, *self._awaited[1]):
            self.counts[self._awaited[0]] += 1
            self._awaited = None
        yield from super()._heed(text, began)

    def _break(self) -> Steps:
        self.counts["waits"] += 1
        self._asked_to_wait, at = True, max(self._now, self._moved_at) + 1
        yield from self._listen(self._mouths.say(self._spokesman(), WAIT, at, after=0.6).until + 2.5)
        self._reach("fidget", self._spokesman(), how="tidy")
        yield from self._listen(self._now + 3)
        self._asked_to_wait = False
        yield from self._go_on()

    def _deal_again(self) -> Steps:
        """The losers throw their hands on the pile first, as children do: all at once, or card by card."""
        players, dealer = cast(FreePlayers, self.players), self.players.deal.game.players[0]
        self._playing, self._throwing_in = False, True
        players.pile.clear()
        for player in players.deal.game.players:
            faces = [str(card) for card in players.hand(player)[:3]]
            for thrown in filter(None, [faces] if self._happens(0.5) else [[face] for face in faces]):
                self._reach("lay", player, *thrown)
                self._memory.stack = len(thrown)
                yield from self._listen(self._moved_at + 1.6 - REACH)
        self._reach("gather", dealer)
        yield from self._listen(self._now + SHUFFLING)
        self.players, self._payer = players.dealt_again(), None
        self._unpaid.clear()
        self._reach("deal", dealer, str(self.players.deal.top))
        self._moved_at += DEALING
        yield from self._until(self._moved_at)

    def _be_fined(self, player: str, text: str) -> None:
        if self._throwing_in:
            self.counts["fines for thrown cards"] += 1
        else:
            super()._be_fined(player, text)

    def _be_named(self, turn: Blanks, began: float) -> None:
        if turn["key"] in STARTS:
            self._playing, self._throwing_in = True, False
        super()._be_named(turn, began)

    def _be_paused(self) -> Steps:
        if self._asked_to_wait:
            self.counts["waits heeded"] += 1
        else:
            yield from super()._be_paused()
