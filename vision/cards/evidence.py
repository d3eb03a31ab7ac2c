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
# Stray ink keeps a steeper edge than was fitted: the drawn look-alikes are often fainter than printed ones.
LIMITS = Evidence(unlike=0.56, rivalry=0.885, worst_patch=1.44, stray_ink=0.55, hidden=0.66)
SOFTNESS = Evidence(unlike=0.026, rivalry=0.048, worst_patch=0.15, stray_ink=0.04, hidden=0.093)


def passes(evidence: np.ndarray, limits: np.ndarray, softness: np.ndarray) -> np.ndarray:
    """The odds of passing each test."""
    return 1 / (1 + np.exp(np.clip((evidence - limits) / softness, -30, 30)))


def same_drawing(evidence: Evidence) -> float:
    """A noisy AND: the template must fit, everywhere, and far better than any other."""
    return float(passes(np.array(evidence), np.array(LIMITS), np.array(SOFTNESS)).prod())
