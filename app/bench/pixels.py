"""One simulated game through the whole referee, which is taught its cards and calls as a family would teach them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cocotaki.app.bench import fairness, simulated_sight
from cocotaki.app.bench.films import misses, scratch_home
from cocotaki.app.bench.observed import refereed
from cocotaki.app.bench.tapes import Tape, kept, record_tape
from cocotaki.app.evening.demo import screen
from cocotaki.app.evening.table import Setup
from cocotaki.audio.voices import Voices
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.tournament import seeded_film, seeded_voices
from cocotaki.referee.observations import Sight
from cocotaki.referee.records import Clock, Header
from cocotaki.vision.table.seats import even_seats


@dataclass(frozen=True)
class Result:
    seed: int
    fairness: Counter[str]
    sight: Counter[str]
    misses: list[str]


def filmed_game(
    seed: int, real_voices: Path | None = None, nuisances: Nuisances = TIDY, tapes: Path | None = None
) -> Result:
    taught, played = seeded_voices(seed, real_voices)
    sprites, film = seeded_film(seed, played, nuisances)
    game = film.script.deal.game

    def record() -> Tape:
        deck = simulated_sight.taught_deck(film.stage, sprites)
        voices = Voices.from_takes((call, "table", take) for call, takes in taught.items() for take in takes)
        with scratch_home():
            setup = Setup(Header(game, simulated=True), deck, voices, even_seats(game.players))
            return record_tape(setup, screen(film), True, film.script.as_json())

    tape = kept(tapes, f"game-{seed}", record)
    sights = [item for item in tape.inputs if isinstance(item, Sight)]
    watched = max(item.seen for item in tape.inputs if isinstance(item, Clock) and item.seen <= item.at)
    sight, outcome = simulated_sight.tally(film, sights, until=watched)[0], refereed(tape)
    return Result(seed, fairness.tally(outcome, tape.truth), sight, misses(outcome.as_json(), tape.truth))
