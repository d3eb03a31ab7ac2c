"""A whole filmed game, taught only from its own deck and voices."""

from samples import sample

from cocotaki.app.bench.films import referee_film
from cocotaki.datasets.scoring.scores import score


def test_every_play_of_a_film_is_right_and_no_fine_is_unjust():
    found = score(*referee_film(sample("films/four-wild")))
    assert (found.plays_right, found.plays_invented, found.unjust, found.winners_right) == (found.plays, 0, 0, 1)
    assert found.fines_right >= found.fines - 1
