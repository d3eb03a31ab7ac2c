"""Sets Cocotaki up on a fresh machine, then runs it. It needs only Python 3.11 to 3.14.

python3 start.py [--yes]               set up, then open the referee's pages
python3 start.py [--yes] ARGUMENTS     set up, then run `cocotaki ARGUMENTS`, such as `demo`
python3 start.py [--yes] test          set up, then run the tests
python3 start.py [--yes] lint          set up, then check style, types and imports; only this needs Node.js
python3 start.py lock [--upgrade]      write requirements.lock afresh from pyproject.toml

System packages are installed only after asking; --yes answers for you.
On Windows, type `py` for `python3`. Only Debian has been tried; other Linuxes, macOS and Windows have not.
"""

# Pythons as old as 3.8 must get as far as `find_python`.
from __future__ import annotations

import contextlib
import ctypes.util
import hashlib
import importlib.util
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
ENVIRONMENT, LOCK = ROOT / ".venv", ROOT / "requirements.lock"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile")
LOCKING = "pip compile pyproject.toml --quiet --universal --extra live --extra test --no-header --no-annotate"

MINORS = (11, 12, 13, 14)  # of Python 3
OLDEST_MACOS, OLDEST_GLIBC = 13, (2, 28)
GET_PYTHON = "Install Python 3.13 from https://www.python.org/downloads/, then run this again. It will be found."

INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
    "brew": ["brew", "install"],
}
ONLY_FOR_TESTS = ("PulseAudio", "Chromium", "poppler", "ffmpeg", "strace")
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
    "strace": ("strace", "strace", "strace", ""),
    "ffmpeg": ("ffmpeg", "ffmpeg-free", "ffmpeg", "ffmpeg"),
    "Node.js": ("nodejs npm", "nodejs npm", "nodejs npm", "node"),  # only for `lint`
}
INSTALLING = {
    "": "Installing Cocotaki. The first time, this takes a few minutes.",
    "live": "Installing the microphone and loudspeaker.",
    "test": "Installing what the tests need.",
}
# What pip prints, and what that means. Without a network it also finds no wheel, so the order matters.
FAILURES = {
    "No space left|not enough space": "The disk is full. Cocotaki needs about 1 GB.",
    "NewConnectionError|NameResolutionError|ProxyError|TimeoutError|timed out|Temporary failure in name": (
        "The packages could not be downloaded. Is this computer online?"
    ),
    "No matching distribution|ResolutionImpossible": (
        f"A package is not made for this computer and this Python; the lines above name it. {GET_PYTHON}"
    ),
}


class Python(NamedTuple):
    """An interpreter and its computer, as far as they decide which wheels fit."""

    minor: int
    system: str  # as `sys.platform` names it
    machine: str  # x86_64, arm64, or whatever else it is called
    release: list[int]  # of macOS, or of glibc; empty for anything else
    standard: bool = True  # CPython, and not its free-threaded build
    home: str = ""

    @classmethod
    def running(cls) -> Python:
        # On Windows, `platform` names the processor even when the interpreter is emulated.
        machine = sysconfig.get_platform() if os.name == "nt" else platform.machine()
        names = {"win-amd64": "x86_64", "win-arm64": "arm64", "aarch64": "arm64"}
        libc, libc_version = platform.libc_ver()
        release = platform.mac_ver()[0] or (libc_version if libc == "glibc" else "")
        return cls(
            sys.version_info.minor,
            sys.platform,
            names.get(machine, machine) if sys.maxsize > 2**32 else "32-bit",
            [int(part) for part in re.findall(r"\d+", release)[:2]],
            platform.python_implementation() == "CPython" and not sysconfig.get_config_var("Py_GIL_DISABLED"),
            os.path.realpath(sys.base_prefix),
        )

    @classmethod
    def behind(cls, command: Sequence[str | Path]) -> Python | None:
        """None if the command starts no Python."""
        environment = {**os.environ, "SYSTEM_VERSION_COMPAT": "0"}  # or some builds call every recent macOS 10.16
        try:
            asking = [*command, __file__, "--describe"]
            answer = subprocess.run(asking, capture_output=True, stdin=subprocess.DEVNULL, env=environment, timeout=60)
            return cls(*json.loads(answer.stdout))
        except (OSError, ValueError, subprocess.SubprocessError):
            return None

    def obstacle(self) -> str | None:
        """Why Cocotaki cannot be installed with it, and what to do."""
        if self.system == "darwin" and self.release < [OLDEST_MACOS] and self.release != [10, 16]:
            return f"Cocotaki needs macOS {OLDEST_MACOS} or later, since onnxruntime does. Update macOS if you can."
        if self.system == "win32" and self.machine != "x86_64":
            return (
                "Cocotaki's libraries are made only for the 64-bit x86 Python, which Windows 11 also runs on ARM. "
                f"{GET_PYTHON} Choose 'Windows installer (64-bit)'."
            )
        if self.system not in ("win32", "darwin", "linux") or self.machine not in ("x86_64", "arm64"):
            return "Cocotaki needs a 64-bit Windows, macOS or Linux, on an Intel, AMD or ARM processor."
        if self.system == "linux" and tuple(self.release) < OLDEST_GLIBC:
            return "Cocotaki needs a Linux with glibc 2.28 or later, such as Debian 10 or Ubuntu 20.04 and newer."
        if self.minor not in MINORS or not self.standard:
            kind = "" if self.standard else "this build of "
            return f"Cocotaki's libraries are made for Python 3.11 to 3.14, not for {kind}3.{self.minor}. {GET_PYTHON}"
        if self.system == "darwin" and self.minor == 14 and (self.machine == "x86_64" or self.release < [14]):
            return f"On this Mac, onnxruntime is not made for Python 3.14. {GET_PYTHON}"
        return None

    def silence(self) -> str | None:
        """Why it would have no PyAudio, and what to do."""
        if self.system == "win32" and self.minor == 14:
            return f"On Windows, PyAudio is not made for Python 3.14. {GET_PYTHON}"
        return None


