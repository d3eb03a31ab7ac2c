"""`cocotaki bench`: the commands that measure the referee."""

import typer

from cocotaki.app import bench_films, bench_hearing, bench_live, bench_sight, bench_tournament

commands = typer.Typer(help="Measure the referee.", no_args_is_help=True)
commands.command("films")(bench_films.bench_films)
commands.command("tournament")(bench_tournament.bench_tournament)
commands.command("observations")(bench_tournament.bench_observations)
commands.command("sight")(bench_sight.bench_sight)
commands.command("hearing")(bench_hearing.bench_hearing)
commands.command("live")(bench_live.bench_live)
