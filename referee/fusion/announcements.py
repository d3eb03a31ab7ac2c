"""What the players have been told. Nobody is blamed for news that has not reached him, or for obeying the referee."""

from collections.abc import Iterable
from dataclasses import replace

from cocotaki.referee.fusion.hypothesis import Moment
from cocotaki.referee.records import Announced, Evidence, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Ruling, Unclear

# All in seconds.
NOMINAL_FINE = 4.0  # how long a fine takes to say, until the real figure is known
REACTION = 0.7  # an arm that is already moving cannot be stopped
INVITATION = 4.0  # "your turn" excuses a play for this long
QUESTION = 10.0  # no other is asked for this long, unless people have answered


class Announcements:
    def __init__(self) -> None:
        self.now = 0.0
        self.news: list[Verdict | Withdrawn] = []
        self.new_fines: list[Fine] = []
        self.question_until = self._fines_until = 0.0
        self.question: Unclear | None = None  # what the latest was about
        self._invitations: list[Announced] = []
        self._mover: str | None = None
        self._turn_began: dict[str, float] = {}
        self._suspected: dict[str | None, float] = {}  # under None, anybody

    def rule(self, moment: Moment, ruling: Ruling, why: Evidence | None = None) -> Verdict:
        if isinstance(ruling, Played | Drawn):
            if ruling.player != self._mover or isinstance(ruling, Drawn):
                self._turn_began[ruling.player] = moment.at
            self._mover = ruling.player
            self._invitations = [n for n in self._invitations if n.invites != ruling.player or moment.at < n.until]
        self.news.append(verdict := Verdict(moment.at, ruling, why or Evidence(), event=moment.event))
        return verdict

    def withdraw(self, verdicts: Iterable[Verdict]) -> None:
        self.news += (Withdrawn(self.now, verdict) for verdict in verdicts)

    def fine(self, moment: Moment, fine: Fine, why: Evidence) -> None:
        self.rule(moment, fine, why)
        self.new_fines.append(fine)
        self._fines_until, self.question_until = max(self._fines_until, self.now + NOMINAL_FINE), 0

    def doubt(self, moment: Moment, doubt: Doubt, why: Evidence, matters: bool) -> None:
        """A question costs attention, so it is asked only if its answer matters and no other is open."""
        asked = matters and self.now >= self.question_until
        if asked:
            self.question, self.question_until = doubt.about, self.now + QUESTION
        self.suspect(doubt.player, moment.at)
        self.rule(moment, replace(doubt, asked=asked), why)

    def suspect(self, player: str | None, at: float) -> None:
        self._suspected[player] = max(at, self._suspected.get(player, at))

    def is_suspected(self, player: str) -> bool:
        """Whether any card of his latest turn was in doubt, or a move of his may have gone unseen since."""
        return any(self._suspected.get(name, -1) >= self._turn_began.get(player, 0) for name in (player, None))

    def announced(self, line: Announced) -> None:
        if line.at < self.question_until and not line.invites:  # one question can lead to the next
            self.question_until = max(self.question_until, line.until + QUESTION / 2)
        if line.fine:
            self._fines_until = max(self._fines_until, line.until)
        if line.invites:
            self._invitations = [*self._invitations[-3:], line]

    def fines_known(self, at: float) -> bool:
        return at > self._fines_until + REACTION

    def invited(self, at: float) -> set[str]:
        return {note.invites for note in self._invitations if note.invites and at < note.until + INVITATION}
