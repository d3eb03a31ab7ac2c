"""Two copies of the program that share a data folder."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from staged import builtin
from waiting import until

from cocotaki.app.devices.rig import Rig
from cocotaki.app.storage import home
from cocotaki.app.storage.labels import Label, relabel
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.shelves import BOXES, Slot
from cocotaki.app.web.host import Host
from cocotaki.vision.deck import Deck


def players(*names):
    return {"players": [{"name": name} for name in names]}


def test_one_copy_does_not_write_its_older_settings_back():
    first, second = Host(), Host()
    first.change({"clips": "off"})
    second.change({"volume": 50})
    stored = Settings.load(home.settings_path())
    assert (stored.clips, stored.volume, second.settings.clips) == ("off", 50, "off")


def test_a_list_that_another_copy_has_changed_is_worked_out_again():
    first, second = Host(), Host()
    revision = second.revision
    first.change(players("Ann"))
    assert not second.change(players("Ben"), revision)
    assert list(second.settings.seats) == ["Ann"]


def test_erased_names_do_not_come_back_from_another_copy():
    (first := Host()).change(players("Zoë"))
    second = Host()
    first.forget_choices(everything=True)
    second.change({"volume": 50})
    assert "Zoë" not in home.settings_path().read_text("utf-8")


def test_a_game_keeps_its_players_and_learns_that_clips_are_off(host, monkeypatch):
    monkeypatch.setattr(Rig, "use_camera", lambda *_: None)
    monkeypatch.setattr(Rig, "use_voice", lambda *_: None)
    host.do(lambda: host.change({**players("Ann", "Ben"), "microphone": None}))
    host.do(host.start_game)
    Host().change({**players("Cy", "Dee"), "clips": "off"})
    until(lambda: host.settings.clips == "off")
    host.do(lambda: host.change({"volume": 50}))
    assert list(host.settings.seats) == ["Ann", "Ben"]
    assert list(Settings.load(home.settings_path()).seats) == ["Cy", "Dee"]


def test_settings_of_a_later_release_are_not_written_over():
    host = Host()
    home.settings_path().write_text('{"format": 99}')
    host.change({"volume": 50})
    assert ("update Cocotaki" in host.notice, home.settings_path().read_text()) == (True, '{"format": 99}')


def test_boxes_that_are_taught_at_once_get_a_name_each():
    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(lambda slot: slot.save(Deck(builtin().takes[:1]).save), [Slot(BOXES) for _ in range(4)]))
    assert len(names) == len(BOXES.paths()) == 4


def test_two_lessons_on_one_box_leave_the_family_both():
    takes = builtin().takes
    name = Slot(BOXES).save(Deck(takes[:1]).save)
    first, second = Slot(BOXES, name), Slot(BOXES, name)
    for slot, count in ((first, 2), (second, 3), (first, 4), (second, 5)):
        slot.save(Deck(takes[:count]).save)
    assert (first.name, [len(Deck.load(path).takes) for path in BOXES.paths()]) == (name, [5, 4])


def test_changes_to_one_label_are_merged():
    changes = {"title": "Ours", "picture": "back", "hand": 5, "box": 60}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: relabel(home.deck_path("ours"), **{key: changes[key]}), changes))
    assert Label.of(home.deck_path("ours")) == Label(**changes)


@pytest.mark.skipif(os.name == "nt", reason="needs fork and SIGKILL")
def test_kills_and_full_disks_lose_nothing_that_was_reported_as_saved():
    command = [sys.executable, Path(__file__).with_name("rough_evenings.py"), "20"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    rounds = list(map(json.loads, done.stdout.splitlines()))
    assert [each["lost"] for each in rounds] == [[]] * 20
    statuses = Counter(status for each in rounds for status in each["statuses"])
    said = Counter(kind for each in rounds for kind in each["said"])
    assert statuses.keys() <= {0, -signal.SIGKILL} and statuses[-signal.SIGKILL] >= 10
    assert min(said[kind] for kind in ("setting", "label", "file", "game", "refused")) >= 10
