"""How a hypothesis branches over a card that lands on the pile."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cocotaki.referee.acts import Play, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import vetoes
from cocotaki.referee.fusion.calls import Calls, Said
from cocotaki.referee.fusion.hypothesis import (
    CARDS_REMEMBERED,
    NEGLIGIBLE,
    UNKNOWN,
    Fault,
    Hypothesis,
    LaidCard,
    Moment,
    Note,
)
from cocotaki.referee.fusion.model import (
    ANIMALS,
    COLOURS,
    LOST,
    MATCHING,
    MISMATCHING,
    MUDDLED,
    SEAT_POWER,
    SETTLES,
    STACKS,
    Rates,
    sharpened,
)
from cocotaki.referee.fusion.senses import Candidate
from cocotaki.referee.observations import Laid, Odds
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import continues_turn, forbidden, step
from cocotaki.referee.rulings import Played, Returned, Unclear, Win
from cocotaki.referee.state import State

# Seconds.
LATE_CARD = 3.0  # a card of the same animal still belongs to a player's turn for this long, whoever has begun
SAME_LANDING = 0.5  # hardly any hand lays two cards this quickly
OVERDUE = 8.0  # a fine is normally picked up by then


class Way(NamedTuple):
    """A way to play a card. The prior is in the weight, as a ratio to that of a card at random."""

    before: Hypothesis
    play: Play
    mistake: Mistake | None = None


def seat_shares(seats: Odds, state: State, rates: Rates) -> Odds:
    """The likelihood of this report for each player's arm."""
    players, mixed_up = state.game.players, rates.neighbours_arm
    shares, rest = sharpened({name: odds for name, odds in seats.items() if name in players}, SEAT_POWER)
    beside = {name: sum(shares.get(state.after(name, steps), 0) for steps in (-1, 1)) / 2 for name in players}
    odds = {name: (1 - mixed_up) * shares.get(name, 0) + mixed_up * beside[name] for name in players}
    return {name: share + rest / len(players) for name, share in odds.items() if share or rest}


def unseen_card(hypothesis: Hypothesis, player: str, card: Card, last: bool = False) -> Iterator[Hypothesis]:
    """With a lawful card that nobody saw, if this can be one."""
    state = hypothesis.state
    counts = {count: share for count, share in hypothesis.counts(player).items() if (count == 1) == last}
    if counts and (continues_turn(state, player, card) or not forbidden(state, player, card)):
        yield hypothesis.counting(player, counts).after(_faultless(state, Play(player, card)))


def _faultless(state: State, play: Play) -> Play:
    owed = state.game.edition.call_for(play.card)
    return replace(play, said=frozenset([owed] if owed else []))


