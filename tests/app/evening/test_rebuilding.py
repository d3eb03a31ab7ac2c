"""Faults in mid-game, on the pages and in the terminal."""

import queue

import pytest
from film_rig import FilmRig, live_plan, small_film
from waiting import until

from cocotaki.app.cli import keyboard
from cocotaki.app.devices.rig import Rig
from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.events import EndGame
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.resuming import unfinished_session
from cocotaki.app.evening.table import Table
from cocotaki.app.storage import home
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Ordered
from cocotaki.referee.session import Session, SessionWriter


@pytest.fixture
def playing(host, monkeypatch):
    """Ann and Ben are at a table whose camera is not plugged in."""
    monkeypatch.setattr(Rig, "use_camera", lambda *_: None)
    choices = {"players": [{"name": "Ann"}, {"name": "Ben"}], "microphone": None, "clips": "off"}
    host.do(lambda: host.change(choices))
    host.do(host.start_game)
    host.do(lambda: host.loop.game.table.take(Opened(0, {"blue cow": 1.0})))
    return host


def hands(host):
    return host.do(lambda: host.loop.game.table.referee.standing.hands)


def test_an_event_that_never_reached_the_log_is_gone_from_the_game_too(playing, monkeypatch, caplog):
    table, append = playing.loop.game.table, SessionWriter.append
    playing.do(lambda: playing.loop.correct(Correction(kind="count", player="Ann", count=5)))

    def drop_counts(writer, records):
        if any(isinstance(record, Ordered) for record in records):
            raise KeyError("gremlin")
        append(writer, records)

    monkeypatch.setattr(SessionWriter, "append", drop_counts)
    with pytest.raises(KeyError):
        playing.do(lambda: playing.loop.correct(Correction(kind="count", player="Ben", count=2)))
    until(lambda: hands(playing) == {"Ann": 5, "Ben": 8})
    assert playing.loop.game.table.session == table.session
    assert "picked the game up again" in playing.view["notice"] and "gremlin" in caplog.text


def test_a_fault_that_keeps_coming_stops_the_game_and_leaves_it_to_be_resumed(playing, monkeypatch):
    session = playing.loop.game.table.session
    with monkeypatch.context() as patch:
        patch.setattr(Table, "rule", lambda *_, **__: 1 / 0)
        until(lambda: "stopped the game" in (playing.view["notice"] or ""))
    assert unfinished_session() == session
    playing.do(lambda: playing.start_game(resumes=session))
    playing.do(lambda: playing.loop.correct(Correction(kind="pause")))
    assert hands(playing) == {"Ann": 8, "Ben": 8}


def test_in_the_terminal_a_fault_costs_no_card_and_fines_nobody(monkeypatch, capsys):
    text = "players: Ann, Ben\nstart: blue cow\nAnn plays blue dog saying dog\nBen draws\nAnn draws\nBen draws"
    setup, film = small_film(text)
    rig, tick, faults = FilmRig(film), Table.rule, [KeyError("gremlin")]

    def tick_badly(table, *arguments, **more):
        if faults and table.referee.outcome.as_json()["plays"]:
            raise faults.pop()
        tick(table, *arguments, **more)

    monkeypatch.setattr(Table, "rule", tick_badly)
    monkeypatch.setattr(keyboard, "_read_keyboard", queue.SimpleQueue.empty)
    monkeypatch.setattr(keyboard, "_obey", lambda loop, _: rig.now < film.seconds - 1 or loop.tell(EndGame()))
    keyboard.run(rig, Loop(), live_plan(rig, setup, closed=(closed := []).append))
    (table,) = (game.table for game in closed)
    stored = Session.read(home.session_path(table.session)).outcome.as_json()
    assert ([play["card"] for play in stored["plays"]], stored["fines"]) == (["blue dog"], [])
    assert table.earlier and "gremlin" in capsys.readouterr().err
