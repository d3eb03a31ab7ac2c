"""How alike two sounds are in colour, once all that voices have in common is taken out.

The head and the matcher learnt from synthesised calls what to listen for. This knows no call, so it keeps what is
peculiar to a real one.
"""

from functools import cache

import numpy as np

from cocotaki import models
from cocotaki.audio.hearing.encoder import Matrix, unit

WHITENING = models.FOLDER / "hearing-timbre.npz"


def timbre_of(layers: Matrix) -> Matrix:
    """Unit vectors, from Whisper's layers averaged over a sound."""
    centre, axes = _whitening()
    return unit((layers - centre) @ axes)


@cache
def _whitening() -> tuple[Matrix, Matrix]:
    with np.load(WHITENING) as stored:
        return stored["centre"], stored["axes"].astype(np.float32)
