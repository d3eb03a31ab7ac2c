"""The cue, and the evidence that the referee asks for instead of guessing."""

from dataclasses import replace
from itertools import cycle

import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.acts import Accuse, Penalise
from cocotaki.referee.edition import Mistake
from cocotaki.referee.observations import Blind, Deaf, DrawPile
from cocotaki.referee.records import Amended, Announced, Clock, Ordered, Paused, Signal
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Reminder

DOG, RED = laid(3, "Ann", "blue dog"), laid(3, "Ann", "red cow")
MISFIT = laid(3, "Ann", "green dog"), heard(3, "dog")


def play(at, player, card, **more):
    return laid(at, player, card), heard(at, card.split()[1], **more)


def told_at(game):
    return [fine["told_at"] for fine in game.referee.outcome.as_json()["fines"]]


def wanted(game):
    return [what for _, what in game.signals]


@pytest.mark.parametrize(
    ("mistake", "by"),
    [
        pytest.param([laid(3, "Cy", "blue dog")], 3.1, id="out of turn"),
        pytest.param([*MISFIT, taken_back(8, "Ann")], 3.1, id="no match"),
        pytest.param([RED, heard(3.1, "cow")], 3.6 + 0.7, id="call on red"),
        pytest.param([DOG], 5, id="no call"),
        pytest.param([DOG, heard(3, "cat")], 5, id="wrong call"),
    ],
)
def test_the_cue_comes_first_and_is_when_the_table_heard_of_the_fine(mistake, by):
    game = Watched(*mistake)
    (at, what), *_ = game.signals
    assert (what, told_at(game), wanted(game).count("stop")) == ("stop", [at], 1)
    assert at <= by


def test_lawful_play_brings_no_cue():
    turns = *play(3, "Ann", "blue dog"), laid(5, "Ben", "red dog"), drew(7, "Cy"), laid(9, "Dee", "red cat")
    assert Watched(*turns, laid(11, "Ann", "blue cat"), heard(12, "cat")).signals == []


def test_a_call_that_comes_after_the_cue_but_in_time_saves_the_child_and_play_goes_on():
    punctual = [
        seen for n in range(16) for seen in play(3 + 2.5 * n, ("Ann", "Ben")[n % 2], ("blue dog", "blue cat")[n % 2])
    ]
    game = Watched(*punctual, laid(43, "Ann", "blue dog"), heard(44.9, "dog"), players=("Ann", "Ben"), hand=20)
    assert (game.fines, wanted(game)) == ([], ["stop", "play-on"])


@pytest.mark.parametrize(("usually", "fines"), [(0.1, ["Ann no-sound"]), (1.5, [])])
def test_the_window_for_a_call_follows_the_childs_own_timing(usually, fines):
    rounds = [(laid(at, "Ann", "blue dog"), heard(at + usually, "dog"), drew(at + 4, "Ben")) for at in range(3, 50, 7)]
    late = laid(52, "Ann", "blue dog"), heard(54.3, "dog")
    assert Watched(*(seen for each in rounds for seen in each), *late, players=("Ann", "Ben"), hand=20).fines == fines


def test_a_wrong_call_that_is_put_right_in_time_is_neither_fined_nor_doubted():
    game = Watched(DOG, heard(2.9, "cat"), heard(3.8, "dog"))
    assert (game.fines, game.doubts, game.signals) == ([], [], [])


def test_a_card_with_its_call_is_told_before_its_window_ends_and_counted_anew_after_a_second_call():
    game = Watched(laid(3, "Ann", "green cow", beneath=0.3), heard(3, "cow"), wait=0.6)
    assert (game.rulings(Played), game.standing.hands["Ann"]) == ([Played("Ann", "green cow")], 7)
    assert game.give(heard(3.9, "cow")).standing.hands["Ann"] == 6


def test_a_call_is_not_fined_until_picture_and_sound_are_known_to_be_in_step():
    game = Watched(wait=1)
    for item in (DOG, Clock(9, 9, 9, in_step=2)):
        game.referee.take(item)
    assert game.fines == []
    game.referee.take(Clock(9.1, 9.1, 9.1, in_step=9))
    assert game.fines == ["Ann no-sound"]


