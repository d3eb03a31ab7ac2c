"""Words to the referee, given as observations, so that no model is needed."""

import pytest
from observed import drew, heard, laid, taken_back
from talk import Talk, play

from cocotaki.referee.cards import WORDS
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Announced
from cocotaki.referee.wording.messages import Messages, languages


def doubtful_win():
    talk = Talk(laid(3, "Ann", "red cow", sure=0.6), hand=1, wait=6)
    assert talk.said == "Ann, was the red cow your last card?"
    return talk


def stack():
    return Talk(laid(3, "Ann", "red cow", several=True))


def test_yes_confirms_a_win():
    assert doubtful_win().say("yes").table.referee.standing.winner == "Ann"


def test_no_denies_a_win_and_the_count_is_then_guessed():
    talk = doubtful_win().say("no", "no")
    assert talk.said == "Do you have two?"
    talk.say("yes").give(wait=20)
    assert (talk.winner, talk.hands[0], talk.fines) == (None, 2, [])


@pytest.mark.parametrize(("answers", "winner", "left"), [("no yes", "Ann", 0), ("no no yes", None, 2)])
def test_a_child_who_has_not_just_one_card_may_have_none(answers, winner, left):
    talk = Talk(*play(3, "Ann", "blue dog"), heard(4, "dog"), hand=2, wait=6)
    assert talk.said == "Ann, just one card left after the blue dog?"
    talk.say(*answers.split())
    assert (talk.table.referee.standing.winner, talk.hands[0], talk.fines) == (winner, left, [])


def test_a_call_with_a_card_is_not_taken_for_an_unclear_answer():
    talk = Talk(laid(3, "Ann", "blue dog", several=True), heard(3, "dog"))
    talk.give(*play(talk.lines[-1].until + 0.5, "Ben", "blue cat"))
    assert [line.text for line in talk.lines if "?" in line.text] == ["Ann, did one more card come with the blue dog?"]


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


@pytest.mark.parametrize(("answers", "left"), [("yes", 6), ("no yes", 7), ("no no yes", 5), ("no no no no no yes", 3)])
def test_a_stack_is_counted_by_yes_and_no(answers, left):
    assert stack().say(*answers.split()).counted == left


@pytest.mark.parametrize("count", [5, 9, 14, 20])
def test_a_big_hand_is_counted_by_halves(count):
    talk, numbers = doubtful_win().say(*["no"] * 5), {Messages(rulebook()).number(n): n for n in range(21)}
    for _ in range(5):
        if asked := talk.asking:
            guess = numbers[asked.split()[-1].strip("?")]
            talk.say("yes" if (count > guess if "More" in asked else count == guess) else "no")
    assert talk.hands[0] == count


def unread_card(at=3):
    return laid(at, "Ann", {"red dog": 0.48, "red sheep": 0.2})


def test_a_card_that_was_not_read_for_sure_is_guessed_aloud():
    talk = Talk(unread_card(), wait=8)
    assert talk.said == "Was that the red dog?"
    assert talk.say("no").said == "Was that the red sheep?"
    assert talk.say("yes").give(wait=15).table.referee.outcome.as_json()["plays"][0]["card"] == "red sheep"


@pytest.mark.parametrize(("answers", "fines", "held"), [("no yes", ["Ann no-match"], 12), ("yes", [], 6), ("", [], 7)])
def test_of_a_card_that_people_name_and_that_does_not_fit_they_are_asked_what_lies_beneath(answers, fines, held):
    talk = Talk(*play(3, "Ann", "blue dog"))
    talk.correct("card", event=talk.table.referee.verdicts[0].event, card="green dog", wait=0.5)
    assert talk.said == "Ann, did one more card come with the green dog?"
    assert (talk.say(*answers.split()).give(wait=10).fines, talk.hands[0]) == (fines, held)


def test_a_doubt_is_left_to_the_page_once_play_has_gone_on():
    talk = Talk(laid(3, "Ann", "blue dog"), laid(6, "Ben", "red dog"), careful=True, wait=8)
    assert (talk.table.referee.outcome.as_json()["doubts"][0]["asked"], len(talk.lines)) == (True, 1)


@pytest.mark.parametrize(("answers", "fines"), [("yes", []), ("no", []), ("no no", []), ("no yes", ["Ann no-sound"])])
def test_a_doubtful_call_is_fined_only_if_the_child_owns_up_twice(answers, fines):
    talk = Talk(laid(3, "Ann", "blue dog"), careful=True, wait=8)
    assert talk.said == "Ann, did you make the right sound for the blue dog?"
    assert talk.say(*answers.split()).give().fines == fines
    assert any(line.text.endswith("Take four.") for line in talk.lines) == bool(fines)


