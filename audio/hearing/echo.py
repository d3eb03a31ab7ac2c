"""Takes the referee's own voice out of what the microphone heard, so that a child who plays on can be heard.

The room is a short filter in each frequency band, fitted to one announcement by reweighted least squares.
"""

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import Samples

_SIZE, _HOP = 1024, 256
_WINDOW = np.hanning(_SIZE + 1)[:-1].astype(np.float32)
_EARLY_TAPS, _LATE_TAPS = 2, 20  # about 0.3 s of echo
_PASSES = 3
_FADING = 0.8  # of an echo's power, from one hop to the next
# With more than this share of the echo's power left, the referee's own "moo" could be taken for a child's.
_MOST_LEFT = 0.03
_MARGIN = 4.0


def without_echo(heard: Samples, played: Samples) -> Samples | None:
    """`played` lies where its direct sound does in `heard`. None if too much of it would be left.

    That is so when the loudspeaker distorts, its clock drifts, or children talk over most of the announcement.
    """
    mixed = _spectra(heard)
    echo = _echo_in(mixed, _spectra(played))
    rest, ringing = mixed - echo, _ringing(np.abs(echo) ** 2)
    powers, echo_powers = np.abs(rest) ** 2, ringing.sum(axis=0)
    speaking = echo_powers > echo_powers.max() / 10
    left = np.percentile(powers.sum(axis=0)[speaking] / echo_powers[speaking], 30) if speaking.any() else 1
    if left > _MOST_LEFT:
        return None
    # The encoder ignores loudness, so even a faint rest would be understood. Only what stands above it may stay.
    leak = _MARGIN * left * (ringing + 0.3 * echo_powers / len(ringing))
    return _sound(rest * np.clip(1 - leak / (powers + 1e-12), 0, 1))[: len(heard)]


def _echo_in(mixed: NDArray, played: NDArray) -> NDArray:
    taps = _EARLY_TAPS + 1 + _LATE_TAPS
    past = np.lib.stride_tricks.sliding_window_view(np.pad(played, ((0, 0), (_LATE_TAPS, _EARLY_TAPS))), taps, axis=1)
    past, echo = np.ascontiguousarray(past), np.zeros_like(mixed)
    for _ in range(_PASSES):
        # Where much is unexplained a child is speaking, and that must not shape the filter.
        powers = np.abs(mixed - echo) ** 2
        weights = 1 / (powers + powers.mean(axis=0) + 0.01 * powers.mean(axis=1, keepdims=True) + 1e-12)
        weighted = (past.conj() * weights[..., None]).transpose(0, 2, 1)
        gram = weighted @ past
        ridge = 1e-4 * np.trace(gram, axis1=1, axis2=2).real / taps + 1e-9
        gram += ridge[:, None, None] * np.eye(taps, dtype=np.float32)
        echo = (past @ np.linalg.solve(gram, weighted @ mixed[..., None]))[..., 0]
    return echo


def _ringing(powers: NDArray) -> NDArray:
    for hop in range(1, powers.shape[1]):
        powers[:, hop] = np.maximum(powers[:, hop], _FADING * powers[:, hop - 1])
    return powers


def _spectra(samples: Samples) -> NDArray:
    """Shaped (band, hop)."""
    return np.fft.rfft(np.lib.stride_tricks.sliding_window_view(np.pad(samples, _SIZE), _SIZE)[::_HOP] * _WINDOW).T


def _sound(spectra: NDArray) -> Samples:
    sound = np.zeros(spectra.shape[1] * _HOP + _SIZE, np.float32)
    for hop, piece in enumerate(np.fft.irfft(spectra.T) * _WINDOW):
        sound[hop * _HOP : hop * _HOP + _SIZE] += piece
    return sound[_SIZE:] * np.float32(_HOP / np.sum(_WINDOW**2))
