"""Puts a game's moves on a clock: what the hands do, what is said, and what truly happened."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from numpy.random import Generator

from cocotaki.datasets.games.players import CALM, Habits, Move
from cocotaki.referee.acts import Act, Draw, Play, Say
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK
from cocotaki.referee.records import Outcome, Standing, Verdict
from cocotaki.referee.rules import continues_turn
from cocotaki.referee.rulings import Fine, Played
from cocotaki.referee.state import State

# Seconds from a mistake until the players have heard its fine and act on it.
FINE_PAUSE = 7.0
FIDGET_SECONDS = 4.1


@dataclass(frozen=True, slots=True)
class Deed:
    at: float
    kind: Literal["lay", "draw", "take-back", "fidget"]
    player: str
    faces: tuple[str, ...] = ()  # more than one: a stack
    cards: int | None = None  # taken in this reach; None where the cards of a fine go in several


@dataclass(frozen=True, slots=True)
class Sound:
    at: float
    until: float
    word: str
    take: int
    aside: bool = False  # not from the player whose move it is


class Script:
    def __init__(
        self,
        rng: Generator,
        deal: State,
        moves: Iterable[Move | Act],
        lengths: Mapping[str, Sequence[float]],
        habits: Habits = CALM,
        lead_in: float = 2,
    ) -> None:
        """`lengths` are the seconds of each take of each call."""
        self._rng, self._lengths, self._habits = rng, lengths, habits
        self.deal = replace(deal, game=replace(deal.game, timed=True))
        self.deeds: list[Deed] = []
        self.sounds: list[Sound] = []
        self._now, self._quiet_at = lead_in, 0.0
        self._late_payer: str | None = None
        self._fine_at = 0.0
        self._silences: list[tuple[float, bool]] = []  # when Red Alert began and ended
        state, verdicts, played_at = self.deal, list[Verdict](), 0.0
        for move in (move if isinstance(move, Move) else Move(move) for move in moves):
            self._silences.append((played_at, state.red_alert))
            if isinstance(move.act, Play | Draw | Say):
                self._perform(move, move.act, state)
                played_at = round(self._now, 2)
            if move.stacked:
                # Nobody can see the card that lies under a stack's top.
                verdicts.remove(next(v for v in reversed(verdicts) if isinstance(v.ruling, Played)))
            state, rulings = move.carry_out(state)
            verdicts += [Verdict(played_at, ruling) for ruling in rulings]
            for fine in (ruling for ruling in rulings if isinstance(ruling, Fine)):
                self._pay(fine, move)
        self._silences.append((played_at, state.red_alert))
        self._add_chatter()
        self.truth = Outcome(tuple(verdicts), Standing.of(state))
        self.seconds = self._now + 4.5

    def as_json(self) -> dict[str, Any]:
        """The truth as `cocotaki play --json` would print it, and all that the hands did."""
        return self.truth.as_json() | {"deeds": [asdict(deed) | {"faces": [*deed.faces]} for deed in self.deeds]}

    def _chance(self, odds: float) -> bool:
        return odds > 0 and self._rng.random() < odds

    def _perform(self, move: Move, act: Play | Draw | Say, state: State) -> None:
        rng, habits = self._rng, self._habits
        goes_on = isinstance(act, Play) and continues_turn(state, act.player, act.card)
        if isinstance(act, Play) and move.stacked:
            self.deeds[-1] = replace(self.deeds[-1], faces=(*self.deeds[-1].faces, str(act.card)))
        elif goes_on and self._chance(habits.fast):
            self._now = max(self._now + rng.uniform(0.7, 1), self._quiet_at - 0.2)
        else:
            if not goes_on:
                self._between_turns(act.player)
            pause = rng.uniform(1.2, 1.8) if goes_on else rng.uniform(1.7, 3)
            self._now = max(self._now + pause, self._quiet_at + 0.5)
        if isinstance(act, Draw):
            self.deeds.append(Deed(self._now, "draw", act.player, cards=state.parade or 1))
            return
        if isinstance(act, Play) and not move.stacked:
            self.deeds.append(Deed(self._now, "lay", act.player, (str(act.card),)))
        at = self._now + (rng.uniform(-1, 1) if self._chance(habits.off_beat) else rng.uniform(-0.3, 0.4))
        for word in sorted(act.said, key=lambda word: (word == LAST_CARD, word)):
            at = max(at, self._quiet_at + 0.25)
            self._quiet_at = self._sound(at, word).until
            if word not in (TALK, LAST_CARD) and self._chance(habits.echo):
                self._sound(at + rng.uniform(0.1, 0.6), word, aside=True)

    def _between_turns(self, player: str) -> None:
        payer = self._late_payer
        if payer and (payer == player or any(deed.at > self._fine_at for deed in self.deeds[-1:])):
            self._pick_up(payer)
        if self._chance(self._habits.fidget):
            self.deeds.append(Deed(self._now + 1.5, "fidget", str(self._rng.choice(self.deal.game.players))))
            self._now += FIDGET_SECONDS

    def _sound(self, at: float, word: str, aside: bool = False) -> Sound:
        take = int(self._rng.integers(len(self._lengths[word])))
        self.sounds.append(Sound(at, at + self._lengths[word][take], word, take, aside))
        return self.sounds[-1]

    def _pay(self, fine: Fine, move: Move) -> None:
        self._now += FINE_PAUSE
        if fine.mistake.forbids_card and not move.left_lying:
            self.deeds.append(Deed(self._now - 1.5, "take-back", fine.player))
        if self._late_payer:
            self._pick_up(self._late_payer)
        if move.unpaid:
            return
        if self._chance(self._habits.late_fine):
            self._late_payer, self._fine_at = fine.player, self._now
        else:
            self._pick_up(fine.player)

    def _pick_up(self, player: str) -> None:
        self._late_payer = None
        for _ in range(self._rng.choice([1, 1, 2, 4])):
            self._now += 1.2
            self.deeds.append(Deed(self._now, "draw", player))

    def _add_chatter(self) -> None:
        """Talk keeps clear of Red Alert, where it would be a mistake. Laughs and knocks are allowed."""
        ends = [*(at for at, _ in self._silences[1:]), self._now + 60]
        hushed = [(at, end) for (at, silent), end in zip(self._silences, ends, strict=True) if silent]
        for deed in self.deeds:
            if self._chance(self._habits.chatter):
                at, word = max(0, deed.at + self._rng.uniform(-1.5, 1.5)), self._rng.choice([TALK, TALK, NOISE])
                forbidden = any(start - 3 < at < end + 1 for start, end in hushed)
                self._sound(at, NOISE if forbidden else str(word), aside=True)
