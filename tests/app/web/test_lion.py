"""The lion's moods and the page's shows, from what is seen and heard at a table."""

import pytest
from observed import heard, laid
from tabletop import Tabletop

from cocotaki.referee.records import Paused

FACE = "mood", "show", "answer"
RED_DOG = laid(6, "Ann", "blue dog"), heard(6.1, "dog"), laid(10, "Ben", "red dog")


def watch(*inputs, **choices):
    """Each view that the page gets, ten a second, until well after the last input."""
    game, waiting, views = Tabletop(**choices), sorted(inputs, key=lambda item: item.at), []
    while game.now < inputs[-1].at + 10:
        due = [item for item in waiting if item.at <= game.now]
        waiting = waiting[len(due) :]
        views.append(game.give(*due, wait=0.05).view)
    return views


def changes(views, key):
    values = [view[key] for view in views]
    return [value for before, value in zip([object(), *values], values, strict=False) if value != before]


@pytest.mark.parametrize(
    ("card", "calls", "answer"), [("blue dog", [heard(6.6, "dog")], "call"), ("red cow", [], "hush")]
)
def test_he_listens_to_a_card_and_smiles_when_it_is_in_order(card, calls, answer):
    views = watch(laid(6, "Ann", card), *calls)
    assert changes(views, "mood") == ["watching", "listening", "smiling", "watching"]
    assert changes(views, "answer") == [None, answer]


def test_he_frowns_at_a_fine_and_its_card_gives_no_answer():
    views = watch(laid(6, "Ann", "red cow"), heard(6.1, "cow"))
    assert changes(views, "mood")[-2:] == ["frowning", "watching"]
    assert "smiling" not in changes(views, "mood")
    assert changes(views, "answer") == [None]


def test_the_frown_ends_with_the_fine_or_with_the_next_card():
    def fined():
        game = Tabletop().give(laid(6, "Ann", "red cow"), heard(6.1, "cow"), wait=3)
        assert game.view["mood"] == "frowning"
        return game

    assert fined().correct("undo").view["mood"] == "smiling"
    assert fined().give(laid(9.3, "Ben", "red dog"), wait=0.2).view["mood"] == "listening"


def test_a_doubt_brings_no_frown_and_no_words_but_a_mark():
    views = watch(laid(6, "Ann", "blue dog"), careful=True)
    assert changes(views, "mood") == ["watching", "listening", "smiling", "watching"]
    assert (views[-1]["question"]["about"], views[-1]["question"]["needed"]) == ("sound", False)
    assert views[-1]["ruling"] == {"text": "Ann plays blue dog."}


def test_he_wonders_while_a_card_is_asked_off_the_pile():
    view = Tabletop().give(laid(6, "Ann", "green dog"), heard(6, "dog"), wait=3.5).view
    assert (view["mood"], view["question"]["needed"]) == ("wondering", True)


def test_a_quiet_referee_makes_the_same_face_at_a_mistake():
    right, wrong = watch(*RED_DOG, quiet=True), watch(*RED_DOG, heard(10.1, "dog"), quiet=True)
    assert [[view[key] for key in FACE] for view in wrong[: len(right)]] == [
        [view[key] for key in FACE] for view in right
    ]
    assert set(changes(wrong, "mood")) == {"watching", "listening"}
    assert "frowning" in changes(watch(*RED_DOG, heard(10.1, "dog")), "mood")


def test_a_parade_and_a_turn_round_are_cheered():
    parade = watch(laid(6, "Ann", "blue donkey"), heard(6.1, "donkey"))
    assert changes(parade, "show") == [None, "parade", None]
    assert "cheering" in changes(parade, "mood")
    sheep = zip((6, 9, 12), ("Ann", "Ben", "Cy"), ("blue sheep", "green sheep", "yellow sheep"), strict=True)
    moves = [each for at, player, card in sheep for each in (laid(at, player, card), heard(at + 0.1, "sheep"))]
    assert changes(watch(*moves, rules=["third-sheep"]), "show") == [None, "turn-round", None]


def test_a_parade_that_begins_with_a_slip_is_not_cheered():
    views = watch(laid(6, "Ann", "blue donkey"), heard(6.1, "cow"))
    assert (views[-1]["parade"], changes(views, "show")) == (1, [None])


def test_he_keeps_his_mouth_shut_while_red_alert_lasts():
    views = watch(laid(6, "Ann", "red cow"), rules=["red-alert"])
    assert changes(views, "show") == [None, "red-alert", None]
    assert views[-1]["mood"] == "hushing"


def test_last_card_shows_only_once_it_has_been_called():
    move = laid(6, "Ann", "blue dog"), heard(6.1, "dog")
    called = watch(*move, heard(7.5, "last card"), hand=2)
    assert changes(called, "show") == [None, "last-card", None]
    assert changes(watch(*move, hand=2), "show") == [None]
    assert changes(watch(*move, heard(7.5, "last card"), hand=5), "show") == [None]


def test_he_sleeps_in_a_pause_and_cheers_a_win():
    assert Tabletop(Paused(1, True)).view["mood"] == "sleeping"
    assert Tabletop().correct("count", player="Ann", count=0).give().view["mood"] == "cheering"
