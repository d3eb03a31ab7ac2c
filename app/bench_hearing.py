"""`cocotaki bench hearing`."""

from pathlib import Path
from typing import Annotated

import typer


def bench_hearing(
    data_folder: Annotated[Path, typer.Argument(help="Holds calls/, words/, children/, table-noise/ and household/.")],
) -> None:
    """Measure hearing on people it was not trained on, clean and in a noisy room. It takes about three minutes."""
    from cocotaki.datasets.sound_benchmark import figures

    for figure in figures(data_folder):
        typer.echo(figure)
