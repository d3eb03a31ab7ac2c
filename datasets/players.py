"""Simulated players who hold real cards, play by the rules and now and then slip."""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from cocotaki.referee.acts import Act, Draw, Penalise, Play
from cocotaki.referee.cards import LAST_CARD, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Played
from cocotaki.referee.state import Game, State


class Players:
    def __init__(self, rng: Generator, game: Game, cards: Sequence[Card], slip: float = 0) -> None:
        """`slip` is the chance of a mistake at each card. The draw pile deals `cards` at random, without end."""
        self._rng, self._cards, self._slip = rng, cards, slip
        self.deal = self._state = State.deal(game, self._any(cards))
        self._hands: dict[str, list[Card]] = {player: [] for player in game.players}

    def acts(self, turns: int) -> Iterator[Act]:
        """Play until somebody wins, for `turns` at most."""
        for _ in range(turns):
            self._fill_hands()
            for act in self._turn():
                self._state, rulings = step(self._state, act)
                if isinstance(act, Play) and any(isinstance(r, Played) and r.stays for r in rulings):
                    self._hands[act.player].remove(act.card)
                yield act
            if self._state.winner:
                return

    def _turn(self) -> Iterator[Act]:
        state, player = self._state, self._state.next
        if self._rng.random() < self._slip / 3:
            culprit = player if self._rng.random() < 0.5 else state.game.players[self._rng.integers(len(self._hands))]
            if forbidden := [card for card in self._hands[culprit] if not self._stays(culprit, card)]:
                yield Play(culprit, self._any(forbidden), self._words(forbidden[0]))
                return
        openers = [card for card in self._hands[player] if self._stays(player, card)]
        if not openers:
            yield Draw(player)
            return
        card: Card | None = self._any(openers)
        while card:
            following = self._following(player, card)
            owes_call = len(self._hands[player]) == 2 and following is None and not self._silenced(card)
            slips = self._rng.random() < self._slip
            calls_last = frozenset([LAST_CARD] if owes_call and not slips else [])
            yield Play(
                player, card, (self._wrong_words(card) if slips and not owes_call else self._words(card)) | calls_last
            )
            if slips and owes_call and self._state.game.timed:
                yield Penalise(player, Mistake.NO_LAST_CARD)
            card = following if self._state.turn else None

    def _following(self, player: str, card: Card) -> Card | None:
        rest = list(self._hands[player])
        rest.remove(card)
        fitting = [other for other in rest if card.animal in (other.animal, self._state.game.edition.wild)]
        return self._any(fitting) if fitting else None

    def _stays(self, player: str, card: Card) -> bool:
        return any(isinstance(r, Played) and r.stays for r in step(self._state, Play(player, card))[1])

    def _silenced(self, card: Card) -> bool:
        return State.deal(self._state.game, card).red_alert

    def _words(self, card: Card) -> frozenset[str]:
        call = self._state.game.edition.call_for(card)
        return frozenset([call] if call else [])

    def _wrong_words(self, card: Card) -> frozenset[str]:
        if self._state.game.edition.is_silent(card):
            return frozenset([card.animal])
        return frozenset() if self._rng.random() < 0.6 else self._words(self._any(self._cards))

    def _any(self, cards: Sequence[Card]) -> Card:
        return cards[int(self._rng.integers(len(cards)))]

    def _fill_hands(self) -> None:
        for player, hand in self._hands.items():
            hand += [self._any(self._cards) for _ in range(self._state.hand(player) - len(hand))]
