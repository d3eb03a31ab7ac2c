"""Cards that nobody has taught are sorted by their drawings and their colours."""

import numpy as np
import pytest

from cocotaki.datasets.deck.builtin import Look, sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import made_up_deck
from cocotaki.vision.album import Album
from cocotaki.vision.cards import flat
from cocotaki.vision.teaching import taught_card

FACES = (
    "blue cow",
    "red cow",
    "red sheep",
    "yellow sheep",
    "yellow cat",
    "green cat",
    "green frog",
    "red frog",
    "blue dog",
)
DECKS = {
    "a coloured ground": sprites,
    "a thin frame around a coloured animal": lambda: sprites(Look.LOW_INK),
    "a coloured animal in coloured scenery": lambda: made_up_deck(np.random.default_rng(5), scenic=True),
}


@pytest.mark.parametrize("design", DECKS)
def test_drawings_and_colours_are_told_apart_wherever_the_deck_shows_its_colour(design):
    table, album = Stage(np.random.default_rng(1), DECKS[design](), [180, 0], FACES[0], (560, 400), 80), Album()
    for photo in map(table.teaching_photo, FACES):
        album.add(flat.flatten(photo, taught_card(photo)))
    colours, animals = zip(*map(str.split, FACES), strict=True)
    same = album.same_drawing()
    assert ((same > 0) | np.eye(len(FACES), dtype=bool)).tolist() == [[a == b for a in animals] for b in animals]
    assert tuple(max(odds, key=odds.get) for odds in album.colours(same).values()) == colours
