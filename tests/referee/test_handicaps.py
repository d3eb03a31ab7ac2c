from dataclasses import replace

import pytest

from cocotaki.referee.acts import Join, Leave, Play
from cocotaki.referee.cards import Card
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError
from cocotaki.referee.handicaps import Level
from cocotaki.referee.records import Header
from cocotaki.referee.rules import step
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.typed import handicap_lines, judge, parse_game

PARADE = "Ann plays blue donkey saying donkey; " + "Ann plays green donkey saying donkey; " * 3


def typed(moves="", **headers):
    headers = {"players": "Ann, Ben, Cy", "start": "blue cow", **headers}
    return "\n".join([*(f"{key}: {value}" for key, value in headers.items()), *moves.split("; ")])


def result(moves, edition=None, **headers):
    return judge(typed(moves, **headers), edition=edition).as_json()


@pytest.mark.parametrize(("fine", "paid"), [(4, [4, 2, 0]), (3, [3, 2, 0]), (1, [1, 1, 0])])
def test_easy_pays_half_rounded_up_and_learning_nothing(fine, paid):
    edition = load_edition("rulebook").changed({"fine": fine})
    game = result("Ann plays blue dog; Ben plays blue cat; Cy plays blue pig", edition, levels="Full, EASY,learning")
    assert [each["cards"] for each in game["fines"]] == paid
    assert list(game["hands"].values()) == [7 + cards for cards in paid]


def test_a_learner_takes_a_forbidden_card_back_and_tries_again():
    game = result("Ann plays green dog; Ann plays blue dog saying dog", levels="learning, full, full")
    assert [(each["mistake"], each["cards"]) for each in game["fines"]] == [("no-match", 0)]
    assert (game["hands"]["Ann"], game["next"]) == (7, "Ben")


def test_a_small_hand_owes_last_card_and_wins_sooner():
    game = result("Ann plays blue dog saying dog, last card; Ann plays green dog saying dog", hands="2, 8, 5")
    assert (game["hands"], game["winner"]) == ({"Ann": 0, "Ben": 8, "Cy": 5}, "Ann")


@pytest.mark.parametrize(
    ("moves", "limit", "held"),
    [
        ("Ben plays green dog", 10, 10),
        ("Ben plays green dog", 20, 12),
        ("Ben plays green dog", 5, 8),
        (PARADE + "Ben draws", 10, 10),
        (PARADE + "Ben draws", 8, 9),
        (PARADE + "Ben plays green dog", 13, 13),
        ("Ann draws; Ben draws", 8, 9),
    ],
)
def test_a_limit_caps_fines_and_parades_but_not_a_draw(moves, limit, held):
    game = result(moves, limits=f"none, {limit}, none")
    assert (game["hands"]["Ben"], game["next"]) == (held, "Cy")


def test_terms_stay_with_their_child_when_others_come_and_go():
    state, _ = parse_game(typed(levels="full, full, learning"))
    state = replace(state, game=replace(state.game, level=Level.EASY))
    for act in (Leave("Ben"), Join("Dee", "Ann", 8)):
        state, _ = step(state, act)
    paid = [step(state, Play(player, Card.parse("green dog")))[1][-1].cards for player in ("Ann", "Dee", "Cy")]
    assert paid == [4, 2, 0]


def test_terms_are_stored_and_written_as_they_were_read(tmp_path):
    terms = {"levels": "learning, easy, full", "hands": "5, 8, 8", "limits": "8, none, 12"}
    game = parse_game(typed(**terms))[0].game
    assert handicap_lines(game) == [f"{key}: {value}" for key, value in terms.items()]
    assert handicap_lines(parse_game(typed())[0].game) == []
    writer = SessionWriter(tmp_path, "game", Header(game))
    writer.close()
    assert Session.read(writer.path).header.game == game


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"levels": "easy, full"}, "line 3: give one level for each of the 3 players"),
        ({"levels": "easy, hard, full"}, "line 3: there is no level 'hard'"),
        ({"levels": "easy, full, full", "hands": "5, 0, 8"}, "line 4: a number of cards"),
        ({"hands": "5, -3, 8"}, "not '-3'"),
        ({"limits": "1, none, none"}, "a limit is at least 2"),
    ],
)
def test_bad_terms_name_their_line_and_cause(terms, cause):
    with pytest.raises(FileError, match=cause):
        judge(typed(**terms))
