"""One account of the game so far, with its weight, and the sums over many."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from cocotaki.referee.acts import Act, SetTurn
from cocotaki.referee.cards import LAST_CARD, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.model import STACKING, TAKE_UP_STACKING, UNFOLLOWED
from cocotaki.referee.fusion.senses import Candidate
from cocotaki.referee.observations import Heard, Odds, likely
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Drawn, Played, Ruling, Unclear
from cocotaki.referee.state import State

UNKNOWN = Card(None, "unknown")
# Pruning drops the least likely hypotheses that together hold this share, and any beyond the most.
NEGLIGIBLE, MOST = 7e-4, 20
CARDS_REMEMBERED = 4
CONTESTED = 2.5  # seconds before the top card in which a sound may still be claimed by another
Counts = dict[int, float]
Key = TypeVar("Key", bound=Hashable)


class Moment(NamedTuple):
    """An input that can be ruled on."""

    at: float
    event: int | None


class LaidCard(NamedTuple):
    moment: Moment
    player: str
    card: Card
    before: State
    under: Card | None = None  # if it came as the top of a stack, the card that the stack landed on


class Debt(NamedTuple):
    """Cards that are counted in a hand, and whose picking up is therefore no draw."""

    player: str
    cards: int
    since: float
    reaches: int = 0  # `since` is then the latest
    lapsed: bool = False  # he has played on without them
    reminded: bool = False
    waived: bool = False  # they are not counted after all, but he may have reached before he heard so

    @property
    def is_due(self) -> bool:
        return not (self.reaches or self.lapsed or self.waived)

    @property
    def is_begun(self) -> bool:
        """Whether he has reached for them, but not as often as it may take."""
        return 0 < self.reaches < self.cards


@dataclass(frozen=True, slots=True)
class Fault:
    """A mistake for which nobody has been fined yet."""

    player: str | None  # None: somebody
    mistake: Mistake
    veto: Unclear | None = None  # why the referee may not fine it, however likely it is
    covers: bool = False  # a card that would explain it may lie beneath, and nobody has looked
    ripe: float = field(default=0, compare=False)  # until then a card may yet land that explains it


@dataclass(frozen=True, slots=True)
class Note:
    """What a hypothesis takes a recent input for."""

    moment: Moment
    rulings: tuple[Ruling, ...] = ()
    fault: Fault | None = None
    unseen: bool = False  # a move that nobody reported came before it
    pays_for: Moment | None = None  # the move that the table fined
    why: Evidence = field(default=Evidence(), compare=False)
    called: Heard | None = field(default=None, compare=False)  # with the card, be it the right call or not

    @property
    def is_a_move(self) -> bool:
        """Picking up cards out of turn is none."""
        return any(isinstance(each, Played) or (isinstance(each, Drawn) and each.in_turn) for each in self.rulings)


class Hypothesis(NamedTuple):
    state: State  # as the players go on, so a mistake changes it only once it is fined
    weight: float = 1.0
    notes: tuple[Note, ...] = ()
    claims: frozenset[tuple[float, str]] = frozenset()  # the calls that cards account for, by the start of their sound
    debts: tuple[Debt, ...] = ()
    lying: LaidCard | None = None  # on the pile, but no move: it was sent back and has not left, or came after a win
    lifted: Card | None = None  # what shows while the top card is held up for the referee
    unaware_of: str | None = None  # play goes on as if this player's fine had not been announced
    # He seemed to win, play went on, and he has not moved since. If he is the winner, it is play for second place.
    gone_out: str | None = None
    # Hypotheses that differ only in the rest are merged, or their number would double with each doubt.
    pile: tuple[LaidCard, ...] = ()
    spreads: tuple[tuple[str, Counts], ...] = ()  # by how much a hand may differ from the state's
    adrift: float = 0.0  # the probability that anybody may be due, with play going either way round
    stack: float = 0.0  # `Rates.stack` at this table, if this account is true

    def times(self, factor: float) -> "Hypothesis":
        return Hypothesis(self.state, self.weight * factor, *self[2:])

    def after(self, act: Act, factor: float = 1.0) -> "Hypothesis":
        return self._replace(state=step(self.state, act)[0], weight=self.weight * factor)

    def stacking(self, likelihood: Callable[[float], float]) -> "Hypothesis":
        """After something that has this likelihood for each rate of stacks: Bayes' rule over the two kinds of table."""
        seldom, often = STACKING
        stacks = min(max((self.stack - seldom) / (often - seldom), 0.0), 1.0)
        stacks += (1 - stacks) * TAKE_UP_STACKING
        total = stacks * likelihood(often) + (1 - stacks) * likelihood(seldom)
        stack = seldom + (often - seldom) * stacks * likelihood(often) / total if total else self.stack
        return self._replace(weight=self.weight * total, stack=stack)

    def noting(self, note: Note) -> "Hypothesis":
        return self._replace(notes=(*(each for each in self.notes if each.moment != note.moment), note))

    def note(self, moment: Moment) -> Note | None:
        for note in self.notes:
            if note.moment == moment:
                return note
        return None

    def mover(self, moment: Moment) -> str | None:
        rulings = note.rulings if (note := self.note(moment)) else ()
        return next((ruling.player for ruling in rulings if isinstance(ruling, Played | Drawn)), None)

    def fault(self, moment: Moment) -> Fault | None:
        return note.fault if (note := self.note(moment)) else None

    def claiming(self, said: Candidate) -> "Hypothesis":
        return self._replace(claims=self.claims | said.claims, weight=self.weight * said.likelihood)

    def debt(self, player: str) -> Debt | None:
        return next((debt for debt in self.debts if debt.player == player), None)

    def owing(self, player: str, debt: Debt | None) -> "Hypothesis":
        others = tuple(each for each in self.debts if each.player != player)
        return self._replace(debts=(*others, debt) if debt else others)

    def counts(self, player: str) -> Counts:
        held = self.state.hand(player)
        spread = next((spread for name, spread in self.spreads if name == player), {0: 1.0})
        return {held + more: share for more, share in spread.items()}

    def counting(self, player: str, counts: Counts) -> "Hypothesis":
        """With these counts of his hand. What they lack of 1 comes off the weight."""
        total, held, likeliest = sum(counts.values()), self.state.hand(player), max(counts, key=counts.__getitem__)
        if counts[likeliest] > total / 2 or counts.get(held, 0) <= total * NEGLIGIBLE:
            held = likeliest  # otherwise the last known count is the one to go by
        spread = {count - held: share / total for count, share in counts.items() if share > total * NEGLIGIBLE}
        spreads = tuple(each for each in self.spreads if each[0] != player)
        return self._replace(
            state=self.state if held == self.state.hand(player) else self.state.with_hand(player, held),
            spreads=(*spreads, (player, spread)) if len(spread) > 1 else spreads,
            weight=self.weight * total,
        )

    def blurred(self, player: str, changes: Counts) -> "Hypothesis":
        """His hand may have changed by so many cards, each with its probability. It has not become empty."""
        counts: Counts = defaultdict(float)
        for count, share in self.counts(player).items():
            for more, chance in {0: 1 - sum(changes.values()), **changes}.items():
                counts[count + more if count + more > 0 else count] += share * chance
        return self.counting(player, counts)

    def split(self, player: str) -> Iterator["Hypothesis"]:
        """One in which he holds a single card and one in which he holds more, as far as each is possible."""
        counts = self.counts(player)
        if 1 not in counts or len(counts) == 1:
            yield self
            return
        yield self.counting(player, {1: counts.pop(1)})
        yield self.counting(player, counts)

    def unwon(self, counts: Counts | None = None) -> "Hypothesis":
        """With the game still open, for a fine on its last card or because the winner has `counts` after all."""
        winner = self.state.winner
        playing = self._replace(state=replace(self.state, winner=None), gone_out=None)
        if winner and counts:
            playing = playing._replace(state=replace(playing.state, due=self.state.after(winner)))
            return playing.counting(winner, counts)
        return playing

    def after_win(self, seats: Odds, tidying: float, playing: float) -> Iterator["Hypothesis"]:
        """A sight that changes nothing. It has these likelihoods if the table is being tidied, and as a move."""
        yield self._replace(gone_out=None).times(tidying)
        if self.gone_out == self.state.winner:
            others = sum(share for name, share in seats.items() if name != self.gone_out)
            yield self.times(playing * others * UNFOLLOWED)

    def under(self, moment: Moment, player: str, faces: Odds) -> "Hypothesis":
        """After a win. Should the game go on after all, it does so from this card."""
        face = likely(faces)
        return self._replace(lying=LaidCard(moment, player, Card.parse(face) if face else UNKNOWN, self.state))

    def passed_over(self, seats: Odds) -> Iterator["Hypothesis"]:
        """Whoever seemed to win did so, if the others leave him out when play comes round to him."""
        state, player = self.state, self.gone_out
        if not player or state.winner:
            return
        last = state.turn.player if state.turn else state.next
        beyond = sum(share for name, share in seats.items() if name not in (player, state.next, last))
        if beyond and player in (state.next, state.after(last)):
            yield self._replace(state=replace(state, winner=player)).counting(player, {0: beyond})

    def turned_to(self, player: str, out_of_step: float) -> Iterator["Hypothesis"]:
        """Those in which he is due although the state says otherwise, or play goes the other way round."""
        state, players = self.state, len(self.state.game.players)
        either_way = self.adrift > out_of_step and state.game.edition.reverses and players > 2
        due = self.after(SetTurn(player), (self.adrift + out_of_step) / players / (2 if either_way else 1))
        yield due
        if either_way:
            yield due._replace(state=replace(due.state, direction=-due.state.direction))

    def has_on_top(self, moment: Moment | None) -> bool:
        return bool(self.pile) and self.pile[-1].moment == moment

    def showing(self, card: Card | None) -> "Hypothesis":
        """With the top card lifted so that this one shows, or put back. Either way, somebody has looked beneath it."""
        note, held = self.note(self.pile[-1].moment), self._replace(lifted=card)
        if note and note.fault and note.fault.covers:
            looked = replace(note, fault=replace(note.fault, covers=False))
            return held._replace(notes=tuple(looked if each is note else each for each in self.notes))
        return held

    def may_go_back(self) -> bool:
        """Whether the top card is forbidden, and has not been fined."""
        note = self.pile and self.note(self.pile[-1].moment)
        return bool(note and note.fault and note.fault.mistake.forbids_card)

    def without_top(self) -> "Hypothesis":
        """As it was before the last card, which is back in its hand."""
        laid, now = self.pile[-1], self.state
        hands = now.with_hand(laid.player, now.hand(laid.player) + 1).hands
        state = replace(
            laid.before, top=self.lifted or laid.before.top, hands=hands, fined=now.fined, warned=now.warned
        )
        return self._replace(state=state, pile=self.pile[:-1], lifted=None)


