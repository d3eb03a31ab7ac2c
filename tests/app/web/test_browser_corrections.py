"""Corrections one after another, as a family makes them, in Chromium against the real command."""

import time

from pages import PHONE, choose, expect_hands, look, more, pause_between_taps, press, toast, type_in, visiting
from playwright.sync_api import expect
from puppets import Puppets, at_table, stored
from waiting import until

TAP_UNDO_AS_IT_CHANGES = """void new MutationObserver((_, observer) => {
  if (!document.querySelector(".tools .redo")) return;
  observer.disconnect();
  document.querySelector(".tools .undo").click();
}).observe(document.querySelector(".tools"), { childList: true, subtree: true })"""


def expect_top(page, card):
    expect(page.locator(".top .card")).to_have_attribute("aria-label", card)


def test_a_fine_is_disputed_undone_and_redone(browser):
    puppets = Puppets()
    with at_table(browser, puppets, clips="off") as page:
        undo, redo = page.locator("dialog .undo"), page.locator("dialog .redo")
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        expect(page.locator(".tools button:visible")).to_have_count(5)
        puppets.do("lay", 2, "green cat")
        expect_hands(page, 8, 8, 12)
        expect(page.locator(".lion")).to_have_attribute("data-mood", "frowning")
        assert "%" not in page.inner_text(".table")
        look(page, "fine")

        press(page, "Show me")
        expect(page.locator(".turn h1")).to_contain_text("Paused")
        until(lambda: page.locator("dialog video").evaluate("clip => clip.currentTime > 0.3 && !clip.muted"))
        look(page, "show-me")
        page.reload()
        expect(page.locator(".ruling")).to_contain_text("A fine is being looked at.")
        look(page, "show-me-reloaded")
        press(page, "Show me")
        choose(page, "Fine stands")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")

        press(page, "Grown-ups")
        expect(page.locator(".reasons")).to_contain_text("% sure")
        expect(undo).to_contain_text("Cy's fine")
        undo.click()
        expect(undo).to_contain_text("Cy's green cat")
        assert toast(page, "Taken back") == "Taken back: Cy's fine."
        look(page, "redo")
        pause_between_taps(page)
        expect(redo).to_be_visible()
        page.keyboard.press("R")
        expect_hands(page, 8, 8, 12)
        pause_between_taps(page)
        undo.dblclick(delay=100)
        expect_hands(page, 8, 8, 7)
        puppets.clock.run(1)  # a second undo would have taken effect by now
        pause_between_taps(page)
        expect_top(page, "green cat")
        page.keyboard.press("Escape")

        puppets.do("lay", 0, "green dog")
        expect_hands(page, 7, 8, 7)
        page.keyboard.press("C")
        expect(page.locator("dialog")).to_contain_text("This changes: Ann's green dog")
        choose(page, "blue dog")
        expect(page.locator(".question")).to_contain_text("How many cards did Ann lay?")
        expect(page.locator(".tools .undo")).to_contain_text("the card was blue dog")
        page.keyboard.press("U")  # with the menu shut
        expect(page.locator(".question")).to_be_hidden()
        expect_hands(page, 7, 8, 7)
        expect_top(page, "green dog")

        more(page, "Give a fine")
        choose(page, "Cy", "No sound")
        expect_hands(page, 7, 8, 11)
        more(page, "Accuse")
        choose(page, "Ann", "Cy")
        expect(page.locator(".ruling")).to_contain_text("Ann is right")
        pause_between_taps(page)
        press(page, "No fine")
        expect(page.locator(".hands li").last.locator("b")).to_have_text("7")


def test_a_win_is_taken_back_a_newcomer_is_dealt_in_and_a_dialog_ends_with_its_game(browser):
    with at_table(browser, Puppets()) as page:
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        press(page, "Grown-ups")
        look(page, "more")
        choose(page, "Players")
        page.locator("dialog").get_by_role("button", name="Leaves").first.click()
        expect_hands(page, 8, 8)
        type_in(page, "Name", "Dee")
        choose(page, "Cy")
        expect_hands(page, 8, 8, 8)
        page.keyboard.press("Escape")
        until(lambda: stored().seats == {"Ben": 290, "Cy": 70, "Dee": 170})

        more(page, "Set a count")
        choose(page, "Cy", "0")
        expect(page.locator(".turn h1")).to_contain_text("Cy wins!")
        look(page, "won")
        press(page, "No, Cy still has cards")
        choose(page, "2")
        expect_hands(page, 8, 2, 8)
        expect(page.locator(".turn h1")).to_contain_text("'s turn")

        more(page, "Set a count")
        page.evaluate("fetch('/api/game/end', {method: 'POST'})")  # from another screen
        expect(page.locator("dialog")).to_have_count(0)
        press(page, "New game")
        expect(page.locator(".home .who bdi")).to_have_text(["Ben", "Cy", "Dee"])
        assert page.evaluate("fetch('/api/games/latest/unfinished').then(reply => reply.json())") is None


def middle(button):
    box = button.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def touch_twice(page, button):
    """With stated times, so that a busy machine cannot pull the touches apart."""
    screen, finger, now = page.context.new_cdp_session(page), middle(button), time.time()
    for step, (kind, points) in enumerate([("touchStart", [finger]), ("touchEnd", [])] * 2):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": now + step / 12})


def test_a_double_tap_answers_no_dialog_and_two_screens_undo_once(browser):
    with at_table(browser, Puppets()) as laptop, visiting(browser, laptop.url + "#/table", PHONE) as phone:
        press(laptop, "Play!")
        expect(phone.locator(".turn h1")).to_contain_text("Ann's turn")
        touch_twice(phone, phone.locator(".tools").get_by_role("button", name="Grown-ups"))
        choose(phone, "Give a fine")
        phone.mouse.dblclick(**middle(phone.locator("dialog").get_by_role("button", name="Cy")), delay=50)
        choose(phone, "No sound")
        expect_hands(laptop, 8, 8, 12)
        more(phone, "Accuse")
        phone.mouse.click(5, 5)
        expect(phone.locator("dialog")).to_have_count(0)

        press(laptop, "Show me")
        expect(phone.locator(".turn h1")).to_contain_text("Paused")
        press(phone, "Go on")
        expect(laptop.locator("dialog")).to_have_count(0)

        more(phone, "Set a count")
        choose(phone, "Ann", "5")
        expect_hands(laptop, 5, 8, 12)
        laptop.evaluate(TAP_UNDO_AS_IT_CHANGES)
        pause_between_taps(phone)
        press(phone, "Grown-ups")
        phone.locator("dialog .undo").click()
        expect(laptop.locator(".tools .redo")).to_be_attached()
        more(laptop, "Set a count")
        choose(laptop, "Ben", "6")
        expect_hands(laptop, 8, 6, 12)
