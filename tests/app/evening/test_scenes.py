"""The pause card, a fresh deal and a whole evening, from pixels and samples."""

import re
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from film_rig import FilmRig, start
from staged import builtin

from cocotaki.app.bench.evening import play_evening
from cocotaki.app.evening.dealing import FreshDeal
from cocotaki.app.evening.events import Dealt, Gathered
from cocotaki.app.evening.table import Setup
from cocotaki.app.storage import home
from cocotaki.audio import RATE
from cocotaki.audio.voices import Voices
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.evenings import EVENING
from cocotaki.datasets.games.stage import EveningStage
from cocotaki.datasets.speech.bank import word_bank
from cocotaki.referee.cards import YES, Card
from cocotaki.referee.records import LIVE, Header
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game
from cocotaki.vision.picture import Picture
from cocotaki.vision.table.layout import find_layout

SEATS = {"Ann": 180, "Ben": 0}
voices = cache(Voices.builtin)


class Scene:
    """Ann has laid the red cow. Only silent cards are played, so the room is quiet."""

    def __init__(self, hand=8, deaf=(0, 0)):
        self.stage = EveningStage(np.random.default_rng(1), sprites(), [180, 0], "blue cow", (560, 400), 68)
        hum = np.random.default_rng(0).normal(0, 0.002, 40 * RATE).astype(np.float32)
        self.rig = FilmRig(SimpleNamespace(stage=self.stage, sound=lambda: hum), deaf=deaf)
        setup = Setup(Header(Game(tuple(SEATS), hand, timed=True), source=LIVE), builtin(), voices(), SEATS)
        self.loop = start(self.rig, setup, series=True)
        self.game = self.loop.game
        self.stage.lay(1.5, 0, "red cow")

    @property
    def has_dealt_again(self):
        return self.loop.game not in (None, self.game)

    def until(self, at):
        while self.rig.now < at:
            self.loop.step()
        return self.game.table

    def deal(self, face, gathered=4.5):
        self.stage.gather(gathered, 0)
        self.until(gathered + 6)
        return self.until(self.stage.deal_again(gathered + 6.6, 0, 1, face) + 3.5)


@pytest.mark.parametrize("on_pile", [False, True])
def test_the_pause_card_pauses_while_it_lies_in_view_and_is_no_play(on_pile):
    scene = Scene()
    scene.stage.pause_card(4.5, 1, 3, on_pile)
    assert scene.until(7).paused
    scene.stage.lay(12, 1, "red dog")
    table = scene.until(15)
    outcome = table.referee.outcome.as_json()
    assert (table.paused, outcome["fines"], outcome["hands"]) == (False, [], {"Ann": 7, "Ben": 7})


@pytest.mark.parametrize("yes", [True, False])
def test_a_deal_in_mid_game_is_asked_about_and_then_a_card_that_was_thrown_in_costs_nothing(yes):
    scene = Scene()
    if yes:
        scene.stage.lay(4.5, 0, "yellow sheep")
    table = scene.deal("green cat", 10 if yes else 4.5)
    assert (scene.rig.said[-1], table.paused, scene.has_dealt_again) == ("Is this a new game?", True, False)
    assert len(table.referee.outcome.as_json()["fines"]) == yes
    scene.loop.answer(yes, "Is this a new game?")
    assert (scene.has_dealt_again, table.paused) == (yes, yes)
    assert Session.read(home.session_path(table.session)).ended == yes
    assert table.referee.outcome.as_json()["fines"] == []


def test_a_shuffle_is_noticed_even_if_the_watcher_says_nothing_of_it():
    stage, deals = Scene().stage, FreshDeal(builtin())
    layout = find_layout(stage.frame(2.5), builtin())
    piles = layout.discard.corners, layout.draw.corners
    stage.gather(4.5, 0)

    def seen(times):
        return [event for at in times for event in deals.see(at, Picture.of(stage.frame(at)), piles, is_over=False)]

    assert seen(range(3, 12)) == [Gathered(pytest.approx(4.5, abs=1))]
    over = round(stage.deal_again(12, 0, 1, "green cat"))
    assert seen(range(12, over + 3)) == [Dealt("green cat", same=False)]


def test_a_winner_who_deals_is_not_taken_to_be_picking_up_a_fine():
    scene = Scene(hand=1, deaf=(0, 40))
    scene.until(4)
    scene.stage.gather(9, 0)
    scene.until(16)
    table = scene.until(scene.stage.deal_again(16.6, 0, 3, "green dog") + 3)
    assert (table.referee.standing.winner, table.referee.outcome.as_json()["fines"]) == ("Ann", [])
    assert scene.has_dealt_again


def test_the_old_top_card_after_a_shuffle_is_no_new_game():
    scene = Scene()
    table = scene.deal("red cow")
    assert (table.paused, table.referee.outcome.as_json()["fines"]) == (False, [])
    assert (scene.has_dealt_again, scene.game.asking) == (False, None)


@pytest.mark.parametrize("words_taught", [True, False])
def test_a_family_plays_three_games_without_a_tap(words_taught):
    cards = [Card.parse(f"{colour} dog") for colour in ("blue", "green", "yellow")]
    # The synthesiser slurs the other takes, and test_spotting.py has how many of them are understood untaught.
    answers = None if words_taught else {YES: word_bank()[YES][3:]}
    habits = replace(EVENING, slip=0, fan=1)
    played = play_evening(3, 3, 2, habits, cards=cards, to_the_end=False, words_taught=words_taught, answers=answers)
    story, counts = "\n".join(played.story), played.counts
    assert (counts["games begun"], counts["right winners"], counts["unjust fines"]) == (3, 3, 0), story
    assert re.findall(r"Let's play! \w+|\w+ begins!", story) == ["Let's play! Ann", "Ben begins!", "Cy begins!"]
    assert counts["questions"], story
