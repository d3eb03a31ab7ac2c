"""`cocotaki bench films`: whole games against what truly happened."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from cocotaki.datasets.scoring import FINE_TOLERANCE, PLAY_TOLERANCE, Score, pair_up, score, share
from cocotaki.referee.errors import FileError
from cocotaki.referee.files import read_text
from cocotaki.referee.records import Header
from cocotaki.referee.state import Game, parse_rules


def bench_films(
    folder: Annotated[Path, typer.Argument(help="A film, or a folder of them: game.mp4, deck/, voices/, truth.json.")],
) -> None:
    """Referee filmed games, each taught only from its own deck/ and voices/, and score them."""
    truths = sorted([*folder.glob("truth.json"), *folder.glob("*/truth.json")])
    if not truths:
        raise FileError(folder, "there is no film here: each needs game.mp4, deck/, voices/ and truth.json")
    total = Score()
    for path in truths:
        result, truth, seconds = referee_film(path.parent)
        total += score(result, truth)
        typer.echo(f"{path.parent.name}: {summary(score(result, truth))} Refereed in {seconds:.0f} s of CPU.")
        for line in misses(result, truth):
            typer.echo(f"  {line}")
    typer.echo(f"Together: {summary(total)}")


def referee_film(folder: Path) -> tuple[dict[str, Any], dict[str, Any], float]:
    """The result, the truth and the CPU time. The referee is told only what a family tells it before the deal."""
    from cocotaki.app.game_commands import parse_seats, referee_recording
    from cocotaki.app.table import Setup
    from cocotaki.audio.voices import Voices
    from cocotaki.vision.teaching import learn_deck

    path = folder / "truth.json"
    try:
        truth = json.loads(read_text(path))
        game = Game(tuple(truth["players"]), truth["hand"], parse_rules(",".join(truth.get("rules", []))), timed=True)
        seats = parse_seats(",".join(map(str, truth["seats"])) if truth.get("seats") else None, game.players)
        score(truth, truth)
    except (ValueError, KeyError, TypeError) as error:
        raise FileError(path, f"it needs players, hand, plays, fines and winner ({error})") from error
    setup = Setup(Header(game), learn_deck(folder / "deck")[0], Voices.learn(folder / "voices")[0], seats)
    began = time.process_time()
    with scratch_home():
        table = referee_recording(setup, folder / "game.mp4", silent=True)
    return table.referee.outcome.as_json(), truth, time.process_time() - began


@contextmanager
def scratch_home() -> Iterator[None]:
    """Keeps a benchmark's sessions out of the family's list of games."""
    from unittest.mock import patch

    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, COCOTAKI_HOME=scratch):
        yield


def summary(total: Score) -> str:
    return (
        f"{share(total.plays_right, total.plays)} plays with the right card and player, "
        f"{total.plays_invented} invented; "
        f"{share(total.fines_right, total.fines)} fines with the right player and mistake, {total.unjust} unjust; "
        f"{total.winners_right} of {total.games} winners right."
    )


def misses(result: dict[str, Any], truth: dict[str, Any]) -> list[str]:
    lines = []
    for key, tolerance, what in (("plays", PLAY_TOLERANCE, "card"), ("fines", FINE_TOLERANCE, "mistake")):
        pairs = pair_up(result[key], truth[key], tolerance, "player", what)
        for word, entries, matched in (("missed", truth[key], pairs.keys()), ("ruled", result[key], pairs.values())):
            lines += [(e["at"], f"{word} {e['player']} {e[what]}") for i, e in enumerate(entries) if i not in matched]
    return [f"{at:6.1f} s  {text}" for at, text in sorted(lines)]
