"""The recent sounds, and the spans in which something could go unnoticed. It gives the likelihood of each call."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cocotaki.referee.cards import LAST_CARD, plain_name
from cocotaki.referee.fusion import sounds
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import CALL_DELAY, Delay, density, mass
from cocotaki.referee.fusion.sounds import SHORTEST_CALL, TRACE, TRAINED_ON, animal_calls, named
from cocotaki.referee.observations import Blind, Clear, Deaf, DrawPile, Heard
from cocotaki.referee.records import Header

ARM_NEAR = 0.8  # seconds for which a move keeps a hand near the piles, before it and after
ANY_TIME = 0.02  # the share of calls that keep to no beat at all
Claims = frozenset[tuple[float, str]]
# By its start, how many times likelier a sound is because it may be the call of a card that has not been weighed yet.
Awaited = dict[float, float]


class Span(NamedTuple):
    at: float
    until: float


class Unjudged(NamedTuple):
    """Calls here may be for a card whose call was not waited for, or in answer to the referee."""

    at: float
    until: float
    call: str | None = None  # None for any

    def holds(self, heard: Heard) -> bool:
        return self.at <= heard.at <= self.until and (self.call is None or named(heard, self.call) > TRACE)


class Candidate(NamedTuple):
    """A way in which a call may have been made: as this sound, or unheard."""

    heard: Heard | None
    call: str
    likelihood: float
    also: Claims = frozenset()  # the wrong call that it put right

    @property
    def claims(self) -> Claims:
        return self.also | {(self.heard.at, self.call)} if self.heard else self.also


def overlap(spans: Iterable[Span | Blind | Clear | Deaf], start: float, end: float) -> float:
    return sum(max(0.0, min(span.until, end) - max(span.at, start)) for span in spans)


def _switch(spans: list[Span], at: float, on: bool) -> None:
    ongoing = spans.pop() if spans and spans[-1].until == math.inf else None
    if on or ongoing:
        spans.append(Span(ongoing.at if ongoing else at, math.inf if on else at))


class Senses:
    def __init__(self, header: Header, model: TableModel) -> None:
        self._header, self._model = header, model
        self.sounds: list[Heard] = []
        self.deaf: list[Deaf] = []
        self.blind: list[Blind] = []
        self.clear: list[Clear] = []
        self.pauses: list[Span] = []
        self.no_draw_pile: list[Span] = []
        self.unjudged: list[Unjudged] = []
        self.reports_calm = False
        self.heard_until = 0.0
        self.awaited: Awaited = {}
        self.claimed: dict[tuple[float, str], float] = {}  # the probability of each claim by an earlier card

    def add(self, item: Heard | Deaf | Blind | Clear | DrawPile) -> None:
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
            case DrawPile(at, in_view):
                _switch(self.no_draw_pile, at, not in_view)

    def pause(self, at: float, paused: bool) -> None:
        _switch(self.pauses, at, paused)

    def forget(self, before: float) -> None:
        kept: list[list[Any]] = [self.sounds, self.deaf, self.blind, self.clear, self.pauses, self.unjudged]
        for spans in (*kept, self.no_draw_pile):
            spans[:] = [span for span in spans if span.until >= before]

    def window(self, at: float, player: str, call: str | None = None) -> Span:
        """A slow child has longer than the settings give, and nobody has less."""
        windows = self._header.windows
        after = (
            windows.last_card_after if call == LAST_CARD else windows.call_after + self._model.voice(player).slowness
        )
        return Span(at - windows.call_before, at + after)

    def within(self, span: Span) -> list[Heard]:
        return [heard for heard in self.sounds if heard.until >= span.at and heard.at <= span.until]

    def is_others(self, heard: Heard, player: str) -> bool:
        return heard.speaker not in (None, plain_name(player)) and self.speaker(heard) is not None

    def speaker(self, heard: Heard) -> str | None:
        return next((name for name in self._header.game.players if plain_name(name) == heard.speaker), None)

    def hand_near(self, start: float, end: float) -> float:
        """How surely, from 0 to 1, a hand came near the piles between these two moves."""
        start, end = start + ARM_NEAR, end - ARM_NEAR
        return min(1.0, max(0.0, end - start - overlap(self.clear, start, end)) / ARM_NEAR) * self.reports_calm

    def candidates(
        self, at: float, call: str, player: str, claims: Claims, delay: Delay | None = None
    ) -> Iterator[Candidate]:
        """The sounds that may be this call, made with the card that landed at `at`: by default, on his own beat."""
        rates, voice, window = self._model.rates, self._model.voice(player), self.window(at, player, call)
        delay, anywhere = delay or voice.delay, ANY_TIME / (window.until - window.at)
        for heard in self.within(window):
            start, latest = heard.at - at, heard.until - SHORTEST_CALL - at
            alone = density(delay, start) + anywhere
            inside = max(alone, density(delay, min(max(start, 0), max(start, latest)))) / max(1, latest - start)
            if (likelihood := self.ratio(heard, call, claims, alone, inside)) and self.is_others(heard, player):
                likelihood = min(likelihood, named(heard, call) * alone / rates.echo) * rates.wrong_voice
            if likelihood:
                yield Candidate(heard, call, likelihood * voice.sounds)

    def ratio(self, heard: Heard, call: str, claims: Claims, alone: float, inside: float) -> float:
        """`alone` is the density of a call that starts with this sound, and `inside` of one anywhere in it."""
        if call in (served := {each for at, each in claims if at == heard.at}):
            return 0.0
        fit = self._fit(heard, call)
        return max(0.0 if served else alone * fit.whole, inside * fit.within) / self.awaited.get(heard.at, 1)

    def awaiting(self, next_card: float) -> Awaited:
        """If no card that is still to be weighed lands before `next_card`."""
        awaited = {}
        for heard in self.sounds:
            if coming := mass(CALL_DELAY, -self._header.windows.call_before, heard.at - next_card):
                fits = (max(self._fit(heard, call)) for call in animal_calls(heard)[:1])
                awaited[heard.at] = 1 + TRAINED_ON * coming * max(fits, default=0)
        return awaited

    def unheard(self, at: float, call: str, player: str, delay: Delay | None = None) -> float:
        """The probability that this call, made with the card that landed at `at`, has left no trace so far."""
        lost = self._model.voice(player).lost
        return lost + (1 - lost) * self.hidden(at, call, player, delay)

    def hidden(self, at: float, call: str, player: str, delay: Delay | None = None) -> float:
        """The same, if it was loud enough."""
        rates, voice, window = self._model.rates, self._model.voice(player), self.window(at, player, call)
        delay = delay or voice.delay
        hidden = mass(delay, self.heard_until - at, window.until - at)
        for deaf in self.deaf:  # a call is lost if its middle is
            first, last = max(window.at, deaf.at - SHORTEST_CALL / 2), min(window.until, deaf.until - SHORTEST_CALL / 2)
            hidden += mass(delay, first - at, last - at)
        for heard in self.within(window):
            asked = heard.present and named(heard, call) < 0.5 and call in self._header.calls
            covered = mass(delay, heard.at - at, heard.until - SHORTEST_CALL - at) * voice.drowned_by(heard.margin)
            another = any(named(heard, each) > 0.9 for each in (*animal_calls(heard), LAST_CARD) if each != call)
            hidden += covered * (
                rates.masked_though_asked if asked else rates.masked_by_call if another else rates.masked
            )
        return min(1.0, rates.unheard + hidden)

    def strayed(self, heard: Heard, claims: Claims) -> float:
        """The probability that this was a call with no card, and no echo of another."""
        if any(at == heard.at for at, _ in claims):
            return 0.0
        rates, before, others = self._model.rates, self._before(heard), self._for_other_cards(heard)
        odds = {call: named(heard, call) for call in animal_calls(heard)}
        strays = {call: sounds.stray_rate(heard, call, before, rates) + others for call in odds}
        return sum(p * rates.stray_call / (p * strays[call] + (1 - p) * TRAINED_ON) for call, p in odds.items())

    def _fit(self, heard: Heard, call: str) -> sounds.Fit:
        before, known = self._before(heard), call in self._header.calls
        return sounds.fit(heard, call, before, self._model.rates, self._for_other_cards(heard), known)

    def _before(self, heard: Heard) -> list[Heard]:
        """The sounds that may have drawn this one after them, with their odds in the light of the cards."""
        return [
            sounds.explained(each, self.claimed, self._model.rates, self._for_other_cards(each))
            for each in sounds.just_before(heard, self.sounds)
        ]

    def _for_other_cards(self, heard: Heard) -> float:
        """How often a second such a call comes for a card that no hypothesis holds."""
        spans: list[Span | Blind] = [*self.blind, *self.pauses]
        unseen = any(span.at <= heard.at <= span.until for span in spans)
        return TRAINED_ON * (unseen or any(each.holds(heard) for each in self.unjudged))