def test_a_doubtful_seat_is_guessed_aloud():
    talk = Talk(laid(3, {"Ben": 0.5, "Cy": 0.5}, "red cow"), wait=8)
    assert talk.said == "Ben, did you lay the red cow?"
    assert talk.say("no", "yes").give().fines == ["Cy out-of-turn"]


@pytest.mark.parametrize(("card", "calls"), [("red cat", 1), ("green cat", 2)])
def test_the_hidden_card_of_a_stack_may_be_the_one_that_matched(card, calls):
    said = (heard(3 + 0.9 * call, "cat") for call in range(calls))
    talk = Talk(laid(3, "Ann", card, several=True), *said, wait=3).say("yes").give(wait=8)
    assert (talk.fines, talk.hands[0], talk.said) == ([], 6, "One at a time, please.")


def test_a_moo_that_comes_with_a_card_is_no_answer():
    talk = Talk(*play(3, "Ann", "blue dog")).say("referee")
    asked, at = talk.asking, talk.lines[-1].until + 0.5
    talk.give(laid(at, "Ben", "blue cow"), Heard(at, at + 0.5, {"cow": 0.9}, words={"no": 0.9}), wait=0.5)
    assert asked and talk.asking == asked


def test_a_spoken_question_about_a_stack_lapses_when_another_card_covers_it():
    talk = stack().give(*play(8, "Ben", "blue cow"), wait=2).say("no", "yes")
    assert (talk.asking, talk.counted, talk.fines) == (None, None, [])


def test_an_answer_can_be_undone():
    talk = stack().say("yes")
    assert talk.said == "One at a time, please."
    talk.correct("undo")
    assert talk.counted is None


def test_an_answer_counts_only_while_its_question_is_open():
    assert stack().say("yes", after=9).counted is None
    assert stack().say("yes", sure=0.4).counted is None
    talk = stack()
    talk.correct("stack", event=4, doubt=4, count=3, wait=0.25)
    assert talk.say("yes").hands[0] == 5


def test_a_question_is_repeated_once_if_the_answer_was_not_understood():
    talk = stack().say("yes", sure=0.4).give(wait=2)
    assert [line.text for line in talk.lines[1:]] == [
        "Ann, did one more card come with the red cow?",
        "Pardon? Ann, did one more card come with the red cow?",
    ]
    assert talk.say("yes", sure=0.4).give(wait=2).say("yes").counted == 6
    assert len(talk.lines) == 4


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


def test_an_accusation_costs_nothing_until_the_caller_owns_up():
    talk = Talk(*play(3, "Ann", "blue dog")).say("referee")
    assert talk.said == "Ben, are you accusing Ann?"
    assert (talk.say("no").said, talk.fines) == ("Cy, are you accusing Ann?", [])
    assert talk.say("yes").give().fines == ["Cy false-accusation"]
    talk.correct("undo")
    assert talk.fines == []


@pytest.mark.parametrize("answers", ["", "no no yes"])
def test_a_call_that_nobody_owns_is_dropped(answers):
    assert Talk(*play(3, "Ann", "blue dog")).say("referee", *answers.split()).give(wait=12).say("yes").fines == []


def test_a_known_voice_is_asked_first_and_nobody_else_can_own_up_for_it():
    talk = Talk(*play(3, "Ann", "blue dog")).say("referee", speaker="cy")
    assert talk.said == "Cy, are you accusing Ann?"
    assert talk.say("yes", speaker="ann").give(wait=1).fines == []


def test_a_no_that_is_not_understood_does_not_keep_the_caller_from_being_asked():
    talk = Talk(*play(3, "Ann", "blue dog")).say("referee").say("no", "no", sure=0.3)
    assert (talk.said, talk.fines) == ("Cy, are you accusing Ann?", [])


def test_before_any_move_there_is_nobody_to_accuse():
    assert Talk().say("referee").asking is None


def test_an_accusation_lapses_when_the_accused_moves_again():
    talk = Talk(*play(3, "Ann", "blue dog"), wait=1).say("referee")
    assert talk.give(*play(5.5, "Ann", "green dog"), wait=1).say("yes").give().fines == []


def test_who_spoke_in_red_alert_is_asked_child_by_child():
    talk = Talk(laid(3, "Ann", "red cow"), heard(7, "talk"), rules="red-alert")
    assert (talk.say("no", "yes").said, talk.fines) == ("So it was you?", [])
    assert talk.say("yes").give().fines == ["Ben spoke-in-red-alert"]


@pytest.mark.parametrize("language", [language.code for language in languages()])
def test_no_question_holds_a_word_that_is_listened_for(language):
    messages = Messages(rulebook(), language)
    asked = " ".join(text for key, text in messages.catalogue().items() if key.startswith("guess."))
    assert {messages.name(word).casefold() for word in WORDS}.isdisjoint(asked.casefold().replace("?", " ").split())
