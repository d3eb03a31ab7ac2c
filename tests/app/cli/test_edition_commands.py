import re

import pytest
from command import json_lines, refusal, run

GAME = "players: Ann, Ben\nstart: red cow\nAnn plays red rooster\n"


def test_house_rules_are_listed_and_chosen_by_name(own_home, tmp_path):
    (own_home / "editions").mkdir()
    (own_home / "editions" / "ours.toml").write_text('based_on = "amigo"\ntitle = "At home"\nfine = 1')
    (own_home / "editions" / "broken.toml").write_text("fien = 1")
    listed = run("editions")
    assert "ours: At home\n  --rules rooster-skips" in listed.stdout
    assert "broken.toml, line 1: 'fien' is not a key" in listed.stderr
    (game := tmp_path / "game.txt").write_text(GAME)
    [result] = json_lines("judge", game, "--edition", "Ours")
    assert result["fines"] == [
        {"at": 3, "player": "Ann", "mistake": "no-sound", "cards": 1, "by": "referee", "told_at": None}
    ]


def test_an_option_of_another_edition_is_refused():
    complaint = refusal("play", "--players", "Ann,Ben", "--edition", "amigo", "--rules", "third-sheep")
    assert "no rule 'third-sheep'" in complaint


def test_an_unknown_language_is_refused():
    assert "de (Deutsch)" in refusal("log", "--language", "klingon")


def test_the_deck_is_printed_only_to_a_pdf(tmp_path):
    assert "must end in .pdf" in refusal("deck", "print", tmp_path / "notes.txt")
    assert run("deck", "print", tmp_path / "cards.pdf", "--paper", "Letter").returncode == 0
    assert re.search(rb"/MediaBox \[0 0 612\S* 792", (tmp_path / "cards.pdf").read_bytes())


@pytest.mark.parametrize("encoding", ["cp1255", "utf-8"])
def test_a_code_page_is_never_guessed_in_silence(tmp_path, encoding):
    (game := tmp_path / "game.txt").write_text("players: טל, גל\nstart: blue cow\n", encoding)
    (house := tmp_path / "house.toml").write_text('based_on = "rulebook"\ntitle = "החוקים של סבא"', encoding)
    done = run("judge", game, "--edition", house, "--json")
    guessed = [line.partition(" is not saved as UTF-8")[0] for line in done.stderr.splitlines()]
    assert (done.returncode, guessed) == (0, [] if encoding == "utf-8" else [str(game), str(house)])
