from pathlib import Path

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.clips import call_and_speaker, read_clip
from cocotaki.referee.errors import FileError

TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)).astype(np.float32)


@pytest.mark.parametrize(
    ("name", "rate", "layout", "codec"),
    [
        ("a.wav", 8000, "mono", "pcm_u8"),
        ("Zoë says.WAV", 96_000, "stereo", "pcm_s24le"),
        ("a.wav", 44_100, "5.1", "pcm_f32le"),
        ("a.flac", 22_050, "stereo", None),
        ("a.ogg", 48_000, "mono", None),
        ("a.mp3", 44_100, "stereo", None),
        ("a.m4a", 48_000, "stereo", None),
    ],
)
def test_any_format_gives_the_same_sound(tmp_path, write_clip, name, rate, layout, codec):
    samples = read_clip(write_clip(tmp_path / name, TONE, rate, layout, codec))
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(RATE, rel=0.05)
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440
    assert samples.std() == pytest.approx(TONE.std(), rel=0.1)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a"])
@pytest.mark.parametrize("content", [b"", b"not sound at all" * 50])
def test_a_file_that_is_not_sound_is_refused_by_name(tmp_path, suffix, content):
    path = tmp_path / f"moo{suffix}"
    path.write_bytes(content)
    with pytest.raises(FileError, match=r"moo\..*(not a sound file|no sound|empty)"):
        read_clip(path)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(FileError, match="no such file"):
        read_clip(tmp_path / "moo.wav")
    with pytest.raises(FileError, match="folder"):
        read_clip(tmp_path)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Last-Card__Ben__2.WAV", ("last card", "ben")),
        ("cow__Zoe\u0308__1.wav", ("cow", "zoë")),
        ("cow__ann.wav", ("cow", "ann")),
        ("cow__2.wav", ("cow", "table")),
    ],
)
def test_a_name_gives_call_and_speaker(name, labels):
    assert call_and_speaker(Path(name)) == labels
