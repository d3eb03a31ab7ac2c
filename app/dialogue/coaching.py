"""When the referee speaks unasked. Its voice hides calls from the microphone, so it does so seldom."""

import math
from collections import Counter
from collections.abc import Sequence

from cocotaki.referee.cards import GREETING
from cocotaki.referee.edition import Mistake
from cocotaki.referee.handicaps import Level
from cocotaki.referee.observations import Blind, Deaf, Drew, Laid, Opened, TakenBack
from cocotaki.referee.records import Announced, Answered, Ordered, Paused, Record, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Fine, Overlooked, Played, Unclear
from cocotaki.referee.state import Game

NUDGE_AFTER = 15.0  # seconds of stillness
# Seconds between two words of praise, and the cards that a child must first lay rightly.
PRAISE_EVERY, RIGHT_IN_A_ROW = 90.0, 4
TIP_EVERY = 15.0


class Stall:
    """Notices that nobody moves."""

    def __init__(self) -> None:
        self._still_since: float | None = None  # None: there is a reason to wait, or it has nudged
        self.paused = False

    def note(self, record: Record, now: float) -> None:
        match record:
            case Paused(paused=paused):
                self.paused, self._still_since = paused, now
            case Blind() | Verdict(_, Doubt(Unclear.WIN)):
                self._still_since = None
            case Verdict() | Announced() if self._still_since is not None:
                self._still_since = now
            case Opened() | Laid() | Drew() | TakenBack() | Ordered() | Answered() | Withdrawn():
                self._still_since = now

    def nudge_is_due(self, now: float) -> bool:
        """True once in each wait."""
        if self.paused or self._still_since is None or now < self._still_since + NUDGE_AFTER:
            return False
        self._still_since = None
        return True


class Praise:
    """Picks a call that was heard to be right: the first since a fine, a greeting, or the end of a good run."""

    def __init__(self) -> None:
        self._right: Counter[str] = Counter()
        self._praised_at = -PRAISE_EVERY

    def earned(self, verdicts: Sequence[Verdict], now: float) -> str | None:
        """Who has earned it with the latest card among these verdicts."""
        earner = None
        for verdict in verdicts:
            match verdict.ruling:
                case Played(player, _, True):
                    why = verdict.why
                    self._right[player] += 1
                    notable = why.call == GREETING or self._right[player] >= RIGHT_IN_A_ROW
                    earner = player if why.was_called and notable else None
                case Fine(player) | Overlooked(player):
                    self._right[player], earner = RIGHT_IN_A_ROW, None
                case _:
                    earner = None
        return earner if now >= self._praised_at + PRAISE_EVERY else None

    def given(self, player: str, now: float) -> None:
        self._right[player], self._praised_at = 0, now


class Tips:
    """A learner is not blamed for a call that went unheard, but should still be told which it was."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._given_at = self._deaf_until = -math.inf

    def call_to_teach(self, record: Record) -> str | None:
        match record:
            case Deaf(_, until):
                self._deaf_until = max(self._deaf_until, until)
            case Verdict(at, Doubt(_, str(player), Mistake.NO_SOUND | Mistake.NO_GREETING), why) if why.call:
                could_hear = at - self._game.edition.windows.call_before > self._deaf_until
                if could_hear and at > self._given_at + TIP_EVERY and self._game.level_of(player) is Level.LEARNING:
                    self._given_at = at
                    return why.call
        return None
