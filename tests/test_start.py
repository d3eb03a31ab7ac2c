"""The launchers and start.py, on computers that we do not have, and against downloads that are served on loopback."""

import configparser
import functools
import hashlib
import http.server
import importlib.util
import io
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import tomllib
import zipfile
from pathlib import Path

import pytest
from tools import require
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
linux = pytest.mark.skipif(sys.platform != "linux", reason="runs Linux's launcher, and stand-ins that are scripts")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """A copy of it and of the launchers, in a folder with an awkward name."""
    folder = tmp_path / "Jürgen's 100% $game"
    shutil.copytree(ROOT / "launcher", folder / "launcher")
    for name in ("start.py", "Cocotaki.sh", "Cocotaki.command"):
        shutil.copy(ROOT / name, folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    spec = importlib.util.spec_from_file_location("start", folder / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def downloads(start, tmp_path):
    """Serves a uv and a Python, each a script that starts the real one, and pins them. Yields their folder."""
    (folder := tmp_path / "served").mkdir()
    version, python = sys.version_info, Path(sys._base_executable)
    with zipfile.ZipFile(folder / "uv.whl", "w") as wheel:
        wheel.writestr("uv-1.data/scripts/uv", f'#!/bin/sh\nexec "{find_uv_bin()}" "$@"\n')
    with tarfile.open(folder / "python.tar.gz", "w:gz") as archive:
        for name, text in (
            (f"bin/python3.{version.minor}", f'#!/bin/sh\nexec "{python}" "$@"\n'),
            (f"lib/python3.{version.minor}/_sysconfigdata__linux.py", "# system configuration\nbuild_time_vars = {}\n"),
        ):
            member = tarfile.TarInfo(f"python/{name}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:

        def pin(name):
            digest = hashlib.sha256((folder / name).read_bytes()).hexdigest()
            return {"sha256": digest, "url": f"http://127.0.0.1:{server.server_port}/{name}"}

        start.UV_LOCK.write_text(" ".join([f"Linux-{platform.machine()}", *pin("uv.whl").values()]) + "\n")
        build = {"name": "cpython", "os": "linux", "libc": "gnu", "arch": {"family": platform.machine()}}
        build |= {"major": 3, "minor": version.minor, "patch": version.micro, **pin("python.tar.gz")}
        (folder / "pythons.json").write_text(json.dumps({"ours": build}))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield folder
        server.shutdown()


@pytest.fixture
def double_click(start, downloads, tmp_path):
    """With no Python on the path but a broken one. start.py then only says which Python it runs on."""
    if sys.version_info >= (3, 14):
        pytest.skip("the stand-in is this Python, and the launchers ask for an older one")
    (path := tmp_path / "bin").mkdir()
    for program in ("sh", "dirname", "uname", "mkdir", "curl", "sha256sum", "unzip", "chmod", "mv", "rm"):
        require(program)
        (path / program).symlink_to(shutil.which(program))
    (path / "python3").symlink_to(shutil.which("false"))
    environment = {"PATH": path, "HOME": tmp_path, "UV_PYTHON_DOWNLOADS_JSON_URL": downloads / "pythons.json"}
    command = [start.ROOT / "Cocotaki.command", "--describe"]
    return lambda: subprocess.run(command, cwd="/", env=environment, input="", capture_output=True, text=True)


@linux
def test_the_launcher_fetches_uv_and_a_python_once(start, downloads, double_click):
    first = double_click()
    assert first.returncode == 0, first.stderr
    assert start.Python(*json.loads(first.stdout)) == start.Python.running()
    assert list(start.TOOLS.glob("python/cpython-3.*/bin/python3.*"))
    shutil.rmtree(downloads)
    assert (double_click().stdout, double_click().stderr) == (first.stdout, "")
    assert start.fetch_uv().is_file(), "start.py finds the launcher's"


@linux
@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [("uv.whl", b"!", "not what it should be"), ("python.tar.gz", b"\0", "Hash mismatch"), ("uv.whl", None, "online")],
)
def test_the_launcher_runs_no_download_that_has_changed_and_can_try_again(downloads, double_click, file, damage, cause):
    whole = (downloads / file).read_bytes()
    (downloads / file).write_bytes(whole + damage) if damage else (downloads / file).unlink()
    done = double_click()
    assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True), done.stderr
    (downloads / file).write_bytes(whole)
    assert double_click().returncode == 0


@linux
def test_start_py_runs_no_uv_that_has_changed_and_keeps_an_environment_that_works(start, downloads):
    whole = (downloads / "uv.whl").read_bytes()
    (downloads / "uv.whl").write_bytes(whole + b"!")
    with pytest.raises(SystemExit, match="not what it should be"):
        start.make_environment(start.Python.running())
    (downloads / "uv.whl").write_bytes(whole)
    assert start.make_environment(start.Python.running()) == start.Python.running()
    (mark := start.ENVIRONMENT / "installed-base").touch()
    start.make_environment(start.Python(15, "linux", "x86_64", [2, 36]))
    assert mark.exists()
    start.PYTHON.unlink()
    start.make_environment(start.Python.running())
    assert (start.PYTHON.exists(), mark.exists()) == (True, False)


@pytest.mark.parametrize(
    ("python", "asked_for"),
    [
        ((13, "win32", "x86_64", []), ["this"]),
        ((14, "linux", "x86_64", [2, 36]), ["this"]),
        ((14, "win32", "x86_64", []), ["another", "another", "this"]),  # which would have no microphone
        ((15, "linux", "x86_64", [2, 36]), ["another"] * 2),
        ((9, "darwin", "arm64", [15, 1]), ["another"] * 2),
        ((13, "linux", "x86_64", [2, 36], False), ["another"] * 2),
        ((14, "darwin", "x86_64", [15, 1]), ["another"] * 2),
        ((14, "darwin", "arm64", [13, 6]), ["another"] * 2),
        ((13, "win32", "arm64", []), ["another"] * 2),
        ((13, "win32", "32-bit", []), ["another"] * 2),
    ],
)
def test_uv_is_asked_for_another_python_only_if_this_one_will_not_do(start, monkeypatch, python, asked_for):
    asked = []
    monkeypatch.setattr(start, "run_uv", lambda *words, aloud: asked.append(words) or "offline")
    with pytest.raises(SystemExit, match="No Python could be set up"):
        start.make_environment(start.Python(*python))
    names = {sys.executable: "this", start.WANTED: "another"}
    assert [names[words[words.index("--python") + 1]] for words in asked] == asked_for


@pytest.mark.parametrize(
    ("python", "advice"),
    [
        ((13, "darwin", "x86_64", [12, 7]), "Update macOS"),
        ((13, "linux", "32-bit", [2, 36]), "64-bit"),
        ((13, "linux", "x86_64", []), "glibc"),
    ],
)
def test_a_computer_without_wheels_is_told_so_before_anything_is_fetched(start, python, advice):
    with pytest.raises(SystemExit, match=advice):
        start.make_environment(start.Python(*python))
    assert not start.TOOLS.exists()


def test_a_missing_pyaudio_is_explained(start, monkeypatch):
    assert "not made for Python 3.14" in start.install_sound(start.Python(14, "win32", "x86_64", []))
    monkeypatch.setattr(start, "missing_needs", lambda *_, **__: ["PortAudio"])
    assert "needs PortAudio" in start.install_sound(start.Python(13, "linux", "x86_64", []))


@pytest.mark.parametrize("brew", [None, "/opt/homebrew/bin/brew"])
def test_a_mac_is_offered_portaudio_only_if_it_has_homebrew_already(start, monkeypatch, brew):
    monkeypatch.setattr(start.shutil, "which", lambda _: brew)
    assert start.worth_installing(["PortAudio"], "darwin") == (["PortAudio"] if brew else [])


def test_windows_without_the_visual_cpp_runtime_is_offered_it(start, monkeypatch, tmp_path):
    windows, commands = start.Python(13, "win32", "x86_64", []), []
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    monkeypatch.setattr(start.shutil, "which", lambda name: name == "winget")
    monkeypatch.setattr(start, "succeeds", lambda command: commands.append(" ".join(command)) or True)
    start.install_system_packages(start.missing_needs(windows, testing=False), agreed=True)
    assert commands == ["winget install --exact --id Microsoft.VCRedist.2015+.x64"]
    (tmp_path / "System32").mkdir()
    (tmp_path / "System32" / "msvcp140_1.dll").touch()
    assert start.missing_needs(windows, testing=False) == []


def test_a_library_that_windows_cannot_load_is_explained_without_a_traceback(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed while importing onnxruntime')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-m", "cocotaki.app", "--no-browser", "--port", "0"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "vc_redist.x64.exe" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_only_a_failed_connection_is_blamed_on_the_network(start):
    assert "not made for this computer" in start.explain("error: No solution found when resolving dependencies")
    assert "online" in start.explain("error: Failed to fetch\n  cause: error sending request for url")
    assert "disk is full" in start.explain("No space left on device (os error 28)")
    assert "online" not in start.explain("error: command 'gcc' failed")


def test_the_launcher_is_put_in_the_menu(start, tmp_path, capsys):
    start.add_to_menu()
    assert "among your applications" in capsys.readouterr().err
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "share/applications/cocotaki.desktop", "utf-8")
    assert entry["Desktop Entry"]["Exec"] == f'sh "{tmp_path}/Jürgen\'s 100%% \\\\$game/Cocotaki.sh"'
    start.add_to_menu()
    assert capsys.readouterr().err == ""


def test_every_launcher_has_its_systems_line_ends_and_asks_for_what_start_py_does(start):
    batch, shell = ((ROOT / name).read_bytes().decode("ascii") for name in ("Cocotaki.bat", "Cocotaki.sh"))
    assert "\n" not in batch.replace("\r\n", "") and "\r" not in shell
    source = (ROOT / "start.py").read_text("utf-8")
    assert all(re.search(r'cpython-?>=[^"]+', launcher)[0] in source for launcher in (batch, shell))
    pins = re.findall(r"^(\S+) [0-9a-f]{64} https://\S+/uv-([\d.]+)-\S+\.whl$", start.UV_LOCK.read_text(), re.M)
    computers = [(system, machine) for system in ("darwin", "linux", "win32") for machine in ("arm64", "x86_64")]
    assert {name for name, _ in pins} == {start.Python(13, *each, []).uv_computer() for each in computers}
    assert len({version for _, version in pins}) == 1


def test_every_locked_package_has_its_hashes():
    hashed = re.findall(r"^(\S.*) \\\n +--hash=sha256:", (ROOT / "launcher" / "hashes.lock").read_text(), re.M)
    assert hashed == (ROOT / "requirements.lock").read_text().splitlines(), "run `start.py lock`"


def test_the_lock_pins_every_dependency_and_names_no_index():
    from packaging.requirements import Requirement

    locked = [Requirement(line) for line in (ROOT / "requirements.lock").read_text().splitlines()]
    assert all(not each.url and str(each.specifier).startswith("==") for each in locked)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for need in map(Requirement, [*project["dependencies"], *extras["live"], *extras["test"]]):
        versions = [str(each.specifier)[2:] for each in locked if each.name == need.name]
        assert versions and all(version in need.specifier for version in versions), f"{need}: run `start.py lock`"