def test_a_correction_sounds_no_cue_again_and_a_replay_gives_the_same_cues():
    game = Watched(DOG, laid(12, "Ben", "red dog"))
    replayed = Referee(game.header)
    inputs = (record for record in game.records if hasattr(record, "id") or isinstance(record, Clock))
    assert [record for item in inputs for record in replayed.take(item)][2:] == game.records[2:]
    assert not any(isinstance(record, Signal) for record in game.referee.take(Amended(30, 12, card="red cat")))


def test_a_quiet_referee_gives_no_signal():
    assert Watched(DOG, laid(9, "Ben", "green cat"), quiet=True, heard_well=()).signals == []


@pytest.mark.parametrize(
    ("then", "fines", "doubts", "held", "last"),
    [
        pytest.param([taken_back(8, "Ann")], ["Ann no-match"], [], 12, "top-card", id="the old top shows"),
        pytest.param([laid(8, "Ann", "blue cow")], ["Ann no-match"], [], 12, "top-card", id="and is taken for new"),
        pytest.param([laid(8, "Ann", "blue dog"), laid(12, "Ann", "green dog")], [], [], 6, "both-stand", id="fits"),
        pytest.param([taken_back(8, "Ann", "blue dog"), laid(12, "Ann", "green dog")], [], [], 6, "both-stand"),
        pytest.param([], [], ["stack"], 7, "play-on", id="left lying"),
        pytest.param(play(7, "Ben", "green cat"), [], ["stack"], 7, "play-on", id="played on"),
    ],
)
def test_a_card_that_does_not_fit_is_asked_off_the_pile(then, fines, doubts, held, last):
    game = Watched(*MISFIT, *then, wait=15)
    assert wanted(game)[:2] == ["stop", "top-card"]
    assert (game.fines, game.doubts, game.standing.hands["Ann"], wanted(game)[-1]) == (fines, doubts, held, last)
    assert not any(doubt.asked for doubt in game.rulings(Doubt))


def test_a_pair_that_is_lifted_together_and_laid_again_is_not_fined():
    again = laid(11, "Ann", "blue dog"), heard(11, "dog"), laid(12, "Ann", "green dog")
    pair = laid(3, "Ann", "green dog", beneath=0.1), heard(3, "dog"), taken_back(8, "Ann")
    game = Watched(*pair, *again, *play(16, "Ben", "green cat"), wait=15)
    assert "top-card" in wanted(game)
    assert (game.fines, game.standing.hands["Ann"], game.standing.top) == ([], 6, "green cat")


@pytest.mark.parametrize(("stacks", "cued_at_once"), [(False, True), (True, False)])
def test_a_table_that_has_shown_a_stack_is_not_stopped_before_a_second_call_could_come(stacks, cued_at_once):
    shown = [*MISFIT, laid(8, "Ann", "blue dog"), laid(11, "Ann", "green dog")]
    game = Watched(*(shown if stacks else play(3, "Ann", "blue dog")), *play(15, "Ben", "yellow cat"))
    assert ((15, "stop") in game.signals) == cued_at_once


@pytest.mark.parametrize(
    ("then", "fines", "last"),
    [
        pytest.param(
            [laid(8, "Ann", "green cow"), laid(11, "Ann", "red cow")], [], "both-stand", id="a cow lay beneath"
        ),
        pytest.param(
            [taken_back(8, "Ann"), laid(15, "Ann", "red cow")], ["Ann sound-on-silent"], "top-card", id="none"
        ),
    ],
)
def test_a_call_on_a_red_card_that_may_hide_another_is_looked_into_before_it_is_fined(then, fines, last):
    game = Watched(Announced(0.5, 1, "Let's play!"), RED, heard(3, "cow"), *then, wait=12)
    assert (game.fines, wanted(game)[-1], game.standing.top) == (fines, last, "red cow")
    assert (len(game.rulings(Played)), game.standing.hands["Ann"]) == (1, 11 if fines else 6)


