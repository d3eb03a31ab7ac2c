"""The life of a game and of an evening, from observations."""

import os
import time

import pytest
from observed import drew, heard, laid, taken_back
from talk import EVENING, FILM, PLAYERS, Talk, play

from cocotaki.app.evening.events import CutOff, Dealt, EndEvening, EndGame, Gathered, GoOn, Hold, Pause
from cocotaki.app.evening.podium import farewell, podium
from cocotaki.app.evening.resuming import unfinished_session
from cocotaki.app.evening.score import Score
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.review.summary import as_listed
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.table_page import TablePage
from cocotaki.referee.acts import SetHand
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Blind, Clear, Opened
from cocotaki.referee.records import Header, Ordered
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import Messages, languages


def stored(talk, game=-1):
    return Session.read(home.session_path(talk.games[game].table.session))


def after_a_gap(rest, **more):
    """Ben may or may not have played his hand down while the camera was lost."""
    before = *play(3, "Ann", "blue dog"), *play(6, "Ben", "blue cow"), Blind(8, 19)
    return Talk(*before, *play(21, "Ben", "yellow cow"), Clear(22, 22 + rest), hand=5, terms=EVENING, wait=rest, **more)


@pytest.mark.parametrize("rest", [1, 8, 100])
@pytest.mark.parametrize("ending", [CutOff(), EndGame(), Gathered(22)])
def test_neither_a_rest_nor_the_end_makes_a_winner(rest, ending):
    talk = after_a_gap(rest).tell(ending).give(wait=400)
    assert (talk.loop.game, stored(talk).outcome.standing.winner, talk.loop.score.wins.get("Ben", 0)) == (None, None, 0)
    assert unfinished_session() == (None if ending == EndGame() else talk.table.session)
    talk.loop.play(talk.plan, resumes=talk.table.session)
    assert talk.give().loop.evening.in_play


def test_a_game_in_play_is_not_displaced():
    talk = Talk(terms=EVENING)
    for displace in (lambda: talk.loop.play(talk.plan), lambda: talk.tell(EndEvening())):
        with pytest.raises(InputError):
            displace()
    assert (talk.phase, len(talk.games)) == ("playing", 1)


def test_a_game_that_cannot_be_started_leaves_the_way_open():
    talk = Talk(terms=EVENING).tell(EndGame())
    with pytest.raises(InputError):
        talk.loop.play(talk.plan, resumes="no such game")
    talk.loop.play(talk.plan)
    assert talk.phase == "playing"


def test_a_pause_lasts_while_anything_holds_it_or_until_people_go_on():
    talk = Talk().correct("pause").tell(Pause(Hold.CARD, 8)).give(laid(9, "Cy", "red cat"))
    assert (talk.tell(GoOn(Hold.CARD)).phase, talk.table.paused) == ("paused", True)
    talk.tell(Pause(Hold.CARD, talk.now)).correct("go")
    assert (talk.phase, talk.table.paused, talk.fines) == ("playing", False, [])


def test_a_game_that_is_resumed_in_a_pause_says_so():
    talk = Talk(*play(3, "Ann", "blue dog")).say("wait").tell(CutOff())
    talk.loop.play(talk.plan, resumes=talk.table.session)
    talk.give(Opened(talk.now, {"blue dog": 1}), wait=1)
    assert (talk.loop.evening.holds, [line.text for line in talk.lines[-2:]]) == ({"restart"}, ["Paused.", "Paused."])
    assert not talk.say("go on").table.paused


@pytest.mark.parametrize("how", ["go", "overrule", "playing on"])
def test_a_replay_that_was_left_open_holds_the_game_only_until_people_move_on(how):
    talk = Talk(*play(3, "Cy", "green dog"), wait=2)
    event = talk.table.referee.verdicts[-1].event
    assert talk.correct("pause", event=event).loop.evening.holds == {"replay"}
    if how == "playing on":
        talk.give(*play(12, "Ben", "green cat"), *play(14, "Cy", "green cow"), *play(16, "Ann", "green cat"))
    else:
        talk.correct(how, event=event)
    assert talk.phase == "playing"


