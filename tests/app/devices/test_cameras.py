"""Streams are real, on loopback. Webcams are stand-ins for OpenCV's, since no test machine has one."""

import sys
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from waiting import until

from cocotaki.app.devices import clock
from cocotaki.app.devices.rig import Rig
from cocotaki.datasets.games.loopback import mjpeg_camera
from cocotaki.vision import camera, capture

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(camera, "LOST_AFTER", 0.5)
    monkeypatch.setattr(camera, "RETRY", 0.02)


def picture(left=200, noise=20):
    """Its left half tells which one it is."""
    pixels = np.full((96, 128, 3), 100, np.uint8)
    pixels[:, :64] = left
    return pixels + rng.integers(0, noise + 1, pixels.shape, np.uint8)


def jpeg(pixels):
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def shows(rig, left):
    return (shot := rig.frame()) and abs(shot.picture[:, :48].mean() - 10 - left) < 15


def lost(rig):
    return until(lambda: (status := rig.status["camera"]).state == "lost" and status.cause)


def test_a_stream_that_ends_is_reported_and_found_again():
    with Rig() as rig:
        with mjpeg_camera(lambda: jpeg(picture(200)), rate=50) as url:
            rig.use_camera(url.replace("://", "://ann:secret@"))
            until(lambda: shows(rig, 200))
        assert url in lost(rig)
        assert rig.frame() is None
        with mjpeg_camera(lambda: jpeg(picture(30)), rate=50, port=urlsplit(url).port):
            until(lambda: shows(rig, 30) and rig.status["camera"].state == "on")


def test_a_slow_reader_gets_the_newest_frame_of_a_stream_and_no_backlog():
    waiting = [*(jpeg(picture(200)) for _ in range(40)), *[jpeg(picture(30))] * 3]
    with mjpeg_camera(lambda: waiting.pop(0) if waiting else None, rate=100) as url:
        stream = capture.open_capture(url, time.monotonic)
        until(lambda: not waiting)
    stream._drainer.join(60)
    assert stream.read()[1][:, :48].mean() < 60
    with pytest.raises(capture.DeviceError, match="has stopped"):
        stream.read()


def test_only_a_camera_with_noise_can_freeze():
    still, webcam, virtual = picture(), camera.Staleness(), camera.Staleness()
    assert not any(webcam.fault(picture()) for _ in range(40))
    assert [webcam.fault(still), webcam.fault(still)[:10], webcam.fault(picture())] == [None, "has frozen", None]
    moving = [picture(noise=0) for _ in range(40)]
    for index, frame in enumerate(moving):
        frame[:20, :20] = index
    assert not any(virtual.fault(frame) for frame in (*moving, *[still] * 40))


@pytest.fixture
def usb(monkeypatch):
    """`plugged` holds each webcam's name and what it shows, by number."""
    bus = SimpleNamespace(plugged={}, busy=False, backends=set())

    class Webcam:
        def __init__(self, number, backend):
            self._number, self._device = number, None if bus.busy else bus.plugged.get(number)
            bus.backends.add(backend)

        def isOpened(self):
            return self._device is not None

        def read(self):
            time.sleep(0.005)
            return (True, self._device[1]()) if bus.plugged.get(self._number) is self._device else (False, None)

        set = release = lambda *_: False  # it keeps its own size and rate

    def listed(backend):
        return [SimpleNamespace(index=number, name=name) for number, (name, _) in dict(bus.plugged).items()]

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    monkeypatch.setattr(capture, "enumerate_cameras", listed)
    return bus


def test_a_webcam_is_found_by_name_when_it_comes_back_with_another_number(usb):
    usb.plugged = {0: ("Face camera", lambda: picture(30)), 2: ("Table camera", picture)}
    with Rig("table") as rig:
        until(lambda: shows(rig, 200))
        usb.plugged = {2: usb.plugged[0]}
        until(lambda: "no camera is called 'table'; there are: 'Face camera'" in lost(rig))
        usb.plugged[4] = ("Table camera", lambda: picture(140))
        until(lambda: shows(rig, 140))


def test_a_busy_webcam_is_tried_until_it_is_free(usb):
    usb.plugged, usb.busy = {0: ("Webcam", lambda: picture()[..., 0])}, True
    with Rig("0") as rig:
        assert "close other programs" in lost(rig)
        usb.busy = False
        assert until(rig.frame).picture.shape == (96, 128, 3)


def test_a_frozen_or_covered_webcam_counts_as_lost(usb):
    frames = [picture() for _ in range(40)]
    usb.plugged = {0: ("Webcam", lambda: frames.pop() if len(frames) > 1 else frames[0])}
    with Rig("0") as rig:
        until(lambda: "frozen" in lost(rig))
        frames[0] = np.zeros_like(frames[0])
        until(lambda: "blank" in lost(rig))


def test_a_mirrored_picture_is_flipped_back(usb):
    usb.plugged = {0: ("Webcam", picture)}
    with Rig("0", mirrored=True) as rig:
        until(lambda: shows(rig, 100))
        rig.mirrored = False
        until(lambda: shows(rig, 200))


def test_windows_gets_the_back_end_that_opens_quickly(usb, monkeypatch):
    usb.plugged = {0: ("Webcam", picture)}
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        capture.open_capture("0", time.monotonic)
    assert usb.backends == {cv2.CAP_DSHOW}


@pytest.mark.parametrize("steady_clock_runs", [False, True])
def test_a_night_of_sleep_is_a_short_hole(monkeypatch, steady_clock_runs):
    times = SimpleNamespace(steady=50.0, wall=1000.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: times.steady, time=lambda: times.wall))
    now = clock.LiveClock()
    times.steady, times.wall = 51, 1001
    assert now() == 1
    times.steady, times.wall = 51 + 30_000 * steady_clock_runs, 31_001
    assert now() == now() == 1 + clock.NAP
