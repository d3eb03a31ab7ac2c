"""Takes changes of light out of a picture, so that only changes on the table remain."""

import cv2
import numpy as np

# Light is judged in cells, this many to a card's height, and over a window that no arm or card can fill.
CELLS, WINDOW = 6, 9
# The most that a shadow or a lamp is taken to change one place against the rest, and its colour.
DARKEST, BRIGHTEST, TINT = 0.5, 1.6, 0.12
STEPS = 160  # for each unit of log brightness, since the median filter takes bytes
ADD = np.ones((1, 3), np.float32)  # sums the three colours


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The largest difference of the three colours, for each pixel."""
    return brightest(cv2.absdiff(first, second))


def brightest(picture: np.ndarray) -> np.ndarray:
    blue, green, red = cv2.split(picture)
    return cv2.max(cv2.max(blue, green), red)


def middle(values: np.ndarray) -> float:
    """The median, at a fifth of numpy's cost on small arrays."""
    return float(np.sort(values, axis=None)[values.size // 2])


def relit(picture: np.ndarray, reference: np.ndarray, card_height: float) -> np.ndarray:
    """The picture in the reference's light: without the lamp, the exposure and the shadows of people leaning in."""
    size = picture.shape[1::-1]
    grid = [max(2, round(side * CELLS / card_height)) for side in size]
    now, then = (cv2.resize(cv2.blur(each, (5, 5)), grid).astype(np.float32) + 2 for each in (picture, reference))
    overall = _overall_gain(now, then)
    now *= overall
    bright_now, bright_then = cv2.transform(now, ADD), cv2.transform(then, ADD)
    ratio = bright_now / bright_then
    tint = cv2.transform(cv2.absdiff(now / bright_now[..., None], then / bright_then[..., None]), ADD)
    coded = np.clip(128 + STEPS * np.log(ratio), 0, 255).round().astype(np.uint8)
    # Cells that light cannot explain vote alternately for both extremes, which leaves the median alone.
    objects = (tint > TINT) | (ratio < DARKEST) | (ratio > BRIGHTEST)
    coded[objects] = np.indices(coded.shape).sum(0)[objects] % 2 * 255
    median = cv2.medianBlur(coded, WINDOW).astype(np.float32)
    median[(median == 0) | (median == 255)] = 128
    if np.abs(median - 128).max() <= 2 and np.abs(overall - 1).max() < 0.01:
        return picture
    gain = cv2.blur(np.exp((128 - median) / STEPS), (3, 3))[..., None] * overall
    return cv2.multiply(picture, cv2.resize(gain, size), dtype=cv2.CV_8U)


def _overall_gain(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """For each colour. Black and burnt-out places say nothing about it."""
    now, then = now[::2, ::2], then[::2, ::2]
    telling = (np.minimum(now, then) > 14) & (np.maximum(now, then) < 252)
    ratio = then / now
    ratios = [ratio[..., colour][telling[..., colour]] for colour in range(3)]
    common = middle(ratio[telling]) if telling.any() else 1
    return np.array([middle(each) if each.size > 0.05 * ratio.size else common for each in ratios], np.float32)
