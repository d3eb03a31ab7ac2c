"""Several channels into one."""

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import Samples

_MEMORY_SECONDS = 5.0
# Channels that agree less than this either way are different microphones, whose signs do not matter.
_OPPOSED = 0.5
_UNUSED = 0.01  # of the loudest channel's level


class Downmix:
    """The mean of the channels in use. One that is wired in opposite phase is turned over, or it would cancel."""

    def __init__(self, rate: float, channels: int) -> None:
        self._memory = _MEMORY_SECONDS * rate
        self._covariance = np.zeros((channels, channels))
        self._signs = np.ones(channels, np.float32)
        self._in_use = channels

    def mono(self, block: NDArray) -> Samples:
        """`block` has a column for each channel. A sample that is no number counts as silence."""
        block = np.nan_to_num(block, posinf=0, neginf=0)
        if len(self._signs) > 1 and len(block):
            self._follow(block - block.mean(axis=0, dtype=np.float64))
        return block @ self._signs / np.float32(self._in_use)

    def _follow(self, block: NDArray) -> None:
        self._covariance = self._covariance * np.exp(-len(block) / self._memory) + block.T @ block
        spreads = np.sqrt(self._covariance.diagonal())
        loudest = spreads.argmax()
        agreement = self._covariance[loudest] / (spreads * spreads[loudest] + 1e-30)
        opposed = agreement * self._signs * self._signs[loudest] < -_OPPOSED
        self._signs[opposed] *= -1
        self._in_use = int(np.sum(spreads >= _UNUSED * spreads[loudest]))
