"""Teaches a deck at the table: each card is taken as soon as it lies still, and the next one is asked for."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

import cv2
import numpy as np

from cocotaki.app.setup.framing import MOVING, changed, glance
from cocotaki.referee.cards import BACK, Card, Colour
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import find_cards, find_near
from cocotaki.vision.deck import STORED_ZOOM, Deck
from cocotaki.vision.teaching import Flaw, Quality, look_alike_of

# Seconds. What looks like an arm and does not stir for the second is a change of light.
STILL_FOR, NO_ARM_AFTER = 0.35, 3.0
NEW = 0.06  # the share of a card that must have changed


def faces_of(animals: Iterable[str], wild: str | None) -> list[str]:
    coloured = [str(Card(colour, animal)) for animal in animals if animal != wild for colour in Colour]
    return [*coloured, *filter(None, [wild]), BACK]


def _holds_arm(news: np.ndarray) -> bool:
    """Whether something that has changed stretches from the picture's edge into its middle."""
    _, blobs = cv2.connectedComponents(cv2.dilate(news.view(np.uint8), np.ones((5, 5), np.uint8)))
    rows, columns = (slice(side // 3, 2 * side // 3) for side in news.shape)
    edge = np.concatenate([blobs[0], blobs[-1], blobs[:, 0], blobs[:, -1]])
    return bool(np.intersect1d(edge, blobs[rows, columns]).any())


def _newness(corners: np.ndarray, picture: np.ndarray, news: np.ndarray) -> float:
    """The share of a card that has changed; none, if the card is not wholly in the picture."""
    place = quads.mask(corners * news.shape[1] / picture.shape[1], news.shape)
    whole = (corners > 0).all() and (corners < picture.shape[1::-1]).all()
    return float(news[place].mean()) if whole and place.any() else 0


class DeckLesson:
    def __init__(self, faces: Sequence[str], known: Sequence[tuple[str, np.ndarray]] = ()) -> None:
        """Faces among the `known` takes are asked for only when people want them again."""
        self.takes = list(known)
        self.faces = list(dict.fromkeys([*faces, *(name for name, _ in known)]))
        self.waiting = [face for face in self.faces if face not in dict(known)]
        self.trouble: tuple[Literal["twin", "unmoved", "no-card"] | Flaw, str | None] | None = None
        self.card: np.ndarray | None = None  # the corners of the card taken last
        self.taken = 0
        self._at_last_take: np.ndarray | None = None
        self._before: np.ndarray | None = None  # the table when the last card was taken or turned down
        self._still: tuple[float, np.ndarray] | None = None
        self._looked = True
        self._qualities: list[Quality] = []
        self._asked_again: str | None = None

    def see(self, at: float, picture: np.ndarray) -> None:
        now = glance(picture)
        if self._before is None:
            self._before = now  # what lies there already is not what was asked for
        if self._still is None or changed(now, self._still[1]).mean() > MOVING:
            self._still, self._looked = (at, now), False
        elif self.waiting and not self._looked and at >= self._still[0] + STILL_FOR:
            news = changed(now, self._before)
            # A hand that rests on the last card would make it look like a new one.
            if _holds_arm(news) and at < self._still[0] + NO_ARM_AFTER:
                return
            self._looked = True
            if news.mean() > MOVING and (corners := self._new_card(picture, news)) is not None:
                self._offer(picture, corners)

    def take_now(self, picture: np.ndarray) -> None:
        """People say that the card is lying there."""
        if self.waiting and (corners := self._middle_card(picture)) is not None:
            self._offer(picture, corners)

    def overrule_twin(self, picture: np.ndarray, twin_was_wrong: bool) -> None:
        """People say that this is the card asked for: its twin is another card, or was this one under a wrong name."""
        twin = self.trouble[1] if self.trouble else None
        if twin is None or (corners := self._middle_card(picture)) is None:
            return
        if twin_was_wrong:
            self.takes = [take for take in self.takes if take[0] != twin]
            self._take(picture, corners)
            self.ask_for(twin)
        elif _newness(corners, picture, changed(glance(picture), self._at_last_take)) > NEW:
            self._take(picture, corners)
        else:
            self.trouble = "unmoved", twin

    def skip(self) -> None:
        self.waiting, self.trouble = self.waiting[1:], None

    def ask_for(self, face: str) -> None:
        """Redo a face or add one. Its old take stays until there is a new one."""
        self.faces = list(dict.fromkeys([*self.faces, face]))
        self.waiting, self.trouble = list(dict.fromkeys([face, *self.waiting])), None

    def _middle_card(self, picture: np.ndarray) -> np.ndarray | None:
        centre = np.array(picture.shape[1::-1]) / 2 if self.card is None else self.card.mean(0)
        cards = [found.corners for found in find_cards(picture)]
        if not cards:
            self.trouble = "no-card", None
        return min(cards, key=lambda corners: np.linalg.norm(corners.mean(0) - centre), default=None)

    def _new_card(self, picture: np.ndarray, news: np.ndarray) -> np.ndarray | None:
        newness = partial(_newness, picture=picture, news=news)
        if self.card is not None:
            near = find_near(picture, self.card.mean(0), quads.height(self.card))
            if cards := [found.corners for found in near if newness(found.corners) > NEW]:
                return max(cards, key=newness)
        # Cards at the edge are those still to be shown, which change as people leaf through them.
        size = np.array(picture.shape[1::-1])
        cards = [found.corners for found in find_cards(picture) if newness(found.corners) > NEW]
        cards = [corners for corners in cards if (np.abs(corners.mean(0) / size - 0.5) < 0.3).all()]
        return min(cards, key=lambda corners: np.linalg.norm(corners.mean(0) - size / 2), default=None)

    def _offer(self, picture: np.ndarray, corners: np.ndarray) -> None:
        """A card that was only nudged, or uncovered again, must not be learned under the next name."""
        others = [take for take in self.takes if take[0] != self.waiting[0]]
        if others and (alike := look_alike_of(Deck(others), flat.flatten(picture, corners))):
            self.trouble, self._before = ("twin", alike), glance(picture)
            return
        quality = Quality.of(picture, corners)
        if (flaw := quality.flaw(self._qualities)) and self._asked_again != self.waiting[0]:
            # Only once, or a card that cannot be shown better would hold up the lesson.
            self.trouble, self._before, self._asked_again = (flaw, None), glance(picture), self.waiting[0]
        else:
            self._take(picture, corners, quality)

    def _take(self, picture: np.ndarray, corners: np.ndarray, quality: Quality | None = None) -> None:
        face = self.waiting.pop(0)
        self.takes = [take for take in self.takes if take[0] != face]
        self.takes.append((face, flat.flatten(picture, corners, STORED_ZOOM)))
        self.card, self._before, self.trouble = corners, glance(picture), None
        self._at_last_take = self._before
        self._qualities.append(quality or Quality.of(picture, corners))
        self.taken += 1
