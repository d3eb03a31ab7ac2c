"""Learning a deck from photos, with warnings about what will not work well."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from cocotaki.common.files import bare_stem, files_in
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.wording.names import Misspelt, Names, without_copy_marks
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import SMALLEST_CARD, find_cards, visible_part
from cocotaki.vision.cards.shapes import Shapes
from cocotaki.vision.deck import STORED_ZOOM, Deck
from cocotaki.vision.photos import SUFFIXES, read_photo

# A card's outline must be this sure before a photo of one card is trusted to show it.
LEAST_SCORE = 0.2
BLURRED = 0.6  # of the deck's usual sharpness
ALL_BLURRED = 0.5
# A pixel is burnt out at this level. Glare burns this share of a card more than is usual for its deck.
BURNT, GLARE = 250, 0.04
COVERED = 0.08  # of a card. Less asks again for a fingertip on its border, which does no harm
# A photo's worst patch fits its animal's other photos by this much worse than is usual in its deck. Less also warns
# of a drawing that differs a little from colour to colour.
UNLIKE_ITS_KIND = 0.4

Flaw = Literal["blurred", "glare", "covered"]
_SAID: dict[Flaw, str] = {
    "blurred": "the photo is blurred",
    "glare": "a lamp is mirrored in the card",
    "covered": "a part of the card is under fingers or outside the photo",
}


class Quality(NamedTuple):
    """Of the photo of one card. A face is misread all game if its one photo is poor."""

    sharpness: float
    burnt: float
    hidden: float

    @classmethod
    def of(cls, picture: np.ndarray, corners: np.ndarray) -> "Quality":
        card, visible = flat.flatten(picture, corners), visible_part(picture, corners)[flat.INSIDE]
        return cls(_sharpness(card), burnt_share(card[flat.INSIDE]), 1 - float(visible.mean()))

    def flaw(self, others: Sequence["Quality"]) -> Flaw | None:
        """Against the `others` of its deck, since some decks are mostly white and some cameras always soft."""
        usual = Quality(*np.median([*others, self], axis=0))
        flaws: dict[Flaw, bool] = {
            "covered": self.hidden > usual.hidden + COVERED,
            "glare": self.burnt > 3 * usual.burnt + GLARE,
            "blurred": self.sharpness < max(BLURRED * usual.sharpness, ALL_BLURRED),
        }
        return next((flaw for flaw, shows in flaws.items() if shows), None)


def learn_deck(folder: Path, names: Names | None = None) -> tuple[Deck, list[str]]:
    """The deck in a folder of `blue-dog.jpg`, `blue-dog.2.jpg`..., and warnings."""
    paths = files_in(folder, SUFFIXES)
    if not paths:
        raise FileError(folder, "there are no photos here; name them like blue-dog.jpg")
    faces = [face_in_name(path, names) for path in paths]
    takes, shown, warnings = [], [], []
    for path, name in zip(paths, faces, strict=True):
        picture = read_photo(path)
        corners = taught_card(picture)
        if corners is None:
            raise FileError(path, "no card was found; show one whole card, lying flat")
        if quads.height(corners) < SMALLEST_CARD:
            warnings.append(f"{path.name}: the card is very small; move the camera closer")
        takes.append((name, flat.flatten(picture, corners, STORED_ZOOM)))
        shown.append(Quality.of(picture, corners))
    deck = Deck(takes)
    odd = unlike_their_kind(deck)
    for index, (path, quality) in enumerate(zip(paths, shown, strict=True)):
        if flaw := quality.flaw([each for each in shown if each is not quality]):
            warnings.append(f"{path.name}: {_SAID[flaw]}; take it again")
        elif index in odd:
            warnings.append(f"{path.name}: the animal looks otherwise on its other cards; is something in the way?")
    return deck, [*warnings, *advice(deck, [path.name for path in paths])]


def face_in_name(path: Path, names: Names | None = None) -> str:
    names, stem = names or Names(), without_copy_marks(bare_stem(path, SUFFIXES))
    stem, counted = re.subn(r"\.\d+$", "", stem)
    for written in (stem, stem.rstrip("0123456789")):
        with suppress(InputError):
            if not names.is_new((card := names.card(written)).animal):
                return str(card)
    # After a new animal too, a number counts the takes, unless it is needed to name the card: red-7.jpg.
    shorter = re.sub(r"[ _-]+\d{1,3}$", "", stem)
    try:
        return str(names.card(shorter if not counted and re.search(r"\w[ _-]+\w", shorter) else stem))
    except Misspelt as error:
        raise FileError(path, str(error)) from error
    except InputError as error:
        raise FileError(path, f"{error}, as in blue-dog.jpg") from error


def taught_card(picture: np.ndarray) -> np.ndarray | None:
    """The corners of the one card in a photo."""
    found = find_cards(picture, LEAST_SCORE)
    best = max(found, key=lambda card: card.score * quads.height(card.corners) ** 0.3, default=None)
    if (whole := scanned_card(picture)) is not None:
        doubtful = best is None or best.score < 0.7 or quads.overlap(best.corners, whole) > 0.8
        if doubtful:
            return whole
    return best.corners if best else None


def scanned_card(picture: np.ndarray) -> np.ndarray | None:
    """The picture's own outline, if it may be a scan or a tight crop: small, shaped like a card and not blank."""
    short, long = sorted(picture.shape[:2])
    if not 0.6 < short / long < 0.74 or long > 1100 or picture.std((0, 1)).max() < 3:
        return None
    return quads.upright(quads.frame(picture.shape[1], len(picture)))


