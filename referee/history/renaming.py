"""The names that cards were given after they had been ruled on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from cocotaki.referee.history.amending import Happening
from cocotaki.referee.observations import Laid, Odds, Opened, likely
from cocotaki.referee.records import Amended, Input, Named, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Played

News = TypeVar("News")


class Renaming:
    def __init__(self) -> None:
        self.faces: dict[int | None, Odds] = {}  # by event

    def note(self, item: Input) -> None:
        """The latest word on a card holds."""
        if isinstance(item, Named):
            self.faces |= item.faces.items()
        elif isinstance(item, Amended) and item.card:
            self.faces.pop(item.event, None)

    def sight(self, item: Happening) -> Happening:
        if isinstance(item, Laid | Opened) and item.id in self.faces:
            return replace(item, faces=self.faces[item.id])
        return item

    def news(self, item: News) -> News:
        if isinstance(item, Withdrawn):
            return replace(item, verdict=self.news(item.verdict))
        if isinstance(item, Verdict) and isinstance(item.ruling, Played) and item.event in self.faces:
            name = likely(self.faces[item.event])
            return replace(item, ruling=replace(item.ruling, card=name), why=replace(item.why, card=name))
        return item

    def standing(self, standing: Standing, verdicts: Sequence[Verdict]) -> Standing:
        """`verdicts` are those of fusion, in which the top card has its old name."""
        if not self.faces:
            return standing
        tops = (
            each for each in reversed(verdicts) if isinstance(each.ruling, Played) and each.ruling.card == standing.top
        )
        top = next(tops, None)
        return replace(standing, top=likely(self.faces[top.event])) if top and top.event in self.faces else standing
