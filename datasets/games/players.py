"""Simulated players who hold real cards, play by the rules and now and then slip.

Each of their habits is the chance of a thing whenever it could happen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from cocotaki.referee.acts import Act, Draw, Penalise, Play, Say, SetTop
from cocotaki.referee.cards import LAST_CARD, TALK, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine, Played, Ruling
from cocotaki.referee.state import Game, State


@dataclass(frozen=True, slots=True)
class Habits:
    slip: float = 0  # a mistake
    off_beat: float = 0  # a call up to a second early or late
    fast: float = 0  # the next card of a run follows within a second
    stack: float = 0  # or lands together with the one before
    chatter: float = 0  # somebody talks, laughs or knocks during a move
    echo: float = 0  # somebody moos along
    late_fine: float = 0  # a fine is picked up after the next move
    unpaid_fine: float = 0  # or never
    left_lying: float = 0  # a forbidden card is played on
    fidget: float = 0  # a nudge, a reshuffle, a cup, a bump or the like before a turn


CALM = Habits()
CHILDREN = Habits(
    slip=0.08,
    off_beat=0.25,
    fast=0.5,
    stack=0.04,
    chatter=0.2,
    echo=0.1,
    late_fine=0.15,
    unpaid_fine=0.07,
    left_lying=0.2,
    fidget=0.12,
)


@dataclass(frozen=True, slots=True)
class Move:
    """An act, with what only a real table adds to it."""

    act: Act
    stacked: bool = False  # the card lands together with the one before
    unpaid: bool = False  # its fine is never picked up
    left_lying: bool = False  # if the card is forbidden, it is played on all the same

    def carry_out(self, state: State) -> tuple[State, tuple[Ruling, ...]]:
        state, rulings = step(state, self.act)
        for fine in (ruling for ruling in rulings if isinstance(ruling, Fine)):
            gone = self.unpaid * (fine.cards + fine.parade)
            if self.left_lying and fine.mistake.forbids_card and isinstance(self.act, Play):
                state, gone = step(state, SetTop(self.act.card))[0], gone + 1
            state = state.with_hand(fine.player, state.hand(fine.player) - gone)
        return state, rulings


class Players:
    def __init__(self, rng: Generator, game: Game, cards: Sequence[Card], habits: Habits = CALM) -> None:
        """The draw pile deals `cards` at random, without end."""
        self._rng, self._cards, self._habits = rng, cards, habits
        self.deal = self._state = State.deal(game, self._any(cards))
        self._hands: dict[str, list[Card]] = {player: [] for player in game.players}

    def acts(self, turns: int) -> Iterator[Act]:
        return (move.act for move in self.moves(turns))

    def moves(self, turns: int) -> Iterator[Move]:
        """Play until somebody wins, for `turns` at most."""
        for _ in range(turns):
            self._fill_hands()
            for move in self._turn():
                self._state, rulings = move.carry_out(self._state)
                gone = any(isinstance(r, Played) and (r.stays or move.left_lying) for r in rulings)
                if isinstance(move.act, Play) and gone:
                    self._hands[move.act.player].remove(move.act.card)
                yield move
            if self._state.winner:
                return

    def _turn(self) -> Iterator[Move]:
        state, player, slip = self._state, self._state.next, self._habits.slip
        anybody = state.game.players[self._rng.integers(len(self._hands))]
        if state.red_alert and self._chance(slip / 3):
            yield self._slip(Say(anybody, frozenset([TALK])))
            return
        if self._chance(slip / 2):
            # Out of turn is mostly whoever was skipped, or is impatient to be next.
            after_last = state.after(state.turn.player) if state.turn else anybody
            culprit = str(self._rng.choice([player, player, after_last, state.after(player), anybody]))
            if forbidden := [card for card in self._hands[culprit] if not self._stays(culprit, card)]:
                yield self._slip(Play(culprit, wrong := self._any(forbidden), self._words(wrong)))
                return
        if openers := [card for card in self._hands[player] if self._stays(player, card)]:
            yield from self._run(player, self._any(openers))
        else:
            yield Move(Draw(player))

    def _run(self, player: str, card: Card | None) -> Iterator[Move]:
        stacked = False
        while card:
            following = self._following(player, card)
            owes_call = len(self._hands[player]) == 2 and following is None and not self._silenced(card)
            slips = not stacked and self._chance(self._habits.slip * (2 if owes_call else 1))
            words = self._wrong_words(card) if slips and not owes_call else self._words(card)
            play = Play(player, card, words | frozenset([LAST_CARD] if owes_call and not slips else []))
            yield self._slip(play) if slips else Move(play, stacked)
            if slips and owes_call and self._state.game.timed:
                yield self._slip(Penalise(player, Mistake.NO_LAST_CARD))
            stacked = following is not None and following.animal == card.animal and self._chance(self._habits.stack)
            card = following if self._state.turn else None

    def _slip(self, act: Play | Say | Penalise) -> Move:
        """Nobody gets away with leaving cards behind when that would bring him down to his last."""
        may_cheat = len(self._hands[act.player]) > 2
        unpaid, left_lying = (self._chance(odds) for odds in (self._habits.unpaid_fine, self._habits.left_lying))
        return Move(act, unpaid=unpaid and may_cheat, left_lying=left_lying and may_cheat)

    def _chance(self, odds: float) -> bool:
        return odds > 0 and self._rng.random() < odds

    def _following(self, player: str, card: Card) -> Card | None:
        if self._state.game.edition.cards_a_turn == 1:
            return None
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
