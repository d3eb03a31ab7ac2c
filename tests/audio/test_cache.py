import numpy as np
import pytest

from cocotaki.audio import voices as module
from cocotaki.audio.hearing import cache
from cocotaki.audio.voices import Voices


@pytest.fixture
def path(taught, tmp_path):
    Voices(taught.takes[1:3]).save(tmp_path / "ours.npz")
    return tmp_path / "ours.npz"


@pytest.fixture
def listened_to(monkeypatch):
    takes, examples_of = [], module.examples_of
    monkeypatch.setattr(module, "examples_of", lambda take: takes.append(take) or examples_of(take))
    return takes


def test_saved_voices_open_whole_without_listening(taught, path, listened_to):
    for take, original in zip(Voices.load(path).takes, taught.takes[1:3], strict=True):
        for example, same in zip(take.examples, original.examples, strict=True):
            assert all(np.array_equal(getattr(example, name), getattr(same, name)) for name in example.__slots__)
    assert listened_to == []


@pytest.mark.parametrize("fate", ["missing", "cut short", "another model"])
def test_a_cache_that_cannot_serve_is_made_anew(path, listened_to, monkeypatch, fate):
    kept = path.with_name("ours.npz.heard")
    if fate == "missing":
        kept.unlink()
    elif fate == "cut short":
        kept.write_bytes(kept.read_bytes()[:5000])
    else:
        monkeypatch.setattr(cache, "_fingerprint", lambda: "newer")
    assert Voices.load(path).calls == Voices.load(path).calls == {"cow", "dog"}
    assert len(listened_to) == 2


def test_a_cache_that_cannot_be_written_costs_only_time(path):
    path.with_name("ours.npz.heard").unlink()
    path.with_name("ours.npz.heard").mkdir()
    assert Voices.load(path).calls == {"cow", "dog"}


def test_nothing_is_kept_of_a_take_that_was_removed(taught, path):
    Voices(taught.takes[1:2]).save(path)
    assert list(cache.recall(path)) == [cache.key_of(taught.takes[1].samples)]
