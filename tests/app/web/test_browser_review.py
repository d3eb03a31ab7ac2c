"""Looking back at a game in Chromium, against the real command and a simulated table."""

from observed import heard, laid
from pages import choose, expect_hands, look, more, pause_between_taps, press, serving, toast, visiting
from playwright.sync_api import expect
from puppets import Puppets, at_table, awkward_family, remember
from stored import store, unread
from tabletop import AWKWARD_NAMES, Tabletop
from waiting import until

from cocotaki.app.storage import home
from cocotaki.app.web.report import review_file

ZOE, SUM, NOA = AWKWARD_NAMES


def test_a_game_is_reviewed_exported_and_deleted(browser, tmp_path):
    puppets = Puppets()
    with at_table(browser, puppets, **awkward_family()) as page:
        play_with_two_fines(page, puppets)
        press(page, "Look back")
        look_back(page, tmp_path)


def play_with_two_fines(page, puppets):
    press(page, "Play!")
    expect(page.locator(".turn h1")).to_contain_text(f"{ZOE}'s turn")
    puppets.do("lay", 0, "blue dog")
    puppets.do("lay", 1, "green cat")
    page.locator(".question .choices button").first.click()  # it was just one card
    expect_hands(page, 4, 9, 5)
    press(page, "No fine")
    expect_hands(page, 4, 4, 5)
    name_a_card_meanwhile(page)
    more(page, "Give a fine")
    choose(page, ZOE, "No sound")
    expect_hands(page, 8, 4, 5)
    more(page, "Set a count")
    choose(page, NOA, "0")
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA} wins!")


def name_a_card_meanwhile(page):
    """In the review of the game that is being played, it is a correction at the table."""
    table, (log,) = page.url, home.sessions_folder().glob("*.jsonl")
    page.evaluate("name => location.hash = `#/review/${name}`", log.stem)
    page.locator(".moment > button").first.click()
    press(page, "That card was…")
    choose(page, "blue cat")
    expect(page.locator(":popover-open .narration")).to_contain_text(f"{ZOE} plays blue cat")
    pause_between_taps(page)
    press(page, "Take my answer back")
    expect(page.locator(":popover-open .narration")).to_contain_text(f"{ZOE} plays blue dog")
    page.goto(table)
    expect_hands(page, 4, 4, 5)


def look_back(page, folder):
    def plays_a_clip():
        page.locator(".moment.overruled > button").first.click()
        expect(page.locator(":popover-open.evidence")).to_contain_text(f"{SUM} plays green cat on blue dog.")
        clip = page.locator(":popover-open video")
        until(lambda: clip.evaluate("clip => clip.currentTime > 0.3 && clip.videoWidth > 0"))
        look(page, "clip")
        press(page, "Previous")
        expect(page.locator(":popover-open.evidence")).to_have_count(1)
        expect(page.locator(":popover-open .narration")).to_have_text(f"{ZOE} plays blue dog on blue cow.")
        page.keyboard.press("ArrowRight")
        expect(page.locator(":popover-open .narration")).to_contain_text("green cat")
        clip.evaluate("clip => { clip.loop = true; return clip.play() }")  # so that only closing can stop it
        page.keyboard.press("Escape")
        until(lambda: page.locator("video").evaluate_all("clips => clips.every(clip => clip.paused)"))

    expect(page.locator(".moment.win video")).to_be_attached()
    plays_a_clip()
    look(page, "review")
    press(page, "Best moments")
    until(lambda: page.locator("dialog video").evaluate("film => film.currentTime > 0.3 && film.videoWidth > 0"))
    with page.expect_download() as download:
        press(page, "Save the film")
    assert download.value.suggested_filename.endswith(".mp4")
    page.keyboard.press("Escape")
    page.locator(".moment.fine > button").click()
    pause_between_taps(page)
    press(page, "Overrule this fine")
    expect(page.locator(".moment.overruled")).to_have_count(2)
    look(page, "overruled")
    pause_between_taps(page)
    press(page, "Put the fine back")
    expect(page.locator(":popover-open .narration")).to_contain_text(f"The table fines {ZOE} 4")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        press(page, "Web page with clips")
    download.value.save_as(folder / "game.html")
    press(page, "Delete this game")
    choose(page, "👍 Yes")
    expect(page.get_by_text("No games yet.")).to_be_visible()
    assert list(home.clips_folder().iterdir()) == []
    page.go_back()
    expect(page.locator(".turn h1, .home h2")).to_be_visible()

    page.goto((folder / "game.html").as_uri())
    expect(page.locator(".mistakes bdi")).to_have_text(list(AWKWARD_NAMES))
    plays_a_clip()


