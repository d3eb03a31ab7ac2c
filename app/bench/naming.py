"""Measures whether the odds that naming gives come true, and fits them so that they do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from cocotaki.common.files import write_atomically
from cocotaki.datasets.cards.stock import Stock
from cocotaki.datasets.cards.trials import TrialDeck
from cocotaki.datasets.scoring.scores import share
from cocotaki.referee.cards import Card
from cocotaki.vision.cards import flat
from cocotaki.vision.cards.detector import visible_part
from cocotaki.vision.cards.shapes import LIMITS, SOFTNESS, Evidence, passes
from cocotaki.vision.deck import STORED_ZOOM, SURE, Deck

TRIALS_A_DECK = 25
BINS = (0, 0.05, 0.2, 0.5, SURE, 0.95, 1.001)


@dataclass(frozen=True)
class Reading:
    evidence: Evidence
    odds: float  # of the likeliest face
    face_right: bool
    animal_right: bool  # that of the best template
    taught: bool


def readings(seeds: Iterable[int]) -> Iterator[Reading]:
    """Each seed gives a made-up deck."""
    stock = Stock(np.random.default_rng(0), None)
    for seed in seeds:
        cards = TrialDeck(np.random.default_rng([seed, 9]), stock)
        deck = Deck([(str(t.face), flat.flatten(t.picture, t.corners, STORED_ZOOM)) for t in cards.lesson()])
        for trial in cards.trials(TRIALS_A_DECK):
            visible = visible_part(trial.picture, trial.corners)
            matches = deck.matches(flat.flatten(trial.picture, trial.corners), visible)
            naming, evidence = deck.weigh(matches)
            likeliest = max(naming.faces, key=naming.faces.__getitem__, default="")
            animal = Card.parse(deck.takes[matches[0].index][0]).animal
            animal_right = trial.face is not None and Card.parse(trial.face).animal == animal
            yield Reading(evidence, naming.confidence, likeliest == trial.face, animal_right, trial.face is not None)


def reliability(read: list[Reading]) -> list[tuple[float, float, int]]:
    """For each band of odds: the mean odds given, the share that came true, and how many there were."""
    bands = ([reading for reading in read if low <= reading.odds < high] for low, high in pairwise(BINS))
    return [
        (float(np.mean([r.odds for r in band])), float(np.mean([r.face_right for r in band])), len(band))
        for band in bands
        if band
    ]


def report(read: list[Reading]) -> Iterator[str]:
    taught, untaught = ([r for r in read if r.taught == wanted] for wanted in (True, False))
    named = [reading for reading in taught if reading.odds >= SURE]
    right = sum(reading.face_right for reading in named)
    yield f"taught cards: {share(right, len(taught))} named right, {len(named) - right} wrong"
    misnamed = sum(reading.odds >= SURE for reading in untaught)
    yield f"untaught, look-alike and covered cards: {share(misnamed, len(untaught))} get a name"
    bands = reliability(read)
    for said, true, count in bands:
        yield f"odds of {said:.3f} came true {true:.3f} of the time, in {count} cards"
    yield f"expected calibration error: {sum(abs(said - true) * count for said, true, count in bands) / len(read):.3f}"


def fit(read: list[Reading], steps: int = 4000) -> tuple[Evidence, Evidence]:
    """The limits and softnesses of greatest likelihood, by gradient ascent from the present ones."""
    evidence, true = np.array([r.evidence for r in read]), np.array([r.animal_right for r in read])
    limits, softness = np.array(LIMITS), np.array(SOFTNESS)
    for _ in range(steps):
        passed = passes(evidence, limits, softness)
        odds = passed.prod(1)
        pull = ((true - odds) / (1.000001 - odds))[:, None] * (1 - passed)
        margins = (limits - evidence) / softness
        limits = limits + softness * pull.mean(0)
        softness = softness * np.exp(-0.1 * (pull * margins).mean(0))
    return Evidence(*limits.round(3).tolist()), Evidence(*softness.round(3).tolist())


def plot(read: list[Reading], path: Path) -> None:
    """Write the reliability plot as a PNG file."""
    picture, ink, grey, blue = np.full((480, 520, 3), 255, np.uint8), (40,) * 3, (205,) * 3, (180, 100, 20)

    def place(said: float, true: float) -> tuple[int, int]:
        return round(60 + 380 * said), round(420 - 380 * true)

    def write(text: str, x: int, y: int, colour: tuple[int, ...] = ink) -> None:
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)

    cv2.rectangle(picture, place(0, 0), place(1, 1), grey)
    cv2.line(picture, place(0, 0), place(1, 1), grey, 1, cv2.LINE_AA)
    for tick in (0, 0.25, 0.5, 0.75, 1):
        write(f"{tick:g}", place(tick, 0)[0] - 10, 440)
        write(f"{tick:g}", 22, place(0, tick)[1] + 5)
    write("odds given to the likeliest face", 140, 466)
    write("share named right, and the number of cards", 22, 22)
    bands = reliability(read)
    cv2.polylines(picture, [np.array([place(said, true) for said, true, _ in bands])], False, blue, 1, cv2.LINE_AA)
    for said, true, count in bands:
        x, y = place(said, true)
        cv2.circle(picture, (x, y), 4, blue, -1, cv2.LINE_AA)
        write(str(count), x + 8, y + 14, blue)
    write_atomically(path, cv2.imencode(".png", picture)[1].tobytes())
