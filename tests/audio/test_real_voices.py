"""A slice of `cocotaki bench hearing`, with bounds loose enough that only a real loss trips them."""

import os
from pathlib import Path

import numpy as np
import pytest

from cocotaki.app.bench.hearing import folds, taught
from cocotaki.audio.hearing.clip_answer import answer_for_clip
from cocotaki.datasets.speech.recordings import recordings
from cocotaki.datasets.speech.room import in_room

DATA = Path(os.environ.get("COCOTAKI_SAMPLES") or Path(__file__).parents[3] / "shared") / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"no real recordings in {DATA}; set COCOTAKI_SAMPLES")


def test_real_calls_are_named_in_a_room_and_other_sounds_are_not():
    rng = np.random.default_rng(0)
    right = []
    for lesson, rest in folds(recordings(DATA, "calls", trained_on=False), 1):
        recogniser = taught(lesson)
        right += [answer_for_clip(in_room(take.samples, rng), recogniser).call == take.word for take in rest]
    assert np.mean(right) > 0.88

    children, noises = (
        [answer_for_clip(sound.samples, recogniser) for sound in recordings(DATA, name, trained_on=False)]
        for name in ("children", "table-noise")
    )
    assert np.mean([answer.voice and answer.call is None for answer in children]) > 0.95
    assert np.mean([answer.voice for answer in noises]) < 0.08


def test_no_child_is_in_both_training_and_measuring():
    trained, measured = (
        {each.speaker for each in recordings(DATA, "children", trained_on=side)} for side in (True, False)
    )
    assert trained and measured and not trained & measured
