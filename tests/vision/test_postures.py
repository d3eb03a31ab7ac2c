"""What is learnt of how each player reaches."""

from cocotaki.vision.table.postures import Postures
from cocotaki.vision.table.reach import Reach

REACH, ASSUMED = Reach(150, 20), 1e-4
ANN, BEN = ("Ann", 180), ("Ben", 140)


def after(*confirmed):
    postures = Postures()
    postures.note(3, REACH, {"Ann": 0.3, "Ben": 0.7})
    for at, seats in confirmed:
        postures.confirm(at, dict(seats))
    return postures


def likelier(postures):
    ann, ben = (postures.density(REACH, *seat, ASSUMED) for seat in (ANN, BEN))
    return "Ann" if ann > 5 * ben else "Ben" if ben > 5 * ann else None


def test_only_a_move_that_was_seen_teaches():
    assert [likelier(after(*each)) for each in ([], [(7, [ANN])], [(3, [ANN])])] == [None, None, "Ann"]


def test_a_correction_replaces_what_was_learnt_from_the_move():
    assert likelier(after((3, [ANN]), (3, [BEN]))) == "Ben"


def test_a_move_can_be_forgotten():
    assert likelier(after((3, [ANN]), (3, []))) is None


def test_of_a_child_and_a_helper_the_likelier_seat_learns():
    assert likelier(after((3, [ANN, BEN]))) == "Ben"


def test_a_seat_that_is_moved_starts_afresh():
    postures = after((3, [ANN]))
    assert postures.density(REACH, "Ann", 181, ASSUMED) == postures.density(REACH, "Cy", 181, ASSUMED)
