"""Sets Cocotaki up on a fresh machine, then runs it. Any Python from 3.8 on will start it, and so do the launchers.

python3 start.py [--yes]               set up, then open the referee's pages
python3 start.py [--yes] ARGUMENTS     set up, then run `cocotaki ARGUMENTS`, such as `demo`
python3 start.py [--yes] test          set up, then run the tests
python3 start.py [--yes] lint          set up, then check style, types and imports; only this needs Node.js
python3 start.py lock [--upgrade]      write the locks afresh from pyproject.toml

System packages are installed only after asking; --yes answers for you.
On Windows, type `py` for `python3`. Only Debian has been tried; other Linuxes, macOS and Windows have not.
"""

# Pythons as old as 3.8 must be able to run all of this.
from __future__ import annotations

import contextlib
import ctypes.util
import hashlib
import io
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
ENVIRONMENT, LOCK = ROOT / ".venv", ROOT / "requirements.lock"
HASHES, UV_LOCK = ROOT / "launcher" / "hashes.lock", ROOT / "launcher" / "uv.lock"
TOOLS = ROOT / ".tools"  # uv, its cache, and any Python that it has fetched
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile")
LOCKING = "pip compile pyproject.toml --quiet --universal --extra live --extra test --no-header --no-annotate"

MINORS = (11, 12, 13, 14)  # of Python 3
OLDEST_MACOS, OLDEST_GLIBC = 13, (2, 28)
# For uv, as in the launchers: the Pythons that have every package on every computer. Windows on ARM runs the x64 build.
WANTED = "cpython->=3.11,<3.14-windows-x86_64-none" if os.name == "nt" else "cpython>=3.11,<3.14"

INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
    "brew": ["brew", "install"],
    "winget": ["winget", "install", "--exact", "--id"],
}
ONLY_FOR_TESTS = ("PulseAudio", "Chromium", "poppler", "ffmpeg", "strace", "curl and unzip")
# For each need, its packages with each installer above, as far as it has any.
PACKAGES = {
    "the Visual C++ runtime": ("", "", "", "", "Microsoft.VCRedist.2015+.x64"),
    "Python's headers": ("python3-dev", "python3-devel", "", ""),
    "a C compiler": ("gcc libc6-dev", "gcc", "gcc", ""),
    "OpenCV's libraries": ("libgl1 libglib2.0-0", "mesa-libGL glib2", "libglvnd glib2", ""),
    "PortAudio": ("portaudio19-dev libasound2-plugins", "portaudio-devel", "portaudio", "portaudio"),
    "a spare voice": ("espeak-ng", "espeak-ng", "espeak-ng", ""),
    "PulseAudio": ("pulseaudio pulseaudio-utils libasound2-plugins", "pulseaudio-utils", "libpulse", ""),
    "Chromium": ("chromium", "chromium", "chromium", ""),
    "poppler": ("poppler-utils", "poppler-utils", "poppler", "poppler"),
    "strace": ("strace", "strace", "strace", ""),
    "curl and unzip": ("curl unzip", "curl unzip", "curl unzip", ""),
    "ffmpeg": ("ffmpeg", "ffmpeg-free", "ffmpeg", "ffmpeg"),
    "Node.js": ("nodejs npm", "nodejs npm", "nodejs npm", "node"),  # only for `lint`
}
INSTALLING = {
    "": "Installing Cocotaki. The first time, this takes a few minutes.",
    "live": "Installing the microphone and loudspeaker.",
    "test": "Installing what the tests need.",
}
# What uv prints, and what that means.
FAILURES = {
    "No space left|not enough space": "The disk is full. Cocotaki needs about 1 GB.",
    "Hash mismatch": "A download is not what it should be, so it was not installed. Try again later.",
    "error sending request|dns error|timed out|Request failed": "A download has failed. Is this computer online?",
    "No solution found|no wheels|no usable wheels": "A package is not made for this computer; the lines above name it.",
}


class Python(NamedTuple):
    """An interpreter and its computer, as far as they decide which wheels fit."""

    minor: int
    system: str  # as `sys.platform` names it
    machine: str  # x86_64, arm64, or whatever else it is called
    release: list[int]  # of macOS, or of glibc; empty for anything else
    standard: bool = True  # CPython, and not its free-threaded build
    headers: bool = True  # without which PyAudio cannot be compiled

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
            Path(sysconfig.get_path("include"), "Python.h").exists(),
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

    def computers_obstacle(self) -> str | None:
        """Why no Python at all will do here."""
        if self.system == "darwin" and self.release < [OLDEST_MACOS] and self.release != [10, 16]:
            return f"Cocotaki needs macOS {OLDEST_MACOS} or later, since onnxruntime does. Update macOS if you can."
        if self.system == "linux" and tuple(self.release) < OLDEST_GLIBC:
            return "Cocotaki needs a Linux with glibc 2.28 or later, such as Debian 10 or Ubuntu 20.04 and newer."
        if self.uv_computer() is None:
            return "Cocotaki needs a 64-bit Windows, macOS or Linux, on an Intel, AMD or ARM processor."
        return None

    def obstacle(self) -> str | None:
        """Why Cocotaki cannot be installed with this one."""
        if self.minor not in MINORS or not self.standard or (self.system == "win32" and self.machine != "x86_64"):
            return f"Cocotaki's libraries are not made for this build of Python 3.{self.minor}."
        if self.system == "darwin" and self.minor == 14 and (self.machine == "x86_64" or self.release < [14]):
            return "On this Mac, onnxruntime is not made for Python 3.14."
        return self.computers_obstacle()

    def silence(self) -> str | None:
        """Why it would have no PyAudio."""
        if self.system == "win32" and self.minor == 14:
            return "On Windows, PyAudio is not made for Python 3.14."
        return None

    def uv_computer(self) -> str | None:
        """Its line in UV_LOCK."""
        names = {"darwin": {"arm64": "Darwin-arm64", "x86_64": "Darwin-x86_64"}}
        names["linux"] = {"arm64": "Linux-aarch64", "x86_64": "Linux-x86_64"}
        return "Windows" if self.system == "win32" else names.get(self.system, {}).get(self.machine)


