"""Which of the referee's short sounds a line of the log brings."""

import math

from cocotaki.audio.tunes import Tune
from cocotaki.referee.cards import LAST_CARD
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Amended, Record, Signal, Standing, Verdict
from cocotaki.referee.rulings import Played

CALLED_BEFORE = 1.5  # seconds by which "last card" may come ahead of its card


class Tunes:
    """They follow the standing and not the verdicts, so a game that is worked out again repeats none."""

    def __init__(self, quiet: bool = False) -> None:
        """A `quiet` referee leaves the rules to the players, and only cheers the winner."""
        self._quiet, self._is_stopped = quiet, False  # a card that is being looked into is not cheered
        self._standing: Standing | None = None
        self._played: tuple[float, str] | None = None  # the latest card, until its "last card" has been cheered
        self._called_at = self._cheered_at = -math.inf

    def of(self, record: Record) -> Tune | None:
        tune = None
        if isinstance(record, Signal | Verdict | Amended):
            self._is_stopped = isinstance(record, Signal) and record.what in ("stop", "top-card")
        match record:
            case Signal(_, "stop"):
                return Tune.SLIP
            case Standing():
                tune, self._standing = _change(self._standing or record, record), record
            case Verdict(at, Played(player, _, True)) if at > self._cheered_at:
                self._played = at, player
            case Heard(at) if record.likeliest == LAST_CARD:
                self._called_at = at
        if isinstance(record, Standing | Heard) and self._has_called_last_card():
            tune, self._played, self._cheered_at = Tune.LAST_CARD, None, self._called_at
        return tune if tune is Tune.WIN or not (self._quiet or self._is_stopped) else None

    def _has_called_last_card(self) -> bool:
        """Only after the call, or the tune would do the child's remembering."""
        if not (self._played and self._standing):
            return False
        at, player = self._played
        return self._standing.hands.get(player) == 1 and self._called_at > at - CALLED_BEFORE


def _change(before: Standing, now: Standing) -> Tune | None:
    news = {
        Tune.WIN: now.winner and not before.winner,
        Tune.TURN_ROUND: now.clockwise != before.clockwise,
        Tune.PARADE: now.parade > before.parade,
        Tune.RED_ALERT: now.red_alert and not before.red_alert,
    }
    return next((tune for tune, has_come in news.items() if has_come), None)
