"""Frames in, observations out: the eyes of the referee. docs/sight.md tells how they work."""

import math
from collections.abc import Callable, Collection, Mapping
from itertools import count

import numpy as np

from cocotaki.referee.observations import Blind, Clear, DrawPile, Laid, Opened, Sight
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.table.config import SightConfig
from cocotaki.vision.table.draws import Signs
from cocotaki.vision.table.landmarks import Landmarks, clockwise
from cocotaki.vision.table.layout import PLAIN, Layout, Search, find_again, find_layout
from cocotaki.vision.table.overlay import Overlay
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.seats import Arms
from cocotaki.vision.table.spans import Spans, Trouble, Troubles, Visibility, is_dark
from cocotaki.vision.table.tracking import Tracker, rounded

# Seconds. Arms are followed at about 15 frames a second.
FRAME_GAP = 0.055
COMPARE_GAP = 0.4  # between looks at whether the camera has jumped
LOST_AFTER = 4.0  # shorter tells the table sooner, and also whenever somebody leans over it
A_REACH = 1.5  # a hand that stays at the piles for longer is only resting there
ANY_SIZE = 10  # one search in so many is for cards of any size, since the camera may have been moved
# Degrees. The seats follow a turn of more than the first, and the piles are found afresh after more than the second.
LEAST_TURN, MOST_STEADIED = 3.0, 10.0

Pixel = tuple[float, float]
Seen = Sight | Blind | Clear | DrawPile


