"""Measures whether the odds of a seat and a draw come true, and fits them so that they do, on arms seen only once."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from cocotaki.app.bench import reliability
from cocotaki.app.bench.sight_scenes import GAP, scene
from cocotaki.app.bench.simulated_sight import FRAME_RATE, taught_deck
from cocotaki.common.files import read_text, write_atomically
from cocotaki.referee.errors import FileError
from cocotaki.referee.observations import Odds
from cocotaki.vision.table.draws import Signs
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.seats import FITTED, Arms, Seating, Weights, even_seats
from cocotaki.vision.watcher import Watcher

# The steps by which the log of each weight is tried, each for as long as it gains this much log likelihood.
STEPS, LEAST_GAIN = (0.4, 0.15, 0.05), 0.05
# The share of draws in which no back shows, which is a guess, and the pull of the weights of a draw towards nothing.
HIDDEN_BACKS, RIDGE = 0.15, 0.05


@dataclass(frozen=True)
class Sitting:
    seats: dict[str, float]
    moves: list[tuple[Arms, str | None]]  # each with its player, if it was a true move
    visits: list[tuple[Signs, bool]] = field(default_factory=list)  # to the draw pile, and whether each was a draw


def watched(seed: int) -> Sitting:
    faces, stage, truth = scene(seed)
    seats, seen, visits = even_seats(truth["players"]), dict[float, Arms](), dict[float, Signs]()
    watcher = Watcher(taught_deck(stage, faces), seats)
    for at in np.arange(0, truth["seconds"], 1 / FRAME_RATE).tolist():
        watcher.see(at, stage.frame(at))
        seen |= {arms.at: arms for arms in watcher.arms}
        visits |= watcher.visits
    true = [*truth["plays"], *truth["draws"]]
    players = (next((move["player"] for move in true if abs(move["at"] - at) < GAP / 2), None) for at in seen)
    near = ([at for at in visits if abs(move["at"] - at) < GAP / 2] for move in truth["draws"])
    draws = {max(times, key=lambda at: visits[at].stopped) for times in near if times}
    moves = list(zip(seen.values(), players, strict=True))
    return Sitting(seats, moves, [(signs, at in draws) for at, signs in visits.items()])


def sittings(seeds: Iterable[int], folder: Path | None) -> Iterator[Sitting]:
    """Those that are in the folder are read, and the others are watched and put there."""
    for seed in seeds:
        if folder is None:
            yield watched(seed)
            continue
        if not (path := folder / f"arms-{seed}.json").exists():
            write_atomically(path, TypeAdapter(Sitting).dump_json(watched(seed)))
        try:
            yield TypeAdapter(Sitting).validate_json(read_text(path))
        except ValidationError as error:
            raise FileError(path, f"these are not the arms of a scene ({error.errors()[0]['msg']})") from error


def answers(sat: Iterable[Sitting], weights: Weights, learns: bool) -> Iterator[tuple[Odds, str]]:
    """Each move's odds, with what is unknown shared out, and its player. As in a game, only a right answer teaches."""
    for sitting in sat:
        seating, postures = Seating(weights), Postures()
        for arms, player in sitting.moves:
            odds = seating.of_move(arms, sitting.seats, postures)
            if player is None:
                continue
            if learns and player == max(odds, key=odds.__getitem__):
                postures.confirm(arms.at, {player: sitting.seats[player]})
            unknown = (1 - sum(odds.values())) / len(odds)
            yield {seat: share + unknown for seat, share in odds.items()}, player


def report(sat: Sequence[Sitting], weights: Weights = FITTED) -> Iterator[str]:
    for title, learns in (("with no posture learnt", False), ("learning postures", True)):
        given = list(answers(sat, weights, learns))
        forecasts = [(max(odds.values()), odds[player] == max(odds.values())) for odds, player in given]
        yield from reliability.lines({f"{len(given)} moves, {title}": forecasts})
    visits = [(signs.sure, drew) for sitting in sat for signs, drew in sitting.visits]
    yield from reliability.lines({f"{len(visits)} visits to the draw pile": visits})


def fit_draws(sat: Sequence[Sitting]) -> Signs:
    """Ridge logistic regression, by Newton's method.

    A simulated hand always shows the back that it takes, and a real one may hide it or turn it over. So each draw also
    counts a little as one that showed nothing.
    """
    visits = [(signs, drew, 1.0) for sitting in sat for signs, drew in sitting.visits]
    visits += [(signs._replace(gained=0), True, HIDDEN_BACKS) for signs, drew, _ in visits if drew]
    signs, drew, counts = (np.array(column, float) for column in zip(*visits, strict=True))
    weights = np.zeros(len(Signs._fields))
    for _ in range(30):
        sure = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * counts * sure * (1 - sure)) @ signs + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (counts * (drew - sure)) - RIDGE * weights)
    return Signs(*weights.round(2).tolist())


def fit(sat: Sequence[Sitting]) -> Weights:
    """The weights of greatest likelihood. No sample proves an error impossible, so half an arm more is muddled."""

    def likelihood(weights: Weights) -> float:
        given = answers(sat, weights, learns=False)
        return math.log(weights.muddled) / 2 + sum(math.log(odds[player]) for odds, player in given)

    return Weights(*(float(f"{weight:.3g}") for weight in _climbed(likelihood, FITTED)))


def _climbed(height: Callable[[Weights], float], weights: Weights) -> Weights:
    """Coordinate ascent."""
    best = height(weights)
    for step in STEPS:
        before = -math.inf
        while best > before:
            before = best
            for name, factor in ((name, math.exp(way)) for name in Weights._fields for way in (step, -step)):
                tried = weights._replace(**{name: getattr(weights, name) * factor})
                while (reached := height(tried)) > best + LEAST_GAIN:
                    weights, best = tried, reached
                    tried = weights._replace(**{name: getattr(weights, name) * factor})
    return weights
