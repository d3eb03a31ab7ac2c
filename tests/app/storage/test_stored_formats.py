"""What the first release stored must always open, and what a later one stores is refused clearly."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cocotaki.app.cli import record_commands, teaching
from cocotaki.app.storage import home
from cocotaki.referee.errors import FileError, NewerFormatError

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1"
KINDS = [(home.deck_path, home.load_deck, "format"), (home.voices_path, home.load_voices, "version")]


@pytest.fixture(autouse=True)
def old_home(own_home):
    shutil.copytree(VERSION_1, own_home, dirs_exist_ok=True)


def test_the_deck_reads_its_card(capsys):
    teaching.see([str(VERSION_1 / "blue-cow.jpg")], deck="ours", as_json=True)
    assert [card["card"] for card in json.loads(capsys.readouterr().out)["cards"]] == ["blue cow"]


def test_the_voices_name_their_call(capsys):
    teaching.hear([str(VERSION_1 / "dog.ogg")], voices="ours", as_json=True)
    assert json.loads(capsys.readouterr().out)["call"] == "dog"
    assert home.load_voices("ours").calls == {"cow", "dog"}


def test_the_session_is_told_as_it_was_ruled(capsys):
    record_commands.log("evening", as_json=True)
    told, released = json.loads(capsys.readouterr().out), json.loads((VERSION_1 / "evening.json").read_bytes())
    assert {fine.pop("by") for fine in told["fines"]} <= {"referee", "table"}
    assert told.items() >= released.items()
    record_commands.log("evening")
    assert "Cy wins" in capsys.readouterr().out


@pytest.mark.parametrize(("path_of", "load", "key"), KINDS)
def test_a_newer_format_is_refused(path_of, load, key):
    np.savez(path_of("ours"), **{key: 99})
    with pytest.raises(NewerFormatError, match=r"ours\.npz: .*version 99.*update"):
        load("ours")


@pytest.mark.parametrize(("path_of", "load", "key"), KINDS)
def test_damage_is_harmless_or_refused_by_name(path_of, load, key):
    data, refused = path_of("ours").read_bytes(), 0
    # Most of what can confuse a reader is at the two ends of the archive.
    for place in (*range(0, 240, 16), *range(len(data) - 300, len(data), 9), len(data) // 2):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 0x41]) + data[place + 1 :]):
            path_of("ours").write_bytes(damaged)
            try:
                assert load("ours").takes
            except FileError as error:
                assert "ours.npz: " in str(error)
                refused += 1
    assert refused > 50
