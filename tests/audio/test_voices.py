import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import clipped
from cocotaki.audio.voices import Voices
from cocotaki.referee.errors import FileError, NewerFormatError


@pytest.fixture
def folder(tmp_path, bank, write_clip):
    for call in ("cow", "last card"):
        for take in (0, 1):
            write_clip(tmp_path / f"{call.title().replace(' ', '-')}__Ann__{take}.WAV", bank[call][take])
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "._cow__ann__1.wav").write_bytes(b"\0")
    return tmp_path


def test_good_takes_bring_no_warning_and_only_taught_calls_are_known(folder):
    voices, warnings = Voices.learn(folder)
    assert (voices.calls, warnings) == ({"cow", "last card"}, [])


def test_builtin_voices_know_the_builtin_deck():
    animals = {"cow", "dog", "cat", "sheep", "frog", "donkey", "rooster", "pig", "lion"}
    assert Voices.builtin().calls >= animals | {"greeting", "last card"}


def test_poor_takes_are_reported(folder, bank, write_clip):
    write_clip(folder / "cat__ann__1.wav", clipped(bank["cat"][0]))
    write_clip(folder / "cat__ann__2.wav", bank["cat"][1] / 50)
    write_clip(folder / "cat__ann__3.wav", np.zeros(RATE, np.float32))
    write_clip(folder / "yak__ann__1.wav", bank["cow"][2])
    starts = [
        "cat__ann__1.wav: it is clipped",
        "cat__ann__2.wav: it is very quiet",
        "cat__ann__3.wav: no voice can be heard",
        "'yak' has only one take",
        "'cow' and 'yak' sound too much alike",
    ]
    warnings = Voices.learn(folder)[1]
    assert [warning[: len(start)] for warning, start in zip(warnings, starts, strict=True)] == starts


def test_folders_that_teach_nothing_are_refused(tmp_path, write_clip):
    with pytest.raises(FileError, match="no clips"):
        Voices.learn(tmp_path)
    write_clip(tmp_path / "cow__ann__1.wav", np.zeros(RATE, np.float32))
    with pytest.raises(FileError, match="muted"):
        Voices.learn(tmp_path)
    write_clip(tmp_path / "recording.wav", np.zeros(RATE, np.float32))
    with pytest.raises(FileError, match=r"recording\.wav.*CALL__SPEAKER__TAKE"):
        Voices.learn(tmp_path)


def test_a_saved_set_keeps_the_sound_itself(folder):
    voices = Voices.learn(folder)[0]
    voices.save(folder / "ours.npz")
    for before, after in zip(voices.takes, Voices.load(folder / "ours.npz").takes, strict=True):
        assert (after.call, after.speaker) == (before.call, "ann")
        assert np.array_equal(after.samples, before.samples)


def test_format_one_opens(tmp_path, bank):
    moo = (bank["cow"][0] * 32768).astype(np.int16)
    np.savez(tmp_path / "old.npz", version=1, calls=["cow"], speakers=["ann"], lengths=[len(moo)], samples=moo)
    assert Voices.load(tmp_path / "old.npz").calls == {"cow"}


def test_newer_and_damaged_files_are_refused(tmp_path, taught):
    path = tmp_path / "ours.npz"
    np.savez(path, version=2)
    with pytest.raises(NewerFormatError):
        Voices.load(path)
    taught.save(path)
    whole = path.read_bytes()
    for damaged in (b"", b"moo", whole[: len(whole) // 2], whole[:2000] + bytes(500) + whole[2500:]):
        path.write_bytes(damaged)
        with pytest.raises(FileError, match="damaged"):
            Voices.load(path)