class Landing:
    """One `Laid`, and the ways in which a hypothesis can explain it."""

    def __init__(self, seen: Laid, state: State, calls: Calls, rates: Rates, invited: Collection[str]) -> None:
        """`invited` are those whom the referee has just told to play."""
        self._seen, self._calls, self._rates, self._invited = seen, calls, rates, invited
        self._moment, self._edition = Moment(seen.at, seen.id), state.game.edition
        faces, self._unread = sharpened(seen.faces)
        self._faces = {Card.parse(face): share for face, share in faces.items()}
        sure, self._unsure = sharpened({"card": min(seen.sure, 1 - rates.thing * self._unread)})
        self._seats = {name: share * sure["card"] for name, share in seat_shares(seen.seats, state, rates).items()}
        self._said: dict[object, list[Said]] = {}
        self._step = cache(step)  # hypotheses often differ in nothing that the rules know of
        self._near = {heard.at for heard in calls.near(seen.at)}
        bare, self._player = Hypothesis(state), max(self._seats, key=self._seats.__getitem__)
        self._most = {
            card: max(each.likelihood for each, _ in self._options(bare, self._player, card))
            for card in (*self._faces, UNKNOWN)
        }
        self.most = max(1.0, *self._most.values()) * MATCHING  # no hypothesis can gain more than this factor

    def no_move(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The top card was only moved, or it shows again because a forbidden card or a cup has left it."""
        rates, state, lying = self._rates, hypothesis.state, hypothesis.lying
        if state.winner:
            said = sum(each.likelihood for each, _ in self._options(hypothesis, "", UNKNOWN))
            tidying = rates.tidies * max(1.0, rates.calls_while_tidying * said) / len(state.hands)
            playing = (
                (1 - rates.draws) * MATCHING * sum(self._most[card] * share for card, share in self._faces.items())
            )
            covered = hypothesis.under(self._moment, self._player, self._seen.faces)
            yield from covered.after_win(self._seats, tidying, playing)
            return
        same = self._faces.get(lying.card if lying else state.top, 0)
        twin = rates.seen_twice if self._is_with(hypothesis.pile) and self._seen.sure < 1 else rates.false_twin
        yield hypothesis.times(self._unsure * (1 + same + self._unread) / 2 + twin * same * ANIMALS)
        if lying:
            yield hypothesis._replace(lying=None).times(
                self._faces.get(state.top, 0) * ANIMALS * (1 - rates.left_lying)
            )
        elif hypothesis.pile and (shows := self._faces.get((laid := hypothesis.pile[-1]).before.top, 0)):
            returned = hypothesis.without_top().noting(Note(self._moment, (Returned(laid.player),)))
            prior = rates.noticed if hypothesis.may_go_back() else rates.takes_back
            yield returned.times(
                shows * ANIMALS * (prior * rates.uncovered if self._was_read(laid.card) else rates.thing)
            )

    def bases(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """What the card landed on."""
        if self._is_with(hypothesis.pile) and not self._was_read((laid := hypothesis.pile[-1]).card):
            hypothesis = hypothesis.without_top().noting(Note(laid.moment))  # it was this card, under the hand
        if not (lying := hypothesis.lying):
            yield hypothesis
            return
        cleared = hypothesis._replace(lying=None)
        yield cleared.after(SetTop(lying.card), self._rates.left_lying).blurred(lying.player, {-1: 1.0})
        yield cleared.times(1 - self._rates.left_lying)

    def moves(self, hypothesis: Hypothesis, floor: float, unseen: bool) -> Iterator[Hypothesis]:
        """Those that would weigh less than `floor` are left out. After an `unseen` move only lawful ones count."""
        for card, face in self._cards(hypothesis.state):
            for player, seat in sorted(self._seats.items(), key=lambda pair: -pair[1]):
                least = floor / self._most.get(card, self.most)
                if hypothesis.weight * face * seat * MATCHING < least:
                    continue
                for under, hidden in self._stacks(hypothesis.times(face * seat), player, card, floor):
                    for way in self._on_unseen_card(self._ways(under, Play(player, card), least)):
                        if (hidden or way.before.weight >= least) and not (unseen and way.mistake):
                            for branch in self._lay(way, hidden, floor, unseen):
                                floor = max(floor, branch.weight * NEGLIGIBLE)
                                yield branch

    def _is_with(self, pile: tuple[LaidCard, ...]) -> bool:
        """Whether this comes while the top card is still landing."""
        return bool(pile) and self._seen.at - pile[-1].moment.at < SAME_LANDING

    def _was_read(self, card: Card) -> bool:
        return card.colour is not None or card.animal == self._edition.wild

    def _options(self, hypothesis: Hypothesis, player: str, card: Card) -> list[Said]:
        claims = frozenset(claim for claim in hypothesis.claims if claim[0] in self._near)
        key = claims, player, card, *((laid.moment, laid.card) for laid in hypothesis.pile[-1:])
        if key not in self._said:
            self._said[key] = self._calls.with_card(hypothesis, self._seen.at, player, card)
        return self._said[key]

    def _cards(self, state: State) -> Iterator[tuple[Card, float]]:
        """An unread card may have any action."""
        yield from self._faces.items()
        edition = self._edition
        animals = {edition.skips, edition.parades, edition.reverses, edition.wild, state.top.animal}
        acting = sorted(animal for animal in animals if animal and animal != UNKNOWN.animal)
        yield UNKNOWN, self._unread * (1 - len(acting) / ANIMALS)
        yield from ((Card(None, animal), self._unread / ANIMALS) for animal in acting)

    def _stacks(
        self, hypothesis: Hypothesis, player: str, card: Card, floor: float
    ) -> Iterator[tuple[Hypothesis, int]]:
        """A neat stack shows only its top card, and the one beneath may be the one that matched."""
        hidden = STACKS if self._seen.several else {1: max(self._seen.beneath, self._rates.stack)}
        yield hypothesis.times(1 - sum(hidden.values())), 0
        state = hypothesis.state
        by_colour = not continues_turn(state, player, card) and card.animal != state.top.animal
        beneath = Card(state.top.colour if by_colour else None, card.animal)
        stacked = [hypothesis.times(1 / COLOURS if beneath.colour else 1)]
        for count, share in hidden.items() if self._edition.cards_a_turn != 1 else ():
            laid = (under for each in stacked for under in unseen_card(each, player, beneath))
            called = (h for each in laid for h in self._calls.with_hidden_card(each, self._seen.at, player, beneath))
            stacked = [each for each in called if each.weight * share * self.most >= floor]
            yield from ((each.times(share), count) for each in stacked)

    def _ways(self, hypothesis: Hypothesis, play: Play, least: float = 0) -> Iterator[Way]:
        state, rates, player, card = hypothesis.state, self._rates, play.player, play.card
        turn, fit = state.turn, MATCHING if card.colour and state.top.colour else 1.0
        if continues_turn(state, player, card):
            yield Way(hypothesis.times(1 if turn and turn.animal != card.animal else rates.goes_on * ANIMALS), play)
            return
        if turn and turn.player == player and turn.animal == UNKNOWN.animal:
            same = replace(state, turn=replace(turn, animal=card.animal))
            yield Way(hypothesis._replace(state=same).times(rates.goes_on), play)
        mistake, steady = forbidden(state, player, card), hypothesis.times(1 - hypothesis.adrift)
        if mistake is None:
            parading = state.parade or player in state.parade_round
            yield Way(
                steady.times((1 - rates.draws_in_parade) * ANIMALS if parading else (1 - rates.draws) * fit), play
            )
        elif mistake is not Mistake.OUT_OF_TURN:
            yield Way(steady.times(rates.mismatch * MISMATCHING), replace(play, pardoned=True), mistake)
        else:
            yield from self._not_due(steady, play, fit)
        lost = hypothesis.adrift + rates.out_of_step * (mistake is Mistake.OUT_OF_TURN)
        if hypothesis.weight * lost * fit / len(state.hands) > least:
            turned = hypothesis.turned_to(player, rates.out_of_step)
            yield from (Way(each.times(fit), play) for each in turned if not forbidden(each.state, player, card))

    def _on_unseen_card(self, ways: Iterable[Way]) -> Iterator[Way]:
        """The rules let any card follow one that nobody saw, but players mismatch it as often as any other."""
        for way in ways:
            yield way
            state, play = way.before.state, way.play
            if not way.mistake and state.top == UNKNOWN and not continues_turn(state, play.player, play.card):
                share = self._rates.mismatch / (1 - self._rates.draws)
                yield Way(way.before.times(share), replace(play, pardoned=True), Mistake.NO_MATCH)

    def _not_due(self, hypothesis: Hypothesis, play: Play, fit: float) -> Iterator[Way]:
        state, rates, player = hypothesis.state, self._rates, play.player
        his = [laid for laid in hypothesis.pile if laid.player == player][-1:]
        late = his and his[0].card.animal == play.card.animal and self._seen.at - his[0].moment.at <= LATE_CARD
        if late and self._edition.cards_a_turn != 1:
            yield Way(hypothesis.times(rates.late_card * ANIMALS), replace(play, late=True))
            # Players go by either card after such a muddle.
            yield Way(hypothesis.times(rates.late_card * ANIMALS / 2), replace(play, pardoned=True))
            return
        due = hypothesis.after(SetTurn(player), rates.plays_on)
        if player in self._invited:
            yield from self._ways(due, play)
            return
        # It is mostly whoever was skipped, or is impatient to be next. Half of the time the card would have matched.
        eager = {state.after(state.next), state.after(state.turn.player if state.turn else state.next)}
        share = (1 / (len(state.hands) - 1) + (player in eager) / len(eager)) / 2
        matches = 0 if forbidden(due.state, player, play.card) else fit
        prior = rates.out_of_turn * share * (1 + matches) / 2
        yield Way(hypothesis.times(prior), replace(play, pardoned=True), Mistake.OUT_OF_TURN)

    def _lay(self, way: Way, hidden: int, floor: float, unseen: bool) -> Iterator[Hypothesis]:
        start, player, card, edition = way.before, way.play.player, way.play.card, self._edition
        if (debt := start.debt(player)) and debt.is_due and self._seen.at > debt.since + OVERDUE:
            start = start.blurred(player, {-debt.cards: self._rates.unpaid}).owing(player, debt._replace(lapsed=True))
        name = str(card) if card in self._faces else None
        why = Evidence(start.state.next, str(start.state.top), name, name and edition.call_for(card))
        veto = Unclear.STACK if hidden else vetoes.of_card(self._seen, player, readable=bool(name))
        if way.mistake is Mistake.NO_MATCH and start.state.top == UNKNOWN:
            veto = veto or Unclear.TURN  # only the players can know
        # A card with an action may continue a run whose start was missed, so it settles nothing.
        acts = card.animal in (edition.skips, edition.reverses, UNKNOWN.animal)
        adrift = max(start.adrift * (LOST if acts else SETTLES), MUDDLED * bool(start.unaware_of and acts))
        adrift = max(adrift, self._rates.lost_run * (card.animal == edition.reverses))
        options = self._options(start, player, card)
        if way.mistake:  # its call is not judged
            mute = Candidate(
                None, "", max(self._rates.mute_when_forbidden, sum(s.likelihood for s, _ in options if not s.heard))
            )
            options = [
                (said, Fault(player, way.mistake)) for said in (mute, *(said for said, _ in options if said.heard))
            ]
        least = floor / max(said.likelihood for said, _ in options)
        for hypothesis in (each for each in start.split(player) if each.weight >= least):
            state, rulings = self._step(hypothesis.state, _faultless(hypothesis.state, way.play))
            told = tuple(
                Played(player, name) if isinstance(r, Played) else r for r in rulings if not isinstance(r, Win)
            )
            pile = (*hypothesis.pile[1 - CARDS_REMEMBERED :], LaidCard(self._moment, player, card, hypothesis.state))
            landed = hypothesis._replace(state=state, pile=pile, adrift=adrift, unaware_of=None)
            for said, fault in options:
                if landed.weight * said.likelihood >= floor:
                    fault = replace(fault, veto=veto) if fault and veto else fault
                    evidence = replace(
                        why, heard=(said.heard,) if said.heard else self._calls.near(self._seen.at) if fault else ()
                    )
                    note = Note(self._moment, told, fault, unseen, why=evidence)
                    yield landed.noting(note).claiming(said.heard, said.call, said.likelihood)
