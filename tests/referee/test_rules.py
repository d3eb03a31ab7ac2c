from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cocotaki.datasets.deck.builtin import CARDS
from cocotaki.datasets.games.players import FreePlayers
from cocotaki.referee.acts import Accuse, Draw, Play, Say
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Edition, Mistake, largest_hand, rulebook
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Drawn, Fine, Played
from cocotaki.referee.state import Game, State
from cocotaki.referee.typed import judge

NAMES = ("Ann", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo")


def result(moves, edition=None, **headers):
    headers = {"players": "Ann, Ben, Cy, Dee", "start": "blue cow", **headers}
    lines = [f"{key}: {value}" for key, value in headers.items()] + moves.split("; ")
    return judge("\n".join(lines), edition=edition).as_json()


def fines(game):
    return "; ".join(f"{fine['player']} {fine['mistake']}" for fine in game["fines"])


@pytest.mark.parametrize(
    ("moves", "headers", "expected", "following"),
    [
        ("Ann plays green cow saying cow", {}, "", "Ben"),
        ("Ann plays green dog saying cat", {}, "Ann no-match", "Ben"),
        ("Dee plays green dog", {}, "Dee out-of-turn", "Ann"),
        ("Ann plays blue pig saying cat, pig", {}, "", "Ben"),
        ("Ann plays blue lion saying lion", {}, "Ann no-greeting", "Ben"),
        ("Ann plays blue dog saying greeting", {}, "Ann wrong-sound", "Ben"),
        ("Ann plays blue dog saying last card", {}, "Ann no-sound", "Ben"),
        ("Ann plays red cow saying greeting", {}, "Ann sound-on-silent", "Ben"),
        ("Ann plays butterfly saying dog; Ann plays red frog", {}, "", "Cy"),
        ("Ann plays green cat saying cat", {"start": "butterfly"}, "", "Ben"),
        ("Ann plays red cat", {"start": "red donkey"}, "", "Ben"),
        ("Ann plays red frog; " * 4 + "Ann draws", {"start": "red cow"}, "", "Ben"),
        (
            "Ann plays red donkey; Dee plays red cat; Ann plays red cow",
            {"start": "red cow"},
            "Dee out-of-turn; Ann not-donkey",
            "Ben",
        ),
        ("Ann plays red sheep; Ann plays red sheep", {"start": "red sheep", "rules": "third-sheep"}, "", "Ben"),
        ("Ann plays red sheep; " * 3, {"start": "red cow"}, "", "Ben"),
        ("Ann plays red sheep; " * 3, {"start": "red cow", "rules": "third-sheep"}, "", "Dee"),
        ("Ann plays red sheep; " * 6, {"start": "red cow", "rules": "third-sheep"}, "", "Ben"),
        (
            "Ann plays red sheep; " * 2 + "Ann plays blue sheep",
            {"start": "red cow", "rules": "third-sheep"},
            "Ann no-sound",
            "Dee",
        ),
        ("Cy says talk", {"start": "red cow", "rules": "red-alert"}, "Cy spoke-in-red-alert", "Dee"),
        ("Ann plays blue cow saying cow", {"start": "red cow", "rules": "red-alert"}, "", "Ben"),
        ("Ann plays red cow saying talk, cow", {"rules": "red-alert"}, "Ann sound-on-silent", "Ben"),
        ("Ann plays red cow; Ben accuses Ann", {"hand": 2}, "Ann no-last-card", "Ben"),
        ("Ann plays red cow; Cy accuses Ben", {"hand": 2}, "Ann no-last-card; Cy false-accusation", "Dee"),
        ("Ann plays red cow; Ben says last card; Ben draws", {"hand": 2}, "Ann no-last-card", "Cy"),
        ("Ann plays red cow saying last card; Ann plays red cow; Ben draws", {"hand": 3}, "Ann no-last-card", "Cy"),
        ("Ann plays blue cow; Ben draws", {"hand": 2}, "Ann no-sound", "Cy"),
        ("Ann plays blue frog saying frog; Ben draws; Cy accuses Ann", {"hand": 2}, "Ann no-last-card", "Ben"),
        (
            "Ann plays blue frog saying frog; Ben plays red frog saying last card",
            {"hand": 2},
            "Ann no-last-card",
            "Dee",
        ),
        ("Ann plays blue dog; Ann draws; Cy accuses Ann", {}, "Ann no-sound; Cy false-accusation", "Dee"),
    ],
)
def test_position(moves, headers, expected, following):
    game = result(moves, **headers)
    assert (fines(game), game["next"]) == (expected, following)


def test_a_second_parade_counts_from_one():
    game = result(
        "Ann plays red donkey; Ann plays red donkey; Ben draws; Cy plays red donkey; Dee draws", start="red cow"
    )
    assert game["hands"] == {"Ann": 6, "Ben": 10, "Cy": 7, "Dee": 9}


def test_the_edition_decides_what_animals_do_and_what_mistakes_cost():
    changes = {"skips": "rooster", "cards_a_turn": 1, "fine": 2, "fines": {"no-match": 0}, "never_silent": ["rooster"]}
    edition = Edition(**{**rulebook().model_dump(), **changes, "calls": {"red rooster": "cocotaki"}})
    moves = "Ann plays red rooster saying cocotaki; Cy plays red frog; Cy plays red frog; "
    moves += "Dee plays blue cat; Ann plays red lion"
    game = result(moves, edition, start="red cow")
    assert fines(game) == "Cy out-of-turn; Dee no-match"
    assert game["hands"] == {"Ann": 6, "Ben": 8, "Cy": 9, "Dee": 8}


def test_a_player_takes_what_there_is():
    state = State.deal(Game(NAMES[:2], 8, deck_size=20), Card.parse("blue cow"))
    state, rulings = step(state, Play("Ann", Card.parse("red dog")))
    assert rulings[-1] == Fine("Ann", Mistake.NO_MATCH, 3)
    assert largest_hand(80, 10) == 7


EDITIONS = {name: load_edition(name) for name in ("rulebook", "amigo", "gentle")}


@st.composite
def any_game(draw):
    edition = EDITIONS[draw(st.sampled_from(list(EDITIONS)))]
    options = draw(st.frozensets(st.sampled_from(list(edition.options))))
    return Game(NAMES[: draw(st.integers(2, 10))], draw(st.integers(1, 7)), options, edition)


@given(any_game(), st.integers(0, 10_000))
def test_legal_play_is_never_fined(game, seed):
    players = FreePlayers(np.random.default_rng(seed), State.deal(game, CARDS[seed % len(CARDS)]), CARDS)
    for _ in range(60):
        for act in () if players.state.winner else players.turn():
            assert not any(isinstance(ruling, Fine) for ruling in players.do(act))


@given(any_game(), st.data())
def test_cards_are_conserved_whatever_people_do(game, data):
    names, words = (
        st.sampled_from(game.players),
        st.frozensets(st.sampled_from(["dog", "greeting", "last card", "talk"])),
    )
    acts = (
        st.builds(Play, names, st.sampled_from(CARDS), words)
        | st.builds(Draw, names)
        | st.builds(Say, names, words)
        | st.builds(Accuse, names, names)
    )
    state = State.deal(replace(game, deck_size=80), CARDS[0])
    outside = 80 - sum(state.hands)
    for act in data.draw(st.lists(acts, min_size=10, max_size=40)):
        if state.winner:
            break
        state, rulings = step(state, act)
        for ruling in rulings:
            outside += isinstance(ruling, Played) and ruling.stays
            outside -= (
                ruling.cards + ruling.parade
                if isinstance(ruling, Fine)
                else ruling.cards
                if isinstance(ruling, Drawn)
                else 0
            )
        assert sum(state.hands) + outside == 80
        assert outside >= 1
        assert (min(state.hands) == 0) == (state.winner is not None)
