"""The pile stays where it is unless it is seen to move, and the seats follow a picture that turns."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from staged import builtin, stage, story

from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.stage import EveningStage, Thing
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.referee.observations import likely
from cocotaki.vision.deck import Deck, Naming
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.landmarks import Landmarks
from cocotaki.vision.table.layout import find_layout
from cocotaki.vision.table.pile import DEPTH
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.table.top_view import CARD
from cocotaki.vision.watcher import Watcher


def watched(frame, seconds, rate=12):
    """The moves after the opening card, and the times at which the pile was lost."""
    watcher, moves, lost = Watcher(builtin(), even_seats(NAMES[:4])), [], []
    for at in np.arange(0, seconds, 1 / rate).tolist():
        moves += [
            (each.kind, likely(getattr(each, "seats", {})), likely(getattr(each, "faces", {})))
            for each in watcher.see(at, frame(at))
        ]
        lost += [at] * watcher.has_lost_the_pile
    return moves[1:], lost, watcher


def test_a_head_over_the_pile_is_told_within_five_seconds_and_no_card_in_a_row_takes_its_place():
    table = stage(seed=2, nuisances=Nuisances(rows=True))
    table.lean_over(1, 1, 9)
    table.lay(13, 0, "red dog")
    moves, lost, _ = watched(table.frame, 14.5, rate=8)
    assert moves == [("laid", "Ann", "red dog")]
    assert lost[0] < 6
    assert 10 < lost[-1] < 12


@pytest.mark.parametrize("lands", [1.4, 2.5], ids=["as the head comes", "under the head"])
def test_a_card_that_a_head_hides_is_dated_at_its_landing_and_given_to_its_player(lands):
    table, watcher = stage(seed=2), Watcher(builtin(), even_seats(NAMES[:4]))
    table.lean_over(1.5, 1, 3.5)
    table.lay(lands, 3, "red dog")
    _, card = (each for at in np.arange(0, 6.2, 1 / 12).tolist() for each in watcher.see(at, table.frame(at)))
    assert (likely(card.seats), likely(card.faces), card.several) == ("Dee", "red dog", False)
    assert card.at == pytest.approx(lands, abs=0.3)


def test_the_later_of_two_cards_under_a_head_is_not_taken_for_the_earlier_one():
    table, watcher = stage(seed=2), Watcher(builtin(), even_seats(NAMES[:4]))
    table.lean_over(1, 1, 3.2)
    table.lay(1.8, 3, "red dog")
    table.throw(3.4, 0, "green dog")
    _, card = (each for at in np.arange(0, 5.6, 1 / 12).tolist() for each in watcher.see(at, table.frame(at)))
    assert likely(card.faces) == "green dog"
    assert card.at > 3 and likely(card.seats) != "Dee"


def test_a_head_is_told_from_a_pile_that_has_gone():
    leaning, bare = stage(seed=2), stage(seed=2)
    leaning.lean_over(1, 1, 3)
    bare.take_back(1, 1)
    assert [watched(table.frame, 2.5, rate=8)[2].sees_a_head for table in (leaning, bare)] == [True, False]


def test_a_card_that_has_long_lain_beside_the_pile_is_remembered():
    table, watcher = stage(), Watcher(builtin(), even_seats(NAMES[:4]))
    watcher.see(0, table.frame(0))
    pile = watcher._tracker.discards.pile
    stray = replace(pile.top, corners=pile.top.corners + np.float32(CARD), naming=Naming({"red dog": 1}))
    for card in (stray, *[pile.top] * DEPTH):
        pile.add(card)
    assert pile.is_stray(stray)
    assert not pile.is_stray(replace(stray, naming=Naming({"red cat": 1})))


def test_a_card_that_lands_wide_does_not_lead_the_pile_on_to_a_childs_cards():
    table = stage(seed=1)
    table.lay(1, 1, "blue dog")
    aside = np.array([0, 68.0])
    for at, face, heights in ((2.2, "green dog", 1.1), (3.4, "red cat", 2.1), (4.6, "green cow", 0)):
        table._played = lambda face, heights=heights: Thing(table._sprites[face], table._pile + heights * aside, 90)
        table.lay(at, 0, face)
    assert story(table, 5.6) == ["Ben laid blue dog", "Ann laid green dog", "Ann laid green cow"]


def test_an_unreadable_card_beside_the_back_is_the_pile_and_not_a_face_further_off():
    table = stage(seed=2)
    face = table._discards[0]
    deck = Deck([take for take in builtin().takes if "cow" not in take[0]])
    table._others = [Thing(table._sprites["red dog"], face.centre + 1.4 * (face.centre - table._draw_pile), 0)]
    table._show(-0.5)
    assert np.linalg.norm(find_layout(table.frame(0), deck).discard.corners.mean(0) - face.centre) < 20


def test_cards_in_a_row_are_no_pile_before_the_first_card_is_turned_up():
    table = stage(seed=2, nuisances=Nuisances(rows=True))
    table.take_back(1, 0)
    table._layers[-1] = (1, [card for row in table._rows.values() for card in row] + table._backs)
    assert find_layout(table.frame(0), builtin()).discard.naming.name == "blue cow"
    assert find_layout(table.frame(3), builtin()) is None


@pytest.mark.parametrize(("seed", "degrees"), [(0, 180), (1, 180), (2, 90), (3, -35)])
def test_the_seats_follow_a_picture_that_turns(seed, degrees):
    table = stage(seed=seed)
    table.turn(1, degrees)
    table.lay(3.5, 0, "red dog")
    assert story(table, 5) == ["Ann laid red dog"]


def test_the_seats_follow_a_phone_that_changes_to_an_upright_picture():
    table = stage()
    table.lay(3.5, 1, "red dog")
    moves, _, watcher = watched(lambda at: cv2.rotate(table.frame(at), 0) if at > 1 else table.frame(at), 5)
    assert (moves, watcher.turned) == ([("laid", "Ben", "red dog")], pytest.approx(90, abs=1))


@pytest.mark.parametrize("seed", range(12))
def test_nothing_that_people_do_is_taken_for_a_turn_of_the_picture(seed):
    table = stage(seed=seed, nuisances=Nuisances(people=True, rows=True))
    before = table.frame(0)
    top, draw = (
        cv2.perspectiveTransform(np.float32([[each]]), table._view)[0, 0] for each in (table._pile, table._draw_pile)
    )
    card = np.float32([[-22, -34], [22, -34], [22, 34], [-22, 34]])
    landmarks = Landmarks(Picture.of(before), top + card, draw + card)
    table.tidy(1, 0)
    table.drift(3, 1)
    table.lean_over(5, 2, 1)
    table.switch_light(7)
    table.bump(8)
    moves = [landmarks.jump_to(Picture.of(table.frame(at))) for at in np.arange(0.5, 9, 0.5).tolist()]
    assert all(move is None or np.allclose(move[:, :2], np.eye(2), atol=0.05) for move in moves)


@pytest.mark.parametrize("bands", [4, 7, 11])
def test_a_flickering_lamp_is_not_taken_for_a_turn_of_the_picture(bands):
    clean = stage().frame(0)

    def lit(phase):
        rows = 0.75 + 0.25 * np.sin(2 * np.pi * (np.linspace(0, bands, len(clean)) + phase))
        return Picture.of((clean * rows[:, None, None]).astype(np.uint8))

    landmarks = Landmarks(lit(0), np.zeros((4, 2), np.float32), None)
    assert [phase for phase in np.arange(0, 1, 0.1) if landmarks.jump_to(lit(phase)) is not None] == []


@pytest.mark.parametrize("rate", [12, 14])  # it seems laid there at one, and uncovered at the other
def test_the_bare_table_is_not_taken_for_the_top_card_once_the_pile_has_been_gathered(rate):
    table = stage(seed=2, nuisances=Nuisances(rows=True), kind=EveningStage)
    table.lay(2, 0, "blue dog")
    table.lay(5, 1, "green dog")
    table.gather(8, 0)
    assert 8 < watched(table.frame, 13.5, rate)[1][0] < 13
