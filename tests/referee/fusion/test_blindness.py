"""Moves made while there is no picture bring no fine, and the referee gets back in step."""

from random import Random

import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.acts import Accuse, Draw, Play, SetHand
from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.observations import Blind, Opened
from cocotaki.referee.records import Clock, Ordered
from cocotaki.referee.referee import Referee
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import State

ANIMALS = ("cow", "dog", "frog", "sheep", "sheep", "donkey")


def play(at, player, card):
    return laid(at, player, card), heard(at, card.split()[1])


def test_after_a_break_play_is_followed_and_then_judged_again():
    game = Watched(
        Blind(2, 20),
        Opened(20, {"green cat": 1}),
        *play(25, "Cy", "green dog"),
        *play(27, "Dee", "green cow"),
        *play(29, "Ann", "yellow cow"),
        wait=1,
    )
    assert (game.fines, game.doubts, game.standing.next) == ([], [], "Ben")
    assert game.give(*play(31, "Dee", "yellow dog")).fines == ["Dee out-of-turn"]


def test_a_call_next_to_a_break_may_belong_to_an_unseen_card():
    seen = laid(3, "Ann", "red cow"), heard(3.3, "dog")
    assert Watched(*seen).fines == ["Ann sound-on-silent"]
    assert Watched(*seen, Blind(3.5, 10)).fines == []


@pytest.mark.parametrize(("blind", "fines"), [([], ["Ann sound-on-silent"]), ([Blind(3.9, 6.4)], [])])
def test_a_break_that_is_reported_after_the_card_was_weighed_excuses_its_call_too(blind, fines):
    card = laid(3, "Ann", "red cow", counted=True), heard(4, "cow"), Clock(5.2, 3.9, 5.2)
    referee = Referee.replay(Watched().header, (Opened(0, {"blue cow": 1}), *card, *blind, Clock(20, 20, 20)))
    assert [f"{fine['player']} {fine['mistake']}" for fine in referee.outcome.as_json()["fines"]] == fines


def test_red_alert_may_have_ended_unseen():
    talk = heard(20, "talk", speaker="ben")
    assert Watched(talk, start="red cow", rules="red-alert").fines == ["Ben spoke-in-red-alert"]
    assert Watched(Blind(2, 8), talk, start="red cow", rules="red-alert").fines == []


def test_an_accusation_may_be_about_an_unseen_move():
    assert Watched(Blind(2, 8), Ordered(9, Accuse("Ann", "Cy"))).fines == []


def test_a_hand_is_in_doubt_until_people_count_it():
    asked = Watched(Blind(2, 8), *play(12, "Ann", "blue dog"), hand=2)
    assert (asked.fines, asked.doubts) == ([], ["hand", "win"])  # nobody plays on, so it may have been her last
    counted = Watched(Blind(2, 8), Ordered(9, SetHand("Ann", 2)), *play(12, "Ann", "blue dog"), hand=2)
    assert counted.fines == ["Ann no-last-card"]


def test_a_call_of_last_card_settles_the_count_and_so_the_win():
    game = Watched(Blind(2, 60), *play(70, "Ann", "blue dog"), heard(71, "last card"))
    game.give(*play(80, "Ann", "green dog"))
    assert (game.doubts, game.standing.winner) == ([], "Ann")


def faultless_game(rng, players):
    """Sights and sounds of 24 legal moves, three seconds apart, each with the top card after it."""
    state = State.deal(
        Watched(players=players, hand=6, rules="third-sheep", wait=0).header.game, Card.parse("blue cow")
    )
    for at in range(3, 75, 3):
        card = Card(rng.choice([Colour.BLUE, Colour.GREEN, Colour.RED]), rng.choice(ANIMALS))
        goes_on = state.turn and state.turn.animal == card.animal
        player, call = state.turn.player if goes_on else state.next, state.game.edition.call_for(card)
        played, rulings = step(state, Play(player, card, frozenset([call] if call else [])))
        if played.winner or any(isinstance(ruling, Fine) for ruling in rulings):
            sight, sounds, state = drew(at, state.next), [], step(state, Draw(state.next))[0]
        else:
            sight, sounds, state = laid(at, player, str(card)), [heard(at, call)] if call else [], played
            sounds += [heard(at + 1, "last card")] if state.hand(player) == 1 else []
        yield sight, sounds, str(state.top)


@pytest.mark.parametrize("seed", [*range(40), 197, 222])
def test_a_faultless_game_brings_no_fine_wherever_the_picture_is_lost(seed):
    rng = Random(seed)
    players = ("Ann", "Ben", "Cy", "Dee", "Eli")[: rng.randint(2, 5)]
    moves = list(faultless_game(rng, players))
    first = rng.randint(1, 10)
    last = first + rng.randint(0, 6)
    start, end = moves[first][0].at - 1, moves[last][0].at + 1
    sights = [sight for sight, _, _ in moves if not start < sight.at < end]
    found_again = [Opened(end, {moves[last][2]: 1})] if last > first else []
    sounds = [sound for _, sounds, _ in moves for sound in sounds]
    game = Watched(Blind(start, end), *found_again, *sights, *sounds, players=players, hand=6, rules="third-sheep")
    assert game.fines == []


def test_a_mismatch_that_the_table_fines_after_a_break_does_not_bring_back_the_old_top_card():
    paying = [drew(at, "Ben") for at in (19, 20.2, 21.4, 22.6)]
    game = Watched(
        *(laid(3, "Ann", "red cow"), Blind(3.5, 9), laid(10.5, "Ben", "yellow cat"), heard(10.9, "cat")),
        *(taken_back(16, "Ben"), *paying, laid(24.5, "Cy", "green dog"), heard(24.6, "dog")),
    )
    assert [fine for fine in game.fines if fine.startswith("Cy")] == []


def test_last_card_said_just_before_a_break_is_no_sign_that_nobody_moved_in_it():
    game = Watched(*play(3, "Ann", "blue dog"), heard(4, "last card"), Blind(5, 16), hand=2, wait=12)
    assert game.standing.unsure_turn
