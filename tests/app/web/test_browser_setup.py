"""The set-up in Chromium, against the real command and a simulated table."""

import re
import subprocess

import numpy as np
from loopback import RAW, mjpeg_camera
from pages import PATIENCE, expect_hands, look, press, serving, tap, toast, type_in, visiting
from playwright.sync_api import expect
from pulse import pulse_room
from puppets import SEATS, Puppets, remember, serving_stepped, stored
from tabletop import AWKWARD_NAMES
from waiting import until

from cocotaki.app.storage import home
from cocotaki.audio import RATE
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.vision.cards import quads

ZOE, SUM, NOA = AWKWARD_NAMES


def test_a_first_evening_from_set_up_to_the_first_card(browser):
    puppets = Puppets(mirrored=True)
    with puppets.camera() as camera:
        remember(camera=f"{camera}?another", players=[], microphone="")
        with serving_stepped(camera) as server, visiting(browser, server.url) as page:
            press(page, "Set up")
            aim_the_camera(page, camera)
            seat_the_players(page, puppets)
            teach_the_cards(page, puppets)
            choose_the_rules(page)
            expect(page.locator(".turn h1")).to_contain_text(f"{ZOE}'s turn")
            puppets.do("lay", 0, "red dog")
            expect_hands(page, 4, 5, 5)


def aim_the_camera(page, camera):
    type_in(page, "Or a phone camera's address", camera)
    expect(page.get_by_text("There is no microphone")).to_be_visible()
    page.get_by_role("combobox", name="Microphone").select_option(label="None: judge only the cards")
    expect(page.locator(".advice")).to_contain_text("I can see the card well")
    look(page, "camera")
    press(page, "Next")


def seat_the_players(page, puppets):
    for name in AWKWARD_NAMES:
        type_in(page, "Name", name)
    expect(page.locator(".roster bdi")).to_have_text(list(AWKWARD_NAMES))
    expect(page.locator("polygon.discard")).to_be_attached()
    press(page, "Find our seats")
    for seat, name in enumerate(AWKWARD_NAMES):
        expect(page.get_by_text(f"{name}, touch the pile!")).to_be_visible()
        if seat == 1:
            look(page, "reach")
        puppets.do("nudge", seat)
    expect(page.get_by_text("the picture is mirrored")).to_be_visible()
    look(page, "players")
    pile = page.locator("polygon.discard")
    mirrored = pile.get_attribute("points")
    press(page, "Flip the picture")
    expect(pile).not_to_have_attribute("points", mirrored)  # the markers move with it
    expect(page.get_by_text("the picture is mirrored")).to_be_hidden()
    assert max(map(quads.degrees_apart, stored().seats.values(), SEATS)) < 20

    seats = list(stored().seats.values())
    for old, new in ((SUM, "Sam"), ("Sam", SUM)):
        tap(page.get_by_title(f"Rename {old}"))
        look(page, "rename")
        type_in(page, "A new name", new)
        expect(page.locator(".roster bdi")).to_have_text([ZOE, new, NOA])
    assert list(stored().seats.values()) == seats

    press(page, f"A grown-up helps {ZOE}")
    box = page.locator(".picture").bounding_box()
    page.locator(".marker.helpers").hover()
    page.mouse.down()
    placed = pile.get_attribute("points")
    puppets.do("drift", 0)  # the piles are found anew under the finger
    expect(pile).not_to_have_attribute("points", placed)
    card = pile.bounding_box()
    page.mouse.move(card["x"] + card["width"] / 2, box["y"] + 10, steps=3)
    page.mouse.up()
    until(lambda: quads.degrees_apart(stored().helpers[ZOE], 0) < 15)
    press(page, "Next")


def teach_the_cards(page, puppets):
    for animal in ("cow", "cat", "sheep", "frog", "donkey", "rooster", "lion"):
        page.get_by_role("button", name=animal, pressed=True).click()
    expect(page.locator(".animals [aria-pressed=true]")).to_have_text(["dog"])
    look(page, "deck")
    press(page, "Teach a new box")
    type_in(page, "Another card: green pig", "Green Cat")
    expect(page.get_by_role("link", name="Next")).to_be_hidden()
    for face in ("green cat", "red dog", "yellow dog", "green dog", "blue dog"):
        expect(page.locator("[data-face]")).to_have_text(face)
        puppets.do("lay", 0, face)
        if face == "red dog":
            expect(page.locator("[data-face]")).to_have_text("yellow dog")
            press(page, "Stop")
            expect(page.get_by_text("The lesson for 'Our cards' is not finished.")).to_be_visible()
            look(page, "stopped")
            press(page, "Teach the missing cards")
    for face in ("butterfly", "card back"):
        expect(page.locator("[data-face]")).to_have_text(face)
        look(page, "lesson")
        press(page, "Skip")
    expect(page.get_by_text("Still missing: butterfly, card back")).to_be_visible()
    expect(page.get_by_text("5 of 7")).to_be_visible()
    look(page, "lesson-end")
    press(page, "Done")
    expect(page.get_by_text("Cards that I do not know yet: 1")).to_be_visible()
    assert len(home.load_deck(stored().deck).faces) == 5
    press(page, "Next")


