"""`cocotaki bench live`."""

from typing import Annotated

import typer


def bench_live(
    rounds: Annotated[int, typer.Option(min=1, max=90, help="Of three cards and two fines; about 30 s each.")] = 10,
) -> None:
    """Measure start-up, memory and delays, on a simulated game played in real time."""
    from cocotaki.app.bench_live_game import figures

    for line in figures(rounds):
        typer.echo(line)
