"""What the referee has learnt of this table: its rates, its pace, and each child's voice."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

from cocotaki.referee.fusion.model import (
    LONG_GAP,
    MOST_FOR_A_MOVE,
    QUICKEST_GAP,
    STEEPNESS,
    TRUST,
    USUAL_GAP,
    Rates,
)
from cocotaki.referee.fusion.voice import Likelihoods, Voice, well_heard


class TableModel:
    """Each rate that adapts is the mean of a beta or gamma posterior."""

    def __init__(self, rates: Rates, heard_well: Iterable[str] = ()) -> None:
        self.rates = rates
        self._chances = dict(TRUST)
        self._gaps = deque([USUAL_GAP] * 5, maxlen=15)
        self.pace = USUAL_GAP
        self._voices = defaultdict(Voice, dict.fromkeys(heard_well, well_heard()))
        self.loudness: dict[str, list[tuple[float, Likelihoods]]] = defaultdict(list)  # of each child's cards

    @property
    def heard_well(self) -> tuple[str, ...]:
        return tuple(player for player, voice in self._voices.items() if voice.is_heard_well)

    def voice(self, player: str) -> Voice:
        return self._voices[player]

    def learn(self, name: str, happened: float, chances: float = 1.0) -> None:
        before = self._chances[name]
        self._chances[name] += chances
        self.assume(**{name: (getattr(self.rates, name) * before + happened) / self._chances[name]})

    def assume(self, **rates: float) -> None:
        self.rates = replace(self.rates, **rates)

    def note_voice(self, at: float, player: str, loudness: Likelihoods, delay: float | None = None) -> None:
        voice = self._voices[player].after(loudness)
        self.loudness[player].append((at, loudness))
        self._voices[player] = voice if delay is None else voice.timed(delay)

    def note_urging(self, player: str) -> None:
        self._voices[player] = self._voices[player].urged()

    def note_gap(self, seconds: float) -> None:
        self.learn("dawdles", self.long(seconds))
        self._gaps.append(seconds)
        self.pace = max(QUICKEST_GAP, median(self._gaps))

    def long(self, gap: float) -> float:
        """From 0 for a usual gap between two moves, to 1 for a stop."""
        return 1 / (1 + math.exp(STEEPNESS * (LONG_GAP - max(gap, 0) / self.pace)))

    def room(self, gap: float) -> float:
        """From 0 to 1, how well an unseen move fits into this gap."""
        return min(1.0, MOST_FOR_A_MOVE * self.long(gap))

    def stop(self, gap: float) -> float:
        """How much likelier this gap is before a fine that the table gives than before another move."""
        long, rates = self.long(gap), self.rates
        return long * rates.stops / rates.dawdles + (1 - long) * (1 - rates.stops) / (1 - rates.dawdles)

    def standstill(self, gap: float) -> float:
        """How much likelier a gap of this length is after a win than after another move."""
        stops, very_long = self.rates.dawdles, self.long(gap / 3)
        return 1 / (1 - self.long(gap) * (1 - stops) - very_long * stops * (1 - self.rates.stands_still))
