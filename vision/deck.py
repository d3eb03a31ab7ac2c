"""A taught deck: one or more flattened photos of each face, and the naming of a card from them."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.files import read_bytes, write_atomically
from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.colours import Colours
from cocotaki.vision.cards.shapes import Match, Shapes

FORMAT = 1
# Faces are stored larger than they are compared, so that a later method loses nothing.
STORED_ZOOM = 2
MAX_BYTES = 500_000_000
SURE = 0.8
DAMAGE = (ValueError, KeyError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error, cv2.error)


@dataclass(frozen=True, slots=True)
class Naming:
    faces: Odds = field(default_factory=dict)
    animal_confidence: float = 0
    colour_confidence: float = 0
    colour: Colour | None = None  # the likeliest, even when the animal is not known

    @property
    def confidence(self) -> float:
        return max(self.faces.values(), default=0)

    @property
    def name(self) -> str | None:
        """The face, if it is sure."""
        return max(self.faces, key=self.faces.__getitem__) if self.confidence >= SURE else None


@dataclass(frozen=True, slots=True)
class NamedCard:
    corners: np.ndarray
    naming: Naming


Seen = NamedCard  # its name in the first release


class Deck:
    def __init__(self, takes: Sequence[tuple[str, np.ndarray]]) -> None:
        """`takes` are face names with cards flattened at STORED_ZOOM."""
        self.takes = list(takes)
        self._cards = [Card.parse(name) for name, _ in takes]
        self._animals = [card.animal for card in self._cards]
        self.templates = [cv2.resize(picture, flat.SIZE, interpolation=cv2.INTER_AREA) for _, picture in takes]
        self._shapes = Shapes(self.templates)
        self._colours = Colours(self.templates, [card.colour for card in self._cards])

    @classmethod
    def from_artwork(cls, sprites: Mapping[str, np.ndarray]) -> "Deck":
        takes = []
        for name, sprite in sprites.items():
            outline = quads.frame(sprite.shape[1], len(sprite))
            takes.append((name, flat.flatten(np.ascontiguousarray(sprite[..., :3]), outline, STORED_ZOOM)))
        return cls(takes)

    @classmethod
    def load(cls, path: Path) -> "Deck":
        data = read_bytes(path, MAX_BYTES)
        try:
            with np.load(io.BytesIO(data)) as stored:
                if (version := int(stored["format"])) > FORMAT:
                    raise NewerFormatError(path, version, FORMAT)
                return cls(list(zip(stored["names"].tolist(), stored["pictures"], strict=True)))
        except NewerFormatError:
            raise
        except DAMAGE as error:
            raise FileError(path, "this deck is damaged; teach it again") from error

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()
        names, pictures = zip(*self.takes, strict=True)
        np.savez_compressed(buffer, format=FORMAT, names=np.array(names), pictures=np.array(pictures))
        write_atomically(path, buffer.getvalue())

    @property
    def faces(self) -> set[Card]:
        return set(self._cards)

    def matches(self, card: np.ndarray) -> list[Match]:
        return self._shapes.match(card, self._animals)

    def read(self, picture: np.ndarray, corners: np.ndarray) -> NamedCard:
        """Name the card at `corners`. A card that is known gets exact corners from its drawing."""
        matches = self.matches(flat.flatten(picture, corners))
        naming = self._name(matches)
        return NamedCard(quads.upright(flat.unflatten(matches[0].outline, corners)) if naming.name else corners, naming)

    def _name(self, matches: list[Match]) -> Naming:
        """Animal and colour are judged apart, and only a taught pair of them is a face."""
        best = matches[0]
        animal = self._animals[best.index]
        rival = next((match for match in matches if self._animals[match.index] != animal), None)
        animal_odds = _same_drawing(best, rival)
        if self._cards[best.index].colour is None:
            return Naming({animal: animal_odds}, animal_odds, 1)
        colours = self._colours.odds(best.aligned, best.index)
        faces = {
            str(Card(colour, animal)): animal_odds * odds
            for colour, odds in colours.items()
            if Card(colour, animal) in self._cards and animal_odds * odds > 0.005
        }
        return Naming(
            faces, animal_odds, max(colours.values(), default=0), max(colours, key=colours.__getitem__, default=None)
        )


def _same_drawing(best: Match, rival: Match | None) -> float:
    """The odds that the best template is the card's drawing: it must fit, everywhere, and far better than any other."""

    def below(value: float, limit: float, softness: float) -> float:
        return float(1 / (1 + np.exp(np.clip((value - limit) / softness, -30, 30))))

    ratio = (best.distance + 0.005) / ((rival.distance if rival else 0.6) + 0.005)
    return below(best.unlike, 0.42, 0.03) * below(ratio, 0.7, 0.04) * below(best.worst_patch, 1.5, 0.1)
