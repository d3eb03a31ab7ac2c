"""Draw piles that are hard to find, and what the eyes say while they cannot see one."""

import numpy as np
import pytest
from staged import builtin, hide_draw_pile, plain_back, stage

from cocotaki.app.bench.simulated_sight import likeliest
from cocotaki.datasets.games.stage import Thing
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.watcher import Watcher


def told(frame, seconds, tap=None):
    """What the watcher says of draws. `tap` is the time at which people point, with the pixel."""
    watcher, seen = Watcher(builtin(), even_seats(NAMES[:4])), []
    for at in np.arange(0, seconds, 1 / 15).tolist():
        if tap and at >= tap[0]:
            watcher.point_at(None, tuple(tap[1]))
            tap = None
        seen += watcher.observe(at, frame(at))
    assert [each.kind for each in seen].count("opened") == 1
    return [
        ("in view" if each.in_view else "unseen") if each.kind == "draw-pile" else likeliest(each.seats, 0.9)
        for each in seen
        if each.kind == "draw-pile" or (each.kind == "drew" and each.sure > 0.9)
    ]


def two_draws(table):
    table.draw(1.2, 0)
    table.draw(2.6, 2)
    return table


def test_a_taught_back_beside_the_discard_pile_is_no_news():
    assert told(two_draws(stage(seed=1)).frame, 3.6) == ["Ann", "Cy"]


def test_the_next_players_quick_card_does_not_speak_against_a_draw():
    table = stage(seed=1)
    table.draw(1.2, 0)
    table.lay(1.7, 1, "blue dog")
    assert told(table.frame, 3) == ["Ann"]


@pytest.mark.parametrize(
    ("ink", "border"), [((150, 60, 20), 0), ((245, 245, 245), 0), ((30, 30, 160), 8)], ids=["blue", "white", "border"]
)
def test_a_plain_back_is_found_and_is_trusted_once_two_players_have_drawn(ink, border):
    table = two_draws(stage(seed=1, back=plain_back(ink, border)))
    assert told(table.frame, 3.6) == ["unseen", "Ann", "Cy", "in view"]


def test_a_back_that_does_not_show_is_seen_drawn_from_once_it_is_pointed_at():
    table = two_draws(hide_draw_pile(stage(seed=1)))
    assert told(table.frame, 3.6, (0.4, table._draw_pile)) == ["unseen", "Ann", "in view", "Cy"]


def test_a_tap_on_the_bare_table_is_not_trusted_and_displaces_no_pile_that_is():
    for table, news in ((stage(seed=1), ["Ann", "Cy"]), (hide_draw_pile(stage(seed=1)), ["unseen"])):
        assert told(two_draws(table).frame, 3.6, (0.4, 2 * table._pile - table._draw_pile)) == news


@pytest.mark.parametrize("napkin", [False, True], ids=["alone", "beside a napkin"])
def test_a_back_that_does_not_show_is_found_where_two_players_hands_stop(napkin):
    table = hide_draw_pile(stage(seed=1))
    if napkin:
        table._layers[0][1].append(Thing(plain_back((60, 200, 230)), table._pile + np.array([0, -80]), 90))
    for index, seat in enumerate((0, 2, 1, 3, 0)):
        table.draw(1.2 + 1.4 * index, seat)
    said = told(table.frame, 8)
    assert (said[0], said.count("in view"), said[-1]) == ("unseen", 1, "Ann")


def test_a_place_at_which_only_one_player_stops_is_no_draw_pile():
    table = hide_draw_pile(stage(seed=1))
    for at in (1.2, 2.6, 4):
        table.dither(at, 0)
    assert told(table.frame, 5.2) == ["unseen"]


def test_a_napkin_that_is_nearer_than_the_draw_pile_is_not_trusted():
    table = stage(seed=1, back=plain_back((150, 60, 20)))
    table._others.append(Thing(plain_back((60, 200, 230)), table._pile + np.array([0, -80]), 90))
    table._show(-0.5)
    table.draw(1, 0)
    table.draw(3, 2)
    assert told(table.frame, 4, (2.1, table._draw_pile)) == ["unseen", "in view", "Cy"]


def test_a_draw_pile_that_is_taken_away_is_missed_until_it_is_back():
    table = stage(seed=1)
    backs, table._backs = table._backs, []
    table._show(0.5)
    table._backs = backs
    table._show(2.5)
    assert told(table.frame, 7) == ["unseen", "in view"]


def test_a_draw_pile_outside_the_picture_is_not_in_view():
    table = stage(seed=1)
    middle, side = round(table._pile[0]), np.sign(table._draw_pile[0] - table._pile[0])

    def cut(at):
        picture = table.frame(at)
        return np.ascontiguousarray(picture[:, : middle + 70] if side > 0 else picture[:, middle - 70 :])

    assert told(cut, 1) == ["unseen"]
