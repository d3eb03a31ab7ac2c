"""`cocotaki bench tournament` and `bench observations`: how fair the referee is over many simulated games."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

Games = Annotated[int, typer.Option(min=1, help="How many games.")]
Seed = Annotated[int, typer.Option(min=0, help="The first game's seed.")]
Chance = Annotated[float, typer.Option(min=0, max=1)]


def bench_tournament(
    games: Games = 63,
    seed: Seed = 1000,
    voices: Annotated[Path | None, typer.Option(help="Real calls, named CALL__SPEAKER__TAKE.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many games at once.")] = 1,
) -> None:
    """Referee simulated games of children from their pixels and samples. A game takes about 20 s."""
    from cocotaki.app import bench_fairness, bench_pixels, bench_sight_simulated
    from cocotaki.datasets.tournament import seeded_voices

    seeded_voices(seed, voices)  # a bad folder is reported here, and not by a worker
    fairness, sight = Counter[str](), Counter[str]()
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for game in pool.map(partial(bench_pixels.filmed_game, real_voices=voices), range(seed, seed + games)):
            fairness, sight = fairness + game.fairness, sight + game.sight
            typer.echo("\n  ".join([f"game {game.seed}: {game.fairness['plays']} plays", *game.misses]), err=True)
    typer.echo("\n".join(["Simulated games", *bench_fairness.summary(fairness)]))
    typer.echo("\n".join(["The eyes alone", *bench_sight_simulated.summary(sight)]))


def bench_observations(
    games: Games = 500,
    seed: Seed = 1000,
    unseen: Chance = 0,
    unheard: Chance = 0,
    wrong: Chance = 0,
    careful: bool = False,
) -> None:
    """Referee simulated games from observations, of which a share is --unseen, --unheard or --wrong."""
    from cocotaki.app import bench_fairness, bench_observed
    from cocotaki.datasets.reports import Faults

    played = (bench_observed.observed_game(seed + n, Faults(unseen, unheard, wrong), careful) for n in range(games))
    counts = sum((bench_fairness.tally(*outcomes) for outcomes in played), Counter[str]())
    typer.echo("\n".join(["Simulated observations", *bench_fairness.summary(counts)]))
