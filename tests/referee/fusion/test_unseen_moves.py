"""One missed observation must not start a chain of unjust fines."""

from collections import Counter
from dataclasses import replace

import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.app.bench.fairness import tally
from cocotaki.app.bench.observed import observed_game
from cocotaki.datasets.games.reports import Faults
from cocotaki.referee.acts import Accuse
from cocotaki.referee.observations import Clear, Heard, Opened
from cocotaki.referee.records import Amended, Clock, Ordered
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt

A_HAND_CAME = Clear(2.6, 3.5)  # and was near the piles from then on


def play(at, player, card):
    return laid(at, player, card), heard(at, card.split()[1])


def test_a_player_skipped_at_the_usual_pace_is_out_of_turn():
    assert Watched(*play(2, "Ann", "blue dog"), *play(4, "Cy", "blue cat")).fines == ["Cy out-of-turn"]


def test_a_pause_with_room_for_a_draw_is_a_doubt_and_play_goes_on_from_there():
    table = Watched(*play(2, "Ann", "blue dog"), A_HAND_CAME, *play(7, "Cy", "blue cat"), *play(9, "Dee", "green cat"))
    assert (table.fines, table.doubts, table.standing.next) == ([], ["turn"], "Ann")
    assert table.standing.unsure_hands == ("Ben",)


@pytest.mark.parametrize(("stray", "lands"), [(heard(3.3, "cat"), 4.8), (heard(3.7, "dog"), 6)])
def test_a_call_without_a_card_excuses_the_card_that_follows(stray, lands):
    table = Watched(*play(2, "Ann", "blue dog"), Clear(0, 1.4), stray, *play(lands, "Ben", "green pig"))
    assert table.fines == []
    assert sum(table.standing.hands.values()) == 4 * 8 - 3


@pytest.mark.parametrize(("beneath", "fines"), [(0, ["Ann no-match"]), (0.3, [])])
def test_a_card_that_may_hide_another_is_not_fined_for_its_colour(beneath, fines):
    assert Watched(laid(2, "Ann", "green dog", beneath=beneath), heard(2, "dog"), taken_back(7, "Ann")).fines == fines


def test_a_call_with_a_silent_card_may_be_that_of_a_card_beneath():
    assert Watched(laid(2, "Ann", "red dog", beneath=0.1), heard(2, "dog")).fines == []


@pytest.mark.parametrize("talk_at", [0.7, 1.6])
def test_talk_that_could_drown_a_call_fines_nobody(talk_at):
    assert Watched(laid(2, "Ann", "blue dog"), heard(talk_at, "talk", 1.5)).fines == []


def test_accusing_a_card_whose_call_was_drowned_fines_nobody():
    table = Watched(laid(2, "Ann", "blue dog"), heard(1.6, "talk", 1.5), Ordered(6, Accuse("Ben", "Ann")))
    assert (table.fines, table.doubts) == ([], ["sound", "accusation"])
    assert not table.rulings(Doubt)[0].asked


def test_a_stack_is_never_fined_for_its_last_card():
    table = Watched(laid(2, "Ann", "blue dog", several=True), heard(2, "dog"), hand=2)
    assert table.fines == []


@pytest.mark.parametrize(
    ("card", "calls_at", "fines"),
    [("green dog", [1.2, 2.1], []), ("red dog", [1.2], []), ("green dog", [1.2], ["Ann no-match"])],
)
def test_a_spare_call_ahead_of_a_card_may_be_that_of_one_that_matched(card, calls_at, fines):
    assert Watched(laid(2, "Ann", card), *(heard(at, "dog") for at in calls_at), taken_back(7, "Ann")).fines == fines


def test_a_stray_call_before_a_draw_leaves_the_top_card_open():
    moves = *play(2, "Ann", "blue dog"), heard(3.3, "dog"), drew(5, "Ben"), *play(7, "Cy", "green cat")
    assert Watched(*moves).fines == []