def fetch_uv() -> Path:
    """The launchers keep it in the same place."""
    pins = {line.split()[0]: line.split()[1:] for line in UV_LOCK.read_text().splitlines()}
    digest, address = pins[Python.running().uv_computer() or ""]
    uv = TOOLS / f"uv-{digest[:8]}" / ("uv.exe" if os.name == "nt" else "uv")
    if not uv.exists():
        print("Fetching uv, which sets Cocotaki up.", file=sys.stderr)
        if hashlib.sha256(wheel := download_wheel(address)).hexdigest() != digest:
            sys.exit(FAILURES["Hash mismatch"])
        with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
            program = archive.read(next(name for name in archive.namelist() if name.endswith(f"/scripts/{uv.name}")))
        uv.parent.mkdir(parents=True, exist_ok=True)
        (draft := uv.with_name(f"draft-{os.getpid()}")).write_bytes(program)
        draft.chmod(0o755)
        draft.replace(uv)
    return uv


def download_wheel(address: str) -> bytes:
    """pip gets through where Python alone does not: it has certificates on a Mac, and may know of a mirror."""
    with contextlib.suppress(OSError), urllib.request.urlopen(address, timeout=60) as answer:
        return bytes(answer.read())
    name, version, *_, tags = Path(address).stem.split("-")
    with tempfile.TemporaryDirectory() as folder:
        fetching = ["download", "--quiet", "--no-deps", f"--platform={tags.split('.')[0]}", f"--dest={folder}"]
        if not succeeds([sys.executable, "-m", "pip", *fetching, f"{name}=={version}"]):
            sys.exit("uv could not be downloaded. Is this computer online?")
        return next(Path(folder).iterdir()).read_bytes()


def run_uv(*arguments: str | Path, aloud: bool = True) -> str | None:
    """Returns why it failed. Its news of downloads is passed on, and its list of what it has installed is not."""
    environment = {"UV_CACHE_DIR": str(TOOLS / "cache"), "UV_SYSTEM_CERTS": "1", **build_environment()}
    environment["UV_PYTHON_INSTALL_DIR"] = str(TOOLS / "python")
    if index := pips_index():
        environment.setdefault("UV_DEFAULT_INDEX", index)
    said = []
    command = [fetch_uv(), *arguments]
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as uv:
        for line in uv.stderr or ():
            said.append(line)
            if aloud and not re.match(r" [-+~] ", line):
                print(line, end="", file=sys.stderr)
    return explain("".join(said)) if uv.returncode else None


def pips_index() -> str:
    """The mirror that pip has been told to use, if any. uv reads none of pip's settings."""
    asking = [sys.executable, "-m", "pip", "config", "list"]
    settings = subprocess.run(asking, capture_output=True, text=True, errors="replace").stdout
    return (re.findall(r"^(?::env:|global)\.index-url='(.*)'", settings, re.MULTILINE) or [""])[0]


