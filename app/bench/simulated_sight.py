"""Measures sight on simulated games, with no sound and no rules to lean on."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cocotaki.app.bench.filmed_sight import Tally
from cocotaki.datasets.games.film import Film
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import seeded_film, seeded_voices
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, Entry, pair_up, share
from cocotaki.referee.observations import Drew, Laid, Odds, Sight
from cocotaki.vision.cards import flat
from cocotaki.vision.deck import STORED_ZOOM, SURE, Deck
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.teaching import taught_card
from cocotaki.vision.watcher import Watcher

FRAME_RATE = 15
LAST_REPORT = 1.5  # seconds after a move by which it is reported
# A seat with lower odds than this is a doubt.
SURE_SEAT = 0.9
TABLES = {"2-6": 6, "7-9": 9, "10": 10}


def taught_deck(stage: Stage, faces: Iterable[str]) -> Deck:
    takes = []
    for face in faces:
        photo = stage.teaching_photo(face)
        if (corners := taught_card(photo)) is not None:
            takes.append((face, flat.flatten(photo, corners, STORED_ZOOM)))
    return Deck(takes)


def watch(stage: Stage, watcher: Watcher, seconds: float) -> list[Sight]:
    times = np.arange(0, seconds, 1 / FRAME_RATE).tolist()
    return [seen for at in times for seen in watcher.see(at, stage.frame(at))]


def likeliest(odds: Odds, least: float) -> str | None:
    return next((name for name, value in odds.items() if value >= least), None)


def tally(film: Film, sights: list[Sight], until: float = np.inf) -> tuple[Counter[str], list[str]]:
    """The counts up to the time `until`, and what went wrong."""
    laid = [sight for sight in sights if isinstance(sight, Laid) and sight.sure > 0.5]
    plays: list[Entry] = [
        {"at": sight.at, "card": likeliest(sight.faces, SURE), "seats": sight.seats} for sight in laid
    ]
    draws: list[Entry] = [
        {"at": sight.at, "seats": sight.seats} for sight in sights if isinstance(sight, Drew) and sight.sure > 0.5
    ]
    table = next(name for name, most in TABLES.items() if len(film.stage.seats) <= most)
    counts, notes = Counter[str](), []
    truth = truth_of(film, until)
    for kind, found, true in (("plays", plays, truth["plays"]), ("draws", draws, truth["draws"])):
        pairs = pair_up(found, true, PLAY_TOLERANCE)
        invented = [entry for index, entry in enumerate(found) if index not in pairs.values()]
        counts.update({kind: len(true), f"{kind} invented": len(invented)})
        notes += [f"invented {entry}" for entry in invented]
        for index, entry in enumerate(true):
            mine = found[pairs[index]] if index in pairs else None
            right = mine is not None and mine.get("card") == entry.get("card")
            seat = likeliest(mine["seats"], SURE_SEAT) if mine else entry["player"]
            counts[f"{kind} right"] += right
            counts.update({f"{table} {kind}": 1, f"{table} {kind} right": right})
            if mine:
                counts[f"{table} {'right' if seat == entry['player'] else 'wrong' if seat else 'doubt'}"] += 1
                counts["misread"] += not right and mine["card"] is not None
            if not right or seat != entry["player"]:
                notes.append(f"true {entry}, seen {mine}")
    return counts, notes


def summary(counts: Counter[str]) -> Iterator[str]:
    for kind in ("plays", "draws"):
        yield f"{kind}: {share(counts[f'{kind} right'], counts[kind])} right, {counts[f'{kind} invented']} invented"
    yield f"cards given a wrong name: {counts['misread']}"
    for table in TABLES:
        yield f"plays, {table} players: {share(counts[f'{table} plays right'], counts[f'{table} plays'])} right"
        right, doubts, wrong = (counts[f"{table} {verdict}"] for verdict in ("right", "doubt", "wrong"))
        yield f"seats, {table} players: {share(right, right + doubts + wrong)} right, {doubts} doubts, {wrong} wrong"


def truth_of(film: Film, until: float) -> Entry:
    """The moves that eyes alone could see before this time, in the form of a film's truth."""
    deeds = [deed for deed in film.script.deeds if deed.at < until]
    plays = [deed for deed in deeds if deed.kind == "lay"]
    return {
        "plays": [{"at": d.at, "player": d.player, "card": d.faces[-1], "stack": len(d.faces) > 1} for d in plays],
        "draws": [draw for draw in film.draws if draw["at"] < until],
        "taken back": [{"at": deed.at} for deed in deeds if deed.kind == "take-back"],
    }


def report(seeds: Iterable[int], nuisances: Nuisances, seconds: float, total: Tally) -> Iterator[str]:
    """Of the first `seconds` of each game."""
    for seed in seeds:
        sprites, film = seeded_film(seed, seeded_voices(seed)[1], nuisances)
        players, until, one = film.script.deal.game.players, min(film.seconds, seconds), Tally()
        watcher = Watcher(taught_deck(film.stage, sprites), even_seats(players))
        times = np.arange(0, until + LAST_REPORT, 1 / FRAME_RATE).tolist()
        seen = [each for at in times for each in watcher.observe(at, film.stage.frame(at)) if each.at < until]
        for each in (one, total):
            each.add(seen, truth_of(film, until))
        yield f"game {seed}, {len(players)} players: {one}"
        yield from (f"  {note}" for note in one.notes)
