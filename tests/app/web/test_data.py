"""The page of the family's data."""

import shutil
from pathlib import Path

import pytest

from cocotaki.app.storage import home
from cocotaki.referee.records import Header
from cocotaki.referee.session import SessionWriter
from cocotaki.referee.state import Game

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1"


@pytest.fixture(autouse=True)
def family(own_home):
    for part in ("decks", "voices", "sessions"):
        shutil.copytree(VERSION_1 / part, own_home / part)
    (own_home / "played-calls").mkdir()
    shutil.copy(home.voices_path("ours"), home.played_path(None))
    files = {
        "settings.json": '{"players": [{"name": "Zoë"}], "deck": "ours", "voices": "ours", "language": "de"}',
        "settings-unreadable-1.json": "Zoë",
        "clips/evening/3000.mp4": "x" * 1000,
        "diagnostics.log.1": "Zoë",
        "editions/house.toml": 'based_on = "rulebook"',
        "tax return.txt": "not ours",
    }
    for name, text in files.items():
        (own_home / name).parent.mkdir(parents=True, exist_ok=True)
        (own_home / name).write_text(text, "utf-8")


@pytest.fixture(autouse=True)
def video_copy(family, host):
    """Made after the start, which clears away any copy that was left behind."""
    home.films_folder().mkdir(exist_ok=True)
    (home.films_folder() / "evening.mp4").write_text("x" * 100)


def sizes(client):
    return {name: part["bytes"] for name, part in client.get("/api/data").json()["parts"].items()}


@pytest.mark.parametrize(
    ("part", "gone"),
    [
        ("voices", {"voices", "played"}),
        ("played", {"played"}),
        ("boxes", {"boxes"}),
        ("clips", {"clips"}),
        ("games", {"games", "clips"}),
    ],
)
def test_a_part_is_erased_and_no_other(client, part, gone):
    assert (sizes(client)["clips"], min(sizes(client).values())) == (1000, 4)
    client.post(f"/api/data/{part}/erase")
    assert {name for name, size in sizes(client).items() if not size} == gone


def test_everything_is_erased_but_what_is_not_ours_to_erase(client, host, own_home):
    assert client.post("/api/data/everything/erase").status_code == 200
    left = {path.name for path in own_home.rglob("*") if path.is_file() and "speech" not in path.parts}
    assert left - {"changes.lock"} == {"settings.json", "pages.token", "tax return.txt"}
    assert "Zoë" not in home.settings_path().read_text("utf-8")
    assert (host.settings.deck, host.settings.voices, host.settings.language) == (None, None, "de")


@pytest.mark.parametrize("part", ["players", "everything"])
def test_the_names_of_absent_children_are_shown_and_erased_too(client, part):
    for name in ("Noa", "Cy"):
        client.post("/api/settings", json={"players": [{"name": name, "level": "easy"}]})
    assert client.get("/api/data").json()["parts"]["players"]["names"] == ["Zoë", "Noa", "Cy"]
    client.post(f"/api/data/{part}/erase")
    assert client.get("/api/data").json()["parts"]["players"]["names"] == []
    assert [name for name in ("Noa", "Cy") if name in home.settings_path().read_text("utf-8")] == []


def test_a_game_that_another_copy_is_playing_is_not_erased(client):
    writer = SessionWriter(home.sessions_folder(), "now", Header(Game(("Ann", "Ben"), 8)))
    assert client.post("/api/data/everything/erase").status_code == 400
    writer.close()
    assert all(sizes(client).values())
