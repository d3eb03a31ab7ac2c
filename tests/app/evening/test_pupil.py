"""A live game with cards that nobody has taught, while a grown-up mends what it believes."""

from dataclasses import replace

import numpy as np
from film_rig import FilmRig, _taught_and_played, start

from cocotaki.app.evening.table import Setup
from cocotaki.app.storage.learnt import Schooling
from cocotaki.audio.voices import Voices
from cocotaki.datasets.games.film import acted_out
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import made_up_deck
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import LIVE, Header, Signal
from cocotaki.referee.typed import parse_game
from cocotaki.vision.deck import Deck

GAME = """players: Ann, Ben
start: blue dog
Ann plays blue cow saying cow
Ben plays green cow saying cow
Ann plays red cow
"""
SEATS = {"Ann": 180, "Ben": 0}


def test_a_card_is_not_held_against_the_old_name_of_the_card_beneath():
    rng, (deal, acts), records = np.random.default_rng(1), parse_game(GAME), []
    stage = Stage(rng, made_up_deck(np.random.default_rng(3)), list(SEATS.values()), "blue dog", (560, 400), 68)
    rig = FilmRig(film := acted_out(rng, stage, deal, acts.values(), _taught_and_played()[1]))
    setup = Setup(Header(film.script.deal.game, source=LIVE), Deck([]), Voices.builtin(), SEATS)
    loop = start(rig, replace(setup, schooling=Schooling()), show=records.append)
    pupil = loop.game.table.eyes.pupil
    for cards, animal in ((1, "cow"), (2, "goat")):
        while sum(isinstance(each, Laid) for each in records) < cards:
            loop.step()
        pupil.tell({pupil.sheet.notes.drawings[-1][0]: f"blue {animal}"})
    outcome = rig.run(loop).referee.outcome.as_json()
    assert rig.said[0].startswith("I am still learning")
    assert [play["card"] for play in outcome["plays"]] == ["blue goat", "green goat", "red goat"]
    assert (outcome["fines"], [each for each in records if isinstance(each, Signal)]) == ([], [])
