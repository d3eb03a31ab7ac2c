"""Simulated games at the level of observations: quick enough for thousands."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from unittest.mock import patch

import numpy as np

from cocotaki.app.bench.tapes import Tape
from cocotaki.app.dialogue.announcer import Announcer
from cocotaki.app.evening.game import nothing
from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.family import PATIENCE, Family
from cocotaki.datasets.games.players import FreePlayers
from cocotaki.datasets.games.reports import SIGHT_LAG, TICK, Faults, Reporter, known_at
from cocotaki.datasets.games.script import LAUGH, Script
from cocotaki.datasets.games.tournament import USUAL, Manners, seeded_deal, seeded_family
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, WORDS
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.fusion.model import Prior
from cocotaki.referee.observations import Heard, Observation
from cocotaki.referee.records import Announced, Clock, Header, Input, Outcome, Record, Signal
from cocotaki.referee.referee import Referee
from cocotaki.referee.wording.messages import Messages

TAKE_LENGTHS = (0.5, 0.7, 0.9)  # seconds


def observed_game(seed: int, faults: Faults, careful: bool = False) -> tuple[Outcome, Entry]:
    """What the referee made of one game, and the truth."""
    tape, outcome, _ = play_observed(seed, faults, careful)
    return outcome, tape.truth


def observed_tape(seed: int, faults: Faults, careful: bool = False, manners: Manners = USUAL) -> Tape:
    """Of a family that does not hear the referee, so that any other referee can be tried on it."""
    return play_observed(seed, faults, careful, manners, deaf=True)[0]


def play_observed(
    seed: int,
    faults: Faults,
    careful: bool = False,
    manners: Manners = USUAL,
    deaf: bool = False,
    second: bool = False,
) -> tuple[Tape, Outcome, list[Record]]:
    """Of a family's first game, or of its `second`, in which the referee knows who was heard well in the first."""
    family, header, rng = _seeded(seed, manners)
    tape, referee, records = _play(family, replace(header, careful=careful), faults, rng, deaf)
    if second:
        assert isinstance(family.players, FreePlayers)
        family = Family(rng.spawn(1)[0], family.players.dealt_again(), _lengths(header), manners.habits, family.traits)
        tape, referee, records = _play(family, replace(tape.header, heard_well=referee.heard_well), faults, rng, deaf)
    return tape, referee.outcome, records


def _play(
    family: Family, header: Header, faults: Faults, rng: np.random.Generator, deaf: bool
) -> tuple[Tape, Referee, list[Record]]:
    """The family hears the referee, whose lines take their usual time. Nobody follows up its questions."""
    reporter = Reporter(family.script, faults, rng, header.calls)
    inputs, records = list[Input](), list[Record]()

    def as_they_play() -> Iterator[Input]:
        steps, wakes_at = chain(family.play(), () if deaf else family.await_win(PATIENCE)), 0.0
        for now in (round(tick * TICK, 2) for tick in count(1)):
            while wakes_at <= now:
                wakes_at = next(steps, np.inf)
            if wakes_at == np.inf:
                yield from reporter.until(now)[:-1]
                yield Clock(now, now + 60, now + 60)
                return
            yield from reporter.until(now)

    def taped(item: Input) -> Input:
        inputs.append(item)
        return item

    def show(record: Record) -> None:
        records.append(record)
        if isinstance(record, Announced) and not deaf:
            family.hear(record.at, record.until, record.text)
            reporter.referee_speaks(record.at, record.until)
            inputs.append(record)
        elif isinstance(record, Signal) and record.what == "stop" and not deaf:
            family.hear_cue(record.at)

    referee = referee_inputs(header, map(taped, as_they_play()), show, reaching=reporter.sees_a_move_coming)
    return Tape(header, inputs, family.script.as_json(), listened=not deaf), referee, records


def seeded_script(seed: int, manners: Manners = USUAL) -> tuple[Script, Header, np.random.Generator]:
    """A whole game as it goes when no referee is heard, and random numbers for the faults of its reports."""
    family, header, rng = _seeded(seed, manners)
    return family.play_unheard(), header, rng


def _seeded(seed: int, manners: Manners) -> tuple[Family, Header, np.random.Generator]:
    game = seeded_deal(seed)[0].game
    calls = {
        LAST_CARD,
        *(call for card in builtin.CARDS for call in (card.animal, game.edition.call_for(card)) if call),
    }
    header = Header(game, tuple(sorted(calls)))
    return seeded_family(seed, _lengths(header), manners), header, np.random.default_rng([seed, 13])


def _lengths(header: Header) -> dict[str, tuple[float, ...]]:
    return dict.fromkeys([*header.calls, *WORDS, TALK, NOISE, LAUGH], TAKE_LENGTHS)


def refereed(tape: Tape, prior: Prior = Fusion.prior, show: Callable[[Record], None] = nothing) -> Outcome:
    """A family that listened went by what was said then, so those words stand. Other tapes are announced anew."""
    with patch.object(Fusion, "prior", prior):
        return referee_inputs(tape.header, tape.inputs, show, announce=not tape.listened).outcome


def referee_inputs(
    header: Header,
    inputs: Iterable[Input],
    show: Callable[[Record], None] = nothing,
    announce: bool = True,
    reaching: Callable[[float], bool] = lambda at: False,
) -> Referee:
    """Referee with announcements of the usual length, since rulings depend on them."""
    referee = Referee(header)
    announcer, said_until = Announcer(referee, Messages(header.game.edition)), 0.0

    def take(item: Input) -> list[Record]:
        for record in (records := referee.take(item)):
            show(record)
        return records

    news: list[Record] = []
    for item in inputs:
        news += take(item)
        if announce and isinstance(item, Clock):
            lines, news = announcer.lines(news, item.at, reaching(item.at)), []
            for line in lines:
                announced = line.announced(max(item.at, said_until))
                said_until = announced.until
                news += take(announced)
    return referee


def as_time_passes(observations: list[Observation], seconds: float) -> Iterator[Observation | Clock]:
    waiting = sorted(observations, key=known_at)
    for now in np.arange(TICK, seconds, TICK).round(2).tolist():
        while waiting and known_at(waiting[0]) <= now:
            yield waiting.pop(0)
        sounding = [item.at for item in waiting[:6] if isinstance(item, Heard)]
        yield Clock(now, now - SIGHT_LAG, min([now - TICK, *sounding]))
    yield Clock(seconds, seconds + 60, seconds + 60)
