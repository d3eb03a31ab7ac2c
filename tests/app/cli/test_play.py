"""How `play` begins and ends a live game."""

import queue
import signal
import subprocess
import sys

import pytest
from film_rig import FilmRig, live_plan, small_film
from observed import laid
from talk import Talk

from cocotaki.app.cli import game_commands, keyboard
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.resuming import latest_unwon, resumed_setup, unfinished_session
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.shelves import relabel


@pytest.mark.parametrize(("how", "offered"), [("quit", False), ("Ctrl-C", True)])
def test_only_a_game_that_was_broken_off_is_offered_and_either_can_be_resumed(monkeypatch, how, offered):
    setup, film = small_film("players: Ann, Ben\nstart: blue cow\nAnn draws")
    if how == "quit":
        monkeypatch.setattr(keyboard, "_read_keyboard", lambda typed: typed.put("Quit"))
    else:
        monkeypatch.setattr(keyboard, "_read_keyboard", lambda typed: None)
        monkeypatch.setattr(Loop, "step", lambda loop: loop.game and signal.raise_signal(signal.SIGINT))
    rig, closed = FilmRig(film), []
    keyboard.run(rig, Loop(), live_plan(rig, setup, closed=closed.append))
    (table,) = (game.table for game in closed)
    assert (unfinished_session() == table.session) == offered
    assert resumed_setup(latest_unwon()).resumes.stem == table.session


def test_the_volume_and_how_to_say_a_name_hold_in_the_terminal(monkeypatch):
    setup, film = small_film("players: Ann, Ben\nstart: blue cow\nAnn draws")
    Settings(volume=40, players=[{"name": "Ann", "said_as": "Ahn"}]).save(home.settings_path())
    monkeypatch.setattr(keyboard, "_read_keyboard", lambda typed: typed.put("quit"))
    keyboard.run(rig := FilmRig(film), Loop(), live_plan(rig, setup))
    assert (rig.delivery.volume, rig.delivery.respelt("Oops, Ann.")) == (0.4, "Oops, Ahn.")


@pytest.mark.parametrize(
    ("label", "flags", "expected"),
    [
        ({"edition": "amigo", "hand": 5, "box": 60}, {}, ("amigo", 5, 60)),
        ({"edition": "amigo", "hand": 5}, {"edition_name": "amigo"}, ("amigo", 5, 112)),
        ({"edition": "amigo", "hand": 5}, {"hand": 7, "cards": 90}, ("amigo", 7, 90)),
        ({"edition": "amigo", "hand": 5}, {"edition_name": "rulebook"}, ("rulebook", 8, 80)),
        ({"edition": "deleted", "hand": 5}, {}, ("rulebook", 8, 80)),
        ({}, {}, ("rulebook", 8, 80)),
    ],
)
def test_a_box_brings_its_edition_and_sizes_unless_flags_say_otherwise(monkeypatch, label, flags, expected):
    games = []
    relabel(home.deck_path("ours"), **label)
    monkeypatch.setattr(home, "load_deck", lambda _: None)
    monkeypatch.setattr(home, "load_voices", lambda _: None)
    monkeypatch.setattr(game_commands, "referee_live", lambda load, *_: games.append(load().header.game))
    game_commands.play(players="Ann,Ben", deck="ours", as_json=True, **flags)
    assert [(game.edition.name, game.hand, game.deck_size) for game in games] == [expected]


def test_a_question_can_be_answered_by_typing():
    talk, typed = Talk(laid(3, "Ann", "red cow", sure=0.6), hand=1, wait=6), queue.SimpleQueue()
    typed.put("Yes")
    keyboard._obey(talk.loop, typed)
    assert talk.give().winner == "Ann"


def test_the_turn_can_be_asked_for_by_typing():
    talk, typed = Talk(laid(3, "Ann", "red cow")), queue.SimpleQueue()
    typed.put("Whose turn")
    keyboard._obey(talk.loop, typed)
    assert talk.give().said == "Ben, your turn."


def test_nothing_that_we_say_is_lost_while_the_sound_library_is_hushed():
    code = """
from cocotaki.app import cli
from cocotaki.app.cli import terminal
from cocotaki.audio.devices.portaudio import _quietly
cli._run = _quietly()(lambda: terminal.warn("Done."))
cli.main()
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == "Done.\n"
