"""Every stored game exports to a typed game with the same result, whatever was ruled in it."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.acts import Join, Leave, Penalise, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.observations import Numbering
from cocotaki.referee.records import Clock, Evidence, Header, Ordered, Reconsidered, Standing, Verdict
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Returned, Unclear
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game
from cocotaki.referee.typed import judge

EVENING = Path(__file__).parents[1] / "fixtures" / "version-1" / "sessions" / "evening.jsonl"
DEAL = "players: Ann, Ben, Cy\nstart: blue cow\n"
NAMES = ["Ann", "Ann Marie", "#1", "Mum and Dad", "נועה", "top", "7", "Zoë", "Hal", "Ida", "Jo", "Kit"]
CARDS = ["blue cow", "red cow", "blue dog", "red frog", "blue donkey", "red lion", "blue sheep", "butterfly"]
ODD_CARDS = ["blue hund", "red cot", "green sea lion", "joker", None]
OWN = rulebook().changed({"name": "ours", "wild": "joker", "animals": [], "fine": 3, "warnings": 1})


def result(outcome):
    whole = outcome.as_json()
    untimed = {key: [entry | {"at": 0, "told_at": None} for entry in whole[key]] for key in ("plays", "fines")}
    return untimed | {key: whole[key] for key in ("hands", "top", "winner")}


def exported(session):
    text = typed_game(session)
    assert result(judge(text)) == result(session.outcome), text
    return text


names, cards, counts = st.sampled_from(NAMES), st.sampled_from(CARDS * 3 + ODD_CARDS), st.integers(0, 5)
mistakes = st.sampled_from(Mistake)
rulings = st.one_of(
    st.builds(Played, names, cards, st.booleans()),
    st.builds(Played, names, cards),
    st.builds(Drawn, names, counts, st.booleans()),
    st.builds(Fine, names, mistakes, counts, counts),
    st.builds(Fine, names, mistakes, st.just(0), warning=st.just(True)),
    st.builds(Returned, names),
    st.builds(Doubt, st.sampled_from(Unclear), names),
)
orders = st.one_of(
    st.builds(SetHand, names, counts),
    st.builds(SetTop, st.sampled_from(CARDS).map(Card.parse)),
    st.builds(SetTurn, names),
    st.builds(Join, names, names, counts),
    st.builds(Leave, names),
)
times = st.integers(1, 20)
evidence = st.builds(Evidence, due=names, top=cards, by_table=st.booleans())


@st.composite
def any_session(draw):
    """Its verdicts need not follow from each other, nor its standing from them."""
    edition = draw(st.sampled_from([OWN, *map(load_edition, edition_files())]))
    players = st.lists(names, min_size=2, max_size=10, unique=True)
    rules = frozenset(option for option in edition.options if draw(st.booleans()))
    game = Game(tuple(draw(players)), draw(st.integers(1, 4)), rules, edition, timed=True)
    records = draw(st.lists(st.builds(Verdict, times, rulings, evidence), max_size=30))
    records += sorted(draw(st.lists(st.builds(Ordered, times, orders), max_size=6)), key=lambda order: order.at)
    hands, top = {name: draw(counts) for name in draw(players)}, draw(cards.filter(lambda card: card != "joker"))
    winner = draw(st.none() | st.sampled_from(list(hands)))
    if winner and draw(st.booleans()):
        records.append(Verdict(21, Played(winner, top)))
    standing = Standing(hands | ({winner: 0} if winner else {}), top, None if winner else next(iter(hands)), winner)
    return Session(Header(game), tuple(map(Numbering(), [*records, standing])))


@settings(max_examples=200)
@given(any_session())
def test_any_stored_game_is_judged_as_it_was_ruled(session):
    exported(session)


def stored(game):
    return Session(game.header, tuple(game.records))


def test_a_game_by_the_rules_needs_only_ordinary_lines():
    game = Watched(laid(3, "Ann", "red cow"), heard(3.1, "cow"), laid(12, "Ben", "red dog"), drew(18, "Cy"))
    assert exported(stored(game)).splitlines()[4:] == ["Ann plays red cow saying cow", "Ben plays red dog", "Cy draws"]


@pytest.mark.parametrize("winner", [None, "Ann"])
def test_a_game_in_hindsight_is_judged_the_same_though_its_fines_were_never_picked_up(winner):
    slips = laid(3, "Ann", "red cow"), heard(3.1, "cow"), laid(7, "Ben", "red dog"), heard(7.1, "dog")
    misfit = laid(11, "Ann", "green cat"), heard(11, "cat"), taken_back(15, "Ann")
    ending = drew(19, "Ben"), laid(23, "Ann", "red cat"), heard(24, "last card"), laid(28, "Ben", "red sheep")
    game = Watched(
        *slips, *misfit, *ending, *[laid(33, "Ann", "red dog")] * bool(winner), players=("Ann", "Ben"), hand=3
    )
    for item in (Clock(game.now, game.now + 60, game.now + 60), Reconsidered(game.now)):
        game.records += game.referee.take(item)
    assert game.fines == ["Ann sound-on-silent", "Ben sound-on-silent", "Ann no-match"]
    assert (game.standing.hands, game.standing.winner) == ({"Ann": 0 if winner else 1, "Ben": 2}, winner)
    exported(stored(game))


def test_what_people_decided_is_written_where_it_happened():
    game = Watched(Ordered(2, Penalise("Ann", Mistake.NO_SOUND)), Ordered(4, SetHand("Cy", 3)))
    game.give(Ordered(game.now + 1, Join("Eve", "Dee", 5)))
    assert exported(stored(game)).splitlines()[4:7] == [
        "Ann is fined 4 by the table for no-sound",
        "Cy has 3",
        "Eve joins after Dee with 5",
    ]


def test_a_version_1_game_and_one_that_never_began_are_exported():
    evening = Session.read(EVENING)
    exported(evening)
    assert "start: unknown" in exported(replace(evening, records=()))


def test_the_tables_word_is_followed_and_not_judged():
    lines = "Cy lays green dog\nAnn tries red cat\nAnn is fined 2 for No match\nDee joins after Cy with 1\nBen leaves\n"
    outcome = judge(f"{DEAL}{lines}top: red cow\nDee is next\nDee plays red dog").as_json()
    assert (outcome["hands"], outcome["winner"]) == ({"Ann": 10, "Cy": 7, "Dee": 0}, "Dee")
    assert [(fine["player"], fine["mistake"], fine["cards"]) for fine in outcome["fines"]] == [("Ann", "no-match", 2)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Ann is fined 4 for cheating", "out-of-turn"),
        ("Ann is fined", "is fined 4 for"),
        ("ann joins after Ben with 3", "two players are named"),
        ("Dee joins after Eve with 3", "'Eve' is not one of the players"),
        ("top: blue", "blue"),
        ("Ann has many", "cannot read"),
    ],
)
def test_a_senseless_line_is_refused_by_its_number(line, cause):
    with pytest.raises(FileError, match=rf"line 3.*{cause}"):
        judge(DEAL + line)
