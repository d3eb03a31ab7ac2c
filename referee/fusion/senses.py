"""The recent sounds, and the spans in which something could go unnoticed. It gives the likelihood of each call.

Every likelihood is a ratio to the account in which all sounds are strays, so a sound that no card claims costs nothing.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, plain_name
from cocotaki.referee.fusion.model import CALL_DELAY, Delay, TableModel, density, mass
from cocotaki.referee.observations import Blind, Clear, Deaf, Heard
from cocotaki.referee.records import Header

# Seconds.
SHORTEST_CALL, SYLLABLE, TAIL = 0.5, 0.4, 0.15
BREATH = 1.0  # some people leave a pause of this length within one call
ARM_NEAR = 0.8  # a move keeps a hand near the piles for this long, before it and after
# The ears' probabilities hold for sound in which a given call begins this often a second.
TRAINED_ON = 0.1
# A voice is followed by what sounds like another call this many times less often than by the same.
OTHER_ECHO = 40
Claims = frozenset[tuple[float, str]]


class Span(NamedTuple):
    at: float
    until: float


class Candidate(NamedTuple):
    """A way in which a call may have been made: as this sound, or unheard."""

    heard: Heard | None
    call: str
    likelihood: float


def overlap(spans: Iterable[Span | Blind | Clear | Deaf], start: float, end: float) -> float:
    return sum(max(0.0, min(span.until, end) - max(span.at, start)) for span in spans)


def named(heard: Heard, call: str) -> float:
    return max(heard.calls.get(call, 0), heard.present.get(call, 0))


def animal_calls(heard: Heard) -> list[str]:
    """Those that the sound may hold, "last card" aside, the likeliest first."""
    calls = (call for call in {**heard.calls, **heard.present} if call not in (TALK, NOISE, LAST_CARD))
    return sorted((call for call in calls if named(heard, call) > 0.02), key=lambda call: -named(heard, call))


class Senses:
    def __init__(self, header: Header, model: TableModel) -> None:
        self._header, self._model = header, model
        self.call_count = max(len(header.calls), 8)
        self.sounds: list[Heard] = []
        self.deaf: list[Deaf] = []
        self.blind: list[Blind] = []
        self.clear: list[Clear] = []
        self.pauses: list[Span] = []
        self.unjudged: list[Span] = []  # calls here may be for a card whose call was not waited for
        self.reports_calm = False
        self.heard_until = 0.0

    def add(self, item: Heard | Deaf | Blind | Clear) -> None:
        match item:
            case Heard():
                self.sounds.append(item)
            case Deaf():
                self.deaf.append(item)
            case Blind():
                self.blind.append(item)
            case Clear():
                self.clear.append(item)
                self.reports_calm = True

    def pause(self, at: float, paused: bool) -> None:
        ongoing = self.pauses.pop() if self.pauses and self.pauses[-1].until == math.inf else None
        if paused or ongoing:
            self.pauses.append(Span(ongoing.at if ongoing else at, math.inf if paused else at))

    def forget(self, before: float) -> list[Heard]:
        """Returns the sounds that are forgotten."""
        gone = [heard for heard in self.sounds if heard.until < before]
        kept: list[list[Any]] = [self.sounds, self.deaf, self.blind, self.clear, self.pauses, self.unjudged]
        for spans in kept:
            spans[:] = [span for span in spans if span.until >= before]
        return gone

    def window(self, at: float, call: str | None = None) -> Span:
        windows = self._header.windows
        return Span(
            at - windows.call_before, at + (windows.last_card_after if call == LAST_CARD else windows.call_after)
        )

    def within(self, span: Span) -> list[Heard]:
        return [heard for heard in self.sounds if heard.until >= span.at and heard.at <= span.until]

    def just_before(self, heard: Heard) -> list[Heard]:
        return [each for each in self.sounds if each.at < heard.at < each.until + BREATH]

    def is_others(self, heard: Heard, player: str) -> bool:
        return heard.speaker not in (None, plain_name(player)) and self.speaker(heard) is not None

    def speaker(self, heard: Heard) -> str | None:
        return next((name for name in self._header.game.players if plain_name(name) == heard.speaker), None)

    def hand_near(self, start: float, end: float) -> float:
        """How surely, from 0 to 1, a hand came near the piles between these two moves."""
        start, end = start + ARM_NEAR, end - ARM_NEAR
        return min(1.0, max(0.0, end - start - overlap(self.clear, start, end)) / ARM_NEAR) * self.reports_calm

    def candidates(
        self, at: float, call: str, player: str, claims: Claims, delay: Delay = CALL_DELAY
    ) -> Iterator[Candidate]:
        """The sounds that may be this call, made with the card that landed at `at`."""
        rates = self._model.rates
        window = self.window(at, call)
        anywhere = 0.02 / (window.until - window.at)
        for heard in self.within(window):
            start, latest = heard.at - at, heard.until - SHORTEST_CALL - at
            alone = density(delay, start) + anywhere
            inside = max(alone, density(delay, min(max(start, 0), max(start, latest)))) / max(1, latest - start)
            if (likelihood := self.ratio(heard, call, claims, alone, inside)) and self.is_others(heard, player):
                likelihood = min(likelihood, alone / rates.echo) * rates.wrong_voice
            if likelihood:
                yield Candidate(heard, call, likelihood)

    def ratio(self, heard: Heard, call: str, claims: Claims, alone: float, inside: float) -> float:
        """`alone` is the density of a call that starts with this sound, and `inside` of one anywhere in it."""
        rates, served = self._model.rates, {each for at, each in claims if at == heard.at}
        if call in served:
            return 0.0
        unnamed = max(0.0, 1 - sum(heard.calls.values()))
        mumbled = unnamed**2 / self.call_count * (rates.masked_though_asked if heard.present else 1)
        share = heard.calls.get(call, 0) + mumbled + rates.misheard
        if call not in self._header.calls:
            share = max(share, (1 - heard.calls.get(NOISE, 0)) * rates.masked)  # any voice may be an untaught call
        stray = sum(odds * self._stray(heard, name) for name, odds in heard.calls.items()) + unnamed * rates.chatter / 2
        whole = 0.0 if served else alone * share / stray
        present = max(heard.present.get(call, 0), rates.overlooked) if heard.present else 0
        return max(whole, inside * present / ((1 - present) * TRAINED_ON + present * self._stray(heard, call)))

    def unheard(self, at: float, call: str, delay: Delay = CALL_DELAY) -> float:
        """The probability that this call, made with the card that landed at `at`, has left no trace so far."""
        rates, window = self._model.rates, self.window(at, call)
        hidden = mass(delay, self.heard_until - at, window.until - at)
        hidden += sum(mass(delay, deaf.at - SHORTEST_CALL / 2 - at, deaf.until - at) for deaf in self.deaf)
        for heard in self.within(window):
            asked = heard.present and named(heard, call) < 0.5 and call in self._header.calls
            covered = mass(delay, heard.at - at, heard.until - SHORTEST_CALL - at)
            another = any(named(heard, each) > 0.9 for each in (*animal_calls(heard), LAST_CARD) if each != call)
            hidden += covered * (
                rates.masked_though_asked if asked else rates.masked_by_call if another else rates.masked
            )
        return min(1.0, rates.unheard + hidden)

    def strayed(self, heard: Heard, claims: Claims) -> float:
        """The probability that this was a call with no card, and no echo of another."""
        if any(at == heard.at for at, _ in claims):
            return 0.0
        calls = {call: named(heard, call) for call in animal_calls(heard)}
        rate = self._model.rates.stray_call
        return sum(
            odds * rate / (odds * self._stray(heard, call) + (1 - odds) * TRAINED_ON) for call, odds in calls.items()
        )

    def _stray(self, heard: Heard, name: str) -> float:
        """How often a second such a sound comes with no card of its own. One call draws others after it."""
        rates = self._model.rates
        if name in (TALK, NOISE):
            return rates.chatter
        if any(span.at <= heard.at <= span.until for span in self.unjudged):
            return rates.echo
        before, whole = self.just_before(heard), 1 if heard.until - heard.at < SYLLABLE else rates.repeated
        echoes = (
            max(named(each, name), (1 - each.calls.get(TALK, 0) - each.calls.get(NOISE, 0)) / OTHER_ECHO)
            * (1 if heard.at < each.until + TAIL else (1 - (heard.at - each.until) / BREATH) * whole)
            for each in before
        )
        return rates.stray_call + rates.echo * max(echoes, default=0)
