"""The odds of a seat, in the tails: a fine for playing out of turn needs the due player's below 1 in 2,000."""

import numpy as np
import pytest
from staged import builtin, stage, story

from cocotaki.app.bench import seats as bench
from cocotaki.app.bench.simulated_sight import watch
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.vision.table.draws import Signs
from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.reach import Reach
from cocotaki.vision.table.seats import FITTED, Arms, Seating, even_seats
from cocotaki.vision.watcher import Watcher


def laid(players, swing=0):
    table = stage(players, seed=1)
    table.lay(0.7, 0, "red dog")
    table.bend_round(swing)
    return watch(table, Watcher(builtin(), even_seats(NAMES[:players])), 1.6)[-1]


@pytest.mark.parametrize("players", [3, 4])
def test_a_plain_card_from_a_plain_arm_is_sure_enough_for_a_fine(players):
    card = laid(players)
    unknown = (1 - sum(card.seats.values())) / players
    assert max(card.seats.get(name, 0) for name in NAMES[1:players]) + unknown < 1 / 2000
    assert card.faces["red dog"] > 0.999
    assert card.sure > 0.999


@pytest.mark.parametrize(("players", "swing"), [(3, 60), (4, 55), (5, 50), (6, 45)])
def test_an_arm_that_bends_round_is_not_surely_the_neighbours(players, swing):
    assert laid(players, swing).seats["Ann"] > 0.015


def test_a_second_hand_at_the_card_shares_the_odds_and_no_hand_has_none():
    def odds(*hands):
        return Seating().of_move(Arms(1, 0, list(hands)), even_seats(NAMES[:4]), Postures())

    assert odds((0.6, Reach(180, 0)), (0.2, Reach(0, 0)))["Cy"] == pytest.approx(0.25, abs=0.01)
    assert sum(odds().values()) == 0


def test_the_fit_finds_out_that_arms_stray_further():
    seats = even_seats(NAMES[:8])
    moves = [(Arms(at, 0, [(1, Reach(180 + miss, 0))]), "Ann") for at, miss in enumerate(range(-30, 31, 5))]
    sat = [bench.Sitting(seats, moves)]
    before, after = (
        min(odds["Ann"] for odds, _ in bench.answers(sat, each, False)) for each in (FITTED, bench.fit(sat))
    )
    assert after > 1.5 * before


def test_the_fit_finds_out_that_a_draw_is_a_hand_that_stops():
    passing, stopping = Signs(0, 0.2, 0, 0), Signs(0.5, 0.2, 0, 0)
    weights = bench.fit_draws([bench.Sitting({}, [], [(passing, False), (stopping, True)] * 20)])
    assert np.dot(weights, passing) < -2 and np.dot(weights, stopping) > 2


@pytest.mark.parametrize("seat", [0, 3])
def test_a_card_thrown_by_a_bent_arm_is_not_the_neighbours(seat):
    table = stage(8, seed=seat, nuisances=Nuisances(elbows=True))
    table.toss(1, seat, "red dog", 1.6, 0.2)
    assert story(table, 1.5, seat=0.7) == [f"{NAMES[seat]} laid red dog"]
