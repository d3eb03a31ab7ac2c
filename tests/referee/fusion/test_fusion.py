import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.acts import Accuse, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.observations import Blind, Clear, Deaf, Opened
from cocotaki.referee.records import Amended, Announced, Clock, Ordered, Paused
from cocotaki.referee.rulings import Fine, Played, Reminder, Win

DOG = laid(3, "Ann", "blue dog")
WOOF = heard(3.1, "dog")
RED = laid(3, "Ann", "red cow")


@pytest.mark.parametrize(
    ("inputs", "fines"),
    [
        pytest.param([DOG, heard(1.7, "dog")], [], id="early call"),
        pytest.param([DOG, heard(4.9, "dog")], [], id="late call"),
        pytest.param([DOG, heard(5.4, "dog")], ["Ann no-sound"], id="too late"),
        pytest.param([DOG, heard(3, "talk")], ["Ann no-sound"], id="talk is no call"),
        pytest.param([DOG, heard(3, "cat")], ["Ann wrong-sound"], id="wrong call"),
        pytest.param([DOG, heard(3, "cat"), heard(4, "dog")], [], id="right call among others"),
        pytest.param([DOG, heard(3, "cat", speaker="ben")], ["Ann no-sound"], id="another's call does not fine"),
        pytest.param([DOG, heard(3, "dog", speaker="ben")], [], id="the voice may be mistaken"),
        pytest.param([RED, heard(3, "cow")], ["Ann sound-on-silent"], id="call on red"),
        pytest.param([RED, heard(3, "cow", speaker="cy"), heard(4, "talk")], [], id="others on red"),
        pytest.param([RED, heard(3.3, "cow"), laid(4.7, "Ben", "blue cow")], [], id="next card's early call"),
        pytest.param(
            [
                laid(3, "Ann", "red cow", counted=True),
                heard(3.1, "cow"),
                laid(4.4, "Ben", "blue cow"),
                heard(4.5, "cow"),
            ],
            ["Ann sound-on-silent"],
            id="both call",
        ),
        pytest.param([DOG, laid(4.2, "Ann", "red dog"), heard(4.3, "dog")], [], id="previous card's late call"),
        pytest.param([DOG, WOOF, heard(3.7, "dog"), laid(4, "Ann", "red dog")], [], id="woof woof"),
        pytest.param([DOG, WOOF, laid(3.7, "Ann", "green dog")], [], id="too fast to tell"),
        pytest.param([DOG, WOOF, laid(4.6, "Ann", "green dog")], ["Ann no-sound"], id="one call serves one card"),
        pytest.param([DOG, laid(4.8, "Ben", "green dog"), heard(4.8, "dog")], [], id="either may have forgotten"),
        pytest.param([laid(3, "Ann", "blue bee"), heard(3, "talk")], [], id="call never taught"),
        pytest.param([laid(3, "Ann", "blue bee")], ["Ann no-sound"], id="silence is no call at all"),
        pytest.param([laid(3, "Ben", "blue dog"), WOOF], ["Ben out-of-turn"], id="out of turn"),
        pytest.param([laid(3, {"Ann": 0.1, "Ben": 0.9}, "blue dog"), WOOF], [], id="legal seat is taken"),
        pytest.param([laid(3, "Ann", {"green dog": 0.8, "blue dog": 0.2}), WOOF], [], id="legal card is taken"),
        pytest.param([laid(3, {"Ben": 0.5, "Cy": 0.5}, "blue dog"), WOOF], [], id="culprit unknown"),
        pytest.param([drew(2, {"Ann": 0.6}), DOG, WOOF], [], id="he only touched the draw pile"),
        pytest.param([drew(2, {"Ann": 0.6}), laid(3, "Ben", "blue dog"), WOOF], [], id="or he drew"),
        pytest.param([drew(2, "Ann"), DOG, WOOF], ["Ann out-of-turn"], id="drawn card must wait"),
        pytest.param([laid(3, "Ann", {}), laid(6, "Cy", "red frog")], [], id="unread card may be a frog"),
        pytest.param([laid(3, "Ann", "green dog", several=True)], [], id="stack"),
        pytest.param(
            [RED, laid(4, "Ben", "red dog"), laid(5, "Ann", "red cow"), laid(8, "Cy", "red cat")], [], id="late card"
        ),
        pytest.param(
            [RED, laid(4, "Ben", "red dog"), laid(7, "Ann", "red cow")], ["Ann out-of-turn"], id="too late a card"
        ),
    ],
)
def test_fines(inputs, fines):
    assert Watched(*inputs).fines == fines


