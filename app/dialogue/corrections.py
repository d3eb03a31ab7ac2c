"""What people can tell the referee from the table page, and the log's inputs that each one becomes."""

from dataclasses import replace
from types import UnionType
from typing import Annotated, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from cocotaki.app.dialogue.lines import Line
from cocotaki.app.storage.children import PlayerName
from cocotaki.app.storage.settings import Bearing, check_players
from cocotaki.referee.acts import Accuse, Join, Leave, Order, Penalise, Protest, SetHand, SetTop, SetTurn, check_order
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.history.undoing import History, Part, redoing, undoing
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Amended, Answered, Input, Ordered, Seated
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played
from cocotaki.referee.typed import parse_card
from cocotaki.referee.wording.messages import Messages, Refusal

Kind = Literal[
    "undo", "redo", "pause", "go", "card", "who", "stack", "overrule", "top", "count", "turn", "fine", "accuse", "join",
    "leave", "seats", "nothing",
]  # fmt: skip


class Table(Protocol):
    """What a dialogue needs of the game that it is about."""

    referee: Referee
    messages: Messages
    seats: Seated
    opened: bool
    paused: bool

    def take(self, item: Input) -> None: ...

    def say(self, line: Line, now: float) -> None: ...


class Correction(BaseModel):
    """`event` and `doubt` are ids. `target` and `answers` name the same things by their time."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Kind
    event: int | None = None  # what was on the page when people tapped; for a pause, the fine that is replayed
    part: Part | None = None  # of that event, for an undo
    doubt: int | None = None  # the event whose question this settles
    target: float | None = None
    answers: float | None = None
    player: PlayerName | None = None
    other: PlayerName | None = None  # the accused, or the newcomer's neighbour
    card: Annotated[str, Field(max_length=60)] | None = None
    count: Annotated[int, Field(ge=0, le=199)] | None = None
    mistake: Mistake | None = None
    seats: dict[PlayerName, Bearing] | None = None
    helpers: dict[PlayerName, Bearing] | None = None

    def inputs(self, table: Table, now: float) -> list[Input]:
        """Raises InputError, so that nothing senseless reaches the log."""
        history = table.referee.history
        return [*self._inputs(table, history, now), *self._answer(history, now)]

    def _answer(self, history: History, now: float) -> list[Answered]:
        if self.doubt is None:
            return [] if self.answers is None else [Answered(now, self.answers)]
        asked = [sight.at for sight in history.unruled if sight.id == self.doubt]  # a card that waits to be lifted
        asked += [v.at for v in history.verdicts if v.event == self.doubt and isinstance(v.ruling, Doubt)]
        if not asked or (self.kind == "fine" and self.doubt in history.answered):
            raise Refusal("error.gone")  # two screens must not fine a child twice
        return [Answered(now, asked[-1], event=self.doubt)]

    def _inputs(self, table: Table, history: History, now: float) -> list[Input]:
        referee = table.referee
        card = parse_card(self.card, referee.header.game.edition) if self.card else None
        match self:
            case Correction(kind="nothing" | "pause" | "go"):  # a pause is the evening's business
                return []
            case Correction(kind="undo"):
                return [self._undo(history, now)]
            case Correction(kind="redo"):
                if (undo := history.redoable(now)) is None or self.event not in (None, undo.id):
                    raise Refusal("table.no-redo")
                return [redoing(undo, now)]
            case Correction(kind="card") if card:
                return [replace(self._about(history, Played | Laid, now), card=str(card))]
            case Correction(kind="who", player=str(player)) if player in referee.standing.hands:
                return [replace(self._about(history, Played | Drawn | Laid, now), player=player)]
            case Correction(kind="stack", count=int(count)) if count:
                return [replace(self._about(history, Played | Laid, now), count=count)]
            case Correction(kind="overrule"):
                return [replace(self._about(history, Fine, now), no_fine=True)]
            case Correction(kind="seats", seats=dict(seats), helpers=dict(helpers)):
                return [Seated(now, table.seats.seats | seats, helpers)]
        order = SetTop(card) if self.kind == "top" and card else self._order()
        takes_back_win = isinstance(order, SetHand) and order.player == referee.standing.winner and order.cards > 0
        if referee.standing.winner and not takes_back_win:
            raise Refusal("error.over")
        given = (each for each in history.corrections if isinstance(each, Ordered) and each.order == order)
        if history.has_dealt_with(order, now) or any(referee.has_obeyed(each) is None for each in given):
            raise Refusal("error.dealt-with")
        if isinstance(order, Join):
            check_players([*referee.standing.hands, order.player])
            known = {name.casefold(): name for name in referee.header.game.handicaps}  # so that he gets his terms
            order = replace(order, player=known.get(order.player.casefold(), order.player))
        check_order(order, referee.standing.hands)
        return [Ordered(now, order), *([_seat_newcomer(table, order, now)] if isinstance(order, Join) else [])]

    def _undo(self, history: History, now: float) -> Amended:
        """A second tap names what the first has taken back, and so does nothing."""
        for decision in history.undoable(now):
            if self.event in (None, decision.event) and self.part in (None, decision.part):
                return undoing(decision, now)
        raise Refusal("error.no-undo" if self.event is None else "error.gone")

    def _about(self, history: History, kinds: type | UnionType, now: float) -> Amended:
        """An amendment, still empty, of the event that people mean. It may be one that is not ruled on yet."""
        if self.event is None and self.target is None:
            raise IllegalActError(f"the correction '{self.kind}' names no move")
        events = [(v.event, v.at, v.ruling) for v in history.verdicts]
        meant = [
            (at, event, what)
            for event, at, what in (*events, *((sight.id, sight.at, sight) for sight in history.unruled))
            if (at == self.target if self.event is None else event == self.event)
        ]
        fitting = [(at, event) for at, event, what in meant if isinstance(what, kinds)]
        # By its time alone, anything that was ruled on can be named, such as the opening card.
        if not fitting and (self.event is not None or not meant):
            raise Refusal("error.gone")
        at, event = fitting[-1] if fitting else meant[-1][:2]
        return Amended(now, at, event=event)

    def _order(self) -> Order:
        match self:
            case Correction(kind="count", player=str(player), count=int(count)):
                return SetHand(player, count)
            case Correction(kind="turn", player=str(player)):
                return SetTurn(player)
            case Correction(kind="fine", player=str(player), mistake=Mistake() as mistake):
                return Penalise(player, mistake)
            case Correction(kind="accuse", player=str(player), other=str(accused)) if accused != player:
                return Accuse(player, accused)
            case Correction(kind="accuse", player=None, other=str(accused)):
                return Protest(accused)
            case Correction(kind="join", player=str(player), other=str(after), count=int(count)):
                return Join(player, after, count)
            case Correction(kind="leave", player=str(player)):
                return Leave(player)
        raise IllegalActError(f"the correction '{self.kind}' is incomplete, or names the wrong player")


def _seat_newcomer(table: Table, join: Join, now: float) -> Seated:
    """On a chair that somebody has left, or else halfway to the next seat, until people drag it."""
    seats, playing = table.seats.seats, table.referee.standing.hands
    away = {name: (seat - seats[join.after]) % 360 for name, seat in seats.items() if name != join.after}
    gap = min(away[name] for name in playing if name != join.after)
    vacant = (degrees for name, degrees in away.items() if name not in playing and 0 < degrees < gap)
    step = min(vacant, default=gap / 2)
    return Seated(now, seats | {join.player: round((seats[join.after] + step) % 360, 1)}, table.seats.helpers)
