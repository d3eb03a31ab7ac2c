"""The names that cards were given after they had been ruled on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from cocotaki.referee.history.amending import Correction, Happening, amended, in_force
from cocotaki.referee.observations import Laid, Odds, Opened, likely
from cocotaki.referee.records import Amended, Named, Record, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Played

News = TypeVar("News")


class Renaming:
    def __init__(self) -> None:
        self.faces: dict[int | None, Odds] = {}  # by event
        self._namings: list[Named] = []
        self._amendments: list[Amended] = []
        self._landed: dict[int | None, float] = {}

    def note(self, item: Record) -> None:
        """The latest word on a card holds, unless it has been taken back."""
        if isinstance(item, Laid):
            self._landed[item.id] = item.at
        elif isinstance(item, Named):
            self._namings.append(item)
            self.faces |= item.faces.items()
        elif isinstance(item, Amended):
            self._amendments.append(item)
            self.faces = self._not_amended_since() if self._namings else {}

    def readings(self, item: Happening, corrections: Sequence[Correction]) -> list[Happening]:
        """The input under its new name and the corrections in force."""
        if isinstance(item, Laid | Opened) and item.id in self.faces:
            item = replace(item, faces=self.faces[item.id])
            corrections = [replace(each, card=None) for each in corrections if isinstance(each, Amended)]
        return amended(item, corrections)

    def news(self, item: News) -> News:
        """The evidence keeps the name that the play was judged by."""
        if isinstance(item, Withdrawn):
            return replace(item, verdict=self.news(item.verdict))
        if isinstance(item, Verdict) and isinstance(item.ruling, Played) and self._renames(item):
            return replace(item, ruling=replace(item.ruling, card=likely(self.faces[item.event])))
        return item

    def standing(self, standing: Standing, verdicts: Sequence[Verdict]) -> Standing:
        """`verdicts` are those of fusion, in which the top card has its old name."""
        if not self.faces:
            return standing
        tops = (
            each for each in reversed(verdicts) if isinstance(each.ruling, Played) and each.ruling.card == standing.top
        )
        top = next(tops, None)
        return replace(standing, top=likely(self.faces[top.event])) if top and self._renames(top) else standing

    def _renames(self, play: Verdict) -> bool:
        """The hidden cards of a stack share its event, but not its face."""
        return play.event in self.faces and play.at == self._landed.get(play.event, play.at)

    def _not_amended_since(self) -> dict[int | None, Odds]:
        kept = (each for each in in_force(self._amendments) if isinstance(each, Amended) and each.card)
        latest = {each.event: each.id or 0 for each in kept}
        words = ((named.id or 0, event, odds) for named in self._namings for event, odds in named.faces.items())
        return {event: odds for number, event, odds in words if number > latest.get(event, 0)}