@pytest.mark.parametrize(
    ("source", "fines", "doubts"), [("live", [], ["sound"]), ("a.mp4", ["Ann sound-on-silent"], [])]
)
def test_such_a_card_that_is_left_lying_is_a_doubt_unless_nobody_could_be_asked(source, fines, doubts):
    game = Watched(Announced(0.5, 1, "Let's play!"), RED, heard(3, "cow"), wait=15, source=source)
    assert (game.fines, game.doubts) == (fines, doubts)


def test_a_child_who_lays_a_like_card_after_lifting_his_may_be_showing_a_pair():
    again = laid(11.5, "Ann", "blue dog"), laid(12.8, "Ann", "green dog")
    stacked_late = Watched(*MISFIT, taken_back(8, "Ann"), *again, wait=15)
    assert stacked_late.fines == []


def test_a_wrong_call_with_a_whisperers_card_may_be_somebody_elses():
    game = shy_game(None, None)
    assert game.give(laid(game.now + 1, "Ann", "blue dog"), heard(game.now + 1.2, "cat")).fines == []


def test_a_red_card_on_a_red_one_can_hide_no_card_with_a_call():
    game = Watched(Announced(0.5, 1, "Let's play!"), RED, heard(3, "cow"), start="red dog", wait=3)
    assert (game.fines, wanted(game)) == (["Ann sound-on-silent"], ["stop"])


def test_a_child_who_reaches_for_his_fine_has_no_second_card_to_show():
    game = Watched(*MISFIT, taken_back(8, "Ann"), drew(9.5, "Ann"), wait=0.5)
    assert (game.fines, told_at(game), game.standing.hands["Ann"]) == (["Ann no-match"], [3], 12)


def test_another_childs_draw_does_not_end_the_wait_for_the_card():
    game = Watched(*MISFIT, drew(6, "Ben"), taken_back(8, "Ann"))
    assert (game.fines, "play-on" in wanted(game)) == (["Ann no-match"], False)


def test_the_time_to_lift_a_card_counts_from_the_end_of_the_request():
    game = Watched(*MISFIT, Announced(11, 13.5, "Ann, lift just the top card."), taken_back(16, "Ann"))
    assert (game.fines, "play-on" in wanted(game)) == (["Ann no-match"], False)


def test_a_child_who_lays_his_cards_again_after_the_referee_has_lost_track_owes_no_call():
    game = Watched(*MISFIT, laid(6, "Ben", "green cat"), heard(6, "cat"), laid(12, "Ann", "green dog"))
    assert game.fines == []


VOICED, MOO = Announced(0.5, 1, "Let's play!"), (RED, heard(3, "cow"))
PUT_BACK = laid(14, "Ann", "green dog")
ASKED = Announced(5.2, 7, "Ann, lift just the top card.", lifts="Ann")


@pytest.mark.parametrize(
    "obeying",
    [
        pytest.param([*MISFIT, laid(4.2, "Ann", "blue dog"), PUT_BACK], id="at the sound of the cue"),
        pytest.param([*MISFIT, laid(20, "Ann", "blue dog"), laid(23, "Ann", "green dog")], id="too late"),
        pytest.param([*MISFIT, laid(8, "Ann", "yellow dog"), PUT_BACK], id="a stack of three"),
        pytest.param([*MISFIT, drew(6, "Ben"), laid(10, "Ann", "blue dog"), PUT_BACK], id="after another has drawn"),
        pytest.param([*MISFIT, Amended(6, 3, no_fine=True), laid(10, "Ann", "blue dog"), PUT_BACK], id="after a tap"),
        pytest.param(
            [*MISFIT, ASKED, Amended(6, 3, void=True), taken_back(8, "Ann", "blue dog"), PUT_BACK], id="undone"
        ),
        pytest.param(
            [*MISFIT, ASKED, Amended(6, 3, card="blue dog"), laid(8, "Ann", "blue cow"), PUT_BACK], id="mended"
        ),
        pytest.param(
            [*MISFIT, taken_back(8, "Ann", "blue dog"), *play(10, "Ben", "blue cat"), PUT_BACK], id="overtaken"
        ),
        pytest.param([*MOO, taken_back(8, "Ann", "green cow"), replace(RED, at=12)], id="under a red card"),
        pytest.param([*MISFIT, taken_back(7, "Ann"), replace(PUT_BACK, at=9, several=True)], id="both go back as one"),
        pytest.param([*MOO, taken_back(7, "Ann"), *play(9, "Ann", "green cow"), replace(RED, at=10)], id="one by one"),
        pytest.param([*MOO, Paused(6, True), laid(9, "Ann", "green cow"), Paused(20, False)], id="in a pause"),
    ],
)
def test_a_child_who_shows_his_stack_is_never_fined_for_it(obeying):
    assert Watched(VOICED, *obeying, wait=20).fines == []


