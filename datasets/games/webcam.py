"""What the room's light and the camera do to a simulated table as time passes."""

import cv2
import numpy as np
from numpy.random import Generator

from cocotaki.datasets.drawing.paint import clouds, to_bytes
from cocotaki.datasets.games.nuisances import Nuisances

# Seconds.
EXPOSURE_LAG, FADING_PERIOD, LONGEST_FILM = 0.4, 50, 3600
WOBBLE_PIXELS = 3


class Webcam:
    """Its lists hold what is scheduled to happen."""

    def __init__(self, rng: Generator, size: tuple[int, int], card_height: float, nuisances: Nuisances) -> None:
        self._size, self._height, self._nuisances = size, card_height, nuisances
        self._light = cv2.cvtColor(to_bytes(225 + 12 * clouds(rng, *size, 3)), cv2.COLOR_GRAY2BGR)
        grains = (rng.normal(0, 2, (size[1], size[0], 3)) for _ in range(5))
        self._grain = [(to_bytes(grain), to_bytes(-grain)) for grain in grains]  # bytes are quick to add
        self.lamps, self.bumps = [(0.0, np.ones(3))], [(0.0, np.zeros(2))]
        self.turns = [(0.0, 0.0)]  # degrees clockwise
        self.blurs: list[tuple[float, float]] = []
        self.shadows: list[tuple[float, float, np.ndarray]] = []
        self.wobbles: list[tuple[float, float, float]] = []  # from, until, pixels
        if nuisances.wobble:
            own = rng.spawn(1)[0]
            starts = np.cumsum(own.uniform(10, 30, LONGEST_FILM // 10)).tolist()
            self.wobbles = [(at, at + own.uniform(0.7, 4), WOBBLE_PIXELS) for at in starts]
        self._metered: tuple[float, float, float] | None = None  # when, the brightness aimed at, and the gain

    def photo(self, picture: np.ndarray) -> np.ndarray:
        return self._grainy(cv2.multiply(picture, self._light, scale=1 / 255), 0)

    def frame(self, picture: np.ndarray, at: float) -> np.ndarray:
        if (move := self._move(at)) is not None:
            picture = cv2.warpAffine(picture, move, self._size, borderMode=cv2.BORDER_REFLECT)
        for start, end, centre in self.shadows:
            if start < at < end:
                x, y = (
                    np.exp(-(((np.arange(side, dtype=np.float32) - float(middle)) / (2 * self._height)) ** 2))
                    for side, middle in zip(self._size, centre, strict=True)
                )
                shade = cv2.convertScaleAbs(np.outer(y, x), alpha=-102 * _swell(at, start, end), beta=255)
                picture = cv2.multiply(picture, cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR), scale=1 / 255)
        for start, end in self.blurs:
            if start < at < end:
                picture = cv2.GaussianBlur(picture, (0, 0), 0.1 + self._height / 25 * _swell(at, start, end))
        picture = cv2.multiply(picture, self._light, scale=1 / 255)
        if self._nuisances.flicker:
            bands = 240 + 15 * np.sin(2 * np.pi * (3.3 * np.arange(len(picture)) / len(picture) + 0.7 * at))
            rows = np.repeat(to_bytes(bands), picture[0].size).reshape(picture.shape)
            picture = cv2.multiply(picture, rows, scale=1 / 240)
        lamp = [value for time, value in self.lamps if time <= at][-1]
        if self._nuisances.fading:
            lamp = lamp * (1 - np.array([0.5, 0.42, 0.33]) * np.sin(np.pi * at / FADING_PERIOD) ** 2)
        if self._nuisances.exposure:
            lamp = lamp * self._gain(at, float((picture[::8, ::8].mean((0, 1)) * lamp).mean()) + 1)
        if (lamp != 1).any():
            picture = cv2.transform(picture, np.diag(lamp))
        return self._grainy(picture, round(at * 30))

    def _grainy(self, picture: np.ndarray, number: int) -> np.ndarray:
        lighter, darker = self._grain[number % len(self._grain)]
        return cv2.subtract(cv2.add(picture, lighter), darker)

    def _move(self, at: float) -> np.ndarray | None:
        offset, degrees = [value for time, value in self.bumps if time <= at][-1], 0.0
        degrees -= [value for time, value in self.turns if time <= at][-1]
        for start, end, pixels in self.wobbles:
            if start < at < end:
                x, y, turn = np.sin(2 * np.pi * np.array([3.1, 2.3, 1.7]) * at) * min(1, 3 * _swell(at, start, end))
                offset, degrees = offset + pixels * np.array([x, y]), pixels * turn / 20
        if not (offset.any() or degrees):
            return None
        move = cv2.getRotationMatrix2D((self._size[0] / 2, self._size[1] / 2), degrees, 1)
        move[:, 2] += offset
        return move

    def _gain(self, at: float, brightness: float) -> float:
        """It lags, so it depends on the frames that were asked for before."""
        before, aim, gain = self._metered or (at, brightness, 1.0)
        wanted = (aim / brightness) ** 0.8
        gain = wanted + (gain - wanted) * float(np.exp(-abs(at - before) / EXPOSURE_LAG))
        self._metered = at, aim, gain
        return gain


def _swell(at: float, start: float, end: float) -> float:
    return float(np.sin(np.pi * (at - start) / (end - start)))
