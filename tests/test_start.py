"""start.py on computers that we do not have, and on small real environments."""

import configparser
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """A copy of it, in a folder with an awkward name."""
    folder = tmp_path / "Jürgen's 100% $game"
    folder.mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    spec = importlib.util.spec_from_file_location("start", shutil.copy(ROOT / "start.py", folder))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize(
    ("python", "advice"),
    [
        ((15, "linux", "x86_64", [2, 36]), "not for 3.15. Install Python 3.13"),
        ((9, "darwin", "arm64", [15, 1]), "not for 3.9. Install Python 3.13"),
        ((13, "linux", "x86_64", [2, 36], False), "this build of 3.13"),
        ((13, "darwin", "x86_64", [12, 7]), "Update macOS"),
        ((14, "darwin", "x86_64", [15, 1]), "onnxruntime is not made for Python 3.14"),
        ((14, "darwin", "arm64", [13, 6]), "onnxruntime is not made for Python 3.14"),
        ((13, "win32", "arm64", []), "Windows installer (64-bit)"),
        ((13, "win32", "32-bit", []), "Windows installer (64-bit)"),
        ((13, "linux", "32-bit", [2, 36]), "64-bit"),
        ((13, "linux", "x86_64", []), "glibc"),
    ],
)
def test_a_python_without_wheels_is_told_what_to_do(start, monkeypatch, python, advice):
    monkeypatch.setattr(start, "other_pythons", list)
    with pytest.raises(SystemExit) as refusal:
        start.find_python(start.Python(*python))
    assert advice in str(refusal.value) and "online" not in str(refusal.value)


@pytest.mark.parametrize(
    ("running", "installed", "chosen"),
    [(13, [14, 13], None), (14, [14], None), (14, [14, 12], 12), (15, [14], 14), (15, [14, 13, 11], 13)],
)
def test_windows_gets_a_python_with_a_microphone_if_it_has_one(start, monkeypatch, running, installed, chosen):
    monkeypatch.setattr(start, "other_pythons", lambda: [[14], [13], [12], [11]])
    monkeypatch.setattr(
        start.Python,
        "behind",
        lambda command: start.Python(*command, "win32", "x86_64", []) if command[0] in installed else None,
    )
    assert start.find_python(start.Python(running, "win32", "x86_64", [])) == (chosen and [chosen])


def test_a_missing_pyaudio_is_explained(start, monkeypatch):
    assert "Install Python 3.13" in start.install_sound(start.Python(14, "win32", "x86_64", []))
    monkeypatch.setattr(start, "missing_needs", lambda testing: ["PortAudio"])
    assert "--yes" in start.install_sound(start.Python(13, "linux", "x86_64", []))


@pytest.mark.parametrize("brew", [None, "/opt/homebrew/bin/brew"])
def test_a_mac_is_offered_portaudio_only_if_it_has_homebrew_already(start, monkeypatch, brew):
    monkeypatch.setattr(start.shutil, "which", lambda _: brew)
    monkeypatch.setattr(start, "missing_needs", lambda testing: ["PortAudio"])
    assert start.worth_installing(["PortAudio"], "darwin") == (["PortAudio"] if brew else [])
    assert ("--yes" in start.install_sound(start.Python(13, "darwin", "arm64", [15]))) == bool(brew)


def test_only_a_failed_connection_is_blamed_on_the_network(start):
    no_wheel = "ERROR: No matching distribution found for onnxruntime"
    assert "not made for this computer" in start.explain(no_wheel)
    assert "online" in start.explain(f"WARNING: Retrying after connection broken by 'NewConnectionError'\n{no_wheel}")
    assert "disk is full" in start.explain("OSError: [Errno 28] No space left on device")
    assert "online" not in start.explain("error: command 'gcc' failed")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in interpreter is a shell script")
@pytest.mark.parametrize("maker", ["this", "older", "elsewhere", "removed"])
def test_only_an_environment_of_another_python_is_made_anew(start, monkeypatch, maker):
    running, commands = start.Python.running(), []
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", start.ENVIRONMENT], check=True)
    start.PYTHON.with_name("pip").touch()
    if maker != "this":
        start.PYTHON.unlink()
    if other := {"older": running._replace(minor=10), "elsewhere": running._replace(home="/other")}.get(maker):
        start.PYTHON.write_text(f"#!/bin/sh\necho '{json.dumps(other)}'\n")
        start.PYTHON.chmod(0o755)
    monkeypatch.setattr(start, "succeeds", lambda command: commands.append(command[2:4]) or True)
    start.make_environment(running)
    assert commands == ([] if maker == "this" else [["venv", "--clear"]])


@pytest.mark.skipif(sys.platform != "linux", reason="runs Linux's launcher")
def test_the_launcher_starts_from_anywhere_and_is_in_the_menu(start, tmp_path, capsys):
    start.write_launchers()
    assert "double-click" in capsys.readouterr().err
    answer = subprocess.check_output([start.ROOT / "Cocotaki.sh", "--describe"], cwd="/", stdin=subprocess.DEVNULL)
    assert start.Python(*json.loads(answer)) == start.Python.running()
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "share/applications/cocotaki.desktop", "utf-8")
    assert entry["Desktop Entry"]["Exec"] == f'sh "{tmp_path}/Jürgen\'s 100%% \\\\$game/Cocotaki.sh"'
    start.write_launchers()
    assert capsys.readouterr().err == ""


def test_windows_and_macos_get_their_own_kind_of_launcher(start):
    [(path, text)] = start.launchers("win32", r"C:\Users\Jürgen\100%\python.exe").items()
    assert path.name == "Cocotaki.bat" and "\n" not in text.replace("\r\n", "")
    assert text.index("chcp 65001") < text.index(r'"PYTHON=C:\Users\Jürgen\100%%\python.exe"')
    assert [path.name for path in start.launchers("darwin", "/usr/local/bin/python3")] == ["Cocotaki.command"]


def test_the_lock_pins_every_dependency_and_names_no_index():
    from packaging.requirements import Requirement

    locked = [Requirement(line) for line in (ROOT / "requirements.lock").read_text().splitlines()]
    assert all(not each.url and str(each.specifier).startswith("==") for each in locked)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for need in map(Requirement, [*project["dependencies"], *extras["live"], *extras["test"]]):
        versions = [str(each.specifier)[2:] for each in locked if each.name == need.name]
        assert versions and all(version in need.specifier for version in versions), f"{need}: run `start.py lock`"
