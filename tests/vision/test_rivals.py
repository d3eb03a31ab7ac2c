"""Which of two untaught piles is the discard pile shows when a card lands."""

import numpy as np
import pytest
from staged import builtin

from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import made_up_deck
from cocotaki.referee.observations import Laid, Sight, likely
from cocotaki.vision.open_deck import OpenDeck
from cocotaki.vision.picture import Picture
from cocotaki.vision.rivals import Rivals

SEATS = {"Ann": 180, "Ben": 0}
FOREIGN = made_up_deck(np.random.default_rng(3))


def watched(art, mirrored=False):
    """Ann draws before Ben lays the first card."""
    table = Stage(np.random.default_rng(0), art, list(SEATS.values()), "blue cow", (560, 400), 68)
    table.draw(1.2, 0)
    table.lay(3.0, 1, "red cow")
    rivals, seen = Rivals(deck := OpenDeck(builtin()), SEATS, on_trial=True), []
    for at in np.arange(0, 4.2, 0.07).tolist():
        picture = Picture.of(np.ascontiguousarray(table.frame(at)[:, :: -1 if mirrored else 1]))
        seen += (rivals.watchers[0] if rivals.is_decided else rivals).observe(at, picture)
    return deck, [each for each in seen if isinstance(each, Sight)]


@pytest.mark.parametrize("mirrored", [False, True])
def test_no_move_is_lost_on_whichever_side_the_draw_pile_lies(mirrored):
    deck, (_, opened, drew, laid) = watched(FOREIGN, mirrored)
    assert [(each.kind, likely(each.seats)) for each in (drew, laid)] == [("drew", "Ann"), ("laid", "Ben")]
    assert len({likely(opened.faces), likely(laid.faces), "back"} & set(deck.pictures)) == 3


def test_the_deck_on_trial_is_simply_played_with_if_it_is_the_one_on_the_table():
    deck, (opened, _, laid) = watched(sprites())
    assert (likely(opened.faces), likely(laid.faces), deck.pictures) == ("blue cow", "red cow", {})


@pytest.mark.parametrize("seed", [0, 1])
def test_a_heap_that_is_being_dealt_is_not_kept_for_a_pile(seed):
    rng, dealt = np.random.default_rng(seed), Nuisances(deal=True)
    table = Stage(rng, FOREIGN, list(SEATS.values()), "blue cow", (640, 520), 68, nuisances=dealt)
    ready = table.deal(1, 1, 3)
    table.lay(ready + 3, 0, "red cow")
    rivals, seen = Rivals(OpenDeck(builtin()), SEATS, on_trial=False), []
    for at in np.arange(0, ready + 4.5, 0.1).tolist():
        seen += (rivals.watchers[0] if rivals.is_decided else rivals).observe(at, Picture.of(table.frame(at)))
    assert [(round(each.at - ready), likely(each.seats)) for each in seen if isinstance(each, Laid)] == [(3, "Ann")]
