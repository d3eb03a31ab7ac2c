"""The card lesson at the table: it asks aloud, and saves each card into its box as it is taught."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from cocotaki.app.setup import boxes
from cocotaki.app.setup.deck_lesson import DeckLesson, faces_of
from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.app.storage import home
from cocotaki.app.storage.shelves import BOXES, Slot
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.wording.messages import Refusal, joined
from cocotaki.referee.wording.names import Names
from cocotaki.vision.deck import Deck
from cocotaki.vision.teaching import Flaw


class CardTeaching(Lesson):
    def __init__(self, room: Classroom, box: str | None, only: Sequence[str] = ()) -> None:
        """Asks for what `box` lacks, or `only` for some faces. Without a box, it begins a new one."""
        self._room, self._edition = room, room.settings.chosen_edition()
        faces = faces_of(room.settings.animals or self._edition.animals, self._edition.wild)
        self._slot, self._box = Slot(BOXES, box), box
        self.cards = DeckLesson(faces, home.load_deck(box).takes if box else ())
        self._began, self._saved, self._done = room.settings, 0, False
        if only:
            self.cards.waiting = []
            for face in only:
                self.steer("again", face)
        self._first = self.cards.waiting[:1]

    @property
    def over(self) -> bool:
        """After the last card it goes on, so that people can check the photos."""
        return self._done

    def see(self, at: float, picture: np.ndarray) -> None:
        self.cards.see(at, picture)

    def steer(self, move: str, face: str | None) -> None:
        match move:
            case "skip":
                self.cards.skip()
            case "take":
                self.cards.take_now(self._room.picture())
            case "differs" | "replaces":
                self.cards.overrule_twin(self._room.picture(), twin_was_wrong=move == "replaces")
            case "again" if face:
                self.cards.ask_for(face if face in self.cards.faces else self._read(face))
            case "done":
                self._done = True
            case _:
                raise Refusal("error.no-lesson")

    def sentence(self) -> str | None:
        messages, cards = self._room.messages, self.cards
        if self.over or not (self._first or cards.waiting or cards.taken):
            return None
        if not cards.waiting:
            return messages.text("deck.finished" if cards.taken else "deck.nothing")
        asked = self._named(face := cards.waiting[0])
        if cards.trouble and (twin := cards.trouble[1]):
            return messages.text("deck.say-twin", twin=self._named(twin), card=asked)
        if cards.trouble and cards.trouble[0] in get_args(Flaw):
            return messages.text(f"deck.{cards.trouble[0]}")
        # Two seconds a card leave no time for more than its name.
        name = messages.text("deck.say", card=asked)
        return joined([messages.text("deck.say-first"), name]) if [face] == self._first else name

    def view(self) -> dict[str, Any]:
        cards = self.cards
        animal = Card.parse(cards.waiting[0]).animal if cards.waiting else BACK
        return {
            "kind": "cards",
            "faces": cards.faces,
            "waiting": cards.waiting[:],
            # The number changes with the photo, so that the page fetches it again.
            "photos": {name: id(photo) for name, photo in cards.takes},
            "trouble": cards.trouble,
            "new_animal": animal if Names.of(self._edition).is_new(animal) else None,
        }

    def keep(self) -> None:
        """A box that was broken off is on the shelf, but is not played with until people choose it."""
        if self.cards.taken != self._saved:
            self._saved = self.cards.taken  # a full disk is told once a card, and the next card tries again
            if (name := self._slot.save(Deck(self.cards.takes).save)) != self._box:
                boxes.remember(self._began, name)
            self._room.change({})
        finished = self.over or not self.cards.waiting
        if finished and self._room.settings.deck != self._slot.name and self._slot.is_filled:
            self._room.change({"deck": self._slot.name})

    def _named(self, face: str) -> str:
        """Nobody finds the dog in another game's box unless what is printed on it is named too."""
        messages = self._room.messages
        if (symbol := self._edition.symbols.get(face.rpartition(" ")[2])) is None:
            return messages.card(face)
        said = messages.text(f"symbol.{symbol}") if messages.has(f"symbol.{symbol}") else symbol
        return messages.text("deck.stands-in", card=messages.card(face), symbol=said)

    def _read(self, typed: str) -> str:
        card = Names.of(self._edition).card(typed)
        if not card.colour and card.animal not in (self._edition.wild, BACK):
            raise Refusal("naming.needs-colour", written=typed)
        if " " in card.animal:
            raise Refusal("error.animal")
        return str(card)