def test_a_correction_is_done_only_when_it_has_taken_effect():
    talk = Talk(laid(3, "Ann", "red cow"), wait=0.25).correct("count", player="Ben", count=2, wait=0.5)
    assert (talk.done.done(), talk.hands[1]) == (False, 8)
    assert (talk.give().done.result(0), talk.hands[1]) == ("Done: Ben holds 2.", 2)


def test_a_correction_that_a_win_overtakes_is_not_called_done():
    talk = Talk(laid(3, "Ann", "red cow"), hand=1, wait=0.25).correct("turn", player="Cy")
    assert (talk.winner, talk.done.result(0)) == ("Ann", talk.table.messages.text("error.over"))


THROWN = laid(7.5, "Cy", "green cat"), laid(10, "Ben", "yellow sheep")
MISFITS = laid(7.5, "Ben", "green cat"), laid(10, "Cy", "yellow sheep")


def thrown_in(**more):
    talk = Talk(*play(3, "Ann", "blue dog"), heard(4, "last card"), *THROWN, wait=2.5, **more)
    assert (talk.said, talk.table.paused, talk.fines) == ("Are you still playing?", True, ["Cy out-of-turn"])
    assert sum(line.fine for line in talk.lines) == 1
    return talk


def test_children_who_give_up_are_not_fined_for_the_cards_that_they_throw_in():
    talk = thrown_in().say("no").give(laid(20, "Ann", "red lion"), laid(21, "Cy", "blue rooster"), wait=10)
    assert (talk.fines, talk.phase, stored(talk).ended) == ([], "stopped", True)
    assert {"Sorry, Cy. No fine.", "All right. This game is over."} <= {line.text for line in talk.lines}


@pytest.mark.parametrize("terms", [EVENING, FILM])
def test_once_the_evening_knows_of_thrown_cards_nobody_is_cued_or_asked_to_lift_one(terms):
    talk = Talk(*play(3, "Ann", "blue dog"), *MISFITS, terms=terms, wait=2.5)
    cues, lines = talk.source.cues, len(talk.lines)
    assert [line.text for line in talk.lines if "lift" in line.text] == ["Ben, lift just the top card."]
    assert talk.asking == ("Are you still playing?" if terms.attended else None)
    faces = ("Ann", "red lion"), ("Ben", "green cow"), ("Cy", "blue cat"), ("Ann", "yellow dog"), ("Ben", "red sheep")
    talk.give(*(laid(13 + 3 * n, *each) for n, each in enumerate(faces)))
    assert (talk.source.cues, talk.fines) == (cues, [])
    assert not any("lift" in line.text or line.fine for line in talk.lines[lines:])


@pytest.mark.parametrize("cards", [THROWN, MISFITS])
def test_hindsight_does_not_fine_the_cards_that_were_thrown_in_at_the_end_of_a_film(cards):
    talk = Talk(*play(3, "Ann", "blue dog"), *cards, laid(12, "Cy", "red lion"), terms=FILM, hindsight=True)
    assert talk.tell(CutOff()).fines == []


def test_whoever_was_heard_well_in_one_game_of_the_evening_is_fined_for_silence_in_the_next():
    turns = (("Ann", "Ben", "Cy")[n % 3] for n in range(8))
    moves = [seen for n, name in enumerate(turns) for seen in play(3 + 3 * n, name, "blue dog")[: 1 + (name != "Cy")]]
    talk = Talk(*moves, terms=EVENING, heard_well=()).tell(EndGame())
    talk.loop.play(talk.plan)
    assert stored(talk).header.heard_well == ("Ann", "Ben")
    assert talk.give(Opened(0, {"blue cow": 1}), laid(3, "Ann", "blue dog")).fines == ["Ann no-sound"]
    talk.tell(EndGame()).tell(EndEvening()).loop.play(talk.plan)
    assert stored(talk).header.heard_well == ()


