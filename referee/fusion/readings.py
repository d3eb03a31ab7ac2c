"""The plausible readings of a game, and how each one branches at an observation.

A cost is a negative log of odds: a reading that costs 3 more than the best is 20 times less likely.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cocotaki.referee.acts import Act, Play
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.observations import Odds
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine, Ruling, Unclear
from cocotaki.referee.state import State

# Readings that cost this much more than the best are dropped, and so can no longer prevent a fine.
MARGIN = 3.5
MOST_READINGS = 12
# What it costs to assume something that was not observed.
COMMON, UNUSUAL, RARE = 1.0, 2.0, 3.0
UNKNOWN = Card(None, "unknown")


@dataclass(frozen=True, slots=True)
class LaidCard:
    player: str
    card: Card
    at: float = field(compare=False)
    state_before: State = field(compare=False)
    readable: bool = field(default=True, compare=False)


@dataclass(frozen=True, slots=True, order=True)
class Miscount:
    """At this further cost, the player holds this many cards more."""

    cost: float
    player: str
    cards: int


@dataclass(frozen=True, slots=True)
class Reading:
    state: State
    cost: float = field(default=0, compare=False)
    forbidden: LaidCard | None = None  # still lying on the pile
    recent: tuple[LaidCard, ...] = field(default=(), compare=False)  # the last cards that stayed
    unheeded: str | None = None  # play goes on as if this player's fine had not been announced
    # Other hand counts are kept here and not as readings of their own, whose number would double with each doubt.
    miscounts: tuple[Miscount, ...] = field(default=(), compare=False)

    @property
    def unread(self) -> LaidCard | None:
        """The last card that stayed, if it could not be read."""
        return self.recent[-1] if self.recent and not self.recent[-1].readable else None

    def costing(self, extra: float) -> "Reading":
        return replace(self, cost=self.cost + extra)

    def allowing(self, *miscounts: Miscount) -> "Reading":
        cheapest: dict[tuple[str, int], Miscount] = {}
        for miscount in sorted((*self.miscounts, *miscounts)):
            if miscount.cards and miscount.cost <= MARGIN:
                cheapest.setdefault((miscount.player, miscount.cards), miscount)
        return replace(self, miscounts=tuple(cheapest.values()))

    def counted(self, player: str, but: int | None = None) -> "Reading":
        """With no doubt left about this player's hand, or about these `but` cards of it."""
        kept = (each for each in self.miscounts if each.player != player or but not in (None, each.cards))
        return replace(self, miscounts=tuple(kept))

    def recounted(self, player: str) -> list["Reading"]:
        """A reading for each count of this player's hand, once he may be close to winning."""
        held, sure = self.state.hand(player), self.counted(player)
        counts = [(held + each.cards, each.cost) for each in self.miscounts if each.player == player]
        if min([held, *(cards for cards, _ in counts)]) > 1:
            return [self]
        others = (replace(sure, state=self.state.with_hand(player, n)).costing(cost) for n, cost in counts if n > 0)
        return [sure, *others]


@dataclass(frozen=True, slots=True)
class Branch:
    """A reading after one more event, with the rulings that the event brings in it."""

    reading: Reading
    rulings: tuple[Ruling, ...] = ()
    why: Evidence = field(default_factory=Evidence)
    # For a branch with a fine:
    mercy: "Branch | None" = None  # the same event, let pass
    unclear: Unclear | None = None  # why the fine cannot be trusted
    excused: bool = False  # it is so unlikely that the table need not be asked

    @property
    def cost(self) -> float:
        return self.reading.cost

    @property
    def fine(self) -> Fine | None:
        return next((ruling for ruling in self.rulings if isinstance(ruling, Fine)), None)


def after(reading: Reading, *acts: Act, cost: float = 0) -> Branch:
    """The branch in which these acts happened. If they bring a fine, its mercy is that they did not."""
    state, rulings = reading.state, list[Ruling]()
    for act in acts:
        state, more = step(state, act)
        rulings += more
    branch = Branch(replace(reading, state=state, cost=reading.cost + cost), tuple(rulings))
    return replace(branch, mercy=Branch(reading.costing(cost))) if branch.fine else branch


def faultless(state: State, player: str, card: Card) -> Play:
    """The card, played with the call that it asks for."""
    owed = state.game.edition.call_for(card)
    return Play(player, card, frozenset([owed] if owed else []))


def options(odds: Odds) -> Iterator[tuple[str | None, float]]:
    """Each name worth considering with its cost; None stands for "none of these"."""
    for name, share in [*odds.items(), (None, 1 - sum(odds.values()))]:
        if share > math.exp(-MARGIN):
            yield name, -math.log(min(share, 1))


def plausible(branches: Iterable[Branch]) -> list[Branch]:
    """The branches within the margin, the best first."""
    ranked = sorted(branches, key=lambda branch: branch.cost)
    return [branch for branch in ranked if branch.cost <= ranked[0].cost + MARGIN]


def distinct(readings: Iterable[Reading]) -> list[Reading]:
    """The best few different readings, with costs counted from the best."""
    merged: dict[Reading, Reading] = {}
    for reading in sorted(readings, key=lambda reading: reading.cost):
        but_for_hands = replace(reading, state=replace(reading.state, hands=()))
        first = merged.get(but_for_hands)
        merged[but_for_hands] = first.allowing(*_differences(reading, first)) if first else reading
    ranked = list(merged.values())
    best = ranked[0].cost
    return [reading.costing(-best) for reading in ranked[:MOST_READINGS] if reading.cost <= best + MARGIN]


def _differences(reading: Reading, better: Reading) -> Iterator[Miscount]:
    extra = reading.cost - better.cost
    more = {player: reading.state.hand(player) - better.state.hand(player) for player in reading.state.game.players}
    yield from (Miscount(extra, player, cards) for player, cards in more.items())
    yield from (Miscount(extra + m.cost, m.player, more[m.player] + m.cards) for m in reading.miscounts)


def unheeded(branch: Branch) -> Iterator[Reading]:
    """How play goes on among players who have not yet taken in this branch's fine."""
    fine, fined = branch.fine, branch.reading
    if fine is None or branch.mercy is None:
        return
    passed = branch.mercy.reading
    if passed.state.winner is None:
        held = passed.state.hand(fine.player) + fine.cards + fine.parade
        state = replace(passed.state.with_hand(fine.player, held), fined=fined.state.fined, warned=fined.state.warned)
        recent = (replace(fined.forbidden, state_before=fined.state),) if fined.forbidden else passed.recent
        cost = UNUSUAL if fined.forbidden else COMMON
        going_on = replace(passed, state=state, recent=recent, unheeded=fine.player).costing(cost)
        yield going_on
        if fine.mistake is Mistake.OUT_OF_TURN and state.game.edition.reverses:
            # The referee may have missed a reversal, and must not fine the whole table in turn.
            yield replace(going_on, state=replace(state, direction=-state.direction))
    if fined.forbidden:
        before = fined.forbidden.state_before
        now = fined.state
        state = replace(before, hands=now.hands, fined=now.fined, warned=now.warned, parade=now.parade)
        yield replace(fined, state=state, unheeded=fine.player).costing(COMMON)
