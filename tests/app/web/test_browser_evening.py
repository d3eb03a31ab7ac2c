"""Two games and a podium, steered by the cards and by keys, in Chromium against the real command."""

from pages import choose, expect_hands, look, pause_between_taps, press
from playwright.sync_api import expect
from puppets import Puppets, at_table

from cocotaki.datasets.games.stage import EveningStage

UNCONTESTED = 4  # seconds after its ruling, by when a last card that nobody has heard wins


def press_key(page, code, letter):
    """As a Hebrew keyboard sends it."""
    pause_between_taps(page)
    page.dispatch_event("body", "keydown", {"code": code, "key": letter})


def test_a_fresh_deal_starts_the_next_game_and_the_evening_ends_on_a_podium(browser):
    puppets = Puppets(stage=EveningStage, size=(560, 400), card_height=68)
    with at_table(browser, puppets, hand=1, rotate_starter=True, clips="off") as page:
        turn = page.locator(".turn h1")
        press(page, "Play!")
        expect(turn).to_contain_text("Ann's turn")
        page.keyboard.press("Space")
        expect(turn).to_contain_text("Paused")
        press_key(page, "Space", " ")
        expect(turn).to_contain_text("Ann's turn")
        puppets.do("lay", 0, "red cow")
        puppets.clock.run(UNCONTESTED)
        expect(turn).to_contain_text("Ann wins")
        expect(page.locator(".hands li").first.get_by_role("img", name="Wins: 1")).to_be_visible()
        look(page, "won")

        puppets.do("gather", 0)
        puppets.clock.run(5)  # the shuffle
        puppets.do("deal_again", 0, 1, "green dog")
        expect(turn).to_contain_text("Ben's turn")
        expect_hands(page, 1, 1, 1)
        puppets.do("lay", 2, "blue cat")
        expect(page.locator(".fines li")).to_have_count(1)
        press_key(page, "KeyF", "כ")
        expect(page.locator(".fines li")).to_have_count(0)
        puppets.clock.run(UNCONTESTED)
        expect(turn).to_contain_text("Cy wins")
        look(page, "second-game")

        press_key(page, "KeyM", "צ")
        choose(page, "End the evening")
        expect(page.locator(".podium ol li").first).to_contain_text("Ann")
        expect(page.locator(".merits li")).to_have_count(3)
        look(page, "podium")
