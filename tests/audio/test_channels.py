import av
import numpy as np
import pytest

from cocotaki.app.devices.recording import Recording
from cocotaki.audio import RATE
from cocotaki.audio.channels import Downmix
from cocotaki.audio.clips import read_clip
from cocotaki.audio.devices.microphone import _converter

TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)).astype(np.float32)


def mixed(*channels):
    downmix = Downmix(RATE, len(channels))
    return np.concatenate([downmix.mono(block) for block in np.array_split(np.column_stack(channels), 50)])


@pytest.mark.parametrize("signs", [(1,), (1, 1), (1, -1), (1, -1, -1, 1)])
def test_no_wiring_cancels_the_sound(signs):
    assert np.abs(mixed(*(sign * TONE for sign in signs))) == pytest.approx(np.abs(TONE), abs=1e-6)


def test_unrelated_channels_are_averaged_and_an_unused_one_is_left_out():
    left, right = np.random.default_rng(0).normal(0, 0.1, (2, RATE)).astype(np.float32)
    assert mixed(left, right, 0 * left) == pytest.approx((left + right) / 2, abs=1e-6)


def test_a_live_microphone_in_opposite_phase_keeps_its_sound():
    data = (32768 * np.column_stack([TONE, -TONE])).astype(np.int16).tobytes()
    assert _converter(RATE, 2)(data).std() == pytest.approx(TONE.std(), rel=0.01)


def test_a_file_in_opposite_phase_keeps_its_sound(tmp_path):
    path = tmp_path / "film.mp4"
    sound = av.AudioFrame.from_ndarray(np.array([TONE, -TONE]), format="fltp", layout="stereo")
    sound.sample_rate, sound.pts = RATE, 0
    with av.open(path, "w") as container:
        video = container.add_stream("mpeg4", rate=1, width=64, height=64)
        audio = container.add_stream("aac", rate=RATE, layout="stereo")
        picture = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))
        container.mux([*video.encode(picture), *video.encode(None), *audio.encode(sound), *audio.encode(None)])
    played = np.concatenate([item for item in Recording(path) if isinstance(item, np.ndarray)])
    assert [played.std(), read_clip(path).std()] == pytest.approx([TONE.std()] * 2, rel=0.1)
