"""The order in which arms come tells who sits where."""

from dataclasses import replace

import numpy as np
import pytest
from observed import Watched, heard, laid

from cocotaki.referee.fusion.seating import BEARINGS, SeatFinder

NAMES = "Ann", "Ben", "Cy", "Dee"


def arm(bearing):
    odds = np.exp(-0.5 * (((BEARINGS - bearing + 180) % 360 - 180) / 8) ** 2)
    return odds / odds.sum()


def after(*bearings, first="Ann", saw_the_start=True):
    finder = SeatFinder(NAMES, first)
    finder.saw_the_start = saw_the_start
    for at, bearing in enumerate(bearings):
        finder.note_move(at, arm(bearing))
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


def test_a_move_that_people_give_to_another_child_turns_every_name():
    (finder := after(20, 110, 200, 290, 20)).start_again("Cy", 1)
    assert finder.seats == pytest.approx({"Ben": 20, "Cy": 110, "Dee": 200, "Ann": 290}, abs=3)


def test_no_seat_and_no_arm_is_sure_before_the_turns_have_shown_it():
    assert after(20).seats is None
    assert max(after().whose(arm(45)).values()) < 0.5
    assert after(20, 110, 200, 290).whose(arm(110))["Ben"] > 0.9


def test_if_a_move_may_have_gone_unseen_before_the_first_the_names_are_never_sure():
    finder = after(*(20, 110, 200, 290) * 3, saw_the_start=False)
    assert (finder.is_sure, finder.seats["Ann"]) == (False, pytest.approx(20, abs=3))


@pytest.mark.parametrize(("guessed", "fines"), [(False, ["Ann wrong-sound"]), (True, [])])
def test_nobody_is_fined_while_the_seats_are_a_guess(guessed, fines):
    assert Watched(replace(laid(3, "Ann", "blue dog"), seats_guessed=guessed), heard(3, "cow")).fines == fines
