"""A private PulseAudio whose microphone hears whatever its speaker plays."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tools import lacking


@contextlib.contextmanager
def pulse_room():
    """Yields the whole environment for child processes. The sink is `room` and the source `room.monitor`."""
    if not (shutil.which("pulseaudio") and shutil.which("pactl") and importlib.util.find_spec("pyaudio")):
        lacking("PulseAudio and PyAudio")
    # Not pytest's tmp_path, which can be too long for a socket's name.
    with tempfile.TemporaryDirectory(prefix="pulse-") as folder:
        alsa = Path(folder) / "asound.conf"
        alsa.write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        environment = os.environ | {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
            "PULSE_COOKIE": f"{folder}/cookie",
            "PULSE_SINK": "room",
            "PULSE_SOURCE": "room.monitor",
            "ALSA_CONFIG_PATH": str(alsa),  # so that no test can reach a real sound card
        }
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        command += ["-L", f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"]
        # Without `norewinds` an idle null sink runs two seconds ahead, and the first sound is that late.
        command += ["-L", "module-null-sink sink_name=room rate=48000 norewinds=1"]
        server = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            _wait_until_up(server, environment)
            yield environment
        finally:
            server.terminate()
            server.wait()


def _wait_until_up(server, environment):
    deadline = time.monotonic() + 30
    while server.poll() is None and time.monotonic() < deadline:
        if b"room" in subprocess.run(["pactl", "list", "short", "sinks"], env=environment, capture_output=True).stdout:
            return
        time.sleep(0.05)
    raise RuntimeError("PulseAudio did not start")
