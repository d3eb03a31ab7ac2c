"""A family's evening in Chromium, against the real command and a simulated table behind a loopback camera."""

import re
import subprocess
import threading

import cv2
import numpy as np
import pytest
from loopback import RAW, mjpeg_camera
from pages import LAPTOP, PHONE, choose, chromium, look, press, serving, visiting
from playwright.sync_api import expect
from pulse import pulse_room
from tabletop import AWKWARD_NAMES
from waiting import until

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.audio import RATE
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.vision.cards import quads

ZOE, SUM, NOA = AWKWARD_NAMES
SEATS = (170, 290, 70)


class Puppets:
    """Arms that move when the test says so. Their clock goes by the frames served, so it slows with the machine."""

    def __init__(self, mirrored=False):
        self._stage = Stage(np.random.default_rng(2), sprites(), SEATS, "blue cow", (720, 405), 80)
        self._mirrored, self._now, self._lock = mirrored, 0, threading.Lock()
        self.plugged_in = threading.Event()
        self.plugged_in.set()

    def frame(self):
        self.plugged_in.wait()
        with self._lock:
            self._now += 0.03
            picture = self._stage.frame(self._now)
        return cv2.imencode(".jpg", cv2.flip(picture, 1) if self._mirrored else picture)[1].tobytes()

    def do(self, gesture, seat, *more):
        with self._lock:
            at = self._now + 0.7
            getattr(self._stage, gesture)(at, seat, *more)
        until(lambda: self._now > at + 0.6)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def remember(**choices):
    players = [{"name": name, "seat": seat} for name, seat in zip(("Ann", "Ben", "Cy"), SEATS, strict=True)]
    Settings(**{"players": players, "microphone": None} | choices).save(home.settings_path())


def stored():
    return Settings.load(home.settings_path())


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def expect_hands(page, *counts):
    expect(page.locator(".hands button > b")).to_have_text([str(count) for count in counts])


def test_a_first_evening_from_set_up_to_review(browser, tmp_path):
    puppets = Puppets(mirrored=True)
    with mjpeg_camera(puppets.frame) as camera:
        remember(camera=f"{camera}?another", players=[], microphone="")
        with serving() as server, visiting(browser, server.url) as page:
            press(page, "Set up a game")
            aim_the_camera(page, camera)
            seat_the_players(page, puppets)
            teach_the_cards(page, puppets)
            choose_the_rules(page)
            play_and_correct(page, puppets)
            look_back(page, tmp_path)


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
    press(page, "Flip the picture")
    expect(page.get_by_text("the picture is mirrored")).to_be_hidden()
    assert max(map(quads.degrees_apart, stored().seats.values(), SEATS)) < 20

    press(page, f"A grown-up helps {ZOE}")
    box = page.locator(".picture").bounding_box()
    page.locator(".marker.helpers").hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10, steps=3)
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
    for face in ("butterfly", "card back"):
        expect(page.locator("[data-face]")).to_have_text(face)
        look(page, "lesson")
        press(page, "Skip")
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


def play_and_correct(page, puppets):
    expect(page.locator(".turn h1")).to_contain_text(f"{ZOE}'s turn")
    puppets.do("lay", 0, "red dog")
    expect_hands(page, 4, 5, 5)
    puppets.do("lay", 1, "green cat")
    expect(page.locator(".ruling.fine")).to_contain_text(f"{SUM}, that card does not match")
    expect_hands(page, 4, 9, 5)
    press(page, "Undo")
    expect_hands(page, 4, 4, 5)

    page.reload()
    expect_hands(page, 4, 4, 5)
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA}'s turn")
    puppets.do("lay", 2, "yellow frog")  # a card that was never taught
    expect(page.locator(".question")).to_contain_text("Which card was that?")
    look(page, "question")
    page.locator(".question .choices button").last.click()
    expect(page.locator("dialog").get_by_role("button", name="butterfly")).to_be_visible()  # in the box, but skipped
    choose(page, "green dog")
    expect(page.locator(".ruling")).to_contain_text(f"{NOA} plays green dog")
    expect(page.locator(".question")).to_be_hidden()

    press(page, "Give a fine")
    choose(page, ZOE, "No sound")
    expect_hands(page, 8, 4, 4)
    press(page, "Set a count")
    choose(page, NOA, "0")
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA} wins!")
    until(lambda: len(list(home.clips_folder().glob("*/*.mp4"))) >= 3)
    press(page, "Look back")


def look_back(page, folder):
    def plays_a_clip():
        page.locator(".moment.overruled > button").first.click()
        expect(page.locator(":popover-open.evidence")).to_contain_text(f"{SUM}'s turn, on red dog")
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


