"""Kills games with SIGKILL at seeded moments, resumes each, and prints a line of JSON about it.

A program of its own, since it forks and the test runner has threads.
"""

import json
import os
import resource
import signal
import sys
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np

from cocotaki.app.evening.demo import GAME
from cocotaki.app.evening.resuming import resumed_setup, unfinished_session
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import home
from cocotaki.audio.hearing.encoder import BUILTIN_CALLS
from cocotaki.datasets.games.family import Family
from cocotaki.datasets.games.players import Players
from cocotaki.datasets.games.reports import Faults, reports
from cocotaki.referee.records import LIVE, Header
from cocotaki.referee.session import Session
from cocotaki.referee.typed import parse_game
from cocotaki.vision.table.seats import even_seats

STORING = ("session.py", "files.py", "table.py")
home.load_deck = cache(home.load_deck)
deal, acts = parse_game(GAME)
deal = replace(deal, game=replace(deal.game, timed=True))
family = Family(np.random.default_rng(0), Players(deal, acts.values()), {call: [0.5] for call in BUILTIN_CALLS})
script = family.play_unheard()
observations = reports(script, Faults(), np.random.default_rng(0))
players = script.deal.game.players
HEADER = Header(script.deal.game, source=LIVE, heard_well=players)
SETUP = Setup(HEADER, home.load_deck(None), home.load_voices(None), even_seats(players))


def play(setup, speak=lambda line: None):
    """The players carry on through any break, so a resumed game gets only what is left."""
    table = Table(setup, lambda record: None, speak)
    table.listener = SimpleNamespace(settled=0, slaps=[], trouble=None, flush=list, confirm=lambda *_: None)
    for now in range(int(table.began), int(script.seconds) + 1):
        for item in observations:
            if now <= item.at < now + 1:
                table.take(item)
        table.listener.settled = now + 1
        table.rule(now + 1, blind=True)
        table.announce(now + 1)
    table.finish(max(script.seconds, table.began))
    table.close()
    return table


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def count_calls(on_call):
    sys.setprofile(lambda frame, *_: frame.f_code.co_filename.endswith(STORING) and on_call())


def play_until_killed(seed, calls, size, mouth):
    rng, counter = Random(seed), count()
    if seed % 2:
        # The system cuts a write short at this size, and signals the next.
        signal.signal(signal.SIGXFSZ, die)
        resource.setrlimit(resource.RLIMIT_FSIZE, (rng.randrange(size), size))
    else:
        last = rng.randrange(calls if seed % 10 else 100)
        count_calls(lambda: next(counter) == last and die())
    play(SETUP, lambda line: os.write(mouth, b"f" * line.fine))


def mistakes(outcome):
    """The table's reason for a fine is only the likeliest guess, if the referee was down for the act."""
    return [f"{fine['player']} at {fine['at']:.0f}" for fine in outcome.as_json()["fines"]]


def aftermath():
    paths = list(home.sessions_folder().glob("*.jsonl"))
    if not paths:
        return {"stored": [], "torn": False, "resumed": None}
    stored = Session.read(paths[0]).outcome
    report = {"stored": mistakes(stored), "torn": not paths[0].read_bytes().endswith(b"\n"), "resumed": None}
    if not stored.standing.winner:
        outcome = play(resumed_setup(unfinished_session())).referee.outcome
        report["resumed"] = {
            "fines": mistakes(outcome),
            "kept": set(stored.verdicts) <= set(outcome.verdicts),
            "logged": Session.read(paths[0]).outcome == outcome,
        }
    return report


def main(kills, folder):
    os.environ["COCOTAKI_HOME"] = str(folder / "whole")
    play(SETUP)
    counter = count()
    count_calls(lambda: next(counter))
    whole = play(SETUP)
    sys.setprofile(None)
    calls, size = next(counter) * 9 // 10, home.session_path(whole.session).stat().st_size * 9 // 10
    print(json.dumps(mistakes(whole.referee.outcome)), flush=True)
    for seed in range(kills):
        os.environ["COCOTAKI_HOME"] = str(folder / str(seed))
        ear, mouth = os.pipe()
        if (child := os.fork()) == 0:
            try:
                play_until_killed(seed, calls, size, mouth)
            finally:
                os._exit(1)
        os.close(mouth)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with os.fdopen(ear, "rb") as heard:
            print(json.dumps({"seed": seed, "status": status, "spoken": len(heard.read()), **aftermath()}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
