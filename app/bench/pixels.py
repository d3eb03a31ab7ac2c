"""One simulated game through the whole referee, which is taught its cards and calls as a family would teach them."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, cycle
from pathlib import Path
from typing import cast

from cocotaki.app.bench import fairness, simulated_sight
from cocotaki.app.bench.films import misses, scratch_home
from cocotaki.app.bench.room import Room, stand_in_voice
from cocotaki.app.bench.tapes import TapingTable, write_tape
from cocotaki.app.devices.rig import Rig
from cocotaki.app.evening.demo import screen
from cocotaki.app.evening.events import CutOff, Terms
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.game import Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.sources import Live
from cocotaki.app.evening.table import Setup
from cocotaki.audio.voices import Voices
from cocotaki.datasets.games.family import PATIENCE
from cocotaki.datasets.games.film import Clips, Film, pitched
from cocotaki.datasets.games.habits import Traits
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.tournament import USUAL, Manners, seeded_table, seeded_voices
from cocotaki.referee.observations import Sight
from cocotaki.referee.records import Clock, Header
from cocotaki.vision.table.seats import even_seats


@dataclass(frozen=True)
class Result:
    seed: int
    card: fairness.Scorecard
    sight: Counter[str]
    misses: list[str]


def filmed_game(
    seed: int,
    real_voices: Path | None = None,
    nuisances: Nuisances = TIDY,
    manners: Manners = USUAL,
    deaf: bool = False,
    tapes: Path | None = None,
) -> Result:
    lesson, played = seeded_voices(seed, real_voices)
    sprites, film = seeded_table(seed, played, nuisances, manners)
    game, deck = film.script.deal.game, simulated_sight.taught_deck(film.stage, sprites)
    setup = Setup(Header(game, simulated=True), deck, taught(lesson, film.family.traits), even_seats(game.players))
    with scratch_home():
        table = _as_a_film(setup, film) if deaf else _live(setup, film)
    tape, outcome = table.tape(film.script.as_json()), table.referee.outcome
    if tapes:
        write_tape(tapes / f"game-{seed}.json", tape)
    sights = [item for item in tape.inputs if isinstance(item, Sight)]
    watched = max(item.seen for item in tape.inputs if isinstance(item, Clock) and item.seen <= item.at)
    sight, card = (
        simulated_sight.tally(film, sights, watched)[0],
        fairness.scorecard(outcome, tape.truth, table.records),
    )
    return Result(seed, card, sight, misses(outcome.as_json(), tape.truth))


def taught(takes: Clips, traits: Traits) -> Voices:
    """The children take turns to teach the calls."""
    children = cycle(traits.children.values())
    lesson = ((call, "table", pitched(take, next(children).pitch)) for call in takes for take in takes[call])
    return Voices.from_takes(lesson)


def _as_a_film(setup: Setup, film: Film) -> TapingTable:
    (game,) = referee_film(setup, screen(film.shoot()), table=TapingTable)
    return cast(TapingTable, game.table)


def _live(setup: Setup, film: Film) -> TapingTable:
    room, loop = Room(film, chain(film.family.play(), film.family.await_win(PATIENCE)), stand_in_voice), Loop()
    loop.play(Plan(Live(cast(Rig, room)), lambda: setup, Terms(series=False), table=TapingTable))
    table = loop.running().table
    while not room.is_empty:
        if loop.game:
            loop.step()
        else:  # the referee has ended the game too soon, and misses all that follows
            room.read(0)
    loop.tell(CutOff())
    return cast(TapingTable, table)
