"""The real command on its source's clock: time moves on one frame whenever the referee has taken the last one.

However busy the machine is, no frame and no sound is then lost. `stepped_camera` serves the source from the test,
and STEPPED is the command that reads it. Only the clock, the connection and the sound card are stand-ins.
"""

import contextlib
import math
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before numpy and OpenCV load
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

import cv2
import numpy as np

from cocotaki.audio import RATE

STEPPED = [sys.executable, __file__]
TICK = 0.07  # seconds; a little more than the watcher leaves between frames, so that it wants them all


@contextlib.contextmanager
def stepped_camera(frame, sound=None):
    """Yields its address. Each tick asks `frame()` for a JPEG, or None, and then `sound()` for that tick's samples.

    Without `sound`, the command keeps its own sound devices, which go by the wall's clock: switch the microphone off.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.endswith("/sound"):
                data = (sound().clip(-1, 1) * 32767).astype(np.int16).tobytes()
            else:
                data = frame() or b""
            with contextlib.suppress(ConnectionError):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()


def _fetch(url):
    with build_opener(ProxyHandler({})).open(url) as answer:
        return answer.read()


def _wait(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)


class _Source:
    def __init__(self):
        self.now, self._ticked = 0.0, 0.0
        self.capture = self.deliver = None

    def tick(self, rig):
        """Never faster than the wall, so that a test has time to look at the page."""
        if time.monotonic() - self._ticked < TICK or (self.deliver and rig.speaking):
            return
        self.now, self._ticked = self.now + TICK, time.monotonic()
        if capture := self.capture:
            capture.wanted.set()
            _wait(lambda: not capture.wanted.is_set() or capture is not self.capture)
            if self.deliver:
                self.deliver(_fetch(capture.url + "/sound"))
                _wait(rig._microphone._blocks.empty)


class _Capture:
    def __init__(self, url, *_, **__):
        self.url, self.wanted, self._reading = url, threading.Event(), False
        self.wanted.set()
        SOURCE.capture = self

    def read(self):
        from cocotaki.referee.errors import DeviceError

        if self._reading:  # the camera has passed the last frame on
            self.wanted.clear()
        self._reading = True
        while not self.wanted.wait(0.05):
            if self.closing.is_set():
                raise DeviceError("closed")
        if not (data := _fetch(self.url)):
            raise DeviceError(f"camera {self.url} has stopped")
        return SOURCE.now, cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)

    def close(self):
        if SOURCE.capture is self:
            SOURCE.capture = None


class _SoundCard:
    """Its microphone hears the source, and its speaker writes into the file that SPOKEN names."""

    name, rate, channels = "stepped", RATE, 1

    def __init__(self, *_, stream_callback=None, **__):
        self.stream, SOURCE.deliver = self, stream_callback or SOURCE.deliver

    def write(self, data):
        with open(os.environ["SPOKEN"], "ab") as spoken:  # noqa: PTH123
            spoken.write(data)

    start_stream = stop_stream = close = lambda _: None


def _before(owner, name, action):
    method = getattr(owner, name)
    setattr(owner, name, lambda self, *more: (action(self), method(self, *more))[1])


def _main():
    from cocotaki.app import cli
    from cocotaki.app.cli import keyboard
    from cocotaki.app.devices import rig
    from cocotaki.app.web.host import Host
    from cocotaki.audio.devices import microphone
    from cocotaki.audio.speaking import outlet
    from cocotaki.vision import camera

    rig.LiveClock = lambda: lambda: SOURCE.now
    camera.open_capture = _Capture
    _before(camera.Camera, "_keep_reading", lambda self: setattr(_Capture, "closing", self._closing))
    _before(Host, "_step", lambda host: SOURCE.tick(host.rig))
    _before(keyboard, "_obey", lambda loop: SOURCE.tick(loop.game.plan.source._rig))
    if "SPOKEN" in os.environ:
        microphone.Device = outlet.Device = _SoundCard
        microphone._LOST_SECONDS = math.inf  # the watchdog goes by the wall
    cli.main()


if __name__ == "__main__":
    SOURCE = _Source()
    _main()
