"""Absurd input is refused by name, before it can cost time or memory."""

import errno
import io
import subprocess
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from command import COMMAND, refusal

from cocotaki.app.review.replaying import replay
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.common.archives import read_arrays
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Clock, Header, Paused, Struck
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game
from cocotaki.referee.typed import judge

HUGE = "9" * 5000


def declaring(path, shape, kind="|u1"):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": kind, "fortran_order": False, "shape": shape})
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("pictures.npy", header.getvalue())
    return path


@pytest.mark.parametrize(("shape", "kind"), [((7 * 10**9,), "|u1"), ((10**10, 0), "|u1"), ((10**10,), "<U0")])
def test_an_archive_that_declares_more_than_it_holds(tmp_path, shape, kind):
    with pytest.raises(FileError, match=r"a\.npz: damaged"):
        read_arrays(declaring(tmp_path / "a.npz", shape, kind), 10**9, "damaged")


def test_an_archive_that_unpacks_past_the_limit(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", samples=np.zeros(3_000_000, np.uint8))
    with pytest.raises(FileError, match="more than 2 MB"):
        read_arrays(tmp_path / "a.npz", 2_000_000, "damaged")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"hand = {HUGE}", "line 2: a number has more"),
        (f"hand = 0x{HUGE}", "line 2: a number has more"),
        (f'format = "{HUGE}"', "line 2: a number has more"),
        ("a." * 20_000 + "a = 1", "line 2: the line has more than 50 dots"),
        ("\n".join(f"options.o{i}.fine = 1" for i in range(20_000)), "characters at most"),
        ("\n".join(f"options.o{i}.fine = 1" for i in range(2000)), "'options' has more"),
    ],
    ids=range(6),
)
def test_an_edition(tmp_path, line, cause):
    (tmp_path / "house.toml").write_text(f'based_on = "rulebook"\n{line}')
    with pytest.raises(FileError, match=rf"house\.toml.*{cause}"):
        load_edition(str(tmp_path / "house.toml"))


def test_a_number_in_the_settings():
    home.settings_path().write_text(f'{{\n"hand": {HUGE}}}')
    with pytest.raises(FileError, match="line 2: a number has 5,000 digits"):
        Settings.load(home.settings_path())


@pytest.mark.parametrize("digits", [4000, 5000])
def test_a_number_after_a_flag(digits):
    assert "--hand" in refusal("play", "--players", "A,B", "--video", "none.mp4", "--hand", "9" * digits)


@pytest.mark.parametrize("told", [True, False])
def test_a_request_past_the_limit(client, host, told):
    body = b'{"hand": 5}' + b" " * 1_000_000
    sent = client.post(
        "/api/settings", content=body if told else iter([body]), headers={"content-type": "application/json"}
    )
    assert (sent.status_code, "1 MB" in sent.json()["error"], host.settings.hand) == (413, True, None)
    assert client.post("/api/film?name=a.mp4", content=body * 5).status_code == 200


@pytest.mark.parametrize(("member", "megabytes"), [("report.json", 1), ("session.jsonl", 50)])
def test_a_part_of_a_report(tmp_path, member, megabytes):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in ({"report.json": b'{"format": 1}'} | {member: b" " * (megabytes * 10**6 + 1)}).items():
            archive.writestr(name, data)
    with pytest.raises(FileError, match=rf"a\.zip: its {member} is larger than {megabytes} MB"):
        replay(tmp_path / "a.zip")


def test_a_part_that_holds_more_than_it_declares_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("report.json", bytes(30_000_000))
        archive.getinfo("report.json").file_size = 10
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match="damaged"):
            replay(tmp_path / "a.zip")
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("record", [Paused(1e308, True), Paused(-1e11, True), Clock(1, 1, 1e308), Struck(1, 1e308)])
def test_a_time_in_a_log(record):
    writer = SessionWriter(home.sessions_folder(), "evening", Header(Game(("Ann", "Ben"), 8)))
    writer.append([record])
    writer.close()
    with pytest.raises(FileError, match=r"line 2: '.*' is more than 10,000,000,000 seconds"):
        Session.read(writer.path)


def test_settings_past_the_limit():
    home.settings_path().write_text("{}" + " " * 1_000_000)
    with pytest.raises(FileError, match="larger than 1 MB"):
        Settings.load(home.settings_path())


def test_the_home_of_nobody():
    with pytest.raises(FileError, match=r"line 1: ~nobodyx.a\.toml"):
        judge("edition: ~nobodyx/a.toml\nplayers: A, B\nstart: red cow")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_full_standard_output(tmp_path, flags):
    (game := tmp_path / "game.txt").write_text("players: A, B\nstart: red cow\nA draws")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "judge", game, *flags], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "cocotaki: standard output: No space left on device\n")


@pytest.mark.parametrize("failing", ["pathlib.Path.mkdir", "os.fsync"])
def test_a_game_starts_on_a_full_disk_and_is_stored_once_there_is_room(monkeypatch, failing):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(failing, full)
        writer = SessionWriter(home.sessions_folder(), "evening", Header(Game(("Ann", "Ben"), 8)))
        writer.append([Paused(1, True)])
        assert "No space" in writer.trouble
    writer.append([Paused(2, False)])
    writer.close()
    assert (writer.trouble, [record.at for record in Session.read(writer.path).records]) == (None, [1, 2])
