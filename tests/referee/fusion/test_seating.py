"""The order in which arms come tells who sits where."""

import numpy as np
import pytest

from cocotaki.referee.fusion.seating import BEARINGS, SeatFinder

NAMES = "Ann", "Ben", "Cy", "Dee"


def arm(bearing):
    odds = np.exp(-0.5 * (((BEARINGS - bearing + 180) % 360 - 180) / 8) ** 2)
    return odds / odds.sum()


def after(*bearings, first="Ann"):
    finder = SeatFinder(NAMES, first)
    for bearing in bearings:
        finder.note_move(arm(bearing))
    return finder


@pytest.mark.parametrize(
    "seats", [(180, 270, 0, 90), (20, 80, 190, 300), (300, 200, 120, 40)], ids=["even", "uneven", "anticlockwise"]
)
def test_two_rounds_with_a_pair_of_cards_and_a_skipped_child_find_every_seat(seats):
    moves = [seats[player] for player in (0, 1, 1, 2, 0, 1, 2, 3, 0, 1)]
    assert list(after(*moves).seats.values()) == pytest.approx(seats, abs=3)


def test_the_child_who_is_named_to_begin_is_taken_for_the_first_arm():
    assert after(20, 110, 200, 290, first="Cy").seats == pytest.approx(
        {"Cy": 20, "Dee": 110, "Ann": 200, "Ben": 290}, abs=3
    )


def test_no_seat_and_no_arm_is_sure_before_the_turns_have_shown_it():
    assert after(20).seats is None
    assert max(after().whose(arm(45)).values()) < 0.5
    assert after(20, 110, 200, 290).whose(arm(110))["Ben"] > 0.9
