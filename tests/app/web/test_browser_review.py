"""Looking back at a game in Chromium, against the real command and a simulated table."""

from pages import choose, expect_hands, look, press
from playwright.sync_api import expect
from puppets import Puppets, at_table, awkward_family
from tabletop import AWKWARD_NAMES
from waiting import until

from cocotaki.app.storage import home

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
    expect_hands(page, 4, 9, 5)
    press(page, "Undo")
    expect_hands(page, 4, 4, 5)
    press(page, "Give a fine")
    choose(page, ZOE, "No sound")
    expect_hands(page, 8, 4, 5)
    press(page, "Set a count")
    choose(page, NOA, "0")
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA} wins!")
    until(lambda: len(list(home.clips_folder().glob("*/*.mp4"))) >= 2)


def look_back(page, folder):
    def plays_a_clip():
        page.locator(".moment.overruled > button").first.click()
        expect(page.locator(":popover-open.evidence")).to_contain_text(f"{SUM}'s turn, on blue dog")
        clip = page.locator(":popover-open video")
        if page.url.startswith("file:"):
            clip.evaluate("clip => clip.play()")
        until(lambda: clip.evaluate("clip => clip.currentTime > 0.3 && clip.videoWidth > 0"))
        look(page, "clip")
        page.keyboard.press("Escape")

    plays_a_clip()
    look(page, "review")
    page.locator(".moment.fine > button").click()
    press(page, "Overrule this fine")
    expect(page.locator(".moment.overruled")).to_have_count(2)
    with page.expect_download() as download:
        press(page, "Web page with clips")
    download.value.save_as(folder / "game.html")
    press(page, "Delete this game")
    choose(page, "👍 Yes")
    expect(page.get_by_text("No games yet.")).to_be_visible()
    assert list(home.clips_folder().iterdir()) == []

    page.goto((folder / "game.html").as_uri())
    expect(page.locator(".mistakes bdi")).to_have_text(list(AWKWARD_NAMES))
    plays_a_clip()
