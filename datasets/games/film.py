"""Acts a script out on a simulated table: its pictures and its sound track."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE
from cocotaki.datasets.games.players import CALM, Habits, Move
from cocotaki.datasets.games.script import Deed, Script
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.acts import Act
from cocotaki.referee.state import State

ROOM_NOISE = 0.002
# Cards that follow within this many seconds are laid without the hand leaving.
HAND_STAYS = 1.2
# A filmed deal is cut short: more rounds would show nothing new.
DEALT_ROUNDS = 3


class Film:
    def __init__(
        self,
        rng: Generator,
        stage: Stage,
        deal: State,
        moves: Iterable[Move | Act],
        clips: Mapping[str, Sequence[np.ndarray]],
        habits: Habits = CALM,
        lead_in: float = 2,
    ) -> None:
        """`clips` are takes of each call, and of the talk and noise that `habits` ask for."""
        lengths = {word: [len(take) / RATE for take in takes] for word, takes in clips.items()}
        if stage.nuisances.deal:
            lead_in += stage.deal(1, len(stage.seats) - 1, DEALT_ROUNDS)
        self.script = Script(rng, deal, moves, lengths, habits, lead_in)
        self.stage, self.truth, self.seconds = stage, self.script.truth, self.script.seconds
        self._rng, self._clips, self._fidget = rng, clips, habits.fidget
        runs: list[list[Deed]] = []
        for deed in self.script.deeds:
            if runs and _same_reach(runs[-1][-1], deed):
                runs[-1].append(deed)
            else:
                runs.append([deed])
        for run in runs:
            self._act_out(run, deal.game.players.index(run[0].player))

    @property
    def draws(self) -> list[Entry]:
        """Every reach for the draw pile, also for a fine."""
        return [{"at": round(deed.at, 2), "player": deed.player} for deed in self.script.deeds if deed.kind == "draw"]

    def sound(self) -> np.ndarray:
        rng = np.random.default_rng(0)
        track = rng.normal(0, ROOM_NOISE, round(self.seconds * RATE)).astype(np.float32)
        for sound in self.script.sounds:
            clip, peak = self._clips[sound.word][sound.take], rng.uniform(0.15, 0.4) * (0.5 if sound.aside else 1)
            part = track[round(sound.at * RATE) :][: len(clip)]
            part += clip[: len(part)] * peak / np.abs(clip).max()
        return track

    def _act_out(self, run: list[Deed], seat: int) -> None:
        stage, first = self.stage, run[0]
        if self._rng.random() < self._fidget:
            stage.lean_in(first.at - 1.2, seat)
        match first.kind:
            case "lay" if len(run) == len(first.faces) == 1 and self._rng.random() < self._fidget / 2:
                stage.toss(first.at, seat, first.faces[0])
            case "lay":
                stage.lay_run(seat, [(deed.at, deed.faces) for deed in run])
            case "draw":
                stage.draw(first.at, seat)
            case "take-back":
                stage.take_back(first.at, seat)
            case "fidget":
                self._distract(first.at, seat)

    def _distract(self, at: float, seat: int) -> None:
        stage, kind = self.stage, self._rng.integers(12)
        if kind < 7:
            [stage.nudge, stage.nudge, stage.tidy, stage.reshuffle, stage.wave, stage.cup, stage.drift][kind](at, seat)
        elif kind < 10:
            [stage.switch_light, stage.refocus, stage.bump][kind - 7](at)
        elif kind == 10:
            stage.hover(at, seat, stage.any_face())
        else:
            stage.rest_arm(at, seat, 12, stage.any_face() if self._rng.random() < 0.5 else None)


def _same_reach(first: Deed, second: Deed) -> bool:
    return first.kind == second.kind == "lay" and first.player == second.player and second.at - first.at < HAND_STAYS