def choose_the_rules(page):
    expect(page.get_by_text("Animal warm-up")).to_be_visible()
    look(page, "sounds")
    press(page, "Next")
    type_in(page, "Cards for each player", "5")
    page.get_by_label("Third Sheep").check()
    expect(page.get_by_text("Deal 5 cards each")).to_be_visible()
    look(page, "rules")
    press(page, "Start the game!")


def test_the_warm_up_hears_a_real_microphone(browser):
    bank = clip_bank()
    with pulse_room() as room, mjpeg_camera(Puppets().frame) as camera:
        remember(camera=camera, microphone="", animals=["cow"], players=[{"name": "Ann"}, {"name": "Ben"}])
        with serving(environment=room) as server, visiting(browser, server.url + "#/set-up/sounds") as page:
            press(page, "Start the warm-up")
            expect(page.get_by_text("Ann, what does the cow say?")).to_be_visible()
            look(page, "warm-up")
            stars = page.get_by_role("progressbar")

            def is_heard(peak, sign):
                # A moo counts only once the referee has finished asking.
                moo = np.pad(peak * bank["cow"][0] / np.abs(bank["cow"][0]).max(), RATE)
                moo = (moo + np.random.default_rng(0).normal(0, 0.002, len(moo))).clip(-1, 1).astype(np.float32)
                subprocess.run(["pacat", "--playback", *RAW], input=moo.tobytes(), env=room, check=True)
                return sign.is_visible()

            until(lambda: is_heard(3, page.get_by_text("That was too loud")))
            expect(stars).to_have_attribute("aria-valuenow", "0")
            look(page, "too-loud")
            until(lambda: is_heard(0.3, stars.filter(has_text="★")))
            while (done := stars.get_attribute("aria-valuenow")) != "5":
                press(page, "Skip")
                expect(stars).not_to_have_attribute("aria-valuenow", done)
            press(page, "Skip")
            expect(page.get_by_text("I do not know these sounds yet: Last card")).to_be_visible()
    assert home.load_voices(stored().voices).calls == {"cow"}


def test_other_boxes_and_languages_and_the_demo(browser):
    puppets = Puppets()
    with puppets.camera() as camera:
        remember(camera=camera)
        with (
            serving_stepped(camera) as server,
            visiting(browser, server.url + "#/set-up/deck", expected=["400"]) as page,
        ):
            page.get_by_label("Which game?").select_option(label="With UNO cards")
            expect(page.locator(".legend li").filter(has_text="donkey")).to_contain_text("+2")
            type_in(page, "Another animal", "no 1")
            assert toast(page, "cannot be an animal")
            look(page, "uno")
            press(page, "Print this key")
            expect(page.locator(".key li").filter(has_text="donkey")).to_contain_text("draw two")
            expect(page.get_by_text("Take out the 9s")).to_be_visible()
            look(page, "key")
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
            press(page, "Done")
            assert (
                page.request.get(
                    server.url + page.get_by_role("link", name="A4").get_attribute("href")[1:], timeout=PATIENCE
                ).body()[:4]
                == b"%PDF"
            )

            page.locator(".logo").click()
            page.get_by_label("Language").select_option(label="עברית")
            expect(page.locator("html")).to_have_attribute("dir", "rtl")
            look(page, "home-hebrew")
            page.get_by_role("button").filter(has_text="🍿").click()
            expect_hands(page, 4, 4, 4)
            puppets.clock.run(8.5)
            expect_hands(page, 3, 4, 4)
            expect(page).to_have_url(re.compile("#/table"))
            look(page, "table-hebrew")
            puppets.clock.run(5)
            page.locator(".tools .menu").click()
            expect(page.locator(".reasons small")).to_contain_text("נשמע")  # the referee itself heard Ben bark
