"""Acts a game out on a simulated table: its pictures, its sound track and what truly happened."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE
from cocotaki.datasets.scoring import Entry
from cocotaki.datasets.stage import Stage
from cocotaki.referee.acts import Act, Draw, Play, Say
from cocotaki.referee.cards import LAST_CARD
from cocotaki.referee.outcome import Outcome
from cocotaki.referee.records import Standing, Verdict
from cocotaki.referee.rules import continues_turn, step
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import State

# Seconds from a mistake until the players have heard its fine and act on it.
FINE_PAUSE = 7.0
ROOM_NOISE = 0.002


class Film:
    def __init__(
        self,
        rng: Generator,
        stage: Stage,
        deal: State,
        acts: Iterable[Act],
        clips: Mapping[str, Sequence[np.ndarray]],
        fidget: float = 0,
        lead_in: float = 2,
    ) -> None:
        """`clips` are takes of each call; `fidget` is the chance of a distraction before each turn."""
        self._rng, self.stage, self._clips, self._fidget = rng, stage, clips, fidget
        self._players = deal.game.players
        self._sounds: list[tuple[float, np.ndarray]] = []
        self.draws: list[Entry] = []  # every reach for the draw pile, also for a fine
        self._now, self._quiet_at = lead_in, 0.0
        state, verdicts, played_at = replace(deal, game=replace(deal.game, timed=True)), [], 0.0
        for act in acts:
            if isinstance(act, Play | Draw | Say):
                self._perform(act, goes_on=isinstance(act, Play) and continues_turn(state, act.player, act.card))
                played_at = round(self._now, 2)
            state, rulings = step(state, act)
            verdicts += [Verdict(played_at, ruling) for ruling in rulings]
            for fine in (ruling for ruling in rulings if isinstance(ruling, Fine)):
                self._pay(fine)
        self.truth = Outcome(tuple(verdicts), Standing.of(state))
        self.seconds = self._now + 4.5

    def sound(self) -> np.ndarray:
        track = np.random.default_rng(0).normal(0, ROOM_NOISE, round(self.seconds * RATE)).astype(np.float32)
        for at, clip in self._sounds:
            part = track[round(at * RATE) :][: len(clip)]
            part += clip[: len(part)]
        return track

    def _perform(self, act: Play | Draw | Say, goes_on: bool) -> None:
        rng, seat = self._rng, self._players.index(act.player)
        if not goes_on and rng.random() < self._fidget:
            self._distract(self._now + 1.5)
        pause = rng.uniform(1.2, 1.8) if goes_on else rng.uniform(1.7, 3)
        self._now = max(self._now + pause, self._quiet_at + 0.5)
        if rng.random() < self._fidget:
            self.stage.lean_in(self._now - 1.2, seat)
        if isinstance(act, Draw):
            self._draw(act.player)
            return
        if isinstance(act, Play):
            tossed = rng.random() < self._fidget / 2
            (self.stage.toss if tossed else self.stage.lay)(self._now, seat, str(act.card))
        at = self._now + rng.uniform(-0.3, 0.4)
        for word in sorted(act.said, key=lambda word: (word == LAST_CARD, word)):
            clip = self._clips[word][int(rng.integers(len(self._clips[word])))]
            self._sounds.append((at, clip * rng.uniform(0.15, 0.4) / np.abs(clip).max()))
            self._quiet_at = at + len(clip) / RATE
            at = self._quiet_at + 0.25

    def _pay(self, fine: Fine) -> None:
        seat = self._players.index(fine.player)
        self._now += FINE_PAUSE
        if fine.mistake.forbids_card:
            self.stage.take_back(self._now - 1.5, seat)
        for _ in range(self._rng.choice([1, 1, 2, 4])):
            self._now += 1.2
            self._draw(fine.player)

    def _draw(self, player: str) -> None:
        self.stage.draw(self._now, self._players.index(player))
        self.draws.append({"at": round(self._now, 2), "player": player})

    def _distract(self, at: float) -> None:
        stage, seat = self.stage, int(self._rng.integers(len(self._players)))
        kind = self._rng.integers(12)
        if kind < 7:
            [stage.nudge, stage.nudge, stage.tidy, stage.reshuffle, stage.wave, stage.cup, stage.drift][kind](at, seat)
        elif kind < 10:
            [stage.switch_light, stage.refocus, stage.bump][kind - 7](at)
        elif kind == 10:
            stage.hover(at, seat, stage.any_face())
        else:
            stage.rest_arm(at, seat, 12, stage.any_face() if self._rng.random() < 0.5 else None)
        self._now = at + 2.6
