import pytest
from observed import drew, heard, laid, taken_back
from tabletop import Tabletop

from cocotaki.app.review import summary
from cocotaki.app.storage import home
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Deaf
from cocotaki.referee.referee import Referee

ANN_PLAYS = laid(2, "Ann", "blue dog"), heard(2.1, "dog")
BEN_ERRS = laid(6, "Ben", "red dog"), heard(6.1, "dog")


def test_the_page_shows_a_card_before_its_ruling_and_a_fine_with_its_reason():
    game = Tabletop(*ANN_PLAYS).give(laid(8, "Ben", "green dog"), wait=0.2)
    assert (game.view["top"], game.view["hands"]["Ben"]) == ("green dog", 8)
    game.give(heard(8.3, "cow"), wait=3)
    assert game.view["heard"]["call"] == "cow"
    assert (game.view["ruling"]["fined"], game.view["ruling"]["cards"], game.view["next"]) == ("Ben", 4, "Cy")
    assert "Heard: cow" in game.view["fines"][-1]["why"]


def test_undo_takes_back_the_fine_then_the_card_and_only_appends_to_the_log():
    game = Tabletop(*ANN_PLAYS, *BEN_ERRS)
    before = home.session_path(game.table.session).read_bytes()
    assert game.correct("undo").view["hands"] == {"Ann": 7, "Ben": 7, "Cy": 8}
    assert game.view["ruling"] == {"text": "Sorry, Ben. No fine."}
    assert (game.correct("undo").view["top"], game.view["next"]) == ("blue dog", "Ben")
    assert home.session_path(game.table.session).read_bytes().startswith(before)
    assert Referee.replay(game.stored.header, game.stored.records).outcome == game.stored.outcome


@pytest.mark.parametrize(
    ("misseen", "correction"),
    [
        (laid(2, "Ann", "blue cat"), {"kind": "card", "card": "blue dog"}),
        (laid(2, "Cy", "blue dog"), {"kind": "who", "player": "Ann"}),
    ],
)
def test_a_corrected_card_or_player_lifts_the_fine(misseen, correction):
    game = Tabletop(misseen, heard(2.1, "dog"))
    assert len(game.fines) == 1
    game.correct(target=game.view["last_play"], **correction)
    assert (game.fines, game.view["hands"], game.view["top"]) == ([], {"Ann": 7, "Ben": 8, "Cy": 8}, "blue dog")


def test_people_set_the_count_the_turn_and_the_top_card_and_fine_by_hand():
    game = Tabletop().correct("count", player="Cy", count=3).correct("top", card="green cat")
    game.correct("fine", player="Ann", mistake="no-sound").correct("turn", player="Cy")
    assert (game.view["hands"], game.view["top"], game.view["next"]) == (
        {"Ann": 12, "Ben": 8, "Cy": 3},
        "green cat",
        "Cy",
    )
    assert game.correct("overrule", target=game.stored.outcome.as_json()["fines"][0]["at"]).view["hands"]["Ann"] == 8


def test_a_doubt_is_a_question_that_one_tap_answers_or_that_goes_away():
    unclear = laid(2, "Ann", {"red cow": 0.9, "blue cow": 0.1}), heard(2.1, "cow")
    ignored = Tabletop(*unclear)
    assert (ignored.view["question"]["about"], ignored.view["question"]["cards"]) == ("card", ["red cow", "blue cow"])
    assert (ignored.give(wait=30).view["question"], ignored.fines) == (None, [])

    answered = Tabletop(*unclear).correct("card", card="red cow", target=2, answers=2)
    assert (answered.view["question"], answered.fines) == (None, ["Ann sound-on-silent"])


def test_a_question_goes_away_when_the_child_takes_the_fine_unasked():
    game = Tabletop(*ANN_PLAYS, laid(6, "Ben", "red dog"), heard(6.1, {"dog": 0.6, "talk": 0.4}))
    assert game.view["question"]["suspected"] == "sound-on-silent"
    game.give(drew(12, "Ben"))
    assert (game.fines, game.view["question"]) == (["Ben sound-on-silent"], None)


def test_undoing_a_fine_for_the_card_itself_apologises_until_the_next_move():
    game = Tabletop(laid(2, "Cy", "green dog"), heard(2.1, "dog")).correct("undo")
    assert game.view["ruling"] == {"text": "Sorry, Cy. No fine."}
    game.give(laid(9, "Ann", "green cat"), heard(9.1, "cat"), wait=3)
    assert game.view["ruling"] == {"text": "Ann plays green cat."}


def test_the_page_shows_the_cue_and_each_request_while_it_stands():
    game = Tabletop().give(laid(6, "Ann", "green dog"), heard(6, "dog"), wait=0.5)
    assert game.view["ruling"] == {"text": "Stop!", "signal": "stop"}
    assert game.give(wait=3).view["ruling"] == {"text": "Ann, lift just the top card.", "signal": "top-card"}
    assert game.give(wait=9).view["ruling"] == {"text": "Play on!", "signal": "play-on"}
    assert "signal" not in game.give().view["ruling"]


@pytest.mark.parametrize(
    ("then", "text"),
    [
        (taken_back(8, "Ann"), "Uh-oh, Ann. You need blue, or a cow. Take four."),
        (laid(8, "Ann", "blue dog"), "Both cards are fine. Put it back."),
    ],
)
def test_what_shows_beneath_a_lifted_card_ends_the_request_and_its_question(then, text):
    game = Tabletop(laid(2, "Ann", "green dog"), heard(2.1, "dog")).give(then, wait=5)
    assert (game.view["ruling"]["text"], game.view["question"]) == (text, None)