@pytest.mark.parametrize(
    "unclear",
    [
        [DOG, heard(3, {"cat": 0.95, "dog": 0.05})],
        [DOG, Deaf(2, 4, "own-voice")],
        [DOG, heard(3, "cat"), heard(3.2, "cow")],
        [RED, heard(3, {"cow": 0.7, "talk": 0.3})],
    ],
)
def test_an_unclear_call_is_a_doubt_and_accusing_it_fines_nobody(unclear):
    game = Watched(*unclear, Ordered(6, Accuse("Cy", "Ann")))
    assert (game.fines, game.doubts, game.standing.next) == ([], ["sound", "accusation"], "Ben")


def test_a_clear_play_makes_the_accusation_false():
    assert Watched(DOG, WOOF, Ordered(6, Accuse("Cy", "Ann"))).fines == ["Cy false-accusation"]


def test_the_table_fines_a_doubtful_play():
    game = Watched(DOG, heard(3, {"cat": 0.8, "dog": 0.2}), drew(9, "Ann"), drew(10, "Ann"))
    assert (game.fines, game.standing.hands["Ann"]) == (["Ann wrong-sound"], 11)


def test_a_forbidden_card_is_ruled_on_at_once_and_a_missing_call_when_its_window_closes():
    for player, decided in (("Ben", 3), ("Ann", 5)):
        game = Watched(laid(3, player, "blue dog"))
        assert [at for verdict, at in game.decided_at.items() if isinstance(verdict.ruling, Fine)] == [decided]


def test_a_card_played_before_the_fine_is_announced_is_not_out_of_turn():
    frog = laid(3, "Ann", "blue frog")
    assert Watched(frog, laid(4.5, "Cy", "red frog")).fines == ["Ann no-sound"]
    assert Watched(frog, drew(10, "Ann"), laid(13, "Cy", "red frog")).fines == ["Ann no-sound", "Cy out-of-turn"]
    long_speech = Announced(5, 14, "...", fine=True)
    assert Watched(frog, long_speech, drew(10, "Ann"), laid(13, "Cy", "red frog")).fines == ["Ann no-sound"]


def test_whoever_is_told_to_play_may_play():
    told = Announced(5, 6, "Cy, your turn.", invites="Cy")
    assert Watched(RED, told, laid(7, "Cy", "red dog")).fines == []


def test_picking_up_a_fine_is_no_draw():
    game = Watched(DOG, *(drew(at, "Ann") for at in (9, 10, 11, 12)), wait=30)
    assert (game.standing.hands["Ann"], game.rulings(Reminder)) == (11, [])


def test_picking_up_a_parade_is_one_draw():
    game = Watched(
        laid(3, "Ann", "red donkey"), laid(4, "Ann", "red donkey"), drew(7, "Ben"), drew(8, "Ben"), start="red cow"
    )
    assert (game.standing.hands["Ben"], game.standing.next) == (10, "Cy")


def test_a_fine_left_lying_gets_one_reminder():
    game = Watched(DOG, wait=60)
    assert (game.fines, game.rulings(Reminder)) == (["Ann no-sound"], [Reminder("Ann", 4)])


def test_a_forbidden_card_that_is_played_on_sets_the_pile_without_its_action():
    game = Watched(laid(3, "Ben", "red frog"), drew(9, "Ben"), laid(12, "Cy", "red cat"))
    assert (game.fines, game.standing.hands["Ben"], game.standing.next) == (["Ben out-of-turn"], 11, "Dee")


