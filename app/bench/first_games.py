"""Games with nothing taught, and the games after them, against the same games with a taught deck and voices."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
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
from cocotaki.app.storage.learnt import Settled, confirm
from cocotaki.app.storage.sheets import Sheet
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.tournament import Manners, made_up_deck, seeded_table, seeded_voices
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, Entry, pair_up, share
from cocotaki.referee.cards import BACK
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Header
from cocotaki.vision.table.seats import even_seats

BOX = "learnt"
SCENIC = 3  # one deck in so many has the colour only in its animal
SECOND = 500_004  # is added to a seed for its second game, which so has as many players
Tallies = dict[str, Counter[str]]


class Later(StrEnum):
    """A second game."""

    UNCHECKED = "unchecked"  # with the sheet as the first has left it
    CHECKED = "checked"  # after a grown-up has put it right
    TAUGHT = "taught"  # after the lessons


def simulated(
    seed: int, real: Path | None, nuisances: Nuisances, manners: Manners, find_seats: bool, later: Iterable[Later] = ()
) -> tuple[Tallies, list[str]]:
    """The counts of the first game and of the `later` ones, at another table, and what went wrong."""
    taught, played = seeded_voices(seed, real)
    art, tallies, misses = made_up_deck(np.random.default_rng([seed, 13]), seed % SCENIC == 0), Tallies(), list[str]()

    def play(kind: str) -> Settled:
        film = seeded_table(seed + SECOND * (kind != "first"), played, nuisances, manners, art)[1].shoot()
        header = Header(film.script.deal.game, simulated=True)
        setup = replace(
            _untaught(header, even_seats(header.game.players)), seats_known=kind != "first" or not find_seats
        )
        if kind == Later.TAUGHT:
            deck, voices = simulated_sight.taught_deck(film.stage, art), pixels.taught(taught, film.family.traits)
            setup = Setup(header, deck, voices, setup.seats)
        tallies[kind], missed, faces = _refereed(setup, screen(film), True, film.script.as_json())
        misses.extend(f"{kind} {line}" for line in missed)
        return faces

    with films.scratch_home():
        faces, after_first = play("first"), home.folder()
        for kind in later:
            with films.scratch_home():
                shutil.copytree(after_first, home.folder(), dirs_exist_ok=True)
                if kind == Later.CHECKED and faces:
                    confirm(BOX, faces, rulebook())
                play(kind)
    return tallies, misses


def filmed(folder: Path) -> tuple[Tallies, list[str]]:
    truth, recording = films.read_truth(folder), Recording(folder / "game.mp4")
    with films.scratch_home():
        setup = _untaught(Header(films.game_of(truth), source="game.mp4"), films.seats_of(truth))
        counts, misses, _ = _refereed(setup, recording, recording.has_sound, truth)
    return {"first": counts}, misses


def summary(games: Iterable[Tallies]) -> Iterator[str]:
    totals = Tallies()
    for kind, counts in (item for game in games for item in game.items()):
        totals[kind] = totals.get(kind, Counter()) + counts
    for kind, counts in totals.items():
        yield f"{kind} games: {films.summary(counts)}"
        if kind != Later.TAUGHT:
            yield f"  {share(counts['unnamed'], counts['plays'])} plays left in doubt."
            yield f"  {share(counts['misnamed'], counts['faces'])} misnamed faces; 2+ in {counts['muddled']} games."


def _untaught(header: Header, seats: dict[str, float]) -> Setup:
    name = BOX if home.deck_path(BOX).is_file() else None
    header = replace(header, deck=name, voices=name)
    deck, schooling = schooled(header, BOX)
    return Setup(header, deck, home.load_voices(name), seats, schooling=schooling)


def _refereed(
    setup: Setup, film: Iterable[Any], has_sound: bool, truth: dict[str, Any]
) -> tuple[Counter[str], list[str], Settled]:
    """Also what the pictures that this game has on the sheet truly show."""
    (game,) = referee_film(setup, film, has_sound, table=TapingTable)
    assert isinstance(game.table, TapingTable)
    outcome, sheet = game.table.referee.outcome, Sheet.load(home.deck_path(BOX)) or Sheet()
    counts, faces = fairness.scorecard(outcome, truth, game.table.records).counts, _true_faces(sheet, game.table, truth)
    named = {(face, believed) for key, face in faces.items() if (believed := sheet.believed(key))}
    wrong = len({face for face, believed in named if face != believed})
    counts.update(faces=len({face for face, _ in named}), misnamed=wrong, muddled=int(wrong > 1))
    counts["unnamed"] = sum(play["card"] is None for play in outcome.as_json()["plays"])
    back: Settled = {key: BACK for key in sheet.pictures if sheet.believed(key) == BACK}
    return counts, films.misses(outcome.as_json(), truth), faces | back


def _true_faces(sheet: Sheet, table: TapingTable, truth: dict[str, Any]) -> Settled:
    times = {record.id: record.at for record in table.records if isinstance(record, Laid)}
    own = (each for each in sheet.notes.sightings if each.session == table.session and each.event in times)
    seen: list[Entry] = [{"at": times[each.event], "key": each.card} for each in own if each.card in sheet.pictures]
    pairs = pair_up(seen, truth["plays"], PLAY_TOLERANCE / 2)
    return {seen[mine]["key"]: truth["plays"][true]["card"] for true, mine in pairs.items()}
