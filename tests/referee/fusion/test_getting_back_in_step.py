"""Pauses, fines that the table gives itself, and wins that turn out to be none."""

from dataclasses import replace
from random import Random

import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.acts import Accuse, Join, Leave, Penalise, SetHand
from cocotaki.referee.edition import Mistake
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Blind, Clear, Deaf, Opened
from cocotaki.referee.records import Amended, Clock, Ordered, Paused, Standing, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Reminder, Win
from cocotaki.referee.session import SessionWriter

THREE = ("Ann", "Ben", "Cy")
NO_MICROPHONE = Deaf(0, 1e6, "no-signal")


def play(at, player, card):
    return laid(at, player, card), heard(at, card.split()[1])


def watched(*inputs, **more):
    return Watched(*inputs, players=THREE, **more)


def given_by(game):
    return [(fine["player"], fine["by"]) for fine in game.referee.outcome.as_json()["fines"]]


@pytest.mark.parametrize("calm", [[], [Clear(3.6, 8.4)]])
def test_a_turn_skipped_after_a_calm_pause_is_fined_and_nobody_gets_a_card(calm):
    game = watched(*play(3, "Ann", "blue dog"), *calm, *play(9, "Cy", "blue cat"))
    assert (given_by(game), game.standing.hands) == ([("Cy", "referee")], {"Ann": 7, "Ben": 8, "Cy": 12})


def test_a_doubt_that_people_confirm_leaves_no_unseen_draw_behind():
    game = watched(*play(3, "Ann", "blue dog"), Blind(5, 7), *play(9, "Cy", "blue cat"))
    assert (game.fines, game.standing.hands["Ben"]) == ([], 9)
    game = watched(*play(3, "Ann", "blue dog"), Blind(5.5, 6), *play(9, "Cy", "blue cat"))
    game.give(Ordered(game.now, Penalise("Cy", Mistake.OUT_OF_TURN)), wait=1)
    assert game.standing.hands == {"Ann": 7, "Ben": 8, "Cy": 12}


def test_a_card_taken_back_in_a_pause_uncovers_the_one_beneath():
    pause = Paused(6, True), taken_back(8, "Ann"), Paused(10, False)
    game = watched(*play(3, "Ann", "green cow"), *pause, *play(13, "Ben", "blue dog"))
    assert (game.fines, game.standing.hands) == ([], {"Ann": 8, "Ben": 7, "Cy": 8})


def test_a_fine_picked_up_in_a_pause_is_not_demanded_again():
    game = watched(laid(3, "Ann", "blue dog"), Paused(7, True), drew(30, "Ann"), Paused(40, False), wait=40)
    assert (game.fines, game.rulings(Reminder), game.standing.hands["Ann"]) == (["Ann no-sound"], [], 11)


@pytest.mark.parametrize("paused_at", [2, 3.5])
@pytest.mark.parametrize("sure", [1, 0.6])
def test_a_pause_does_not_swallow_a_win(paused_at, sure):
    game = watched(laid(3, "Ann", "red cow", sure=sure), Paused(paused_at, True), Paused(40, False), hand=1)
    assert (game.standing.winner, game.doubts) == (("Ann", []) if sure == 1 else (None, ["win"]))


def test_a_doubt_about_any_card_of_a_turn_protects_its_accuser():
    first = laid(3, "Ann", "blue dog"), heard(3, {"cat": 0.8, "dog": 0.2})
    game = watched(*first, *play(5, "Ann", "green dog"), Ordered(12, Accuse("Ben", "Ann")))
    assert (game.fines, game.doubts[-1]) == ([], "accusation")


def test_without_a_microphone_the_tables_fine_is_followed_and_nothing_is_asked():
    moves = laid(3, "Ann", "blue dog"), laid(5, "Ben", "blue cat"), laid(7, "Cy", "blue cow")
    game = watched(NO_MICROPHONE, *moves, drew(13, "Cy"))
    assert (given_by(game), game.doubts, game.standing.hands["Cy"]) == ([("Cy", "table")], [], 11)


def test_a_draw_that_turns_out_to_be_the_start_of_a_fine_is_told_again():
    moves = laid(3, "Ann", "blue frog"), *(drew(at, "Ann") for at in (7, 8.2, 9.4, 10.6))
    game = Watched(NO_MICROPHONE, *moves, players=("Ann", "Ben"))
    assert (given_by(game), game.rulings(Drawn), game.standing.hands["Ann"]) == ([("Ann", "table")], [], 11)


@pytest.mark.parametrize("microphone", [True, False])
def test_a_win_is_withdrawn_when_play_goes_on(microphone):
    game = watched(*([] if microphone else [NO_MICROPHONE]), *play(3, "Ann", "blue dog")[: 1 + microphone], hand=1)
    assert game.give(*(Ordered(game.now, SetHand(name, 5)) for name in THREE[1:]), wait=1).standing.winner == "Ann"
    turns = (15, "Ben", "blue cat"), (17.5, "Cy", "green cat"), (20, "Ann", "green cow"), (22.5, "Ben", "green dog")
    game.give(*(seen for turn in turns for seen in play(*turn)[: 1 + microphone]), wait=3)
    assert (game.standing.winner, game.rulings(Win), game.fines) == (None, [], [])
    assert (game.standing.hands["Ben"], game.standing.unsure_hands) == (3, ("Ann",))
    assert any(isinstance(record, Withdrawn) for record in game.records)


