"""The last moves of a game, kept to tell cards that were played from cards that were thrown in.

Children who give up, or whose game has been won, throw their hands on the pile. The first such card looks just like a
mistake. What gives them away is that nobody calls, draws or picks anything up.
"""

import math
from dataclasses import dataclass, replace
from itertools import dropwhile

from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.edition import Mistake
from cocotaki.referee.observations import Drew, Heard, Laid, TakenBack, likely
from cocotaki.referee.records import Amended, Ordered, Record, Signal, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Unclear, Win

# Seconds.
THROWN_WITHIN = 40.0  # before the game was seen to end
GATHERING = 3.0  # a hand that takes the piles away looks like one that draws, or takes a card back
WITH_A_CARD = 1.5  # a call this near to a card shows that it was played
KEPT = 30


def blames(record: Verdict | Signal) -> bool:
    """Whether the referee fines a card with this, or has found that it does not fit."""
    match record:
        case Verdict(_, Fine(), why):
            return not why.by_table
        case Signal(_, "top-card") | Verdict(_, Doubt(Unclear.STACK, _, Mistake.NO_MATCH)):
            return True
    return False


@dataclass(frozen=True, slots=True)
class Landed:
    at: float
    event: int | None
    player: str | None
    fined: bool = False  # by the referee, even if that was taken back; or it was seen not to fit
    forbidden: bool = False


@dataclass(frozen=True, slots=True)
class Trail:
    cards: tuple[Landed, ...] = ()
    calls: tuple[float, ...] = ()
    reaches: tuple[float, ...] = ()
    now: float = 0.0
    won_at: float | None = None  # kept when the win is withdrawn, since that may be for cards that were thrown in
    doubted_win: tuple[float, str] | None = None  # the time of the card, and its player
    gathered_at: float | None = None

    def noting(self, record: Record) -> "Trail":
        match record:
            case Laid(at, _, seats):
                return replace(self, cards=(*self.cards[-KEPT:], Landed(at, record.id, likely(seats))))
            case Heard(at) if record.likeliest not in (TALK, NOISE):
                return replace(self, calls=(*self.calls[-KEPT:], at))
            case Drew(at) | TakenBack(at):
                return replace(self, reaches=(*self.reaches[-KEPT:], at))
            case Verdict(_, ruling) if blames(record):
                return self._blaming(record.event, not isinstance(ruling, Fine) or ruling.mistake.forbids_card)
            case Signal() if blames(record):
                return self._blaming(record.event, forbidden=True)
            case Signal(_, "both-stand", _, event):
                return replace(self, cards=tuple(card for card in self.cards if card.event != event))
            case Verdict(at, Win()) if not self.is_thrown_in(record.event):
                return replace(self, won_at=at)
            case Verdict(at, Doubt(Unclear.WIN, str(player))):
                return replace(self, doubted_win=(at, player))
            case Amended(void=True, via=None):
                return replace(self, cards=tuple(card for card in self.cards if card.event != record.event))
            case Ordered() | Amended(via=str()):
                return self.vouched()
        return self

    def _blaming(self, event: int | None, forbidden: bool) -> "Trail":
        cards = (replace(card, fined=True, forbidden=forbidden) if card.event == event else card for card in self.cards)
        return replace(self, cards=tuple(cards))

    def vouched(self) -> "Trail":
        """People have taken the game in hand, so nothing so far was thrown in."""
        return Trail(now=self.now, gathered_at=self.gathered_at)

    @property
    def stirred_at(self) -> float:
        return max((*(card.at for card in self.cards), *self.reaches), default=-math.inf)

    @property
    def follows_win(self) -> bool:
        return self.won_at is not None and self.won_at >= self._played_at

    @property
    def thrown(self) -> list[Landed]:
        """The cards that may have been: those since the last sign of play, from a win or from the first fine on."""
        if self.won_at is not None and self.follows_win:
            return [card for card in self.cards if card.at > self.won_at]
        played_at = self._played_at
        return list(dropwhile(lambda card: not card.fined, (card for card in self.cards if card.at > played_at)))

    @property
    def is_giving_up(self) -> bool:
        """Whether a forbidden card has followed a win or another fine."""
        return any(card.forbidden for card in self.thrown[0 if self.follows_win else 1 :])

    def is_thrown_in(self, event: int | None) -> bool:
        return self.is_giving_up and any(card.event == event for card in self.thrown)

    @property
    def last_players(self) -> list[str]:
        """Those who may have laid their last card. The winner's comes just before the others are thrown in."""
        thrown, played_at = self.thrown, self._played_at
        players = (card.player for card in self.cards if card.at >= played_at and card not in thrown)
        return [player for player in dict.fromkeys(players) if player]

    @property
    def may_have_won(self) -> list[str]:
        """The player whose win was asked about, unless somebody has played on."""
        match self.doubted_win:
            case (at, player) if not any(at < sign for sign in self._signs_of_play):
                return [player]
        return []

    def called_since(self, at: float) -> bool:
        return any(card.at > at and self._was_called(card) for card in self.cards)

    def _was_called(self, card: Landed) -> bool:
        return any(abs(card.at - call) < WITH_A_CARD for call in self.calls)

    @property
    def _end(self) -> float:
        return self.now if self.gathered_at is None else self.gathered_at - GATHERING

    @property
    def _signs_of_play(self) -> list[float]:
        signs = (*self.reaches, *(card.at for card in self.cards if self._was_called(card)))
        return [at for at in signs if at <= self._end]

    @property
    def _played_at(self) -> float:
        return max([self._end - THROWN_WITHIN, *self._signs_of_play])
