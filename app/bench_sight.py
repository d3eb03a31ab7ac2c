"""`cocotaki bench sight`: the eyes alone, on real photos and film, and apart from those on simulated tables."""

from pathlib import Path
from typing import Annotated

import typer


def bench_sight(
    data: Annotated[Path | None, typer.Argument(help="Real data: uno/, poker/, table/, set-crops/ and a film.")] = None,
    games: Annotated[int, typer.Option(min=0, help="How many simulated games to watch.")] = 18,
    seed: Annotated[int, typer.Option(min=0, help="The first simulated game.")] = 1000,
) -> None:
    """Measure finding and naming cards, and following the piles."""
    from cocotaki.app import bench_sight_real, bench_sight_simulated

    if data is not None:
        typer.echo("Real photos and film")
        for line in bench_sight_real.report(data):
            typer.echo(f"  {line}")
    if games:
        typer.echo("Simulated games")
        for line in bench_sight_simulated.report(range(seed, seed + games)):
            typer.echo(f"  {line}")
