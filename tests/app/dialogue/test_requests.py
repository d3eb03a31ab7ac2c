"""Whose turn, again and help, and that the referee falls silent when play moves on."""

import pytest
from observed import drew, heard, laid, taken_back
from talk import Talk, play

from cocotaki.app.dialogue.requests import help_shown
from cocotaki.referee.cards import REQUESTS
from cocotaki.referee.observations import Blind
from cocotaki.referee.wording.messages import in_english, languages

FACES = ["blue cat", "blue lion", "green dog", "red dog", "green cat", "green donkey", "red donkey", "butterfly"]


def answer(talk, *requests, wait=2):
    """By button."""
    before = len(talk.lines)
    for what in requests:
        talk.loop.game.request(what)
    return [line.text for line in talk.give(wait=wait).lines[before:]]


def shown(talk):
    referee = talk.table.referee
    return help_shown(referee.header.game, referee.standing, FACES)


def test_whose_turn_is_answered_once_however_often_it_is_tapped():
    assert answer(Talk(*play(3, "Ann", "blue dog")), *["whose turn"] * 3) == ["Ben, your turn."]


def test_the_answer_waits_for_a_card_that_is_not_ruled_on_yet():
    talk = Talk(laid(3, "Ann", "red cow"), wait=0.25)
    assert answer(talk, "whose turn", wait=5) == ["Ben, your turn."]


def test_a_turn_that_is_unsure_is_told_so_and_whoever_obeys_is_not_fined():
    talk = Talk(*play(3, "Ann", "blue dog"), Blind(6, 14), wait=12)
    assert answer(talk, "whose turn") == ["I think it is you, Ben."]
    assert talk.give(*play(talk.now + 1, "Ben", "blue cat")).fines == []


def test_again_repeats_a_fine_with_its_turn_and_costs_nothing_more():
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3, "cat"), wait=6)
    for _ in range(2):
        assert answer(talk, "again", wait=4) == ["Uh-oh, Ann. Dogs say woof! Take four.", "Ben, your turn."]
    assert (talk.fines, talk.hands[0]) == (["Ann wrong-sound"], 11)


@pytest.mark.parametrize("since", [[drew(10, "Ann")], [drew(10, "Ann"), *play(13, "Ben", "blue cat")]])
def test_again_never_repeats_an_order_that_has_been_carried_out(since):
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3, "cat"), *since)
    assert answer(talk, "again") == [f"{talk.table.referee.standing.next}, your turn."]


def test_again_repeats_the_request_for_a_card_only_while_it_stands():
    talk = Talk(*play(3, "Ann", "green dog"), wait=4.5)
    assert answer(talk, "again") == ["Ann, lift just the top card."]
    assert not any("lift" in line for line in answer(talk.give(taken_back(talk.now + 0.5, "Ann"), wait=9), "again"))


def test_again_repeats_an_open_question_which_can_then_be_answered():
    talk = Talk(laid(3, "Ann", "red cow", sure=0.6), hand=1, wait=10)
    assert answer(talk, "again") == ["Ann, was the red cow your last card?"]
    assert talk.say("yes").winner == "Ann"


@pytest.mark.parametrize("language", [language.code for language in languages()])
def test_help_tells_what_fits_and_its_sound(language):
    told = answer(Talk(*play(3, "Ann", "blue dog"), language=language), "help")
    assert " ".join(map(in_english, told)) == (
        "Ben, your turn. You need blue, or a dog. Dogs say woof! Each animal makes its own sound. Red is quiet. "
        "The lion wants a greeting. If nothing fits, take one."
    )
    assert all((line == in_english(line)) == (language == "en") for line in told)


def test_help_shows_every_lawful_card_with_its_sound():
    calls = {"blue cat": "cat", "blue lion": "greeting", "green dog": "dog", "red dog": None, "butterfly": None}
    cards = [{"card": card, "call": call} for card, call in calls.items()]
    expected = {"player": "Ben", "cards": cards, "draw": 1, "last_card": False}
    assert shown(Talk(*play(3, "Ann", "blue dog"))) == expected


def test_in_a_parade_only_a_donkey_helps():
    talk = Talk(*play(3, "Ann", "blue donkey"), *play(8, "Ben", "green donkey"), hand=5)
    assert ([each["card"] for each in shown(talk)["cards"]], shown(talk)["draw"]) == (["green donkey", "red donkey"], 2)
    told = answer(talk, "help")
    assert (told[1], told[-1]) == ("You need a donkey.", "If nothing fits, take two.")


@pytest.mark.parametrize(("asked", "cues"), [(["help"], 0), ([], 1)])
def test_a_child_who_repeats_the_call_that_help_has_told_is_not_stopped_for_it(asked, cues):
    talk = Talk(*play(3, "Ann", "blue dog"))
    answer(talk, *asked)
    assert talk.give(laid(20, "Ben", "red dog"), heard(20.1, "dog")).source.cues == cues


@pytest.mark.parametrize("what", REQUESTS)
def test_a_request_is_heard_and_is_no_speech_under_red_alert(what):
    talk = Talk(laid(3, "Ann", "red cow"), rules="red-alert").say(what, speaker="ben").give(wait=15)
    assert (talk.lines[1].text, talk.fines, talk.table.referee.outcome.as_json()["doubts"]) == (
        "Ben, your turn.",
        [],
        [],
    )


def test_after_the_game_any_request_is_told_the_winner():
    assert answer(Talk(*play(3, "Ann", "blue dog"), hand=1, wait=8), "help") == ["Ann wins!"]


def test_a_card_that_lands_hushes_the_referee_but_not_one_that_is_put_back():
    assert Talk(*play(3, "Ann", "blue dog")).source.hushed == (3,)
    shown_again = Talk(*play(3, "Ann", "green dog"), taken_back(7, "Ann"), laid(8.5, "Ann", "green dog"))
    assert shown_again.source.hushed == (3,)


def test_a_fine_that_play_has_overtaken_is_brief_and_is_explained_another_time():
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3.6, "cat"), laid(4.5, "Ben", "red dog"))
    assert talk.lines[1].text == "Uh-oh, Ann. Wrong sound. Four."
    assert talk.table.announcer.manner.explained == {("start", None)}