def missing_needs(python: Python, testing: bool) -> list[str]:
    if python.system == "win32":  # the wheels bring everything else
        has_runtime = Path(os.environ.get("SYSTEMROOT", ""), "System32", "msvcp140_1.dll").exists()
        return [] if has_runtime else ["the Visual C++ runtime"]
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
        present = {
            **present,
            "Python's headers": python.headers,
            "a C compiler": bool(shutil.which("gcc")),
            "OpenCV's libraries": all(map(ctypes.util.find_library, ("GL", "glib-2.0"))),
            "a spare voice": bool(shutil.which("espeak-ng")),
            "strace": bool(shutil.which("strace")),
            "curl and unzip": all(map(shutil.which, ("curl", "unzip"))),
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
        print("Please install that yourself. docs/install.md says where to get it.", file=sys.stderr)
        return
    column = list(INSTALLERS).index(installer)
    packages = [package for need in needs for package in (*PACKAGES[need], "")[column].split()]
    as_root = [] if installer in ("brew", "winget") or os.geteuid() == 0 else ["sudo"]
    command = [*as_root, *INSTALLERS[installer], *dict.fromkeys(packages)]
    if not packages:
        return
    if not (agreed or ask(f"Run `{' '.join(command)}`?")):
        print("Going on without it. I will ask again at the next start; --yes answers for you.", file=sys.stderr)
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


def explain(output: str) -> str:
    meanings = (meaning for signs, meaning in FAILURES.items() if re.search(signs, output))
    return next(meanings, "The installation failed; the lines above say why.")


def install(extra: str = "") -> str | None:
    """Install the project or one extra at the locked versions, unless that is done. Returns why it failed."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256(
        (ROOT / "pyproject.toml").read_bytes() + HASHES.read_bytes() + os.fsencode(ROOT)
    ).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return None
    print(INSTALLING[extra], file=sys.stderr)
    # Only PyAudio is ever compiled. Any other missing wheel must fail at once, and by name.
    wheels = [] if extra == "live" else ["--only-binary=:all:", "--no-binary=cocotaki"]
    locked = ["--constraint", HASHES.relative_to(ROOT).as_posix(), "--editable", f".[{extra}]" if extra else "."]
    if not (failure := run_uv("pip", "install", "--python", PYTHON, "--compile-bytecode", *wheels, *locked)):
        stamp.write_text(wanted)
    return failure


def make_environment(running: Python) -> Python:
    """One that works is kept. Else it is of this Python, or of another that uv finds or fetches."""
    if (present := Python.behind([PYTHON])) and not present.obstacle():
        return present
    if obstacle := running.computers_obstacle():
        sys.exit(obstacle)
    # A broken Python on the path stops uv's search, and the second try leaves the path out.
    own, others = [[sys.executable]], [[WANTED], [WANTED, "--managed-python"]]
    tries = others if running.obstacle() else others + own if running.silence() else own
    if lack := running.obstacle() or running.silence():
        print(f"{lack} Looking for another Python, and fetching one if there is none.", file=sys.stderr)
    for python in tries:
        making = ["venv", "--quiet", "--clear", "--force", "--no-project", "--python", *python]
        if not run_uv(*making, ENVIRONMENT, aloud=python == tries[-1]) and (made := Python.behind([PYTHON])):
            return made
    sys.exit("No Python could be set up; the lines above say why. Is this computer online?")


def install_sound(python: Python) -> str | None:
    """Returns why there will be none."""
    if silence := python.silence():
        return silence
    if lacking := {"PortAudio", "Python's headers", "a C compiler"} & set(missing_needs(python, testing=False)):
        return f"PyAudio is left out, since it needs {' and '.join(sorted(lacking))}."
    return install("live")


def set_up(python: Python, testing: bool, agreed: bool) -> None:
    if needs := worth_installing(missing_needs(python, testing), python.system):
        install_system_packages(needs, agreed)
    if failure := install() or (install("test") if testing else None):
        sys.exit(failure)
    if failure := install_sound(python):
        print(f"{failure} The pages will hear and speak through the browser.", file=sys.stderr)
    if not succeeds([PYTHON, "-P", "-m", "cocotaki.app", "fetch-voice"]):
        print("The system's own voice will be used for now.", file=sys.stderr)


def add_to_menu() -> None:
    """Linux's file managers make it hard to double-click a script."""
    # A desktop entry is unescaped twice: as a string, and then as a quoted argument.
    path = re.sub(r'(["`$\\])', r"\\\1", str(ROOT / "Cocotaki.sh")).replace("\\", "\\\\").replace("%", "%%")
    text = f'[Desktop Entry]\nType=Application\nName=Cocotaki\nExec=sh "{path}"\nIcon=applications-games\n'
    entry = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "applications", "cocotaki.desktop")
    with contextlib.suppress(OSError):  # the launcher works without it
        is_new = not entry.exists()
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_bytes(os.fsencode(text + "Terminal=true\nCategories=Game;\n"))
        if is_new:
            print("Next time, you can choose Cocotaki among your applications.", file=sys.stderr)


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


def lock(options: Sequence[str]) -> str | None:
    """The hashes have a file of their own, since pip refuses to install a folder under constraints that hold any."""
    locking = [*LOCKING.split(), f"--python-version=3.{MINORS[0]}"]
    hashing = ["--generate-hashes", f"--constraint={LOCK.name}", f"--output-file={HASHES.relative_to(ROOT)}"]
    return run_uv(*locking, f"--output-file={LOCK.name}", *options) or run_uv(*locking, *hashing)


def main(arguments: Sequence[str]) -> int:
    running = Python.running()
    if list(arguments) == ["--describe"]:
        print(json.dumps(running))
        return 0
    agreed = "--yes" in arguments
    arguments = [argument for argument in arguments if argument != "--yes"]
    task = arguments[0] if arguments else ""
    python = make_environment(running)
    if task == "lock":
        sys.exit(lock(arguments[1:]))
    set_up(python, task in ("test", "lint"), agreed)
    if task == "lint":
        return lint(agreed)
    if task == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *(arguments[1:] or IN_PARALLEL)], cwd=ROOT)
    if sys.platform == "linux" and (not task or task.startswith("-")):
        add_to_menu()
    return run_to_end([PYTHON, "-P", "-m", "cocotaki.app", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on.")
