"""How many seconds the picture lags the sound; negative when the sound is the late one. See docs/lag.md.

This is the forward-backward algorithm on a hidden Markov model that takes one step for each card. Its state is the lag
(columns), and the latest sound that a card has taken (rows, the first for none).
So one call cannot vouch for two cards.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cocotaki.app.sync.lag_model import (
    LAGS,
    LATEST_PICTURE,
    LATEST_SOUND,
    SLAPS_KEPT,
    STEADY,
    TOO_LONG,
    UNSTEADY,
    Evidence,
    LagModel,
    Voice,
    Ways,
)
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.sounds import just_before
from cocotaki.referee.observations import Deaf, Heard, Laid, Sound
from cocotaki.referee.records import Clock

# Seconds.
UPDATE_GAP = 0.25  # unless there is news
RECONSIDERED = 2.5 * LATEST_SOUND  # what comes later than this says nothing more about a card
# The odds of another lag, under which a card is lawful, that can be borne: when it looks lawful under the followed
# lag too, and when it looks like a mistake.
BEARABLE, BEARABLE_FOR_A_FINE = 0.1, 0.005


class _Posterior(NamedTuple):
    """For each lag at a card, the probability that it is the true one and that the card's call was lawful, or not."""

    lawful: np.ndarray
    faulty: np.ndarray


