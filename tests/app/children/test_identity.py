"""A rename or a second Ben does no harm, wherever a game was played."""

import io
import re
import zipfile
from types import SimpleNamespace

import pytest
from weeks import add, figures, played, seat

from cocotaki.app.children.identity import animals_in
from cocotaki.app.cli import game_commands
from cocotaki.app.devices.rig import Rig
from cocotaki.app.storage import home
from cocotaki.app.storage.animals import ANIMALS
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.records import Header, Standing, identities
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game


@pytest.fixture
def tap(host, client, monkeypatch):
    """The camera is not plugged in."""
    monkeypatch.setattr(Rig, "use_camera", lambda *_: None)
    monkeypatch.setattr(Rig, "use_voice", lambda *_: None)
    monkeypatch.setattr("cocotaki.app.evening.sources.BLIND_AFTER", 0)
    client.post("/api/settings", json={"microphone": None, "clips": "off"})

    def post(path, **body):
        reply = client.post(f"/api/{path}", json=body)
        assert reply.status_code == 200, reply.text

    return post


def ids_in(name):
    return {player: own.id for player, own in identities(Session.read(home.session_path(name)).records).items()}


def counts(client):
    return {name: child["games"] for name, child in figures(client).items()}


def test_no_child_has_an_animal_of_the_cards():
    on_cards = {animal for name in edition_files() for animal in (*load_edition(name).animals, load_edition(name).wild)}
    assert (on_cards & ANIMALS.keys(), len(set(ANIMALS.values()))) == (set(), 40)
    assert Settings(animals=["fox", "cow"], players=[{"name": "Ann"}]).children[0].animal == "panda"


def test_a_live_game_carries_the_ids_of_all_who_play_and_its_report_carries_none(client, host, tap):
    seat(client, "Ann", "Ben")
    tap("game/start")
    tap("game/correct", kind="join", player="Dee", other="Ben", count=8)
    name = host.view["game"]["session"]
    tap("game/end")
    seat(client)
    ids = {child.name: child.id for child in host.settings.children}
    assert (ids_in(name), len(set(ids.values()))) == (ids, 3)
    log = zipfile.ZipFile(io.BytesIO(client.get(f"/api/complaints/{name}/file").content)).read("session.jsonl").decode()
    assert [word for word in (*ids.values(), "fox", "introduced") if word in log] == []


def test_a_game_is_resumed_with_the_same_children_after_a_rename(client, host, tap):
    seat(client, "Ann", "Ben", "Cy")
    name = played({"Ann": ".", "Ben": ".", "Cy": "."}).stem
    log = home.session_path(name)
    log.write_bytes(log.read_bytes().replace(b'"next":null', b'"next":"Ann"'))
    tap("players/rename", name="Ben", to="Benny")
    add(client, "Dee")
    tap("players/rename", name="Dee", to="Ben")
    tap("game/resume", name=name)
    tap("game/correct", kind="leave", player="Cy")
    tap("game/end")
    assert ids_in(name)["Ben"] == host.settings.child("Benny").id
    assert (list(host.settings.seats), counts(client)["Ben"]) == (["Ann", "Benny"], 0)
    assert "Benny" in dict(host.view["score"])


def test_the_terminal_gives_ids_to_the_names_that_the_pages_know():
    (settings := Settings(players=[{"name": "Ann"}])).save(home.settings_path())
    header = Header(Game(("ann", "Guest"), 8))
    log = SessionWriter(home.sessions_folder(), "game", header)
    referee = SimpleNamespace(header=header, standing=Standing(header.game.hands, None, None))
    table = SimpleNamespace(troubles=SimpleNamespace(), referee=referee, log=log, earlier=())
    game_commands._equip(SimpleNamespace(table=table), None)
    log.close()
    assert ids_in("game") == {"ann": settings.children[0].id}


