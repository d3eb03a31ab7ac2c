"""Scores a refereed game against what truly happened. Both are objects as `cocotaki play --json` prints them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

# Seconds by which a reported time may miss the true one.
PLAY_TOLERANCE, FINE_TOLERANCE = 1.0, 5.0
Entry = dict[str, Any]


@dataclass(frozen=True)
class Score:
    games: int = 0
    plays: int = 0
    plays_right: int = 0  # card and player
    plays_invented: int = 0
    fines: int = 0
    fines_right: int = 0  # player and mistake
    unjust: int = 0  # fines on a player who made no mistake then
    winners_right: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


def score(result: Entry, truth: Entry) -> Score:
    plays, fines = result["plays"], result["fines"]
    landings = [*truth["plays"], *truth.get("unscored", ())]  # a hidden card, or one that is laid again, may be told
    return Score(
        games=1,
        plays=len(truth["plays"]),
        plays_right=len(pair_up(plays, truth["plays"], PLAY_TOLERANCE, "player", "card")),
        plays_invented=len(plays) - len(pair_up(plays, landings, PLAY_TOLERANCE)),
        fines=len(truth["fines"]),
        fines_right=len(pair_up(fines, truth["fines"], FINE_TOLERANCE, "player", "mistake")),
        unjust=len(fines) - len(pair_up(fines, truth["fines"], FINE_TOLERANCE, "player")),
        winners_right=int(result["winner"] == truth["winner"]),
    )


def pair_up(found: Sequence[Entry], true: Sequence[Entry], tolerance: float, *same: str) -> dict[int, int]:
    """Indexes of true entries to found ones that agree in the fields `same`, one to one, the nearest in time first."""
    candidates = sorted(
        (abs(mine["at"] - theirs["at"]), t, f)
        for t, theirs in enumerate(true)
        for f, mine in enumerate(found)
        if abs(mine["at"] - theirs["at"]) <= tolerance and all(mine[key] == theirs[key] for key in same)
    )
    pairs: dict[int, int] = {}
    for _, t, f in candidates:
        if t not in pairs and f not in pairs.values():
            pairs[t] = f
    return pairs


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"
