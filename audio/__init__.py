"""Hearing and speaking: samples go in and utterances come out; sentences go in and sound comes out.

It may import `referee` and the weights in `models`. The listener and taught voices lie here, above the folders.
"""

import numpy as np
from numpy.typing import NDArray

# All sound here is mono, float32, full scale at 1, at this many samples a second.
RATE = 16_000

Samples = NDArray[np.float32]
