"""Judges a card's colour by hue, in the places where its deck shows the colour.

Glare, blur and dim light wash a colour out but leave its hue, and the card's own white takes out the lamp's tint.
"""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np

from cocotaki.referee.cards import Colour
from cocotaki.vision.cards import flat
from cocotaki.vision.cards.ranks import by_colour, percentile

HUES = 36
# Degrees by which a colour's hue varies between lamps and cameras.
SPREAD = 13.0
# Under the lamp that it was taught by, it varies by only so many, and is so many times as likely to be just the same.
SAME_LAMP, JUST_THE_SAME = 4.0, 8.0
# A hue this far from every taught one is as likely to be a colour that was never taught.
STRANGE = 42.0
# Below this share of the taught strength there is too little colour to judge.
FAINT = 0.2
# Two photos of one face differ in hue over at most this share of their colour.
OTHER_HUES = 0.12
# From blue, green and red to the plane of hues, with red along its first axis.
TO_CHROMA = np.array([[-0.5, -0.5, 1], [-(0.75**0.5), 0.75**0.5, 0]], np.float32)


def _white_places(card: np.ndarray) -> np.ndarray:
    colours = np.array(cv2.split(card[flat.INSIDE]), np.float32)
    darkest, brightest = colours.min(0), colours.max(0)
    return (darkest >= percentile(darkest, 90)) & (darkest > 0.6 * brightest)


def _chroma(card: np.ndarray, white_places: np.ndarray) -> np.ndarray:
    """Each pixel's colour as a complex number: the angle is its hue and the length its strength."""
    pixels = cv2.blur(card, (2, 2))[flat.INSIDE].astype(np.float32)
    has_white = white_places.sum() > 50
    white = by_colour(pixels[white_places], 50) if has_white else np.full(3, percentile(pixels, 98), np.float32)
    return cv2.transform(pixels, TO_CHROMA / (white + 1)).view(np.complex64)[..., 0]


def chroma_of(card: np.ndarray) -> np.ndarray:
    return _chroma(card, _white_places(card))


def _hue_profile(chroma: np.ndarray) -> np.ndarray:
    bins = np.round(np.angle(chroma) / (2 * np.pi) * HUES).astype(int) % HUES
    profile = np.bincount(bins.ravel(), np.abs(chroma).ravel() ** 2, HUES)
    return (np.roll(profile, 1) + 2 * profile + np.roll(profile, -1)) / chroma.size


def _degrees(first: complex | np.ndarray, second: complex) -> np.ndarray:
    return np.abs(np.angle(first * np.conj(second), deg=True))


def _likelihood(degrees: float) -> float:
    return float(np.exp(-0.5 * (degrees / SPREAD) ** 2) + JUST_THE_SAME * np.exp(-0.5 * (degrees / SAME_LAMP) ** 2))


def same_hues(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two cards that lie over each other have the same colours in the same places."""
    white = _white_places(second)
    one, two = _chroma(first, white), _chroma(second, white)
    weight = np.abs(one) * np.abs(two)
    apart = np.abs(np.angle(one * np.conj(two), deg=True)) > 2 * SPREAD
    faint, strong = sorted(np.linalg.norm(chroma) for chroma in (one, two))
    return bool(weight[apart].sum() <= OTHER_HUES * weight.sum() and faint >= FAINT * strong)


class Colours:
    def __init__(
        self,
        templates: Sequence[np.ndarray],
        colours: Sequence[Colour | None],
        in_another_colour: Callable[[int], np.ndarray | None],
    ) -> None:
        """`in_another_colour` gives a template's like, laid over it. It is slow, and so is asked only when needed."""
        self._in_another_colour, self._telling = in_another_colour, cache(self._telling_places)
        self._white = [_white_places(template) for template in templates]
        self._chromas = chromas = [
            _chroma(template, white) for template, white in zip(templates, self._white, strict=True)
        ]
        members = {colour: [i for i, own in enumerate(colours) if own == colour] for colour in colours if colour}
        typical = {c: np.median([_hue_profile(chromas[i]) for i in indexes], axis=0) for c, indexes in members.items()}
        self._places: dict[int, np.ndarray] = {}
        self._hues: dict[Colour, complex] = {}
        for colour, indexes in members.items():
            # A colour's hue is the one that its cards have and the others lack.
            others = np.median([p for c, p in typical.items() if c != colour] or [np.zeros(HUES)], axis=0)
            peak = np.exp(2j * np.pi * np.argmax(typical[colour] - others) / HUES)
            means = []
            for index in indexes:
                weight = np.abs(chromas[index]) ** 2 * np.exp(-((_degrees(chromas[index], peak) / 25) ** 2)) + 1e-12
                self._places[index] = weight / weight.sum()
                means.append((chromas[index] * self._places[index]).sum())
            self._hues[colour] = complex(np.sum(means))

    def odds(self, aligned: np.ndarray, visible: np.ndarray, index: int) -> dict[Colour, float]:
        """The odds of each taught colour for a card that lies exactly over the template `index`."""
        shown, telling = visible[flat.INSIDE] > 0.5, self._telling(index)
        chroma, places = _chroma(aligned, self._white[index] & shown), telling * shown
        if places.sum() < FAINT:
            return {}
        mean = (chroma * places).sum()
        # Some places belong to the animal and not to the colour, so the prevailing hue decides.
        prevailing = places * np.exp(-((_degrees(chroma, mean) / 60) ** 2))
        hue = (chroma * prevailing).sum() / (prevailing.sum() + 1e-12)
        if abs(hue) < FAINT * abs((self._chromas[index] * telling).sum()):
            return {}
        likelihoods = {c: _likelihood(float(_degrees(hue, own))) for c, own in self._hues.items()}
        total = sum(likelihoods.values()) + _likelihood(STRANGE)
        return {colour: likelihood / total for colour, likelihood in likelihoods.items()}

    def _telling_places(self, index: int) -> np.ndarray:
        """A yellow cat has the colour of its yellow card, but is as yellow on a green one."""
        if (other := self._in_another_colour(index)) is None:
            return self._places[index]
        own, others = self._chromas[index], _chroma(other, self._white[index])
        weight = self._places[index] * np.abs(own - others) ** 2 / (np.abs(own) ** 2 + np.abs(others) ** 2 + 1e-6)
        return (weight + 1e-12) / (weight + 1e-12).sum()
