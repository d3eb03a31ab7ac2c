"""A rig that shows a film on a clock of its own, so that live games are tested without waiting."""

from concurrent.futures import Future
from functools import cache
from types import SimpleNamespace

import numpy as np

from cocotaki.app.devices.rig import Shot, Spoken, Status
from cocotaki.app.evening.demo import taught_and_played
from cocotaki.app.evening.events import CutOff, Terms
from cocotaki.app.evening.game import Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.sources import Live
from cocotaki.app.evening.table import Setup
from cocotaki.audio import RATE
from cocotaki.audio.tunes import Tune
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.film import acted_out
from cocotaki.datasets.games.stage import Stage
from cocotaki.referee.records import LIVE, Header
from cocotaki.referee.typed import parse_game
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats


@cache
def small_film(text, lead_in=2):
    """The set-up and the film of a typed game, in a picture that is quick to draw."""
    rng, (deal, acts), (voices, clips) = np.random.default_rng(1), parse_game(text), _taught_and_played()
    seats = even_seats(deal.game.players)
    stage = Stage(rng, sprites(), list(seats.values()), str(deal.top), (560, 400), 68)
    film = acted_out(rng, stage, deal, acts.values(), clips, lead_in=lead_in)
    return Setup(Header(film.script.deal.game, source=LIVE), Deck.from_artwork(sprites()), voices, seats), film


_taught_and_played = cache(taught_and_played)


def live_plan(rig, setup, series=False, **more):
    return Plan(Live(rig), lambda: setup, Terms(series=series), **more)


def start(rig, setup, **more):
    """The loop, with a live game open."""
    loop = Loop()
    loop.play(live_plan(rig, setup, **more))
    return loop


class FilmRig:
    """Each read of sound takes `step` seconds. `blind` and `deaf` are spans in which a stream is lost."""

    def __init__(self, film, step=0.07, blind=(0, 0), deaf=(0, 0)):
        self._film, self._sound, self._step, self._blind, self._deaf = film, film.sound(), step, blind, deaf
        self._sound[round(deaf[0] * RATE) : round(deaf[1] * RATE)] = 0
        self.now, self.said, self.cued, self.prepared = 0.0, [], [], []

    @property
    def status(self):
        return {"microphone": Status("microphone", "lost" if self._deaf[0] < self.now < self._deaf[1] else "on")}

    def frame(self, after):
        return None if self._blind[0] < self.now < self._blind[1] else Shot(self.now, self._film.stage.frame(self.now))

    def listen(self):
        tap = SimpleNamespace(started=self.now, closed=False, read=self._read)
        tap.close = lambda: setattr(tap, "closed", True)
        return tap

    def say(self, text, gives_way=False):
        self.said.append(text)
        spoken = Future()
        spoken.set_result(Spoken(self.now, np.zeros(0, np.float32)))
        return spoken

    def cue(self, tune):
        if tune is Tune.SLIP:
            self.cued.append(self.now)

    def hush(self):
        pass

    def prepare(self, texts):
        self.prepared += texts

    def use_delivery(self, delivery):
        self.delivery = delivery

    def run(self, loop, until=None):
        """Returns the table, once its game has been cut off."""
        table = loop.game.table
        while loop.game and self.now < (until or self._film.seconds) - self._step:
            loop.step()
        loop.tell(CutOff())
        return table

    def _read(self, timeout):
        start, self.now = self.now, self.now + self._step
        return self._sound[round(start * RATE) : round(self.now * RATE)]
