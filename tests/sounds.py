"""Fixtures that make sound, for the tests of any folder."""

import av
import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import hiss
from cocotaki.datasets.speech.bank import clip_bank

CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".ogg": "libopus", ".mp3": "libmp3lame", ".m4a": "aac"}


@pytest.fixture(scope="session")
def bank():
    return clip_bank()


@pytest.fixture(scope="session")
def room():
    """`room(5, (1.0, moo))` is five seconds of a quiet room with a moo after the first."""

    def mix(seconds, *sounds, noise=0.002):
        stream = noise * hiss(round(seconds * RATE), np.random.default_rng(0))
        for at, samples in sounds:
            stream[round(at * RATE) :][: len(samples)] += samples
        return stream

    return mix


@pytest.fixture(scope="session")
def write_clip():
    def write(path, samples, rate=RATE, layout="mono", codec=None):
        channels = np.tile(resample(samples, RATE, rate), (av.AudioLayout(layout).nb_channels, 1))
        frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout=layout)
        frame.sample_rate = rate
        with av.open(path, "w") as container:
            stream = container.add_stream(codec or CODECS[path.suffix.lower()], rate=rate, layout=layout)
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return path

    return write