def test_an_early_call_may_have_run_together_with_the_one_before():
    table = Watched(laid(2, "Ann", "blue dog"), heard(2, "dog", 2), laid(4.3, "Ben", "blue cat"))
    assert (table.fines, table.doubts) == ([], ["sound"])


def test_a_right_call_that_is_still_conceivable_is_not_a_wrong_sound():
    table = Watched(
        laid(2, "Ann", "blue cat"), Heard(2, 2.6, {"cow": 0.93, "cat": 0.07}), Ordered(6, Accuse("Ben", "Ann"))
    )
    assert (table.fines, table.doubts) == ([], ["sound", "accusation"])


@pytest.mark.parametrize(("odds", "fined"), [(0.98, False), (0.995, True)])
def test_without_taught_voices_a_wrong_sound_must_be_beyond_doubt(odds, fined):
    header = replace(Watched().header, taught=False)
    inputs = Opened(0, {"blue cow": 1}), laid(2, "Ann", "blue cat"), Heard(2, 2.6, {"cow": odds}), Clock(9, 9, 9)
    assert bool(Referee.replay(header, inputs).outcome.as_json()["fines"]) == fined


@pytest.mark.parametrize(
    ("second", "fines"),
    [
        (heard(3.3, "dog", 0.2), []),
        (heard(2.6, "cat"), []),
        (heard(3.3, "dog", 0.7), []),
        (heard(3.4, "cat", 0.7), ["Ben sound-on-silent"]),
    ],
    ids=["a last syllable", "well ahead of the card", "said twice", "a call of its own"],
)
def test_what_is_left_of_the_call_before_is_not_pinned_on_a_silent_card(second, fines):
    assert (
        Watched(laid(1.8, "Ann", "blue dog"), heard(1.8, "dog", 0.7), laid(3.25, "Ben", "red dog"), second).fines
        == fines
    )


def test_a_win_that_was_asked_about_waits_for_play_to_go_on():
    table = Watched(laid(2, "Ann", "blue dog", several=True), heard(2, "dog"), hand=2, wait=8)
    assert table.standing.winner is None and "win" in table.doubts
    table.give(*play(11, "Ben", "blue cat"), wait=20)
    assert (table.standing.winner, table.standing.hands["Ann"]) == (None, 1)


def test_mooing_along_excuses_nothing():
    table = Watched(
        *play(2, "Ann", "blue dog"), heard(2.3, "dog"), *play(4.5, "Ben", "green cat"), taken_back(9, "Ben")
    )
    assert table.fines == ["Ben no-match"]


def test_a_doubtful_card_that_is_sent_back_and_paid_for_is_the_tables_fine():
    moves = *play(2, "Ann", "blue dog"), A_HAND_CAME, *play(7, "Cy", "blue cat")
    table = Watched(*moves, taken_back(10, "Cy"), drew(12, "Cy"))
    assert (table.fines, table.standing.hands["Cy"]) == (["Cy out-of-turn"], 12)


def test_after_a_reach_out_of_turn_his_count_is_asked_about_and_not_fined():
    moves = [drew(1, "Ben"), *play(3, "Ann", "blue dog"), heard(3.6, "last card")]
    moves += [*play(5, "Ben", "blue cat"), *play(6.5, "Ben", "green cat")]
    table = Watched(*moves, hand=2, players=("Ann", "Ben", "Cy"))
    assert (table.fines, table.standing.unsure_hands) == ([], ("Ben",))
    assert "hand" in table.doubts


def test_last_card_from_a_player_thought_to_hold_two_saves_his_win():
    moves = [*play(2, "Ann", "blue dog"), heard(2.7, "last card"), drew(4.5, "Ben"), *play(7, "Ann", "blue cat")]
    table = Watched(*moves, hand=3, players=("Ann", "Ben"), wait=20)
    assert (table.fines, table.standing.winner) == ([], "Ann")


def test_the_tail_of_one_call_does_not_serve_the_next_card():
    moves = [*play(2, "Ann", "blue dog"), heard(2.8, "dog", 0.2), laid(4.2, "Ann", "green dog"), heard(4.4, "frog")]
    assert Watched(*moves).fines == ["Ann wrong-sound"]


