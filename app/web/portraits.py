"""A picture for any animal, so that a child who cannot read knows which is meant."""

import unicodedata
from contextlib import suppress
from functools import lru_cache

import cv2

from cocotaki.datasets.deck.animals import ANIMALS, portrait
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK

SIDE = 200
SYMBOLS = {GREETING: "👑", LAST_CARD: "☝️", TALK: "💬", NOISE: "💥", "bee": "🐝", "hen": "🐔", "unknown": "❓"}
FIRST_EMOJI = "\U0001f300"


@lru_cache(200)
def picture_of(name: str) -> tuple[bytes, str]:
    """The picture of an animal or a call, and its media type: our own drawing, or else the emoji of that name."""
    if name in ANIMALS:
        small = cv2.resize(portrait(name), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cv2.imencode(".png", small)[1].tobytes(), "image/png"
    text = f'<text x="50" y="76" font-size="72" text-anchor="middle">{SYMBOLS.get(name) or _emoji(name)}</text>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{text}</svg>'.encode(), "image/svg+xml"


def _emoji(animal: str) -> str:
    for name in (f"{animal} face", animal):
        with suppress(KeyError):
            if (found := unicodedata.lookup(name)) >= FIRST_EMOJI:
                return found
    return "🐾"
