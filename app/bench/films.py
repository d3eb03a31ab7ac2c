"""Filmed games against what truly happened."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from cocotaki.app.bench import fairness
from cocotaki.app.bench.observed import refereed
from cocotaki.app.bench.tapes import Tape, kept, record_tape
from cocotaki.app.cli.game_commands import parse_seats
from cocotaki.app.devices.recording import Recording
from cocotaki.app.evening.table import Setup
from cocotaki.audio.voices import Voices
from cocotaki.common.files import read_text
from cocotaki.datasets.scoring.scores import FINE_TOLERANCE, PLAY_TOLERANCE, pair_up, score, share
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Header
from cocotaki.referee.state import Game, parse_rules
from cocotaki.vision.teaching import learn_deck


def report(folder: Path, tapes: Path | None = None, warm_up: bool = True) -> Iterator[str]:
    total = Counter[str]()
    for film in films_in(folder):
        tape = kept(tapes, film.name if warm_up else f"{film.name}-untaught", partial(record_film, film, warm_up))
        outcome = refereed(tape)
        total += (counts := fairness.tally(outcome, tape.truth))
        yield f"{film.name}: {summary(counts)}"
        yield from (f"  {line}" for line in misses(outcome.as_json(), tape.truth))
    yield f"Together: {summary(total)}"


def films_in(folder: Path) -> list[Path]:
    if not (films := [path.parent for path in sorted([*folder.glob("truth.json"), *folder.glob("*/truth.json")])]):
        raise FileError(folder, "there is no film here: each needs game.mp4, deck/, voices/ and truth.json")
    return films


def read_truth(folder: Path) -> dict[str, Any]:
    path = folder / "truth.json"
    try:
        truth: dict[str, Any] = json.loads(read_text(path))
        game_of(truth)
        score(truth, truth)
    except (ValueError, KeyError, TypeError) as error:
        raise FileError(path, f"it needs players, hand, plays, fines and winner ({error})") from error
    return truth


def game_of(truth: dict[str, Any]) -> Game:
    return Game(tuple(truth["players"]), truth["hand"], parse_rules(",".join(truth.get("rules", []))), timed=True)


def seats_of(truth: dict[str, Any]) -> dict[str, float]:
    return parse_seats(",".join(map(str, truth["seats"])) if truth.get("seats") else None, tuple(truth["players"]))


def record_film(folder: Path, warm_up: bool = True) -> Tape:
    """The referee is told only what a family tells it before the deal."""
    truth = read_truth(folder)
    game = game_of(truth)
    voices = Voices.learn(folder / "voices")[0] if warm_up else Voices.builtin()
    setup = Setup(Header(game, source="game.mp4"), learn_deck(folder / "deck")[0], voices, seats_of(truth))
    with scratch_home():
        recording = Recording(folder / "game.mp4")
        return record_tape(setup, recording, recording.has_sound, truth)


def referee_film(folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The result and the truth."""
    tape = record_film(folder)
    return refereed(tape).as_json(), tape.truth


@contextmanager
def scratch_home() -> Iterator[None]:
    """Keeps a benchmark's sessions out of the family's list of games."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, COCOTAKI_HOME=scratch):
        yield


def summary(counts: Counter[str]) -> str:
    return (
        f"{share(counts['plays_right'], counts['plays'])} plays with the right card and player, "
        f"{counts['plays_invented']} invented; "
        f"{share(counts['caught'], counts['fines'])} fines given by the referee with the right player and mistake, "
        f"{counts['followed']} followed from the table, {counts['unjust']} unjust; {counts['doubts']} doubts; "
        f"{counts['winners_right']} of {counts['games']} winners right."
    )


def misses(result: dict[str, Any], truth: dict[str, Any]) -> list[str]:
    lines = []
    for key, tolerance, what in (("plays", PLAY_TOLERANCE, "card"), ("fines", FINE_TOLERANCE, "mistake")):
        pairs = pair_up(result[key], truth[key], tolerance, "player", what)
        for word, entries, matched in (("missed", truth[key], pairs.keys()), ("ruled", result[key], pairs.values())):
            lines += [(e["at"], f"{word} {e['player']} {e[what]}") for i, e in enumerate(entries) if i not in matched]
    lines += [
        (fine["at"], f"followed {fine['player']} {fine['mistake']}")
        for fine in result["fines"]
        if fine["by"] == "table"
    ]
    return [f"{at:6.1f} s  {text}" for at, text in sorted(lines)]
