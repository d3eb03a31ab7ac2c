"""A webcam served as MJPEG on loopback, and the sound in a PulseAudio room."""

import contextlib
import subprocess

from cocotaki.audio import RATE
from cocotaki.datasets.games.loopback import mjpeg_camera

__all__ = ["RAW", "hiss_in", "mjpeg_camera", "recording_of"]

RAW = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}", "--latency-msec=60"]


@contextlib.contextmanager
def hiss_in(room):
    """No real room is as silent as a null sink, which the referee takes for a muted microphone."""
    with subprocess.Popen(["pacat", "--volume=9000", "--latency-msec=200", "/dev/urandom"], env=room) as player:
        try:
            yield
        finally:
            player.terminate()


@contextlib.contextmanager
def recording_of(room, path):
    """Records all that sounds in the room into `path`, as raw samples."""
    with path.open("wb") as file, subprocess.Popen(["pacat", "--record", *RAW], stdout=file, env=room) as recorder:
        try:
            yield
        finally:
            recorder.terminate()
