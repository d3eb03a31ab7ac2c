"""Sets Cocotaki up on a fresh machine, then runs it. It needs only Python 3.11 or later.

python3 start.py [--yes]               set up, then open the referee's pages
python3 start.py [--yes] ARGUMENTS     set up, then run `cocotaki ARGUMENTS`, such as `demo`
python3 start.py [--yes] test          set up, then run the tests
python3 start.py [--yes] lint          set up, then run ruff and mypy

System packages are installed only after asking; --yes answers for you.
On Windows, type `py` for `python3`. Only Debian has been tried; other Linuxes, macOS and Windows have not.
"""

from __future__ import annotations

import ctypes.util
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile")

INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
    "brew": ["brew", "install"],
}
ONLY_FOR_TESTS = ("PulseAudio", "Chromium", "poppler")
# For each need, its packages with each installer above.
PACKAGES = {
    "Python's venv": ("python3-venv", "", "", ""),
    "Python's headers": ("python3-dev", "python3-devel", "", ""),
    "a C compiler": ("gcc libc6-dev", "gcc", "gcc", ""),
    "OpenCV's libraries": ("libgl1 libglib2.0-0", "mesa-libGL glib2", "libglvnd glib2", ""),
    "PortAudio": ("portaudio19-dev libasound2-plugins", "portaudio-devel", "portaudio", "portaudio"),
    "a spare voice": ("espeak-ng", "espeak-ng", "espeak-ng", ""),
    "PulseAudio": ("pulseaudio pulseaudio-utils libasound2-plugins", "pulseaudio-utils", "libpulse", ""),
    "Chromium": ("chromium", "chromium", "chromium", ""),
    "poppler": ("poppler-utils", "poppler-utils", "poppler", "poppler"),
}
INSTALLING = {
    "": "Installing Cocotaki. The first time, this takes a few minutes.",
    "live": "Installing the microphone and loudspeaker.",
    "test": "Installing what the tests need.",
}


def missing_needs(testing: bool) -> list[str]:
    if os.name == "nt":
        return []  # the wheels bring everything
    includes = ("/usr/include", "/usr/local/include", "/opt/homebrew/include")
    present = {
        "PortAudio": any(Path(folder, "portaudio.h").exists() for folder in includes),
        "poppler": bool(shutil.which("pdftoppm")),
    }
    if sys.platform == "linux":
        plugins = [
            *Path("/usr").glob("lib*/*/alsa-lib/*pcm_pulse.so"),
            *Path("/usr").glob("lib*/alsa-lib/*pcm_pulse.so"),
        ]
        pulse = shutil.which("pulseaudio") and shutil.which("pactl") and plugins
        present |= {
            "Python's venv": bool(importlib.util.find_spec("ensurepip")),
            "Python's headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
            "a C compiler": bool(shutil.which("gcc")),
            "OpenCV's libraries": all(map(ctypes.util.find_library, ("GL", "glib-2.0"))),
            "a spare voice": bool(shutil.which("espeak-ng")),
            "PulseAudio": bool(pulse),
            "Chromium": any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
        }
    return [need for need, found in present.items() if not found and (testing or need not in ONLY_FOR_TESTS)]


def install_system_packages(needs: Sequence[str], agreed: bool) -> None:
    print(f"This computer lacks: {', '.join(needs)}.", file=sys.stderr)
    installer = next((name for name in INSTALLERS if shutil.which(name)), None)
    if installer is None:
        print("Please install that yourself (on a Mac, first get Homebrew from brew.sh).", file=sys.stderr)
        return
    column = list(INSTALLERS).index(installer)
    packages = [package for need in needs for package in PACKAGES[need][column].split()]
    as_root = [] if installer == "brew" or os.geteuid() == 0 else ["sudo"]
    command = [*as_root, *INSTALLERS[installer], *dict.fromkeys(packages)]
    if not packages:
        return
    if not (agreed or ask(f"Run `{' '.join(command)}`?")):
        print("Going on without it. To install it, run this again with --yes.", file=sys.stderr)
        return
    if installer == "apt-get":
        succeeds([*as_root, "apt-get", "update", "-qq"])
    if not succeeds(command):
        print("That did not work; going on without it.", file=sys.stderr)


def ask(question: str) -> bool:
    if not sys.stdin.isatty():
        return False  # nobody is there to answer
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def succeeds(command: Sequence[str | Path]) -> bool:
    """Set-up talks on standard error, so that standard output holds only what Cocotaki prints."""
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if Path("/opt/homebrew").is_dir():  # the compiler does not look there by itself
        environment = {"CPATH": "/opt/homebrew/include", "LIBRARY_PATH": "/opt/homebrew/lib", **environment}
    try:
        return subprocess.run(command, cwd=ROOT, stdout=sys.stderr, env=environment, check=False).returncode == 0
    except OSError:
        return False


def install(extra: str = "") -> bool:
    """Install the project or one extra, unless that was done for this very pyproject.toml in this very folder."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return True
    print(INSTALLING[extra], file=sys.stderr)
    project = f".[{extra}]" if extra else "."
    if not succeeds([PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", project]):
        return False
    stamp.write_text(wanted)
    return True


def set_up(testing: bool, agreed: bool) -> None:
    if needs := missing_needs(testing):
        install_system_packages(needs, agreed)
    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not has_pip and not succeeds([sys.executable, "-m", "venv", "--clear", ENVIRONMENT]):
        sys.exit(f"Python could not make its environment in {ENVIRONMENT}.")
    if not install() or (testing and not install("test")):
        sys.exit("The installation failed; the lines above say why. Is this computer online?")
    if "PortAudio" in missing_needs(testing=False) or not install("live"):
        print("Without PortAudio there is no microphone and no voice. Recordings still work.", file=sys.stderr)
    if not succeeds([PYTHON, "-P", "-m", "cocotaki.app", "fetch-voice"]):
        print("The system's own voice will be used for now.", file=sys.stderr)


def main(arguments: Sequence[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        # A Mac's own Python is too old, and stays first on the path when a newer one is installed.
        if newer := next(filter(None, (shutil.which(f"python3.{minor}") for minor in range(11, 20))), None):
            os.execv(newer, [newer, __file__, *arguments])
        sys.exit("Cocotaki needs Python 3.11 or later: https://www.python.org/downloads/")
    agreed = "--yes" in arguments
    arguments = [argument for argument in arguments if argument != "--yes"]
    task = arguments[0] if arguments else ""
    set_up(task in ("test", "lint"), agreed)
    if task == "lint":
        tools = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["mypy", "start.py", ".ci"])
        commands = [*([str(PYTHON), "-m", *tool] for tool in tools), [str(PYTHON.with_name("lint-imports"))]]
        return max(subprocess.call(command, cwd=ROOT) for command in commands)
    if task == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *(arguments[1:] or IN_PARALLEL)], cwd=ROOT)
    with subprocess.Popen([str(PYTHON), "-P", "-m", "cocotaki.app", *arguments]) as referee:
        while True:
            try:
                return referee.wait()
            except KeyboardInterrupt:
                continue  # the referee got it too, and closes its log


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on.")