@pytest.mark.parametrize(
    ("moves", "fines"),
    [
        ([laid(2, "Ann", "blue dog")], []),
        ([*play(2, "Ann", "blue dog"), *play(4, "Cy", "blue cat")], []),
        ([laid(2, "Ann", "blue dog"), heard(2, "cat")], ["Ann wrong-sound"]),
        ([laid(2, "Ann", "red cow", counted=True), heard(2, "cow")], ["Ann sound-on-silent"]),
        ([*play(2, "Ann", "blue dog"), *play(4.5, "Ben", "green cat"), taken_back(9, "Ben")], ["Ben no-match"]),
    ],
)
def test_a_careful_referee_fines_only_what_it_saw_or_heard(moves, fines):
    table = Watched(*moves)
    assert len(table.fines) == 1
    table.referee = Referee.replay(replace(table.header, careful=True), table.records)
    assert table.give().fines == fines


def test_simulated_children_are_refereed_fairly_and_the_tally_shows_faults():
    def total(faults):
        games = [tally(*observed_game(seed, faults)) for seed in range(2000, 2009)]
        return sum(games, Counter())

    clean, deaf = total(Faults()), total(Faults(unheard=0.3, unseen=0.2))
    assert clean["plays"] > 200
    assert clean["unjust"] <= 1
    # A child's first silences may not be fined, so they are counted apart.
    kinds = ("no-sound", "no-greeting", "no-last-card")
    silences, caught = (sum(clean[kind + fate] for kind in kinds) for fate in ("", " caught"))
    assert clean["caught"] - caught >= 0.8 * (clean["fines"] - silences)
    assert caught > 0
    assert deaf["unjust"] >= clean["unjust"] + 4


def test_a_forbidden_card_that_leaves_is_not_fined_again_as_the_card_it_uncovers():
    table = Watched(laid(2, "Ann", "green dog"), heard(2, "dog"), laid(8, "Ann", "blue cow"))
    assert (table.fines, table.doubts, table.standing.hands["Ann"]) == (["Ann no-match"], [], 12)


def test_a_cup_that_is_lifted_off_the_pile_is_no_card():
    table = Watched(*play(2, "Ann", "blue dog"), laid(5, "Cy", {}), laid(8, "Cy", "blue dog"))
    assert (table.fines, table.standing.next, table.standing.hands["Cy"]) == ([], "Ben", 8)


def test_a_card_that_becomes_readable_as_it_lands_is_one_card():
    table = Watched(laid(2, "Ann", {}), *play(2.1, "Ann", "blue frog"), *play(4, "Cy", "blue cat"))
    assert (table.fines, table.standing.hands["Ann"]) == ([], 7)


@pytest.mark.parametrize(("reach", "fines"), [(2.3, []), (6, ["Ann sound-on-silent"])])
def test_an_arm_that_passes_the_draw_pile_on_its_way_back_pays_no_fine(reach, fines):
    table = Watched(laid(2, "Ann", "red cow"), heard(2, {"cow": 0.7, "talk": 0.3}), drew(reach, "Ann"))
    assert table.fines == fines


def test_when_two_players_draw_after_unknown_speech_neither_is_named():
    table = Watched(laid(2, "Ann", "red cow"), heard(7, "talk"), drew(12, "Dee"), drew(13, "Cy"), rules="red-alert")
    assert (table.fines, table.doubts) == ([], ["speaker"])


def test_whoever_picks_up_an_unnoticed_fine_on_his_turn_may_still_play():
    reaches = [drew(at, "Ben") for at in (4, 5, 6, 7)]
    assert Watched(*play(2, "Ann", "blue dog"), *reaches, *play(9, "Ben", "blue cat")).fines == []


@pytest.mark.parametrize(("again", "fines"), [([], ["Ann no-last-card"]), ([heard(3, "dog")], [])])
def test_a_second_call_may_be_for_a_hidden_card_that_emptied_the_hand(again, fines):
    assert Watched(*play(2, "Ann", "blue dog"), *again, hand=2).fines == fines