class Watcher:
    """It searches until it has found the piles, then tracks them; while they are in doubt, it does both."""

    def __init__(self, deck: Deck, seats: Mapping[str, float]) -> None:
        """`seats` are bearings from the discard pile."""
        self._deck, self._seats, self._config = Recall(deck), dict(seats), SightConfig()
        self._search: Search | None = Search(self._find_first)
        self._searches = count()
        self._discard_hint: np.ndarray | None = None
        self._draw_hint: np.ndarray | None = None  # until there is a table to put it on
        self._hint_is_sure, self._sees_draws = False, True
        self._tracker: Tracker | None = None
        self._spans, self._troubles, self._postures = Spans(self._config), Troubles(), Postures()
        self._landmarks: Landmarks | None = None
        self._frame_at = self._compared_at = -np.inf
        self._blind_since: float | None = None
        self._is_settled_on_pile = False  # until then, it may be somebody's dealt cards
        self._doubt = 0.0  # of the layout that is followed
        self.turned = 0.0  # degrees clockwise by which the picture has turned so far, and the seats with it
        self._overlay = Overlay()
        self._show: Callable[[float, np.ndarray], None] | None = None
        self.settled = 0.0  # every move and every blind span before this time has been reported

    @property
    def piles(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The corners of the top card and of the draw pile, as far as they are found."""
        return self._tracker.piles if self._tracker else (None, None)

    @property
    def trouble(self) -> Trouble | None:
        """What has been wrong with the picture for some seconds: "dark", "flicker" or "shaking"."""
        return self._troubles.lasting

    @property
    def has_lost_the_pile(self) -> bool:
        """Whether its top card has been out of sight for longer than a move explains."""
        return self._blind_since is not None and self._frame_at > self._blind_since + LOST_AFTER

    @property
    def sees_a_head(self) -> bool:
        """Whether one is over the pile, which is then hidden but not gone."""
        return self._tracker is not None and self._tracker.discards.is_covered and not self._tracker.is_disturbed

    @property
    def sees_a_move_coming(self) -> bool:
        """Whether a hand has just come to the piles."""
        since = self._tracker.stirred_at if self._tracker else None
        return since is not None and self._frame_at < since + A_REACH

    @property
    def arms(self) -> list[Arms]:
        """What the seats of the latest moves were told by, for fitting."""
        return list(self._tracker.owners.latest) if self._tracker else []

    @property
    def visits(self) -> list[tuple[float, Signs]]:
        """And what the latest visits to the draw pile were judged by."""
        return list(self._tracker.draws.latest) if self._tracker and self._tracker.draws else []

    def photo_of(self, laid: Laid) -> np.ndarray | None:
        """From the frame in which it was read. By the time that a card is reported, the next may cover it."""
        return next((photo for each, photo in self._tracker.photos if each is laid), None) if self._tracker else None

    def reseat(self, seats: Mapping[str, float]) -> None:
        self._seats.clear()
        self._seats.update(seats)

    def go_on_from(self, earlier: "Watcher") -> None:
        """It watched the game before from the same seats, so a picture that has turned since is noticed."""
        self._landmarks = earlier._landmarks

    def confirm(self, at: float, seats: Collection[str]) -> None:
        """The move that was reported at this time came from one of these seats, so its arm is known from now on.

        With no seats, what that move has taught is forgotten.
        """
        self._postures.confirm(at, {seat: bearing for seat, bearing in self._seats.items() if seat in seats})

    def point_at(self, discard: Pixel | None, draw: Pixel | None, sure: bool = True) -> None:
        """People say that the piles lie at these pixels. A discard pile that is followed there is not read afresh.

        Unless it is `sure`, as what they said before the deal is not, the draw pile must still be borne out.
        """
        self._hint_is_sure = sure
        self._discard_hint, self._draw_hint = (None if point is None else np.array(point) for point in (discard, draw))
        top = self.piles[0]
        if top is None or draw is None or (discard and math.dist(discard, top.mean(0)) > quads.height(top)):
            self._tracker, self._search = None, Search(self._find_first)

    def look_afresh(self, anywhere: bool = False) -> None:
        """Find the piles and read the top card as at the start, near where they were or `anywhere`."""
        top, draw = self.piles
        if anywhere:
            self._discard_hint = self._draw_hint = None
        elif top is not None:
            self._discard_hint = top.mean(0)
            self._draw_hint, self._hint_is_sure = None if draw is None else draw.mean(0), False
        self._tracker, self._search = None, Search(self._find_first)

    def show_beliefs(self, show: Callable[[float, np.ndarray], None] | None) -> None:
        """Give `show` each frame's time and picture, with the hands, piles and events drawn in."""
        self._show = show

    def wants(self, at: float) -> bool:
        """Whether a frame at this time would be used; others need not even be converted."""
        return at - self._frame_at >= FRAME_GAP

    def see(self, at: float, picture: Picture | np.ndarray) -> list[Sight]:
        """Like `observe`, but only the moves."""
        return [seen for seen in self.observe(at, picture) if isinstance(seen, Sight)]

    def observe(self, at: float, picture: Picture | np.ndarray) -> list[Seen]:
        """The moves that this frame completes, spans in which the piles were hidden or left alone, and `DrawPile`."""
        if not self.wants(at):
            return []
        self._frame_at = at
        picture = Picture.of(picture) if isinstance(picture, np.ndarray) else picture
        sights = self._tracker.see(at, picture, self.settled) if self._tracker else []
        # A picture that has just turned over looks like a new card from the opposite seat.
        if (sights or at > self._compared_at + COMPARE_GAP) and self._follow_camera(at, picture):
            sights = []
        if self._tracker:
            self._search_while_in_doubt(self._tracker, at)
        if self._search and (layout := self._search.see(at, picture)):
            sights += self._open(at, picture, layout)
        if self._troubles.is_due(at):
            self._troubles.see(at, self._troubles_in(at, picture))
        tracker = self._tracker
        news = self._draw_pile_news(tracker, at, picture) if tracker else []
        visibility = tracker.visibility if tracker else Visibility.BUSY
        self._blind_since = (self._blind_since or self.settled) if visibility is Visibility.BLIND else None
        spans = self._spans.see(at, visibility, self.settled if visibility is Visibility.BLIND else None)
        pending = (tracker.busy_since if tracker else None, self._spans.waiting_since)
        waiting = [since for since in pending if since is not None]
        overdue = min(at - self._config.longest_wait, tracker.discards.awaited_since(at) if tracker else at)
        self.settled = max(self.settled, min(waiting, default=at), overdue)
        if self._show:
            self._overlay.note([*spans, *sights])
            self._show(at, self._overlay.draw(at, picture.full, tracker))
        return [*spans, *sights, *news]

    def _draw_pile_news(self, tracker: Tracker, at: float, picture: Picture) -> list[DrawPile]:
        if self._draw_hint is not None:
            tracker.point_at_draw_pile(picture, self._draw_hint, self._hint_is_sure)
            self._draw_hint = None
        saw_draws, self._sees_draws = self._sees_draws, tracker.draw_pile.in_view
        return [] if self._sees_draws == saw_draws else [DrawPile(round(at, 2), self._sees_draws)]

    def _follow_camera(self, at: float, picture: Picture) -> bool:
        """Returns whether it has jumped so far that the piles must be found afresh."""
        self._compared_at, tracker, landmarks = at, self._tracker, self._landmarks
        if landmarks is None or (move := landmarks.jump_to(picture)) is None:
            if tracker and tracker.is_at_rest and self._is_settled_on_pile:
                self._landmarks = Landmarks(picture, *tracker.piles)
            return False
        self._landmarks, degrees = landmarks.after(picture, move), round(clockwise(move), 1)
        if abs(degrees) > LEAST_TURN:
            self.turned += degrees
            self.reseat({seat: (bearing + degrees) % 360 for seat, bearing in self._seats.items()})
        self._discard_hint, self._draw_hint = (
            None if hint is None else move @ (*hint, 1) for hint in (self._discard_hint, self._draw_hint)
        )
        if tracker and abs(degrees) > MOST_STEADIED:
            tracker.abandon()
        return abs(degrees) > MOST_STEADIED

    def _search_while_in_doubt(self, tracker: Tracker, at: float) -> None:
        played_on = tracker.discards.pile.cards[0 if self._doubt < PLAIN else 1 :]
        self._is_settled_on_pile |= any(card.naming.name for card in played_on)
        if self._is_settled_on_pile and not tracker.is_lost(at):
            self._search = None
        elif self._search is None:
            self._search = Search(self._find_again, again=True)

    def _find_first(self, picture: Picture) -> Layout | None:
        height = self._deck.card_height if next(self._searches) % ANY_SIZE else None
        return find_layout(picture.full, self._deck, self._discard_hint, height)

    def _find_again(self, picture: Picture) -> Layout | None:
        if not (self._tracker and self._landmarks and self._is_settled_on_pile):
            return self._find_first(picture)
        return find_again(picture, self._deck, self._landmarks, self._tracker.discards.pile.top.naming.name)

    def _open(self, at: float, picture: Picture, layout: Layout) -> list[Sight]:
        """Start afresh from these piles. The old top card in a new place is no news."""
        old = self._tracker
        same = old is not None and layout.discard.naming.name == old.discards.pile.top.naming.name
        if old and not (old.is_disturbed or self._replaces(layout, old, at)):
            return []
        self._tracker = new = Tracker(self._deck, self._seats, self._postures, picture, layout, self._config)
        if old and old.draw_pile.in_view and not new.draw_pile.in_view:
            self._keep_draw_pile(old)
        self._is_settled_on_pile, self._doubt = self._is_settled_on_pile and old is not None, layout.doubt
        self._search, self._landmarks = None, Landmarks(picture, *new.piles)
        return [] if same else [Opened(round(at, 2), rounded(layout.discard.naming.faces))]

    def _keep_draw_pile(self, old: Tracker) -> None:
        """Losing the discard pile for a while must not lose a draw pile that people had to point at."""
        if self._draw_hint is None and self._landmarks and (draw := self._landmarks.draw) is not None:
            self._draw_hint, self._hint_is_sure = draw.mean(0), not old.is_disturbed

    def _replaces(self, layout: Layout, old: Tracker, at: float) -> bool:
        """Whether these are the piles, although the camera has kept its place. A cup is none."""
        name, pile = layout.discard.naming.name, old.discards.pile
        beside = quads.shift(old.piles[0], layout.discard.corners) > self._config.pile_radius
        if name and beside and not self._is_settled_on_pile:
            return layout.doubt < self._doubt
        return old.is_lost(at) and (name is not None or name == pile.top.naming.name)

    def _troubles_in(self, at: float, picture: Picture) -> set[Trouble]:
        if self._tracker is None:
            return {"dark"} if is_dark(picture.shrunk((160, 90))) else set()
        scene = self._tracker.scene
        signs: dict[Trouble, bool] = {
            "dark": is_dark(scene.light.picture, scene.light.gain),
            "flicker": scene.light.has_bands,
            "shaking": at - scene.steadied_at < 0.3,
        }
        return {name for name, shows in signs.items() if shows}