def test_the_list_is_paged_and_searched_and_a_hebrew_review_is_stepped_through(browser):
    players = ("נועה", "Alexander B", "Alexander K", *(f"Child {number}" for number in range(7)))
    game = Tabletop(laid(2, "נועה", "red cow"), heard(2.1, "cow"), laid(9, "Alexander B", "red dog"), players=players)
    log = home.session_path(game.finish()).read_text("utf-8")
    for number in range(25):
        source = '"source":"party.mp4"' if number == 3 else '"source":"live"'
        copy = log.replace('"source":"live"', source).replace(
            game.stored.header.started[:10], f"2020-01-{number // 5 + 1:02}"
        )
        (home.sessions_folder() / f"2020-{number:02}.jsonl").write_text(copy, "utf-8")
    (home.sessions_folder() / "2021.jsonl").write_text("not a log")
    remember(language="he")
    with serving() as server, visiting(browser, server.url + "#/games", expected=["400"]) as page:
        rows = page.locator(".games li")
        expect(rows).to_have_count(20)
        look(page, "games-hebrew")
        page.locator(".games .danger").click()
        page.locator("dialog .choices button").first.click()
        expect(page.locator(".games .danger")).to_have_count(0)
        expect(page.locator(".games h2")).to_have_count(5)
        page.locator(".games .choices button").click()
        expect(rows).to_have_count(6)
        page.get_by_role("searchbox").fill("party")
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text("party.mp4")
        rows.locator("a").click()
        expect(page.locator(".moment")).to_have_count(2)
        look(page, "review-hebrew")
        page.locator(".moment.fine > button").click()
        look(page, "moment-hebrew")
        page.keyboard.press("ArrowLeft")
        expect(page.locator(":popover-open .narration")).to_contain_text("Alexander B")
        page.locator(":popover-open .previous").click()
        expect(page.locator(":popover-open .narration")).to_contain_text("נועה")
        page.goto(server.url + "#/review/2021")
        expect(page.locator(".home h2")).to_be_visible()


def test_under_the_filter_steps_lead_from_one_fine_to_the_next_in_a_saved_page_too(browser, tmp_path):
    cards = [("Ann", "red cow", "cow"), ("Ben", "red dog", None), ("Cy", "red cat", "cat"), ("Ann", "red dog", None)]
    game = Tabletop()
    for player, card, call in cards:
        game.give(laid(game.now + 5, player, card), *[heard(game.now + 5.1, call)] * bool(call), wait=8)
    (saved := tmp_path / "game.html").write_text(review_file("game", game.stored, game.table.messages, True), "utf-8")
    with visiting(browser, saved.as_uri()) as page:
        sheet = page.locator(".evidence:popover-open")
        page.get_by_label("Only fines and doubts").check()
        expect(page.locator(".moment > button:visible")).to_have_count(2)
        page.locator(".moment > button").first.click()
        press(page, "Next")
        expect(sheet).to_contain_text("Cy plays red cat")
        expect(sheet).to_be_visible()
        expect(page.get_by_role("button", name="Next")).to_have_count(0)
        page.keyboard.press("ArrowLeft")
        expect(sheet).to_contain_text("Ann plays red cow")
        page.keyboard.press("Escape")
        page.get_by_label("Only fines and doubts").uncheck()
        page.locator(".moment > button").first.click()
        page.keyboard.press("ArrowRight")
        expect(sheet).to_contain_text("Ben plays red dog")


def test_an_unread_card_is_named_and_a_doubt_is_settled(browser):
    unclear = laid(9, "Ann", "blue frog"), heard(9, "dog"), heard(9.1, "cow")
    store(laid(3, "Ann", "blue dog"), heard(3, "dog"), unread(6, "Ben"), heard(6, "dog"), *unclear)
    with serving() as server, visiting(browser, server.url + "#/games") as page:
        expect(page.locator(".games li")).to_contain_text("1 unread card, 1 open doubt")
        page.locator(".games li a").click()
        expect(page.locator(".mistakes")).not_to_contain_text("No mistakes!")
        look(page, "unjudged")
        press(page, "Look at them")
        look(page, "unread")
        press(page, "Name this card")
        look(page, "naming")
        choose(page, "blue cat")
        assert "I have judged the game again." in toast(page, "A new fine for Ben: Wrong sound.")
        look(page, "named")
        press(page, "That card was…")
        choose(page, "blue dog")
        toast(page, "Ben's fine is withdrawn")
        press(page, "Next question")
        look(page, "doubt")
        pause_between_taps(page)
        press(page, "No mistake")
        expect(page.locator(":popover-open .answers")).to_contain_text("No mistake")
        expect(page.locator(".unjudged")).to_have_count(0)
        expect(page.locator(".mistakes .good")).to_have_count(2)
