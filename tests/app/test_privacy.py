"""Nothing leaves the house, and nothing is left outside the data folder."""

import os
import re
import subprocess
import sys

import pytest
from command import COMMAND
from tools import require

from cocotaki.app.storage import home

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="system calls are watched with strace")

# Native libraries pass Python's audit hooks by, so it is the system calls that are watched.
CALLS = "connect,sendto,sendmsg,sendmmsg,open,openat,creat,mkdir,mkdirat"
WRITES = re.compile(r'(?:open(?:at)?\((?=.*O_(?:WRONLY|RDWR|CREAT))|creat\(|mkdir(?:at)?\()[^"]*"([^"]+)"')
SPEAK = """
import sys
from pathlib import Path
from cocotaki.audio.speaking.speech import Synthesiser
Synthesiser(Path(sys.argv[1]))
"""


def watched(command, tmp_path):
    """The paths outside the data folder that the command wrote to, and its calls that name a network address."""
    require("strace")
    user, trace = tmp_path / "user", tmp_path / "trace"
    user.mkdir()
    # Some libraries keep quiet when they think that they are being tested.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "COCOTAKI_HOME") if name in os.environ}
    environment |= {"HOME": str(user), "PYTHONDONTWRITEBYTECODE": "1"}
    tracer = ["strace", "--follow-forks", "--seccomp-bpf", f"--trace={CALLS}", f"--output={trace}"]
    subprocess.run([*tracer, *command], env=environment, cwd=user, check=True, capture_output=True)
    calls = trace.read_text(errors="replace").splitlines()
    written = {found[1] for call in calls if (found := WRITES.search(call))}
    outside = {path for path in written if not path.startswith((str(home.folder()), "/dev/"))}
    return outside | {str(path) for path in user.rglob("*")}, [call for call in calls if "AF_INET" in call]


def test_a_whole_game_writes_only_into_the_data_folder_and_connects_to_nothing(tmp_path):
    assert watched([*COMMAND, "demo", "--json"], tmp_path) == (set(), [])
    assert len(list(home.sessions_folder().glob("*.jsonl"))) == 1


def test_so_does_loading_the_voice_before_any_other_model(tmp_path):
    assert watched([sys.executable, "-c", SPEAK, home.speech_folder()], tmp_path) == (set(), [])


def test_the_watch_notices_a_stray_file_and_a_connection(tmp_path):
    code = (
        f"import socket; open({str(tmp_path / 'stray')!r}, 'w');"
        "server = socket.create_server(('127.0.0.1', 0)); socket.create_connection(server.getsockname())"
    )
    written, connections = watched([sys.executable, "-c", code], tmp_path)
    assert (written, len(connections)) == ({str(tmp_path / "stray")}, 1)
