"""The calls, the matches and the turns of a game name its drawings."""

import numpy as np
import pytest
from observed import heard

from cocotaki.app.evening.pupil import HEARD_OF
from cocotaki.referee.cards import GREETING, Colour
from cocotaki.referee.edition import rulebook
from cocotaki.referee.fusion.naming import Picture, Play, call_ratios, name_pictures, was_skipped

CALLS = [*HEARD_OF, GREETING]


def named(*cards, taught=(), skipped=()):
    """Each card is a colour, a letter for its drawing and perhaps a call. Returns its likeliest face and the odds."""
    seen = [card.split() for card in cards]
    inks = [{None: 0.9, Colour.BLUE: 0.1} if colour == "grey" else {Colour(colour): 1.0} for colour, *_ in seen]
    pictures = [Picture(each, dict(taught).get(drawing)) for each, (_, drawing, *_) in zip(inks, seen, strict=True)]
    same = np.array([[9.0 if one[1] == other[1] else -6.0 for one in seen] for other in seen])
    ratios = [call_ratios(3, [heard(3, call) for call in calls], (), (), CALLS) for _, _, *calls in seen]
    plays = [Play(place, calls, place > 0, place in skipped if skipped else None) for place, calls in enumerate(ratios)]
    return [next(iter(faces.items())) for faces in name_pictures(pictures, same, plays, rulebook(), HEARD_OF).faces]


def sure(*cards, **more):
    return [face if odds > 0.6 else None for face, odds in named(*cards, **more)]


def test_a_call_names_its_drawing_and_so_the_silent_card_with_that_drawing():
    assert sure("blue A dog", "red A", "red B") == ["blue dog", "red dog", None]


def test_one_example_is_never_enough_for_a_fine_and_a_slip_is_outvoted():
    assert named("blue A cow")[0][1] < 0.99
    assert sure("blue A cow", "green A dog", "yellow A dog") == ["blue dog", "green dog", "yellow dog"]


def test_two_drawings_are_never_one_animal():
    assert sure("blue A cow", "green A cow", "yellow A cow", "yellow B cow")[2:] == ["yellow cow", None]
    assert sure("blue A cow", "blue B", taught={"B": "cow"}) == [None, "blue cow"]


def test_a_correction_names_a_card_but_leaves_room_for_a_slip_of_the_finger():
    (faces,) = name_pictures([Picture({Colour.RED: 1}, hint="goat")], np.zeros((1, 1)), [], rulebook(), HEARD_OF).faces
    assert 0.9 < faces["red goat"] < 0.97


def test_the_lion_is_the_one_that_is_greeted_and_the_butterfly_the_one_that_fits_anything():
    assert sure("red A greeting", "grey B", "green C cat") == ["red lion", "butterfly", "green cat"]


def test_a_silent_card_after_which_players_are_passed_over_is_the_frog():
    assert sure("red A", "red B", "red A", "red B", skipped={0, 2}) == ["red frog", None, "red frog", None]


def test_a_call_that_lies_between_two_cards_of_one_drawing_counts_once():
    sounds = [heard(3.3, "dog")]
    first, second = call_ratios(3, sounds, [4], (), CALLS), call_ratios(4, sounds, [3], (), CALLS)
    assert first["dog"] > 100 * first["cat"]
    assert second["dog"] == second["cat"]


@pytest.mark.parametrize(
    ("following", "rules", "skipped"),
    [("A", (), None), ("B", (), False), ("C", (), True), ("C", ["third-sheep"], None)],
)
def test_a_player_is_passed_over_only_where_the_turn_cannot_have_gone_on_or_back(following, rules, skipped):
    assert was_skipped("ABC", "A", following, rulebook().with_options(rules)) is skipped
