"""Takes changes of light out of a picture, so that only changes on the table remain."""

from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.vision.table.top_view import CARD

# Light is judged in cells, this many to a card's height, and over a window that no arm or card can fill.
CELLS, WINDOW = 6, 9
# The most that a shadow or a lamp is taken to change one place against the rest, and its colour.
DARKEST, BRIGHTEST, TINT = 0.5, 1.6, 0.12
STEPS = 160  # for each unit of log brightness, since the median filter takes bytes
ADD = np.ones((1, 3), np.float32)  # sums the three colours
LOG = np.log(np.arange(256, dtype=np.float32) + 8)
# Bands that change the brightness by less than this share are left to the cells.
FAINT_BANDS = 0.015


@dataclass(frozen=True, slots=True)
class Relit:
    picture: np.ndarray
    gain: float  # by which the whole picture was brightened
    bands: float  # the share by which a flickering lamp's bands changed the brightness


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
    bands = np.zeros((1, 1), np.float32) if busy is None else _either_bands(picture, reference, busy)
    grid = [max(2, round(side * CELLS / CARD)) for side in size]
    now, then = (cv2.resize(cv2.blur(each, (3, 3)), grid).astype(np.float32) + 2 for each in (picture, reference))
    now *= cv2.resize(np.exp(bands), grid)[..., None]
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
    if bands.any() or np.abs(median - 128).max() > 2 or np.abs(overall - 1).max() > 0.01:
        gain = cv2.resize(cv2.blur(np.exp((128 - median) / STEPS), (3, 3)), size) * np.exp(bands)
        picture = cv2.multiply(picture, cv2.merge([gain * each for each in overall]), dtype=cv2.CV_8U)
    return Relit(picture, float(overall.mean()), float(bands.std()))


def _either_bands(picture: np.ndarray, reference: np.ndarray, busy: np.ndarray) -> np.ndarray:
    """A rolling shutter under an LED lamp gives each row its own log gain; each column, if the camera is turned."""
    now, then = (cv2.LUT(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY), LOG) for each in (picture, reference))
    ratios = then - now
    if (rows := _bands(ratios, busy)).std() >= FAINT_BANDS:
        return rows[:, None]
    columns = _bands(ratios.T, busy.T)
    return columns[None] if columns.std() >= FAINT_BANDS else np.zeros((1, 1), np.float32)


def _bands(ratios: np.ndarray, busy: np.ndarray) -> np.ndarray:
    """Each row's log gain, by its median. An arm along the rows is no band: it shows in one half of the picture."""
    ratios = np.where(busy[:, ::5], np.inf, ratios[:, ::5])
    halves = []
    for half in np.array_split(ratios, 2, axis=1):
        free = np.isfinite(half).sum(1)
        if len(rows := np.flatnonzero(free > half.shape[1] / 4)) == 0:
            return np.zeros(len(ratios), np.float32)
        light = np.interp(np.arange(len(half)), rows, np.sort(half, axis=1)[rows, free[rows] // 2]).astype(np.float32)[
            None
        ]
        # The cells see to whatever is wider than the bands.
        halves.append((cv2.blur(light, (3, 1)) - cv2.blur(light, (3 * CARD + 1, 1)))[0])
    left, right = halves
    return (left + right) / 2 * ((left - right).std() < 0.5 * (left + right).std())


def _overall_gain(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """For each colour. Black and burnt-out places say nothing about it."""
    now, then = now[::2, ::2], then[::2, ::2]
    usable = (np.minimum(now, then) > 14) & (np.maximum(now, then) < 252)
    ratio = then / now
    ratios = [ratio[..., colour][usable[..., colour]] for colour in range(3)]
    common = middle(ratio[usable]) if usable.mean() > 0.15 else 1
    return np.array([middle(each) if each.size > 0.05 * ratio.size else common for each in ratios], np.float32)
