"""How the loudspeaker sounds at the microphone: a short filter in each frequency band, learnt while the referee speaks.

A stretch is cleaned with what earlier ones have taught. So the filter cannot have learnt the call that is in it, and
what is left over shows honestly how well the room is known.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import Samples

SIZE, HOP = 1024, 256
EARLY_TAPS, LATE_TAPS = 2, 20  # about 0.3 s of echo
_TAPS = EARLY_TAPS + 1 + LATE_TAPS
_WINDOW = np.hanning(SIZE + 1)[:-1].astype(np.float32)
_TURNS = np.arange(SIZE // 2 + 1)[:, None] * 2 * np.pi / SIZE  # of each band's phase, in one sample
_GROUPS = np.array([0, 24, 48, 90, 150, 250, 380])  # of bands that leak alike
_KEPT = 0.97  # of what was learnt, from one stretch to the next
_FADING = 0.8  # of an echo's power, from one hop to the next
_SPREAD = 0.03  # of the power, which may turn up in any band
_DISTORTIONS = np.array([0, 0.01, 0.03, 0.1, 0.3, 1, 3])
_LEAKS_REMEMBERED = 300  # hops
_LOW, _USUAL = 0.3, 0.65  # quantiles
_FINE = 16  # steps to a sample
_FARTHEST_SHIFT = 64  # samples
_CLEAR_MATCH = 30.0


def spectra(samples: Samples) -> NDArray:
    """Shaped (band, hop)."""
    return np.fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, SIZE)[::HOP] * _WINDOW).T


def sound_of(spectra: NDArray) -> Samples:
    """Its first and last SIZE samples fade."""
    sound = np.zeros((spectra.shape[1] - 1) * HOP + SIZE, np.float32)
    for hop, piece in enumerate(np.fft.irfft(spectra.T) * _WINDOW):
        sound[hop * HOP : hop * HOP + SIZE] += piece
    return sound * np.float32(HOP / np.sum(_WINDOW**2))


def level_of(powers: NDArray) -> NDArray:
    """The RMS of a sound that has these powers in its bands."""
    return np.sqrt(powers.mean(axis=0) / np.sum(_WINDOW**2))


def delayed(spectra: NDArray, samples: NDArray | float) -> NDArray:
    """By far less than a hop."""
    return spectra * np.exp(-1j * (_TURNS * samples).astype(np.float32))


def shift_and_gain(echo: NDArray, mixed: NDArray) -> tuple[float, float] | None:
    """By how many samples `echo` comes later in `mixed`, and how many times louder. None if it is not there."""
    cross, power = (mixed * echo.conj()).sum(axis=1), (np.abs(echo) ** 2).sum(axis=1) + 1e-12
    # A band counts by how much of it is echo, so that a child who shouts does not.
    shares = np.abs(cross) ** 2 / (power * (np.abs(mixed) ** 2).sum(axis=1) + 1e-12)
    weights, reach = shares**2 / (1.02 - shares), _FARTHEST_SHIFT * _FINE
    phases = np.fft.irfft(weights * np.exp(1j * np.angle(cross)), SIZE * _FINE) * SIZE * _FINE / 2
    match = np.roll(phases, reach)[: 2 * reach]
    if match.max() < max(weights.sum() / 2, _CLEAR_MATCH):
        return None
    return (int(match.argmax()) - reach) / _FINE, float(np.average(np.abs(cross) / power, weights=weights))


def drift_in(heard: Samples, played: Samples) -> float | None:
    """How much later the echo comes with each sample, from the room as each half of a long stretch shows it."""
    power = np.cumsum(np.square(played))
    early, middle, late = np.searchsorted(power, power[-1] * np.array([0.25, 0.5, 0.75]))
    if late - early < _TAPS * HOP:
        return None
    size, is_early = 1 << len(heard).bit_length(), np.arange(len(played)) < middle
    first, second = (
        np.fft.rfft(heard * half, size) * np.fft.rfft(played * half, size).conj() for half in (is_early, ~is_early)
    )
    turned = np.exp(1j * np.angle(second * first.conj()))[: size // 4]
    reach = _FARTHEST_SHIFT * _FINE
    return (
        (int(np.roll(np.fft.irfft(turned, size * _FINE), reach)[: 2 * reach].argmax()) - reach) / _FINE / (late - early)
    )


class EchoPath:
    """`played` always has LATE_TAPS hops more than `mixed` before it, and EARLY_TAPS after it."""

    def __init__(self) -> None:
        self._gram = np.zeros((len(_TURNS), _TAPS, _TAPS), np.complex64)
        self._cross = np.zeros((len(_TURNS), _TAPS, 1), np.complex64)
        self._filter = np.zeros_like(self._cross)
        self._leaks: deque[NDArray] = deque(maxlen=_LEAKS_REMEMBERED)

    def echo_of(self, played: NDArray) -> NDArray:
        return (_past(played) @ self._filter)[..., 0]

    def amplify(self, gain: float) -> None:
        """Somebody has turned the volume, or the microphone its own gain."""
        self._cross *= gain
        self._filter *= gain

    def learn(self, played: NDArray, mixed: NDArray, passes: int) -> None:
        past, gram, cross = _past(played), _KEPT * self._gram, _KEPT * self._cross
        for _ in range(passes):
            # Where much is unexplained a child is speaking, and that must not shape the filter.
            powers = np.abs(mixed - (past @ self._filter)[..., 0]) ** 2
            weights = 1 / (powers + powers.mean(axis=0) + 0.01 * powers.mean(axis=1, keepdims=True) + 1e-12)
            weighted = (past.conj() * weights[..., None]).transpose(0, 2, 1)
            self._gram, self._cross = gram + weighted @ past, cross + weighted @ mixed[..., None]
            ridge = 1e-4 * np.trace(self._gram, axis1=1, axis2=2).real / _TAPS + 1e-9
            self._filter = np.linalg.solve(self._gram + ridge[:, None, None] * np.eye(_TAPS, dtype="f"), self._cross)

    def leak(self, echo: NDArray, overtones: NDArray, rest: NDArray, noise: NDArray) -> tuple[NDArray, float]:
        """The power that is left of `echo` in each cell of `rest`, and its share of the echo just now."""
        powers, echo_powers = np.abs(rest) ** 2, np.abs(echo) ** 2
        ringing, bent = _rung(echo_powers), _rung(np.abs(overtones) ** 2)
        plain, totals = ringing + _SPREAD * ringing.mean(axis=0), ringing.sum(axis=0)
        by_group = np.add.reduceat([powers, plain, bent, np.broadcast_to(noise, rest.shape)], _GROUPS, axis=1) + 1e-12
        self._leaks.extend(by_group.transpose(2, 0, 1)[totals >= totals.max() / 10])
        usual, distortion = self._usual_leak()
        # A child seldom covers the referee's own strongest harmonics, so those show at once if the room has changed.
        strongest = echo_powers > np.quantile(echo_powers, 0.98)
        shares = powers[strongest] / ringing[strongest] if strongest.any() else [0]
        now = float(np.quantile(shares, _LOW) / -np.log(1 - _LOW))  # their mean, if the high ones were no child's
        return usual * (plain + distortion * bent) + min(now, 1.0) * ringing, now

    def _usual_leak(self) -> tuple[NDArray, float]:
        """The share that has lately been left in each band, and how much of that came with the overtones."""
        left, plain, bent, noise = np.array(self._leaks).transpose(1, 0, 2)
        loud = plain + _DISTORTIONS[:, None, None] * bent
        shares = np.quantile(np.maximum(left - noise, 0) / loud, _USUAL, axis=1, keepdims=True)
        best = np.abs(np.log(left / (shares * loud + noise))).mean(axis=(1, 2)).argmin()
        return np.repeat(shares[best].T, np.diff([*_GROUPS, len(_TURNS)]), axis=0), float(_DISTORTIONS[best])


def _rung(powers: NDArray) -> NDArray:
    """With the tail that a room gives each sound."""
    powers = powers.copy()
    for hop in range(1, powers.shape[1]):
        powers[:, hop] = np.maximum(powers[:, hop], _FADING * powers[:, hop - 1])
    return powers


def _past(played: NDArray) -> NDArray:
    return np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(played, _TAPS, axis=1))
