"""Watches the discard pile: decides when to look with the detector, and when a card has really come to rest."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.referee.cards import BACK
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import ACCEPT, Detection, find_cards, find_near, refine
from cocotaki.vision.deck import Deck, NamedCard
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.light import difference
from cocotaki.vision.table.motion import LEAST_DIFFERENCE, Glimpse, Motion
from cocotaki.vision.table.pile import Change, News, Pile, Sighting, View, same_face

# In card heights: a card whose middle lands this near the top card's middle is on the pile.
PILE_RADIUS = 1.0
LEAST_SCORE = 0.15
# An outline that is lower than this, in card heights, may hold only a panel printed on a card.
PANEL = 0.82
# Shares of a card's area.
LEAST_CHANGE, BESIDE = 0.02, 0.15
# Seconds.
LOOK_AGAIN, UNREADABLE_AFTER, LOST_AFTER, SEARCH_AGAIN = 0.1, 0.55, 1.2, 4.0
NO_HAND_SO_STILL = 2.0


@dataclass(frozen=True, slots=True)
class Finding:
    news: News
    card: Sighting
    at: float  # when the pile began to look like this
    place: np.ndarray  # where the hand must have been, in the small picture


class DiscardWatch:
    def __init__(self, motion: Motion, deck: Deck, picture: np.ndarray, first: NamedCard, radius: float) -> None:
        self._motion, self._deck, self._radius = motion, deck, radius
        self._card_height = quads.height(first.corners)
        view = View.of(picture, np.zeros(motion.rest.shape[:2], bool), self._card_height)
        self.pile = Pile(Sighting(first.corners, flat.flatten(picture, first.corners), first.naming, view))
        self.busy_since: float | None = None
        self.unexplained = False
        self._looked_at, self._looked = 0.0, motion.rest.copy()
        self._still_since = 0.0
        self._fruitless: deque[tuple[int, int]] = deque(maxlen=2)  # places looked at since the pile last moved
        self._searched_at = -SEARCH_AGAIN
        self._stale_view = self._must_look = False
        self._place_zone()

    def start_afresh(self) -> None:
        """The picture at rest was replaced, so a change may have gone unnoticed."""
        self._must_look = True

    def see(self, glimpse: Glimpse, picture: Picture) -> Finding | None:
        area = quads.area(self._small_top)
        changed = glimpse.changed & self.zone
        if changed.sum() < LEAST_CHANGE * area and not self._must_look:
            self.busy_since, self.unexplained = None, False
            if self._stale_view and not (glimpse.changed & self._surroundings).any():
                self._stale_view = False
                self.pile.refresh(View.of(picture.full, glimpse.arms, self._card_height))
            return None
        self.busy_since = self.busy_since or glimpse.at
        on_top = glimpse.changed[self._top_place].mean() > LEAST_CHANGE
        beside = (changed & ~glimpse.stirring).sum() > BESIDE * area
        self.unexplained = bool(on_top or beside or self._must_look)
        if not self.unexplained:
            self._still_since = glimpse.at
            return None
        if (glimpse.moving & self._core).sum() > 0.04 * area:
            self._fruitless.clear()
            self._still_since = glimpse.at
            return None
        novel = (difference(glimpse.picture, self._looked) > LEAST_DIFFERENCE) & self._core
        waited = glimpse.at - self._looked_at
        if novel.sum() < LEAST_CHANGE * area and waited < max(LOOK_AGAIN, (glimpse.at - self._still_since) / 2):
            return None
        self._looked_at, self._looked = glimpse.at, glimpse.picture
        seen = self._look(glimpse, picture.full, self._where_to_look(glimpse))
        return self._explain(seen, glimpse) if seen else None

    def _where_to_look(self, glimpse: Glimpse) -> np.ndarray:
        """The card-sized place that has changed most and lies still."""
        change = difference(glimpse.picture, self._motion.rest) * (glimpse.changed & self.zone & ~glimpse.moving)
        top, side = self.pile.top.corners.mean(0), round(0.8 * self._motion.card_height)
        if self._must_look or not change.any():
            return top
        promise = cv2.blur(change.astype(np.float32), (side, side))
        for place in self._fruitless:
            promise[cv2.circle(np.zeros(promise.shape, np.uint8), place, side, 1, -1) > 0] *= 0.2
        self._fruitless.append(cv2.minMaxLoc(promise)[3])
        peak = np.array(self._fruitless[-1]) / self._motion.scale
        # On the pile itself, the old top card must stay in view as well.
        return (top + peak) / 2 if np.linalg.norm(peak - top) < 0.6 * self._card_height else peak

    def _look(self, glimpse: Glimpse, picture: np.ndarray, centre: np.ndarray) -> Sighting | None:
        still_for = glimpse.at - self._still_since
        found = find_near(picture, centre, self._card_height, LEAST_SCORE)
        cards = [card for card in found if self._distance(card) < self._radius and self._lies_free(card, glimpse)]
        sightings = self._read(cards, glimpse, picture)
        if not any(seen.naming.name for _, seen in sightings) and still_for > 0.15:
            sightings += self._read(self._from_change(glimpse, picture), glimpse, picture)
        named = [seen for _, seen in sightings if seen.naming.name not in (None, BACK)]
        unnamed = [seen for score, seen in sightings if score >= ACCEPT and seen.naming.name is None]
        if (top := self.pile.top).naming.name:
            # The top card itself, under a cup or out of focus.
            unnamed = [seen for seen in unnamed if quads.shift(top.corners, seen.corners) > 0.08]
            unnamed = [seen for seen in unnamed if not self.pile.only_blurred(seen)]
        choices = named or (unnamed if still_for > UNREADABLE_AFTER else [])
        # A card that has lain there all along, such as the draw pile, is no news.
        choices = [
            seen for seen in choices if self.pile.knows(seen) or self._must_look or not self._lay_there(seen, glimpse)
        ]
        if choices:
            whole = [seen for seen in choices if quads.height(seen.corners) > PANEL * self._card_height]
            return min(whole or choices, key=self.pile.knows)
        clear = not (glimpse.arms & self._core).any()
        if clear and still_for > LOST_AFTER and glimpse.at - self._searched_at > max(SEARCH_AGAIN, still_for / 2):
            self._searched_at = glimpse.at
            anywhere = self._read(find_cards(picture), glimpse, picture)
            return next((seen for _, seen in anywhere if seen.naming.name and same_face(seen, self.pile.top)), None)
        return None

    def _read(self, cards: list[Detection], glimpse: Glimpse, picture: np.ndarray) -> list[tuple[float, Sighting]]:
        sightings = []
        for card in cards:
            seen = self._deck.read(picture, card.corners)
            view = View.of(picture, glimpse.without(self._place_of(seen.corners)).restless, self._card_height)
            sightings.append(
                (card.score, Sighting(seen.corners, flat.flatten(picture, seen.corners), seen.naming, view))
            )
        return sightings

    def _from_change(self, glimpse: Glimpse, picture: np.ndarray) -> list[Detection]:
        """Where the detector fails, the outline of what changed may still be the new card."""
        points = np.argwhere(glimpse.changed & self.zone & ~glimpse.arms)[:, ::-1]
        if len(points) < 0.2 * quads.area(self._small_top):
            return []
        found = [Detection(quads.upright((cv2.boxPoints(cv2.minAreaRect(points)) + 0.5) / self._motion.scale), 0)]
        if not 0.7 < quads.height(found[0].corners) / self._card_height < 1.4:
            return []
        for _ in range(2):
            found = refine(picture, [found[0].corners])
        return [Detection(found[0].corners, 0)] if self._lies_free(found[0], glimpse) else []

    def _lay_there(self, seen: Sighting, glimpse: Glimpse) -> bool:
        """Whether this card, which is not on the pile, is part of the table at rest."""
        if quads.overlap(seen.corners, self.pile.top.corners) > 0.1:
            return False
        place = self._place_of(seen.corners)
        now, then = (picture[place].astype(np.float32).ravel() for picture in (glimpse.picture, self._motion.rest))
        now, then = now - now.mean(), then - then.mean()
        return bool(now @ then > 0.93 * np.linalg.norm(now) * np.linalg.norm(then))

    def _distance(self, card: Detection) -> float:
        return float(np.linalg.norm(card.corners.mean(0) - self.pile.top.corners.mean(0))) / self._card_height

    def _lies_free(self, card: Detection, glimpse: Glimpse) -> bool:
        """A card is not held when no arm is at its edge, or when that arm moves and the card does not."""
        corners, shape = self._motion.small(card.corners), glimpse.changed.shape
        inside = quads.mask(quads.grown(corners, -0.04), shape)
        if not inside.any() or glimpse.moving[inside].mean() > 0.03:
            return False
        if card.score >= ACCEPT and self._motion.still_for(glimpse, inside) > NO_HAND_SO_STILL:
            return True
        rim = quads.mask(quads.grown(corners, 0.25), shape) & ~quads.mask(quads.grown(corners, 0.1), shape)
        held = (glimpse.arms & rim).sum()
        return bool(held < 0.04 * rim.sum() or (glimpse.moving & rim).sum() > 0.4 * held)

    def _explain(self, seen: Sighting, glimpse: Glimpse) -> Finding | None:
        old, new = self._small_top, self._motion.small(seen.corners)
        if (news := self.pile.explain(seen)) is None:
            return None
        place = old if news.change is Change.TAKEN_BACK else new
        at = self._changed_at(glimpse, place)
        own = self._place_of(seen.corners)
        near_arm = cv2.dilate(glimpse.without(own).restless.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        # Another card may lie beside this one, so the surroundings are accepted only after some more looks.
        patient = glimpse.at - self._still_since > LOST_AFTER
        around = self.zone if patient else quads.mask(quads.grown(old, 0.05), own.shape)
        self._motion.accept(glimpse, own | (around & ~near_arm))
        self._place_zone()
        self.busy_since, self._must_look, self._stale_view = None, False, True
        return Finding(news, seen, at, place.mean(0))

    def _changed_at(self, glimpse: Glimpse, corners: np.ndarray) -> float:
        """The time since which a good part of this place has looked as it does now."""
        place = quads.mask(corners, glimpse.changed.shape)
        telling = place & (difference(glimpse.picture, self._motion.rest) > 2 * LEAST_DIFFERENCE)
        if telling.sum() < 8:
            return glimpse.at
        past = self._motion.between(self.busy_since or glimpse.at, glimpse.at)
        shares = [(difference(old.picture, glimpse.picture)[telling] < 1.5 * LEAST_DIFFERENCE).mean() for old in past]
        landed = len(past) - 1
        while landed > 0 and shares[landed - 1] > 0.25:
            landed -= 1
        # A hand can hide nearly all of a card, so it landed no later than when an arm was last seen on it.
        touched = [old.at for old in past if (old.arms & place).sum() > 0.2 * place.sum()]
        return min(past[landed].at, touched[-1]) if touched else past[landed].at

    def _place_of(self, corners: np.ndarray) -> np.ndarray:
        """A card with its shadow, in the small picture."""
        return quads.mask(quads.grown(self._motion.small(corners), 0.05), self._motion.rest.shape)

    def _place_zone(self) -> None:
        self._small_top = self._motion.small(self.pile.top.corners)
        self._top_place = quads.mask(self._small_top, self._motion.rest.shape)
        y, x = np.indices(self._motion.rest.shape[:2])
        centre = self._small_top.mean(0)
        distance = np.hypot(x - centre[0], y - centre[1]) / self._motion.card_height
        self._core = distance < self._radius - 0.5
        self.zone = distance < self._radius - 0.1
        self._surroundings = distance < self._radius + 0.2
