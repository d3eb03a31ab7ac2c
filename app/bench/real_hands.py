"""Measures the hand detector on frames of real card games.

labels/hands.json is model-labelled: the middle of each hand, and the bearing of its elbow if it is reaching. The others
hold a fan or the deck, or barely show.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.common.files import read_text
from cocotaki.datasets.cards.real_parts import LABELS
from cocotaki.datasets.scoring.scores import share
from cocotaki.vision.cards import quads
from cocotaki.vision.cards.hand_detector import FoundHand, find_hands

# A hand is found within this many card heights of its label, and its way is right within this many degrees.
NEAR, SAME_WAY = 0.75, 30


def tallies(folder: Path) -> dict[str, Counter[str]]:
    """For each film."""
    films = {}
    for name, labels in json.loads(read_text(LABELS / "hands.json")).items():
        films[name], height = Counter[str](), labels["card_height"]
        frames = (item for item in Recording(folder / name) if isinstance(item, Frame))
        for number, frame in enumerate(frames):
            if (true := labels["frames"].get(str(number))) is not None:
                films[name] += _tally(find_hands(frame.picture(), height), true, height)
    return films


def report(folder: Path) -> Iterator[str]:
    for name, counts in tallies(folder).items():
        yield (
            f"{name}: {share(counts['reaching found'], counts['reaching'])} reaching hands found, "
            f"{counts['way right']} with the way to the elbow right; "
            f"{counts['other found']} of {counts['other']} other hands; {counts['invented']} invented"
        )


def _tally(found: list[FoundHand], true: list[tuple[float, float, float | None]], card_height: float) -> Counter[str]:
    counts, unclaimed = Counter[str](), dict(enumerate(found))
    for x, y, bearing in true:
        kind = "other" if bearing is None else "reaching"
        counts[kind] += 1
        apart = {index: float(np.linalg.norm(hand.palm - (x, y))) for index, hand in unclaimed.items()}
        if min(apart.values(), default=np.inf) < NEAR * card_height:
            hand = unclaimed.pop(min(apart, key=apart.__getitem__))
            counts[f"{kind} found"] += 1
            counts["way right"] += bearing is not None and quads.degrees_apart(hand.bearing, bearing) <= SAME_WAY
    counts["invented"] = len(unclaimed)
    return counts
