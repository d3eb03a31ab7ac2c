"""Words to the referee, given as observations, so that no model is needed."""

import os
import time
from dataclasses import replace
from functools import cache

import pytest
from observed import drew, heard, laid, taken_back
from staged import builtin

from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.evening import Evening
from cocotaki.app.evening.hands_free import HandsFree
from cocotaki.app.evening.podium import farewell, podium
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.review.summary import as_listed
from cocotaki.app.storage import home
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import WORDS
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Heard, Opened
from cocotaki.referee.records import Announced, Clock, Header
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game, parse_rules
from cocotaki.referee.wording.messages import Messages, languages
from cocotaki.vision.table.seats import even_seats

PLAYERS = ("Ann", "Ben", "Cy")
voices = cache(Voices.builtin)


def play(at, player, card):
    return laid(at, player, card), heard(at, "greeting" if "lion" in card else card.split()[1])


class Talk:
    def __init__(self, *inputs, hand=8, rules="", language="en", evening=None, wait=4, careful=False):
        header = Header(Game(PLAYERS, hand, parse_rules(rules), timed=True), language=language, careful=careful)
        self.setup, self.records, self.now = Setup(header, builtin(), voices(), even_seats(PLAYERS)), [], 0
        self.table = Table(self.setup, self.records.append)
        self.hands_free = HandsFree(self.table, self.setup, evening)
        self.table._show = lambda record: (self.records.append(record), self.hands_free.note(record))
        self.give(Opened(0, {"blue cow": 1}), *inputs, wait=wait)

    def give(self, *inputs, wait=4):
        waiting = sorted(inputs, key=lambda item: item.at)
        end = max([self.now, *(item.at for item in inputs)]) + wait
        while self.now < end:
            self.now = round(self.now + 0.25, 2)
            while waiting and waiting[0].at <= self.now:
                self.table.take(item := waiting.pop(0))
                self.hands_free.conversation.hear([item])
            self.table._advance(Clock(self.now, self.now, self.now))
            self.hands_free.step(self.now)
        return self

    def say(self, *words, sure=0.95, speaker=None, after=0.5):
        """Each when the referee has finished."""
        for word in words:
            at = max(self.now + 0.25, self.lines[-1].until + after)
            self.give(Heard(at, at + 0.3, {"talk": 1}, speaker, words={word: sure}), wait=0.5)
        return self

    @property
    def lines(self):
        return [record for record in self.records if isinstance(record, Announced)]

    @property
    def said(self):
        return self.lines[-1].text

    @property
    def hands(self):
        return list(self.table.referee.standing.hands.values())

    @property
    def counted(self):
        """What Ann holds, or None while that is unsure."""
        return None if "Ann" in self.table.referee.standing.unsure_hands else self.hands[0]

    @property
    def fines(self):
        return [f"{fine['player']} {fine['mistake']}" for fine in self.table.referee.outcome.as_json()["fines"]]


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
    assert (talk.table.over, talk.hands[0], talk.fines) == (False, 2, [])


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
    assert (talk.table.over, talk.hands, questions) == (False, [1, 1, 1], [])
    assert talk.give(*play(talk.now + 1, "Ann", "blue cat")).table.referee.standing.winner == "Ann"


def test_a_fine_that_is_put_back_is_not_demanded_a_second_time():
    talk = Talk(*play(3, "Ann", "green dog"), taken_back(8, "Ann"), drew(10, "Ann"))
    talk.table.take(talk.table.referee.undo(talk.now))
    talk.table.take(talk.table.referee.redo(talk.give().now))
    said = [line.text for line in talk.give(wait=20).lines]
    assert (sum("take four" in text for text in said), talk.hands[0]) == (1, 12)
    assert "Ann, that fine counts after all." in said


def test_a_game_that_is_resumed_in_a_pause_says_so():
    talk = Talk(*play(3, "Ann", "blue dog")).say("wait")
    talk.table.abandon()
    table = Table(replace(talk.setup, resumes=home.session_path(talk.table.session)), talk.records.append)
    table.take(Opened(table.began, {"blue dog": 1}))
    table.tick(table.began + 1)
    assert (table.paused, [line.text for line in talk.lines[-2:]]) == (True, ["Paused.", "Paused."])


