"""Each child's terms and the practice round, in Chromium against the real command and a simulated table."""

from pages import choose, expect_hands, look, press, type_in
from playwright.sync_api import expect
from puppets import Puppets, at_table, stored


def test_a_small_child_gets_her_own_terms_practises_and_is_fined_by_them(browser):
    puppets = Puppets()
    with at_table(browser, puppets) as page:
        page.goto(f"{page.url}#/set-up/players")
        press(page, "Ann's level and cards")
        press(page, "Easy")
        expect(page.locator("dialog summary")).to_contain_text("8 cards, at most 12")
        expect(page.get_by_label("Most cards")).to_be_hidden()
        look(page, "level")
        page.locator("dialog summary").click()
        type_in(page, "Cards at the start", "5")
        expect(page.get_by_label("Most cards")).to_have_value("9")
        type_in(page, "Most cards", "6")
        type_in(page, "How to say the name", "Ahn")
        look(page, "terms")
        choose(page, "Done")
        expect(page.locator(".terms").first).to_contain_text("Easy 5 cards, at most 6")
        look(page, "players-terms")

        page.goto(page.url.replace("players", "rules"))
        expect(page.locator(".deal")).to_contain_text("Deal: Ann 5, Ben 8, Cy 8.")
        assert stored().players[0].said_as == "Ahn"
        press(page, "Practise first")
        expect(page.get_by_text("Deal the cards, and turn one up.")).to_be_visible()
        puppets.clock.run(2)
        expect(page.get_by_text("Ann, lay a card that fits.")).to_be_visible()
        puppets.do("lay", 0, "blue dog")
        expect(page.locator(".checks .good")).to_have_count(2)
        press(page, "No such card")
        expect(page.get_by_text("Anyone, lay an animal")).to_be_visible()
        look(page, "practice")
        press(page, "Stop")

        press(page, "Start the game!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        puppets.do("lay", 0, "green cat")
        expect(page.locator(".ruling")).to_contain_text("Ann, lift just the top card.")
        expect(page.locator(".turn h1")).to_contain_text("Stop!")
        page.locator(".question .choices button").first.click()  # it was just one card
        expect(page.locator(".ruling.fine")).to_contain_text("You need blue, or a dog. Pick it up, and take one.")
        expect(page.locator(".mistake .card.blue")).to_be_visible()
        expect_hands(page, 6, 8, 8)
        look(page, "fine")
