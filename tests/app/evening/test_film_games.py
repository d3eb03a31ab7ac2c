"""Films that begin with a moving phone and a deal, and hold several games."""

import numpy as np
import pytest
from command import json_lines
from film_rig import small_film
from whole_evening import write_evening

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.film_games import FilmGames
from cocotaki.app.storage import home

ONE_GAME = {"plays", "fines", "doubts", "hands", "top", "next", "winner", "session", "simulated"}


def test_the_terminal_referees_every_game_and_prints_one_object(tmp_path):
    true_plays = write_evening(video := tmp_path / "evening.mp4")
    (first,) = json_lines("play", "--video", video, "--players", "Ann,Ben", "--hand", 3)
    (second,) = first.pop("further_games")
    starts = [0, second.pop("starts_at")]
    for game, start, plays, winner in zip((first, second), starts, true_plays, ("Ann", None), strict=True):
        assert [(start + play["at"], play["player"], play["card"]) for play in game["plays"]] == [
            (pytest.approx(at, abs=0.5), player, card) for at, player, card in plays
        ]
        assert (set(game), game["fines"], game["winner"]) == (ONE_GAME, [], winner)
    assert json_lines("log", second["session"]) == [second]
    assert len(list(home.sessions_folder().glob("*.jsonl"))) == 2


def test_play_behind_a_covered_lens_is_no_new_game_even_near_its_end():
    setup, film = small_film("players: Ann, Ben\nhand: 3\nstart: blue cow\nAnn plays red cow\nBen plays red dog")
    covered_at = film.truth.as_json()["plays"][0]["at"] + 1

    def frame(at):
        return film.stage.frame(at) * (not covered_at < at < covered_at + 9)

    frames = (Frame(at, lambda at=at: frame(at)) for at in np.arange(0, covered_at + 14, 0.2).tolist())
    (table,) = FilmGames(setup, frames, has_sound=False, starter_known=True).referee(lambda table: None)
    assert table.referee.standing.top == "red dog"
