"""The first look at a film ends as soon as the piles lie."""

from functools import partial

import numpy as np
import pytest
from staged import builtin, stage

from cocotaki.app.devices.recording import Frame
from cocotaki.app.setup.film_survey import survey
from cocotaki.vision.deck import Deck


@pytest.mark.parametrize(("known", "fits"), [("blue cow", True), ("back", True), ("green frog", False)])
def test_a_box_fits_if_it_knows_either_pile_and_the_rest_of_the_film_is_not_read(known, fits):
    table = stage()
    frames = (Frame(at, partial(table.frame, at)) for at in np.arange(0, 8, 0.5).tolist())
    assert survey(frames, Deck([take for take in builtin().takes if take[0] == known])).box_fits == fits
    assert next(frames).at < 2
