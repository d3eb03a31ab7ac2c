"""What is assumed of the lag between picture and sound: how it begins, creeps, jumps and ends. See docs/lag.md."""

from dataclasses import dataclass

import numpy as np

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