def test_a_denied_win_does_not_come_for_want_of_further_answers():
    assert not doubtful_win().say("no").give(wait=30).table.over


@pytest.mark.parametrize(("answers", "left"), [("yes", 6), ("no yes", 7), ("no no yes", 5), ("no no no no no yes", 3)])
def test_a_stack_is_counted_by_yes_and_no(answers, left):
    assert stack().say(*answers.split()).counted == left


@pytest.mark.parametrize("count", [5, 9, 14, 20])
def test_a_big_hand_is_counted_by_halves(count):
    talk, numbers = doubtful_win().say(*["no"] * 5), {Messages(rulebook()).number(n): n for n in range(21)}
    for _ in range(5):
        if asked := talk.hands_free.conversation.asking:
            guess = numbers[asked.split()[-1].strip("?")]
            talk.say("yes" if (count > guess if "More" in asked else count == guess) else "no")
    assert talk.hands[0] == count


def unread_card(at=3):
    return laid(at, "Ann", {"red dog": 0.6, "red sheep": 0.2})


def test_a_card_that_was_not_read_for_sure_is_guessed_aloud():
    talk = Talk(unread_card(), wait=8)
    assert talk.said == "Was that the red dog?"
    assert talk.say("no").said == "Was that the red sheep?"
    assert talk.say("yes").give().fines == ["Ann no-match"]


def test_a_doubt_is_left_to_the_page_once_play_has_gone_on():
    assert len(Talk(unread_card(), laid(4.5, "Ben", "red dog"), wait=8).lines) == 1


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
    talk = stack().give(laid(8, "Ben", "blue cow"), Heard(8, 8.5, {"cow": 0.9}, words={"no": 0.9}), wait=0.5)
    assert talk.hands_free.conversation.asking == "Ann, did one more card come with the red cow?"


def test_an_answer_can_be_undone():
    talk = stack().say("yes")
    assert talk.said == "One at a time, please."
    talk.give(*Correction(kind="undo").inputs(talk.table, talk.now))
    assert talk.counted is None


def test_an_answer_counts_only_while_its_question_is_open():
    assert stack().say("yes", after=9).counted is None
    assert stack().say("yes", sure=0.4).counted is None
    talk = stack()
    talk.give(*Correction(kind="stack", event=4, doubt=4, count=3).inputs(talk.table, talk.now), wait=0.25)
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
    talk.give(*Correction(kind="undo").inputs(talk.table, talk.now))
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
    assert Talk().say("referee").hands_free.conversation.asking is None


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


def thrown_in(hand=8, evening=None):
    cards = laid(7.5, "Ben", "green cat"), laid(10, "Ben", "yellow sheep")
    talk = Talk(*play(3, "Ann", "blue dog"), heard(4, "last card"), *cards, hand=hand, evening=evening, wait=2.5)
    assert (talk.said, talk.table.paused, talk.fines) == ("Are you still playing?", True, ["Ben no-match"])
    assert sum(line.fine for line in talk.lines) == 1
    return talk


def test_children_who_give_up_are_not_fined_for_the_cards_that_they_throw_in():
    talk = thrown_in().say("no").give(laid(20, "Ann", "red lion"), laid(21, "Cy", "blue rooster"), wait=10)
    assert (talk.fines, talk.hands_free.sequel) == ([], "podium")
    assert {"Sorry, Ben. No fine.", "All right. This game is over."} <= {line.text for line in talk.lines}


def test_a_game_that_is_given_up_may_have_been_won_unnoticed():
    talk = thrown_in(hand=2, evening=(evening := Evening())).say("no")
    assert talk.hands_free.conversation.asking == "Ann, did you win?"
    assert (talk.say("yes").give().fines, evening.score["Ann"], talk.said) == ([], 1, "The score: Ann one.")


def test_cards_that_the_losers_throw_in_do_not_cost_the_winner_his_win():
    faces = [("Ben", "red dog"), ("Cy", "red cow"), ("Cy", "blue cow"), ("Ben", "blue cat"), ("Ben", "green sheep")]
    talk = Talk(*play(3, "Ann", "blue dog"), hand=1, evening=(evening := Evening()))
    talk.give(*(laid(9 + 1.7 * n, *each) for n, each in enumerate(faces * 2)), wait=1)
    talk.hands_free._giving_up.gathered(talk.now)
    assert (talk.give().fines, evening.score["Ann"], any(line.fine for line in talk.lines)) == ([], 1, False)


