"""A deck that takes in the cards which nobody has taught it.

The eyes follow a pile by its faces, so each new face gets a number at once. What it shows is found out later.
"""

from copy import copy
from dataclasses import dataclass, field

import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.deck import STORED_ZOOM, Deck, NamedCard, Naming

# A face that has been met is too sure to be read again on its way to the pile, and not sure enough to be given a view.
MET, MET_BACK = 0.98, 0.995
# A card with these odds of taught faces is one of them in a bad light. Higher meets faces that are known already.
TAUGHT = 0.3
MOST_MET = 150  # then the oldest is forgotten
WHOLE = 0.97  # of a card shows, in a picture that is worth keeping


@dataclass
class _Met:
    """What both ways of guessing have in common."""

    takes: list[tuple[str, np.ndarray]] = field(default_factory=list)
    deck: Deck = field(default_factory=lambda: Deck([]))
    pictures: dict[str, np.ndarray] = field(default_factory=dict)
    reads_taught: bool = True
    is_open: bool = True

    def add(self, name: str, card: np.ndarray, first: bool = False) -> None:
        self.takes = [(name, card), *self.takes] if first else [*self.takes, (name, card)]
        if len(self.takes) > MOST_MET:
            del self.takes[1]
        self.deck, self.pictures[name] = Deck(self.takes), card


class OpenDeck(Deck):
    guess = 0

    def __init__(self, taught: Deck, back: np.ndarray | None = None) -> None:
        vars(self).update(vars(taught))
        self._met = _Met()
        if back is not None:
            self.learn_back(back)

    @property
    def pictures(self) -> dict[str, np.ndarray]:
        """Each card that it has met, as it last lay. They are flattened as a deck stores them."""
        return self._met.pictures

    def other_way(self) -> "OpenDeck":
        """The same deck, which takes the other pile for the discards."""
        other = copy(self)
        other.guess = 1
        return other

    def learn_back(self, card: np.ndarray) -> None:
        self._met.add(BACK, card, first=True)

    def was_taught(self, picture: np.ndarray, corners: np.ndarray) -> bool:
        return super().read(picture, corners).naming.name is not None

    def settle(self, is_the_taught_one: bool) -> None:
        """The taught deck was only on trial. Either no other card is met from now on, or it is not asked again."""
        self._met.is_open, self._met.reads_taught = not is_the_taught_one, is_the_taught_one

    def read(self, picture: np.ndarray, corners: np.ndarray) -> NamedCard:
        met = self._met
        card = super().read(picture, corners) if met.reads_taught else NamedCard(corners, Naming())
        if not (self._is_strange(card) and met.takes and (match := met.deck.take_of(picture, corners))):
            return card
        name = met.takes[match.index][0]
        if match.visible[flat.INSIDE].mean() > WHOLE and name != BACK:
            met.pictures[name] = flat.flatten(picture, corners, STORED_ZOOM)
        return NamedCard(quads.upright(flat.unflatten(match.outline, corners)), _naming(name))

    def meet(self, picture: np.ndarray, card: NamedCard) -> NamedCard:
        if not self._is_strange(card) or not self._is_strange(card := self.read(picture, card.corners)):
            return card
        name = f"met{len(self.pictures)}"
        self._met.add(name, flat.flatten(picture, card.corners, STORED_ZOOM))
        return NamedCard(card.corners, _naming(name))

    def _is_strange(self, card: NamedCard) -> bool:
        return self._met.is_open and sum(card.naming.faces.values()) < TAUGHT


def _naming(name: str) -> Naming:
    return Naming({name: MET_BACK if name == BACK else MET}, is_met=True)
