"""What the referee has learnt of this table: its rates, its pace, and each child's voice."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from statistics import NormalDist, fmean, median

from cocotaki.referee.fusion.model import (
    AFTER,
    ALONG,
    CALL_DELAY,
    CALLS_SPREAD,
    LONG_GAP,
    MOST_FOR_A_MOVE,
    QUICKEST_GAP,
    SOFTER,
    STEEPNESS,
    TRUST,
    USUAL_GAP,
    Rates,
    density,
)
from cocotaki.referee.fusion.voice import REMEMBERED, Likelihoods, Voice, well_heard


class TableModel:
    """Each rate that adapts is the mean of a beta or gamma posterior."""

    def __init__(self, rates: Rates, heard_well: Iterable[str] = ()) -> None:
        self.rates = rates
        self._chances = dict(TRUST)
        self._gaps = deque([USUAL_GAP] * 5, maxlen=15)
        self.pace = USUAL_GAP
        self._margins: deque[float] = deque(maxlen=20)  # of the latest calls, whoever made them
        self._voices = defaultdict(Voice, dict.fromkeys(heard_well, well_heard()))
        self.urged = Counter[str]()  # how often each child has been asked to speak up
        self.loudness: dict[str, list[tuple[float, Likelihoods]]] = defaultdict(list)  # of each child's cards

    @property
    def heard_well(self) -> tuple[str, ...]:
        """A child who had to be asked to speak up may have forgotten that by the next game."""
        return tuple(name for name, voice in self._voices.items() if voice.lost < REMEMBERED and not self.urged[name])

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

    def note_margin(self, margin: float) -> None:
        self._margins.append(margin)

    def joined(self, margin: float | None, delay: float) -> float:
        """How likely a call this loud and this late is from somebody who joins in, against its being the player's."""
        softly = self.rates.joins_softly * density(ALONG, delay)
        if margin is not None and (margins := self._margins):
            mean = fmean(margins)
            variance = (2 * CALLS_SPREAD**2 + sum((each - mean) ** 2 for each in margins)) / (1 + len(margins))
            usual = NormalDist(mean, math.sqrt(variance * (1 + 1 / len(margins))))
            softly *= usual.pdf(margin + SOFTER) / usual.pdf(margin)
        return (softly + 2 * self.rates.repeats * density(AFTER, delay)) / density(CALL_DELAY, delay)

    def note_urging(self, player: str) -> None:
        self._voices[player] = self._voices[player].urged()
        self.urged[player] += 1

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
