"""Words to the referee, given as observations, so that no model is needed."""

import pytest
from observed import drew, heard, laid, taken_back
from talk import Talk, play

from cocotaki.datasets.games.understanding import QUESTIONS
from cocotaki.referee.cards import WORDS
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Announced
from cocotaki.referee.wording.messages import Messages, languages


def doubtful_win():
    talk = Talk(laid(3, "Ann", "red cow", sure=0.6), hand=1, wait=6)
    assert talk.said == "Ann, was the red cow your last card?"
    return talk


def test_yes_confirms_a_win():
    assert doubtful_win().say("yes").table.referee.standing.winner == "Ann"


def test_no_denies_a_win_and_play_goes_on_with_no_further_question():
    talk = doubtful_win().say("no").give(wait=3)
    assert (talk.said, talk.winner, talk.counted, talk.fines) == ("Let's play!", None, None, [])


def test_a_call_with_a_card_is_not_taken_for_an_unclear_answer():
    talk = doubtful_win()
    talk.give(*play(talk.lines[-1].until + 0.5, "Ben", "blue cow"), wait=2)
    assert not any("Pardon" in line.text for line in talk.lines)


def test_a_win_that_is_withdrawn_is_taken_back_aloud():
    talk = Talk(*play(3, "Ann", "blue dog"), hand=1)
    talk.table.take(talk.table.referee.undo(talk.now))
    assert "Oh, the game goes on!" in [line.text for line in talk.give(wait=1).lines]


def test_the_call_of_an_undone_winning_card_does_not_bring_the_win_back():
    talk = Talk(*play(3, "Ann", "blue dog"), hand=1)
    talk.table.take(talk.table.referee.undo(talk.now))
    questions = [line.text for line in talk.give(wait=45).lines if "last card" in line.text]
    assert (talk.winner, talk.hands, questions) == (None, [1, 1, 1], [])
    assert talk.give(*play(talk.now + 1, "Ann", "blue cat")).table.referee.standing.winner == "Ann"


def test_a_fine_that_is_put_back_is_not_demanded_a_second_time():
    talk = Talk(*play(3, "Ann", "green dog"), taken_back(8, "Ann"), drew(10, "Ann"))
    talk.table.take(talk.table.referee.undo(talk.now))
    talk.table.take(talk.table.referee.redo(talk.give().now))
    said = [line.text for line in talk.give(wait=20).lines]
    assert (sum("take four" in text.lower() for text in said), talk.hands[0]) == (1, 12)
    assert "Ann, that fine counts after all." in said


def test_a_denied_win_does_not_come_for_want_of_further_answers():
    assert not doubtful_win().say("no").give(wait=30).winner


@pytest.mark.parametrize(
    ("inputs", "terms", "about"),
    [
        ([laid(3, "Ann", "red cow", several=True)], {}, "stack"),
        ([*play(3, "Ann", "blue dog"), heard(4, "dog")], {"hand": 2}, "hand"),
        ([laid(3, "Ann", {"red dog": 0.48, "red sheep": 0.2})], {}, "card"),
        ([laid(3, "Ann", "blue dog")], {"careful": True}, "sound"),
        ([laid(3, {"Ben": 0.5, "Cy": 0.5}, "red cow")], {}, "seat"),
        ([laid(3, "Ann", "red cow"), heard(7, "talk")], {"rules": "red-alert"}, "speaker"),
    ],
)
def test_any_other_doubt_is_a_silent_mark_that_no_word_turns_into_a_fine(inputs, terms, about):
    talk = Talk(*inputs, wait=8, **terms).say("no", "yes")
    assert about in [doubt["about"] for doubt in talk.table.referee.outcome.as_json()["doubts"]]
    assert (talk.asking, talk.fines, [line.text for line in talk.lines if "?" in line.text]) == (None, [], [])


def test_a_moo_that_comes_with_a_card_is_no_answer_and_no_request():
    talk = doubtful_win()
    at = talk.lines[-1].until + 0.5
    moos = (
        Heard(at + late, at + late + 0.4, {"cow": 0.9}, words={word: 0.9}) for late, word in enumerate(["yes", "help"])
    )
    talk.give(laid(at, "Ben", "blue cow"), *moos, wait=1)
    assert (talk.winner, talk.table.announcer.requests.helps_until) == (None, 0)


def test_an_answer_can_be_undone():
    assert doubtful_win().say("yes").correct("undo").winner is None


def test_an_answer_counts_only_while_its_question_is_open():
    assert doubtful_win().say("yes", after=9).winner is None
    assert doubtful_win().say("yes", sure=0.4).winner is None
    assert doubtful_win().correct("count", player="Ann", count=2, wait=0.25).say("yes").winner is None


