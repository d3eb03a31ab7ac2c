"""Games with nothing taught, and the games after them, against the same games with a taught deck and voices."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cocotaki.app.bench import fairness, films, pixels, simulated_sight
from cocotaki.app.bench.tapes import TapingTable
from cocotaki.app.cli.learning import schooled
from cocotaki.app.devices.recording import Recording
from cocotaki.app.evening.demo import screen
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.table import Setup
from cocotaki.app.storage import home
from cocotaki.app.storage.sheets import Sheet
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.tournament import Manners, made_up_deck, seeded_table, seeded_voices
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, pair_up, share
from cocotaki.referee.observations import Laid, Opened
from cocotaki.referee.records import Header
from cocotaki.vision.table.seats import even_seats

BOX = "learnt"
SCENIC = 3  # one deck in so many has the colour only in its animal
SECOND = 500_004  # is added to a seed for its second game, which so has as many players
Tallies = dict[str, Counter[str]]


def simulated(
    seed: int, real: Path | None, nuisances: Nuisances, manners: Manners, find_seats: bool, second: bool
) -> tuple[Tallies, list[str]]:
    """The counts of each kind of game, and what went wrong in the first. The second is at another table."""
    taught, played = seeded_voices(seed, real)
    art, tallies, misses = made_up_deck(np.random.default_rng([seed, 13]), seed % SCENIC == 0), Tallies(), []
    with films.scratch_home():
        for kind in ("first", "second", "taught second")[: 3 if second else 1]:
            film = seeded_table(seed + SECOND * (kind != "first"), played, nuisances, manners, art)[1].shoot()
            header = Header(film.script.deal.game, simulated=True)
            setup = _untaught(header, even_seats(header.game.players), is_first=kind == "first")
            if kind == "taught second":
                deck, voices = simulated_sight.taught_deck(film.stage, art), pixels.taught(taught, film.family.traits)
                setup = Setup(header, deck, voices, setup.seats)
            setup = replace(setup, seats_known=not (find_seats and kind == "first"))
            tallies[kind], missed = _refereed(setup, screen(film), True, film.script.as_json())
            misses += [f"{kind} {line}" for line in missed]
    return tallies, misses


def filmed(folder: Path) -> tuple[Tallies, list[str]]:
    truth, recording = films.read_truth(folder), Recording(folder / "game.mp4")
    with films.scratch_home():
        setup = _untaught(Header(films.game_of(truth), source="game.mp4"), films.seats_of(truth), is_first=True)
        counts, misses = _refereed(setup, recording, recording.has_sound, truth)
    return {"first": counts}, misses


def summary(games: Iterable[Tallies]) -> Iterator[str]:
    totals = Tallies()
    for kind, counts in (item for game in games for item in game.items()):
        totals[kind] = totals.get(kind, Counter()) + counts
    for kind, counts in totals.items():
        yield f"{kind} games: {films.summary(counts)}"
        if kind != "taught second":
            yield f"  {share(counts['unnamed'], counts['plays'])} plays left in doubt."
            yield f"  {share(counts['misnamed'], counts['faces'])} misnamed faces; 2+ in {counts['muddled']} games."


def _untaught(header: Header, seats: dict[str, float], is_first: bool) -> Setup:
    name = BOX if not is_first and home.deck_path(BOX).is_file() else None
    header = replace(header, deck=name, voices=name)
    deck, schooling = schooled(header, BOX)
    return Setup(header, deck, home.load_voices(name), seats, schooling=schooling)


def _refereed(
    setup: Setup, film: Iterable[Any], has_sound: bool, truth: dict[str, Any]
) -> tuple[Counter[str], list[str]]:
    (game,) = referee_film(setup, film, has_sound, table=TapingTable)
    assert isinstance(game.table, TapingTable)
    outcome = game.table.referee.outcome
    counts, plays = fairness.scorecard(outcome, truth, game.table.records).counts, outcome.as_json()["plays"]
    counts["unnamed"] = sum(play["card"] is None for play in plays)
    if setup.schooling:
        counts += _faces(Sheet.load(home.deck_path(BOX)) or Sheet(), game.table, truth)
    return counts, films.misses(outcome.as_json(), truth)


def _faces(sheet: Sheet, table: TapingTable, truth: dict[str, Any]) -> Counter[str]:
    """Those of this game's cards that the box now has under some name, and under a wrong one."""
    times = {record.id: record.at for record in table.records if isinstance(record, Laid | Opened)}
    seen = [
        {"at": times[each.event], "card": face}
        for each in sheet.notes.sightings
        if each.session == table.session and each.card in sheet.pictures and (face := sheet.believed(each.card))
    ]
    pairs = pair_up(seen, truth["plays"], PLAY_TOLERANCE / 2)
    names = {(truth["plays"][true]["card"], seen[mine]["card"]) for true, mine in pairs.items()}
    wrong = len({true for true, mine in names if true != mine})
    return Counter(faces=len({true for true, _ in names}), misnamed=wrong, muddled=int(wrong > 1))
