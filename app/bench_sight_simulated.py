"""Measures sight on simulated games, with no sound and no rules to lean on."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cocotaki.datasets.scoring import PLAY_TOLERANCE, pair_up, share
from cocotaki.datasets.stage import Stage
from cocotaki.datasets.tournament import seeded_film, seeded_voices
from cocotaki.referee.observations import Drew, Laid, Odds, Sight
from cocotaki.vision import flat
from cocotaki.vision.deck import STORED_ZOOM, Deck
from cocotaki.vision.seats import even_seats
from cocotaki.vision.teaching import taught_card
from cocotaki.vision.watcher import Watcher

FRAME_RATE = 15
# A seat with lower odds than this is a doubt.
SURE_SEAT = 0.9


def taught_deck(stage: Stage, faces: Iterable[str]) -> Deck:
    takes = []
    for face in faces:
        photo = stage.teaching_photo(face)
        if (corners := taught_card(photo)) is not None:
            takes.append((face, flat.flatten(photo, corners, STORED_ZOOM)))
    return Deck(takes)


def watch(stage: Stage, watcher: Watcher, seconds: float) -> list[Sight]:
    return [
        sight for at in np.arange(0, seconds, 1 / FRAME_RATE).tolist() for sight in watcher.see(at, stage.frame(at))
    ]


def likeliest(odds: Odds, least: float) -> str | None:
    return next((name for name, value in odds.items() if value >= least), None)


def score_game(seed: int) -> tuple[int, Counter[str], list[str]]:
    """The number of players, the tally, and what went wrong."""
    sprites, film = seeded_film(seed, seeded_voices(seed)[1])
    game = film.script.deal.game
    sights = watch(film.stage, Watcher(taught_deck(film.stage, sprites), even_seats(game.players)), film.seconds)
    plays = [
        {"at": s.at, "card": likeliest(s.faces, 0.8), "seats": s.seats}
        for s in sights
        if isinstance(s, Laid) and s.sure > 0.5
    ]
    draws = [{"at": s.at, "seats": s.seats} for s in sights if isinstance(s, Drew) and sum(s.seats.values()) > 0.8]
    tally, notes = Counter[str](), []
    for kind, found, true in (("plays", plays, film.truth.as_json()["plays"]), ("draws", draws, film.draws)):
        pairs = pair_up(found, true, PLAY_TOLERANCE)
        invented = [entry for index, entry in enumerate(found) if index not in pairs.values()]
        tally.update({kind: len(true), f"{kind} invented": len(invented)})
        notes += [f"invented {entry}" for entry in invented]
        for index, entry in enumerate(true):
            mine = found[pairs[index]] if index in pairs else None
            right = mine is not None and mine.get("card") == entry.get("card")
            seat = likeliest(mine["seats"], SURE_SEAT) if mine else entry["player"]
            tally[f"{kind} right"] += right
            if mine:
                tally["seat right" if seat == entry["player"] else "seat wrong" if seat else "seat doubt"] += 1
            if not right or seat != entry["player"]:
                notes.append(f"true {entry}, seen {mine}")
    return len(game.players), tally, notes


def report(seeds: Iterable[int]) -> Iterator[str]:
    tallies: dict[str, Counter[str]] = {"2-6": Counter(), "7-9": Counter(), "10": Counter()}
    for seed in seeds:
        players, tally, notes = score_game(seed)
        tallies["2-6" if players <= 6 else "7-9" if players < 10 else "10"] += tally
        yield from (f"game {seed}, {players} players: {note}" for note in notes)
    total = sum(tallies.values(), Counter[str]())
    for kind in ("plays", "draws"):
        yield f"{kind}: {share(total[f'{kind} right'], total[kind])} right, {total[f'{kind} invented']} invented"
    for players_named, tally in tallies.items():
        right, doubts, wrong = (tally[f"seat {verdict}"] for verdict in ("right", "doubt", "wrong"))
        yield f"seats, {players_named} players: {share(right, right + doubts + wrong)} right, {doubts} doubts, {wrong} wrong"
