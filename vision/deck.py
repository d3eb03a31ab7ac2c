"""A taught deck: one or more flattened photos of each face, and the naming of a card from them."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from cocotaki.common.archives import DAMAGE, read_arrays
from cocotaki.common.files import write_atomically
from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.colours import Colours, same_hues
from cocotaki.vision.cards.detector import visible_part
from cocotaki.vision.cards.ink import stray_ink
from cocotaki.vision.cards.shapes import Evidence, Match, Shapes, drawing_odds

FORMAT = 1
# Faces are stored larger than they are compared, so that a later method loses nothing.
STORED_ZOOM = 2
STORED_SHAPE = STORED_ZOOM * flat.SIZE[1], STORED_ZOOM * flat.SIZE[0], 3
MAX_BYTES = 500_000_000
SURE = 0.81
MOST_TAKES = 2000
DAMAGED = "this deck is damaged; teach it again"
# A card whose short side looks this long, against its long side, may be lying on its side under a tilted camera.
NEARLY_SQUARE = 0.82
# Two photos of one face differ by less than this, in their edges and in any one mark.
ALIKE_EDGES, ALIKE_INK = 0.18, 0.45
# The distance to a rival animal, in a deck that has none.
UNRELATED = 0.6
NEGLIGIBLE = 1e-5  # a face with lower odds is not named


@dataclass(frozen=True, slots=True)
class Naming:
    faces: Odds = field(default_factory=dict)
    animal_confidence: float = 0
    colour_confidence: float = 0
    colour: Colour | None = None  # the likeliest, even when the animal is not known
    is_met: bool = False  # the name is only a number, from a deck that is being learnt

    @property
    def confidence(self) -> float:
        return max(self.faces.values(), default=0)

    @property
    def likeliest(self) -> str | None:
        return max(self.faces, key=self.faces.__getitem__, default=None)

    @property
    def name(self) -> str | None:
        """The face, if it is sure."""
        return self.likeliest if self.confidence >= SURE else None


@dataclass(frozen=True, slots=True)
class NamedCard:
    corners: np.ndarray
    naming: Naming


class Deck:
    # Where cards that it does not know are taken for faces: which of two such piles is taken for the discards.
    guess: int | None = None

    def __init__(self, takes: Sequence[tuple[str, np.ndarray]]) -> None:
        """`takes` are face names with cards flattened at STORED_ZOOM."""
        self.takes = list(takes)
        self._cards = [Card.parse(name) for name, _ in takes]
        self._animals = [card.animal for card in self._cards]
        self.templates = [cv2.resize(picture, flat.SIZE, interpolation=cv2.INTER_AREA) for _, picture in takes]
        self._shapes = Shapes(self.templates)
        self._colours = Colours(self.templates, [card.colour for card in self._cards], self._in_another_colour)

    @classmethod
    def from_artwork(cls, sprites: Mapping[str, np.ndarray], others: Sequence[Mapping[str, np.ndarray]] = ()) -> "Deck":
        """`others` are the same faces in other looks."""
        takes = []
        for name, sprite in (item for look in (sprites, *others) for item in look.items()):
            outline = quads.frame(sprite.shape[1], len(sprite))
            takes.append((name, flat.flatten(cv2.cvtColor(sprite, cv2.COLOR_BGRA2BGR), outline, STORED_ZOOM)))
        return cls(takes)

    @classmethod
    def load(cls, path: Path) -> "Deck":
        stored = read_arrays(path, MAX_BYTES, DAMAGED)
        try:
            if (version := int(stored["format"])) > FORMAT:
                raise NewerFormatError(path, version, FORMAT)
            count, *shape = stored["pictures"].shape
            if not 0 < count <= MOST_TAKES or tuple(shape) != STORED_SHAPE:
                raise ValueError("these are not flattened cards")
            return cls(list(zip(stored["names"].tolist(), stored["pictures"], strict=True)))
        except NewerFormatError:
            raise
        except (*DAMAGE, cv2.error) as error:
            raise FileError(path, DAMAGED) from error

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()
        names, pictures = zip(*self.takes, strict=True)
        np.savez_compressed(buffer, format=FORMAT, names=np.array(names), pictures=np.array(pictures))
        write_atomically(path, buffer.getvalue())

    @property
    def faces(self) -> set[Card]:
        return set(self._cards)

    def matches(self, card: np.ndarray, visible: np.ndarray = flat.ALL_VISIBLE) -> list[Match]:
        return self._shapes.match(card, self._animals, visible) if self.takes else []

    def takes_like(self, card: np.ndarray) -> list[int]:
        """The takes that show the face of a flattened card. Unlike naming, this works while colours are missing."""
        alike = (
            match.index
            for match in self._shapes.match(card, [name for name, _ in self.takes])
            if match.unlike < ALIKE_EDGES
            and same_hues(match.aligned, self.templates[match.index])
            and self._stray_ink(match) < ALIKE_INK
        )
        return list(dict.fromkeys(alike))

    def take_of(self, picture: np.ndarray, corners: np.ndarray) -> Match | None:
        """The first take that the card at `corners` may well be, by its drawing and its hues."""
        names = [str(index) for index in range(len(self.takes))]
        matches = self._shapes.match(flat.flatten(picture, corners), names, visible_part(picture, corners))
        return next(filter(self._may_be, sorted(matches, key=lambda match: match.index)), None)

    def meet(self, picture: np.ndarray, card: NamedCard) -> NamedCard:
        """This is a whole card, lying free. A deck that is still being learnt gives it a name."""
        return card

    def read(self, picture: np.ndarray, corners: np.ndarray) -> NamedCard:
        """Name the card at `corners`, by what fingers leave of it. A known card gets exact corners from its drawing."""
        if not self.takes:
            return NamedCard(corners, Naming())
        seen, sideways = self._read(picture, corners), np.roll(corners, 1, axis=0)
        if not seen.naming.name and quads.height(sideways) > NEARLY_SQUARE * quads.height(corners):
            other = self._read(picture, sideways)
            return other if other.naming.name else seen
        return seen

    def _read(self, picture: np.ndarray, corners: np.ndarray) -> NamedCard:
        matches = self.matches(flat.flatten(picture, corners), visible_part(picture, corners))
        naming = self.weigh(matches)[0]
        return NamedCard(quads.upright(flat.unflatten(matches[0].outline, corners)) if naming.name else corners, naming)

    def weigh(self, matches: list[Match]) -> tuple[Naming, Evidence]:
        """Animal and colour are judged apart, and only a taught pair of them is a face."""
        best = matches[0]
        animal, colours = self._animals[best.index], self._colour_odds(best)
        colour = max(colours, key=colours.__getitem__, default=None)
        rival = next((match for match in matches if self._animals[match.index] != animal), None)
        evidence = Evidence(
            unlike=best.unlike,
            rivalry=(best.distance + 0.005) / ((rival.distance if rival else UNRELATED) + 0.005),
            worst_patch=best.worst_patch,
            stray_ink=self._stray_ink(self._match_with(Card(colour, animal), best)),
            hidden=1 - float(best.visible[flat.INSIDE].mean()),
        )
        animal_odds, rival_odds = drawing_odds(evidence)
        faces = self._faces_of(best, animal_odds, colours)
        if rival and rival_odds > NEGLIGIBLE:
            faces |= self._faces_of(rival, rival_odds, self._colour_odds(rival))
        return Naming(faces, animal_odds, max(colours.values(), default=0), colour), evidence

    def _may_be(self, match: Match) -> bool:
        hidden = 1 - float(match.visible[flat.INSIDE].mean())
        evidence = Evidence(match.unlike, 0, match.worst_patch, 0, hidden)
        if drawing_odds(evidence)[0] < 0.5 or not same_hues(match.aligned, self.templates[match.index]):
            return False
        return drawing_odds(evidence._replace(stray_ink=self._stray_ink(match)))[0] > 0.5

    def _in_another_colour(self, index: int) -> np.ndarray | None:
        """A template of the same drawing, laid over this one."""
        card = self._cards[index]
        others = [i for i, each in enumerate(self._cards) if each.animal == card.animal and each.colour != card.colour]
        if not others:
            return None
        other = self._shapes.rematch(self.templates[index], others).index
        match = self._shapes.rematch(self.templates[other], [index])
        return match.aligned if match.unlike < ALIKE_EDGES else None

    def _colour_odds(self, match: Match) -> Mapping[Colour | None, float]:
        if self._cards[match.index].colour is None:
            return {None: 1.0}
        return dict(self._colours.odds(match.aligned, match.visible, match.index).items())

    def _faces_of(self, match: Match, animal_odds: float, colours: Mapping[Colour | None, float]) -> Odds:
        cards = {Card(colour, self._animals[match.index]): animal_odds * odds for colour, odds in colours.items()}
        return {str(card): odds for card, odds in cards.items() if card in self._cards and odds > NEGLIGIBLE}

    def _match_with(self, face: Card, best: Match) -> Match:
        """Edges fit an animal in any colour, but ink is best compared with a photo of the very face."""
        if face == self._cards[best.index] or face not in self._cards:
            return best
        return self._shapes.rematch(
            best.aligned, [i for i, card in enumerate(self._cards) if card == face], best.visible
        )

    def _stray_ink(self, match: Match) -> float:
        return stray_ink(match.aligned, self.templates[match.index], match.visible)
