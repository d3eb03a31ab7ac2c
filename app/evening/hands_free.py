"""All that steers a live game without a tap: spoken words, the pause card and a fresh deal."""

import numpy as np

from cocotaki.app.dialogue.conversation import Conversation
from cocotaki.app.evening.evening import Evening, Interval, Sequel
from cocotaki.app.evening.giving_up import GivingUp
from cocotaki.app.evening.pausing import PauseCard
from cocotaki.app.evening.table import Setup, Table
from cocotaki.referee.cards import WORDS
from cocotaki.referee.records import Record
from cocotaki.referee.wording.messages import ENGLISH


class HandsFree:
    def __init__(self, table: Table, setup: Setup, evening: Evening | None) -> None:
        """Without an evening, this game is the only one."""
        # In other languages, ordinary talk would pass for the English words.
        known = WORDS if setup.header.language == ENGLISH else {take.call for take in setup.voices.takes}
        self.conversation = Conversation(table, known)
        self.pause_card = PauseCard(table, self.conversation)
        self._giving_up = GivingUp(table, self.conversation)
        self._interval = evening and Interval(evening, table, setup.deck, self.conversation, self._giving_up)
        table.before_announcing = self._giving_up.review

    @property
    def sequel(self) -> Sequel | None:
        """What is to follow, once this game should be finished."""
        if self._interval:
            return self._interval.sequel
        return "podium" if self._giving_up.is_settled else None

    def note(self, record: Record) -> None:
        self.conversation.note(record)
        self._giving_up.note(record)
        if self._interval:
            self._interval.note(record)

    def see(self, at: float, picture: np.ndarray) -> None:
        self.pause_card.see(at, picture)
        if self._interval and not self.pause_card.hides_piles:
            self._interval.see(at, picture)

    def step(self, now: float) -> None:
        self._giving_up.step()
        self.conversation.step(now)
        if self._interval:
            self._interval.step(now)

    def finish(self) -> None:
        if self._interval:
            self._interval.finish()
