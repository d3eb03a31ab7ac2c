"""The one account of who held how many cards. The review's timeline and its charts both show these entries.

It adds up the moments as they now stand, and the counts that people gave. The referee also allows for cards that it
can put down to no move, and each such change is an entry of its own, so that the account ends where the game did.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from cocotaki.app.review.rejudging import may_go_on
from cocotaki.app.review.summary import Moment
from cocotaki.referee.acts import Join, Leave, SetHand, check_order
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.observations import Drew, Laid, likely
from cocotaki.referee.records import Amended, Ordered, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.rulings import Drawn, Fine, Played, Returned
from cocotaki.referee.session import Session

# A count of the referee's must hold for so many further standings. One often runs ahead of the ruling on a move.
BORNE_OUT_BY = 2

Kind = Literal["dealt", "moment", "joined", "left", "counted", "recounted"]


@dataclass(frozen=True)
class Entry:
    at: float
    kind: Kind  # people have "counted", and the referee has "recounted"
    player: str | None
    hands: dict[str, int]  # of all who sit at the table afterwards
    moment: Moment | None = None
    taken: int = 0  # the cards of its fines that went into a hand, whether or not the fines still stand

    @property
    def cards(self) -> int | None:
        return self.hands.get(self.player or "")


@dataclass(frozen=True)
class _Move:
    at: float
    moment: Moment
    changes: Counter[str]
    taken: int


@dataclass(frozen=True)
class _Believed:
    at: float
    hands: dict[str, int]


_Item = Ordered | _Move | _Believed


def ledger(session: Session, moments: Sequence[Moment]) -> list[Entry]:
    """It begins with the deal, and has an entry for each of the `moments`."""
    game, final = session.header.game, session.outcome.standing
    orders = (each for each in in_force(corrections_in(session.records)) if isinstance(each, Ordered))
    items: list[_Item] = [*orders, *_moves(session, moments), *_believed(session)]
    items.sort(key=lambda item: item.at)
    last_card = next((each for each in reversed(moments) if each.play and each.play.player == final.winner), None)
    account = _Account(game.hands, game.hand)
    for place, item in enumerate(items, 1):
        match item:
            case Ordered():
                account.obey(item)
            case _Move():
                account.move(item, may_empty=item.moment is last_card)
            case _Believed(at, hands):
                for player in (name for name, cards in hands.items() if account.hands.get(name, cards) != cards):
                    if hands[player] and _is_borne_out(player, hands[player], items[place:]):
                        account.set(at, "recounted", player, hands[player])
    account.close(final.hands)
    return account.entries


class _Account:
    def __init__(self, hands: dict[str, int], usual: int) -> None:
        self.entries, self._usual = [Entry(0, "dealt", None, hands)], usual

    @property
    def hands(self) -> dict[str, int]:
        return self.entries[-1].hands

    def set(self, at: float, kind: Kind, player: str, cards: int | None) -> None:
        others = {name: held for name, held in self.hands.items() if name != player}
        self.entries.append(Entry(at, kind, player, others if cards is None else self.hands | {player: cards}))

    def obey(self, ordered: Ordered) -> None:
        with suppress(IllegalActError):  # a correction has changed who plays
            check_order(ordered.order, self.hands)
            match ordered.order:
                case SetHand(player, cards):
                    self.set(ordered.at, "counted", player, cards)
                case Join(player, _, cards):
                    self.set(ordered.at, "joined", player, cards)
                case Leave(player):
                    self.set(ordered.at, "left", player, None)

    def move(self, move: _Move, may_empty: bool) -> None:
        """Only the winner runs out of cards, so a card can show that its player held more or fewer."""
        for player, change in move.changes.items():
            if player not in self.hands:  # as in a damaged log
                self.set(move.at, "joined", player, self._usual)
            after, least = self.hands[player] + change, 0 if may_empty else 1
            if change < 0 and (after < least or (after and may_empty and move.moment.kind == "win")):
                self.set(move.at, "recounted", player, least - change)
        hands = {name: cards + move.changes[name] for name, cards in self.hands.items()}
        self.entries.append(Entry(move.at, "moment", move.moment.player, hands, move.moment, move.taken))

    def close(self, hands: dict[str, int]) -> None:
        for player in dict.fromkeys([*self.hands, *hands]):
            if self.hands.get(player) != hands.get(player):
                kind: Kind = "left" if player not in hands else "recounted" if player in self.hands else "joined"
                self.set(self.entries[-1].at, kind, player, hands.get(player))


def _moves(session: Session, moments: Sequence[Moment]) -> Iterator[_Move]:
    """The cards of a fine that was struck from a game that is over stayed in the hand."""
    corrections = () if may_go_on(session) else in_force(corrections_in(session.records))
    strikes = [each for each in corrections if isinstance(each, Struck)]
    ruled = {moment.event for moment in moments}
    pickups = [each for each in session.records if isinstance(each, Drew) and each.id not in ruled]
    in_hindsight = session.in_hindsight
    for moment in moments:
        is_struck = any(each.concerns(moment.event, moment.at) for each in strikes)
        changes, taken = Counter[str](), 0
        for verdict in (*moment.verdicts, *(moment.overruled[-1:] if is_struck and not moment.fines else ())):
            match verdict.ruling:
                case Played(player, _, stays):
                    changes[player] -= stays
                case Returned(player):
                    changes[player] += 1
                case Drawn(player, cards):
                    changes[player] += cards
                case Fine(player, _, cards, parade) if not in_hindsight or _paid(player, moment, moments, pickups):
                    changes[player] += cards + parade
                    taken += cards + parade
        yield _Move(moment.at, moment, changes, taken)


def _paid(player: str, fined: Moment, moments: Iterable[Moment], pickups: Iterable[Drew]) -> bool:
    """Nobody in a recording heard the referee, so a fine had cards only if he picked them up before he went on."""
    later = (each for each in moments if each.at > fined.at and each.player == player)
    until = next((each.at for each in later if each.play or each.fines or each.kind == "drawn"), math.inf)
    return any(fined.at < each.at < until and likely(each.seats) == player for each in pickups)


def _believed(session: Session) -> list[_Believed]:
    """The referee's counts after each ruling, without those that it has revised. Hindsight revises them all."""
    believed: list[_Believed] = []
    now, revised_from = 0.0, math.inf
    for record in () if session.in_hindsight else session.records:
        match record:
            case Laid(at) | Drew(at):
                now = max(now, at)
            case Verdict(at) | Ordered(at):
                now, revised_from = max(now, at), min(revised_from, at)
            case Withdrawn(_, Verdict(at)) | Amended(_, at):
                revised_from = min(revised_from, at)
            case Standing(hands):
                if believed and believed[-1].hands != hands:
                    while believed and believed[-1].at >= min(now, revised_from):
                        believed.pop()
                believed.append(_Believed(now, hands))
                revised_from = math.inf
    return believed


def _is_borne_out(player: str, cards: int, later: Iterable[_Item]) -> bool:
    agreeing = set[float]()
    for item in later:
        match item:
            case _Move(changes=changes):
                cards += changes[player]
            case Ordered(_, SetHand(name) | Leave(name)) if name == player:
                break
            case _Believed(at, hands):
                if hands.get(player) != cards:
                    return False
                agreeing.add(at)
                if len(agreeing) == BORNE_OUT_BY:
                    break
    return True
