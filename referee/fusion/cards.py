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
    FACES,
    LOST,
    MATCHING,
    MISMATCHING,
    MUDDLED,
    SETTLES,
    STACKS,
    Rates,
)
from cocotaki.referee.fusion.senses import Candidate, Claims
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
    muddles: bool = False  # it leaves the table unsure of the turn


class Context(NamedTuple):
    """What the table has been told, and what the eyes could not see, since the move before."""

    invited: Collection[str]  # to play
    lifts: Moment | None  # the card that its player has been asked to lift
    lifter: str | None  # for whom this may only be showing what lay beneath it, or laying it again
    comes_back: bool  # the same, whoever lays it
    draws_unseen: bool


def seat_shares(seats: Odds, state: State) -> Odds:
    """The likelihood of this report for each player's arm. What the odds lack of 1 may be anybody's."""
    players = state.game.players
    rest = max(0.0, 1 - sum(seats.get(name, 0) for name in players)) / len(players)
    return {name: share for name in players if (share := seats.get(name, 0) + rest)}


def face_shares(faces: Odds) -> tuple[dict[Card, float], float]:
    """The odds of each card, and that it was not read."""
    return {Card.parse(face): share for face, share in faces.items()}, max(0.0, 1 - sum(faces.values()))


def unseen_card(hypothesis: Hypothesis, player: str, card: Card, last: bool = False) -> Iterator[Hypothesis]:
    """With a lawful card that nobody saw, if this can be one."""
    state = hypothesis.state
    counts = {count: share for count, share in hypothesis.counts(player).items() if (count == 1) == last}
    if counts and (continues_turn(state, player, card) or not forbidden(state, player, card)):
        yield hypothesis.counting(player, counts).after(_faultless(state, Play(player, card)))


def shows_beneath(hypothesis: Hypothesis, card: Card, rates: Rates) -> float:
    """The probability that this face is reported once the top card has been lifted."""
    top = hypothesis.pile[-1]
    beneath = top.before.top
    if beneath == UNKNOWN:
        return 1 / FACES if hypothesis.lifted in (None, UNKNOWN) else float(card == hypothesis.lifted)
    hidden = (card.animal == beneath.animal) * (card.colour == beneath.colour if beneath.colour else 1 / COLOURS)
    if top.under is None:
        return hidden * (rates.uncovered if beneath.colour else 1)
    hidden += (card.animal == beneath.animal) * rates.goes_on / COLOURS  # a third card lay between them
    alone = 1.0 if hypothesis.lifted else 1 - rates.lifts_both  # he may show it after lifting both
    return hidden * alone + rates.lifts_both * rates.uncovered * (card == top.under)


def _faultless(state: State, play: Play) -> Play:
    owed = state.game.edition.call_for(play.card)
    return replace(play, said=frozenset([owed] if owed else []))


