"""Echo and noise, added so that a take taught in quiet is still known across a busy room."""

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples

POWER_FRAME = RATE // 100


def frame_powers(samples: Samples, frame: int = POWER_FRAME) -> NDArray[np.float32]:
    return np.square(np.pad(samples, (0, -len(samples) % frame))).reshape(-1, frame).mean(axis=1)


def loudness(samples: Samples) -> float:
    """The RMS of the parts that sound, so that pauses do not count."""
    powers = frame_powers(samples)
    return float(np.sqrt(powers[powers >= powers.max() / 100].mean())) + 1e-9


def filtered(samples: NDArray, hertz: list[float], gains_db: NDArray | list[float]) -> Samples:
    size = 1 << (len(samples) + 256).bit_length()
    gains = 10 ** (np.interp(np.fft.rfftfreq(size, 1 / RATE), hertz, gains_db) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)].astype(np.float32)


def hiss(count: int, rng: np.random.Generator, slope_db: float = -3) -> Samples:
    """Noise of RMS 1 that falls by `slope_db` an octave: pink by default."""
    noise = filtered(rng.standard_normal(count), [62.5 * 2**octave for octave in range(8)], slope_db * np.arange(8))
    return noise / noise.std()


def echoed(samples: Samples, rng: np.random.Generator, seconds: float = 0.4, direct_db: float = 3) -> Samples:
    """With a tail that dies by 60 dB in `seconds` and holds `direct_db` less energy than the direct sound."""
    count = int(seconds * RATE)
    response = hiss(count, rng, -1) * 10 ** (-3 * np.arange(count) / count)
    response[:48] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(samples) + count).bit_length()
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)].astype(np.float32)


def clipped(samples: Samples, gain: float = 8) -> Samples:
    """A shout too close to the microphone."""
    return np.clip(samples * gain / (np.abs(samples).max() + 1e-9), -1, 1)


def whispered(samples: Samples, rng: np.random.Generator) -> Samples:
    """Breath shaped like the voice: each frame keeps its smoothed spectrum and loses its pitch."""
    size, hop = 512, 128
    window = np.hanning(size)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, size), size)[::hop]
    cepstra = np.fft.irfft(np.log(np.abs(np.fft.rfft(frames * window)) + 1e-6))
    cepstra[:, 24:-23] = 0
    shapes = np.exp(np.fft.rfft(cepstra).real)
    breaths = np.fft.irfft(shapes * np.fft.rfft(rng.standard_normal(frames.shape))) * window
    breath = np.zeros(len(samples) + 2 * size)
    for index, frame in enumerate(breaths):
        breath[index * hop : index * hop + size] += frame
    thin = filtered(breath[size:-size], [200, 900], [-18, 0])
    return thin * loudness(samples) / loudness(thin)


def in_rooms(samples: Samples) -> list[Samples]:
    """The same sound in a small quiet room, far from the microphone in a noisy one, shouted and whispered."""
    rng = np.random.default_rng(len(samples))
    heard = []
    for echo_seconds, direct_db, snr_db, slope_db in ((0.3, 6, 22, -4), (0.55, 1, 12, -2)):
        wet = echoed(np.pad(samples, RATE // 5), rng, echo_seconds, direct_db)
        heard.append(wet + hiss(len(wet), rng, slope_db) * loudness(wet) * 10 ** (-snr_db / 20))
    return [*heard, clipped(heard[0], 6), clipped(samples), whispered(samples, rng)]