def advice(deck: Deck, labels: list[str]) -> Iterator[str]:
    """`labels` say where each take came from."""
    coloured = [card for card in deck.faces if card.colour]
    every = {Card(first.colour, second.animal) for first in coloured for second in coloured}
    if missing := sorted(map(str, every - deck.faces)):
        yield f"no photo of: {', '.join(missing)}; if the box has such cards, they will not be read"
    if Card(None, BACK) not in deck.faces:
        yield "no photo of the back (back.jpg); it helps to find the draw pile"

    told: set[frozenset[str]] = set()
    for (name, _), template, label in zip(deck.takes, deck.templates, labels, strict=True):
        for index in deck.takes_like(template):
            pair = frozenset((name, deck.takes[index][0]))
            if len(pair) == 2 and pair not in told:
                told.add(pair)
                yield f"{label} and {labels[index]} look the same; is one of them named wrongly?"


def unlike_their_kind(deck: Deck) -> set[int]:
    """Of each animal, the take whose drawing fits the others worst, if something covers or spoils it."""
    shapes, animals = Shapes(deck.templates), [Card.parse(name).animal for name, _ in deck.takes]
    misfits = {}
    for index, template in enumerate(deck.templates):
        if kind := [other for other, animal in enumerate(animals) if animal == animals[index] and other != index]:
            misfits[index] = shapes.rematch(template, kind).worst_patch
    usual = np.median([*misfits.values()] or [0])
    worst = {animals[index]: index for index in sorted(misfits, key=misfits.__getitem__)}
    return {index for index in worst.values() if misfits[index] > usual + UNLIKE_ITS_KIND}


def burnt_share(pixels: np.ndarray) -> float:
    return float((pixels.min(2) >= BURNT).mean())


def is_blurred(card: np.ndarray) -> bool:
    """Of a flattened card."""
    return _sharpness(card) < ALL_BLURRED


def look_alike_of(deck: Deck, card: np.ndarray) -> str | None:
    """The taught face that a flattened card shows too."""
    return next((deck.takes[index][0] for index in deck.takes_like(card)), None)


def _sharpness(card: np.ndarray) -> float:
    """How much of the edges' strength a further blur takes away, whatever the contrast."""
    pixels = card.astype(np.float32)
    fine, coarse = (np.abs(cv2.Laplacian(cv2.GaussianBlur(pixels, (0, 0), s), -1))[flat.INSIDE] for s in (0.6, 1.6))
    return float(np.log(np.percentile(fine, 97) / (np.percentile(coarse, 97) + 1e-6) + 1e-6))
