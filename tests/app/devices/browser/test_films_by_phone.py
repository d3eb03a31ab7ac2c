"""A film gives the same fines from a phone on bad Wi-Fi as from its file. Only stamps tell the time."""

import numpy as np
import pytest
from film_rig import small_film, start
from phone_rig import Phone, phone_rig, ticks
from samples import sample

from cocotaki.app.devices.browser.station import PHONE
from cocotaki.app.devices.recording import Recording
from cocotaki.app.evening import sources
from cocotaki.app.evening.demo import screen
from cocotaki.app.evening.events import CutOff
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.table import Setup
from cocotaki.audio.voices import Voices
from cocotaki.referee.records import Header
from cocotaki.referee.state import Game
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.teaching import learn_deck

JITTER, DROP_OUT = 0.3, 5.0
GAME = """
players: Ann, Ben, Cy
start: blue cow
Ann plays blue dog
Ben plays green dog saying dog
Cy plays green cat saying cat
Ann plays yellow cat saying cat
Ben plays yellow cow saying cow
Cy plays green cow saying cow
Ann plays blue cow saying cow
Ben plays red cow saying cow
"""


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(sources, "POLL", 0)


def fines(table):
    return [(fine["player"], fine["mistake"]) for fine in table.referee.outcome.as_json()["fines"]]


def from_file(setup, source):
    return fines(referee_film(setup, source)[0].table)


def by_phone(setup, source, sound, drops_at):
    with phone_rig() as (rig, move_to):
        phone = Phone(rig.stations[PHONE], sound, JITTER, (drops_at, drops_at + DROP_OUT))
        game, states = (loop := start(rig, setup)).game, []
        for frame in ticks(source):
            move_to(frame.at)
            phone.deliver(frame.at)
            phone.capture(frame.at, frame.picture)
            loop.step()
            states.append(rig.status["camera"].state)
        loop.tell(CutOff())
    assert (states[-1], "lost" in states) == ("on", True)
    return fines(game.table)


def test_our_own_film_with_right_moves_hidden_by_the_drop_out():
    setup, film = small_film(GAME)
    drops_at = film.truth.as_json()["plays"][2]["at"] - 1
    heard = by_phone(setup, screen(film), film.sound(), drops_at)
    assert heard == from_file(setup, screen(film)) == [("Ann", "no-sound"), ("Ben", "sound-on-silent")]


def test_three_classic():
    """The drop-out hides Ben's red lion. No referee could give a fine for a card that it hid."""
    folder = sample("films/three-classic")
    game, film, sound = Game(("Ann", "Ben", "Cy"), 5, timed=True), Recording(folder / "game.mp4"), []
    deck, voices = learn_deck(folder / "deck")[0], Voices.learn(folder / "voices")[0]
    setup = Setup(Header(game), deck, voices, even_seats(game.players))

    def noting_sound():
        for item in film:
            sound.extend([item] if isinstance(item, np.ndarray) else [])
            yield item

    expected = from_file(setup, noting_sound())
    assert len(expected) >= 8
    assert by_phone(setup, film, np.concatenate(sound), drops_at=130) == expected
