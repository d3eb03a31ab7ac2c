"""An erased child leaves no name, id or take behind, and the others keep their games."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from observed import heard
from weeks import figures, played, seat

from cocotaki.app.storage import home
from cocotaki.audio.voices import read_takes
from cocotaki.referee.handicaps import Handicap
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.records import Announced
from cocotaki.referee.session import Session, SessionWriter, lines_of

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def version():
    return 2


@pytest.fixture(autouse=True)
def old_home(own_home, version):
    for part in ("sessions", "voices", "clips", "decks", "editions"):
        shutil.copytree(FIXTURES / f"version-{version}" / part, own_home / part)


def files_with(*words):
    """But for a demo, whose players are nobody's children."""
    word = re.compile(rf"\b({'|'.join(map(re.escape, words))})\b", re.IGNORECASE)
    files = (path for path in home.folder().rglob("*.*") if path.is_file() and path.suffix not in (".npz", ".onnx"))
    texts = {path: path.read_bytes().decode(errors="replace") for path in files}
    return [path.name for path, text in texts.items() if word.search(text) and '"simulated":true' not in text]


def erase(client, host, name):
    return client.post(f"/api/children/{host.settings.child(name).id}/erase")


@pytest.mark.parametrize(("version", "name", "titles"), [(1, "Ann", []), (2, "Zoë", ["ours.json"])])
def test_nothing_of_her_stays_and_all_of_the_others_does(client, host, name, titles):
    seat(client, name, "Ben", "Cy", "נועה")
    her = host.settings.child(name).id
    client.post("/api/players/rename", json={"name": name, "to": "Zelda"})
    played({"Zelda": "..s", "Ben": "..."}, "Zelda", ids={"Zelda": her})
    (home.folder() / "diagnostics.log").write_text("KeyError: 'Zelda'")
    before, listed = figures(client), client.get("/api/games").json()
    assert before.pop("Zelda")["games"] > 1
    assert erase(client, host, "Zelda").status_code == 200
    assert files_with(name, json.dumps(name)[1:-1], "Zelda", her) == titles
    assert (figures(client), list(host.settings.seats)) == (before, ["Ben", "Cy", "נועה"])
    now = client.get("/api/games").json()
    assert [(game["plays"], game["fines"]) for game in now] == [(game["plays"], game["fines"]) for game in listed]
    assert (
        "Somebody"
        in recover(
            home.session_path(next(game["name"] for game in listed if name in game["players"]))
        ).referee.standing.hands
    )
    assert list(home.clips_folder().rglob("*.mp4")) == []
    seat(client, name, "Zelda", "Somebody")
    assert [figures(client)[each]["games"] for each in (name, "Zelda", "Somebody")] == [0, 0, 0]


def test_her_takes_go_and_the_others_stay(client, host):
    seat(client, "Zoë", "Ben")
    home.played_path(None).parent.mkdir()
    shutil.copy(home.voices_path("ours"), home.played_path(None))
    erase(client, host, "Zoë")
    for path in (home.voices_path("ours"), home.played_path(None)):
        assert [take[:2] for take in read_takes(path)] == [("dog", "ben"), ("last card", "ben")]
    assert home.load_voices("ours").calls == {"dog", "last card"}


def test_a_game_without_him_loses_his_name_and_keeps_its_clips(client, host):
    seat(client, "cow", "Ann")
    log = played({"Ann": "..", "Di": "."}, careful_with=("cow",))
    header, *records = (session := Session.read(log)).header, *session.records
    header = replace(header, game=replace(header.game, handicaps={"cow": Handicap(hand=3)}))
    more = heard(1, "dog", speaker="cow"), Announced(2, 3, "Cow has won one."), Announced(4, 5, "Ann, your turn.")
    log.write_bytes(lines_of([header, *records, *more]) + b'{"kind": "heard", "speaker": "cow", "a')
    (clip := home.clips_folder() / log.stem / "5000.mp4").parent.mkdir()
    clip.touch()
    erase(client, host, "cow")
    after = Session.read(log)
    assert (after.header.game.handicaps, after.header.careful_with, after.records[:-3]) == ({}, (), tuple(records))
    assert [after.records[-3].speaker, *(each.text for each in after.records[-2:])] == [None, "", "Ann, your turn."]
    assert (clip.exists(), b'"speaker": "cow"' in log.read_bytes()) == (True, False)


def test_erasing_all_children_leaves_their_games_without_their_names(client):
    seat(client, "Zoë", "Ben", "נועה", "Dee")
    assert client.post("/api/data/players/erase").status_code == 200
    games = client.get("/api/games").json()
    assert (len(games), {player.split()[0] for game in games for player in game["players"]}) == (3, {"Somebody"})
    assert all(len(set(game["players"])) >= 3 for game in games)


def test_nobody_is_erased_or_renamed_while_another_copy_has_a_game_open(client, host):
    seat(client, "Zoë", "Ben")
    log = SessionWriter.reopen(played({"Zoë": ".", "Ben": "."}))
    assert erase(client, host, "Zoë").status_code == 400
    assert client.post("/api/players/rename", json={"name": "Zoë", "to": "Zelda"}).status_code == 400
    log.close()
    assert figures(client)["Zoë"]["games"] > 1
