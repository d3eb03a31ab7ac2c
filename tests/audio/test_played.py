"""Which calls from play the ears go by, and which they keep."""

import pytest

from cocotaki.audio.played import MOST_SURE, MOST_WAITING, PlayedCalls, listened_to
from cocotaki.audio.voices import Voices


def sure(takes, taught=()):
    played = PlayedCalls(Voices.from_takes(taught), listened_to(takes))
    return [(take.call, take.speaker) for take in played.voices.played]


def test_a_take_waits_for_a_second_like_it(bank):
    moos = [("cow", "Ann", take) for take in bank["cow"]]
    assert (sure(moos[:1]), sure(moos[:2])) == ([], [("cow", "Ann")] * 2)
    assert sure(moos[:1], taught=moos[1:2]) == [("cow", "Ann")]


@pytest.mark.parametrize("slips", [1, 2])
def test_a_moo_that_slipped_through_on_a_dog_is_outvoted(bank, slips):
    takes = [("dog", "Ben", take) for take in bank["cow"][:slips]] + [("cow", "Ann", take) for take in bank["cow"][2:]]
    assert sure(takes) == [("cow", "Ann")] * 4


def test_old_mistakes_do_not_outvote_a_warm_up(bank):
    takes = [("cat", "Ben", take) for take in bank["cow"][2:]]
    assert (len(sure(takes)), sure(takes, taught=[("cow", "Ann", take) for take in bank["cow"][:2]])) == (4, [])


def test_a_child_who_plays_often_does_not_crowd_out_another(bank):
    takes = [("cow", "Ben", bank["cow"][0]), *(("cow", "Ann", take) for take in bank["cow"] * 3)]
    assert sure(takes) == [("cow", "Ben"), *[("cow", "Ann")] * (MOST_SURE - 1)]


def test_sounds_that_nothing_bears_out_do_not_pile_up(bank):
    played = PlayedCalls(Voices.builtin(), listened_to(("cow", "Ann", takes[0]) for takes in bank.values()))
    assert len(played.takes) - len(played.voices.played) == MOST_WAITING
