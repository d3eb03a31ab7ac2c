"""What a live game leaves of its calls for the next."""

from dataclasses import replace

import numpy as np
import pytest
from film_rig import FilmRig, small_film, start

from cocotaki.app.evening.table import Table
from cocotaki.app.storage import home, played_calls
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.shelves import VOICES
from cocotaki.audio import played
from cocotaki.audio.voices import Voices

GAME = """players: Ann, Ben
start: blue cow
Ann plays blue dog saying dog
Ben plays green dog saying dog
Ann plays green cat saying cat"""


def untaught(**header):
    setup = small_film(GAME)[0]
    return replace(setup, voices=Voices.builtin(), header=replace(setup.header, **header))


def play(setup, clips):
    rig = FilmRig(small_film(GAME)[1], step=0.1)
    rig.run(start(rig, setup, begun=lambda game: game.table.keep_clips(Settings(clips=clips))))


def opened(setup):
    table = Table(setup, lambda record: None)
    table.close()
    return table


@pytest.fixture(scope="module")
def moos(bank):
    return Voices.from_takes(("cow", "Ann", take) for take in bank["cow"][:2]).takes


def test_the_next_live_game_knows_the_calls_that_were_borne_out():
    play(untaught(), Settings().clips)
    assert played_calls.by_child() == {"Ann": 2, "Ben": 1}
    assert opened(untaught()).listener.voices.own_calls == {"dog"}
    assert opened(untaught(source="video game.mp4")).listener.voices.own_calls == set()
    german = opened(untaught(language="de")).referee.header
    assert (german.calls, german.taught) == (("dog",), False)


@pytest.mark.parametrize(("header", "clips"), [({}, "off"), ({"simulated": True}, Settings().clips)])
def test_none_is_stored_with_clips_off_or_of_a_simulated_child(header, clips):
    play(untaught(**header), clips)
    assert not home.played_path(None).parent.exists()


def test_two_games_at_once_both_add_theirs(moos):
    for take in moos:
        played_calls.keep(None, Voices.builtin(), [take])
    assert played_calls.by_child().total() == 2


def test_a_stored_take_is_not_listened_to_again(moos, monkeypatch):
    played_calls.keep(None, Voices.builtin(), moos[:1])
    heard, example_of = [], played.example_of
    monkeypatch.setattr(played, "example_of", lambda take: heard.append(take) or example_of(take))
    played_calls.keep(None, Voices.builtin(), moos[1:])
    assert (len(played_calls.recall(None)), len(heard)) == (2, 1)


def test_they_belong_to_their_set_of_voices_and_go_with_it(moos):
    Voices(moos).save(path := home.voices_path("Ours"))
    played_calls.keep("Ours", Voices(moos), moos)
    assert (len(played_calls.recall("ours")), played_calls.recall(None)) == (2, [])
    home.erase(VOICES.files(path))
    played_calls.keep("Ours", Voices(moos), moos)  # from a game that was still open
    assert not list(home.played_path(None).parent.iterdir())


def test_a_damaged_file_stops_no_game_and_a_later_releases_is_left_alone(moos):
    (path := home.played_path(None)).parent.mkdir()
    path.write_bytes(b"no archive")
    assert played_calls.recall(None) == []
    played_calls.keep(None, Voices.builtin(), moos)
    assert len(played_calls.recall(None)) == 2
    np.savez(path, version=99)
    stored = path.read_bytes()
    played_calls.keep(None, Voices.builtin(), moos)
    assert (played_calls.recall(None), path.read_bytes()) == ([], stored)
