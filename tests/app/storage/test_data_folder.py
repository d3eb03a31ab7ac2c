"""The data folder as a whole: who can read it, what erasing leaves, and what works when it cannot be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from command import COMMAND, run
from disk import room_for
from pages import as_owner, client_of, serving
from tools import require
from waiting import until
from websockets.sync.client import connect

from cocotaki.app.storage import home, stores
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.stores import Store
from cocotaki.app.storage.token import phones_token
from cocotaki.app.web.causes import without_folders
from cocotaki.app.web.host import Host
from cocotaki.app.web.phone_listener import ensure_certificate

VERSION_2 = Path(__file__).parents[2] / "fixtures" / "version-2"
WON, MARKER = "2026-12-31-115752", "marker"
posix = pytest.mark.skipif(os.name == "nt", reason="needs the rights of POSIX")


@pytest.fixture
def family(own_home):
    shutil.copytree(VERSION_2, own_home, dirs_exist_ok=True)
    for beside in ("won.json", "ended.json", "unfinished.json", "report.zip"):
        (own_home / beside).unlink()
    return own_home


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file() and "speech" not in path.parts]


def open_to_others(paths):
    return [path for path in paths if not path.is_symlink() and path.stat().st_mode & 0o077]


def test_no_marker_outlasts_erasing_everything(family, client, host):
    child = {"name": f"{MARKER} a", "said_as": MARKER, "limit": 9}
    chosen = {"camera": f"rtsp://ann:{MARKER}@127.0.0.1:1/", "microphone": f"{MARKER}'s phone", "clips": "off"}
    (Store.EDITIONS.path / f"{MARKER}.toml").write_text(f'based_on = "rulebook"\n[options.{MARKER}]\nhand = 5')
    house = {"edition": MARKER, "rules": [MARKER, "red-alert"], "players": [child]}
    for changes in (house, {"players": [{"name": MARKER}], "animals": [MARKER], **chosen}):
        assert client.post("/api/settings", json=changes).status_code == 200
    ensure_certificate(Store.CERTIFICATE.path, ["127.0.0.1"])
    phones_token()
    for store in (Store.DECKS, Store.VOICES, Store.PLAYED, Store.SESSIONS, Store.TALLIES, Store.CLIPS, Store.FILMS):
        store.path.mkdir(exist_ok=True)
        (store.path / MARKER).write_text(MARKER)
    for name in ("diagnostics.log", "diagnostics.log.1", "settings-unreadable-1.json", ".draft-a1b2c3d4"):
        (family / name).write_text(MARKER)
    assert all(store.path.exists() for store in Store if store.erased_with)

    assert client.post("/api/data/everything/erase").status_code == 200
    assert {path.name for path in files(family)} - {"changes.lock"} == {"settings.json", "pages.token"}
    assert [path for path in files(family) if MARKER.encode() in path.read_bytes().lower()] == []
    assert MARKER not in str(host.view).lower()
    stored = Settings.load(home.settings_path())
    assert (stored.clips, stored.edition, stored.rules) == ("off", "rulebook", ("red-alert",))


@posix
def test_what_the_stores_python_has_hidden_on_windows_is_found_and_shown(tmp_path, monkeypatch):
    usual = tmp_path / "Local" / "cocotaki"
    monkeypatch.delenv("COCOTAKI_HOME")
    monkeypatch.setattr(stores, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(stores, "user_data_path", lambda *_, **__: usual)
    assert stores.folder() == usual
    hidden = usual.parent / "Packages/PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0/LocalCache/Local/cocotaki"
    hidden.mkdir(parents=True)
    assert stores.folder() == hidden, "by another Python"
    usual.symlink_to(hidden)
    assert stores.folder() == hidden, "by the Store's, to which it seems to lie in the usual place"


def test_erasing_switches_no_microphone_on():
    assert Settings(microphone=None).impersonal().microphone is None


def test_a_start_clears_away_the_drafts_of_a_crash_and_not_those_being_written(family):
    dying = "import os, sys, pathlib, cocotaki.common.files as f\n"
    dying += "os.fsync = lambda _: os._exit(0); f.write_atomically(pathlib.Path(sys.argv[1]), b'Ann')"
    subprocess.run([sys.executable, "-c", dying, family / "clips" / WON / "1.mp4"], check=True)
    (family / ".draft-a1b2c3d4").touch()
    stay = {family / f".draft-{os.getpid()}-a1b2c3d4", family / ".draft-of my letter"}
    for path in stay:
        path.touch()
    assert len(list(family.rglob(".draft-*"))) == 4
    run("log")
    assert set(family.rglob(".draft-*")) == stay


@posix
def test_all_that_is_stored_is_declared_and_for_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("COCOTAKI_HOME", str(folder := tmp_path / "new"))

    def half_a_video():
        yield b"film"
        until(lambda: list(folder.glob("video-copies/*/video")))
        assert open_to_others([folder, *folder.rglob("*")]) == []

    with serving() as server, httpx.Client(base_url=server.url, headers=as_owner(), trust_env=False) as program:
        program.post("api/settings", json={"hand": 5}, timeout=120).raise_for_status()
        program.post("api/film?name=a.mp4", content=half_a_video(), timeout=120).raise_for_status()
        assert set(folder.iterdir()) <= {store.path for store in Store}


@posix
@pytest.mark.parametrize("shared", [False, True])
def test_what_an_earlier_release_left_open_is_closed_and_nothing_else(family, shared):
    if shared:
        (family / "letters").mkdir()
    for path in (path for path in (family, *family.iterdir()) if not path.is_symlink()):
        path.chmod(0o755)
    run("log")
    assert open_to_others([family, *family.iterdir()]) == ([family, family / "letters"] if shared else [])


def test_pages_at_another_port_keep_their_score_in_a_file_of_their_own(family):
    with serving() as server:
        httpx.get(f"{server.url}api/data", headers=as_owner(), trust_env=False, timeout=120).raise_for_status()
    assert [path.name.startswith(".evening-") for path in home.sessions_folder().glob(".evening*")] == [True]


def test_a_folder_in_place_of_the_settings_is_named_and_left_alone():
    (home.settings_path() / "mine").mkdir(parents=True)
    with Host() as host:
        assert "(settings.json: this is a folder, not a file)" in host.view["notice"]
        assert client_of(host).post("/api/settings", json={"hand": 5}).json()["settings"]["hand"] == 5
        assert client_of(host).post("/api/data/everything/erase").status_code == 200
    assert (home.settings_path() / "mine").is_dir()


@posix
def test_a_read_only_folder_is_named_and_can_be_read(family):
    command = COMMAND
    if os.geteuid() == 0:  # who could write anyway
        require("setpriv")
        command = ["setpriv", "--bounding-set=-dac_override", *COMMAND]
    folders = [path for path in (family, *family.rglob("*")) if path.is_dir() and not path.is_symlink()]
    for folder in folders:
        folder.chmod(0o500)
    try:
        with serving(command=command) as server, httpx.Client(trust_env=False, timeout=120) as program:
            token = "?" + server.link.partition("?")[2]
            with connect(f"ws{server.url[4:]}api/view{token}", open_timeout=120, proxy=None) as link:
                assert "cannot write in the data folder (Permission denied)" in link.recv(120)
            for page in ("", "/latest/unfinished", f"/{WON}", f"/{WON}/export/txt", f"/{WON}/clips/23100.mp4"):
                assert program.get(f"{server.url}api/games{page}{token}").status_code == 200, page
            refused = program.post(f"{server.url}api/games/{WON}/delete{token}").json()["error"]
            assert refused == f"clips/{WON}: cannot be deleted: Permission denied"
    finally:
        for folder in folders:
            folder.chmod(0o700)


def test_the_pages_start_and_name_a_fault_when_even_the_folder_for_temporary_files_is_full(family, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", None)
    home.settings_path().write_text("{")
    with room_for(0), Host() as host:
        notice = host.view["notice"]
    assert "settings.json" in notice and str(family) not in notice


def test_no_error_on_the_pages_shows_a_folder_of_this_computer(family):
    home.settings_path().write_text("{")
    (home.sessions_folder() / "torn.jsonl").write_text("torn")
    (home.editions_folder() / "faulty.toml").write_text("hand = ")
    with Host() as host:
        client = client_of(host)
        shown = [
            host.view["notice"],
            client.get("/api/games").json()[0]["error"],
            client.get("/api/games/torn").json()["error"],
            client.get("/api/games/gone").json()["error"],
            client.post("/api/settings", json={"edition": "faulty"}).json()["error"],
            without_folders(str(OSError(2, "No such file", str(Path.home() / "a.mp4"))), host.messages),
        ]
    names = ["settings.json", "torn.jsonl", "torn.jsonl", "gone", "faulty.toml", "'a.mp4'"]
    assert [text for text, name in zip(shown, names, strict=True) if name not in text or str(family) in text] == []
