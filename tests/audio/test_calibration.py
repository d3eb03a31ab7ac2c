from dataclasses import replace

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed
from cocotaki.audio.hearing.calibration import rounded
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.effects import giggle, laugh, squeal
from cocotaki.datasets.speech.room import cough, sneeze
from cocotaki.datasets.speech.trials import Made, Trial
from cocotaki.referee.observations import Heard


@pytest.mark.parametrize("is_taught", [True, False])
def test_no_laugh_squeal_cough_or_sneeze_is_a_sure_call(taught, bank, room, hear, is_taught):
    rng, vowels = np.random.default_rng(7), [take[: RATE // 3] for take in bank["talk"][:3]]
    # Untaught, the ears know a whistled bird, and cannot tell a pure squeal from it.
    sounds = [giggle(rng) for _ in range(9)] + [squeal(rng) for _ in range(3 * is_taught)]
    sounds += [sound for each in vowels for sound in (laugh(each, rng), cough(each, rng), sneeze(each, each, rng))]
    stream = echoed(np.concatenate([np.pad(each, (RATE, 0)) for each in sounds]), rng)
    heard = hear(taught if is_taught else Voices.builtin(), room(len(stream) / RATE + 2, (1, stream)))
    surest = [max(each.present.values(), default=0) for each in heard]
    assert len(heard) > 15
    assert max(surest) < 0.9
    assert np.mean(surest) < 0.2


def test_a_plain_call_is_sure_and_still_rules_nothing_out(taught, bank, room, hear):
    (heard,) = hear(taught, room(4, (1, bank["cat"][2])))
    assert 0.99 < heard.calls["cat"] <= heard.present["cat"] < 1
    assert min(heard.present.values()) > 0
    assert 0 < heard.calls["talk"] < 0.01


def test_small_odds_are_kept_and_the_sum_never_grows():
    assert rounded({"cow": 0.9999789, "cat": 0.0000211}) == {"cow": 0.999978, "cat": 0.000021}


def test_a_sound_is_the_call_that_it_holds_even_under_talk():
    trial, heard = Trial(np.zeros(0), [Made(1, 4, "talk"), Made(2, 2.6, "cow")]), Heard(1, 4, {})
    parts = [replace(heard, at=at, until=until) for at, until in ((1, 4), (1, 2.1), (5, 6))]
    assert list(map(trial.truth, parts)) == [("cow", {"cow"}), ("talk", set()), ("noise", set())]