class Landing:
    """One `Laid`, and the ways in which a hypothesis can explain it."""

    def __init__(self, seen: Laid, state: State, calls: Calls, rates: Rates, context: Context) -> None:
        self._seen, self._calls, self._rates, self._context = seen, calls, rates, context
        self._moment, self._edition = Moment(seen.at, seen.id), state.game.edition
        self._faces, self._unread = face_shares(seen.faces)
        sure = seen.sure * (1 - rates.thing * self._unread * (not seen.is_new))
        self._unsure, seats = 1 - sure, seat_shares(seen.seats, state)
        self._seats = {name: share * sure for name, share in seats.items()}
        self._may_be_a_stack = self._edition.cards_a_turn != 1 and not seen.counted
        self._said: dict[object, list[Said]] = {}
        self._said_beneath: dict[object, list[Candidate]] = {}
        self._step = cache(step)  # hypotheses often differ in nothing that the rules know of
        self._near = {heard.at for name in seats for heard in calls.near(seen.at, name)}
        bare, self._player = Hypothesis(state), max(seats, key=seats.__getitem__)
        self._most = {
            card: max(each.likelihood for each, _ in self._options(bare, self._player, card))
            for card in (*self._faces, UNKNOWN)
        }
        self.most = max(1.0, *self._most.values()) * MATCHING  # no hypothesis can gain more than this factor

    def no_move(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The top card was only moved, or it shows again because a forbidden card or a cup has left it."""
        rates, state, lying = self._rates, hypothesis.state, hypothesis.lying
        if is_doubted := not lying and (hypothesis.lifted or hypothesis.has_on_top(self._context.lifts)):
            yield from self._lifting(hypothesis)
            hypothesis = hypothesis.times(1 - rates.lifts * self._unread)  # a cup is no likelier now than a card is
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
        yield hypothesis.times(self._unsure * max(rates.false_face, same + self._unread) + twin * same * ANIMALS)
        if lying:
            yield hypothesis._replace(lying=None).times(
                self._faces.get(state.top, 0) * ANIMALS * (1 - rates.left_lying)
            )
        elif (
            hypothesis.pile
            and not is_doubted
            and (shows := self._faces.get((laid := hypothesis.pile[-1]).before.top, 0))
        ):
            returned = hypothesis.without_top().noting(Note(self._moment, (Returned(laid.player),)))
            prior = rates.noticed if hypothesis.may_go_back() else rates.takes_back
            prior *= max(self._seen.seats.get(laid.player, 0), rates.taken_by_another)
            yield returned.times(
                shows * ANIMALS * (prior * rates.uncovered if self._was_read(laid.card) else rates.thing)
            )

    def _lifting(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """He shows what lies beneath his card, or puts the card back, perhaps with its call once more."""
        rates, top = self._rates, hypothesis.pile[-1]
        arm = max(self._seen.seats.get(top.player, 0), 1 - sum(self._seen.seats.values()), rates.taken_by_another**2)
        arm *= rates.false_stack if self._seen.several and not top.under else 1
        for card, share in self._faces.items():
            shown, prior = (
                (None, 1.0)
                if hypothesis.lifted and card == top.card
                else (card, shows_beneath(hypothesis, card, rates))
            )
            held = hypothesis.showing(shown).times(share * FACES * rates.lifts * prior * arm)
            yield held.times(1 - rates.calls_again)
            said = (each for each, _ in self._options(held, top.player, card) if each.heard)
            yield from (held.claiming(each).times(rates.calls_again) for each in said)

    def bases(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """What the card landed on."""
        if hypothesis.lifted:
            impatient = self._rates.plays_while_lifting if self._player == hypothesis.pile[-1].player else 1
            going_on = hypothesis.times((1 - self._rates.lifts) * impatient)
            yield going_on.without_top()
            yield going_on._replace(lifted=None)  # it went back unseen
            return
        if hypothesis.has_on_top(self._context.lifts):
            hypothesis = hypothesis.times(1 - self._rates.lifts)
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
                for base, under in self._stacks(hypothesis.times(face * seat), player, card, floor):
                    for way in self._on_unseen_card(self._ways(base, Play(player, card), least)):
                        if (under or way.before.weight >= least) and not (unseen and way.mistake):
                            for branch in self._lay(way, under, floor, unseen):
                                floor = max(floor, branch.weight * NEGLIGIBLE)
                                yield branch

    def _is_with(self, pile: tuple[LaidCard, ...]) -> bool:
        """Whether this comes while the top card is still landing."""
        return bool(pile) and self._seen.at - pile[-1].moment.at < SAME_LANDING

    def _was_read(self, card: Card) -> bool:
        return card.colour is not None or card.animal == self._edition.wild

    def _options(self, hypothesis: Hypothesis, player: str, card: Card) -> list[Said]:
        key = self._claims(hypothesis), player, card, *((laid.moment, laid.card) for laid in hypothesis.pile[-1:])
        if key not in self._said:
            self._said[key] = self._calls.with_card(hypothesis, self._seen.at, player, card)
        return self._said[key]

    def _beneath(self, hypothesis: Hypothesis, player: str, card: Card, top: Card) -> list[Candidate]:
        if (key := (self._claims(hypothesis), player, card, top)) not in self._said_beneath:
            self._said_beneath[key] = self._calls.with_hidden_card(hypothesis, self._seen.at, player, card, top)
        return self._said_beneath[key]

    def _claims(self, hypothesis: Hypothesis) -> Claims:
        return frozenset(claim for claim in hypothesis.claims if claim[0] in self._near)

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
    ) -> Iterator[tuple[Hypothesis, Card | None]]:
        """A neat stack shows only its top card, and the one beneath may be the one that matched."""
        rates, state, seen = self._rates, hypothesis.state, self._seen
        if not self._may_be_a_stack or card.animal in (self._edition.wild, UNKNOWN.animal):
            yield hypothesis, None
            return

        def hides(stack: float) -> float:
            return sum(STACKS.values()) if seen.several else seen.beneath + (1 - seen.beneath) * stack * rates.goes_on

        def alone(stack: float) -> float:
            """The second card of a pair could have come with the first, and did not. Any other tells nothing."""
            is_second = continues_turn(state, player, card) and card.animal == state.top.animal
            return (1 - hides(0)) * (1 - stack * is_second)

        yield hypothesis.stacking(alone), None
        by_colour = not continues_turn(state, player, card) and card.animal != state.top.animal
        beneath = Card(state.top.colour if by_colour else None, card.animal)
        # `_ways` weighs the top card as one that goes on, which `hidden` has allowed for.
        opens = self._lawful(state, player, card) / (FACES if beneath.colour else ANIMALS) / rates.goes_on
        stacked = [hypothesis.stacking(hides).times(opens)]
        for share in (each / sum(STACKS.values()) for each in STACKS.values()) if seen.several else [1.0]:
            called = (each.claiming(said) for each in stacked for said in self._beneath(each, player, beneath, card))
            weighty = (
                each for each in called if each.weight * share * self._most.get(card, self.most) * MATCHING >= floor
            )
            stacked = [under for each in weighty for under in unseen_card(each, player, beneath)]
            yield from ((each.times(share), state.top) for each in stacked)

    def _lawful(self, state: State, player: str, card: Card) -> float:
        """The prior of this card if he may lay it, as a ratio to that of a card at random."""
        rates, turn = self._rates, state.turn
        if turn and continues_turn(state, player, card):
            return rates.goes_on * ANIMALS if turn.animal == card.animal else 1.0
        if state.parade or player in state.parade_round:
            return (1 - rates.draws_in_parade) * ANIMALS
        return (1 - rates.draws) * (MATCHING if card.colour and state.top.colour else 1.0)

    def _ways(self, hypothesis: Hypothesis, play: Play, least: float = 0) -> Iterator[Way]:
        state, rates, player, card = hypothesis.state, self._rates, play.player, play.card
        turn, fit = state.turn, MATCHING if card.colour and state.top.colour else 1.0
        if continues_turn(state, player, card):
            yield Way(hypothesis.times(self._lawful(state, player, card)), play)
            return
        if turn and turn.player == player and turn.animal == UNKNOWN.animal:
            same = replace(state, turn=replace(turn, animal=card.animal))
            yield Way(hypothesis._replace(state=same).times(rates.goes_on), play)
        mistake, steady = forbidden(state, player, card), hypothesis.times(1 - hypothesis.adrift)
        if mistake is None:
            yield Way(steady.times(self._lawful(state, player, card)), play)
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
        if player in self._context.invited:  # whoever was due may then play too
            yield from (way._replace(muddles=True) for way in self._ways(due, play))
            return
        # It is mostly whoever was skipped, is impatient to be next, or has just drawn. Half of such cards match.
        eager = {state.after(state.next), state.after(state.turn.player) if state.turn else state.after(state.next, -1)}
        share = (1 / (len(state.hands) - 1) + (player in eager) / len(eager)) / 2
        matches = 0 if forbidden(due.state, player, play.card) else fit
        prior = rates.out_of_turn * share * (1 + matches) / 2
        yield Way(hypothesis.times(prior), replace(play, pardoned=True), Mistake.OUT_OF_TURN)

    def _lay(self, way: Way, under: Card | None, floor: float, unseen: bool) -> Iterator[Hypothesis]:
        start, player, card, edition = way.before, way.play.player, way.play.card, self._edition
        if (debt := start.debt(player)) and debt.is_due and self._seen.at > debt.since + OVERDUE:
            never = self._rates.unpaid if self._context.draws_unseen else self._rates.never_paid
            start = start.blurred(player, {-debt.cards: never}).owing(player, debt := debt._replace(lapsed=True))
        if debt and debt.reminded:  # he has played on after the reminder too
            start = start.owing(player, debt._replace(reminded=False))
        name = str(card) if card in self._faces else None
        why = Evidence(start.state.next, str(start.state.top), name, name and edition.call_for(card))
        veto = Unclear.STACK if under else vetoes.of_card(self._seen, player, readable=bool(name))
        if player == self._context.lifter or self._context.comes_back:
            veto = veto or Unclear.STACK
        if way.mistake is Mistake.NO_MATCH and start.state.top == UNKNOWN:
            veto = veto or Unclear.TURN  # only the players can know
        if way.mistake is Mistake.OUT_OF_TURN and self._context.draws_unseen:
            veto = veto or Unclear.TURN
        # A card with an action may continue a run whose start was missed, so it settles nothing.
        acts = card.animal in (edition.skips, edition.reverses, UNKNOWN.animal)
        adrift = max(
            start.adrift * (LOST if acts else SETTLES), MUDDLED * (way.muddles or bool(start.unaware_of and acts))
        )
        adrift = max(adrift, self._rates.lost_run * (card.animal == edition.reverses))
        options = self._options(start, player, card)
        if way.mistake:  # its call is not judged
            options = [(said, Fault(player, way.mistake)) for said, _ in options]
        least = floor / max(said.likelihood for said, _ in options)
        for hypothesis in (each for each in start.split(player) if each.weight >= least):
            state, rulings = self._step(hypothesis.state, _faultless(hypothesis.state, way.play))
            told = tuple(
                Played(player, name) if isinstance(r, Played) else r for r in rulings if not isinstance(r, Win)
            )
            laid = LaidCard(self._moment, player, card, hypothesis.state, under)
            pile = (*hypothesis.pile[1 - CARDS_REMEMBERED :], laid)
            covers = way.mistake is Mistake.NO_MATCH and self._may_be_a_stack and not state.winner
            landed = hypothesis._replace(state=state, pile=pile, adrift=adrift, unaware_of=None)
            for said, fault in options:
                if landed.weight * said.likelihood >= floor:
                    fault = fault and replace(fault, veto=veto or fault.veto, covers=covers)
                    evidence = replace(
                        why,
                        heard=(said.heard,) if said.heard else self._calls.near(self._seen.at, player) if fault else (),
                    )
                    note = Note(self._moment, told, fault, unseen, why=evidence, called=said.heard)
                    yield landed.noting(note).claiming(said)