def test_a_card_that_nobody_saw_land_is_the_top_card_once_it_is_uncovered():
    game = Watched(laid(3, "Cy", "green dog"), taken_back(6, "Cy", "blue dog"), *play(12, "Dee", "yellow dog"))
    assert (game.fines, wanted(game)) == (["Cy out-of-turn"], ["stop"])


def test_a_card_that_was_put_back_before_its_fine_is_fined_all_the_same():
    assert Watched(*MISFIT, taken_back(7, "Ann"), laid(9, "Ann", "green dog")).fines == ["Ann no-match"]


def test_a_card_that_is_put_back_after_its_fine_was_lifted_is_no_new_card():
    game = Watched(*MISFIT, taken_back(7, "Ann"), wait=6)
    game.give(game.referee.undo(game.now), laid(16, "Ann", "green dog"))
    assert (game.fines, game.standing.hands["Ann"]) == ([], 7)


def test_a_last_card_can_hide_no_other_and_is_fined_at_once():
    assert Watched(*MISFIT, hand=1).fines == ["Ann no-match"]


def test_a_quiet_referee_asks_for_the_card_once_somebody_accuses():
    game = Watched(*MISFIT, Ordered(9, Accuse("Ben", "Ann")), taken_back(13, "Ann"), quiet=True)
    assert (game.signals, game.fines) == ([(9, "top-card")], ["Ann no-match"])


def shy_game(*margins):
    """Ann lays a dog in each round and calls so loudly, or is not heard at all."""
    game = Watched(players=("Ann", "Ben"), hand=30, heard_well=(), wait=1)
    for margin, colour in zip(margins, cycle(["blue", "green"]), strict=False):
        at = game.now + 1
        call = [] if margin is None else [heard(at, "dog", margin=margin)]
        game.give(laid(at, "Ann", f"{colour} dog"), *call, drew(at + 9, "Ben"), wait=1)
    return game


def test_a_child_who_whispers_is_asked_twice_to_speak_up_and_never_fined():
    game = shy_game(*[None] * 6)
    assert (game.fines, wanted(game)) == ([], ["louder", "louder"])
    assert len(game.doubts) <= 1


@pytest.mark.parametrize(
    ("margins", "fined"),
    [
        pytest.param([25, 25], True, id="heard well"),
        pytest.param([25], False, id="heard just once"),
        pytest.param([3, 4, 2], False, id="always faint"),
        pytest.param([None, None, 25], False, id="loud just once, or somebody joined in"),
        pytest.param([None, 25, 25, 25, 25, 25], True, id="has spoken up for good"),
    ],
)
def test_silence_is_fined_only_where_the_ears_would_have_heard_this_child(margins, fined):
    assert shy_game(*margins, None).fines == ["Ann no-sound"] * fined


@pytest.mark.parametrize(("margin", "delay", "fined"), [(27, -0.2, True), (17, -0.2, False), (27, 0.9, False)])
def test_one_call_vouches_for_a_child_only_if_it_is_too_loud_and_too_early_to_be_another_joining_in(
    margin, delay, fined
):
    game = Watched(players=("Ann", "Ben"), hand=30, heard_well=(), start="red dog", wait=1)
    for colour in ("blue", "green") * 5:
        at = game.now + 1
        game.give(drew(at, "Ann"), laid(at + 2, "Ben", f"{colour} dog"), heard(at + 2, "dog", margin=25), wait=2)
    at = game.now + 1
    game.give(laid(at, "Ann", "blue dog"), heard(at + delay, "dog", margin=margin), drew(at + 3, "Ben"), wait=2)
    assert game.give(laid(game.now + 1, "Ann", "green dog")).fines == ["Ann no-sound"] * fined