def other_pythons() -> Iterator[list[str]]:
    """Commands that may start one, the newest first. A Mac's own Python stays first on the path, however old."""
    for version in (f"3.{minor}" for minor in reversed(MINORS)):
        if os.name == "nt":
            yield ["py", f"-{version}"]
            yield ["py", f"-V:{version}"]  # the x64 build's own tag, for where the ARM build is preferred
        for folder in ("", "/opt/homebrew/bin/", "/usr/local/bin/"):
            if found := shutil.which(f"{folder}python{version}"):
                yield [found]


def find_python(running: Python) -> list[str] | None:
    """The command for a Python that does better than this one, if one is needed. Exits if none will do."""
    if not (running.obstacle() or running.silence()):
        return None
    others = [(command, Python.behind(command)) for command in other_pythons()]
    usable = [(command, python) for command, python in others if python and not python.obstacle()]
    if whole := [command for command, python in usable if not python.silence()]:
        return whole[0]
    if running.obstacle() and not usable:
        sys.exit(running.obstacle())
    return usable[0][0] if running.obstacle() else None


def missing_needs(testing: bool) -> list[str]:
    if os.name == "nt":
        return []  # the wheels bring everything
    includes = ("/usr/include", "/usr/local/include", "/opt/homebrew/include")
    present = {
        "PortAudio": any(Path(folder, "portaudio.h").exists() for folder in includes),
        "poppler": bool(shutil.which("pdftoppm")),
        "ffmpeg": bool(shutil.which("ffmpeg")),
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
            "strace": bool(shutil.which("strace")),
            "PulseAudio": bool(pulse),
            "Chromium": any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
        }
    return [need for need, found in present.items() if not found and (testing or need not in ONLY_FOR_TESTS)]


def worth_installing(needs: Sequence[str], system: str) -> list[str]:
    """The browser hears and speaks without PortAudio, so no family need get Homebrew for that."""
    without_installer = system == "darwin" and not shutil.which("brew")
    return [need for need in needs if not (without_installer and need == "PortAudio")]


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
    if not (sys.stdin and sys.stdin.isatty()):
        return False  # nobody is there to answer
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def build_environment() -> dict[str, str]:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if Path("/opt/homebrew").is_dir():  # the compiler does not look there by itself
        environment = {"CPATH": "/opt/homebrew/include", "LIBRARY_PATH": "/opt/homebrew/lib", **environment}
    return environment


def succeeds(command: Sequence[str | Path]) -> bool:
    """Set-up talks on standard error, so that standard output holds only what Cocotaki prints."""
    try:
        return subprocess.call(command, cwd=ROOT, stdout=sys.stderr, env=build_environment()) == 0
    except OSError:
        return False


def explain(pip_output: str) -> str:
    meanings = (meaning for signs, meaning in FAILURES.items() if re.search(signs, pip_output))
    return next(meanings, "The installation failed; the lines above say why.")


def install(extra: str = "") -> str | None:
    """Install the project or one extra at the locked versions, unless that is done. Returns why it failed."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes() + os.fsencode(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return None
    print(INSTALLING[extra], file=sys.stderr)
    # Only PyAudio is ever compiled. Any other missing wheel must fail at once, and by name.
    wheels = "--prefer-binary" if extra == "live" else "--only-binary=:all:"
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", wheels, "--constraint", LOCK.name, "--editable"]
    pip = subprocess.run(
        [*command, f".[{extra}]" if extra else "."],
        cwd=ROOT,
        env=build_environment(),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if pip.returncode:
        print(pip.stdout + pip.stderr, file=sys.stderr)
        return explain(pip.stderr)
    stamp.write_text(wanted)
    return None


def make_environment(running: Python) -> None:
    """Compiled packages fit only the Python that installed them, so another one's environment is made anew."""
    maker = Python.behind([PYTHON])
    if maker and maker._replace(release=running.release) == running and any(PYTHON.parent.glob("pip*")):
        return
    if ENVIRONMENT.exists():
        print(f"Making {ENVIRONMENT} anew for Python 3.{running.minor}. Your games are kept.", file=sys.stderr)
    if not succeeds([base_python(), "-m", "venv", "--clear", ENVIRONMENT]):
        sys.exit(f"Python could not make its environment in {ENVIRONMENT}.")