def test_a_forbidden_card_that_is_taken_back_leaves_the_old_top():
    game = Watched(laid(3, "Ann", "red frog"), taken_back(8, "Ann"), drew(9, "Ann"), wait=1)
    assert (game.fines, game.standing.top) == (["Ann no-match"], "blue cow")
    assert game.give(laid(12, "Ben", "red cat")).signals[-1] == (14, "top-card")


def test_a_good_card_taken_back_returns_to_the_hand():
    game = Watched(RED, taken_back(6, "Ann"), laid(8, "Ann", "blue cat"), heard(8, "cat"))
    assert (game.fines, game.standing.hands["Ann"]) == ([], 7)


@pytest.mark.parametrize(
    ("more", "fines"),
    [
        ([], ["Ann no-last-card"]),
        ([laid(4, "Ben", "red dog"), heard(5, "last card"), heard(6.8, "last card")], []),
        ([laid(6, "Ann", "red cow")], []),
        ([heard(5, {"talk": 0.8, "last card": 0.2})], []),
        ([Ordered(4, Accuse("Cy", "Ann"))], ["Ann no-last-card"]),
    ],
)
def test_last_card_is_owed_by_the_clock(more, fines):
    assert Watched(RED, *more, hand=2).fines == fines


def test_a_late_last_card_fine_leaves_the_turn_alone():
    game = Watched(Ordered(1, SetHand("Ann", 2)), RED, laid(4, "Ben", "red dog"))
    assert (game.fines, game.standing.next) == (["Ann no-last-card"], "Cy")


def test_a_doubtful_hand_count_brings_a_question_and_no_fine():
    game = Watched(drew(1, {"Ben": 0.99}), laid(3, "Ann", "red cow", sure=0.6), hand=2)
    assert (game.fines, game.doubts) == ([], ["hand"])


TIDYING = [laid(60 + 2 * n, name, "red lion") for n, name in enumerate(["Ann", "Cy", "Ann", "Cy"])]


@pytest.mark.parametrize("then", [[], TIDYING, [Ordered(60, SetHand("Ann", 4))]])
def test_a_rest_after_a_gap_in_the_picture_makes_no_winner_whatever_follows(then):
    cards = (3, "Ann", "green dog"), (6, "Ben", "green cow"), (21, "Ben", "yellow cow")
    moves = (each for at, name, card in cards for each in (laid(at, name, card), heard(at, card.split()[1])))
    game = Watched(*moves, Blind(8, 19), Clear(22, 58), *then, start="green cat", hand=5, players=("Ann", "Ben", "Cy"))
    game.give(wait=60).referee.take(Clock(game.now, game.now + 600, game.now + 600))
    assert game.standing.winner is None
    assert not any(isinstance(getattr(record, "ruling", None), Win) for record in game.records)


def test_a_count_with_a_question_mark_is_asked_about_however_likely_the_win():
    game = Watched(Blind(1, 30), hand=1, wait=32)
    assert "Ann" in game.standing.unsure_hands
    game.give(laid(35, "Ann", "blue dog"), heard(35, "dog"), wait=60)
    assert (game.doubts, game.standing.winner) == (["win"], None)


@pytest.mark.parametrize("covered", [laid(9, "Cy", "green cat"), Opened(9, {"green cat": 1})])
def test_a_game_that_goes_on_after_a_win_does_so_from_the_card_that_lies_on_top(covered):
    game = Watched(laid(3, "Ann", "red cow"), covered, Ordered(12, SetHand("Ann", 3)), hand=1)
    game.give(Ordered(20, SetHand("Ben", 5)), laid(22, "Ben", "green dog"), heard(22, "dog"))
    assert (game.fines, game.standing.top) == ([], "green dog")


def test_a_last_card_wins_though_the_one_before_may_have_been_a_stack():
    run = laid(3, "Ann", "red cow", beneath=0.3), laid(5.5, "Ann", "green cow"), heard(5.5, "cow")
    assert Watched(*run, hand=2).standing.winner == "Ann"