def test_a_second_game_is_one_tap_and_survives_a_lost_camera_and_a_crash(browser):
    puppets = Puppets()
    with mjpeg_camera(puppets.frame) as camera:
        remember(camera=camera)
        with serving() as server:
            with visiting(browser, server.url, PHONE) as page:
                expect(page.get_by_text("Deal 8 cards each")).to_be_visible()
                look(page, "home")
                press(page, "Play!")
                expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
                puppets.do("lay", 0, "blue dog")
                expect_hands(page, 7, 8, 8)
                press(page, "Players")
                type_in(page, "Name", "7")
                choose(page, "Cy")
                expect_hands(page, 7, 8, 8, 8)
                page.keyboard.press("Escape")
                puppets.plugged_in.clear()
                try:
                    expect(page.locator("#alarms")).to_contain_text("There is no picture")
                    look(page, "lost")
                    page.set_viewport_size(LAPTOP | {"height": 620})  # what a browser's own bars leave
                    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
                finally:
                    puppets.plugged_in.set()
                expect(page.locator("#alarms")).not_to_contain_text("There is no picture")
            server.kill()
            server.wait()
        with serving() as server, visiting(browser, server.url) as page:
            press(page, "Go on with the unfinished game")
            expect_hands(page, 7, 8, 8, 8)
            expect(page.locator("polygon.discard")).to_be_attached()
            puppets.do("lay", 1, "green dog")
            expect_hands(page, 7, 7, 8, 8)


def test_ten_players_fit_the_page_and_can_accuse(browser):
    puppets = Puppets()
    with mjpeg_camera(puppets.frame) as camera:
        names = ["Maximiliane-Charlott", *(f"Child {number}" for number in range(2, 11))]
        remember(camera=camera, players=[{"name": name} for name in names], quiet=True)
        with serving() as server, visiting(browser, server.url) as page:
            press(page, "Play!")
            expect(page.locator(".turn h1")).to_contain_text("'s turn")
            press(page, "Accuse")
            look(page, "accuse")
            choose(page, "Child 2", "Child 3")
            expect(page.locator(".ruling.fine")).to_contain_text("Child 2, that was no mistake")
            look(page, "ten")
            page.goto(server.url + "#/set-up/rules")
            press(page, "End the game")
            choose(page, "👍 Yes")
            expect(page.get_by_label("Third Sheep")).to_be_visible()
            press(page, "Start the game!")
            press(page, "New game")
            choose(page, "👍 Yes")
            expect(page.get_by_text("Deal 7 cards each")).to_be_visible()


def test_the_warm_up_hears_a_real_microphone(browser):
    bank = clip_bank()
    with pulse_room() as room, mjpeg_camera(Puppets().frame) as camera:
        remember(camera=camera, microphone="", animals=["cow"], players=[{"name": "Ann"}, {"name": "Ben"}])
        with serving(environment=room) as server, visiting(browser, server.url + "#/set-up/sounds") as page:
            press(page, "Start the warm-up")
            expect(page.get_by_text("Ann, what does the cow say?")).to_be_visible()
            look(page, "warm-up")
            stars = page.get_by_role("progressbar")

            def is_heard(peak):
                # A moo counts only once the referee has finished asking.
                moo = np.pad(peak * bank["cow"][0] / np.abs(bank["cow"][0]).max(), RATE)
                moo = (moo + np.random.default_rng(0).normal(0, 0.002, len(moo))).clip(-1, 1).astype(np.float32)
                subprocess.run(["pacat", "--playback", *RAW], input=moo.tobytes(), env=room, check=True)
                return stars.get_attribute("aria-valuenow") != "0"

            until(lambda: is_heard(peak=3))
            expect(page.get_by_text("The last one was too loud")).to_be_visible()
            look(page, "too-loud")
            while (done := stars.get_attribute("aria-valuenow")) != "0":
                press(page, "The last one again")
                expect(stars).not_to_have_attribute("aria-valuenow", done)
            expect(page.get_by_text("One voice at a time")).to_be_visible()
            until(lambda: is_heard(peak=0.3))
            while (done := stars.get_attribute("aria-valuenow")) != "5":
                press(page, "Skip")
                expect(stars).not_to_have_attribute("aria-valuenow", done)
            press(page, "Skip")
            expect(page.get_by_text("I know your voices now")).to_be_visible()
    assert home.load_voices(stored().voices).calls == {"cow"}


def test_other_boxes_and_languages_and_the_demo(browser):
    with mjpeg_camera(Puppets().frame) as camera:
        remember(camera=camera)
        with serving() as server, visiting(browser, server.url + "#/set-up/deck", expected=["400"]) as page:
            page.get_by_label("Which game?").select_option(label="With UNO cards")
            expect(page.locator(".legend li").filter(has_text="donkey")).to_contain_text("+2")
            type_in(page, "Another animal", "no 1")
            expect(page.locator(".toast")).to_contain_text("cannot be an animal")
            look(page, "uno")
            assert (
                page.request.get(server.url + page.get_by_role("link", name="A4").get_attribute("href")[1:]).body()[:4]
                == b"%PDF"
            )

            page.locator(".logo").click()
            page.get_by_label("Language").select_option(label="עברית")
            expect(page.locator("html")).to_have_attribute("dir", "rtl")
            look(page, "home-hebrew")
            page.get_by_role("button").filter(has_text="🍿").click()
            expect_hands(page, 3, 4, 4)
            expect(page).to_have_url(re.compile("#/table"))
            look(page, "table-hebrew")
            expect(page.locator(".ruling.fine small")).to_contain_text("נשמע")  # the referee itself heard Ben bark
