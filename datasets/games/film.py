"""Shows what a simulated family does as pictures and as samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.datasets.games.family import MOST_TURNS, Family
from cocotaki.datasets.games.players import Players
from cocotaki.datasets.games.script import SQUARE, Deed
from cocotaki.datasets.games.stage import EveningStage, Stage
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.acts import Act
from cocotaki.referee.records import Outcome
from cocotaki.referee.state import State

ROOM_NOISE = 0.002
# Cards that follow within this many seconds are laid without the hand leaving.
HAND_STAYS = 1.2
# A filmed deal is cut short: more rounds would show nothing new.
DEALT_ROUNDS, DEALT_AGAIN = 3, 2
Clips = Mapping[str, Sequence[np.ndarray]]

LEANS, THROWS = 0.08, 0.5  # for each card, with those nuisances


class Film:
    def __init__(self, rng: Generator, stage: Stage, family: Family, clips: Clips) -> None:
        """`clips` are the takes whose lengths the family was given."""
        self.stage, self.family, self.script = stage, family, family.script
        self._rng, self._clips, self._fidget = rng, clips, family.habits.fidget * family.traits.untidiness
        self._shown = self._voiced = 0

    @property
    def truth(self) -> Outcome:
        return self.script.truth

    @property
    def seconds(self) -> float:
        return self.script.seconds

    @property
    def draws(self) -> list[Entry]:
        """Every reach for the draw pile, also for a fine."""
        return [{"at": round(deed.at, 2), "player": deed.player} for deed in self.script.deeds if deed.kind == "draw"]

    def shoot(self, turns: int = MOST_TURNS) -> "Film":
        """Let the family play to the end, with no referee to listen to."""
        self.family.play_unheard(turns)
        self.stage_news()
        return self

    def stage_news(self, now: float = 0) -> None:
        """Put on the stage what the family has resolved to do since the last call."""
        runs: list[list[Deed]] = []
        for deed in self.script.deeds[self._shown :]:
            if runs and _same_reach(runs[-1][-1], deed):
                runs[-1].append(deed)
            else:
                runs.append([deed])
        self._shown = len(self.script.deeds)
        for run in runs:
            self._act_out(run, self.script.deal.game.players.index(run[0].player), now)

    def new_sounds(self) -> list[tuple[float, Samples]]:
        """Those since the last call, each with the time at which it begins."""
        first, self._voiced = self._voiced, len(self.script.sounds)
        return self._sounds(first)

    def sound(self) -> np.ndarray:
        track = np.random.default_rng(0).normal(0, ROOM_NOISE, round(self.seconds * RATE)).astype(np.float32)
        for at, clip in self._sounds(0):
            part = track[round(at * RATE) :][: len(clip)]
            part += clip[: len(part)]
        return track

    def _sounds(self, first: int) -> list[tuple[float, Samples]]:
        takes = ((s, pitched(self._clips[s.word][s.take], s.pitch)) for s in self.script.sounds[first:])
        return [(sound.at, take * (sound.peak / np.abs(take).max())) for sound, take in takes]

    def _act_out(self, run: list[Deed], seat: int, now: float) -> None:
        stage, first = self.stage, run[0]
        if self._rng.random() < self._fidget:
            stage.lean_in(max(now, first.at - 1.2), seat)
        is_single = len(run) == len(first.faces) == 1
        if first.kind == "lay" and stage.nuisances.lean and stage.happens(LEANS):
            stage.lean_over(run[-1].at + 1.3, seat, 1 + 3 * stage.happens(0.5))
        match first.kind:
            case "lay" if is_single and self._rng.random() < self._fidget / 2:
                stage.toss(first.at, seat, first.faces[0])
            case "lay" if is_single and stage.nuisances.throw and stage.happens(THROWS):
                stage.throw(first.at, seat, first.faces[0])
            case "lay":
                stage.lay_run(seat, [(d.at, d.faces) for d in run], square=[d.at for d in run if d.how == SQUARE])
            case "draw":
                stage.draw(first.at, seat)
            case "take-back":
                stage.take_back(first.at, seat, first.cards or 1)
            case "fidget":
                self._distract(first.at, seat, first.how)
            case "gather":
                cast(EveningStage, stage).gather(first.at, seat)
            case "deal":
                cast(EveningStage, stage).deal_again(first.at, seat, DEALT_AGAIN, first.faces[0])

    def _distract(self, at: float, seat: int, how: str) -> None:
        stage = self.stage
        match how:
            case "switch_light" | "refocus" | "bump":
                getattr(stage, how)(at)
            case "hover":
                stage.hover(at, seat, stage.any_face())
            case "rest_arm":
                stage.rest_arm(at, seat, 12, stage.any_face() if self._rng.random() < 0.5 else None)
            case _:
                getattr(stage, how)(at, seat)


def acted_out(rng: Generator, stage: Stage, deal: State, acts: Iterable[Act], clips: Clips, lead_in: float = 2) -> Film:
    """The film of a calm family that is given its moves, and that fines every mistake itself."""
    players = Players(replace(deal, game=replace(deal.game, timed=True)), acts := list(acts))
    family = Family(rng, players, lengths_of(clips), lead_in=lead_in + dealing(stage))
    return Film(rng, stage, family, clips).shoot(len(acts))


def dealing(stage: Stage) -> float:
    """Put the deal on the stage, if it is to be seen. Returns the seconds that it adds."""
    return stage.deal(1, len(stage.seats) - 1, DEALT_ROUNDS) if stage.nuisances.deal else 0


def lengths_of(clips: Clips) -> dict[str, list[float]]:
    return {word: [len(take) / RATE for take in takes] for word, takes in clips.items()}


def pitched(take: Samples, pitch: float) -> Samples:
    """A smaller child's voice is a grown-up's, played faster."""
    return take if pitch == 1 else resample(take, round(RATE * pitch))


def _same_reach(first: Deed, second: Deed) -> bool:
    in_time = second.at - first.at < HAND_STAYS - 1e-6
    return first.kind == second.kind == "lay" and first.player == second.player and in_time
