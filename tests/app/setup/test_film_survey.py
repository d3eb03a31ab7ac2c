"""The first look at a film ends early when the box leaves nothing to ask."""

from functools import partial

import numpy as np
import pytest
from staged import builtin, stage

from cocotaki.app.devices.recording import Frame
from cocotaki.app.setup.film_survey import survey


@pytest.mark.parametrize(("wanted", "stops"), [(["red dog"], True), (["red dog", "red yak"], False)])
def test_a_film_is_read_to_its_end_only_if_the_box_lacks_a_face(wanted, stops):
    table = stage()
    table.lay(1.6, 0, "red dog")
    table.lay(3.6, 1, "red cat")
    frames = (Frame(at, partial(table.frame, at)) for at in np.arange(0, 8, 0.5).tolist())
    assert survey(frames, builtin(), wanted).box_fits
    assert any(frames) == stops