def test_older_logs_stay_with_a_child_who_is_renamed_and_whose_name_goes_to_another(client, host, tap):
    played({"Ann": ".", "ben": "."})
    seat(client, "Ann", "Ben")
    tap("players/rename", name="Ben", to="Benny")
    add(client, "Dee")
    tap("players/rename", name="Dee", to="Ben")
    for _ in range(2):
        played({"Ann": ".", "Ben": "."}, ids={"Ben": host.settings.child("Ben").id})
    assert counts(client) == {"Ann": 3, "Benny": 1, "Ben": 2}


def test_two_bens_in_two_groups_keep_apart_and_can_share_a_table(client, host, tap):
    tap("settings", groups=[{"name": "1a"}, {"name": "1b"}])
    add(client, "Ann\nBen", "1a")
    add(client, "Ben\nCy", "1b")
    add(client, "Ben\nCy", "1b")
    for cards in ({"Ann": ".", "Ben": "."}, {"Cy": ".", "Ben": "."}, {"Cy": ".", "Ben": "."}):
        played(cards)
    assert counts(client) == {"Ann": 1, "Ben": 1, "Ben 2": 2, "Cy": 2}
    seat(client, "Cy", "Ben 2")
    assert host.settings.delivery.respelt("Ben 2, your turn.") == "Ben, your turn."
    seat(client, "Ben", "Ben 2")
    assert host.settings.delivery.respelt("Ben 2, your turn.") == "Ben 2, your turn."
    tap(f"children/{host.settings.child('Ben').id}/erase")
    assert counts(client) == {"Ann": 1, "Ben 2": 2, "Cy": 2}


def test_the_evenings_score_follows_a_rename_in_every_copy(client, tap):
    seat(client, "Ann", "Ben")
    tap("players/rename", name="Ann", to="Anna")
    name = played({"Ann": ".", "Ben": "."}, "Ann").stem
    (home.sessions_folder() / ".evening.json").write_text(f'{{"format": 1, "copy": "", "sessions": ["{name}"]}}')
    other = Host()
    assert other.loop.score.wins == {"Anna": 1, "Ben": 0}
    tap("players/rename", name="Anna", to="Annie")
    other.change({})
    assert other.loop.score.wins == {"Annie": 1, "Ben": 0}


def test_a_copy_with_an_open_game_keeps_what_another_says_of_the_children(client, host, tap):
    seat(client, "Ann", "Ben")
    tap("game/start")
    other = Host()
    other.change({"children": [*other.settings.children, {"name": "Cy", "level": "easy"}]})
    tap(f"children/{host.settings.child('Ann').id}", animal="owl")
    stored = Settings.load(home.settings_path())
    assert (stored.child("Cy").level, stored.child("Ann").animal) == ("easy", "owl")


def test_a_game_shows_the_animals_that_the_children_had_and_no_two_alike():
    settings = Settings(children=[{"name": "Ann", "animal": "owl"}, {"name": "Ben", "animal": "bat"}, {"name": "Cy"}])
    log = played({"Ann": ".", "Ben": ".", "Cy": ".", "Guest": "."}, ids={"Ann": settings.children[0].id})
    assert animals_in(Session.read(log), settings) == {"Ann": "bat", "Ben": "panda", "Cy": "fox", "Guest": "octopus"}


def test_the_list_of_games_shows_the_animals_that_the_review_shows(client):
    seat(client, "Ann", "Ben")
    ann = figures(client)["Ann"]["id"]
    log = played({"Ann": ".", "Ben": ".", "Guest": "."}, ids={"Ann": ann})
    client.post("/api/players/rename", json={"name": "Ben", "to": "Benny"})
    seat(client, "Ben")
    for _ in ("from the log", "from the index"):
        assert client.get("/api/games").json()[0]["animals"] == {"Ann": "🦇", "Ben": "🐼", "Guest": "🦊"}
    shown = re.findall(r'class="badge"[^>]*>(.)</span><bdi>(\w+)', client.get(f"/api/games/{log.stem}").text)
    assert set(shown) == {("🦇", "Ann"), ("🐼", "Ben"), ("🦊", "Guest")}