def test_a_game_that_is_given_up_may_have_been_won_unnoticed():
    talk = thrown_in(hand=2, terms=EVENING).say("no")
    assert talk.asking == "Ann, did you win?"
    assert (talk.say("yes").give().fines, talk.loop.score.wins["Ann"], talk.said) == ([], 1, "Ann wins!")


def test_cards_that_the_losers_throw_in_do_not_cost_the_winner_his_win():
    faces = [("Ben", "red dog"), ("Cy", "red cow"), ("Cy", "blue cow"), ("Ben", "blue cat"), ("Ben", "green sheep")]
    talk = Talk(*play(3, "Ann", "blue dog"), hand=1, terms=EVENING)
    talk.give(*(laid(9 + 1.7 * n, *each) for n, each in enumerate(faces * 2)), wait=1)
    talk.tell(Gathered(talk.now))
    assert (talk.give().fines, talk.loop.score.wins["Ann"], any(line.fine for line in talk.lines)) == ([], 1, False)


def test_after_two_true_mistakes_in_a_row_play_goes_on_whether_or_not_anybody_answers():
    for talk in (thrown_in().say("yes"), thrown_in().give(wait=15), thrown_in().give(*play(13, "Cy", "yellow cow"))):
        assert (talk.table.paused, talk.fines) == (False, ["Cy out-of-turn"])


def test_a_mistake_after_a_fine_was_picked_up_is_fined_as_ever():
    talk = Talk(laid(3, "Cy", "green cat"), taken_back(8, "Cy"), drew(9, "Cy"), laid(13, "Ben", "yellow sheep"))
    assert talk.fines == ["Cy out-of-turn", "Ben out-of-turn"]


def won_by_ann(score):
    first = *play(3, "Ann", "blue dog"), *play(6, "Ben", "blue lion"), laid(9, "Cy", "blue cat"), drew(17, "Cy")
    second = (
        *play(20, "Ann", "green cat"),
        heard(21, "last card"),
        *play(23, "Ben", "green lion"),
        heard(24, "last card"),
    )
    return Talk(
        *first, *second, *play(27, "Cy", "green cow"), *play(30, "Ann", "green dog"), hand=3, terms=EVENING, score=score
    )


def test_the_score_is_told_and_the_next_player_starts():
    won_by_ann(score := Score())
    talk = won_by_ann(score)
    assert talk.said == "Win number two!"
    score.rotates = True
    talk.tell(Gathered(talk.now)).tell(Dealt("green dog", same=True))
    assert (talk.phase, talk.table.referee.header.game.players) == ("playing", ("Ben", "Cy", "Ann"))


def test_a_restart_keeps_the_score_and_whose_turn_it_is_to_start():
    talk = won_by_ann(Score(rotates=True))
    score = Score.recall(rotates=True)
    assert (score.seat(talk.setup).header.game.players[0], score.wins["Ann"]) == ("Ben", 1)


def test_copies_side_by_side_each_get_their_own_score_back():
    won_by_ann(Score())
    for _ in range(2):
        won_by_ann(score := Score.recall(copy="port 9000"))
    assert [Score.recall(copy=copy).wins.get("Ann") for copy in ("", "port 9000", "port 9001")] == [1, 2, None]
    score.end()
    assert [Score.recall(copy=copy).wins.get("Ann") for copy in ("", "port 9000")] == [1, None]


@pytest.mark.parametrize("what", ["podium", "night", "strangers", "deleted", "damaged"])
def test_an_evening_that_is_over_or_lost_is_not_recalled(what):
    talk, file = won_by_ann(Score()), home.sessions_folder() / ".evening.json"
    {
        "podium": lambda: talk.tell(EndEvening()),
        "night": lambda: os.utime(file, (0, time.time() - 8 * 3600)),
        "strangers": lambda: None,
        "deleted": home.session_path(talk.table.session).unlink,
        "damaged": lambda: file.write_text("[1"),
    }[what]()
    score = Score.recall()
    score.seat(Setup(Header(Game(("Dee", "Eli") if what == "strangers" else PLAYERS, 8)), None, None, {}))
    assert score.wins == {}


