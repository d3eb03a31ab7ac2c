"""The recent sounds and landings, and how they lie to each other in time."""

from collections.abc import Collection
from dataclasses import dataclass

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card
from cocotaki.referee.observations import Blind, Deaf, Heard
from cocotaki.referee.records import Clock, Header

# A name with lower odds than this is ruled out; a fine needs every innocent name ruled out.
POSSIBLE = 0.1
# A call that follows the same call within this gap may be its second half, as in "woof woof".
TAIL = 0.35
# One landing is "the nearest" only when it wins by this much.
CLEARLY = 0.25
# Nearly every call begins within this long of its card's landing.
ON_THE_BEAT = 1.1
SHORTEST_CALL = 0.4
# Some people leave a pause of this length within one call.
BREATH = 1.0
MEMORY = 30.0


class NotYet(Exception):
    """The answer depends on what has not been seen or heard yet."""

    def __init__(self, seen: float, heard: float) -> None:
        self.seen, self.heard = seen, heard


@dataclass(frozen=True, slots=True)
class Landing:
    at: float
    cards: tuple[Card, ...]  # what it may show; empty when it could not be read


def fits(heard: Heard, name: str) -> bool:
    return heard.calls.get(name, 0) + max(0.0, 1 - sum(heard.calls.values())) >= POSSIBLE


def call_odds(heard: Heard) -> float:
    """The odds of an animal's sound or the greeting."""
    return sum(odds for name, odds in heard.calls.items() if name not in (TALK, NOISE, LAST_CARD))


class Timeline:
    """The last half minute. Sounds and landings are in order of time."""

    def __init__(self, header: Header) -> None:
        self._game, self._windows = header.game, header.windows
        self.heard: list[Heard] = []
        self.deaf: list[Deaf] = []
        self.landings: list[Landing] = []
        self._blind: list[Blind] = []
        self.clock = Clock(0, 0, 0)

    def add(self, item: Heard | Deaf | Blind | Landing) -> None:
        if isinstance(item, Heard):
            self.heard = sorted([*self.heard, item], key=lambda heard: heard.at)
        elif isinstance(item, Deaf):
            self.deaf.append(item)
        elif isinstance(item, Blind):
            self._blind = [*self._blind[-9:], item]
        else:
            self.landings = sorted([*self.landings, item], key=lambda landing: landing.at)

    def forget_before(self, at: float) -> None:
        self.heard = [heard for heard in self.heard if heard.until > at - MEMORY]
        self.deaf = [deaf for deaf in self.deaf if deaf.until > at - MEMORY]
        self.landings = [landing for landing in self.landings if landing.at > at - MEMORY]

    def cards_between(self, start: float, end: float) -> list[Landing]:
        return [landing for landing in self.landings if start <= landing.at <= end]

    def served_before(self, at: float) -> dict[float, float]:
        """Utterance time to landing time: each earlier card takes the first call that will do for it."""
        served: dict[float, float] = {}
        for landing in self.landings:
            if landing.at >= at:
                break
            free = [heard for heard in self.options(landing) if heard.at not in served]
            clear = [heard for heard in free if heard.likeliest in self.owed(landing)]
            if landing.cards and free:
                served[(clear or free)[0].at] = landing.at
        return served

    def owed(self, landing: Landing) -> set[str]:
        return {call for card in landing.cards if (call := self._game.edition.call_for(card))}

    def owed_at(self, at: float) -> set[str]:
        return {call for landing in self.cards_between(at, at) for call in self.owed(landing)}

    def options(self, landing: Landing) -> list[Heard]:
        """The utterances that could be this card's call."""
        near = self.within(landing.at, self._windows.call_after)
        if not landing.cards:
            return [heard for heard in near if call_odds(heard) >= POSSIBLE]
        return [heard for heard in near if any(fits(heard, call) for call in self.owed(landing))]

    def lead(self, heard: Heard, at: float) -> float:
        """By how many seconds the landing at `at` is nearer to the utterance than any other."""
        others = [abs(heard.at - landing.at) for landing in self.landings if landing.at != at]
        return min(others, default=MEMORY) - abs(heard.at - at)

    def left_over(self, heard: Heard, at: float, served: dict[float, float]) -> bool:
        """Whether this is more of the call of an earlier card, being well ahead of this one and nearer to that."""
        ahead = at - heard.at
        return ahead > ON_THE_BEAT and any(abs(heard.at - earlier) < ahead - CLEARLY for earlier in served.values())

    def repeats(self, heard: Heard) -> bool:
        return any(e.likeliest == heard.likeliest and e.at < heard.at < e.until + BREATH for e in self.heard)

    def follows_a_voice(self, heard: Heard) -> bool:
        """Whether this may be the rest of an earlier call."""
        voices = (e for e in self.heard if e.calls.get(TALK, 0) + e.calls.get(NOISE, 0) < 0.5)
        return any(e.at < heard.at < e.until + BREATH for e in voices)

    def is_tail(self, heard: Heard, served: Collection[float]) -> bool:
        return any(
            head.at in served and head.likeliest == heard.likeliest and head.at < heard.at < head.until + TAIL
            for head in self.heard
        )

    def echoes(self, heard: Heard, at: float) -> bool:
        """Whether an earlier card's call was only said again: before this card came, or as a last syllable."""
        owed = {call for landing in self.cards_between(at - MEMORY, at)[-2:-1] for call in self.owed(landing)}
        mere_tail = heard.at < at or heard.until - heard.at < SHORTEST_CALL
        return mere_tail and heard.likeliest in owed and self.repeats(heard)

    def in_window(self, sound: Heard | Deaf, at: float, after: float) -> bool:
        return sound.until >= at - self._windows.call_before and sound.at <= at + after

    def within(self, at: float, after: float) -> list[Heard]:
        return [heard for heard in self.heard if self.in_window(heard, at, after)]

    def while_blind(self, heard: Heard) -> bool:
        before, after = self._windows.call_before, self._windows.call_after
        return any(blind.at - before <= heard.until and heard.at <= blind.until + after for blind in self._blind)

    def was_deaf(self, at: float, after: float) -> bool:
        return any(self.in_window(deaf, at, after) for deaf in self.deaf)

    def wait_for(self, seen: float = 0, heard: float = 0) -> None:
        if self.clock.seen < seen or self.clock.heard < heard:
            raise NotYet(seen, heard)
