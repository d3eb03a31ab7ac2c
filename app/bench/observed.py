"""Simulated games at the level of observations: quick enough for thousands."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from cocotaki.app.bench.tapes import Tape
from cocotaki.app.dialogue.announcer import Announcer
from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.players import CHILDREN
from cocotaki.datasets.games.reports import Faults, reports
from cocotaki.datasets.games.script import Script
from cocotaki.datasets.games.tournament import MOST_TURNS, seeded_players
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.fusion.model import Prior
from cocotaki.referee.observations import Clear, Heard, Observation
from cocotaki.referee.records import Clock, Header, Input, Outcome
from cocotaki.referee.referee import Referee
from cocotaki.referee.wording.messages import Messages

# Seconds.
TICK, SIGHT_LAG = 0.2, 0.4
TAKE_LENGTHS = (0.5, 0.7, 0.9)


def observed_game(seed: int, faults: Faults, careful: bool = False) -> tuple[Outcome, Entry]:
    """What the referee made of one game, and the truth."""
    tape = observed_tape(seed, faults, careful)
    return refereed(tape), tape.truth


def seeded_script(seed: int) -> tuple[Script, Header, np.random.Generator]:
    rng = np.random.default_rng([seed, 9])
    players = seeded_players(rng, seed)
    game = players.deal.game
    calls = {
        LAST_CARD,
        *(call for card in builtin.CARDS for call in (card.animal, game.edition.call_for(card)) if call),
    }
    lengths = dict.fromkeys([*calls, TALK, NOISE], TAKE_LENGTHS)
    return (
        Script(rng, players.deal, players.moves(MOST_TURNS), lengths, CHILDREN),
        Header(game, tuple(sorted(calls))),
        rng,
    )


def observed_tape(seed: int, faults: Faults, careful: bool = False) -> Tape:
    script, header, rng = seeded_script(seed)
    inputs = list(as_time_passes(reports(script, faults, rng), script.seconds))
    return Tape(replace(header, careful=careful), inputs, script.as_json())


def refereed(tape: Tape, prior: Prior = Fusion.prior) -> Outcome:
    with patch.object(Fusion, "prior", prior):
        return referee_inputs(tape.header, tape.inputs).outcome


def referee_inputs(header: Header, inputs: Iterable[Input]) -> Referee:
    """Referee with announcements of the usual length, since rulings depend on them."""
    referee = Referee(header)
    announcer, said_until = Announcer(referee, Messages(header.game.edition)), 0.0
    for item in inputs:
        for line in announcer.lines(referee.take(item), item.at):
            announced = line.announced(max(item.at, said_until))
            said_until = announced.until
            referee.take(announced)
    return referee


def as_time_passes(observations: list[Observation], seconds: float) -> Iterator[Observation | Clock]:
    def known_at(item: Observation) -> float:
        if isinstance(item, Heard):
            return item.until + TICK
        return (item.until if isinstance(item, Clear) else item.at) + SIGHT_LAG

    waiting = sorted(observations, key=known_at)
    for now in np.arange(TICK, seconds, TICK).round(2).tolist():
        while waiting and known_at(waiting[0]) <= now:
            yield waiting.pop(0)
        sounding = [item.at for item in waiting[:6] if isinstance(item, Heard)]
        yield Clock(now, now - SIGHT_LAG, min([now - TICK, *sounding]))
    yield Clock(seconds, seconds + 60, seconds + 60)
