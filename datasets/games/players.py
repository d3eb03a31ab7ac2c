"""The game as simulated players hold it to be: their cards, their choices and their slips. It knows no clock."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from numpy.random import Generator

from cocotaki.datasets.games.habits import happens
from cocotaki.referee.acts import Act, Draw, Penalise, Play, Say, SetTop, SetTurn
from cocotaki.referee.cards import LAST_CARD, TALK, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.rules import continues_turn, step
from cocotaki.referee.rulings import Fine, Played, Ruling
from cocotaki.referee.state import State

Item = TypeVar("Item")


class Players:
    """Given their acts, they do just those."""

    def __init__(self, deal: State, acts: Iterable[Act] = ()) -> None:
        self.deal = self.state = deal
        self.pile: list[tuple[Play, State]] = []  # the cards that could be taken back, and the game before each
        self.latest: Play | Draw | None = None
        self._turns = (
            list(run) for _, run in groupby(acts, lambda act: act.player if isinstance(act, Play) else object())
        )
        self._hands: dict[str, list[Card]] = {player: [] for player in deal.game.players}

    def turn(self) -> list[Act]:
        """What they mean to do next, or nothing if they have finished."""
        return next(self._turns, [])

    def do(self, act: Act) -> tuple[Ruling, ...]:
        """Returns what the rules make of it. The game goes on as if any mistake were none, until `fine` is called."""
        before = self.state
        self.state, rulings = step(before, act)
        if any(isinstance(ruling, Fine) for ruling in rulings):
            excused = replace(act, said=self.words(act.card), pardoned=True) if isinstance(act, Play) else None
            self.state = step(before, excused)[0] if excused else before
        if isinstance(act, Play | Draw):
            self.latest = act
        if isinstance(act, Play):
            self.pile.append((act, before))
            if act.card in self._hands[act.player]:
                self._hands[act.player].remove(act.card)
        return rulings

    def take_back(self) -> None:
        play, before = self.pile.pop()
        state = replace(before, hands=self.state.hands) if play is self.latest else replace(self.state, top=before.top)
        self.state = state.with_hand(play.player, state.hand(play.player) + 1)
        self._hands[play.player].append(play.card)
        if play is self.latest and before.turn and before.turn.player == play.player and self.pile:
            self.latest = self.pile[-1][0]

    def fine(self, player: str, mistake: Mistake, lying: bool = False) -> None:
        """The turn passes as a fine makes it. A forbidden card that is left `lying` loses its action."""
        state, hands = self.state, self.state.hands
        if state.winner in (None, player):
            state = step(replace(self.pile[-1][1] if lying else state, winner=None), Penalise(player, mistake, True))[0]
            self.state = replace(step(state, SetTop(self.state.top))[0], hands=hands, winner=self.state.winner)

    def give(self, player: str, cards: int) -> None:
        winner = None if cards and self.state.winner == player else self.state.winner
        self.state = replace(self.state.with_hand(player, self.state.hand(player) + cards), winner=winner)

    def pass_to(self, player: str) -> None:
        if not self.state.winner and self.state.next != player:
            self.state = step(self.state, SetTurn(player))[0]

    def words(self, card: Card) -> frozenset[str]:
        call = self.deal.game.edition.call_for(card)
        return frozenset([call] if call else [])

    def hushes(self, card: Card) -> bool:
        """Whether Red Alert holds once it lies on top."""
        return State.deal(self.deal.game, card).red_alert


class FreePlayers(Players):
    """They choose for themselves. The draw pile deals `cards` at random, without end."""

    def __init__(self, rng: Generator, deal: State, cards: Sequence[Card], slip: float = 0) -> None:
        self._rng, self._cards, self._slip = rng, cards, slip
        super().__init__(deal)

    def dealt_again(self) -> "FreePlayers":
        return FreePlayers(self._rng, State.deal(self.deal.game, self._any(self._cards)), self._cards, self._slip)

    def hand(self, player: str) -> list[Card]:
        hand = self._hands[player]
        hand += [self._any(self._cards) for _ in range(self.state.hand(player) - len(hand))]
        return hand

    def turn(self) -> list[Act]:
        state, player, hands = self.state, self.state.next, {name: self.hand(name) for name in self._hands}
        anybody = state.game.players[self._rng.integers(len(hands))]
        if state.red_alert and happens(self._rng, self._slip / 3):
            return [Say(anybody, frozenset([TALK]))]
        if happens(self._rng, self._slip / 2):
            # Out of turn is mostly whoever was skipped, or is impatient to be next.
            after_last = state.after(state.turn.player) if state.turn else anybody
            culprit = str(self._rng.choice([player, player, after_last, state.after(player), anybody]))
            if forbidden := [card for card in hands[culprit] if not self._stays(culprit, card)]:
                wrong = self._any(forbidden)
                return [Play(culprit, wrong, self.words(wrong) | self._last_card(len(hands[culprit]) - 1, wrong))]
        openers = [card for card in hands[player] if self._stays(player, card)]
        return self._run(player, self._any(openers)) if openers else [Draw(player)]

    def _run(self, player: str, card: Card) -> list[Act]:
        """A slip ends it."""
        state, hand, acts = self.state, list(self._hands[player]), list[Act]()
        while True:
            hand.remove(card)
            play, last_card = Play(player, card, self.words(card)), self._last_card(len(hand), card)
            state = step(state, play)[0]
            following = [other for other in hand if continues_turn(state, player, other)]
            forgets = bool(last_card and not following)
            if happens(self._rng, self._slip * (1 + forgets)):
                if forgets:
                    return [*acts, play, Penalise(player, Mistake.NO_LAST_CARD)]
                return [*acts, replace(play, said=self._wrong_words(card) | last_card)]
            if not following:
                return [*acts, replace(play, said=play.said | last_card)]
            acts.append(play)
            card = self._any(following)

    def _stays(self, player: str, card: Card) -> bool:
        return any(isinstance(r, Played) and r.stays for r in step(self.state, Play(player, card))[1])

    def _last_card(self, left: int, card: Card) -> frozenset[str]:
        return frozenset([LAST_CARD] if left == 1 and not self.hushes(card) else [])

    def _wrong_words(self, card: Card) -> frozenset[str]:
        if self.deal.game.edition.is_silent(card):
            return frozenset([card.animal])
        return frozenset() if self._rng.random() < 0.6 else self.words(self._any(self._cards))

    def _any(self, cards: Sequence[Card]) -> Card:
        return any_of(self._rng, cards)


def any_of(rng: Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]
