"""Films that begin with a moving phone and a deal, and hold several games."""

import numpy as np
import pytest
from command import json_lines
from film_rig import small_film
from whole_evening import write_evening

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.films import referee_film
from cocotaki.app.storage import home
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import EveningStage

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
    (game,) = referee_film(setup, frames, has_sound=False, series=True)
    assert game.table.referee.standing.top == "red dog"


def test_children_who_throw_their_cards_in_and_gather_them_are_not_fined():
    setup = small_film("players: Ann, Ben\nstart: blue cow\nAnn draws")[0]
    stage = EveningStage(np.random.default_rng(1), sprites(), [180, 0], "blue cow", (560, 400), 68)
    for at, seat, face in ((2, 0, "red cow"), (5, 1, "green cat"), (7, 0, "yellow sheep"), (9, 1, "blue lion")):
        stage.lay(at, seat, face)
    stage.gather(12, 0)
    frames = (Frame(at, lambda at=at: stage.frame(at)) for at in np.arange(0, 21, 0.1).tolist())
    (game,) = referee_film(setup, frames, has_sound=False, series=True)
    result = game.table.referee.outcome.as_json()
    assert (result["plays"][0]["card"], result["fines"], result["winner"]) == ("red cow", [], None)
