"""Measures sight on real photos and film."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from cocotaki.app.bench import real_hands
from cocotaki.app.bench.real_table import cards_laid
from cocotaki.common.files import files_in, read_text
from cocotaki.datasets.cards.real_parts import LABELS, box_overlap, load_photos
from cocotaki.datasets.scoring.scores import share
from cocotaki.referee.cards import Card
from cocotaki.vision.cards import flat
from cocotaki.vision.cards.detector import ACCEPT, Detection, find_cards, rough_boxes, suppress_overlaps
from cocotaki.vision.deck import STORED_ZOOM, Deck
from cocotaki.vision.photos import SUFFIXES, read_photo
from cocotaki.vision.seeing import see
from cocotaki.vision.teaching import face_in_name, learn_deck, taught_card

Finder = Callable[[np.ndarray], list[Detection]]
# Upright boxes must overlap this much to be the same card, or this little to be nothing of it.
SAME, APART = 0.6, 0.2


def boxes_alone(picture: np.ndarray) -> list[Detection]:
    """The design that the shipped one is compared with: YOLO's turned boxes, with no second network."""
    return suppress_overlaps(
        sorted((b for b in rough_boxes(picture) if b.score >= ACCEPT), key=lambda b: -b.score), 0.25
    )


def report(data: Path) -> Iterator[str]:
    yield from uno(data / "uno")
    yield any_light(data / "uno" / "any-light")
    yield poker(data / "poker")
    yield table(data / "table")
    yield f"boxes alone on {poker(data / 'poker', boxes_alone)}"
    yield f"boxes alone on {table(data / 'table', boxes_alone)}"
    yield set_colours(data / "set-crops")
    yield from real_hands.report(data / "real")
    times = cards_laid(data / "four-cards-laid.mp4")
    yield f"four-cards-laid.mp4: {len(times)} cards laid, at {', '.join(f'{at:.1f}' for at in times)} s"


def uno(folder: Path) -> Iterator[str]:
    deck, _ = learn_deck(folder / "learn")
    photos = [(face_in_name(path), read_photo(path)) for path in files_in(folder / "test", SUFFIXES)]
    seen = [see(picture, deck) for _, picture in photos]
    names = [cards[0].naming.name if cards else None for cards in seen]
    right = sum(name == face for name, (face, _) in zip(names, photos, strict=True))
    wrong, extra = len(photos) - right - names.count(None), sum(len(cards[1:]) for cards in seen)
    yield f"uno, one photo a face: {share(right, len(photos))} read right, {wrong} wrong, {extra} cards invented"

    aspects: dict[str, Callable[[Card], object]] = {
        "face": str,
        "symbol": lambda c: c.animal,
        "colour": lambda c: c.colour,
    }
    for left_out, aspect in aspects.items():
        named = 0
        for (face, picture), cards in zip(photos, seen, strict=True):
            rest = Deck([take for take in deck.takes if aspect(Card.parse(take[0])) != aspect(Card.parse(face))])
            named += bool(cards and rest.read(picture, cards[0].corners).naming.name)
        yield f"uno, the card's {left_out} left untaught: {share(named, len(photos))} get a name"

    eight = learn_deck(folder / "look-alike")[0].takes
    misled = Deck([*eight, *(take for take in deck.takes if "three" not in take[0])])
    threes = [
        misled.read(p, cards[0].corners) for (face, p), cards in zip(photos, seen, strict=True) if "three" in face
    ]
    named = sum(bool(card.naming.name) for card in threes)
    yield f"uno, an 8 taught in place of the 3s: {named} of {len(threes)} 3s get a name"
    refused = sum(deck.takes_like(card) != [index] for index, card in enumerate(deck.templates))
    yield f"uno, teaching: {refused} of {len(deck.takes)} photos are taken for another face"


def any_light(folder: Path) -> str:
    deck, _ = learn_deck(folder / "learn")
    tally = Counter[str]()
    for path in files_in(folder, SUFFIXES):
        name = next((card.naming.name for card in see(read_photo(path), deck)), None)
        tally["right" if name == face_in_name(path) else "wrong" if name else "unsure"] += 1
    return (
        f"uno in any light, one photo a face: {share(tally['right'], tally.total())} read right, {tally['wrong']} wrong"
    )


def poker(folder: Path, find: Finder = find_cards) -> str:
    photos = [photo for photo in load_photos(folder) if photo.held_out]
    found = invented = hidden = 0
    overlaps: list[float] = []
    for photo in photos:
        fits = np.array([box_overlap(card.corners, photo.boxes) for card in find(photo.picture())]).reshape(
            -1, len(photo.boxes)
        )
        best = fits.max(0, initial=0)
        found += int((best[photo.uncovered] > SAME).sum())
        hidden += int((best[~photo.uncovered] > SAME).sum())
        invented += int((fits.max(1) < APART).sum())
        overlaps += best[photo.uncovered & (best > SAME)].tolist()
    return (
        f"poker, {len(photos)} photos not trained on: {share(found, sum(int(p.uncovered.sum()) for p in photos))} "
        f"uncovered cards found (box overlap {np.mean(overlaps):.3f}), {invented} invented, "
        f"{hidden} partly hidden ones listed"
    )


def table(folder: Path, find: Finder = find_cards) -> str:
    counts = json.loads(read_text(LABELS / "table.json"))
    found = {name: len(find(read_photo(folder / f"{name}.jpg"))) for name in counts}
    right = sum(min(found[name], count) for name, count in counts.items())
    return (
        f"table, {len(counts)} photos with model-labelled counts: "
        f"{share(right, sum(counts.values()))} uncovered cards found, {sum(found.values()) - right} too many"
    )


def set_colours(folder: Path) -> str:
    """The first take of each card teaches it. Purple stands for blue, and the rest of the name for the animal."""

    def face(path: Path) -> Card:
        count, colour, shading, shape = path.name.split(".")[0].split("-")
        return Card.parse(f"{colour.replace('purple', 'blue')} {count}{shading}{shape}")

    paths = files_in(folder, SUFFIXES)
    takes = []
    for path in (path for path in paths if ".1." in path.name):
        picture = read_photo(path)
        if (corners := taught_card(picture)) is not None:
            takes.append((str(face(path)), flat.flatten(picture, corners, STORED_ZOOM)))
    deck, tally = Deck(takes), Counter[str]()
    tests = [path for path in paths if ".1." not in path.name]
    for path in tests:
        if cards := see(read_photo(path), deck):
            naming = cards[0].naming
            tally["colour"] += naming.colour == face(path).colour
            tally["face" if naming.name == str(face(path)) else "wrong" if naming.name else "unsure"] += 1
    return (
        f"set-crops, one crop a card: colour right in {share(tally['colour'], len(tests))}; "
        f"whole face right in {share(tally['face'], len(tests))}, wrong in {tally['wrong']}"
    )
