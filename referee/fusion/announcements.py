"""What the players have been told. Nobody is blamed for news that has not reached him, or for obeying the referee."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.hypothesis import Moment
from cocotaki.referee.records import Announced, Evidence, Signal, Verdict, Wanted, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Ruling

# All in seconds.
NOMINAL_FINE = 4.0  # how long a fine takes to say, until the real figure is known
REACTION = 0.7  # an arm that is already moving cannot be stopped
INVITATION = 4.0  # "your turn" excuses a play for this long, even if another child has been quicker
ACCUSE_WITHIN = 20.0  # reaching for the button takes a while, so a mistake outlives its player's next move
PROTEST_WITHIN = 8.0  # "Referee!" names nobody, and may mean a move so long ago that others have followed it
PUT_BACK_WITHIN = 20.0  # of the landing of a card that was asked off the pile
QUESTION = 10.0  # no other is asked for this long, unless people have answered


class _Lift(NamedTuple):
    card: Moment
    player: str | None


class Announcements:
    def __init__(self) -> None:
        self.now = 0.0
        self.news: list[Verdict | Withdrawn | Signal] = []
        self.new_fines: list[Fine] = []
        self.question_until = self._fines_until = 0.0
        self._invitations: list[Announced] = []
        self._lift: _Lift | None = None
        self.latest_card = Moment(0, None)  # that is reported to have come
        self.said_until = 0.0  # while nothing has ever been said, the table cannot be asked for anything
        self.touched_at = 0.0  # the latest time at which a card is reported to have come or gone
        self.signalled: deque[Moment] = deque(maxlen=8)  # the moves about which the referee has spoken already
        self.overlooked: dict[str, tuple[Moment, Mistake, Evidence]] = {}  # by a quiet referee
        self._cards: deque[tuple[float, Played]] = deque(maxlen=20)
        self._mover: str | None = None
        self._moves: deque[tuple[float, str]] = deque(maxlen=20)
        self._turn_began: dict[str, float] = {}
        self._suspected: dict[str | None, float] = {}  # under None, anybody

    def rule(
        self, moment: Moment, ruling: Ruling, why: Evidence | None = None, told_at: float | None = None
    ) -> Verdict:
        if isinstance(ruling, Played | Drawn):
            if ruling.player != self._mover or isinstance(ruling, Drawn):
                self._turn_began[ruling.player] = moment.at
            self._mover = ruling.player
            if isinstance(ruling, Played):
                self._cards.append((moment.at, ruling))
            if isinstance(ruling, Played) or ruling.in_turn:
                self._moves.append((moment.at, ruling.player))
        self.news.append(verdict := Verdict(moment.at, ruling, why or Evidence(), event=moment.event, told_at=told_at))
        return verdict

    def withdraw(self, verdicts: Iterable[Verdict]) -> None:
        self.news += (Withdrawn(self.now, verdict) for verdict in verdicts)

    def fine(self, moment: Moment, fine: Fine, why: Evidence, cued_at: float | None = None) -> None:
        self.rule(moment, fine, why, None if why.by_table else cued_at or self.now)
        self.new_fines.append(fine)
        if self._lift and moment == self.lifts and fine.mistake.forbids_card:
            self._lift = self._lift._replace(player=None)  # it stays in his hand
        self.overlooked.pop(fine.player, None)
        self._fines_until, self.question_until = max(self._fines_until, self.now + NOMINAL_FINE), 0

    def doubt(self, moment: Moment, doubt: Doubt, why: Evidence, matters: bool) -> None:
        """A doubt is put to people on the page only if its answer matters and no other is open."""
        asked = matters and self.now >= self.question_until
        if asked:
            self.question_until = self.now + QUESTION
        self.suspect(doubt.player, moment.at)
        self.rule(moment, replace(doubt, asked=asked), why)

    def suspect(self, player: str | None, at: float) -> None:
        self._suspected[player] = max(at, self._suspected.get(player, at))

    def is_suspected(self, player: str) -> bool:
        """Whether any card of his latest turn was in doubt, or a move of his may have gone unseen since."""
        return any(self._suspected.get(name, -1) >= self._turn_began.get(player, 0) for name in (player, None))

    def may_be_protested(self, at: float) -> bool:
        """Whether anybody's recent move was in doubt, or a mistake."""
        return any(at < when + PROTEST_WITHIN for when in self._suspected.values())

    def announced(self, line: Announced) -> None:
        self.said_until = line.until
        if line.fine:
            self._fines_until = max(self._fines_until, line.until)
        if line.lifts and self.lifter(line.at) != line.lifts:  # people have since corrected the card that it was about
            self.expect_lift(self.latest_card, line.lifts)
        if line.invites:
            self._invitations = [*self._invitations[-3:], line]

    def signal(self, what: Wanted, moment: Moment, player: str | None = None) -> None:
        self.signalled.append(moment)
        self.news.append(Signal(self.now, what, player, moment.event))

    def expect_lift(self, moment: Moment, player: str) -> None:
        self._lift = _Lift(moment, player)

    @property
    def lifts(self) -> Moment | None:
        """The card that its player may lift, because the referee doubts it."""
        return self._lift.card if self._lift else None

    def lifter(self, at: float, face: str | None = None) -> str | None:
        """Who may be showing cards and laying them again.

        That is so until somebody else plays. The lifted card itself may come back later, until he has laid another.
        """
        if not self._lift or at <= self._lift.card.at:
            return None
        (since, _), player = self._lift
        later = [play.player for when, play in self._cards if since < when < at]
        after_others = list(dropwhile(lambda name: name == player, later))
        is_back = face and (since, face) in ((when, play.card) for when, play in self._cards)
        return player if not after_others or (is_back and player not in after_others) else None

    def may_come_back(self, at: float, face: str | None) -> bool:
        """Whether this face may be put back by anybody. Others help with a lift, or lift their own card in answer."""
        if not (self._lift and self._lift.player and face) or at > self._lift.card.at + PUT_BACK_WITHIN:
            return False
        return any(self._lift.card.at <= when < at and play.card == face for when, play in self._cards)

    def fines_known(self, at: float) -> bool:
        return at > self._fines_until + REACTION

    def invited(self, at: float) -> set[str]:
        """A child who has been named may think for as long as he likes, unless somebody else has moved since."""

        def holds(line: Announced) -> bool:
            movers = {player for when, player in self._moves if line.until <= when < at}
            return line.invites not in movers and (not movers or at < line.until + INVITATION)

        return {line.invites for line in self._invitations if line.invites and holds(line)}
