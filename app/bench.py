"""`cocotaki bench`: the commands that measure the referee."""

import typer

from cocotaki.app import bench_films, bench_hearing, bench_sight

commands = typer.Typer(help="Measure the referee.", no_args_is_help=True)
commands.command("films")(bench_films.bench_films)
commands.command("sight")(bench_sight.bench_sight)
commands.command("hearing")(bench_hearing.bench_hearing)