def test_two_silent_cards_in_a_row_do_not_add_up_to_one_sure_silence():
    game = shy_game(25, 15)
    assert game.give(laid(game.now + 1, "Ann", "blue dog"), laid(game.now + 2.2, "Ann", "green dog")).fines == []


def test_waiting_for_the_referee_is_no_sign_that_a_hidden_card_has_won_the_game():
    game = Watched(laid(3, "Ann", "green dog"), heard(3, "dog"), heard(3.7, "dog"), taken_back(9, "Ann"), hand=2)
    assert (wanted(game), game.standing.winner) == (["stop", "top-card", "play-on"], None)


@pytest.mark.parametrize(("first", "trusted"), [(25, ("Ann",)), (None, ())])
def test_a_child_who_spoke_up_only_when_asked_must_be_heard_again_in_the_next_game(first, trusted):
    assert shy_game(first, *[25] * 7).referee.heard_well == trusted


@pytest.mark.parametrize(
    "then",
    [
        [laid(5.8, "Ben", "green cat"), heard(5.8, "cat"), taken_back(8, "Ben"), laid(11, "Ben", "green cat")],
        [
            taken_back(8, "Cy", "blue dog"),
            laid(12, "Ben", "red dog"),
            laid(14, "Cy", "green dog"),
            taken_back(19, "Cy"),
        ],
    ],
    ids=["the next child lifts his own card", "a helper puts it back late"],
)
def test_nobody_is_fined_for_putting_a_card_back_after_a_look(then):
    assert Watched(*MISFIT, *then, wait=12).fines == []


@pytest.mark.parametrize(("at", "fines"), [(11, []), (25, ["Ben sound-on-silent"])])
def test_the_call_that_a_fine_has_just_taught_is_not_pinned_on_the_next_card(at, fines):
    game = Watched(DOG, laid(at, "Ben", "red dog", counted=True), heard(at + 0.2, "dog"))
    assert game.fines == ["Ann no-sound", *fines]


def test_draws_in_turn_are_not_taken_for_fines_that_were_ignored_long_ago():
    game = Watched(players=("Ann", "Ben", "Cy"), wait=1)
    for player in ("Ben", "Cy"):
        game.give(Ordered(game.now + 1, Penalise(player, Mistake.NO_SOUND)), wait=20)
    for player, card in zip(cycle(["Ann", "Ben", "Cy"]), ["red cow", "red dog"] * 3 + ["red cow"], strict=False):
        game.give(laid(game.now + 1, player, card), wait=1.5)
    game.give(*(drew(game.now + 1 + 2.5 * n, player) for n, player in enumerate(["Ben", "Cy", "Ann"])))
    assert [(each.player, each.in_turn) for each in game.rulings(Drawn)] == [("Ben", True), ("Cy", True), ("Ann", True)]


@pytest.mark.parametrize(("beneath", "fines"), [(0, ["Ann no-last-card"]), (0.03, [])])
def test_a_child_who_may_have_won_with_a_hidden_card_is_not_fined_for_saying_no_last_card(beneath, fines):
    assert Watched(laid(3, "Ann", "red cow", beneath=beneath), hand=2).fines == fines


def test_nobody_is_asked_to_speak_up_when_the_referee_could_not_listen():
    assert Watched(DOG, Deaf(0, 9, "no-signal"), heard_well=()).signals == []


def test_lifting_a_fine_for_silence_protects_that_child_from_the_next():
    game = shy_game(25, 25, None)
    game.give(Amended(game.now, game.referee.verdicts[-2].at, no_fine=True), wait=1)
    assert game.give(laid(game.now + 1, "Ann", "blue dog")).fines == []


@pytest.mark.parametrize("players", [2, 4, 9])
def test_while_the_draw_pile_cannot_be_seen_whoever_seems_skipped_may_have_drawn(players):
    names = ("Ann", *(f"Child {number}" for number in range(players - 1)))
    moves = *play(3, "Ann", "blue dog"), *play(3 + 2 * players, "Ann", "blue cat")
    assert Watched(*moves, players=names).fines == ["Ann out-of-turn"]
    assert Watched(DrawPile(0, False), *moves, players=names).fines == []
    assert Watched(DrawPile(0, False), DrawPile(1, True), *moves, players=names).fines == ["Ann out-of-turn"]


