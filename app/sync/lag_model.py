"""What is assumed of the lag between picture and sound, and how well the sounds fit a card under each lag.

Every likelihood is a ratio to the account in which all sounds are strays. Arrays have a column for each lag. Those with
rows have one for each sound, in order of time. See docs/lag.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.model import ANIMALS, CALL_DELAY, SILENT, Rates
from cocotaki.referee.fusion.sounds import BREATH, SHORTEST_CALL, animal_calls, fit, named, said_with
from cocotaki.referee.observations import Deaf, Heard, Laid

# Seconds by which each may be late. Every ruling may have to wait for late sound, so less of that is allowed for.
LATEST_SOUND, LATEST_PICTURE = 4.0, 10.0
# The last one stands for all that are too long to follow. Under it, calls have nothing to do with the cards shown.
LAGS = np.append(np.linspace(-LATEST_SOUND, LATEST_PICTURE, 141), 10 * LATEST_PICTURE)
TOO_LONG = LAGS > LATEST_PICTURE
SLAPS_KEPT = 2 * LATEST_PICTURE  # seconds


@dataclass(frozen=True, slots=True)
class Devices:
    """Probabilities are for each card, and times are in seconds."""

    jumps: float  # the lag becomes another
    ends: float  # a lag goes away
    drift: float  # the spread of its creeping
    picture_is_late: float  # after a jump


# Sound is dated by counting its samples, so it hardly falls behind without leaving a hole, which protects by itself.
STEADY = Devices(jumps=0.002, ends=0.025, drift=0.04, picture_is_late=0.97)
# Devices that have shown a lag once may do anything.
UNSTEADY = Devices(jumps=0.03, ends=0.025, drift=0.05, picture_is_late=0.7)


@dataclass(frozen=True, slots=True)
class LagModel:
    """Probabilities are for each card, and times are in seconds."""

    lags_at_first: float = 0.05
    picture_is_late: float = 0.8  # of those lags
    long: float = 4.0  # a lag of more than this is rarer
    rarer: float = 0.2
    too_long_at_first: float = 0.003
    becomes_too_long: float = 0.0001
    usual: float = 0.15  # the spread of the lag between devices that are in step
    slap_heard: float = 0.3
    slap_spread: float = 0.12  # about the landing, as the eyes date it
    stray_slap: float = 0.2  # a second, at the least
    stray_call: float = 0.002  # any one call whose card is never seen, a second
    coming_call: float = 0.1  # any one call whose card the picture has yet to show, a second
    unrelated_call: float = 0.02  # the same, beside a card that it has nothing to do with
    # A lag below the first is left alone, since the windows for calls absorb it. The second is worth a change.
    harmless: float = 0.6
    worth_following: float = 0.25

    @property
    def tolerance(self) -> float:
        """A lag that is wrong by more than this can pin a call on the wrong card."""
        return self.harmless + self.worth_following

    def at_first(self) -> np.ndarray:
        lags = self.lags_at_first * self._apart(self.picture_is_late) + self.too_long_at_first * TOO_LONG
        return lags + (1 - lags.sum()) * self._in_step()

    def change(self, devices: Devices) -> np.ndarray:
        """From each lag at one card (rows), the probability of each at the next."""
        creep = _normalised(bell(LAGS[None], LAGS[:, None], devices.drift))
        ends = devices.ends * (np.abs(LAGS) > self.harmless)[:, None]
        jumps = devices.jumps * self._apart(devices.picture_is_late) + self.becomes_too_long * TOO_LONG
        return (1 - ends - jumps.sum()) * creep + ends * self._in_step() + jumps

    def _in_step(self) -> np.ndarray:
        return _normalised(bell(LAGS, 0, self.usual))

    def _apart(self, picture_is_late: float) -> np.ndarray:
        apart = ((np.abs(LAGS) > self.harmless) & ~TOO_LONG) * np.where(self.long < LAGS, self.rarer, 1)
        return _normalised(np.where(LAGS > 0, picture_is_late, 1 - picture_is_late) * apart)


def bell(values: np.ndarray, mean: float | np.ndarray, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((values - mean) / spread) ** 2) / (spread * np.sqrt(2 * np.pi))


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(-1, keepdims=True)


RATES = Rates()
_DELAYS = np.linspace(-4, 4, 321)
_DENSITY = np.sum([share * bell(_DELAYS, part.mean, part.stdev) for share, part in CALL_DELAY], axis=0)
_BELOW = np.cumsum(_DENSITY) / _DENSITY.sum()


@dataclass(frozen=True, slots=True)
class Ways:
    """The ways in which a card may have come."""

    soundless: np.ndarray  # with none of the sounds
    own: np.ndarray  # with a sound that no earlier card has taken
    shared: np.ndarray  # with the sound of the card before it

    def __add__(self, other: "Ways") -> "Ways":
        return Ways(self.soundless + other.soundless, self.own + other.own, self.shared + other.shared)


_NO_WAY = Ways(np.zeros(1), np.zeros(1), np.zeros(1))


class Voice:
    """One sound, and how much likelier it is as each call than as a stray."""

    def __init__(self, heard: Heard, before: Sequence[Heard], model: LagModel) -> None:
        self.heard, self._before, self._model = heard, before, model
        self._ratios: dict[str, float] = {}
        self.calls = animal_calls(heard)
        self.as_any = max(map(self.as_call, self.calls), default=0.0)
        # Neither talk nor the joining in of an earlier call needs a card.
        joined = (each for each in before if heard.at < each.until + BREATH / 2)
        plain = [call for call in self.calls if named(heard, call) > 0.5][:1]
        self.needs_a_card = any(plain) and not any(named(each, plain[0]) > 0.5 for each in joined)

    def as_call(self, call: str) -> float:
        if call not in self._ratios:
            self._ratios[call] = max(fit(self.heard, call, self._before, RATES, others=self._model.stray_call))
        return self._ratios[call]


class Evidence:
    """All that has been heard lately. Sounds and slaps that begin before `heard_until` are complete."""

    def __init__(
        self,
        edition: Edition,
        model: LagModel,
        voices: Sequence[Voice],
        deaf: Sequence[Deaf],
        slaps: Sequence[float],
        heard_until: float,
    ) -> None:
        self._edition, self._model, self._voices, self._heard_until = edition, model, voices, heard_until
        sounds = [voice.heard for voice in voices]
        self._deaf, self._slaps = deaf, np.array(slaps)
        self._starts = _column([heard.at for heard in sounds])
        # A long sound may hold a call anywhere.
        self._latest_starts = np.maximum(self._starts, _column([heard.until - SHORTEST_CALL for heard in sounds]))
        self._as_any = _column([voice.as_any for voice in voices])

    def with_card(self, card: Laid) -> tuple[Ways, Ways]:
        """The ways that look lawful, and those that look like a mistake."""
        landed = card.at - LAGS
        by_slaps = self._by_slaps(landed) * ~TOO_LONG
        timely = by_slaps * _density(np.clip(0, self._starts - landed, self._latest_starts - landed))
        timely /= np.maximum(1, self._latest_starts - self._starts)
        lawful, faulty = _NO_WAY, _NO_WAY
        hidden, nothing = self._hidden(landed), np.zeros_like(timely)
        for face, odds in card.faces.items():
            shown = Card.parse(face)
            said = partial(said_with, self._edition, shown, rates=RATES)
            owed, mute = self._edition.call_for(shown), np.full(len(LAGS), odds * said(None))
            slips = [
                sum(said(call) * each.as_call(call) for call in each.calls if call != owed) for each in self._voices
            ]
            faulty += Ways(mute * bool(owed), odds * _column(slips), nothing)
            if owed:
                own = _column([said(owed) * each.as_call(owed) for each in self._voices])
                shared = _column([RATES.shared_call * named(each.heard, owed) for each in self._voices])
                lawful += Ways(odds * said(owed) * hidden, odds * own, odds * shared)
            else:
                lawful += Ways(mute, nothing, nothing)
        unread = max(0.0, 1 - sum(card.faces.values()))
        lawful += Ways(unread * (SILENT + (1 - SILENT) * hidden), unread * self._as_any / ANIMALS, nothing)
        lawful, faulty = (
            Ways(card.sure * by_slaps * ways.soundless + no_card, timely * ways.own, timely * ways.shared)
            for ways, no_card in ((lawful, 1 - card.sure), (faulty, 0))
        )
        return lawful + self._unrelated(card), faulty

    def still_to_show(self, seen_until: float) -> np.ndarray:
        """For a sound that no card has taken: its card may be one that the picture has not come to."""
        unseen = _below(self._starts + LAGS - seen_until) * ~TOO_LONG
        return 1 + unseen * self._model.coming_call * self._as_any

    def _unrelated(self, card: Laid) -> Ways:
        """Under a lag that is too long to follow, any call may fall beside any card. Silence is no sign of one."""
        beside = (card.at - LATEST_PICTURE < self._starts) & (self._starts < card.at + LATEST_SOUND / 2)
        own = TOO_LONG * beside * self._model.unrelated_call * self._as_any
        return Ways(TOO_LONG * RATES.no_call, own, np.zeros_like(own))

    def _hidden(self, landed: np.ndarray) -> np.ndarray:
        """The probability that a card's call is still to come, or fell where nothing could be heard."""
        spans = (_below(deaf.until - landed) - _below(deaf.at - SHORTEST_CALL / 2 - landed) for deaf in self._deaf)
        return np.minimum(1, sum(spans, 1 - _below(self._heard_until - landed)))

    def _by_slaps(self, landed: np.ndarray) -> np.ndarray:
        model = self._model
        rate = max(model.stray_slap, len(self._slaps) / SLAPS_KEPT)
        found = bell(self._slaps[:, None] - landed, 0, model.slap_spread).sum(0) / rate
        return np.where(landed < self._heard_until, 1 - model.slap_heard + model.slap_heard * found, 1)


def _column(values: list[float]) -> np.ndarray:
    return np.array(values, float)[:, None]


def _density(delays: np.ndarray) -> np.ndarray:
    return np.interp(delays, _DELAYS, _DENSITY, left=0, right=0)


def _below(delays: np.ndarray) -> np.ndarray:
    return np.interp(delays, _DELAYS, _BELOW)