def test_after_two_true_mistakes_in_a_row_play_goes_on_whether_or_not_anybody_answers():
    for talk in (thrown_in().say("yes"), thrown_in().give(wait=15), thrown_in().give(*play(13, "Cy", "yellow cow"))):
        assert (talk.table.paused, talk.fines) == (False, ["Ben no-match"])


def test_a_mistake_after_a_fine_was_picked_up_is_fined_as_ever():
    talk = Talk(laid(3, "Cy", "green cat"), taken_back(8, "Cy"), drew(9, "Cy"), laid(13, "Ben", "yellow sheep"))
    assert talk.fines == ["Cy out-of-turn", "Ben out-of-turn"]


def won_by_ann(evening):
    first = *play(3, "Ann", "blue dog"), *play(6, "Ben", "blue lion"), laid(9, "Cy", "blue cat")
    second = (
        *play(20, "Ann", "green cat"),
        heard(21, "last card"),
        *play(23, "Ben", "green lion"),
        heard(24, "last card"),
    )
    return Talk(*first, *second, *play(27, "Cy", "green cow"), *play(30, "Ann", "green dog"), hand=3, evening=evening)


def test_the_score_is_told_and_the_next_player_starts():
    evening = Evening(rotates=True)
    won_by_ann(evening)
    talk = won_by_ann(evening)
    assert talk.said == "The score: Ann two."
    assert evening.next_setup(talk.setup).header.game.players == ("Ben", "Cy", "Ann")


def test_a_restart_keeps_the_score_and_whose_turn_it_is_to_start():
    talk = won_by_ann(Evening(rotates=True))
    (evening := Evening(rotates=True)).recall()
    evening.admit(PLAYERS)
    assert (evening.score["Ann"], evening.next_setup(talk.setup).header.game.players[0]) == (1, "Ben")


@pytest.mark.parametrize("what", ["podium", "night", "strangers", "deleted", "damaged"])
def test_an_evening_that_is_over_or_lost_is_not_recalled(what):
    talk, evening = won_by_ann(before := Evening()), Evening()
    stored = home.sessions_folder() / ".evening.json"
    {
        "podium": before.end,
        "night": lambda: os.utime(stored, (0, time.time() - 8 * 3600)),
        "strangers": lambda: None,
        "deleted": home.session_path(talk.table.session).unlink,
        "damaged": lambda: stored.write_text("[1"),
    }[what]()
    evening.recall()
    evening.admit(("Dee", "Eli") if what == "strangers" else PLAYERS)
    assert evening.score == {}


def test_the_review_keeps_the_colours_when_another_player_starts():
    setup = won_by_ann(evening := Evening(rotates=True)).setup
    table = Table(evening.next_setup(setup), lambda _: None)
    assert as_listed(Session.read(home.session_path(table.session))) == list(PLAYERS)


def test_a_first_card_that_comes_before_the_next_game_has_begun_does_not_put_the_second_out_of_turn():
    assert Talk(*play(3, "Ben", "blue dog")).fines == ["Ben out-of-turn"]
    evening = Evening()
    evening.opening = "blue cat"
    assert Talk(*play(3, "Ben", "blue dog"), evening=evening).fines == []


def test_a_win_that_is_taken_back_leaves_the_score():
    talk = won_by_ann(evening := Evening())
    talk.give(*Correction(kind="count", player="Ann", count=2).inputs(talk.table, talk.now))
    assert set(evening.score.values()) == {0}


def test_the_evening_ends_when_nobody_wants_another_game():
    talk = won_by_ann(Evening()).give(wait=88)
    assert (talk.said, talk.hands_free.sequel) == ("One more game?", None)
    assert talk.say("no").hands_free.sequel == "podium"


def test_the_podium_says_something_true_of_each_child():
    talk = won_by_ann(evening := Evening())
    assert [(place.rank, place.praise) for place in podium(evening, talk.table.messages)] == [
        (1, "Ann laid 3 cards without a single fine."),
        (2, "Ben was only one card away from a win."),
        (2, "Cy found 2 cards that fitted."),
    ]
    for language in languages():
        assert len(farewell(evening, Messages(rulebook(), language.code))) == 5
