"""A table's watcher, with all that turns its reports into those of known cards and named players."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cocotaki.app.evening.pupil import Pupil
from cocotaki.app.storage.sheets import believed, only_believed
from cocotaki.referee.acts import SetTurn
from cocotaki.referee.cards import BACK
from cocotaki.referee.fusion.seating import BEARINGS, SeatFinder
from cocotaki.referee.observations import Blind, DrawPile, Drew, Laid, Odds, Opened, TakenBack, likely
from cocotaki.referee.records import Amended, Ordered, Record, Seated, Standing
from cocotaki.vision.deck import Deck
from cocotaki.vision.open_deck import OpenDeck
from cocotaki.vision.picture import Picture
from cocotaki.vision.rivals import Rivals
from cocotaki.vision.watcher import Seen, Watcher

# Marks a helper's seat for the watcher. No player's name holds a comma.
HELPER = ",helper"
AT_ONCE = 3.0  # seconds; if the piles take longer to find, the children may have begun without the referee
# While the seats are sought, the watcher has one at every bearing.
RING = {str(bearing): float(bearing) for bearing in BEARINGS}


class Eyes:
    def __init__(self, deck: Deck, seats: Mapping[str, float], finder: SeatFinder | None, pupil: Pupil | None) -> None:
        """With a `finder`, the `seats` are not known. With a `pupil`, the `deck` is not all there is."""
        self.finder, self.pupil, seats = finder, pupil, RING if finder else seats
        self.deck = deck = OpenDeck(deck, pupil.back) if pupil else deck
        self._rivals = Rivals(deck, seats, pupil.on_trial) if pupil and isinstance(deck, OpenDeck) else None
        self._watchers = self._rivals.watchers if self._rivals else [Watcher(deck, seats)]
        self._keys: dict[str | None, str | None] = {}  # of the pupil's pictures, by the open deck's names for them
        self._key: str | None = None  # of the sight that was read last
        self._top: tuple[str | None, str | None] = None, None  # its key, and the face that was reported
        self._first_look, self._has_piles = math.inf, False

    @property
    def watcher(self) -> Watcher:
        return self._watchers[0]

    @property
    def settled(self) -> float:
        return (self._rivals or self.watcher).settled

    @property
    def is_learning(self) -> bool:
        """Whether the cards on the table are ones that no grown-up has confirmed."""
        return self.pupil is not None and self.pupil.is_unsure and bool(self._met)

    @property
    def found_seats(self) -> dict[str, float] | None:
        seats = self.finder and self.finder.seats
        return turned(seats, self.watcher.turned) if seats else None

    def observe(self, at: float, picture: Picture) -> list[Seen]:
        """Each must then be `read`, and given to the referee before the next is."""
        seen, self._first_look = (self._rivals or self.watcher).observe(at, picture), min(self._first_look, at)
        if self.finder and not self._has_piles and at > self._first_look + AT_ONCE:
            self.finder.saw_the_start = False
        self._has_piles |= any(isinstance(each, Opened) for each in seen)
        if self._rivals and self._rivals.is_decided:
            self._watchers, self._rivals = self._rivals.watchers, None
            if self.pupil and (back := self._met.get(BACK)) is not None:
                self.pupil.meet_back(back)
        return seen

    def read(self, seen: Seen) -> Seen:
        if self.finder and isinstance(seen, Blind | DrawPile):  # the first of the latter says that draws are not seen
            self.finder.saw_the_start = False
        if isinstance(seen, Laid | Opened):
            seen = replace(seen, faces=self._faces(seen.faces))
            seen = replace(seen, is_new=True) if self._key and isinstance(seen, Laid) else seen
        elif isinstance(seen, TakenBack):
            seen = replace(seen, uncovers=self._faces(seen.uncovers))
        seen = replace(seen, seats=self._players(seen)) if isinstance(seen, Laid | Drew | TakenBack) else seen
        is_guessed = self.finder is not None and not self.finder.is_sure
        return replace(seen, seats_guessed=True) if is_guessed and isinstance(seen, Laid) else seen

    def renamed_top(self) -> Odds:
        """What the top card is now known to be, once, if it was reported as another."""
        key, reported = self._top
        faces = only_believed(self.pupil.sheet.notes.faces.get(key, {})) if self.pupil and key and reported else {}
        self._top = None, None
        return {} if reported in faces else faces

    def note(self, record: Record, session: str) -> None:
        if self.pupil and isinstance(record, Laid | Opened):
            key, self._key = self._key, None
            self._top = key, likely(record.faces)
            self.pupil.sight(record, key, session)
        elif self.pupil:
            self.pupil.note(record)

    def name_of(self, face: str | None) -> str | None:
        """What a name that its deck has given stands for, if that is known."""
        if not (self.pupil and face in self._met):
            return face
        return believed(self.pupil.sheet.notes.faces.get(self._keys.get(face) or "", {}))

    def reseat(self, seated: Seated, standing: Standing) -> None:
        if self.finder is None:
            seats = {name: bearing for name, bearing in seated.seats.items() if name in standing.hands}
            helpers = {name + HELPER: bearing for name, bearing in seated.helpers.items() if name in standing.hands}
            for watcher in self._watchers:
                watcher.reseat(seats | helpers)
        elif self.finder.players != list(standing.hands):
            self.seek_afresh(standing)

    def seek_afresh(self, standing: Standing) -> None:
        """In mid-game, when the referee's idea of the turn may be wrong."""
        if self.finder:
            self.finder = SeatFinder(players := list(standing.hands), standing.next or players[0])
            self.finder.saw_the_start = False

    def heed(self, correction: Amended | Ordered, sees_draws: bool) -> None:
        """Whoever says whose a move was, or whose turn it is, names a seat."""
        match correction:
            case Amended(player=str(player)) if self.finder:
                self.finder.saw_the_start = True
                self.finder.start_again(player, correction.target)
            case Ordered(at, SetTurn(player)) if self.finder:
                self.finder.saw_the_start = sees_draws
                self.finder.start_again(player, at)

    def confirm(self, at: float, player: str | None) -> None:
        self.watcher.confirm(at, (player, player + HELPER) if player else ())

    @property
    def _met(self) -> Mapping[str, np.ndarray]:
        return self.deck.pictures if isinstance(self.deck, OpenDeck) else {}

    def _faces(self, faces: Odds) -> Odds:
        self._key = None
        if not (self.pupil and (name := likely(faces)) and name in self._met):
            return faces
        self._key = self._keys[name] = self.pupil.meet(self._met[name])
        # Lesser guesses are left to fusion's account of an unread card, which keeps every action open.
        return only_believed(self.pupil.think()[self._key]) if self._key else {}

    def _players(self, move: Laid | Drew | TakenBack) -> Odds:
        if self.finder:
            arm = np.array([move.seats.get(seat, 0) for seat in RING])
            players = self.finder.whose(arm)
            if not isinstance(move, TakenBack) and move.sure > 0.5:
                self.finder.note_move(move.at, arm)
            return players
        seats: Odds = {}
        for seat, odds in move.seats.items():
            player = seat.removesuffix(HELPER)
            seats[player] = round(seats.get(player, 0) + odds, 6)
        return seats


def turned(seats: Mapping[str, float], degrees: float) -> dict[str, float]:
    return {name: round(bearing + degrees, 1) % 360 for name, bearing in seats.items()}