def test_an_unseen_draw_is_counted_and_nobody_is_reminded_of_a_fine_that_could_not_be_seen_picked_up():
    game = Watched(DrawPile(0, False), *play(3, "Ann", "blue dog"), laid(8, "Cy", "blue cat"), wait=40)
    assert (game.fines, game.standing.hands["Ben"], game.rulings(Reminder)) == (["Cy no-sound"], 9, [])


@pytest.mark.parametrize(("others", "fines"), [([], []), ([drew(12, "Ben"), drew(14, "Cy")], ["Cy out-of-turn"])])
def test_a_child_who_was_named_by_mistake_may_play_however_long_he_thinks(others, fines):
    named = Announced(5, 6, "Cy, your turn.", invites="Cy")
    assert Watched(RED, named, *others, laid(20, "Cy", "red dog")).fines == fines


def test_the_child_who_was_really_due_may_play_after_one_who_was_named_by_mistake():
    named = Announced(5, 6, "Cy, your turn.", invites="Cy")
    assert Watched(RED, named, laid(7, "Cy", "red dog"), laid(9, "Ben", "red cat")).fines == []


@pytest.mark.parametrize("reaches", [[9], [9, 10, 11, 12]])
def test_cards_that_are_picked_up_after_a_plainly_lawful_move_put_no_fine_on_record(reaches):
    game = Watched(*play(3, "Ann", "blue dog"), *(drew(at, "Ann") for at in reaches))
    assert (game.fines, game.standing.hands["Ann"] > 7) == ([], True)


def test_an_arm_that_may_be_the_neighbours_brings_no_fine():
    assert Watched(replace(RED, seats={"Ben": 0.99, "Ann": 0.01})).fines == []


def test_a_fine_that_a_correction_brings_is_told_when_it_is_made():
    game = Watched(*play(3, "Ann", "blue cow"))
    game.referee.take(Amended(20, 3, card="red cow"))
    assert told_at(game) == [20]


def test_a_silent_child_is_not_excused_by_the_next_childs_call_nor_is_that_child_suspected():
    game = Watched(DOG, laid(4.6, "Ben", "blue dog"), heard(4.9, "dog"), laid(20, "Cy", "red dog"))
    assert "Ben" not in [doubt.player for doubt in game.rulings(Doubt)] + [fine.split()[0] for fine in game.fines]
    assert len(game.fines) + len(game.doubts) == 1


def test_a_far_softer_sound_is_less_likely_to_have_hidden_a_call():
    games = (Watched(DOG, heard(2.5, "talk", 2, margin=margin, present={"dog": 1e-4})) for margin in (5, 30))
    assert [game.fines for game in games] == [["Ann no-sound"], []]


def test_without_a_microphone_the_old_top_card_still_proves_that_a_card_did_not_fit():
    lifted = laid(3, "Ann", "green dog", beneath=0.004), taken_back(8, "Ann")
    game = Watched(Deaf(0, 60, "no-signal"), *lifted)
    assert (game.fines, game.standing.top) == (["Ann no-match"], "blue cow")


def test_calls_that_were_made_while_the_table_could_not_be_seen_excuse_no_later_one():
    unseen = Blind(1, 12), *(heard(at, "cow") for at in range(2, 11, 2))
    moves = *play(14, "Ann", "blue dog"), *play(17, "Ben", "blue cat"), *play(20, "Cy", "green cat")
    probabilities = [
        next(v.why.probability for v in game.referee.verdicts if isinstance(v.ruling, Fine))
        for game in (Watched(*spell, *moves, *play(23, "Dee", "red cat")) for spell in (unseen, unseen[:1]))
    ]
    assert probabilities[0] == pytest.approx(probabilities[1], abs=0.005)


def test_an_invitation_holds_for_a_card_that_is_told_before_its_window_ends():
    named = Announced(5, 6, "Cy, your turn.", invites="Cy")
    game = Watched(RED, named, *play(7, "Cy", "green cow"))
    assert (game.fines, game.doubts) == ([], [])


