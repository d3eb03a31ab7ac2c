"""What a family keeps, in Chromium: boxes, voices, their data and a report."""

import zipfile

import pytest
from observed import heard, laid
from pages import PHONE, choose, look, press, serving, toast, type_in, visiting
from playwright.sync_api import expect
from puppets import remember, stored
from staged import builtin
from tabletop import Tabletop
from waiting import until

from cocotaki.app.storage import home
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.vision.deck import Deck

# The fields whose label is wider than they are.
CUT_OFF = """[...document.querySelectorAll("input[placeholder], select")].flatMap((field) => {
  const [pen, style] = [document.createElement("canvas").getContext("2d"), getComputedStyle(field)];
  const label = field.placeholder ?? field.selectedOptions[0].text;
  pen.font = style.font;
  const room = field.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  return pen.measureText(label).width > room + 1 ? [label] : [];
})"""


@pytest.fixture(autouse=True)
def taught():
    Deck(builtin().takes[:-6]).save(home.deck_path("our cards"))
    takes = [(call, who, clip_bank()[call][0]) for call, who in (("cow", "Ann"), ("dog", "Ben"))]
    Voices.from_takes(takes).save(home.voices_path("our voices"))
    # No camera has this name.
    remember(deck="our cards", voices="our voices", camera="unplugged")


def test_boxes_and_voices_are_kept_renamed_and_erased(browser):
    with serving() as server, visiting(browser, server.url + "#/set-up/deck") as page:
        expect(page.get_by_text("There is no picture from the camera")).to_be_visible()
        press(page, "Change Our cards")
        look(page, "box-label")
        type_in(page, "A new name", "Oma's box")
        expect(page.locator(".thing[aria-pressed=true]")).to_contain_text("Oma's box")

        press(page, "Teach the missing cards")
        expect(page.locator("[data-face]")).to_be_visible()
        with visiting(browser, server.url + "#/set-up") as second:
            expect(second.get_by_text("A lesson is running on another step")).to_be_visible()
        expect(page.locator("[data-face]")).to_be_visible()

        press(page, "Sounds")
        press(page, "The built-in English calls")
        until(lambda: stored().voices is None)
        page.get_by_role("button", name="Our voices").first.click()
        page.get_by_text("Listen to a take").click()
        with page.expect_response("**/voices/take*") as take:
            press(page, "Listen to dog by Ben")
        assert take.value.ok

        press(page, "Your data")
        expect(page.locator("[data-part=boxes]")).to_contain_text("Oma's box")
        press(page, "Erase Our voices")
        choose(page, "👍 Yes")
        expect(page.locator("[data-part=voices]")).to_contain_text("0 kB")
    assert (stored().voices, stored().deck) == (None, "our cards")


def test_start_waits_for_a_choice_that_is_still_being_saved(browser):
    with serving() as server, visiting(browser, server.url + "#/set-up/rules") as page:
        held, started = [], []
        page.route("**/api/settings", lambda route: held.append(route))
        page.route("**/api/game/start", lambda route: (started.append(stored().clips), route.fulfill(json={})))
        press(page, "No clips")
        press(page, "Start the game!")
        page.evaluate("fetch('/api/words')")  # by now, a start that did not wait has been sent
        held[0].continue_()
        page.wait_for_url("**/table")
    assert started == ["off"]


def test_two_screens_that_add_a_player_at_once_keep_both(browser):
    with serving() as server, visiting(browser, server.url + "#/set-up/players") as page:
        other = {"players": [*stored().model_dump(mode="json")["players"], {"name": "Di"}]}

        def overtake(route):
            page.request.post(server.url + "api/settings", data=other)
            route.continue_()

        page.route("**/api/settings*", overtake, times=1)
        type_in(page, "Name", "Ed")
        expect(page.locator(".roster")).to_contain_text("Ed")
    assert [player.name for player in stored().players] == ["Ann", "Ben", "Cy", "Di", "Ed"]


def test_a_screen_that_overrules_too_late_catches_up(browser):
    name = Tabletop(laid(3, "Ann", "red cow"), heard(3, "cow"), deck="our cards").finish()
    with serving() as server, visiting(browser, server.url + f"#/review/{name}", expected=["400"]) as page:
        page.locator(".moment.fine > button").click()
        with visiting(browser, page.url) as other:
            other.locator(".moment.fine > button").click()
            press(other, "Overrule this fine")
            expect(other.locator(".moment.overruled")).to_have_count(1)
        press(page, "Overrule this fine")
        assert toast(page, "already been taken back")
        expect(page.get_by_role("button", name="Put the fine back")).to_be_visible()


def test_a_wrong_ruling_is_previewed_and_saved(browser):
    name = Tabletop(laid(3, "Ann", "red cow"), heard(3, "cow"), deck="our cards").finish()
    with serving() as server, visiting(browser, server.url + f"#/review/{name}") as page:
        page.locator(".moment.fine > button").click()
        press(page, "This was wrong")
        expect(page.locator("dialog .note")).to_contain_text("Player 1")
        page.get_by_label("What really happened?").fill("Ann's card was blue")
        expect(page.get_by_text("Player 1's card was blue")).to_be_visible()  # while the field has the focus
        page.get_by_label("With sound").check()
        look(page, "wrong")
        with page.expect_download() as download:
            press(page, "Save the file")
        assert zipfile.ZipFile(download.value.path()).namelist() == ["report.json", "session.jsonl", "deck.npz"]
        assert b"Player 1's card was blue" in zipfile.ZipFile(download.value.path()).read("report.json")
        # Windows and macOS write this onto the file.
        assert "Ann" not in download.value.url and name not in download.value.url


def test_every_label_fits_a_phone_in_every_language(browser):
    shown = {"set-up/camera": ".cause", "set-up/players": ".roster li", "set-up/deck": ".faces"}
    shown |= {"set-up/sounds": "details", "set-up/rules": ".deal", "data": ".parts"}
    with serving() as server, visiting(browser, server.url) as page:
        for language in ("en", "de", "he"):
            page.request.post(server.url + "api/settings", data={"language": language})
            expect(page.locator("html")).to_have_attribute("lang", language)
            for address, part in shown.items():
                page.goto(f"{server.url}#/{address}")
                expect(page.locator(part).first).to_be_visible()
                look(page, f"{address.split('/')[-1]}-{language}")
                page.set_viewport_size(PHONE)
                assert page.evaluate(CUT_OFF) == []
