"""A simulated table for the browser tests, and the settings of the family that sits at it."""

import contextlib
import threading

import cv2
import numpy as np
from pages import LAPTOP, serving, visiting
from stepped import STEPPED, stepped_camera
from tabletop import AWKWARD_NAMES
from waiting import until

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.vision.deck import Deck

SEATS = (170, 290, 70)


class Puppets:
    """Arms that move when the test says so. Their clock goes by the frames served, as the stepped referee's does."""

    def __init__(self, mirrored=False):
        self._stage = Stage(np.random.default_rng(2), sprites(), SEATS, "blue cow", (720, 405), 80)
        self._mirrored, self._now, self._lock = mirrored, 0, threading.Lock()
        self.plugged_in = threading.Event()
        self.plugged_in.set()

    def frame(self):
        if not self.plugged_in.is_set():
            return None
        with self._lock:
            self._now += 0.03
            picture = self._stage.frame(self._now)
        return cv2.imencode(".jpg", cv2.flip(picture, 1) if self._mirrored else picture)[1].tobytes()

    def do(self, gesture, seat, *more):
        with self._lock:
            at = self._now + 0.7
            getattr(self._stage, gesture)(at, seat, *more)
        until(lambda: self._now > at + 0.6, patience=300)


def remember(**choices):
    players = [{"name": name, "seat": seat} for name, seat in zip(("Ann", "Ben", "Cy"), SEATS, strict=True)]
    Settings(**{"players": players, "microphone": None} | choices).save(home.settings_path())


def stored():
    return Settings.load(home.settings_path())


def awkward_family():
    """Choices for `at_table`: hard names, five cards each, and a deck that knows only a few faces."""
    known = {
        face: sprites()[face] for face in ("green cat", "red dog", "yellow dog", "green dog", "blue dog", "blue cow")
    }
    Deck.from_artwork(known).save(home.deck_path("ours"))
    players = [{"name": name, "seat": seat} for name, seat in zip(AWKWARD_NAMES, SEATS, strict=True)]
    return {"players": players, "hand": 5, "deck": "ours"}


@contextlib.contextmanager
def at_table(browser, puppets, size=LAPTOP, **choices):
    """Yields the front page of a referee that watches the puppets and misses none of their frames."""
    with stepped_camera(puppets.frame) as camera:
        remember(camera=camera, **choices)
        with serving(command=STEPPED) as server, visiting(browser, server.url, size) as page:
            yield page
