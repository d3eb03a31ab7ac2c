"""Measures the eyes on real films of other card games. docs/measurements/sight.md describes the file of labels."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from cocotaki.app.bench.filmed_sight import Tally, frames, watch
from cocotaki.app.devices.recording import Frame
from cocotaki.common.files import read_text
from cocotaki.datasets.scoring.scores import Entry, share
from cocotaki.referee.errors import FileError
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import find_cards
from cocotaki.vision.deck import STORED_ZOOM, Deck, NamedCard, Naming
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.hands import AFTER
from cocotaki.vision.table.layout import DrawPlace, Layout
from cocotaki.vision.table.palette import Palette
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.tracking import Tracker
from cocotaki.vision.watcher import FRAME_GAP, Seen, Watcher

# A card lies uncovered this many seconds after its label.
UNCOVERED = 0.4


def report(folder: Path, labels: Path) -> Iterator[str]:
    try:
        clips = json.loads(read_text(labels))
        for clip in clips:
            shown = [frame for frame in frames(folder / clip["film"]) if frame.at >= clip.get("from", 0)]
            if "plays" in clip:
                tally = Tally()
                seen, has_draw_pile = watched(shown, clip)
                tally.add(seen, clip)
                draw_pile = "the draw pile was found" if has_draw_pile else "no draw pile was found"
                yield from (f"{clip['film']}: {tally}; {draw_pile}", *(f"  {note}" for note in tally.notes))
            if "reaches" in clip:
                owners = reaching_players(shown, clip)
                wrong = [
                    (reach, owner)
                    for reach, owner in zip(clip["reaches"], owners, strict=True)
                    if reach["player"] != owner
                ]
                yield f"{clip['film']}: {share(len(owners) - len(wrong), len(owners))} reaches with the right player"
                yield from (f"  true {reach}, seen {owner}" for reach, owner in wrong)
    except (ValueError, KeyError, TypeError) as error:
        raise FileError(labels, f"these are not labels of films ({error})") from error


def watched(shown: list[Frame], clip: Entry) -> tuple[list[Seen], bool]:
    """What the watcher reports with no hint, and whether it has a draw pile. Padding puts the pile in the middle."""
    pile = np.array(clip["pile"])
    size = np.array(shown[0].picture().shape[1::-1])
    (left, top), (right, bottom) = np.maximum(size - 2 * pile, 0), np.maximum(2 * pile - size, 0)

    def padded(frame: Frame) -> Frame:
        pixels = cv2.copyMakeBorder(frame.picture(), top, bottom, left, right, cv2.BORDER_CONSTANT)
        return replace(frame, lazy=Picture.of(pixels))

    takes = []
    for card in [*clip.get("teach", []), *clip["plays"]]:
        at = card.get("shown", card["at"] + UNCOVERED)
        picture = next((frame for frame in shown if frame.at > at), shown[-1]).picture()
        if (corners := _card_at(picture, card.get("place", pile))) is not None:
            takes.append((card["card"], flat.flatten(picture, corners, STORED_ZOOM)))
    watcher = Watcher(Deck(takes), clip["seats"])
    return watch(watcher, map(padded, shown)), watcher.piles[1] is not None


def reaching_players(shown: list[Frame], clip: Entry) -> list[str | None]:
    """For each labelled reach, who would be given a card laid there. Hands need no taught face, so any card will do."""
    first = shown[0].picture()
    if (top := _card_at(first, clip["pile"])) is None:
        return [None] * len(clip["reaches"])
    deck = Deck([("back", flat.flatten(first, top, STORED_ZOOM))])
    other = _card_at(first, clip["other pile"])
    layout = Layout(NamedCard(top, Naming()), None if other is None else DrawPlace(other, True))
    tracker = Tracker(Recall(deck), clip["seats"], Postures(), Picture.of(first), layout, SightConfig())
    owners: dict[int, str | None] = {}
    for frame in _thinned(shown):
        tracker.see(frame.at, frame.lazy or Picture.of(frame.picture()), 0)
        for index, reach in enumerate(clip["reaches"]):
            if index not in owners and frame.at > reach["at"] + AFTER:
                view, at = tracker.view, reach["at"]
                card = view.from_picture(top - top.mean(0) + reach["place"])
                palette = Palette(view, tracker.scene.history[-1].picture, card, view.mask(card, 0.05))
                bringers = tracker.owners.bringers(card, palette, at)
                odds = tracker.owners.of_move(bringers.weights, at, tracker.discards.pile.centre, card.mean(0))
                owners[index] = next((seat for seat, value in odds.items() if value > 0.5), None)
    return [owners.get(index) for index in range(len(clip["reaches"]))]


def cards_laid(film: Path) -> list[float]:
    """When cards were laid anywhere on a bare table. Their faces are taught from the last frame."""
    shown = list(frames(film))
    last, first = shown[-1].picture(), shown[0].picture()
    found = find_cards(last)
    deck = Deck([(f"face{n}", flat.flatten(last, card.corners, STORED_ZOOM)) for n, card in enumerate(found)])
    # There is no opening card, so a bare patch amid the four stands in for one.
    height = float(np.median([quads.height(card.corners) for card in found]))
    patch = quads.frame(0.66 * height, height)
    patch += np.mean([card.corners for card in found], (0, 1)) - patch.mean(0)
    config = SightConfig(pile_radius=5, reach=5)
    layout = Layout(NamedCard(patch, Naming()), None)
    tracker = Tracker(Recall(deck), {"anyone": 0}, Postures(), Picture.of(first), layout, config)
    sights = (sight for frame in _thinned(shown) for sight in tracker.see(frame.at, Picture.of(frame.picture()), 0))
    return [sight.at for sight in sights if sight.kind == "laid" and sight.sure > 0.5]


def _thinned(shown: list[Frame]) -> Iterator[Frame]:
    """The frames that the watcher would use."""
    latest = -np.inf
    for frame in shown:
        if frame.at - latest >= FRAME_GAP:
            latest = frame.at
            yield frame


def _card_at(picture: np.ndarray, place: np.ndarray) -> np.ndarray | None:
    there = (card.corners for card in find_cards(picture, 0.15))
    return next(
        (corners for corners in there if cv2.pointPolygonTest(corners, list(map(float, place)), False) > 0), None
    )
