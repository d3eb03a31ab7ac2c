"""What the pages' host keeps of a game for the next one."""

import pytest
from waiting import until
from weeks import seat

from cocotaki.app.devices.rig import Rig
from cocotaki.app.review.complaint import Aliases
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.session import Session

TERMS = {"level": "easy", "limit": 20, "said_as": "Zo-ee"}


@pytest.fixture
def tap(host, client, monkeypatch):
    """The camera is not plugged in."""
    monkeypatch.setattr(Rig, "use_camera", lambda *_: None)
    monkeypatch.setattr("cocotaki.app.evening.sources.BLIND_AFTER", 0)
    players = [{"name": "Ann"}, {"name": "Ben"}, {"name": "Zoë", **TERMS}]
    host.do(lambda: host.change({"players": players, "microphone": None, "clips": "off"}))

    def post(path, **body):
        reply = client.post(f"/api/game/{path}", json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    return post


def test_a_child_who_leaves_has_her_terms_when_she_joins_a_later_game(host, tap):
    tap("start")
    assert tap("correct", kind="leave", player="Zoë") == {"said": "Done: Zoë leaves."}
    assert host.view["game"]["players"] == ["Ann", "Ben"]
    until(lambda: len(host.settings.players) == 2)
    tap("end")
    tap("start")
    without_her = Session.read(home.session_path(host.view["game"]["session"]))
    assert "Zoë" not in repr(Aliases(without_her).header(without_her.header))
    tap("correct", kind="join", player="zoë", other="Ben", count=8)
    tap("correct", kind="fine", player="Zoë", mistake="no-sound")
    assert host.view["game"]["hands"]["Zoë"] == 10
    assert Settings.load(home.settings_path()).players[2].terms == TERMS


def test_the_next_players_stay_chosen_when_somebody_leaves_the_running_game(host, client, tap):
    tap("start")
    tap("correct", kind="join", player="Cy", other="Ben", count=8)
    until(lambda: len(host.settings.players) == 4)
    tap("correct", kind="leave", player="Cy")
    until(lambda: len(host.settings.players) == 3)
    seat(client, "Di", "Ed")
    tap("correct", kind="leave", player="Zoë")
    tap("end")
    assert list(host.settings.seats) == ["Di", "Ed"]


@pytest.mark.parametrize(("seats", "finds"), [([10, 100, None], False), ([10, None, None], True), ([10, None], True)])
def test_the_game_finds_the_seats_unless_most_are_marked(host, client, tap, seats, finds):
    players = [{"name": name, "seat": seat} for name, seat in zip(("Ann", "Di", "Ed"), seats, strict=False)]
    client.post("/api/settings", json={"players": players})
    tap("start")
    assert Session.read(home.session_path(host.view["game"]["session"])).header.finds_seats == finds
