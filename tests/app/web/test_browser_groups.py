"""A teacher's class and a child's page, in Chromium against the real command."""

from pages import PHONE, choose, look, press, serving, tap, type_in, visiting
from playwright.sync_api import expect
from puppets import Puppets, at_table, remember, stored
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


def test_a_group_is_changed_and_its_children_are_swapped_on_two_screens(browser):
    names = ["Ann", "Ben", "Cy", *(f"Child {number}" for number in range(11, 0, -1))]
    children = [{"name": name, "id": f"c{number}"} for number, name in enumerate(names)]
    groups = [{"name": "1a", "children": [child["id"] for child in children[:-1]]}, {"name": "1b"}]
    remember(children=children, groups=groups, camera="unplugged")
    with (
        serving() as server,
        visiting(browser, f"{server.url}#/children") as page,
        visiting(browser, f"{server.url}#/children", PHONE) as phone,
    ):
        for name in ("Ben", "Child 7"):
            tap(page.locator(".tiles").get_by_role("button", name=name))
        expect(phone.locator(".today .who bdi")).to_have_text(["Ann", "Child 7", "Cy"])

        for screen in (page, phone):
            press(screen, "1a")
            press(screen, "Change the group")
        choose(page, "Child 1")
        tap(page.locator("dialog").get_by_role("button", name="Ben"))
        expect(phone.locator("dialog [aria-pressed=false] bdi")).to_have_text(["Ben"])
        page.get_by_label("The group's name").fill("2a")
        choose(page, "Done")
        expect(page.locator(".groups [aria-pressed=true]")).to_have_text("2a")
        expect(phone.locator("dialog")).to_have_count(0)
        expect(page.locator(".tiles li")).to_have_count(13)

        press(page, "Add children")
        page.get_by_label("Names").fill("Di")
        page.keyboard.press("Escape")
        press(page, "Add children")
        expect(page.get_by_label("Names")).to_have_value("Di")

        phone.goto(f"{server.url}#/start")
        phone.get_by_text("Other children").click()
        expect(phone.locator("details bdi").first).to_have_text("Child 1")
        for count, name in enumerate(("Child 2", "Child 10"), 4):
            expect(phone.get_by_role("button", name="Ben")).to_have_count(0)  # he is no longer in their group
            tap(phone.get_by_role("button", name=name))
            expect(phone.locator(".roster li")).to_have_count(count)

        page.keyboard.press("Escape")
        press(page, "Change the group")
        press(page, "Delete the group")
        choose(page, "👍 Yes")
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".tiles li")).to_have_count(14)
        assert [group.name for group in stored().groups] == ["1b"]


def test_after_a_win_the_podium_suggests_levels_and_the_next_children_are_a_tap_away(browser):
    for _ in range(5):
        played({"Ann": "." * 10, "Ben": "." * 10}, "Ann", level="easy")
    puppets = Puppets(size=(560, 400), card_height=68)
    with at_table(browser, puppets, hand=1, strictness="easy", clips="off") as page:
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        puppets.do("lay", 0, "red cow")
        puppets.clock.run(4)
        expect(page.locator(".turn h1")).to_contain_text("Ann wins")
        press(page, "Children")
        look(page, "all-links")
        press(page, "Clear the table")
        expect(page.locator("nav").get_by_role("link", name="Table")).to_have_count(0)  # it waits for no deal
        for name in ("Ben", "Ann"):
            tap(page.locator(".tiles").get_by_role("button", name=name))
        expect(page.locator(".today .who bdi")).to_have_text(["Ben", "Ann"])

        page.evaluate("import('/static/evening.js').then(({ endEvening }) => endEvening())")
        page.evaluate("location.hash = '#/table'")
        expect(page.locator(".podium .suggestion")).to_have_count(2)
        press(page, "Move up: Ann")
        expect(page.locator(".podium .suggestion")).to_have_count(1)
        press(page, "Not yet: Ben")
        expect(page.locator(".podium .suggestion")).to_have_count(0)
        assert [stored().level_of(player) for player in stored().players] == ["easy", "full"]