def shares(hypotheses: Iterable[Hypothesis], key: Callable[[Hypothesis], Key]) -> dict[Key, float]:
    """The probability of each value of `key`, the likeliest first."""
    sums: dict[Key, float] = defaultdict(float)
    for hypothesis in hypotheses:
        sums[key(hypothesis)] += hypothesis.weight
    total = sum(sums.values())
    return {value: weight / total for value, weight in sorted(sums.items(), key=lambda pair: -pair[1])}


def probability(hypotheses: list[Hypothesis], holds: Callable[[Hypothesis], object]) -> float:
    return sum(each.weight for each in hypotheses if holds(each)) / sum(each.weight for each in hypotheses)


def faults(hypotheses: list[Hypothesis], moment: Moment) -> dict[Fault, float]:
    return {fault: share for fault, share in shares(hypotheses, lambda each: each.fault(moment)).items() if fault}


def claim_shares(hypotheses: list[Hypothesis]) -> dict[tuple[float, str], float]:
    sums: dict[tuple[float, str], float] = defaultdict(float)
    total = sum(each.weight for each in hypotheses)
    for hypothesis in hypotheses:
        for claim in hypothesis.claims:
            sums[claim] += hypothesis.weight / total
    return dict(sums)


def count_shares(hypotheses: list[Hypothesis], player: str) -> Counts:
    counts: Counts = defaultdict(float)
    total = sum(hypothesis.weight for hypothesis in hypotheses)
    for hypothesis in hypotheses:
        for count, share in hypothesis.counts(player).items():
            counts[count] += share * hypothesis.weight / total
    return counts


