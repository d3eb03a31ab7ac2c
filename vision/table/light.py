"""Takes changes of light out of a picture, so that only changes on the table remain."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cocotaki.vision.cards.shapes import ADD
from cocotaki.vision.table.top_view import CARD, COARSE

# Light is judged in cells, this many to a card's height, and over a window that no arm or card can fill. A smaller
# window follows a sharper shadow, and wipes out a sleeve.
CELLS, WINDOW = 6, 9
# The most that a shadow or a lamp is taken to change one place against the rest, and its colour. Wider limits take
# out a deeper shadow, and also a grey sleeve.
DARKEST, BRIGHTEST, TINT = 0.5, 1.6, 0.12
STEPS = 160  # for each unit of log brightness, since the median filter takes bytes
LOG = np.log(np.arange(256, dtype=np.float32) + 8)
FAINT = 0.015  # a smaller share of the light is not undone. Less costs time, and takes grain for a lamp's bands
# What undoes each coded brightness. The extremes are no light.
GAINS = np.pad(np.exp((128 - np.arange(1, 255, dtype=np.float32)) / STEPS), 1, constant_values=1)


@dataclass(frozen=True, slots=True)
class Relit:
    picture: np.ndarray
    gain: float  # by which the whole picture was brightened
    has_bands: bool  # of a flickering lamp


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The largest difference of the three colours, for each pixel."""
    return brightest(cv2.absdiff(first, second))


def beyond(picture: np.ndarray, reference: np.ndarray, pixels: int) -> np.ndarray:
    """The same, against whichever place of the reference fits best within so many pixels."""
    near = np.ones((2 * pixels + 1,) * 2, np.uint8)
    darker, lighter = (
        cv2.subtract(cv2.erode(reference, near), picture),
        cv2.subtract(picture, cv2.dilate(reference, near)),
    )
    return brightest(cv2.max(darker, lighter))


def unmatched(now: np.ndarray, then: np.ndarray, window: tuple[slice, slice], slide: int) -> np.ndarray:
    """Block matching: how unlike each small block of the window is to the likest one that could have slid there."""
    padded = cv2.copyMakeBorder(then, *[slide] * 4, cv2.BORDER_REPLICATE)
    moves = [(down, across) for down in range(2 * slide + 1) for across in range(2 * slide + 1)]
    return np.min([cv2.blur(difference(now[window], padded[y:, x:][window]), (3, 3)) for y, x in moves], axis=0)


def brightest(picture: np.ndarray) -> np.ndarray:
    blue, green, red = cv2.split(picture)
    return cv2.max(cv2.max(blue, green), red)


def middle(values: np.ndarray) -> float:
    """The median, at a fifth of numpy's cost on small arrays."""
    return float(np.sort(values, axis=None)[values.size // 2])


def relit(picture: np.ndarray, reference: np.ndarray, busy: np.ndarray | None) -> Relit:
    """The view in the reference's light: without the lamp, its bands, the exposure and the shadows of people.

    `busy` marks where something other than the reference is expected. Without it, no bands are looked for.
    """
    size = picture.shape[1::-1]
    bands = None if busy is None else _either_bands(picture, reference, busy)
    grid = [max(2, round(side * CELLS / CARD)) for side in size]
    now, then = (cv2.resize(cv2.blur(each, (3, 3)), grid).astype(np.float32) + 2 for each in (picture, reference))
    if bands is not None:
        _brighten(now, bands)
    overall = _overall_gain(now, then)
    now = cv2.transform(now, np.diag(overall))
    bright_now, bright_then = cv2.transform(now, ADD), cv2.transform(then, ADD)
    ratio = bright_now / bright_then
    tint = cv2.transform(cv2.absdiff(now, then * cv2.merge([ratio] * 3)), ADD) / bright_now
    coded = cv2.convertScaleAbs(np.log(ratio), alpha=STEPS, beta=128)
    # Cells that light cannot explain vote alternately for both extremes, which leaves the median alone.
    objects = (tint > TINT) | (ratio < DARKEST) | (ratio > BRIGHTEST)
    median = cv2.medianBlur(np.where(objects, _chequer(*coded.shape), coded), WINDOW)
    gains = cv2.transform(cv2.blur(cv2.LUT(median, GAINS), (3, 3)), overall[:, None])
    if bands is not None or cv2.norm(gains - 1, cv2.NORM_INF) > FAINT:
        gains = cv2.resize(gains, size)
        if bands is not None:
            _brighten(gains, bands)
        picture = cv2.multiply(picture, gains, dtype=cv2.CV_8U)
    return Relit(picture, float(overall.sum() / len(overall)), bands is not None)


@cache
def _chequer(rows: int, columns: int) -> np.ndarray:
    return (np.indices((rows, columns)).sum(0) % 2 * 255).astype(np.uint8)


def _brighten(pixels: np.ndarray, bands: np.ndarray) -> None:
    """In place, by a log gain for each row or for each column."""
    height, width, colours = pixels.shape
    rows, gains = pixels.reshape(height, -1), np.exp(bands)
    rows *= cv2.resize(gains, (1, height)) if len(bands) > 1 else cv2.resize(gains, (width, 1)).repeat(colours)


def _either_bands(picture: np.ndarray, reference: np.ndarray, busy: np.ndarray) -> np.ndarray | None:
    """A rolling shutter under an LED lamp gives each row its own log gain; each column, if the camera is turned."""
    now, then = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (picture, reference))
    if (rows := _bands(now, then, busy)) is not None:
        return rows[:, None]
    return None if (columns := _bands(now.T, then.T, busy.T)) is None else columns[None]


def _bands(now: np.ndarray, then: np.ndarray, busy: np.ndarray) -> np.ndarray | None:
    """Each row's log gain, by its median. An arm along the rows is no band: it shows in one half of the picture."""
    few = np.s_[:, : now.shape[1] // (2 * COARSE) * 2 * COARSE : COARSE]
    ratios = LOG.take(then[few]) - LOG.take(now[few])
    ratios[busy[few]] = np.inf
    halves, lights = np.sort(ratios.reshape(len(now), 2, -1)), []
    for half, free in zip(halves.swapaxes(0, 1), np.count_nonzero(halves < np.inf, axis=2).T, strict=True):
        if len(rows := np.flatnonzero(free > half.shape[1] / 4)) == 0:
            return None
        lights.append(np.interp(np.arange(len(half)), rows, half[rows, free[rows] // 2]))
    # The cells see to whatever is wider than the bands.
    light = np.array(lights, np.float32)
    left, right = cv2.blur(light, (3, 1)) - cv2.blur(light, (3 * CARD + 1, 1))
    bands = (left + right) / 2
    return bands if bands.std() > max(FAINT, (left - right).std()) else None


def _overall_gain(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """For each colour. Black and burnt-out places say nothing about it."""
    now, then = now[::2, ::2], then[::2, ::2]
    usable = (np.minimum(now, then) > 14) & (np.maximum(now, then) < 252)
    ratio = then / now
    ratios = [each[use] for each, use in zip(ratio.T, usable.T, strict=True)]
    common = middle(ratio[usable]) if usable.mean() > 0.15 else 1
    return np.array([middle(each) if each.size > 0.05 * ratio.size else common for each in ratios], np.float32)
