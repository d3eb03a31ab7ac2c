"""The real command on its source's clock: time moves on one frame whenever the referee has taken the last one.

However busy the machine is, no frame and no sound is then lost. `stepped_camera` serves the source from the test,
and STEPPED is the command that reads it. Only the clock, the connection and the sound card are stand-ins.

Under the pages, time also stands still until the test moves its `Clock` or the referee needs time for something that
it was asked to do. So nothing in a game expires while a starved browser catches up.
"""

import contextlib
import math
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before numpy and OpenCV load
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

import cv2
import numpy as np
from waiting import until

from cocotaki.audio import RATE

STEPPED = [sys.executable, __file__]
TICK = 0.07  # seconds; a little more than the watcher leaves between frames, so that it wants them all
_DIRECT = build_opener(ProxyHandler({}))


class Clock:
    """The test's end of the referee's clock."""

    def __init__(self):
        self.now, self._until, self._rests = 0.0, 0.0, False
        self._lock = threading.Lock()

    def run(self, seconds):
        """Returns when they have passed, and the referee has dealt with all that they brought."""
        with self._lock:
            self._until, self._rests = self.now + seconds, False
        until(lambda: self._rests, patience=300)

    def tick(self, needed):
        with self._lock:
            self._rests = not needed and self.now >= self._until
            self.now += 0 if self._rests else TICK
            return not self._rests


@contextlib.contextmanager
def stepped_camera(frame, sound=None, clock=None):
    """Yields its address. Each tick asks `frame()` for a JPEG, or None, and then `sound()` for that tick's samples.

    Without `sound`, the command keeps its own sound devices, which go by the wall's clock: switch the microphone off.
    The pages need a `clock`, and this address in STEPPED_SOURCE.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.endswith("/sound"):
                data = (sound().clip(-1, 1) * 32767).astype(np.int16).tobytes()
            elif "/tick" in self.path:
                data = b"tick" * clock.tick(needed=self.path.endswith("?needed"))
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
    with _DIRECT.open(url) as answer:
        return answer.read()


def _wait(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)


def _needs_time(host):
    """Whether the referee is in the middle of something that takes more frames."""
    if host.rig.status["camera"].state != "on":
        return False
    if (game := host.loop.game) is None:
        return host.preparing.lesson is None and host.preparing.view()["advice"] is None
    table, evening = game.table, host.loop.evening
    is_searching = not table.opened or table.watcher.piles[0] is None or "camera" in evening.lost
    waits_for_a_child = any(signal.what == "top-card" for signal in table.announcer._signals.open.values())
    is_ruling = table.referee.deciding and not (table.paused or waits_for_a_child)
    return bool(game._awaited) or (evening.in_play and (is_searching or is_ruling))


class _Source:
    def __init__(self):
        self.now, self._ticked = 0.0, 0.0
        self.capture = self.deliver = None
        self._was_tapped = False

    def note_tap(self, host):
        """It takes a tick, since the order of corrections goes by their times."""
        self._was_tapped = host.page is not None

    def follow_wall(self, rig):
        """Never faster than the wall, so that a test has time to type."""
        if time.monotonic() - self._ticked >= TICK and not (self.deliver and rig.speaking):
            self._ticked = time.monotonic()
            self._tick(rig)

    def follow_test(self, host):
        rig = host.rig
        if rig._outlet is rig._sound_card:
            _wait(lambda: not rig.speaking)  # a line is dated when its thread gets to it
        needed, self._was_tapped = self._was_tapped or _needs_time(host), False
        if _fetch(os.environ["STEPPED_SOURCE"] + "/tick" + "?needed" * needed):
            self._tick(rig)
            if rig._hearing is None:  # rulings wait for the silence that stands in for sound
                _wait(lambda: rig._heard_until > self.now - 3 * TICK)

    def _tick(self, rig):
        self.now += TICK
        if capture := self.capture:
            capture.wanted.set()
            _wait(lambda: not capture.wanted.is_set() or capture is not self.capture)
            if self.deliver:
                self.deliver(_fetch(capture.url + "/sound"))
                _wait(rig._microphone._blocks.empty)


class _Capture:
    def __init__(self, url, *_, **__):
        self.url = url if "/" in url else os.environ["STEPPED_SOURCE"]  # which is the first webcam too
        self.wanted, self._reading = threading.Event(), False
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


def _held(read):
    """The refereeing of a video stops a little way in, until the clock has started or people cancel it."""

    def held(job, recording):
        for item in read(job, recording):
            while job.stage == "refereeing" and job._at > 0.1 and SOURCE.now == 0 and not job._cancelled.wait(0.05):
                pass
            yield item

    return held


def _before(owner, name, action):
    method = getattr(owner, name)
    setattr(owner, name, lambda self, *more: (action(self), method(self, *more))[1])


def _main():
    from cocotaki.app import cli
    from cocotaki.app.cli import keyboard
    from cocotaki.app.devices import rig
    from cocotaki.app.evening import demo, table
    from cocotaki.app.web import film_job, host
    from cocotaki.audio.devices import microphone
    from cocotaki.audio.speaking import outlet
    from cocotaki.vision import camera

    rig.LiveClock = lambda: lambda: SOURCE.now
    camera.open_capture = _Capture
    _before(camera.Camera, "_keep_reading", lambda self: setattr(_Capture, "closing", self._closing))
    _before(host.Host, "_step", SOURCE.follow_test)
    _before(host.Host, "_work", SOURCE.note_tap)
    _before(keyboard, "_obey", lambda loop: SOURCE.follow_wall(loop.game.plan.source._rig))
    demo.time = SimpleNamespace(monotonic=lambda: SOURCE.now, sleep=time.sleep)
    film_job.FilmJob._read = _held(film_job.FilmJob._read)
    host.ATTENDED_FOR = math.inf  # a starved page calls in late
    table.NO_DRAW_PILE = float(os.environ.get("NO_DRAW_PILE", table.NO_DRAW_PILE))  # a minute of frames is slow
    if "SPOKEN" in os.environ:
        microphone.Device = outlet.Device = _SoundCard
        microphone._LOST_SECONDS = math.inf  # the watchdog goes by the wall
    cli.main()


if __name__ == "__main__":
    SOURCE = _Source()
    _main()
