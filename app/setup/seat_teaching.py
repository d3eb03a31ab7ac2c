"""The lesson in which everyone shows their seat."""

from typing import Any

import numpy as np

from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.app.setup.seating import Seating, Sitter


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
