"""Builds the wheel, installs it alone in a new environment, and uses it far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_MEGABYTES = 900
DEMO_FINES = ["sound-on-silent", "no-match"]


def copy_source(copy: Path) -> set[str]:
    """Copy what the wheel is built from, so that no old build can fill a gap. Returns what it must then hold."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    for folder in project["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", "*.pt", ".*"))
    wanted = {f"cocotaki/{path.relative_to(copy).as_posix()}" for path in copy.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", project["project"]["readme"], *project["project"]["license-files"]):
        shutil.copy(ROOT / name, copy)
    return wanted


def check(scratch: Path) -> None:
    environment = {**os.environ, "COCOTAKI_HOME": str(scratch / "home"), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    programs = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: str | Path) -> bytes:
        return subprocess.check_output([programs / program, *arguments], cwd=scratch, env=environment)

    venv.create(programs.parent, with_pip=True)
    wanted = copy_source(scratch / "source")
    run("pip", "wheel", "--no-deps", scratch / "source")
    shutil.rmtree(scratch / "source")
    [wheel] = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        if missing := wanted - set(archive.namelist()):
            sys.exit(f"The wheel lacks: {', '.join(sorted(missing))}")

    run("pip", "install", wheel)
    fines = [fine["mistake"] for fine in json.loads(run("cocotaki", "demo", "--json"))["fines"]]
    if fines != DEMO_FINES:
        sys.exit(f"The installed demo fined {fines}, not {DEMO_FINES}.")
    run("cocotaki", "deck", "print")

    megabytes = sum(path.lstat().st_size for path in programs.parent.rglob("*")) // 1_000_000
    if megabytes >= MOST_MEGABYTES:
        sys.exit(f"The install takes {megabytes} MB; it must stay under {MOST_MEGABYTES}.")
    print(f"The wheel ({wheel.stat().st_size // 1_000_000} MB) works, and takes {megabytes} MB installed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))