def test_the_review_keeps_the_colours_when_another_player_starts():
    setup = won_by_ann(score := Score(rotates=True)).setup
    table = Table(score.seat(setup), lambda _: None)
    assert as_listed(Session.read(home.session_path(table.session))) == list(PLAYERS)


def test_a_first_card_that_comes_before_the_next_game_has_begun_does_not_put_the_second_out_of_turn():
    assert Talk(*play(3, "Ben", "blue dog")).fines == ["Ben out-of-turn"]
    talk = won_by_ann(Score()).tell(Dealt("blue cat", same=False))
    assert talk.give(Opened(0, {"blue cow": 1}), *play(3, "Ben", "blue dog")).fines == []


@pytest.mark.parametrize(("wait", "phase"), [(0, "won"), (30, "waiting")])
def test_a_win_that_is_taken_back_leaves_the_score(wait, phase):
    talk = won_by_ann(score := Score()).give(wait=wait)
    assert (talk.phase, talk.correct("count", player="Ann", count=2).phase) == (phase, "playing")
    assert set(score.wins.values()) == {0}


@pytest.mark.parametrize("answer", ["no", None])
def test_the_evening_ends_when_nobody_wants_another_game(answer):
    talk = won_by_ann(Score()).give(wait=90)
    assert (talk.said, talk.phase) == ("One more game?", "waiting")
    talk.say(answer) if answer else talk.give(wait=220)
    assert (talk.phase, talk.podiums) == ("podium", [{"Ann": 1, "Ben": 0, "Cy": 0}])


def test_the_podium_says_something_true_of_each_child():
    talk = won_by_ann(score := Score())
    assert [(place.rank, place.praise) for place in podium(score, talk.table.messages)] == [
        (1, "Ann laid 3 cards without a single fine."),
        (2, "Ben was only one card away from a win."),
        (2, "Cy found 2 cards that fitted."),
    ]
    for language in languages():
        assert len(farewell(score, Messages(rulebook(), language.code))) == 5


def test_a_film_goes_on_past_cards_that_seem_thrown_and_asks_nothing():
    talk = Talk(*play(3, "Ann", "blue dog"), *THROWN, *play(13, "Cy", "yellow cow"), terms=FILM)
    assert (talk.phase, talk.fines, talk.table.referee.standing.top) == ("playing", ["Cy out-of-turn"], "yellow cow")
    assert not any("?" in line.text for line in talk.lines)


@pytest.mark.parametrize("ending", [[CutOff()], [Gathered(15), CutOff()], [Gathered(15), Dealt("red cat", False)]])
def test_children_who_give_up_in_a_film_are_not_fined(ending):
    talk = Talk(*play(3, "Ann", "blue dog"), *THROWN, laid(12, "Cy", "red lion"), terms=FILM)
    for event in ending:
        talk.tell(event)
    result = stored(talk, 0).outcome.as_json()
    assert (result["fines"], result["winner"], len(talk.games)) == ([], None, 1 + isinstance(event, Dealt))


@pytest.mark.parametrize("terms", [EVENING, FILM])
def test_a_hand_that_is_thrown_in_wins_nothing(terms):
    talk = Talk(*play(3, "Ann", "blue dog"), Ordered(1, SetHand("Cy", 1)), *MISFITS, terms=terms, wait=40)
    assert not any("wins" in line.text or "?" in line.text for line in talk.lines)
    assert (talk.winner, talk.fines, talk.phase, talk.hands) == (None, [], "waiting", [7, 8, 1])


def test_people_can_go_on_with_a_game_that_they_gave_up():
    talk = thrown_in(terms=EVENING).say("no")
    assert (talk.phase, talk.correct("go").phase, talk.table.paused) == ("waiting", "playing", False)
    assert not stored(talk.tell(CutOff())).ended


