"""A simulated table for the browser tests, and the settings of the family that sits at it."""

import contextlib
import threading

import cv2
import numpy as np
from pages import LAPTOP, serving, visiting
from stepped import STEPPED, Clock, stepped_camera
from tabletop import AWKWARD_NAMES

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.vision.deck import Deck

SEATS = (170, 290, 70)
LEAD, SEEN_WITHIN = 1.0, 1.5  # seconds before and after a hand is at the pile


class Puppets:
    """Arms that move when the test says so, on the stepped referee's `clock`."""

    def __init__(self, mirrored=False, stage=Stage, size=(720, 405), card_height=80, art=None, seats=SEATS):
        self._stage = stage(np.random.default_rng(2), art or sprites(), seats, "blue cow", size, card_height)
        self._mirrored, self._lock = mirrored, threading.Lock()
        self.clock, self.plugged_in = Clock(), True

    def frame(self):
        if not self.plugged_in:
            return None
        with self._lock:
            picture = self._stage.frame(self.clock.now)
        return cv2.imencode(".jpg", cv2.flip(picture, 1) if self._mirrored else picture)[1].tobytes()

    def do(self, gesture, seat, *more):
        """Returns when the referee has seen it and ruled on it."""
        with self._lock:
            at = self.clock.now + LEAD
            ends = getattr(self._stage, gesture)(at, seat, *more) or at
        self.clock.run(ends + SEEN_WITHIN - self.clock.now)

    def camera(self):
        return stepped_camera(self.frame, clock=self.clock)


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


def serving_stepped(camera):
    return serving(command=STEPPED, STEPPED_SOURCE=camera)


@contextlib.contextmanager
def at_table(browser, puppets, size=LAPTOP, **choices):
    """Yields the front page of a referee that watches the puppets and misses none of their frames."""
    with puppets.camera() as camera:
        remember(camera=camera, **choices)
        with serving_stepped(camera) as server, visiting(browser, server.url, size) as page:
            yield page
