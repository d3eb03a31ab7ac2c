"""Lines of a typed game that state what a table decided, and are not judged. See docs/formats.md."""

from dataclasses import dataclass, replace

from cocotaki.referee.acts import Act, Penalise, Play
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.records import Evidence, Verdict
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine, Played, Ruling
from cocotaki.referee.state import State

UNREAD = Card(None, "unknown")


@dataclass(frozen=True, slots=True)
class Lays:
    """The card acts and brings no fine. One that does not stay has no effect at all."""

    player: str
    card: Card
    stays: bool = True


@dataclass(frozen=True, slots=True)
class Fined:
    fine: Fine
    by_table: bool = False


@dataclass(frozen=True, slots=True)
class Holds:
    """Even an empty hand does not win by this."""

    player: str
    cards: int


Statement = Act | Lays | Fined | Holds


def follow(state: State, statement: Statement, at: float) -> tuple[State, list[Verdict]]:
    if state.winner is not None:
        raise IllegalActError(f"the game is over: {state.winner} has won")
    rulings: tuple[Ruling, ...]
    match statement:
        case Lays():
            state, rulings = _lay(state, statement)
        case Fined(fine, by_table):
            # The rules say who is due after it, and the line says what it costs.
            fined, _ = _step_without_last_card(state, Penalise(fine.player, fine.mistake))
            warned = (*state.warned, fine.player) if fine.warning else state.warned
            state = replace(fined, hands=state.hands, warned=warned)
            state = state.with_hand(fine.player, state.hand(fine.player) + fine.cards)
            return state, [Verdict(at, fine, Evidence(by_table=by_table))]
        case Holds(player, cards):
            return state.with_hand(player, cards), []
        case _:
            state, rulings = step(state, statement)
    return state, [Verdict(at, ruling) for ruling in rulings]


def _lay(state: State, lays: Lays) -> tuple[State, tuple[Ruling, ...]]:
    played = Played(lays.player, None if lays.card == UNREAD else str(lays.card), lays.stays)
    if not lays.stays:
        return state, (played,)
    owed = state.game.edition.call_for(lays.card)
    play = Play(lays.player, lays.card, frozenset([owed] if owed else []), pardoned=True)
    state, (_, *more) = _step_without_last_card(state, play)
    return replace(state, turn=state.turn and replace(state.turn, called_last_card=True)), (played, *more)


def _step_without_last_card(state: State, act: Act) -> tuple[State, tuple[Ruling, ...]]:
    """A turn that this closes is not judged either."""
    return step(replace(state, turn=state.turn and replace(state.turn, called_last_card=True)), act)