def test_a_child_who_has_probably_won_is_shown_with_one_card_and_no_unseen_fine():
    before = laid(3, "Ann", "blue dog"), laid(8, "Ben", "green cat"), taken_back(12, "Ben"), laid(20, "Cy", "blue cow")
    last = laid(26, "Ann", "blue lion")
    table = Watched(Deaf(0, 90, "no-signal"), *before, last, hand=2, players=("Ann", "Ben", "Cy"), wait=3)
    assert (table.standing.winner, table.standing.hands["Ann"], table.standing.unsure_hands) == (None, 1, ("Ann",))


def test_a_doubtful_win_is_asked_about_and_needs_an_answer():
    last = laid(3, "Ann", "red cow", sure=0.6)
    game = Watched(last, hand=1)
    assert (game.doubts, game.standing.winner) == (["win"], None)
    assert game.give(wait=120).standing.winner is None
    assert game.give(Ordered(game.now, SetHand("Ann", 0))).standing.winner == "Ann"
    assert Watched(last, drew(6, "Ann"), hand=1, wait=30).standing.winner is None


@pytest.mark.parametrize(
    ("speech", "fines", "doubts"),
    [
        ([heard(7, "talk", speaker="cy"), heard(8, "talk", speaker="cy")], ["Cy spoke-in-red-alert"], []),
        ([heard(7, "talk")], [], ["speaker"]),
        ([heard(7, "talk"), drew(12, "Dee")], ["Dee spoke-in-red-alert"], ["speaker"]),
        ([heard(7, "noise", speaker="cy")], [], []),
        ([heard(7, "talk", speaker="cy"), Deaf(6, 8, "own-voice")], [], []),
        ([heard(7, "cow", speaker="ben"), laid(8, "Ben", "blue cow")], [], []),
        ([heard(3, "cow", speaker="ann")], ["Ann sound-on-silent"], []),
    ],
)
def test_red_alert(speech, fines, doubts):
    game = Watched(RED, *speech, rules="red-alert")
    assert (game.fines, game.doubts) == (fines, doubts)


def test_no_last_card_is_owed_under_red_alert_and_saying_it_is_fined():
    assert Watched(RED, hand=2, rules="red-alert").fines == []
    assert Watched(RED, heard(3.5, "last card"), hand=2, rules="red-alert").fines == ["Ann spoke-in-red-alert"]


def test_people_set_the_count_the_top_and_the_turn():
    orders = [SetHand("Ben", 3), SetTop(Card.parse("red cat")), SetTurn("Cy")]
    game = Watched(*(Ordered(at, order) for at, order in enumerate(orders, 1)), laid(5, "Cy", "red dog"))
    assert (game.fines, game.standing.hands["Ben"], game.standing.next) == ([], 3, "Dee")


def test_nothing_is_judged_during_a_pause_but_the_pile_is_followed():
    game = Watched(Paused(1, True), laid(3, "Dee", "red dog"), Paused(5, False), laid(7, "Ann", "red cat"))
    assert (game.fines, len(game.rulings(Played))) == ([], 1)


def test_undo_takes_back_a_fine_and_leaves_its_card():
    game = Watched(DOG, drew(9, "Ann"))
    game.give(game.referee.undo(game.now))
    assert (game.fines, game.standing.hands["Ann"], game.standing.top) == ([], 7, "blue dog")


def test_undo_takes_back_an_order_and_a_play():
    game = Watched(RED, Ordered(6, SetHand("Cy", 2)))
    assert game.give(game.referee.undo(game.now)).standing.hands["Cy"] == 8
    assert game.give(game.referee.undo(game.now)).standing.top == "blue cow"


def test_a_correction_recomputes_the_game_without_fining_others_in_hindsight():
    game = Watched(RED, laid(6, "Ben", "red dog"), start="red cat")
    game.give(Amended(game.now, 3, card="red frog"))
    assert (game.fines, game.rulings(Played)[0].card, game.standing.next) == ([], "red frog", "Cy")


def test_correcting_the_player_lifts_his_fine():
    game = Watched(laid(3, "Ben", "red cow"))
    game.give(Amended(game.now, 3, player="Ann"))
    assert (game.fines, game.standing.hands) == ([], {"Ann": 7, "Ben": 8, "Cy": 8, "Dee": 8})
