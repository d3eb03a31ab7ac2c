"""What is assumed of the lag between picture and sound, and how well the sounds fit a card under each lag.

Every likelihood is a ratio to the account in which all sounds are strays. Arrays have a column for each lag. Those with
rows have one for each sound, in order of time. See docs/lag.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cocotaki.referee.cards import NOISE, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.model import ANIMALS, CALL_DELAY, OWN_SOUND, SILENT, Rates
from cocotaki.referee.fusion.sounds import BREATH, SHORTEST_CALL, TRAINED_ON, animal_calls, named
from cocotaki.referee.observations import Deaf, Heard, Laid

LONGEST = 4.0  # seconds, either way
# The last one stands for all that are too long to follow. Under it, calls have nothing to do with the cards shown.
LAGS = np.append(np.linspace(-LONGEST, LONGEST, 161), 10 * LONGEST)
TOO_LONG = LAGS > LONGEST


@dataclass(frozen=True, slots=True)
class Devices:
    """Probabilities are for each card, and times are in seconds."""

    jumps: float  # the lag becomes another
    ends: float  # a lag goes away
    drift: float  # the spread of its creeping
    picture_is_late: float  # after a jump


# Sound is dated by counting its samples, so it hardly falls behind without leaving a hole, which protects by itself.
STEADY = Devices(jumps=0.002, ends=0.025, drift=0.03, picture_is_late=0.97)
# Devices that have shown a lag once may do anything.
UNSTEADY = Devices(jumps=0.03, ends=0.025, drift=0.05, picture_is_late=0.7)


@dataclass(frozen=True, slots=True)
class LagModel:
    """Probabilities are for each card, and times are in seconds."""

    lags_at_first: float = 0.05
    picture_is_late: float = 0.8  # of those lags
    too_long_at_first: float = 0.003
    becomes_too_long: float = 0.0001
    usual: float = 0.15  # the spread of the lag between devices that are in step
    slap_heard: float = 0.3
    slap_spread: float = 0.12  # about the landing, as the eyes date it
    stray_slap: float = 0.2  # a second, at the least
    stray_call: float = 0.002  # any one call whose card is never seen, a second
    stray_voice: float = 0.3  # a second
    coming_call: float = 0.1  # any one call whose card the picture has yet to show, a second
    unrelated_call: float = 0.02  # the same, beside a card that it has nothing to do with
    unheard: float = 0.01
    unrecognised: float = 0.03  # the right call is taken for another sound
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
        apart = (np.abs(LAGS) > self.harmless) & ~TOO_LONG
        return _normalised(np.where(LAGS > 0, picture_is_late, 1 - picture_is_late) * apart)


def bell(values: np.ndarray, mean: float | np.ndarray, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((values - mean) / spread) ** 2) / (spread * np.sqrt(2 * np.pi))


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(-1, keepdims=True)


RATES = Rates()
RIGHT_CALL = 1 - RATES.no_call - RATES.wrong_call
_DELAYS = np.linspace(-LONGEST, LONGEST, 321)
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


class Evidence:
    """All that has been heard lately. Sounds and slaps that begin before `heard_until` are complete."""

    def __init__(
        self,
        edition: Edition,
        model: LagModel,
        sounds: Sequence[Heard],
        deaf: Sequence[Deaf],
        slaps: Sequence[float],
        heard_until: float,
    ) -> None:
        self._edition, self._model, self._sounds, self._heard_until = edition, model, sounds, heard_until
        self._deaf, self._slaps = deaf, np.array(slaps)
        self._starts = _column([heard.at for heard in sounds])
        # A long sound may hold a call anywhere.
        self._latest_starts = np.maximum(self._starts, _column([heard.until - SHORTEST_CALL for heard in sounds]))
        self._voices = _column([1 - heard.calls.get(NOISE, 0) for heard in sounds]) / model.stray_voice
        self._any_call = self._likeliest_but(None)
        self._as_stray = _column([self._stray(heard) for heard in sounds])

    def with_card(self, card: Laid) -> tuple[Ways, Ways]:
        """The ways that look lawful, and those that look like a mistake."""
        model, landed = self._model, card.at - LAGS
        by_slaps = self._by_slaps(landed) * ~TOO_LONG
        timely = by_slaps * _density(np.clip(0, self._starts - landed, self._latest_starts - landed))
        timely /= np.maximum(1, self._latest_starts - self._starts)
        owed, right, slips = self._fit(card)
        excused = owed * RIGHT_CALL * self._hidden(landed) + (1 - owed) * (1 - RATES.call_on_silent)
        lawful = Ways(
            soundless=card.sure * by_slaps * excused + 1 - card.sure,
            own=timely * RIGHT_CALL * right / self._as_stray,
            shared=timely * RATES.shared_call * right,
        )
        faulty = Ways(
            soundless=card.sure * by_slaps * owed * (RATES.no_call + model.unheard),
            own=timely * (slips / self._as_stray + owed * model.unrecognised * self._voices),
            shared=np.zeros_like(timely),
        )
        return lawful + self._unrelated(card), faulty

    def still_to_show(self, seen_until: float) -> np.ndarray:
        """For a sound that no card has taken: its card may be one that the picture has not come to."""
        unseen = _below(self._starts + LAGS - seen_until) * ~TOO_LONG
        return 1 + unseen * self._model.coming_call * self._any_call / self._as_stray

    def _unrelated(self, card: Laid) -> Ways:
        """Under a lag that is too long to follow, any call may fall beside any card. Silence is no sign of one."""
        beside = (card.at - 2 * LONGEST < self._starts) & (self._starts < card.at + LONGEST / 2)
        own = TOO_LONG * beside * self._model.unrelated_call * self._any_call / self._as_stray
        return Ways(TOO_LONG * RATES.no_call, own, np.zeros_like(own))

    def _fit(self, card: Laid) -> tuple[float, np.ndarray, np.ndarray]:
        """The probability that it owes a call; and for each sound, that it is that call, or is made by mistake."""
        unread = max(0.0, 1 - sum(card.faces.values()))
        owed, right = unread * (1 - SILENT), unread * self._any_call / ANIMALS
        slips = np.zeros_like(right)
        for face, odds in card.faces.items():
            each = Card.parse(face)
            if call := self._edition.call_for(each):
                owed += odds
                right += odds * self._named(call)
                slips += odds * RATES.wrong_call * self._likeliest_but(call) / ANIMALS
            else:
                other = (1 - OWN_SOUND) * self._likeliest_but(each.animal) / ANIMALS
                slips += odds * RATES.call_on_silent * (OWN_SOUND * self._named(each.animal) + other)
        return owed, right, slips

    def _named(self, call: str) -> np.ndarray:
        return _column([named(heard, call) for heard in self._sounds])

    def _likeliest_but(self, call: str | None) -> np.ndarray:
        return _column([_likeliest_but(heard, call) for heard in self._sounds])

    def _stray(self, heard: Heard) -> float:
        """How often a second such a sound comes without a card."""
        odds = _likeliest_but(heard, None)
        return odds * (RATES.echo if is_echo(heard, self._sounds) else self._model.stray_call) + (1 - odds) * TRAINED_ON

    def _hidden(self, landed: np.ndarray) -> np.ndarray:
        """The probability that a card's call is still to come, or fell where nothing could be heard."""
        spans = (_below(deaf.until - landed) - _below(deaf.at - SHORTEST_CALL / 2 - landed) for deaf in self._deaf)
        return np.minimum(1, sum(spans, 1 - _below(self._heard_until - landed)))

    def _by_slaps(self, landed: np.ndarray) -> np.ndarray:
        model = self._model
        rate = max(model.stray_slap, len(self._slaps) / (4 * LONGEST))
        found = bell(self._slaps[:, None] - landed, 0, model.slap_spread).sum(0) / rate
        return np.where(landed < self._heard_until, 1 - model.slap_heard + model.slap_heard * found, 1)


def is_call(heard: Heard) -> bool:
    return _likeliest_but(heard, None) > 0.5


def is_echo(heard: Heard, sounds: Sequence[Heard]) -> bool:
    """Whether somebody joins in a call, or says it again."""
    before = (each for each in sounds if each.at < heard.at < each.until + BREATH / 2)
    return any(named(each, call) > 0.5 for each in before for call in animal_calls(heard)[:1])


def _likeliest_but(heard: Heard, call: str | None) -> float:
    return next((named(heard, each) for each in animal_calls(heard) if each != call), 0.0)


def _column(values: list[float]) -> np.ndarray:
    return np.array(values, float)[:, None]


def _density(delays: np.ndarray) -> np.ndarray:
    return np.interp(delays, _DELAYS, _DENSITY, left=0, right=0)


def _below(delays: np.ndarray) -> np.ndarray:
    return np.interp(delays, _DELAYS, _BELOW)
