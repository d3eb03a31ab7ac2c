"""Corrections in words: what one did, and what Undo and Redo would take back or bring back."""

from collections.abc import Sequence

from cocotaki.referee.acts import Accuse, Join, Leave, Order, Penalise, Protest, SetHand, SetTop, SetTurn
from cocotaki.referee.history.amending import Correction
from cocotaki.referee.history.undoing import History
from cocotaki.referee.observations import Drew, Laid, likely
from cocotaki.referee.records import Amended, Ordered, Verdict
from cocotaki.referee.rulings import Drawn, Fine, Played
from cocotaki.referee.wording.messages import Messages


class Teller:
    def __init__(self, history: History, messages: Messages) -> None:
        self._history, self._messages, self._text = history, messages, messages.text

    def done(self, correction: Correction) -> str:
        """A sentence about a correction that the referee has taken."""
        if isinstance(correction, Amended) and correction.via == "undo":
            return self._text("did.undone", what=self.undone(correction))
        if isinstance(correction, Amended) and correction.via == "redo":
            undo = self._history.undone_by(correction)
            return self._text("did.redone", what=self.undone(undo) if isinstance(undo, Amended) else "")
        order = correction.order if isinstance(correction, Ordered) else None
        if isinstance(order, Accuse) and self._history.stands_fined(order.accused):
            return self._text("did.rightly-accused", player=order.player, accused=order.accused)
        return self._text("did.done", what=self.name(correction))

    def undone(self, undo: Amended) -> str:
        return self.name(self._history.undone_by(undo))

    def name(self, subject: Verdict | Laid | Drew | Correction | None) -> str:
        """A few words that fit on a button."""
        match subject:
            case Verdict(_, Fine(player)):
                return self._text("did.fine", player=player)
            case Verdict(_, Played(player, card)):
                return self._card(player, card)
            case Verdict(_, Drawn(player)):
                return self._text("did.draw", player=player)
            case Laid(_, faces, seats) if arm := likely(seats):
                return self._card(arm, likely(faces))
            case Drew(_, seats) if arm := likely(seats):
                return self._text("did.draw", player=arm)
            case Ordered(_, order):
                return self._order(order)
            case Amended():
                return self._amendment(subject, self._history.stood_before[subject.id])
        return self._text("did.move")

    def _card(self, player: str, card: str | None) -> str:
        if card is None:
            return self._text("did.unread", player=player)
        return self._text("did.card", player=player, card=self._messages.card(card))

    def _amendment(self, amendment: Amended, before: Sequence[Verdict]) -> str:
        fines = [v.ruling for v in before if isinstance(v.ruling, Fine) and amendment.concerns(v.event, v.at)]
        if amendment.card:
            return self._text("did.renamed", card=self._messages.card(amendment.card))
        if amendment.player:
            return self._text("did.moved-by", player=amendment.player)
        if amendment.count:
            return self._text("did.stack", count=amendment.count)
        return self._text("did.no-fine", player=fines[0].player) if fines else self._text("did.move")

    def _order(self, order: Order) -> str:
        match order:
            case SetHand(player, cards):
                return self._text("did.set-hand", player=player, count=cards)
            case SetTop(card):
                return self._text("did.set-top", card=self._messages.card(str(card)))
            case Penalise(player):
                return self._text("did.fine", player=player)
            case Accuse(player, accused):
                return self._text("did.accuse", player=player, accused=accused)
            case Protest(accused):
                return self._text("did.protest", accused=accused)
            case SetTurn(player) | Join(player) | Leave(player):
                return self._text(f"did.{order.kind}", player=player)
