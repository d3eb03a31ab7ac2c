"""Percentiles of small pictures, for which numpy's own spend most of their time on getting ready."""

import numpy as np


def percentile(values: np.ndarray, percent: float) -> float:
    """The nearest rank, without interpolation."""
    rank = min(int(values.size * percent / 100), values.size - 1)
    return float(np.partition(values, rank, axis=None)[rank])


def by_colour(pixels: np.ndarray, percent: float) -> np.ndarray:
    """The same for each column of a list of pixels."""
    return np.array([percentile(colour, percent) for colour in pixels.T], np.float32)