def test_a_win_comes_back_with_no_fine_when_the_others_play_on_without_the_winner():
    others, winners = ("Ben", "Cy", "Dee"), []
    game = Watched(*(Ordered(1, SetHand(name, 5)) for name in others), *play(3, "Ann", "blue dog"), hand=1)
    for name in others * 3:
        game.give(*play(game.now + 0.5, name, "blue cat" if name == "Cy" else "blue cow"), wait=2.5)
        winners.append(game.standing.winner)
    assert (winners[2], winners[6:], game.fines) == (None, ["Ann"] * 3, [])


def test_a_false_win_at_a_big_table_is_withdrawn_before_the_winners_turn_although_play_is_faulty():
    others = tuple(f"Child {number}" for number in range(8))
    counts = (Ordered(1, SetHand(name, 5)) for name in others)
    game = Watched(*counts, *play(3, "Ann", "blue dog"), players=("Ann", *others), hand=1)
    assert game.standing.winner == "Ann"
    for name in (*others[:2], *others[3:7]):  # the fourth child does not wait for the third
        game.give(*play(game.now + 0.5, name, "blue cat" if name in others[::2] else "blue cow"), wait=2.5)
    assert game.standing.winner is None
    game.give(laid(game.now + 0.5, others[7], "blue dog"), wait=5)
    assert game.fines == ["Child 3 out-of-turn", "Child 7 no-sound"]


@pytest.mark.parametrize(("mover", "ben_holds"), [("Ben", 7), ("Cy", 9)])
def test_a_reach_in_a_pause_may_have_been_the_draw_of_the_player_due(mover, ben_holds):
    pause = Paused(6, True), drew(8, "Ben"), Paused(10, False)
    game = watched(*play(3, "Ann", "blue dog"), *pause, *play(12, mover, "blue cat"))
    assert (game.fines, game.standing.hands["Ben"]) == ([], ben_holds)


@pytest.mark.parametrize("wait", [3, 7, 10])
def test_a_fine_that_is_picked_up_slowly_does_not_cost_the_turn(wait):
    others = *play(11, "Ben", "blue cat"), *play(13.5, "Cy", "green cat")
    reaches = (drew(10 + wait * index, "Ann") for index in range(3))
    game = watched(laid(3, "Ann", "blue dog"), *others, *reaches, *play(13 + 2 * wait, "Ann", "yellow cat"))
    assert (game.fines, game.standing.hands["Ann"]) == (["Ann no-sound"], 10)


def test_a_fine_by_hand_for_an_earlier_card_does_not_send_the_turn_back():
    moves = *play(3, "Ann", "blue dog"), *play(6, "Ben", "blue cat")
    game = watched(*moves, Ordered(9, Penalise("Ann", Mistake.WRONG_SOUND)), drew(15, "Ann"), wait=1)
    assert game.standing.next == "Cy"
    assert game.give(*play(18, "Cy", "green cat")).fines == ["Ann wrong-sound"]


def test_a_card_that_went_back_for_its_fine_stays_off_the_pile_when_the_fine_is_overruled():
    game = watched(*play(3, "Ann", "green donkey"), taken_back(9, "Ann"), wait=6)
    assert game.fines == ["Ann no-match"]
    game.give(Amended(game.now, 3, no_fine=True), wait=1)
    assert (game.fines, game.standing.top, game.standing.parade, game.standing.hands["Ann"]) == ([], "blue cow", 0, 8)


def test_a_count_of_one_that_people_confirm_rules_out_an_unseen_last_card_before_it():
    game = watched(*play(3, "Ann", "blue dog"), heard(4, "dog"), Ordered(10, SetHand("Ann", 1)), hand=2, wait=40)
    assert (game.standing.winner, game.doubts) == (None, ["hand"])


def test_tidying_up_does_not_withdraw_a_win():
    thrown_in = laid(8, "Cy", "green frog", several=True), laid(9, "Ben", "blue cat"), laid(12, "Ben", {})
    gathered = taken_back(14, "Cy"), drew(15, "Ben"), drew(16, "Ann"), Blind(17, 22), Opened(22, {"red cat": 1})
    game = watched(*play(3, "Ann", "blue dog"), *thrown_in, *gathered, heard(10, "talk"), hand=1)
    assert (game.standing.winner, game.fines, len(game.referee.outcome.as_json()["plays"])) == ("Ann", [], 1)


def test_after_a_gap_counts_and_the_turn_are_unsure_until_play_shows_the_turn():
    game = watched(*play(3, "Ann", "blue dog"), Blind(5, 25), Opened(25, {"green cat": 1}), wait=1)
    assert (game.standing.unsure_hands, game.standing.unsure_turn) == (THREE, True)
    game.give(*play(28, "Ann", "green dog"), Ordered(29, SetHand("Ben", 4)))
    assert (game.standing.unsure_hands, game.standing.unsure_turn) == (("Ann", "Cy"), False)


