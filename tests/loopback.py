"""A simulated game played out in real time: a webcam served as MJPEG on loopback, and its sound in a room."""

import contextlib
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from cocotaki.audio import RATE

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
def mjpeg_camera(frame):
    """Yields the URL of a stream that shows whatever JPEG `frame()` returns."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                while not closing.wait(1 / FRAME_RATE):
                    data = frame()
                    self.wfile.write(
                        b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(data), data)
                    )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            closing.set()
            server.shutdown()


@contextlib.contextmanager
def recording_of(room, path):
    """Records all that sounds in the room into `path`, as raw samples."""
    with path.open("wb") as file, subprocess.Popen(["pacat", "--record", *RAW], stdout=file, env=room) as recorder:
        try:
            yield
        finally:
            recorder.terminate()
