"""An unfinished live game of the first release, with its house rules, corrections and clips."""

import json
import shutil
from pathlib import Path

import pytest
from command import json_lines

from cocotaki.app.storage import clips, home
from cocotaki.referee.edition import Mistake
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.session import Session

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1"
GAME = "2026-12-25-134832"
RULED = json.loads((VERSION_1 / "unfinished.json").read_bytes())


@pytest.fixture(autouse=True)
def old_home(own_home):
    shutil.copytree(VERSION_1, own_home, dirs_exist_ok=True)


def test_it_is_told_as_it_was_corrected():
    [told] = json_lines("log", GAME)
    told["fines"] = [{key: fine[key] for key in RULED["fines"][0]} for fine in told["fines"]]
    assert told.items() >= RULED.items()


def test_it_goes_on_from_where_it_stood():
    standing = recover(home.session_path(GAME)).referee.standing
    assert (standing.hands, standing.top, standing.next) == (RULED["hands"], RULED["top"], RULED["next"])


def test_its_house_rules_read_the_same_from_the_file_and_from_the_log():
    edition = load_edition("grandma", home.editions_folder())
    assert (edition.cost(Mistake.NO_MATCH), edition.cost(Mistake.FALSE_ACCUSATION)) == (3, 0)
    assert (edition.calls["green cow"], edition.windows.last_card_after) == ("yodel", 5)
    assert edition.with_options(frozenset({"roosters-turn"})).reverses == "rooster"
    assert Session.read(home.session_path(GAME)).header.game.edition == edition


def test_the_review_shows_its_clips(client):
    assert set(clips.stored(GAME)) == {"4060.jpg", "6720.jpg", "6720.mp4"}
    assert "6720.mp4" in client.get(f"/api/games/{GAME}").text
    assert (
        client.get(f"/api/games/{GAME}/clips/6720.mp4").content == (VERSION_1 / f"clips/{GAME}/6720.mp4").read_bytes()
    )
