import numpy as np
import pytest
from samples import sample
from staged import stage

from cocotaki.app.bench import real_hands
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.vision.cards import quads
from cocotaki.vision.cards.detector import find_cards
from cocotaki.vision.cards.hand_detector import find_hands, look

CARD_HEIGHT = 68


def test_an_empty_table_has_no_hands():
    hands, arms = look(stage().frame(0), CARD_HEIGHT)
    assert hands == []
    assert arms.max() < 0.5


@pytest.mark.parametrize("seat", range(3))
def test_a_hand_on_the_pile_points_back_at_its_seat(seat):
    table = stage(3, nuisances=Nuisances(elbows=True))
    table.lay(1, seat, "red dog")
    (hand,) = find_hands(table.frame(1.05), CARD_HEIGHT)
    assert np.linalg.norm(hand.tip - np.array(table.size) / 2) < 0.6 * CARD_HEIGHT
    assert quads.degrees_apart(hand.bearing, table.seats[seat]) < 45


def test_a_fan_in_a_hand_is_no_card():
    picture = stage(4, nuisances=Nuisances(people=True)).frame(1)
    assert len(find_cards(picture, most_hidden=0.5)) == 2  # the two piles


def test_reaching_hands_are_found_in_real_games():
    counts = real_hands.tallies(sample("data/real")).values()
    reaching, right = (sum(count[name] for count in counts) for name in ("reaching", "way right"))
    assert right >= 0.9 * reaching > 0
