import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.clip_answer import answer_for_clip
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.throat import Throat, phones_of, utter

CHILD = Throat(size=1.45, tilt=-6, damping=1.4, breath=0.05, roughness=0.05)


def said(line, seconds, tune):
    timed = list(zip(phones_of(line), seconds, strict=True))
    return utter(timed, np.array(tune), CHILD, np.random.default_rng(0))


def test_a_vowel_has_the_length_and_pitch_that_were_asked_for():
    sound = said("aa", [1.0], [300, 300])
    lags = np.arange(RATE // 450, RATE // 200)
    period = lags[np.argmax([sound[:-lag] @ sound[lag:] for lag in lags])]
    assert (len(sound) / RATE, RATE / period) == pytest.approx((1, 300), rel=0.03)


@pytest.mark.parametrize(
    ("call", "line", "seconds", "tune"),
    [("cow", "m uw", [0.2, 0.9], [270, 300, 250]), ("cat", "m iy aw", [0.08, 0.12, 0.25, 0.5], [420, 520, 380])],
)
def test_a_small_childs_drawn_out_call_needs_no_teaching(call, line, seconds, tune):
    clip = np.pad(said(line, seconds, tune), RATE // 3)
    clip += np.random.default_rng(0).normal(0, 0.001, len(clip)).astype(np.float32)
    assert answer_for_clip(clip, Recogniser(Voices.builtin())).call == call
