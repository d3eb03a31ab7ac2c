"""What may have happened while there was no picture, and how the referee gets back in step afterwards."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cocotaki.referee.acts import SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.fusion.readings import COMMON, MOST_READINGS, UNKNOWN, Miscount, Reading, after, distinct, options
from cocotaki.referee.observations import Blind, Drew, Laid
from cocotaki.referee.rules import continues_turn
from cocotaki.referee.rulings import Played
from cocotaki.referee.state import State

# Plain cards that must be seen before the turn is trusted again: one shows who is due, the next the direction.
SETTLING_CARDS = 2
# In fewer seconds than this, only those who were about to act can have done so.
ONE_MOVE = 3.0


class Blindness:
    def __init__(self) -> None:
        self.uncounted: set[str] = set()  # whose hands may have changed, until people count them or he calls his last
        self._settling, self._until = 0, 0.0

    def missed(self, blind: Blind, readings: list[Reading]) -> list[Reading]:
        """The readings, each also as it would be if other cards now lay on top."""
        brief = blind.until - blind.at < ONE_MOVE
        for state in (reading.state for reading in readings):
            near = (state.due, state.next, state.after(state.next), state.also_due or state.due)
            self.uncounted.update(near if brief else state.game.players)
        self._settling, self._until = SETTLING_CARDS, blind.until
        kept = [reading if brief else _covered(reading) for reading in readings[: MOST_READINGS // 2]]
        return distinct(
            [*kept, *(_covered(reading, parade=0, parade_round=frozenset()).costing(COMMON) for reading in kept)]
        )

    def before_move(self, readings: list[Reading], seen: Laid | Drew) -> list[Reading]:
        """The readings, with those in which this move is in turn and its player holds more than was thought."""
        movers = [player for player, _ in options(seen.seats) if player]
        if fuller := [Miscount(COMMON, player, 1) for player in sorted(self.uncounted & set(movers))]:
            readings = [reading.allowing(*fuller) for reading in readings]
        if not self._settling:
            return readings
        face = max(seen.faces, key=seen.faces.__getitem__, default=None) if isinstance(seen, Laid) else None
        return [turned for reading in readings for turned in _turned_to(reading, movers, face)]

    def counted(self, player: str, at: float) -> None:
        if at >= self._until:
            self.uncounted.discard(player)

    def played(self, play: Played, state: State) -> None:
        """A card with an action may continue a run whose start was missed, so it settles nothing."""
        edition = state.game.edition
        acting = (edition.skips, edition.reverses, edition.parades)
        if self._settling and play.stays and play.card:
            self._settling = SETTLING_CARDS if Card.parse(play.card).animal in acting else self._settling - 1


def _covered(reading: Reading, **changes: Any) -> Reading:
    """Unknown cards lie on top, so a card that is taken back now is none of those remembered."""
    return Reading(replace(reading.state, top=UNKNOWN, **changes), reading.cost, miscounts=reading.miscounts)


def _turned_to(reading: Reading, movers: list[str], face: str | None) -> Iterator[Reading]:
    """Whoever moves may be due, and play may be going either way round."""
    state = reading.state
    for player in movers or [state.next]:
        expected = state.is_due(player) or (face is not None and continues_turn(state, player, Card.parse(face)))
        turned = reading if expected else after(reading, SetTurn(player), cost=COMMON).reading
        yield turned
        if state.game.edition.reverses and len(state.game.players) > 2:
            due = after(turned, SetTurn(player), cost=COMMON).reading
            yield replace(due, state=replace(due.state, direction=-due.state.direction))
