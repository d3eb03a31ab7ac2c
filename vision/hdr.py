"""Gives a phone's HDR film ordinary colours. Left as it is, it is pale, and its hues are not those that were taught.

The curves are those of ITU-R BT.2100. PyAV's wheels have no filter for this on every computer that is supported.
"""

from collections.abc import Callable

import cv2
import numpy as np

# From BT.2020's primaries to BT.709's, as blue, green and red.
_PRIMARIES = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]], np.float32)
_GAMMA = 2.4
# Of the light of white paper. Above it, light is squeezed instead of clipped; lower, and white cards turn grey.
_KNEE, _BRIGHTEST = 0.75, 2.0
_STEPS = 4095


def _hlg(signal: np.ndarray) -> np.ndarray:
    scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991) / 0.17883) + 0.28467) / 12)
    return scene**1.2


def _pq(signal: np.ndarray) -> np.ndarray:
    root = signal ** (1 / 78.84375)
    return ((root - 0.83594).clip(0) / (18.85156 - 18.6875 * root)) ** (1 / 0.1593)


def _to_light(curve: Callable[[np.ndarray], np.ndarray], white: float) -> np.ndarray:
    """For each level. `white` is the signal that BT.2408 gives to white paper."""
    return (curve(np.linspace(0, 1, 256)) / curve(np.array(white))).astype(np.float32)


def _to_levels() -> np.ndarray:
    light = np.linspace(0, _BRIGHTEST, _STEPS + 1)
    squeezed = np.where(light < _KNEE, light, _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE)))
    return (255 * squeezed ** (1 / _GAMMA)).round().astype(np.uint8)


# By the number that a video gives its transfer curve.
_LIGHT = {16: _to_light(_pq, 0.58), 18: _to_light(_hlg, 0.75)}
_LEVELS = _to_levels()


def is_hdr(transfer: int) -> bool:
    return transfer in _LIGHT


def ordinary(pixels: np.ndarray, transfer: int) -> np.ndarray:
    """Any picture that is not HDR is left as it is."""
    if not is_hdr(transfer):
        return pixels
    steps = cv2.transform(cv2.LUT(pixels, _LIGHT[transfer]), _PRIMARIES * _STEPS / _BRIGHTEST)
    return _LEVELS[steps.clip(0, _STEPS).astype(np.uint16)]
