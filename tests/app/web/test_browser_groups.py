"""A teacher's class and a child's page, in Chromium against the real command."""

from pages import choose, look, press, serving, tap, type_in, visiting
from playwright.sync_api import expect
from puppets import remember, stored
from weeks import played


def test_a_teacher_pastes_a_class_taps_a_table_and_moves_a_child_up_and_erases_one(browser):
    remember(players=[], children=[{"name": "Ben", "level": "easy"}], camera="unplugged")
    for cards in ["ss.s......"] * 3 + ["." * 10] * 5:
        game = played({"Ben": cards, "<b>Mia": "."}, "Ben", level="easy")
    with serving() as server, visiting(browser, server.url) as page:
        press(page, "Children")
        press(page, "New group")
        type_in(page, "The group's name", "1a")
        page.get_by_label("Names").fill("\n".join(["Name", "<b>Mia", "Ben", *(f"Child {n}" for n in range(28))]))
        choose(page, "Next")
        tap(page.locator(".listed button").first)
        page.get_by_label("Ben is the Ben whom I know already").uncheck()
        choose(page, "Add 30 children")
        expect(page.locator(".tiles li")).to_have_count(30)
        second_ben = page.locator(".tiles").get_by_role("button", name="Ben 2")
        for tile in (page.get_by_role("button", name="Child 27"), second_ben, page.get_by_role("button", name="Mia")):
            tap(tile)
        expect(page.locator(".today .who bdi")).to_have_text(["Child 27", "Ben 2", "<b>Mia"])
        expect(second_ben).to_have_attribute("data-place", "2")
        look(page, "children")

        press(page, "Everybody")
        page.get_by_role("link", name="Ben's page").click()
        expect(page.locator(".figures b")).to_have_text(["0", "0", "0"])  # Mia is in the other Ben's group
        page.go_back()
        page.get_by_role("link", name="Ben 2's page").click()
        expect(page.locator(".figures b")).to_have_text(["8", "8", "10"])
        expect(page.locator(".slips")).to_contain_text("fadingEarlier 9 in 40 cards, lately 0 in 40.")
        press(page, "Ben 2's animal")
        expect(page.get_by_role("button", name="panda")).to_be_disabled()
        choose(page, "bat")
        expect(page.locator("header .badge")).to_have_text("🦇")
        press(page, "Ben 2's level and cards")
        press(page, "Learning")
        choose(page, "Done")
        expect(page.locator(".terms")).to_contain_text("Learning 8 cards, at most 10")
        look(page, "child")

        for _ in range(5):
            played({"Ben 2": "." * 10, "Di": "."}, "Di", level="learning", started="2999-01-01T12:00:00+00:00")
        page.goto(f"{server.url}#/")
        press(page, "Move up")
        expect(page.locator(".suggestion")).to_have_count(0)
        assert stored().child("Ben 2").level == "easy"

        page.goto(f"{server.url}#/review/{game.stem}")
        expect(page.locator(".who", has_text="Ben").first).to_have_text("🦇Ben")
        page.goto(f"{server.url}#/data")
        press(page, "Erase <b>Mia")
        expect(page.locator("dialog")).to_contain_text('with "Somebody" in this child')
        press(page, "🗑️ Erase")
        expect(page.locator("[data-part=players] li")).to_have_count(30)
        assert "Mia" not in game.read_text("utf-8")