def test_the_page_asks_a_soft_child_to_speak_up():
    game = Tabletop(heard_well=False).give(laid(6, "Ann", "blue dog"), wait=3)
    assert (game.view["ruling"]["signal"], game.fines) == ("louder", [])


def test_one_tap_lifts_a_fine_for_silence():
    game = Tabletop(laid(2, "Ann", "blue dog"))
    assert "I heard no woof." in game.view["ruling"]["text"]
    (fine,) = game.view["fines"]
    assert (game.correct("overrule", event=fine["event"]).fines, game.view["hands"]["Ann"]) == ([], 7)


def test_without_a_microphone_no_call_is_asked_about():
    game = Tabletop(Deaf(0, 60, "no-signal"), laid(2, "Ann", "blue dog"), careful=True)
    assert (game.view["question"], game.view["ruling"]) == (None, {"text": "Ann plays blue dog."})
    assert [moment.kind for moment in summary.moments(game.stored)] == ["played"]
    assert Tabletop(laid(2, "Ann", "blue dog"), careful=True).view["question"]["about"] == "sound"


def test_a_player_joins_between_two_others_and_another_leaves():
    game = Tabletop(*ANN_PLAYS).correct("join", player="Dee", other="Ben", count=5)
    assert (game.view["players"], game.view["seats"]["Dee"]) == (["Ann", "Ben", "Dee", "Cy"], 0)
    game.correct("leave", player="Ben").give(laid(12, "Dee", "green dog"), heard(12.1, "dog"))
    assert (game.view["hands"], game.view["next"], game.fines) == ({"Ann": 7, "Dee": 4, "Cy": 8}, "Cy", [])
    assert game.view["places"] == ["Ann", "Ben", "Cy", "Dee"]


@pytest.mark.parametrize(
    "correction",
    [
        {"kind": "undo"},
        {"kind": "turn", "player": "Nobody"},
        {"kind": "count", "player": "Ann"},
        {"kind": "accuse", "player": "Ann", "other": "Ann"},
        {"kind": "join", "player": "ann", "other": "Ben", "count": 8},
        {"kind": "leave", "player": "Ann"},
        {"kind": "top", "card": "purple"},
        {"kind": "card", "card": "red dog", "target": 99},
    ],
)
def test_a_senseless_correction_is_refused_and_not_logged(correction):
    game = Tabletop(players=("Ann", "Ben"))
    before = game.stored
    with pytest.raises(InputError):
        game.correct(**correction)
    assert game.stored == before


def test_a_quiet_referee_gives_nothing_away_until_somebody_accuses():
    game = Tabletop(*ANN_PLAYS, *BEN_ERRS, quiet=True)
    assert (game.fines, game.view["question"], game.view["ruling"]) == ([], None, {"text": "Ben plays red dog."})
    assert game.correct("accuse", player="Cy", other="Ben").fines == ["Ben sound-on-silent"]
    assert game.view["hands"]["Ben"] == 11
    assert game.correct("accuse", player="Cy", other="Ann").fines == ["Ben sound-on-silent", "Cy false-accusation"]


def test_a_quiet_referee_upholds_an_accusation_after_the_next_card():
    game = Tabletop(*ANN_PLAYS, *BEN_ERRS, laid(10, "Cy", "red cat"), quiet=True)
    assert game.correct("accuse", player="Ann", other="Ben").fines == ["Ben sound-on-silent"]
    assert game.view["hands"] == {"Ann": 7, "Ben": 11, "Cy": 7}


def test_an_accusation_can_stop_a_win_by_a_faulty_card():
    game = Tabletop(laid(2, "Ann", "red cow"), heard(2.1, "cow"), quiet=True, hand=1)
    assert game.view["winner"] is None
    assert game.correct("accuse", player="Ben", other="Ann").view["hands"]["Ann"] == 4
    assert (
        Tabletop(laid(2, "Ann", "red cow"), heard(2.1, "cow"), quiet=True, hand=1).give(wait=20).view["winner"] == "Ann"
    )


@pytest.mark.parametrize(
    ("before", "tap"),
    [
        (BEN_ERRS, {"kind": "fine", "player": "Ben", "mistake": "wrong-sound"}),
        (None, {"kind": "fine", "player": "Ann", "mistake": "no-sound"}),
        (None, {"kind": "accuse", "player": "Ben", "other": "Ann"}),
    ],
)
def test_one_move_is_not_fined_twice(before, tap):
    game = Tabletop(*ANN_PLAYS, *before) if before else Tabletop(*ANN_PLAYS).correct(**tap)
    with pytest.raises(InputError, match="dealt with already"):
        game.correct(**tap)
    assert len(game.fines) == 1
    assert len(game.give(wait=30).correct("fine", player="Ben", mistake="no-sound").fines) == 2


def test_a_question_about_a_count_closes_when_that_child_moves_again():
    game = Tabletop(*ANN_PLAYS, heard(3.1, "dog"), hand=2).give(drew(9, "Ben"), drew(11, "Cy"), wait=1)
    assert game.view["question"]["about"] == "hand"
    assert game.give(drew(13, "Ann")).view["question"] is None