def test_last_card_does_not_pass_for_the_animals_call():
    owed = {"dog": 5e-5, "last card": 0.9995}
    called = replace(heard(3.1, "last card", present=owed), calls={"last card": 0.9995})
    assert Watched(DOG, called, hand=2).fines == ["Ann no-sound"]


@pytest.mark.parametrize(("spoken", "fines"), [((0.2, 1.7), ["Ann no-last-card"]), ((3.6, 6), [])])
def test_the_referees_own_words_excuse_a_silence_only_where_they_could_have_hidden_the_call(spoken, fines):
    assert Watched(Deaf(*spoken, "own-voice"), *play(3, "Ann", "blue dog"), hand=2).fines == fines


def test_a_call_between_two_red_cards_is_fined_once_although_it_may_have_come_with_either():
    game = Watched(laid(3, "Ann", "red dog"), heard(3.45, "dog"), laid(3.9, "Ann", "red dog"), start="red cow")
    assert (game.fines, game.doubts) == (["Ann sound-on-silent"], [])


def test_an_unread_card_is_still_a_card_after_another_was_asked_for():
    game = Watched(*MISFIT, ASKED, replace(laid(20, "Ben", {"green cat": 0.1}), sure=0.99), Deaf(19, 30, "no-signal"))
    assert game.standing.hands["Ben"] == 7


def test_only_one_card_can_lie_beneath_a_lifted_one_even_if_nobody_saw_it_land():
    faces = "green cat", "yellow sheep", "blue frog", "green cow", "yellow dog"
    cards = [laid(9 + 1.5 * n, "Ann", face) for n, face in enumerate(faces)]
    game = Watched(Deaf(0, 60, "no-signal"), Blind(0.5, 2.5), MISFIT[0], ASKED, *cards)
    assert game.standing.top == "yellow dog"


def test_a_child_who_spoke_up_twice_when_asked_may_whisper_again():
    assert shy_game(None, None, 25, 25, None).fines == []


@pytest.mark.parametrize(("sound", "fines"), [("dog", []), ("cat", ["Ben sound-on-silent"])])
def test_only_the_call_that_was_too_soft_is_expected_again(sound, fines):
    game = Watched(DOG, laid(6, "Ben", "red dog"), laid(8, "Ben", "red dog"), heard(8.1, sound), heard_well=())
    assert (wanted(game)[0], game.fines) == ("louder", fines)


def test_words_that_ended_well_before_the_card_hide_no_call():
    game = Watched(Deaf(0, 1.75, "own-voice"), DOG)
    assert game.referee.verdicts[1].why.probability == Watched(DOG).referee.verdicts[1].why.probability


def test_a_fine_that_is_picked_up_after_its_reminder_is_no_second_fine():
    others = *play(9, "Ben", "blue cat"), *play(12, "Cy", "blue cow"), drew(34, "Ben")
    anns = Deaf(17, 22, "own-voice"), laid(18, "Ann", "blue sheep"), drew(26, "Ann")
    game = Watched(DOG, *others, *anns, players=("Ann", "Ben", "Cy"))
    assert (game.rulings(Reminder), game.fines) == ([Reminder("Ann", 4)], ["Ann no-sound"])
    assert (game.standing.hands["Ann"], game.standing.unsure_hands) == (10, ())


def test_a_child_who_holds_up_a_card_is_not_asked_meanwhile_whether_he_has_won():
    pair = laid(3, "Ann", "green dog", beneath=0.3), heard(3, "dog"), taken_back(7, "Ann")
    game = Watched(*pair, hand=2, wait=4.5)
    assert (wanted(game), game.doubts) == (["top-card"], [])


def test_a_card_may_be_uncovered_after_a_last_card_that_was_out_of_turn():
    out_of_turn = *play(3.5, "Ben", "blue donkey"), taken_back(6, "Cy", "red dog")
    later = laid(6.4, "Ann", "green frog"), taken_back(10.4, "Cy", "blue frog")
    assert Watched(*out_of_turn, *later, hand=1, quiet=True, players=("Ann", "Ben", "Cy")).fines == []
