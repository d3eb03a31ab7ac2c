"""An evening of games: the score, who starts, and what happens between two games."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from cocotaki.app.dialogue.announcer import Line
from cocotaki.app.dialogue.conversation import Conversation
from cocotaki.app.evening.dealing import Deal, FreshDeal
from cocotaki.app.evening.giving_up import GivingUp
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import home, tonight
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Ended, Outcome, Paused, Record
from cocotaki.referee.rulings import Played
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, Sentence, in_english
from cocotaki.vision.deck import Deck

# Seconds after a win with no new deal: until the referee asks, and until the evening ends by itself.
ASK_AFTER, WIN_STAYS = 90.0, 300.0

# Seconds without a discard pile, after which a win stands. Nobody can have begun to deal by then.
CLEARED_AFTER = 2.0
# Seconds. A game after a longer break than this belongs to another evening.
LONGEST_BREAK = 2 * 3600

Sequel = Literal["game", "podium"]


class Evening:
    """Which sessions belong to it is kept on the disk until it ends, so that a restart does not lose the score."""

    def __init__(self, rotates: bool = False) -> None:
        self.rotates = rotates  # the players take turns to start
        self.opening: str | None = None  # of a deal that has been seen, until its game begins
        self._games: dict[str, Outcome] = {}  # by session
        self._starter: str | None = None
        self._noted_at = time.time()

    def recall(self) -> None:
        """Go on with the evening that a restart has cut off, if any. Its games count as their logs now tell them."""
        for name in tonight.load(time.time() - LONGEST_BREAK):
            with suppress(InputError):  # deleted meanwhile, or damaged
                session = Session.read(home.session_path(name))
                self._games[name], self._starter = session.outcome, session.header.game.players[0]

    def admit(self, players: Sequence[str]) -> None:
        """These are about to play. After a long break, or with nobody left who has played, it is another evening."""
        if time.time() > self._noted_at + LONGEST_BREAK or self.score.keys().isdisjoint(players):
            self.end()

    def end(self) -> None:
        """The next game starts a new score."""
        self._games, self._starter, self._noted_at = {}, None, time.time()
        tonight.save([])

    @property
    def games(self) -> list[Outcome]:
        return list(self._games.values())

    @property
    def score(self) -> dict[str, int]:
        """The wins of everybody who has played, the most first."""
        wins = Counter(game.standing.winner for game in self.games)
        players = dict.fromkeys(player for game in self.games for player in game.standing.hands)
        return {player: wins[player] for player in sorted(players, key=lambda player: -wins[player])}

    def note(self, table: Table) -> None:
        """Take the game as it now stands. One in which no card was laid does not count."""
        self._noted_at = time.time()
        if any(isinstance(verdict.ruling, Played) for verdict in table.referee.verdicts):
            self._games[table.session] = table.referee.outcome
            self._starter = table.referee.header.game.players[0]
        else:
            self._games.pop(table.session, None)
        tonight.save(list(self._games))

    def next_setup(self, setup: Setup) -> Setup:
        """The same table, with the last starter's neighbour to start if they take turns."""
        game = setup.header.game
        first = game.players.index(self._starter) + 1 if self.rotates and self._starter in game.players else 0
        game = replace(game, players=(*game.players[first:], *game.players[:first]))
        return replace(setup, header=replace(setup.header, game=game))

    def told_score(self, messages: Messages) -> str:
        parts = [
            messages.text("evening.has-won", player=player, wins=messages.number(wins))
            for player, wins in self.score.items()
            if wins
        ]
        return messages.text("evening.score", score=Sentence.of(", ".join(parts), ", ".join(map(in_english, parts))))


class Interval:
    """Tells the score when a game is won, and finds out what follows it, or follows a game that is given up."""

    def __init__(
        self, evening: Evening, table: Table, deck: Deck, conversation: Conversation, giving_up: GivingUp
    ) -> None:
        self._evening, self._table, self._conversation, self._giving_up = evening, table, conversation, giving_up
        self._fresh_deal = FreshDeal(deck)
        self._waiting_since: float | None = None
        self._won = self._asked = self._has_paused = False
        self._now = 0.0
        self.sequel: Sequel | None = None
        for record in table.earlier:
            self.note(record)
        if evening.opening:
            # If the watcher finds another card on top, the referee then knows that it has missed a move.
            table.take(Opened(table.began, {evening.opening: 1.0}))
            evening.opening = None

    def note(self, record: Record) -> None:
        self._fresh_deal.note(record)

    def see(self, at: float, picture: np.ndarray) -> None:
        table, fresh_deal = self._table, self._fresh_deal
        was_shuffling = fresh_deal.shuffled_from is not None
        deal = fresh_deal.see(at, picture, table.watcher.piles[0]) if table.opened else None
        self._has_paused &= table.paused
        table.cleared = table.over and (table.cleared or fresh_deal.gone_for >= CLEARED_AFTER)
        if deal and (deal.sure or self._giving_up.given_up):
            self._deal_again(deal)
        elif deal:
            self._conversation.ask(table.messages.text("evening.new-game"), partial(self._dealt, deal))
        elif fresh_deal.shuffled_from is None:
            if was_shuffling and self._has_paused:
                table.take(Paused(round(at, 3), False))
        elif not (was_shuffling or table.over):
            if not table.paused:  # dealing is no drawing, and an opening card no play
                table.take(Paused(round(fresh_deal.shuffled_from, 3), True))
                self._has_paused = True
            self._giving_up.gathered(fresh_deal.shuffled_from)

    def step(self, now: float) -> None:
        table, self._now = self._table, now
        if table.over != self._won:  # a win can be taken back
            self._won = table.over
            self._evening.note(table)
            if table.over and any(self._evening.score.values()):
                table.say(Line(self._evening.told_score(table.messages)), now)
        if not (table.over or self._giving_up.given_up):
            self._waiting_since, self._asked = None, False
        elif self._waiting_since is None:
            self._waiting_since = now
        elif now > self._waiting_since + WIN_STAYS:
            self.sequel = self.sequel or "podium"
        elif now > self._waiting_since + ASK_AFTER and not self._asked and not self._conversation.asking:
            self._asked = True
            self._conversation.ask(table.messages.text("evening.one-more"), self._one_more)

    def finish(self) -> None:
        self._evening.note(self._table)

    def _dealt(self, deal: Deal, yes: bool | None) -> None:
        if yes or (yes is None and (self._table.over or self._giving_up.seems_over)):
            self._deal_again(deal)
        elif self._has_paused:
            self._conversation.pause(False)

    def _deal_again(self, deal: Deal) -> None:
        self.sequel, self._evening.opening = "game", deal.opening
        if not self._table.over:
            self._giving_up.forgive()
        if not self._table.over:
            self._table.take(Ended(self._now))

    def _one_more(self, yes: bool | None) -> None:
        if yes:
            self._waiting_since = self._now
        elif yes is False:
            self.sequel = "podium"
