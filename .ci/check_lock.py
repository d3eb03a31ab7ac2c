"""Shows that the lock fits pyproject.toml, and has a wheel for every computer on which start.py would install it."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from start import LOCK, LOCKING, MINORS, OLDEST_GLIBC, OLDEST_MACOS, ROOT, Python

UV = [sys.executable, "-m", "uv"]
# uv's name for each computer, then its system, machine and release.
COMPUTERS = [
    ("x86_64-pc-windows-msvc", "win32", "x86_64", []),
    ("x86_64-apple-darwin", "darwin", "x86_64", [OLDEST_MACOS]),
    ("aarch64-apple-darwin", "darwin", "arm64", [OLDEST_MACOS]),
    ("aarch64-apple-darwin", "darwin", "arm64", [14]),
    ("x86_64-manylinux_2_28", "linux", "x86_64", list(OLDEST_GLIBC)),
    ("aarch64-manylinux_2_28", "linux", "arm64", list(OLDEST_GLIBC)),
]


def is_current() -> bool:
    """uv keeps the versions in its output file wherever they still fit."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(LOCK, folder))
        subprocess.run([*UV, *LOCKING.split(), f"--python-version=3.{MINORS[0]}", "-o", copy], cwd=ROOT, check=True)
        return copy.read_text().splitlines() == LOCK.read_text().splitlines()


def missing_wheels(target: str, python: Python) -> str:
    """uv's complaint, or nothing. PyAudio is compiled everywhere but on Windows."""
    extras = ["--extra=test", *(["--extra=live"] if python.system == "win32" and not python.silence() else [])]
    command = [*UV, "pip", "compile", "pyproject.toml", "--quiet", "--constraint", LOCK.name, "--only-binary=:all:"]
    command += [*extras, f"--python-platform={target}", f"--python-version=3.{python.minor}"]
    macos = {"MACOSX_DEPLOYMENT_TARGET": f"{python.release[0]}.0"} if python.system == "darwin" else {}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | macos, capture_output=True, text=True)
    return (done.stderr or "uv failed") if done.returncode else ""


def main() -> None:
    if not is_current():
        sys.exit(f"{LOCK.name} does not fit pyproject.toml. Run: python3 start.py lock")
    cases = [
        (target, Python(minor, system, machine, release))
        for target, system, machine, release in COMPUTERS
        for minor in MINORS
    ]
    with ThreadPoolExecutor(6) as pool:  # each waits mostly for the index
        complaints = list(pool.map(lambda case: "" if case[1].obstacle() else missing_wheels(*case), cases))
    for (target, python), complaint in zip(cases, complaints, strict=True):
        verdict = complaint or python.obstacle() or python.silence() or "Every package has a wheel."
        print(f"{target} {'.'.join(map(str, python.release))}, Python 3.{python.minor}: {verdict}")
    sys.exit(any(complaints))


if __name__ == "__main__":
    main()
