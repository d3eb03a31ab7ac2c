"""A live game through lost streams, a slow machine and a restart."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from film_rig import FilmRig, small_film, start

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.demo import screen
from cocotaki.app.evening.films import referee_film
from cocotaki.app.evening.resuming import latest_unwon, resumed_setup, unfinished_session
from cocotaki.app.storage import home
from cocotaki.audio import RATE
from cocotaki.audio.speaking.speech import sentences_of
from cocotaki.referee.errors import InputError
from cocotaki.referee.session import Session

GAME = """
players: Ann, Ben, Cy, Dee
start: blue cow
Ann plays blue dog saying dog
Ben plays green dog saying dog
Cy plays green cat saying cat
Dee plays yellow cat saying cat
Ann plays yellow cow saying cow
Ben plays green cow saying cow
Cy plays blue cow saying cow
Dee plays red cow saying cow
"""
FINE = [("Dee", "sound-on-silent")]


@pytest.fixture
def setup():
    return small_film(GAME)[0]


@pytest.fixture
def film():
    film = small_film(GAME)[1]
    film.landings = [play["at"] for play in film.truth.as_json()["plays"]]
    return film


def told(table):
    result = table.referee.outcome.as_json()
    assert Session.read(home.session_path(table.session)).outcome.as_json() == result
    return [play["card"] for play in result["plays"]], [(fine["player"], fine["mistake"]) for fine in result["fines"]]


def test_moves_made_while_the_camera_is_lost_bring_no_fine(setup, film):
    rig = FilmRig(film, blind=(film.landings[1] - 0.8, film.landings[3] + 0.8))
    table = rig.run(start(rig, setup))
    assert told(table) == (["blue dog", "yellow cow", "green cow", "blue cow", "red cow"], FINE)
    assert rig.said[1:3] == ["I cannot see the table.", "I can see again."]
    request = next(text for text in rig.said if "top card" in text)  # a red cow on a cow may hide another
    assert set(sentences_of(request)) <= {sentence for text in rig.prepared for sentence in sentences_of(text)}


def test_calls_made_while_the_microphone_is_lost_bring_no_fine(setup, film):
    rig = FilmRig(film, deaf=(film.landings[1] - 0.8, film.landings[3] + 1))
    table = rig.run(start(rig, setup))
    cards, fines = told(table)
    assert (len(cards), fines) == (8, FINE)
    assert rig.said[1:3] == ["I cannot hear anything, so I will only judge the cards.", "I can hear again."]


@pytest.mark.parametrize("seconds_a_step", [0.4, 1.0, 2.0, 5.0])
def test_a_slow_machine_skips_frames_keeps_all_sound_and_fines_no_innocent(setup, film, seconds_a_step):
    rig = FilmRig(film, step=seconds_a_step)
    loop, heard, seen = start(rig, setup), [], []
    table = loop.game.table
    hear, see = table.hear, table.see
    table.hear = lambda samples: heard.append(samples) or hear(samples)
    table.see = lambda at, picture: seen.append(at) or see(at, picture)
    rig.run(loop)
    assert np.array_equal(np.concatenate(heard), film.sound()[: round(rig.now * RATE)])
    assert seen[-1] == pytest.approx(rig.now)
    assert set(told(table)[1]) <= set(FINE)


def test_a_slow_first_look_at_the_piles_costs_no_trust(setup, film):
    rig, kinds = FilmRig(film), []

    def show(record):
        kinds.append(record.kind)
        rig.now += 2 * (record.kind == "opened")

    rig.run(start(rig, setup, show=show), until=3)
    assert "opened" in kinds and "blind" not in kinds


def test_a_full_disk_is_announced_once_and_play_goes_on(setup, film):
    loop = start(rig := FilmRig(film), setup)
    home.session_path(loop.game.table.session).unlink()  # every write fails, as it does on a full disk
    table = rig.run(loop, until=film.landings[0] + 1.6)
    assert [play["card"] for play in table.referee.outcome.as_json()["plays"]] == ["blue dog"]
    assert sum("cannot save" in text for text in rig.said) == 1


def test_moves_lost_to_damage_in_a_recording_bring_no_fine(setup, film):
    start, end = film.landings[0] + 1, film.landings[2] + 1
    frames = (item for item in screen(film) if not isinstance(item, Frame) or not start < item.at < end)
    source = (replace(item, after_damage=item.at > start) if isinstance(item, Frame) else item for item in frames)
    records = []
    table = referee_film(setup, islice(source, round(film.landings[4] * 30)), show=records.append)[0].table
    assert "blind" in [record.kind for record in records]
    result = table.referee.outcome.as_json()
    assert "yellow cat" in [play["card"] for play in result["plays"]] and result["fines"] == []


def test_a_game_that_was_stopped_goes_on_in_the_same_session(setup, film):
    setup.voices.save(home.voices_path("family"))
    rig = FilmRig(film)
    first = start(rig, replace(setup, header=replace(setup.header, voices="family")))
    assert unfinished_session() is None
    with pytest.raises(InputError, match="still running"):
        start(rig, resumed_setup(first.game.table.session))
    first = rig.run(first, until=film.landings[1] + 1.2)

    rig.now = film.landings[3] + 0.9
    second = rig.run(start(rig, resumed_setup(latest_unwon())))
    assert second.session == first.session
    assert told(second) == (["blue dog", "green dog", "yellow cow", "green cow", "blue cow", "red cow"], FINE)