@pytest.mark.parametrize(("hand", "games"), [(8, 1), (3, 2)])
@pytest.mark.parametrize("terms", [EVENING, FILM])
def test_with_no_answer_another_opening_card_is_a_new_game_only_if_the_old_one_seemed_over(hand, games, terms):
    talk = Talk(*play(3, "Ann", "blue dog"), hand=hand, terms=terms).tell(Gathered(6)).give(wait=15)
    talk.tell(Dealt("red cat", same=False)).give(wait=15)
    assert (len(talk.games), talk.phase, stored(talk, 0).outcome.standing.winner) == (games, "playing", None)


def test_a_deal_before_any_card_takes_the_place_of_the_game():
    talk = Talk(drew(2, "Ben"), terms=FILM).tell(Gathered(3)).tell(Dealt("red cat", same=False)).give()
    assert (talk.hands, talk.table.referee.standing.top, talk.games[-1].zero) == ([8, 8, 8], "red cat", 0)
    assert len(list(home.sessions_folder().glob("*.jsonl"))) == 1


def test_a_fine_that_is_tapped_twice_while_a_card_is_being_judged_counts_once():
    talk = Talk(laid(3, "Ann", "red cow"), wait=0.25).correct("fine", player="Cy", mistake="no-sound", wait=0.25)
    with pytest.raises(InputError, match="dealt with"):
        talk.correct("fine", player="Cy", mistake="no-sound")
    assert talk.give().hands[2] == 12


def dealt_again_after_an_unsure_win():
    talk = after_a_gap(40)
    talk.tell(Gathered(talk.now))
    assert talk.asking == "Ben, did you win?"
    talk.give(wait=15).tell(Dealt("red cat", same=False))
    assert talk.asking == "Is this a new game?"
    return talk


def test_a_win_that_is_confirmed_after_the_next_deal_counts_and_that_game_begins():
    talk = dealt_again_after_an_unsure_win().correct("count", player="Ben", count=0).give(wait=1)
    assert (talk.loop.score.wins["Ben"], len(talk.games), talk.table.referee.standing.top) == (1, 2, "red cat")


def test_the_page_shows_the_question_that_was_spoken_and_no_older_one():
    talk = dealt_again_after_an_unsure_win()
    page = TablePage(talk.loop.game, Settings(clips="off"))
    for record in talk.records:
        page.note(record)
    assert page.view(talk.loop.evening)["question"] is None
    talk.loop.answer(False, talk.asking)
    assert page.view(talk.loop.evening)["question"]["about"] == "win"


@pytest.mark.parametrize("plays", [True, False])
def test_cards_that_are_laid_while_a_new_game_is_asked_about_leave_its_counts_unsure(plays):
    talk = dealt_again_after_an_unsure_win()
    talk.give(*play(talk.now + 2, "Ann", "blue cat")[: 2 * plays], wait=15).give()
    assert (len(talk.games), talk.counted) == (2, None if plays else 5)
    assert talk.said == ("Let's play!" if plays else "Ann begins!")


def test_a_count_takes_the_place_of_an_answer_about_a_win():
    talk = after_a_gap(40)
    assert talk.tell(Gathered(talk.now)).correct("count", player="Ben", count=2, wait=1).asking is None


def test_a_fine_that_is_dropped_for_a_thrown_card_teaches_the_ears_nothing():
    talk, taught = Talk(*play(3, "Ann", "blue dog"), *THROWN, terms=FILM), []
    talk.table.listener.confirm = lambda *example: taught.append(example)
    talk.give(laid(16, "Cy", "yellow cow"), heard(16, "noise", seconds=0.1), wait=10)
    dropped = [record.verdict.ruling for record in talk.records if record.kind == "withdrawn"]
    assert ("no-sound" in [getattr(ruling, "mistake", None) for ruling in dropped], taught) == (True, [])
