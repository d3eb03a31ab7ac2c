"""A rig on a clock that the test moves, and a phone that sends it a film over bad Wi-Fi as the phone's page would."""

import heapq
from contextlib import contextmanager
from functools import partial
from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np

from cocotaki.app.devices.browser.microphone import Block
from cocotaki.app.devices.browser.station import PHONE
from cocotaki.app.devices.recording import Frame
from cocotaki.app.devices.rig import Rig
from cocotaki.audio import RATE

TICK, FRAMES_UNDER_WAY = 1 / 15, 3


@contextmanager
def phone_rig():
    """Yields the rig and `move_to(time)`, which also does the work of the rig's sound thread."""
    clock = SimpleNamespace(now=0.0)
    rig = Rig(clock=lambda: clock.now)
    rig.use_camera(PHONE)
    rig.use_microphone(PHONE)

    def move_to(now):
        clock.now = now
        rig._pass_on(rig._next_sound(0))

    with rig._microphone:
        yield rig, move_to


def block(first, until, samples, rate=RATE):
    return Block(first, until, rate, (np.clip(samples, -1, 1) * 32767).astype(np.int16).reshape(len(samples), -1))


def jpeg(picture):
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


class Phone:
    """Each request takes up to `jitter` seconds, and none gets through during `drop_out`."""

    def __init__(self, station, sound, jitter, drop_out):
        self._station, self._sound, self._jitter, self._drop_out = station, sound, jitter, drop_out
        self._rng, self._order = np.random.default_rng(0), count()
        self._under_way, self._sent = [], 0
        station.call_in("visit")

    def capture(self, now, picture):
        kinds = [kind for _, _, kind, _ in self._under_way]
        if self._drop_out[0] <= now < self._drop_out[1]:
            return
        if "sound" not in kinds and (end := min(round(now * RATE), self._sent + RATE, len(self._sound))) > self._sent:
            sound, self._sent = block(self._sent, end / RATE, self._sound[self._sent : end]), end
            self._post(now, "sound", partial(self._station.call_in, "visit", sound, hears=True))
        if kinds.count("frame") < FRAMES_UNDER_WAY and now - self._sent / RATE < 0.6:
            self._post(now, "frame", partial(self._station.show, "visit", now, jpeg(picture())))

    def deliver(self, now):
        while self._under_way and self._under_way[0][0] <= now:
            heapq.heappop(self._under_way)[3]()

    def _post(self, now, kind, request):
        heapq.heappush(self._under_way, (now + self._rng.uniform(0, self._jitter), next(self._order), kind, request))


def ticks(source):
    """A film's frames at the page's pace."""
    due = 0
    for item in source:
        if isinstance(item, Frame) and item.at >= due - 0.001:
            due += TICK
            yield item
