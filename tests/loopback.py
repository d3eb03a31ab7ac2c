"""A simulated game played out in real time: a webcam served as MJPEG on loopback, and its sound in a room."""

import contextlib
import subprocess
import time

import cv2

from cocotaki.audio import RATE
from cocotaki.datasets.games.loopback import mjpeg_camera

__all__ = ["RAW", "Show", "hiss_in", "mjpeg_camera", "recording_of"]

FRAME_RATE = 15
RAW = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}", "--latency-msec=60"]


class Show:
    """Serves the film's first frame until `perform` is called."""

    def __init__(self, film):
        self._film, self._began = film, None
        self._frames = [
            cv2.imencode(".jpg", film.stage.frame(index / FRAME_RATE))[1].tobytes()
            for index in range(int(film.seconds * FRAME_RATE))
        ]

    def frame(self):
        index = 0 if self._began is None else int((time.monotonic() - self._began) * FRAME_RATE)
        return self._frames[min(index, len(self._frames) - 1)]

    def perform(self, room):
        """Play the film to its end, with its sound going into `room`."""
        with subprocess.Popen(["pacat", "--playback", *RAW], stdin=subprocess.PIPE, env=room) as player:
            self._began = time.monotonic()
            player.communicate(self._film.sound().tobytes())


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
