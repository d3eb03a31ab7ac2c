"""Stored games that are made of observations, and what their logs come to."""

from dataclasses import replace

from observed import Watched, laid

from cocotaki.app.storage import home
from cocotaki.referee.acts import SetHand
from cocotaki.referee.records import LIVE, Clock, Ordered, Reconsidered
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session, lines_of


def unread(at, player):
    return replace(laid(at, player, "red dog"), faces={})


def store(*inputs, source="film.mp4", winner=None, later=(), name="game", players=("Ann", "Ben"), **more):
    """A recording has been judged in hindsight."""
    game = Watched(*inputs, players=players, source=source, started="2026-12-25T17:00:00", **more)
    game.give(*later, *[Ordered(game.now, SetHand(winner, 0))] * bool(winner), wait=0.2)
    for item in [Clock(game.now, game.now + 30, game.now + 30), Reconsidered(game.now)] * (source != LIVE):
        game.records += game.referee.take(item)
    home.sessions_folder().mkdir(parents=True, exist_ok=True)
    path = home.sessions_folder() / f"{name}.jsonl"
    path.write_bytes(lines_of([game.header, *game.records]))
    return path


def cards(path):
    return [play["card"] for play in Session.read(path).outcome.as_json()["plays"]]


def fines(path):
    return [f"{fine['player']} {fine['mistake']}" for fine in Session.read(path).outcome.as_json()["fines"]]


def replays_alike(path):
    session = Session.read(path)
    return Referee.replay(session.header, session.records).outcome.as_json() == session.outcome.as_json()