def test_a_question_is_repeated_once_if_the_answer_was_not_understood():
    talk = doubtful_win().say("yes", sure=0.4).give(wait=2).say("yes", sure=0.4).give(wait=2).say("yes")
    question = "Ann, was the red cow your last card?"
    assert [line.text for line in talk.lines[1:]] == [question, f"Pardon? {question}", "Ann wins!"]


def test_nothing_between_wait_and_go_on_is_a_mistake():
    talk = Talk().say("wait")
    assert (talk.table.paused, talk.said) == (True, "Paused.")
    talk.give(laid(8, "Cy", "green dog")).say("go on")
    assert (talk.table.paused, talk.fines) == (False, [])


def test_a_spoken_pause_ends_when_everybody_plays_on():
    moves = (*play(8, "Ann", "blue dog"), *play(10, "Ben", "blue cat"), *play(12, "Cy", "green cat"))
    talk = Talk().say("wait").give(*moves).give(*play(18, "Ann", "green cow"))
    assert (talk.table.paused, talk.fines, talk.table.referee.standing.top) == (False, [], "green cow")


def test_an_unsure_word_and_an_english_one_at_a_german_table_do_nothing():
    assert not Talk().say("wait", sure=0.7).table.paused
    assert not Talk(language="de").say("wait").table.paused


def test_the_referee_does_not_obey_its_own_voice():
    talk = Talk()
    talk.give(Announced(4.25, 8, "Wait for me."), Heard(5, 5.3, {"talk": 1}, words={"wait": 1}))
    assert not talk.table.paused


def test_a_true_accusation_needs_no_roll_call():
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3, "cat"), quiet=True)
    assert (talk.fines, talk.say("referee").give(wait=1).fines) == ([], ["Ann wrong-sound"])
    assert not any("?" in line.text for line in talk.lines)
    assert talk.correct("undo").fines == []


def test_an_accusation_of_what_is_fined_already_is_praised_and_costs_nothing_more():
    talk = Talk(laid(3, "Ann", "blue dog"), heard(3, "cat"), wait=6).say("referee")
    assert (talk.said, talk.fines) == ("Well spotted!", ["Ann wrong-sound"])


@pytest.mark.parametrize("quiet", [False, True])
def test_a_false_accusation_costs_nothing_until_people_say_who_called(quiet):
    talk = Talk(*play(3, "Ann", "blue dog"), quiet=quiet).say("referee", "yes")
    assert (talk.said, talk.asking, talk.fines) == ("Ann did nothing wrong.", None, [])
    mark = talk.table.referee.verdicts[-1]
    talk.correct("fine", doubt=mark.event, player="Cy", mistake=mark.ruling.suspected)
    assert talk.fines == ["Cy false-accusation"]


@pytest.mark.parametrize(
    ("quiet", "later", "answer", "fines"),
    [
        (False, 1, "Well spotted!", ["Ann wrong-sound"]),
        (True, 1, "I am not sure. No fine.", []),
        (False, 8, "Ben did nothing wrong.", ["Ann wrong-sound"]),
        (True, 8, "Ben did nothing wrong.", []),
    ],
)
def test_a_call_that_is_one_move_late_is_no_false_accusation(quiet, later, answer, fines):
    moves = laid(3, "Ann", "blue dog"), heard(3, "cat"), *play(6, "Ben", "blue cat")
    talk = Talk(*moves, wait=later, quiet=quiet).say("referee").give(wait=2)
    assert (talk.said, talk.fines) == (answer, fines)


def test_a_call_for_the_referee_leaves_the_question_about_a_win_open():
    assert doubtful_win().say("referee", "yes").winner == "Ann"


def test_an_accusation_that_is_shouted_twice_is_answered_once():
    talk = Talk(*play(3, "Ann", "blue dog")).say("referee", "referee")
    assert [line.text for line in talk.lines[1:]] == ["Ann did nothing wrong."]


def test_before_any_move_there_is_nobody_to_accuse():
    assert len(Talk().say("referee").lines) == 1


@pytest.mark.parametrize("language", [language.code for language in languages()])
def test_no_question_holds_a_word_that_is_listened_for(language):
    messages = Messages(rulebook(), language)
    asked = " ".join(text for key, text in messages.catalogue().items() if key in QUESTIONS).casefold()
    assert len(asked) > 100
    assert [word for word in WORDS if f" {messages.name(word).casefold()} " in asked.replace("?", " ")] == []
