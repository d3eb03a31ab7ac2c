"""Hearing and speaking: samples in, utterances out; sentences in, sound out."""

import numpy as np
from numpy.typing import NDArray

# All sound here is mono, float32, full scale at 1, at this many samples a second.
RATE = 16_000

Samples = NDArray[np.float32]