def test_a_fine_that_was_taken_back_leaves_no_doubt_about_the_count():
    game = watched(laid(3, "Ann", "blue dog"), wait=3)
    game.give(game.referee.undo(game.now), *play(10, "Ben", "blue cat"), *play(12, "Cy", "blue cow"), wait=1)
    game.give(*play(14, "Ann", "blue dog"))
    assert (game.fines, game.standing.hands["Ann"], game.standing.unsure_hands) == ([], 6, ())


def test_the_last_known_counts_are_shown_after_any_number_of_breaks():
    game = watched(*(Blind(at, at + 20) for at in range(2, 100, 21)), wait=21)
    assert (game.standing.hands, game.standing.unsure_hands) == (dict.fromkeys(THREE, 8), THREE)


def test_a_card_that_only_seemed_to_leave_may_be_played_on():
    game = watched(laid(3, "Ann", "red cow"), taken_back(5, "Cy"), laid(5.3, "Ben", "red dog"))
    assert (game.fines, game.standing.hands["Ann"]) == ([], 7)


def test_a_winner_who_deals_again_is_not_fined():
    game = watched(NO_MICROPHONE, laid(3, "Ann", "blue dog"), drew(26, "Ann"), drew(27, "Ann"), hand=1)
    assert (game.fines, game.standing.winner) == ([], "Ann")


def test_a_newcomer_in_the_seat_of_the_player_due_is_due():
    game = watched(Ordered(1, Leave("Ann")), Ordered(2, Join("Dee", "Cy", 8)), wait=1)
    assert game.standing.next == "Dee"
    assert game.give(*play(5, "Dee", "blue dog")).fines == []


def test_a_game_that_was_ruled_otherwise_goes_on_from_its_standing(tmp_path):
    game = watched(*play(3, "Ann", "blue dog"))
    stored = Standing({"Ann": 7, "Ben": 9, "Cy": 8}, "blue dog", "Cy")
    writer = SessionWriter(tmp_path, "game", game.header)
    writer.append([*game.records, stored])
    writer.close()
    referee = recover(writer.path).referee
    assert referee.outcome == replace(game.referee.outcome, standing=stored)
    for item in (*play(20, "Cy", "blue cat"), Clock(30, 30, 30)):
        referee.take(item)
    assert (referee.standing.hands, referee.verdicts[-1].event) == ({"Ann": 7, "Ben": 9, "Cy": 7}, 4)


def test_last_card_said_on_the_way_to_a_win_is_not_taken_for_an_early_call_after_it():
    run = *play(12, "Ann", "blue dog"), heard(13.7, "last card"), *play(15.2, "Ann", "green dog")
    assert watched(Blind(2, 8), *run, hand=2, wait=25).standing.winner == "Ann"


@pytest.mark.parametrize(("call", "winner"), [([heard(6, "cat")], "Ben"), ([], None)])
def test_a_winning_card_that_was_only_heard_is_asked_about_when_play_has_ended(call, winner):
    game = watched(Ordered(1, SetHand("Ben", 1)), *play(3, "Ann", "blue dog"), Clear(3.6, 5), *call, wait=30)
    assert ([doubt.player for doubt in game.rulings(Doubt)], game.standing.winner) == ([winner] * bool(winner), None)


@pytest.mark.parametrize(("gap", "holds"), [(0.3, 7), (0.9, 6)])
def test_a_card_that_is_seen_again_while_it_lands_is_one_card(gap, holds):
    game = watched(laid(3, "Ann", "red cow"), laid(3 + gap, "Ann", "red cow", sure=0.7), laid(6, "Ben", "red dog"))
    assert (game.fines, game.standing.hands["Ann"]) == ([], holds)


def test_a_seeming_winner_who_takes_his_card_back_and_draws_has_not_won():
    seeming_stack = laid(3, "Ann", "green dog", beneath=0.03), heard(3, "dog"), heard(4.3, "dog", 0.2)
    game = Watched(*seeming_stack, taken_back(8.5, "Ann"), drew(11, "Ann"), hand=2, wait=25)
    assert game.standing.winner is None


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_around_a_win_no_account_plays_on_with_an_empty_hand(seed):
    rng, turn = Random(seed), 0
    game = watched(hand=rng.randint(1, 2), wait=1)
    for _ in range(20):
        turn += rng.choice([0, 1, 1, 1, 2])
        at, player, card = game.now + 0.05, THREE[turn % 3], rng.choice(["blue cow", "blue frog", "red dog"])
        others = drew(at, player), taken_back(at, player), heard(at, "cow"), Ordered(at, SetHand(player, 0))
        game.give(*rng.choice([play(at, player, card), [rng.choice(others)]]), wait=rng.choice([0.6, 2, 2, 6]))
        assert all(
            each.state.winner or all(each.state.hands) for each in game.referee._timeline.fusion._belief.hypotheses
        )
