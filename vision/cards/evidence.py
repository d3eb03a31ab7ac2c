"""How likely it is that a card shows the drawing of the template that fits it best."""

from typing import NamedTuple

import numpy as np


class Evidence(NamedTuple):
    """Each of these speaks against the template, the more so the larger it is."""

    unlike: float  # the edges differ
    rivalry: float  # another animal fits nearly as well: the ratio of the two distances
    worst_patch: float  # the edges differ in one place
    stray_ink: float  # a mark that only one of the two has
    hidden: float  # the share of the card that does not show


# For each kind of evidence, the value at which it halves the odds, and how gradually. `bench naming --fit` gives both.
LIMITS = Evidence(0.42, 0.7, 1.5, 0.55, 0.6)
SOFTNESS = Evidence(0.03, 0.04, 0.1, 0.035, 0.08)


def passes(evidence: np.ndarray, limits: np.ndarray, softness: np.ndarray) -> np.ndarray:
    """The odds of passing each test."""
    return 1 / (1 + np.exp(np.clip((evidence - limits) / softness, -30, 30)))


def same_drawing(evidence: Evidence) -> float:
    """A noisy AND: the template must fit, everywhere, and far better than any other."""
    return float(passes(np.array(evidence), np.array(LIMITS), np.array(SOFTNESS)).prod())
