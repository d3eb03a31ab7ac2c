"""Builds the wheel, and uses it far from the checkout at both ends of what pyproject.toml allows.

The oldest Python gets the lowest version of each dependency, and the newest Python to be had gets the highest.
Name interpreters to try those instead, as in `check_wheel.py lowest-direct=python3.12 highest=python3.13`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from start import MINORS, ROOT, Python

UV = [sys.executable, "-m", "uv", "--quiet", "--no-config", "--no-python-downloads"]
MOST_MEGABYTES = 900


def copy_source(copy: Path) -> set[str]:
    """Copy what the wheel is built from, so that no old build can fill a gap. Returns what it must then hold."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    for folder in project["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", "*.pt", ".*"))
    wanted = {f"cocotaki/{path.relative_to(copy).as_posix()}" for path in copy.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", project["project"]["readme"], *project["project"]["license-files"]):
        shutil.copy(ROOT / name, copy / name)
    return wanted


def build(scratch: Path) -> Path:
    wanted = copy_source(scratch / "source")
    subprocess.run(
        [*UV, "build", "--wheel", f"--python={sys.executable}", "-o", scratch, scratch / "source"], check=True
    )
    shutil.rmtree(scratch / "source")
    [wheel] = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        if missing := wanted - set(archive.namelist()):
            sys.exit(f"The wheel lacks: {', '.join(sorted(missing))}")
    return wheel


def get_python(minor: int, scratch: Path) -> str | None:
    """From the path or from pyenv, or else fetched with micromamba."""
    name, pyenv = f"python3.{minor}", Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for found in (shutil.which(name), *map(str, pyenv.glob(f"versions/3.{minor}.*/bin/{name}"))):
        if found and (python := Python.behind([found])) and not python.obstacle():
            return found
    fetch = ["micromamba", "create", "-qy", "-p", str(scratch / name), "-c", "conda-forge", f"python=3.{minor}"]
    if shutil.which("micromamba") and subprocess.call(fetch) == 0:
        return str(scratch / name / "bin" / name)
    print(f"Python 3.{minor} is not to be had here.")
    return None


def use(wheel: Path, resolution: str, python: str) -> str:
    folder = Path(tempfile.mkdtemp(dir=wheel.parent))
    installed = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Named apart from the wheel, or they would not count as direct dependencies.
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    install = ["pip", "install", f"--python={installed}", f"--resolution={resolution}", "--only-binary=:all:"]
    subprocess.run([*UV, "venv", f"--python={python}", folder / "venv"], cwd=folder, check=True)
    subprocess.run([*UV, *install, "--compile-bytecode", wheel, *needs], cwd=folder, check=True)
    megabytes = sum(path.lstat().st_size for path in (folder / "venv").rglob("*")) // 1_000_000
    if megabytes >= MOST_MEGABYTES:
        sys.exit(f"The install takes {megabytes} MB; it must stay under {MOST_MEGABYTES}.")
    environment = os.environ | {"COCOTAKI_HOME": str(folder / "home"), "PYTHONPATH": ""}
    environment["ALSA_CONFIG_PATH"] = str(ROOT / "tests" / "no-sound.conf")
    subprocess.run([installed, ROOT / ".ci" / "use_installed.py"], cwd=folder, env=environment, check=True)
    version = subprocess.check_output([installed, "--version"], text=True).strip()
    return f"The wheel works on {version} with the {resolution} dependencies, and takes {megabytes} MB installed."


def check(scratch: Path, named: list[str]) -> None:
    def first_of(minors: tuple[int, ...]) -> str:
        return next(filter(None, (get_python(minor, scratch) for minor in minors)))

    ends = [each.split("=", 1) for each in named] or [
        ["lowest-direct", first_of(MINORS)],
        ["highest", first_of(MINORS[::-1])],
    ]
    wheel = build(scratch)
    with ThreadPoolExecutor(2) as pool:
        for verdict in pool.map(lambda end: use(wheel, *end), ends):
            print(verdict)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder), sys.argv[1:])
