"""From an empty data folder to a refereed card, in Chromium, with cards that nobody has taught."""

import numpy as np
from pages import expect_hands, look, press, serving, tap, type_in, visiting
from playwright.sync_api import expect
from puppets import Puppets, at_table, stored
from staged import hide_draw_pile
from stepped import STEPPED

from cocotaki.app.storage import home
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import made_up_deck
from cocotaki.vision.cards import quads

SEATS = 20, 130, 250  # nobody sits where the referee would assume
COUNT_TAPS = "addEventListener('pointerup', () => (window.taps = (window.taps ?? 0) + 1), true)"


def test_a_first_game_takes_two_taps_and_leaves_a_box_and_the_seats(browser):
    puppets = Puppets(art=made_up_deck(np.random.default_rng(3)), seats=SEATS)
    assert not [path for path in home.folder().iterdir() if path != home.speech_folder()]
    with (
        puppets.camera() as webcam,
        serving(command=STEPPED, STEPPED_SOURCE=webcam) as server,
        visiting(browser, server.url) as page,
    ):
        page.evaluate(COUNT_TAPS)
        press(page, "Start a game")
        for name in ("Ann", "Ben", "Cy"):
            type_in(page, "Name", name)
        expect(page.locator(".advice")).to_contain_text("I can see the card well")
        look(page, "first-game")
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        expect(page.get_by_text("I am still learning your cards")).to_be_visible()
        puppets.do("lay", 0, "red cow")
        expect_hands(page, 7, 8, 8)
        assert page.evaluate("taps") == 2

        puppets.do("lay", 1, "red dog")
        puppets.do("lay", 2, "green dog")
        expect_hands(page, 7, 7, 7)
        expect(page.locator(".met li")).to_have_count(5)
        look(page, "first-game-table")
        assert [player.seat for player in stored().players] == [None] * 3
        tap(page.locator(".view .note").get_by_role("button", name="Ann"))

        # With no microphone it cannot know the animals. A grown-up names them while the game goes on.
        page.goto(f"{server.url}#/new-cards/our cards")
        rows = page.locator(".new-cards .doubted")
        expect(rows).to_have_count(2)
        tap(rows.first.get_by_role("button", name="All animals"))
        type_in(page, "Another animal", "Goat")
        tap(rows.first.get_by_role("button", name="All animals"))
        tap(page.locator("dialog").get_by_role("button", name="dog"))
        expect(rows).to_have_count(0)
        look(page, "new-cards")
        press(page, "Keep them")
        expect(page.locator(".met li")).to_have_count(0)
        puppets.do("lay", 0, "green cow")
        expect(page.locator(".top").get_by_role("img", name="green goat")).to_be_visible()

    faces = {"back", "blue goat", "red goat", "red dog", "green dog", "green goat"}
    assert (stored().deck, set(map(str, home.load_deck("our cards").faces))) == ("our cards", faces)
    assert "goat" in stored().animals
    assert max(map(quads.degrees_apart, stored().seats.values(), SEATS)) < 20


def test_if_a_draw_may_have_gone_unseen_before_the_first_card_one_tap_names_the_seats(browser):
    puppets = Puppets(stage=lambda *given: hide_draw_pile(Stage(*given)), seats=SEATS)
    with at_table(browser, puppets, players=[{"name": name} for name in ("Ann", "Ben", "Cy")]) as page:
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        for seat, face in ((1, "red cow"), (2, "red dog"), (0, "red cat"), (1, "red sheep")):
            puppets.do("lay", seat, face)
        assert [player.seat for player in stored().players] == [None] * 3
        question = page.locator(".view .note").filter(has_text="Who sits where the picture shows Ann?")
        look(page, "first-game-seats")
        tap(question.get_by_role("button", name="Ben"))
        expect(question).to_be_hidden()
        puppets.do("lay", 2, "red lion")
        expect(page.locator(".ruling")).to_contain_text("Cy plays red lion")
    assert max(map(quads.degrees_apart, stored().seats.values(), SEATS)) < 20