def test_a_short_unclear_rendering_of_the_cards_sound_is_not_last_card():
    assert Watched(laid(2, "Ann", "blue dog"), heard(2, {"dog": 0.7}), hand=2).fines == ["Ann no-last-card"]


def test_a_mumble_on_the_beat_passes_for_the_call():
    table = Watched(laid(2, "Ann", "blue dog"), heard(2, {"noise": 0.4}))
    assert (table.fines, table.doubts) == ([], [])


@pytest.mark.parametrize(("before", "fined"), [({}, True), ({"cat": 0.1}, False), ("cow", False), ("cat", True)])
def test_an_early_call_that_may_be_the_rest_of_another_is_not_pinned_on_a_silent_card(before, fined):
    table = Watched(*[heard(3, before)] * bool(before), heard(4, "cow"), laid(5, "Ann", "red cow"), start="red dog")
    assert table.fines == ["Ann sound-on-silent"] * fined


@pytest.mark.parametrize(("then", "doubts"), [([], ["stack", "win"]), (play(5, "Ben", "blue cat"), ["stack"])])
def test_a_possible_win_is_asked_about_only_if_play_stops(then, doubts):
    table = Watched(laid(2, "Ann", "blue dog", several=True), heard(2, "dog"), heard(3, "dog"), *then, hand=3)
    assert table.doubts == doubts


def test_a_missed_reversal_does_not_fine_the_whole_table():
    turns = [("Ann", "blue cat"), ("Dee", "blue dog"), ("Cy", "blue cat"), ("Ben", "blue dog"), ("Ann", "blue cat")]
    backwards = [play(2 + 2 * index, *turn) for index, turn in enumerate(turns)]
    table = Watched(*(seen for move in backwards for seen in move), rules="third-sheep")
    assert (table.fines, table.standing.next) == (["Dee out-of-turn"], "Dee")


def test_a_cup_from_a_player_on_his_last_card_leaves_the_turn_where_it_was():
    table = Watched(laid(2, "Cy", {}), taken_back(5, "Cy"), *play(7, "Ann", "blue dog"), hand=1)
    assert (table.fines, table.standing.winner) == ([], "Ann")


def test_the_top_cards_twin_from_a_player_who_is_not_due_may_be_a_nudge():
    assert Watched(*play(2, "Ann", "blue dog"), laid(4, "Dee", "blue dog")).fines == []


def test_the_second_half_of_a_misheard_call_is_not_pinned_on_a_silent_card():
    first = laid(2, "Ann", "blue cat"), heard(2.6, {"cow": 0.6, "cat": 0.2}, 0.8)
    assert Watched(*first, heard(4.3, "cat"), laid(4.4, "Ann", "red cat")).fines == []


@pytest.mark.parametrize(("count", "fines", "held"), [(1, ["Ann no-match"], 12), (2, [], 6)])
def test_a_stack_that_people_have_counted_may_have_matched_by_its_bottom_card(count, fines, held):
    table = Watched(laid(2, "Ann", "green dog", several=True), heard(2, "dog"), wait=4)
    table.give(Amended(table.now, 2, count=count, event=2))
    assert (table.fines, table.standing.hands["Ann"]) == (fines, held)


def test_a_card_beneath_excuses_no_call_if_it_must_have_been_silent_too():
    barks = heard(2.3, "dog", 0.2), heard(3.2, "dog", 0.2)
    assert Watched(laid(2, "Ann", "red dog", beneath=0.04), *barks, start="red cow").fines == ["Ann sound-on-silent"]


def test_neither_voice_of_a_call_that_was_joined_in_is_pinned_on_the_silent_card_that_follows():
    calls = heard(2.1, "dog", 0.9), heard(2.4, "dog")
    assert Watched(laid(2, "Ann", "blue dog"), *calls, laid(2.85, "Ann", "red dog")).fines == []
