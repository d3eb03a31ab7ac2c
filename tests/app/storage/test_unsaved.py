"""A game that ends, and a choice that is made, while the disk is full."""

import errno
import io
import os
from pathlib import Path

import pytest
from command import run
from disk import room_for
from observed import heard, laid
from tabletop import Tabletop
from waiting import until

from cocotaki.app.cli.rescue import rescue_unsaved_games
from cocotaki.app.storage import home, rescued, unsaved
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.records import Header, Paused
from cocotaki.referee.session import Session, SessionWriter, is_running
from cocotaki.referee.state import Game


@pytest.fixture
def disk(monkeypatch):
    """No log can be added to until `disk.undo()`."""
    opening = Path.open

    def open_unless_adding(path, mode="r", *more, **keys):
        if mode == "r+b":
            raise OSError(errno.ENOSPC, "No space left on device")
        return opening(path, mode, *more, **keys)

    with monkeypatch.context() as full:
        full.setattr(Path, "open", open_unless_adding)
        yield full


@pytest.fixture
def game(disk):
    (game := Tabletop(laid(3, "Ann", "red cow"), heard(3, "cow"))).finish()
    assert game.fines == []
    return game


def outcome_of(data, folder):
    (folder / "copy.jsonl").write_bytes(data)
    return Session.read(folder / "copy.jsonl").outcome


def test_it_is_warned_of_and_offered_until_there_is_room(client, host, game, disk, tmp_path):
    until(lambda: host.view["unsaved_games"] == [game.table.session])
    assert client.post("/api/quit").json()["error"] == host.view["unsaved"]
    assert client.get("/api/games/latest/unfinished").json() is None
    assert outcome_of(client.get("/api/games/unsaved/0").content, tmp_path) == game.table.referee.outcome
    assert client.post("/api/data/clips/erase").status_code == 200
    disk.undo()
    until(lambda: not host.view["unsaved"])
    assert (game.fines, is_running(game.table.log.path)) == (["Ann sound-on-silent"], False)


@pytest.mark.parametrize("route", ["data/games/erase", "games/{}/delete", "quit?anyway=true"])
def test_people_can_give_it_up(client, game, route):
    assert client.post(f"/api/{route.format(game.table.session)}").status_code == 200
    assert unsaved.waiting() == []


@pytest.mark.parametrize("attended", [True, False])
def test_a_command_that_ends_saves_it_elsewhere(game, tmp_path, monkeypatch, capsys, attended):
    keyboard = io.StringIO(f"\n{tmp_path / 'stick'}\n")
    keyboard.isatty = lambda: attended
    monkeypatch.setattr("sys.stdin", keyboard)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    rescue_unsaved_games()
    [file] = tmp_path.glob("stick/*" if attended else "cocotaki-*/*")
    assert (Session.read(file).outcome, str(file) in capsys.readouterr().err) == (game.table.referee.outcome, True)


@pytest.fixture
def rescued_file(game, disk, tmp_path, monkeypatch):
    """The command has ended, with nobody there to answer."""
    monkeypatch.setattr("sys.stdin", None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    rescue_unsaved_games()
    disk.undo()
    [file] = tmp_path.glob("cocotaki-*/*")
    return file


def test_a_rescued_game_comes_home_at_the_next_start(game, rescued_file):
    assert game.fines == []
    assert run("log").returncode == 0
    assert (game.fines, rescued_file.parent.exists()) == (["Ann sound-on-silent"], False)


def test_a_rescued_game_comes_home_once_people_have_made_room(game, rescued_file, request):
    with room_for(10):
        host = request.getfixturevalue("host")
        for _ in range(2):  # a whole step lies between them
            host.do(lambda: None)
        assert rescued_file.exists()
    until(lambda: not rescued_file.exists())
    assert game.fines == ["Ann sound-on-silent"]


def test_a_rescued_game_does_not_replace_one_that_was_resumed_meanwhile(game, rescued_file):
    whole, log = rescued_file.read_bytes(), SessionWriter.reopen(game.table.log.path)
    log.append([Paused(99, True)])
    assert not rescued.bring_home()
    log.close()
    assert rescued.bring_home()
    assert (log.path.read_bytes(), home.session_path(f"{log.path.stem}-2").read_bytes()) == (log.whole, whole)


@pytest.mark.parametrize("route", ["data/everything/erase", "data/games/erase", "games/{}/delete"])
def test_erasing_reaches_a_rescued_game_but_not_that_of_another_data_folder(
    game, rescued_file, request, monkeypatch, tmp_path, route
):
    with monkeypatch.context() as other:
        other.setenv("COCOTAKI_HOME", str(tmp_path / "other"))
        others = rescued.keep(rescued_file.name, rescued_file.read_bytes())
    monkeypatch.setattr(rescued, "bring_home", lambda: False)  # there is still no room
    assert request.getfixturevalue("client").post(f"/api/{route.format(game.table.session)}").status_code == 200
    assert list(tmp_path.glob("cocotaki-*")) == [others.parent]


def test_a_closed_terminal_costs_no_game(disk, tmp_path, monkeypatch):
    def closed(_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    for name in ("first", "second"):
        (log := SessionWriter(home.sessions_folder(), name, Header(Game(("Ann", "Ben"), 8)))).append([Paused(1, True)])
        unsaved.close(log)
    monkeypatch.setattr("sys.stdin", None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("cocotaki.app.cli.terminal.warn", closed)
    rescue_unsaved_games()
    assert sorted(file.stem for file in tmp_path.glob("cocotaki-*/*")) == ["first", "second"]


def test_two_games_that_began_in_memory_under_one_name_are_both_stored(monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as disk:
        disk.setattr(Path, "mkdir", full)
        for at in (1, 2):
            log = SessionWriter(home.sessions_folder(), "now", Header(Game(("Ann", "Ben"), 8)))
            log.append([Paused(at, True)])
            unsaved.close(log)
    unsaved.retry()
    assert [Session.read(home.session_path(name)).records[0].at for name in ("now", "now-2")] == [1, 2]


def test_a_choice_is_stored_once_there_is_room(host):
    with room_for(10):
        host.do(lambda: host.change({"clips": "off"}))
    assert "cannot be saved" in host.view["notice"]
    until(lambda: Settings.load(home.settings_path()).clips == "off")
