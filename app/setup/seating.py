"""The lesson that finds the seats: one after the other, everyone touches the pile."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.vision.cards import quads
from cocotaki.vision.table.touches import Touches

SAME_SEAT = 16  # degrees


class Sitter(NamedTuple):
    player: str
    is_helper: bool = False


def order_of(bearings: Sequence[float]) -> Literal["clockwise", "mirrored", "jumbled"]:
    """How seats that are named clockwise look in the picture. Two seats always look right."""
    laps = round(sum((second - first) % 360 for first, second in pairwise([*bearings, *bearings[:1]])) / 360)
    return "clockwise" if laps <= 1 else "mirrored" if laps == len(bearings) - 1 else "jumbled"


class Seating:
    def __init__(self, sitters: Sequence[Sitter], picture: np.ndarray, pile: np.ndarray) -> None:
        self._touches = Touches(picture, pile)
        self.waiting = list(sitters)
        self.bearings: dict[Sitter, float] = {}

    def see(self, at: float, picture: np.ndarray) -> None:
        if (bearing := self._touches.see(at, picture)) is None or not self.waiting:
            return
        sitter = self.waiting[0]
        # A child who touches the pile twice must not take the next one's seat.
        others = [seat for other, seat in self.bearings.items() if other.player != sitter.player]
        if all(quads.degrees_apart(bearing, seat) > SAME_SEAT for seat in others):
            self.bearings[self.waiting.pop(0)] = bearing


class SeatTeaching(Lesson):
    def __init__(self, room: Classroom, pile: np.ndarray) -> None:
        settings = room.settings
        sitters = [Sitter(name, helper) for name in settings.seats for helper in (False, True)]
        sitters = [sitter for sitter in sitters if not sitter.is_helper or sitter.player in settings.helpers]
        self._room, self._seating = room, Seating(sitters, room.picture(), pile)

    def see(self, at: float, picture: np.ndarray) -> None:
        self._seating.see(at, picture)

    @property
    def over(self) -> bool:
        return not self._seating.waiting

    def sentence(self) -> str:
        text = self._room.messages.text
        if self.over:
            return text("players.marked")
        player, is_helper = self._seating.waiting[0]
        return text("players.reach", player=text("players.helper", player=player) if is_helper else player)

    def view(self) -> dict[str, Any]:
        seats = {each.player: round(seat) for each, seat in self._seating.bearings.items() if not each.is_helper}
        return {"kind": "seats", **self._seating.waiting[0]._asdict(), "seats": seats}

    def keep(self) -> None:
        """Seats are stored all together: some new ones among the old could put two children in one place."""
        if self.over:
            found = self._seating.bearings.get
            players = [
                player.model_dump() | {"seat": found(Sitter(player.name)), "helper": found(Sitter(player.name, True))}
                for player in self._room.settings.players
            ]
            self._room.change({"players": players})
