"""Cards under a lamp's veil, and the views of each face that a game adds."""

import cv2
import numpy as np
from staged import builtin

from cocotaki.vision.cards import flat
from cocotaki.vision.deck import Naming
from cocotaki.vision.recall import GOOD_VIEW, LIKELY, Recall


def photo(face):
    return builtin().templates[[name for name, _ in builtin().takes].index(face)]


def veiled(card, strength):
    down, across = np.indices(card.shape[:2])
    veil = strength * np.exp(-((down - 50) ** 2 + (across - 36) ** 2) / 30**2)[..., None]
    return (card + veil * (255 - card)).astype(np.uint8)


def hard_to_read(face):
    """So blurred that the taught photo alone leaves some doubt."""
    cards = (cv2.GaussianBlur(photo(face), (0, 0), blur) for blur in np.arange(1, 5, 0.25))
    return next(card for card in cards if LIKELY < builtin().read(card, flat.OUTLINE).naming.confidence < 0.95)


def test_a_pale_animal_is_read_through_a_veil():
    assert builtin().read(veiled(photo("yellow cat"), 0.8), flat.OUTLINE).naming.name == "yellow cat"


def test_a_view_from_this_table_bears_a_face_out_and_leaves_the_deck_as_it_was():
    recall, card, takes = Recall(builtin()), hard_to_read("blue dog"), len(builtin().takes)
    recall.keep_view(card, Naming({"blue dog": GOOD_VIEW}))
    assert recall.read(card, flat.OUTLINE).naming.faces["blue dog"] > 0.98
    assert len(builtin().takes) == takes


def test_neither_an_unsure_view_nor_one_with_a_wrong_name_changes_a_reading():
    recall, card = Recall(builtin()), hard_to_read("blue dog")
    recall.keep_view(card, Naming({"blue dog": 0.9}))
    recall.keep_view(card, Naming({"blue cat": 1}))
    assert recall.read(card, flat.OUTLINE).naming == builtin().read(card, flat.OUTLINE).naming
