"""Streams are real, on loopback. Webcams are stand-ins for OpenCV's, since no test machine has one."""

import asyncio
import itertools
import struct
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
import uvicorn
from waiting import until

from cocotaki.app.devices import clock
from cocotaki.app.devices.rig import Rig
from cocotaki.app.web import server
from cocotaki.datasets.games.loopback import mjpeg_camera
from cocotaki.vision import camera, capture, macos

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


def test_a_numbered_webcam_does_not_come_back_as_the_face_camera(usb):
    table, face = ("USB Camera", picture), ("Built-in USB Camera", lambda: picture(30))
    usb.plugged = {0: table, 1: face}
    with Rig("0") as rig:
        until(lambda: shows(rig, 200))
        usb.plugged = {0: face}
        until(lambda: "no camera is called 'USB Camera'" in lost(rig))
        usb.plugged = {0: face, 1: table}
        until(lambda: shows(rig, 200))


def test_an_unforeseen_fault_is_shown_and_logged_and_the_camera_starts_again(usb, caplog):
    usb.plugged = {0: ("Webcam", lambda: 1 / 0)}
    with Rig("0") as rig:
        assert "ZeroDivisionError" in lost(rig)
        usb.plugged = {0: ("Webcam", picture)}
        until(lambda: shows(rig, 200))
    assert caplog.text.count("The worker 'camera' failed") == 1


@pytest.mark.parametrize("side", [60_000, 30_000, 0])
def test_a_frame_with_an_absurd_header_is_only_skipped(side):
    absurd = bytearray(jpeg(picture()))
    struct.pack_into(">HH", absurd, absurd.index(b"\xff\xc0") + 5, side, side)
    assert capture.from_jpeg(bytes(absurd)) is None
    frames = itertools.cycle([jpeg(picture()), *[bytes(absurd)] * 3, b"no picture at all"])
    with mjpeg_camera(frames.__next__, rate=100) as url, closing(capture.open_capture(url, time.monotonic)) as stream:
        assert {stream.read()[1].shape for _ in range(5)} == {(96, 128, 3)}


@pytest.fixture
def mac(usb, monkeypatch):
    """A stand-in for AVFoundation: `pending` reaches the list of webcams only through the main thread's run loop."""
    mac = SimpleNamespace(permission=3, questions=0, pending={})

    def run_loop(_):
        if threading.current_thread() is threading.main_thread():
            usb.plugged |= mac.pending

    def ask(*_):
        mac.questions += 1

    class AVFoundation:
        AVMediaTypeVideo = "vide"
        NSDate = SimpleNamespace(dateWithTimeIntervalSinceNow_=float)
        NSRunLoop = SimpleNamespace(currentRunLoop=lambda: SimpleNamespace(runUntilDate_=run_loop))
        AVCaptureDevice = SimpleNamespace(
            authorizationStatusForMediaType_=lambda _: mac.permission,
            requestAccessForMediaType_completionHandler_=ask,
        )

    monkeypatch.setitem(sys.modules, "AVFoundation", AVFoundation)
    monkeypatch.setattr(macos, "sys", SimpleNamespace(platform="darwin"))
    return mac


def test_a_mac_is_waited_for_while_it_asks_for_permission(usb, mac):
    usb.plugged, usb.busy, mac.permission = {0: ("Webcam", picture)}, True, 0

    def allow():
        usb.busy, mac.permission = False, 3

    with Rig("0") as rig:
        until(lambda: mac.questions and rig._camera.awaits_permission)
        threading.Timer(0.5, allow).start()
        assert rig.wait_for("camera", timeout=0.3).state != "lost"
        assert mac.permission == 3
        until(lambda: shows(rig, 200))
    assert mac.questions == 1


def test_a_mac_notices_a_webcam_that_is_plugged_in_during_a_game(usb, mac):
    with Rig("table") as rig:
        lost(rig)
        mac.pending = {0: ("Table camera", picture)}
        until(lambda: shows(rig, 200))


def test_a_mac_notices_a_webcam_while_it_serves_the_pages(usb, mac):
    mac.pending = {0: ("Table camera", picture)}
    config = uvicorn.Config(lambda: None, date_header=False, log_config=None)
    asyncio.run(server._Server(config).on_tick(1))
    assert capture.webcams() == {"Table camera": 0}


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
