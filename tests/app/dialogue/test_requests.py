"""Whose turn, again and help, and that the referee falls silent when play moves on."""

from concurrent.futures import Future

import numpy as np
import pytest
from observed import drew, heard, laid, taken_back
from talk import Talk, Ticking, play

from cocotaki.app.devices.rig import Spoken
from cocotaki.app.dialogue.requests import help_shown
from cocotaki.audio import RATE
from cocotaki.referee.cards import REQUESTS
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.observations import Blind, Opened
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


def test_help_that_is_tapped_while_it_is_told_is_not_told_again():
    talk = Talk(*play(3, "Ann", "blue dog"))
    told = [line for _ in range(8) for line in answer(talk, "help", wait=1)] + answer(talk, wait=5)
    assert told.count("You need blue, or a dog.") == 1


def test_taps_pile_up_no_lines_behind_a_voice_that_pauses_between_them(monkeypatch):
    waiting = []

    def voice(self, text, gives_way):
        waiting.append(Future())
        return waiting[-1]

    monkeypatch.setattr(Ticking, "voice", voice)
    talk, backlog = Talk(), []
    for what in ["help", "whose turn"] * 8:
        if waiting:
            waiting.pop(0).set_result(Spoken(talk.now, np.ones(RATE // 2, np.float32)))
        answer(talk, what, wait=1.5)
        backlog.append(len(waiting))
    assert max(backlog) == 6  # one help


@pytest.mark.parametrize("what", REQUESTS)
def test_nobody_is_told_to_play_during_a_pause(what):
    talk = Talk(*play(3, "Ann", "blue dog"))
    answer(talk, "whose turn")
    assert answer(talk.correct("pause"), what) == ["Paused."]
    assert answer(talk.correct("go"), what)[0] == "Ben, your turn."


def test_before_the_piles_are_found_a_request_is_told_how_to_lay_them(monkeypatch):
    with monkeypatch.context() as unopened:
        unopened.setattr(Talk, "give", lambda self, *_, wait: self)
        talk = Talk()
    assert answer(talk, "whose turn") == ["Put the draw pile face down, with one card face up beside it."]
    talk.give(Opened(talk.now + 1, {"blue cow": 1}))
    assert answer(talk, "again") == ["Let's play! Ann, your turn."]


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


def test_again_asks_for_no_second_card_once_the_first_is_picked_up():
    talk = Talk(*play(3, "Ben", "blue dog"), taken_back(10, "Ben"), wait=1)
    assert "Pick it up" in talk.lines[1].text
    assert answer(talk, "again") == ["Cy, your turn."]


@pytest.mark.parametrize("what", REQUESTS)
def test_the_request_for_a_card_is_repeated_only_until_it_is_lifted(what):
    talk = Talk(*play(3, "Ann", "green dog"), wait=4.5)
    assert answer(talk, what) == ["Ann, lift just the top card."]
    told = answer(talk.give(taken_back(talk.now + 0.5, "Ann"), wait=0.25), what, wait=10)
    assert told[:2] == ["Uh-oh, Ann. You need blue, or a cow. Take four.", "Ben, your turn."]


def test_a_win_that_is_taken_back_is_followed_by_the_turn():
    talk = Talk(*play(3, "Ann", "blue dog"), hand=1, wait=8).correct("count", player="Ann", count=2)
    assert answer(talk, "again") == ["Oh, the game goes on!", "Ben, your turn."]


@pytest.mark.parametrize("what", REQUESTS)
def test_an_open_question_is_repeated_and_can_then_be_answered(what):
    talk = Talk(laid(3, "Ann", "red cow", sure=0.6), hand=1, wait=10)
    assert answer(talk, what) == ["Ann, was the red cow your last card?"]
    assert talk.say("yes").winner == "Ann"


@pytest.mark.parametrize("language", [language.code for language in languages()])
def test_help_tells_what_fits_and_its_sound(language):
    told = answer(Talk(*play(3, "Ann", "blue dog"), language=language), "help")
    assert " ".join(map(in_english, told)) == (
        "Ben, your turn. You need blue, or a dog. Each animal makes its own sound, but red is quiet. Dogs say woof! "
        "With the lion, say: Hello, Your Majesty! If nothing fits, take one."
    )
    assert all((line == in_english(line)) == (language == "en") for line in told)


def test_help_shows_every_lawful_card_with_its_sound():
    calls = {"blue cat": "cat", "blue lion": "greeting", "green dog": "dog", "red dog": None, "butterfly": None}
    cards = [{"card": card, "call": call} for card, call in calls.items()]
    expected = {"player": "Ben", "cards": cards, "hushing": [], "draw": 1, "last_card": False}
    assert shown(Talk(*play(3, "Ann", "blue dog"))) == expected


@pytest.mark.parametrize(("top", "is_told"), [("blue rooster", True), ("blue dog", False)])
def test_help_tells_the_call_of_the_red_rooster_whenever_it_fits(top, is_told):
    talk = Talk(*play(3, "Ann", top), edition=load_edition("amigo"))
    assert ("With the red rooster, say: Cocotaki!" in answer(talk, "help")) == is_told


def test_with_red_alert_help_asks_for_no_last_card_on_a_quiet_one():
    talk = Talk(*play(3, "Ann", "blue dog"), heard(4, "last card"), rules="red-alert", hand=2, wait=8)
    assert "Unless you lay a quiet card, say: Last card!" in answer(talk, "help")
    assert shown(talk)["hushing"] == ["red dog"]


@pytest.mark.parametrize("call", ["cow", "last card"])
@pytest.mark.parametrize(("asked", "fines"), [(["help"], []), ([], ["Ben spoke-in-red-alert"])])
def test_a_child_who_repeats_what_help_has_told_does_not_break_red_alert(call, asked, fines):
    talk = Talk(laid(3, "Ann", "red cow"), rules="red-alert", hand=2, wait=8)
    answer(talk, *asked, wait=16)
    assert talk.give(heard(talk.now + 0.5, call, speaker="ben"), wait=6).fines == fines


def test_help_is_shown_only_once_the_card_that_has_landed_is_ruled_on():
    talk = Talk(laid(3, "Ann", "red cow"), wait=0.25)
    answer(talk, "help", wait=0.25)
    assert talk.table.announcer.requests.helps_until == 0
    assert talk.give().table.announcer.requests.helps_until > talk.now + 15


@pytest.mark.parametrize(
    ("meanwhile", "is_over"),
    [
        (lambda talk: talk.give(drew(talk.now + 0.5, "Ben"), wait=1), True),
        (lambda talk: talk.correct("undo", wait=1), True),
        (lambda talk: talk.correct("pause", wait=1), True),
        (lambda talk: talk.give(drew(talk.now + 0.5, "Ann"), wait=1), False),
    ],
    ids=["he draws", "undo", "pause", "another picks up her fine"],
)
def test_help_is_broken_off_when_it_no_longer_holds(meanwhile, is_over):
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3, "cat"), wait=6)
    answer(talk, "help", wait=1)
    meanwhile(talk)
    assert (len(talk.source.hushed) > 1, talk.table.announcer.requests.helps_until == 0) == (is_over, is_over)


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
