"""Names a card's colour when no card of its deck has been taught.

The colour may be the ground's, a frame's or the animal's own, and the rest of the card has colours too. It is the hue
that changes between two cards with the same drawing. A drawing that has been seen in one colour only is judged in the
places where the deck's other drawings change.
"""

import numpy as np

from cocotaki.referee.cards import Colour

# Degrees: where printers' inks lie, and how far they stray.
HUES = {Colour.RED: (0, 17), Colour.YELLOW: (50, 15), Colour.GREEN: (125, 32), Colour.BLUE: (212, 24)}
FAINT = 0.04  # a weaker chroma has no hue. Higher passes over a pale yellow
# A multinomial logistic regression on made-up decks. It weighs the log of each ink's share of the card's colour, which
# never counts as less than a trace, and the log of how much paler the card is than its deck, against having no colour.
SHARE, TRACE, PALER, NO_COLOUR = 10.8, 0.017, 7.0, -10.0
MISJUDGED = 1e-3  # however plain a colour looks

Inks = dict[Colour | None, float]


def changes(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each place of two chromas that lie over each other: from 0 for the same hue, to 1 for another ink."""
    both = np.abs(one) * np.abs(other)
    return ((both - (one * other.conj()).real) / (both + FAINT**2) * 2).clip(0, 1) ** 2


def amounts(chroma: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How much of each ink shows in these weighted places, and last how much of any colour."""
    weights, hues = np.abs(chroma) ** 2 * places, np.angle(chroma, deg=True)
    near = (np.exp(-0.5 * (((hues - hue + 180) % 360 - 180) / spread) ** 2) for hue, spread in HUES.values())
    return np.array([*((weights * each).sum() for each in near), weights.sum()])


def odds(found: np.ndarray, strength: float) -> Inks:
    """From a card's `amounts`, and its strength against that of its deck. None stands for a card with no colour."""
    shares = found[:-1] / (found[-1] + 1e-12)
    scores = np.exp([*(SHARE * np.log(shares + TRACE)), NO_COLOUR - PALER * np.log(min(1, strength) + TRACE)])
    scores = scores / scores.sum() + MISJUDGED
    return dict(zip([*HUES, None], (scores / scores.sum()).tolist(), strict=True))
