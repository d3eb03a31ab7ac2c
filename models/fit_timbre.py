"""Fit `hearing-timbre.npz` to the encoder that is in this folder. It needs no labels and no torch.

python -m cocotaki.models.fit_timbre IMITATIONS.npz
"""

import sys
from pathlib import Path

import numpy as np

from cocotaki.audio.hearing.encoder import encode
from cocotaki.audio.hearing.spotter import WHITENING
from cocotaki.datasets.speech.crowds import Crowd
from cocotaki.datasets.speech.recordings import load_utterances

SOUNDS, AXES = 1600, 512


def fit_timbre(imitations: Path) -> None:
    """The principal axes of the sounding frames, each scaled to about the same spread."""
    rng, utterances = np.random.default_rng(0), load_utterances(imitations)
    crowd = Crowd(utterances, rng)
    pairs = (crowd.around(utterances[index]) for index in rng.permutation(len(utterances))[:SOUNDS])
    layers = np.concatenate([encode(pair.crowded).layers[pair.is_foreground] for pair in pairs])
    variances, axes = np.linalg.eigh(np.corrcoef(layers.T))
    scaled = axes / layers.std(axis=0)[:, None] / np.sqrt(variances + 0.5)
    np.savez(WHITENING, centre=layers.mean(axis=0), axes=scaled[:, -AXES:].astype(np.float16))


if __name__ == "__main__":
    fit_timbre(Path(sys.argv[1]))
