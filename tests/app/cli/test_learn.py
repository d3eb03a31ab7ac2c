"""`play --learn`: a recording teaches its own cards and calls."""

import cv2
import numpy as np
import pytest
from command import json_lines, refusal
from whole_evening import write_evening

from cocotaki.app.storage import home
from cocotaki.datasets.games.tournament import made_up_deck

ART = made_up_deck(np.random.default_rng(3))
GAME = """players: Ann, Ben
hand: 5
start: blue cow
Ann plays green cow saying cow
Ben plays green lion saying greeting
Ann plays yellow lion saying greeting
Ben plays red lion saying greeting
Ann plays red cow
Ben plays red cat
"""


@pytest.fixture
def learnt(tmp_path):
    write_evening(video := tmp_path / "game.mp4", [GAME], ART)
    return json_lines("play", "--video", video, "--players", "Ann,Ben", "--hand", 5, "--learn", "Ours")[0]


def test_a_recording_names_its_cards_and_leaves_a_deck_and_voices(learnt, tmp_path):
    cards = ["green cow", "green lion", "yellow lion", "red lion", "red cow", None]
    assert ([play["card"] for play in learnt["plays"]], learnt["fines"], learnt["top"]) == (cards, [], None)
    assert json_lines("log", learnt["session"])[0]["plays"] == learnt["plays"]
    cv2.imwrite(str(photo := tmp_path / "card.png"), ART["red lion"][..., :3])
    assert json_lines("see", photo, "--deck", "ours")[0]["cards"][0]["card"] == "red lion"
    assert "greeting" in home.load_voices("ours").own_calls
    assert "leave out --deck" in refusal("play", "--players", "Ann,Ben", "--learn", "ours", "--deck", "other")


@pytest.mark.parametrize("name", ["", "../ours"])
def test_a_name_that_cannot_be_stored_is_refused_before_the_game(name):
    assert "cannot be a name" in refusal(
        "play", "--players", "Ann,Ben", "--voices", "any", "--deck", "any", "--learn", name
    )
