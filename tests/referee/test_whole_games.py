"""Typed games, each with its result in `# expect` lines."""

import re
from pathlib import Path

import pytest
from samples import sample

from cocotaki.common.files import read_text
from cocotaki.referee.typed import judge

OUR_GAMES = sorted(Path(__file__).with_name("games").glob("*.txt"))


def check(path):
    text = read_text(path)
    result = judge(text).as_json()
    told = {
        **result,
        "fines": ", ".join(f"{f['player']} {f['mistake']} at {f['at']}" for f in result["fines"]) or "none",
        "hands": ", ".join(f"{player} {cards}" for player, cards in result["hands"].items()),
    }
    expected = dict(re.findall(r"# expect (\w+): (.*)", text))
    assert len(expected) >= 4
    assert {key: told[key] for key in expected} == expected, path.name


@pytest.mark.parametrize("path", OUR_GAMES, ids=lambda path: path.stem)
def test_a_game_gives_its_expected_result(path):
    check(path)


def test_every_sample_game_gives_its_expected_result():
    paths = sorted(sample("cases").glob("*.txt"))
    assert paths
    for path in paths:
        check(path)
