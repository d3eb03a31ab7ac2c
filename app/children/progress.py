"""What a child's games add up to. The referee misses many mistakes, so little is concluded. See docs/children.md."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cocotaki.app.children.identity import Register
from cocotaki.app.children.tallies import TalliedGame, Tally, tallied_games
from cocotaki.app.storage import home
from cocotaki.app.storage.children import Child
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.edition import Mistake
from cocotaki.referee.handicaps import Level
from cocotaki.referee.session import is_running

LEVELS = list(Level)  # the lowest first
# A trend compares two halves of so many games, each with at least so many cards.
TREND_GAMES, TREND_CARDS = range(6, 21), 30
CHANCE = 0.05  # at most, that a mistake which is as common as ever would seem to fade as much
# Ready for more: of the latest so many games and cards, this share was heard, and at most that share slipped.
READY_GAMES, READY_CARDS, READY_HEARD, READY_SLIPS = 5, 40, 0.7, 1 / 15
FAULTLESS_CARDS = 6


class Part(NamedTuple):
    """A child's part in one game."""

    game: TalliedGame
    tally: Tally


class Badge(NamedTuple):
    emoji: str
    needs: int
    has: Callable[[Sequence[Part]], int]


def _total(key: str) -> Callable[[Sequence[Part]], int]:
    return lambda parts: sum(getattr(tally, key) for _, tally in parts)


def _best_run(parts: Sequence[Part]) -> int:
    return max((tally.run for _, tally in parts), default=0)


def _faultless_games(parts: Sequence[Part]) -> int:
    heard = (tally for game, tally in parts if game.is_over and tally.heard >= FAULTLESS_CARDS)
    return sum(not (tally.mistakes or tally.suspected) for tally in heard)


def _live(parts: Sequence[Part]) -> list[Part]:
    """A video does not tell when it was played."""
    return [part for part in parts if part.game.video is None]


# Most can be earned without winning. Their names are stored, and their sentences say the numbers.
BADGES = {
    "first-game": Badge("🌱", 1, len),
    "first-win": Badge("🏆", 1, _total("won")),
    "short-run": Badge("✨", 5, _best_run),
    "greeter": Badge("👑", 10, _total("greetings")),
    "faultless": Badge("💎", 1, _faultless_games),
    "ten-games": Badge("🎈", 10, len),
    "chorus": Badge("🎤", 50, _total("calls")),
    "long-run": Badge("🚀", 10, _best_run),
    "regular": Badge("📅", 5, lambda parts: len({game.started.date() for game, _ in _live(parts)})),
    "five-wins": Badge("🥇", 5, _total("won")),
    "cards": Badge("🃏", 250, _total("cards")),
    "fifty-games": Badge("🌈", 50, len),
}


@dataclass(frozen=True)
class Progress:
    child: Child
    level: Level
    parts: Sequence[Part]  # the oldest first

    def new_badges(self) -> list[str]:
        """Those to store. A game that is still open may yet be corrected, so its badges are only shown."""
        if not (new := [name for name in _earned(self.parts) if name not in self.child.badges]):
            return []
        closed = [part for part in self.parts if not is_running(home.sessions_folder() / f"{part.game.name}.jsonl")]
        return [name for name in _earned(closed) if name in new]

    def ready_for(self) -> Level | None:
        """A doubt counts against it too, since that is all that a forgotten call brings at the lower levels."""
        since = self.child.level_since
        parts = (part for part in _live(self.parts) if part.game.is_over and not (since and part.game.started < since))
        latest = [tally for _, tally in parts if tally.level == self.level]
        while len(latest) > READY_GAMES and sum(tally.cards for tally in latest[1:]) >= READY_CARDS:
            del latest[0]
        cards, heard = sum(tally.cards for tally in latest), sum(tally.heard for tally in latest)
        slips = sum(sum(tally.mistakes.values()) + tally.suspected for tally in latest)
        is_enough = len(latest) >= READY_GAMES and cards >= READY_CARDS and heard >= READY_HEARD * cards
        is_ready = self.level is not Level.FULL and is_enough and slips <= READY_SLIPS * cards
        return LEVELS[LEVELS.index(self.level) + 1] if is_ready else None

    def mistakes(self) -> list[dict[str, Any]]:
        """The commonest first. Only games at one level are compared, since the referee fines less at the lower ones."""
        live = [tally for _, tally in _live(self.parts)]
        alike = [tally for tally in live if tally.level == live[-1].level][-TREND_GAMES[-1] :]
        total = sum((Counter(tally.mistakes) for _, tally in self.parts), Counter[Mistake]())
        return [{"mistake": each, "count": count, "trend": _trend(each, alike)} for each, count in total.most_common()]

    def view(self) -> dict[str, Any]:
        parts = self.parts
        return {
            "id": self.child.id,
            "name": self.child.name,
            "games": len(parts),
            "wins": _total("won")(parts),
            "cards": _total("cards")(parts),
            "run": _best_run(parts),
            "mistakes": self.mistakes(),
            "ready_for": self.ready_for(),
            "badges": [
                {
                    "name": name,
                    "emoji": emoji,
                    "needs": needs,
                    "has": needs if name in self.child.badges else min(needs, has(parts)),
                }
                for name, (emoji, needs, has) in BADGES.items()
            ],
            "latest": [
                {"name": game.name, "started": game.started.isoformat(), "won": tally.won, "run": tally.run}
                for game, tally in parts[-TREND_GAMES[-1] :]
            ],
        }


def progress_of_all(settings: Settings) -> list[Progress]:
    """A game counts for a child who moved in it."""
    register, parts = Register(settings), defaultdict[str, list[Part]](list)
    for game in tallied_games() if settings.children else ():
        found = register.children(game.tallies, game.ids).items()
        for id_, tally in {child.id: game.tallies[player] for player, child in found}.items():
            parts[id_] += [Part(game, tally)] if tally.moves or tally.won else []
    return [Progress(child, settings.level_of(child), parts[child.id]) for child in settings.children]


def _earned(parts: Sequence[Part]) -> list[str]:
    return [name for name, badge in BADGES.items() if badge.has(parts) >= badge.needs]


def _trend(mistake: Mistake, tallies: Sequence[Tally]) -> dict[str, Any] | None:
    """None while there is too little to tell. Cards at which the mistake could not have been noticed are left out."""
    halves = tallies[: len(tallies) // 2], tallies[len(tallies) // 2 :]
    made = [sum(tally.mistakes.get(mistake, 0) for tally in half) for half in halves]
    cards = [sum(tally.seen if mistake.forbids_card else tally.heard for tally in half) for half in halves]
    if len(tallies) not in TREND_GAMES or min(cards) < TREND_CARDS:
        return None
    all_made, share = sum(made), cards[1] / sum(cards)
    chance = sum(math.comb(all_made, k) * share**k * (1 - share) ** (all_made - k) for k in range(made[1] + 1))
    earlier, lately = ({"made": made[half], "cards": cards[half]} for half in (0, 1))
    return {"earlier": earlier, "lately": lately, "fading": chance <= CHANCE}
