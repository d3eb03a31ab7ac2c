"""What people can tell the referee from the table page, and the log's inputs that each one becomes."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cocotaki.app.game.table import Table
from cocotaki.app.storage.settings import Bearing, PlayerName, Refusal, check_players
from cocotaki.referee.acts import Accuse, Join, Leave, Order, Penalise, SetHand, SetTop, SetTurn, check_order
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.records import Amended, Answered, Input, Ordered, Paused, Seated
from cocotaki.referee.typed import parse_card

Kind = Literal[
    "undo", "pause", "go", "card", "who", "stack", "overrule", "top", "count", "turn", "fine", "accuse", "join",
    "leave", "seats", "nothing",
]  # fmt: skip


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Kind
    target: float | None = None  # the move that was on the page when people tapped
    answers: float | None = None  # the doubt that this settles
    player: PlayerName | None = None
    other: PlayerName | None = None  # the accused, or the newcomer's neighbour
    card: Annotated[str, Field(max_length=60)] | None = None
    count: Annotated[int, Field(ge=0, le=199)] | None = None
    mistake: Mistake | None = None
    seats: dict[PlayerName, Bearing] | None = None
    helpers: dict[PlayerName, Bearing] | None = None

    def inputs(self, table: Table, now: float) -> list[Input]:
        """Raises InputError, so that nothing senseless reaches the log."""
        answered = [] if self.answers is None else [Answered(now, self.answers)]
        return [*self._inputs(table, now), *answered]

    def _inputs(self, table: Table, now: float) -> list[Input]:
        referee = table.referee
        card = parse_card(self.card, referee.header.game.edition) if self.card else None
        if self.target is not None and all(verdict.at != self.target for verdict in referee.verdicts):
            raise Refusal("error.gone")
        match self:
            case Correction(kind="nothing"):
                return []
            case Correction(kind="undo"):
                try:
                    return [referee.undo(now)]
                except IllegalActError as error:
                    raise Refusal("error.no-undo") from error
            case Correction(kind="pause" | "go"):
                return [Paused(now, self.kind == "pause")]
            case Correction(kind="card", target=float(target)) if card:
                return [Amended(now, target, card=str(card))]
            case Correction(kind="who", target=float(target), player=str(player)) if player in referee.standing.hands:
                return [Amended(now, target, player=player)]
            case Correction(kind="stack", target=float(target), count=int(count)) if count:
                return [Amended(now, target, count=count)]
            case Correction(kind="overrule", target=float(target)):
                return [Amended(now, target, no_fine=True)]
            case Correction(kind="seats", seats=dict(seats), helpers=dict(helpers)):
                return [Seated(now, table.seats.seats | seats, helpers)]
        if table.over:
            raise Refusal("error.over")
        order = SetTop(card) if self.kind == "top" and card else self._order()
        if isinstance(order, Join):
            check_players([*referee.standing.hands, order.player])
        check_order(order, referee.standing.hands)
        return [Ordered(now, order), *([_seat_newcomer(table, order, now)] if isinstance(order, Join) else [])]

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
            case Correction(kind="join", player=str(player), other=str(after), count=int(count)):
                return Join(player, after, count)
            case Correction(kind="leave", player=str(player)):
                return Leave(player)
        raise IllegalActError(f"the correction '{self.kind}' is incomplete, or names the wrong player")


def _seat_newcomer(table: Table, join: Join, now: float) -> Seated:
    """Halfway to the next seat, until people drag it."""
    seats, playing = table.seats.seats, table.referee.standing.hands
    gap = min((seats[name] - seats[join.after]) % 360 for name in playing if name != join.after)
    return Seated(now, seats | {join.player: round((seats[join.after] + gap / 2) % 360, 1)}, table.seats.helpers)