def merged(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Equal hypotheses add up. The result is pruned by mass, sums to 1, and has the likeliest first."""
    ranked = sorted(hypotheses, key=lambda each: -each.weight)
    groups: dict[Hashable, list[Hypothesis]] = defaultdict(list)
    for each in (each for each in ranked if each.weight > ranked[0].weight * NEGLIGIBLE / 10):
        since = each.pile[-1].moment.at - CONTESTED if each.pile else 0
        claims = frozenset(claim for claim in each.claims if claim[0] > since or claim[1] == LAST_CARD)
        going_on = not each.lying, each.lifted, each.unaware_of, each.gone_out
        groups[replace(each.state, hands=()), each.notes, claims, each.debts, going_on].append(each)
    sums = sorted(((sum(each.weight for each in group), group) for group in groups.values()), key=lambda s: -s[0])
    kept, total = sums[:MOST], sum(weight for weight, _ in sums[:MOST])
    dropped = 0.0
    while (dropped := dropped + kept[-1][0]) < total * NEGLIGIBLE:
        kept.pop()
    return [_mixed(group, weight)._replace(weight=weight / total) for weight, group in kept]


def _mixed(group: list[Hypothesis], weight: float) -> Hypothesis:
    first = mixed = group[0]
    if len(group) == 1:
        return first
    if any((each.state.hands, each.spreads) != (first.state.hands, first.spreads) for each in group):
        for player in first.state.game.players:
            if any(each.counts(player) != first.counts(player) for each in group[1:]):
                mixed = mixed.counting(player, count_shares(group, player))
    adrift = sum(each.adrift * each.weight for each in group) / weight
    return mixed._replace(adrift=adrift, stack=sum(each.stack * each.weight for each in group) / weight)
