"""How a game went: its verdicts and where it stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from cocotaki.referee.records import Standing, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Played


@dataclass(frozen=True)
class Outcome:
    verdicts: tuple[Verdict, ...]
    standing: Standing

    @classmethod
    def of(cls, verdicts: Iterable[Verdict], standing: Standing) -> "Outcome":
        """Verdicts can come late, so they are put in the order of the events."""
        return cls(tuple(sorted(verdicts, key=lambda v: (v.at, not isinstance(v.ruling, Played)))), standing)

    def as_json(self) -> dict[str, Any]:
        """The object that `judge`, `play`, `log` and `demo` print."""
        plays, fines, doubts = [], [], []
        for verdict in self.verdicts:
            match verdict.ruling:
                case Played(player, card):
                    plays.append({"at": verdict.at, "player": player, "card": card})
                case Fine(player, mistake, cards, warning=warning):
                    fine = {"at": verdict.at, "player": player, "mistake": str(mistake), "cards": cards}
                    fine["by"] = "table" if verdict.why.by_table else "referee"
                    fines.append(fine | {"warning": True} if warning else fine)
                case Doubt(about, player, asked=asked):
                    doubts.append({"at": verdict.at, "about": str(about), "player": player, "asked": asked})
        standing = self.standing
        return {
            "plays": plays,
            "fines": fines,
            "doubts": doubts,
            "hands": standing.hands,
            "top": standing.top,
            "next": standing.next,
            "winner": standing.winner,
        }
