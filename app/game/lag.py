"""How many seconds the picture lags the sound; negative when the sound is the late one. See docs/lag.md.

This is a histogram filter: a hidden Markov model over a grid of lags, with one step for each card.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cocotaki.referee.cards import NOISE, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.model import CALL_DELAY, OWN_SOUND, Rates
from cocotaki.referee.fusion.senses import TRAINED_ON, named
from cocotaki.referee.observations import Heard, Laid

LONGEST = 4.0  # seconds, either way
LAGS = np.linspace(-LONGEST, LONGEST, 161)
UPDATE_GAP = 0.25  # seconds of sound, unless there is news


@dataclass(frozen=True, slots=True)
class LagModel:
    """Probabilities are for each card, and times are in seconds."""

    begins: float = 0.002  # streams that were in step fall apart
    ends: float = 0.025  # a lag goes away
    jumps: float = 0.005  # a lag becomes another
    drift: float = 0.03  # the spread of its creeping
    picture_is_late: float = 0.8  # of all lags
    usual: float = 0.15  # the spread of the lag between devices that are in step
    slap_heard: float = 0.3
    slap_spread: float = 0.12  # about the landing, as the eyes date it
    stray_slap: float = 0.2  # a second, at the least
    stray_call: float = 0.005  # any one call, a second. Other cards' calls count too
    stray_voice: float = 0.3  # a second
    other_sound: float = 0.1  # a call is wrong, or is not recognised
    # A lag below the first is left alone, since the windows for calls absorb it. The second is worth a change.
    harmless: float = 0.6
    worth_following: float = 0.25


class Lag:
    """Cards come with the picture's times, and calls and slaps with the sound's."""

    def __init__(self, edition: Edition, model: LagModel | None = None) -> None:
        self._edition, self._model = edition, model or LagModel()
        self._in_step = _normalised(_bell(LAGS, 0, self._model.usual))
        late = np.where(LAGS > 0, self._model.picture_is_late, 1 - self._model.picture_is_late)
        self._apart = np.abs(LAGS) > self._model.harmless
        self._any_lag = _normalised(late * self._apart)
        share = self._model.begins / (self._model.begins + self._model.ends) / 2
        self._settled = self._belief = (1 - share) * self._in_step + share * self._any_lag
        self._open: list[Laid] = []  # under some lag, their calls are still to come
        self._cards: list[Laid] = []
        self._sounds: list[Heard] = []
        self._slaps = np.zeros(0)
        self._heard_until, self._news = 0.0, False
        self.seconds, self.tolerance = 0.0, self._model.harmless + self._model.worth_following

    def note(self, item: Laid | Heard) -> None:
        self._news = True
        if isinstance(item, Heard):
            self._sounds.append(item)
        else:
            self._open.append(item)
            self._cards.append(item)

    def update(self, heard_until: float, slaps: Sequence[float]) -> None:
        """All sounds that begin before `heard_until` have been noted."""
        if not self._news and heard_until < self._heard_until + UPDATE_GAP:
            return
        self._heard_until, self._news = heard_until, False
        oldest = min([heard_until, *(card.at for card in self._open)]) - 4 * LONGEST
        self._sounds = [heard for heard in self._sounds if heard.at > oldest]
        self._cards = [card for card in self._cards if card.at > oldest]
        if not self._open:
            return
        self._slaps = np.array([at for at in slaps if at > oldest])
        belief = self._settled
        for card in list(self._open):
            belief = self._after(belief, card)
            if card is self._open[0] and self.is_complete(card):
                self._settled = belief
                self._open.pop(0)
        self._belief = belief
        self._follow()

    def is_complete(self, card: Laid) -> bool:
        return self._heard_until > card.at + LONGEST

    @property
    def doubt(self) -> float:
        """The probability that `seconds` is wrong by enough to mislead."""
        return float(self._belief[np.abs(LAGS - self.seconds) > self.tolerance].sum())

    def call_of(self, card: Laid) -> str | None:
        return self._edition.call_for(Card.parse(max(card.faces, key=card.faces.__getitem__))) if card.faces else None

    def _follow(self) -> None:
        near = np.abs(LAGS) < self._model.harmless
        peak = LAGS[np.argmax(np.convolve(self._belief, near[near], "same"))]
        around_best = self._belief * (np.abs(LAGS - peak) < self._model.harmless)
        best = float(LAGS @ _normalised(around_best))
        if abs(best) < self._model.harmless - self._model.worth_following * bool(self.seconds):
            self.seconds = 0.0
        elif abs(best - self.seconds) > self._model.worth_following and self._is_borne_out(best):
            self.seconds = round(best, 2)

    def _is_borne_out(self, lag: float) -> bool:
        """Silence makes it likely that the calls are still to come, but a lag is followed only once one has come."""
        noises = [*(heard.at for heard in self._sounds), *self._slaps]
        return any(abs(card.at - lag - at) < self._model.harmless for card in self._cards[-2:] for at in noises)

    def _heard_for(self, card: Laid) -> float:
        """Without this, the latest lags would gain by every missing call, as one that might still come."""
        return np.inf if self.is_complete(card) else self._heard_until

    def _after(self, belief: np.ndarray, card: Laid) -> np.ndarray:
        model, apart = self._model, belief * self._apart
        leaving = belief * np.where(self._apart, model.ends + model.jumps, model.begins)
        creep = _normalised(_bell(LAGS[np.abs(LAGS) < 0.3], 0, model.drift))
        stays = np.convolve(belief - leaving, creep, "same")
        ends = model.ends * apart.sum()
        changes = ends * self._in_step + (leaving.sum() - ends) * self._any_lag
        # Two sheep in a row must not look like a sudden lag, in which the second has the first one's call.
        unclaimed = [heard for heard in self._sounds if not self._belongs_to_another(heard, card)]
        by_calls = stays * self._by_calls(card, self._sounds) + changes * self._by_calls(card, unclaimed)
        by_all = _normalised(by_calls * self._by_slaps(card))
        return card.sure * by_all + (1 - card.sure) * belief

    def _belongs_to_another(self, heard: Heard, card: Laid) -> bool:
        beside = (each for each in self._cards if abs(each.at - self.seconds - heard.at) < 2 * self._model.harmless)
        return any(each is not card and named(heard, self.call_of(each) or "") > 0.5 for each in beside)

    def _by_calls(self, card: Laid, sounds: list[Heard]) -> np.ndarray:
        """For each lag, how much likelier the sounds are with this card than without."""
        model, rates = self._model, Rates()
        if not card.faces:
            return np.ones_like(LAGS)
        owed, animal = self.call_of(card), Card.parse(max(card.faces, key=card.faces.__getitem__)).animal
        called = 1 - rates.no_call if owed else rates.call_on_silent
        wrong = model.other_sound if owed else 1 - OWN_SOUND
        landed = card.at - LAGS
        ratio = 1 - called + called * (1 - _mixed(_below, self._heard_for(card) - landed))
        for heard in (each for each in sounds if abs(each.at - card.at) < 1.5 * LONGEST):
            odds = named(heard, owed or animal)
            this_call = odds / (odds * model.stray_call + (1 - odds) * TRAINED_ON)
            any_voice = (1 - heard.calls.get(NOISE, 0)) / model.stray_voice
            ratio += called * _mixed(_bell, heard.at - landed) * ((1 - wrong) * this_call + wrong * any_voice)
        return ratio

    def _by_slaps(self, card: Laid) -> np.ndarray:
        model, landed = self._model, card.at - LAGS
        rate = max(model.stray_slap, len(self._slaps) / (4 * LONGEST))
        found = _bell(self._slaps[:, None] - landed, 0, model.slap_spread).sum(0) / rate
        return np.where(landed < self._heard_for(card), 1 - model.slap_heard + model.slap_heard * found, 1)


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def _bell(values: np.ndarray, mean: float, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((values - mean) / spread) ** 2) / (spread * np.sqrt(2 * np.pi))


def _below(values: np.ndarray, mean: float, spread: float) -> np.ndarray:
    """The logistic curve that is nearest to the normal distribution."""
    return 0.5 + 0.5 * np.tanh(0.851 * (values - mean) / spread)


def _mixed(curve: Callable[[np.ndarray, float, float], np.ndarray], delays: np.ndarray) -> np.ndarray:
    return np.sum([share * curve(delays, part.mean, part.stdev) for share, part in CALL_DELAY], axis=0)