class Lag:
    """Cards come with the picture's times, and calls and slaps with the sound's."""

    def __init__(self, edition: Edition, model: LagModel | None = None) -> None:
        self._edition, self._model = edition, model or LagModel()
        self._change = self._model.change(STEADY)
        self._has_lagged = self._was_in_step = self.is_too_long = False
        # The state before the first of `_cards`, with the time of each row's sound.
        self._settled, self._settled_times = self._model.at_first()[None], [-np.inf]
        self._cards: list[Laid] = []
        self._voices: list[Voice] = []
        self._deaf: list[Deaf] = []
        self._posteriors: dict[float, _Posterior] = {}  # by the card's time
        self._taken: dict[float, float] = {}  # by a sound's time, the probability that it has its card
        self._now = self._model.at_first()
        self._updated_at, self._news = 0.0, False
        self.seconds, self.tolerance = 0.0, self._model.tolerance

    @property
    def is_steady(self) -> bool:
        """Whether the table has shown itself in step, and never out of it."""
        return self._was_in_step and not (self.seconds or self._has_lagged or self.is_too_long)

    def note(self, item: Laid | Sound) -> None:
        self._news = True
        if isinstance(item, Laid):
            self._cards.append(item)
        elif isinstance(item, Heard):
            before = just_before(item, (each.heard for each in self._voices))
            bisect.insort(self._voices, Voice(item, before, self._model), key=lambda voice: voice.heard.at)
        else:
            self._deaf.append(item)

    def update(self, clock: Clock, slaps: Sequence[float]) -> None:
        if not self._news and clock.heard < self._updated_at + UPDATE_GAP:
            return
        self._updated_at, self._news = clock.heard, False
        oldest = min([clock.heard, *(card.at for card in self._cards)]) - LATEST_PICTURE - LATEST_SOUND
        self._voices = [each for each in self._voices if each.heard.until > oldest]
        self._deaf = [deaf for deaf in self._deaf if deaf.until > oldest]
        slaps = [at for at in slaps if at > clock.heard - SLAPS_KEPT]
        self._smooth(Evidence(self._edition, self._model, self._voices, self._deaf, slaps, clock.heard), clock)
        self._follow(slaps)

    def fits(self, card: Laid) -> bool:
        """Whether this card's call can be judged under the followed lag, without wronging its player."""
        if (posterior := self._posteriors.get(card.at)) is None:
            return False
        near = self._near(self.seconds)
        borne = BEARABLE * posterior.lawful[near].sum() + BEARABLE_FOR_A_FINE * posterior.faulty[near].sum()
        return bool(posterior.lawful[~near].sum() < borne)

    def can_place(self, heard: Heard) -> bool:
        """Whether the followed lag holds for this sound. A call with no card may be the first sign of another lag."""
        taken = self._taken.get(heard.at, 0) > 0.5
        return self._is_sure and (taken or not any(each.needs_a_card for each in self._voices if each.heard is heard))

    @property
    def _is_sure(self) -> bool:
        return bool(self._now[~self._near(self.seconds)].sum() < BEARABLE)

    def _near(self, lag: float) -> np.ndarray:
        return np.abs(LAGS - lag) <= self.tolerance

    def _smooth(self, evidence: Evidence, clock: Clock) -> None:
        times = [-np.inf, *(each.heard.at for each in self._voices)]
        state = np.zeros((len(times), len(LAGS)))
        np.add.at(state, np.searchsorted(times, self._settled_times, "right") - 1, self._settled)
        steps = []
        for card in list(self._cards):
            lawful, faulty = evidence.with_card(card)
            before, state = state, _normalised(_forward(state, lawful + faulty)) @ self._change
            if card is self._cards[0] and card.at < min(clock.heard, clock.seen) - RECONSIDERED:
                self._settled, self._settled_times = state, times
                self._cards.pop(0)
            else:
                steps.append((card, before, lawful, faulty))
        later = np.ones_like(state)
        later[:-1] = np.cumprod(evidence.still_to_show(clock.seen)[::-1], 0)[::-1]
        self._now, taken = _normalised(state * later).sum(0), np.zeros(len(self._voices))
        self._posteriors = {}
        for card, before, lawful, faulty in reversed(steps):
            later, ways = later @ self._change.T, lawful + faulty
            later /= (_forward(before, ways) * later).sum()
            self._posteriors[card.at] = _Posterior(*((_forward(before, w) * later).sum(0) for w in (lawful, faulty)))
            taken += (np.cumsum(before, 0)[:-1] * ways.own * later[1:]).sum(1)
            later = _backward(later, ways)
        self._taken = dict(zip(times[1:], taken.tolist(), strict=True))

    def _follow(self, slaps: Sequence[float]) -> None:
        if not self._cards:
            return
        model, belief = self._model, np.sum(self._posteriors[self._cards[-1].at], axis=0)
        at_the_limit = (LATEST_PICTURE - model.worth_following < LAGS) | (model.worth_following - LATEST_SOUND > LAGS)
        self.is_too_long = bool(belief[at_the_limit].sum() > (BEARABLE if self.is_too_long else 1 - BEARABLE))
        if belief[TOO_LONG].sum() > 0.5:
            return
        near = np.abs(LAGS) < model.harmless
        peak = LAGS[np.argmax(np.convolve(belief[~TOO_LONG], near[near], "same"))]
        best = float(LAGS @ _normalised(belief * (np.abs(LAGS - peak) < model.harmless)))
        if abs(best) < model.harmless - model.worth_following * bool(self.seconds):
            self.seconds = 0.0
        elif abs(best - self.seconds) > model.worth_following and self._is_borne_out(best, slaps):
            self.seconds = round(best, 2)
        self._was_in_step |= bool(belief[~self._near(0)].sum() < BEARABLE_FOR_A_FINE)
        if self.seconds and self._is_sure and not self._has_lagged:
            self._has_lagged, self._change = True, model.change(UNSTEADY)

    def _is_borne_out(self, lag: float, slaps: Sequence[float]) -> bool:
        """Silence makes it likely that the calls are still to come, but a lag is followed only once one has come."""
        noises = [*(each.heard.at for each in self._voices), *slaps]
        return any(abs(card.at - lag - at) < self._model.harmless for card in self._cards[-2:] for at in noises)


def _forward(state: np.ndarray, ways: Ways) -> np.ndarray:
    after = state * ways.soundless
    after[1:] += np.cumsum(state, 0)[:-1] * ways.own + state[1:] * ways.shared
    return after


def _backward(later: np.ndarray, ways: Ways) -> np.ndarray:
    before = later * ways.soundless
    before[:-1] += np.cumsum((later[1:] * ways.own)[::-1], 0)[::-1]
    before[1:] += later[1:] * ways.shared
    return before


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
