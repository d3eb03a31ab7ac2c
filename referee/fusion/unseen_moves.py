"""A move can go unseen. This finds the readings in which one did, so that the next player is not blamed for it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median

from cocotaki.referee.acts import Act, Draw, Penalise, Play
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.readings import COMMON, RARE, UNKNOWN, UNUSUAL, Miscount, Reading, after, faultless
from cocotaki.referee.state import State

# A pause this many times the table's usual one has room for another move.
ROOMY = 1.4
USUAL_PAUSE = 2.4  # seconds, until the table has shown its own


@dataclass(frozen=True, slots=True)
class Pause:
    """What passed between the last move that was seen and this one."""

    roomy: bool = False
    stray_call: bool = False  # a call that no card accounts for


class Pace:
    def __init__(self) -> None:
        self.moved_at = 0.0
        self._mover: str | None = None
        self._pauses = deque([USUAL_PAUSE] * 5, maxlen=15)

    def roomy(self, at: float) -> bool:
        return at - self.moved_at > ROOMY * median(self._pauses)

    def note(self, at: float, player: str | None) -> None:
        if player != self._mover:
            self._pauses.append(at - self.moved_at)
        self.moved_at, self._mover = at, player


def allowing_for(reading: Reading, pause: Pause) -> Reading:
    """A stray call may have come with a card, even if play goes on as the rules expect."""
    state = reading.state
    players = {state.next, state.due} if pause.stray_call else ()
    return reading.allowing(*(Miscount(RARE, player, -1) for player in players))


def with_unseen_move(reading: Reading, pause: Pause, mover: str) -> Iterator[Reading]:
    """The readings just before `mover` acts."""
    for act, cost in _moves(reading.state, pause, mover):
        branch = after(replace(reading, unheeded=None), act, cost=cost)
        if not branch.reading.state.winner:
            yield branch.reading


def _moves(state: State, pause: Pause, mover: str) -> Iterator[tuple[Act, float]]:
    edition = state.game.edition
    if pause.roomy:
        yield Draw(state.next), UNUSUAL + COMMON / 2
        if state.turn:
            # The table fined him for something that the referee did not notice.
            yield Penalise(state.turn.player, Mistake.NO_SOUND), RARE
    if not pause.roomy and not pause.stray_call:
        return
    cost = COMMON if pause.stray_call else RARE
    for animal in dict.fromkeys((UNKNOWN.animal, edition.skips, edition.parades, edition.reverses)):
        if animal and (pause.stray_call or mover != state.next):
            yield _allowed(state, state.next, Card(None, animal)), cost + (animal != UNKNOWN.animal) * COMMON / 4
    if state.turn:
        colour = None if pause.stray_call else edition.silent_colour
        yield _allowed(state, state.turn.player, Card(colour, state.turn.animal)), cost


def _allowed(state: State, player: str, card: Card) -> Play:
    return replace(faultless(state, player, card), pardoned=True)