def base_python() -> str:
    """This Python, outside any environment that it may be running in."""
    return getattr(sys, "_base_executable", sys.executable)


def install_sound(running: Python) -> str | None:
    """Returns why there will be none."""
    if silence := running.silence():
        return silence
    if "PortAudio" in missing_needs(testing=False):
        how = ": run this again with --yes" if worth_installing(["PortAudio"], running.system) else ""
        return f"PyAudio is left out, since it needs PortAudio{how}."
    return install("live")


def set_up(running: Python, testing: bool, agreed: bool) -> None:
    if needs := worth_installing(missing_needs(testing), running.system):
        install_system_packages(needs, agreed)
    make_environment(running)
    if failure := install() or (install("test") if testing else None):
        sys.exit(failure)
    if failure := install_sound(running):
        print(f"{failure} The pages will hear and speak through the browser.", file=sys.stderr)
    if not succeeds([PYTHON, "-P", "-m", "cocotaki.app", "fetch-voice"]):
        print("The system's own voice will be used for now.", file=sys.stderr)


def launchers(system: str, python: str) -> dict[Path, str]:
    """The files to double-click, with their text. The window stays open after a failure, so that it can be read."""
    if system == "win32":
        python = python.replace("%", "%%")
        lines = ["@echo off", "chcp 65001 >nul", f'set "PYTHON={python}"', 'if not exist "%PYTHON%" set "PYTHON=py"']
        return {ROOT / "Cocotaki.bat": "\r\n".join([*lines, '"%PYTHON%" "%~dp0start.py" %* || pause', ""])}
    script = (
        f"#!/bin/sh\npython={shlex.quote(python)}\n"
        '[ -x "$python" ] || python=python3\n'
        '"$python" "$(dirname "$0")/start.py" "$@" || { echo "Press Enter to close."; read -r _; }\n'
    )
    if system == "darwin":
        return {ROOT / "Cocotaki.command": script}
    # A desktop entry is unescaped twice: as a string, and then as a quoted argument.
    path = re.sub(r'(["`$\\])', r"\\\1", str(ROOT / "Cocotaki.sh")).replace("\\", "\\\\").replace("%", "%%")
    entry = f'[Desktop Entry]\nType=Application\nName=Cocotaki\nExec=sh "{path}"\nIcon=applications-games\n'
    menu = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "applications")
    return {ROOT / "Cocotaki.sh": script, menu / "cocotaki.desktop": entry + "Terminal=true\nCategories=Game;\n"}


def write_launchers() -> None:
    for path, text in launchers(sys.platform, base_python()).items():
        with contextlib.suppress(OSError):  # the command works without them
            is_new = not path.exists()
            path.parent.mkdir(parents=True, exist_ok=True)
            # Only when it differs, since Windows goes on reading a batch file while it runs.
            if is_new or path.read_bytes() != os.fsencode(text):
                path.write_bytes(os.fsencode(text))
                path.chmod(0o755)
            if is_new:
                how = "choose Cocotaki among your applications" if path.parent != ROOT else f"double-click {path}"
                print(f"Next time, you can {how}.", file=sys.stderr)


def run_to_end(command: Sequence[str | Path]) -> int:
    with subprocess.Popen(command) as child:
        while True:
            try:
                return child.wait()
            except KeyboardInterrupt:
                continue  # the referee got it too, and closes its log


def lint(agreed: bool) -> int:
    """.pre-commit-config.yaml runs the same checks."""
    if not shutil.which("npm"):
        install_system_packages(["Node.js"], agreed)
    tools = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["mypy", "start.py", ".ci"])
    commands = [[str(PYTHON), "-m", *tool] for tool in tools]
    commands += [[str(PYTHON.with_name("lint-imports"))], [str(PYTHON), ".ci/check_javascript.py"]]
    return max(subprocess.call(command, cwd=ROOT) for command in commands)


def main(arguments: Sequence[str]) -> int:
    running = Python.running()
    if list(arguments) == ["--describe"]:
        print(json.dumps(running))
        return 0
    if better := find_python(running):
        return run_to_end([*better, __file__, *arguments])
    agreed = "--yes" in arguments
    arguments = [argument for argument in arguments if argument != "--yes"]
    task = arguments[0] if arguments else ""
    if task == "lock":
        # Without the project itself, whose new needs may be just what the old lock refuses.
        make_environment(running)
        locking = [*LOCKING.split(), f"--python-version=3.{MINORS[0]}", f"--output-file={LOCK.name}", *arguments[1:]]
        steps = (["pip", "install", "--quiet", "uv"], ["uv", *locking])
        return 0 if all(succeeds([PYTHON, "-m", *step]) for step in steps) else 1
    set_up(running, task in ("test", "lint"), agreed)
    if task == "lint":
        return lint(agreed)
    if task == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *(arguments[1:] or IN_PARALLEL)], cwd=ROOT)
    if not task or task.startswith("-"):
        write_launchers()
    return run_to_end([PYTHON, "-P", "-m", "cocotaki.app", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on.")
